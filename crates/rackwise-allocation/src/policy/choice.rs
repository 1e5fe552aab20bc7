//! Policies that choose a host for each process on its arrival, and never change their mind.

use super::sampler::Sampler;
use super::{JobId, Policy, Site, Taxonomy};

/// Each job runs where it is submitted, if it can.
#[derive(Default)]
pub struct AtHome(Sampler);

impl Policy for AtHome {
    fn taxonomy(&self) -> Taxonomy {
        Taxonomy::default()
    }

    fn arrived(&mut self, site: &mut dyn Site, job: JobId) {
        let host = self.0.origin(site, job);
        (0..site.job(job).width).for_each(|_| site.place(job, host));
    }
}

/// Each process goes to the host with the fewest processes among some random ones.
pub struct ShortestOf {
    choices: usize,
    sampler: Sampler,
}

impl ShortestOf {
    /// With one choice there is nothing to ask, and the host is simply random.
    pub fn new(choices: usize) -> Self {
        Self { choices, sampler: Sampler::default() }
    }
}

impl Policy for ShortestOf {
    fn taxonomy(&self) -> Taxonomy {
        Taxonomy { global: self.choices > 1, ..Taxonomy::default() }
    }

    fn arrived(&mut self, site: &mut dyn Site, job: JobId) {
        let length = |site: &mut dyn Site, host| site.reading(host).processes;
        spread(&mut self.sampler, site, job, |sampler, site| match self.choices {
            0 | 1 => sampler.draw(site),
            choices => Some(sampler.cheapest(site, job, choices, length)?.1),
        });
    }
}

/// Each process goes where it would end first, counting the host's speed, its backlog and the transfer.
pub struct Earliest {
    choices: usize,
    sampler: Sampler,
}

impl Earliest {
    /// Compares the job's own host with so many random ones, or with all.
    pub fn new(choices: Option<usize>) -> Self {
        Self { choices: choices.unwrap_or(usize::MAX), sampler: Sampler::default() }
    }
}

impl Policy for Earliest {
    fn taxonomy(&self) -> Taxonomy {
        Taxonomy { deterministic: true, global: true, ..Taxonomy::default() }
    }

    fn arrived(&mut self, site: &mut dyn Site, job: JobId) {
        let (home, work, transfer) =
            (site.job(job).home, site.job(job).work, site.transfer_time(job));
        let end = |site: &mut dyn Site, host| {
            let start = site.reading(host).backlog.max(if host == home { 0.0 } else { transfer });
            start + work / site.cluster().speeds()[host as usize]
        };
        for _ in 0..site.job(job).width {
            let origin = self.sampler.origin(site, job);
            let staying = end(site, origin);
            let other = self
                .sampler
                .cheapest(site, job, self.choices, end)
                .filter(|other| other.0 < staying);
            site.place(job, other.map_or(origin, |other| other.1));
        }
    }
}

/// Places each of a job's processes where `choose` says. No host is drawn twice while others are left.
#[inline]
pub(super) fn spread(
    sampler: &mut Sampler,
    site: &mut dyn Site,
    job: JobId,
    mut choose: impl FnMut(&mut Sampler, &mut dyn Site) -> Option<u32>,
) {
    sampler.among_hosts_for(site, job);
    for _ in 0..site.job(job).width {
        let host = choose(sampler, site).or_else(|| {
            sampler.among_hosts_for(site, job);
            choose(sampler, site)
        });
        site.place(job, host.unwrap_or(site.job(job).home));
    }
}
