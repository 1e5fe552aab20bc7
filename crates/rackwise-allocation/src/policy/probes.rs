//! Hosts that probe random others, one after another, to get rid of work or to find some.

use foldhash::HashSet;

use super::sampler::Sampler;
use super::{Decider, Initiative, JobId, Policy, Site, Taxonomy};

/// The settings of [`Sender`] and [`Receiver`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Probing {
    /// From how many processes on a host is overloaded.
    pub threshold: Threshold,
    /// The most hosts that one search asks.
    pub probes: usize,
    /// Lets processes move that have started. A sender that stays overloaded then searches again
    /// after this many seconds.
    pub migration: Option<f64>,
}

/// The transfer rule.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Threshold {
    /// This fixed number, which a host can apply alone.
    Local(usize),
    /// More than the mean of all hosts, which takes two messages for each host to learn.
    Global,
}

struct Prober {
    settings: Probing,
    sampler: Sampler,
    /// The hosts that will search again.
    reminded: HashSet<u32>,
}

impl Prober {
    fn new(settings: Probing) -> Self {
        Self { settings, sampler: Sampler::default(), reminded: HashSet::default() }
    }

    fn taxonomy(&self, initiative: Initiative) -> Taxonomy {
        let (migratory, global) =
            (self.settings.migration.is_some(), self.settings.threshold == Threshold::Global);
        Taxonomy { migratory, global, initiative, ..Taxonomy::default() }
    }

    #[inline]
    fn threshold(&self, site: &mut dyn Site) -> usize {
        match self.settings.threshold {
            Threshold::Local(threshold) => threshold,
            Threshold::Global => {
                let hosts = site.cluster().size();
                site.send(2 * (hosts as u64 - 1), 2);
                site.all_processes() / hosts + 1
            }
        }
    }

    /// Asks the sampler's hosts in turn, until one with so many processes is `wanted`.
    #[inline]
    fn search(
        &mut self,
        site: &mut dyn Site,
        asker: u32,
        mut wanted: impl FnMut(&mut dyn Site, u32, f64) -> bool,
    ) -> Option<u32> {
        for _ in 0..self.settings.probes {
            let host = self.sampler.draw(site)?;
            site.send(2, 2);
            site.decide(Decider(asker), 1);
            let processes = site.reading(host).processes.round();
            if wanted(site, host, processes) {
                return Some(host);
            }
        }
        None
    }

    fn search_again(&mut self, site: &mut dyn Site, host: u32) {
        if let Some(interval) = self.settings.migration.filter(|_| self.reminded.insert(host)) {
            site.remind(interval, host);
        }
    }
}

/// A process that finds its host overloaded goes to the first probed host that is not.
pub struct Sender(Prober);

impl Sender {
    /// With these settings.
    pub fn new(settings: Probing) -> Self {
        Self(Prober::new(settings))
    }
}

impl Policy for Sender {
    fn taxonomy(&self) -> Taxonomy {
        self.0.taxonomy(Initiative::Sender)
    }

    fn arrived(&mut self, site: &mut dyn Site, job: JobId) {
        let threshold = self.0.threshold(site);
        for _ in 0..site.job(job).width {
            let mut host = self.0.sampler.origin(site, job);
            if site.processes(host) >= threshold {
                match self.0.search(site, host, |_, _, processes| processes < threshold as f64) {
                    Some(other) => host = other,
                    None => self.0.search_again(site, host),
                }
            }
            site.place(job, host);
        }
    }

    fn reminded(&mut self, site: &mut dyn Site, host: u32) {
        self.0.reminded.remove(&host);
        let threshold = self.0.threshold(site);
        if site.processes(host) > threshold {
            self.0.sampler.among_peers_of(site, host);
            if let Some(other) =
                self.0.search(site, host, |_, _, processes| processes < threshold as f64)
            {
                site.move_process(host, other, true);
            }
            self.0.search_again(site, host);
        }
    }
}

/// Jobs stay at home. A host with a core to spare takes a waiting process from the first probed host
/// of its pool that is overloaded.
pub struct Receiver(Prober);

impl Receiver {
    /// With these settings.
    pub fn new(settings: Probing) -> Self {
        Self(Prober::new(settings))
    }
}

impl Policy for Receiver {
    fn taxonomy(&self) -> Taxonomy {
        self.0.taxonomy(Initiative::Receiver)
    }

    fn arrived(&mut self, site: &mut dyn Site, job: JobId) {
        let host = self.0.sampler.origin(site, job);
        (0..site.job(job).width).for_each(|_| site.place(job, host));
    }

    fn process_ended(&mut self, site: &mut dyn Site, _: JobId, host: u32) {
        if site.processes(host) < site.cluster().cores() {
            let (threshold, started_too) =
                (self.0.threshold(site) as f64, self.0.settings.migration.is_some());
            self.0.sampler.among_peers_of(site, host);
            self.0.search(site, host, |site, other, processes| {
                processes >= threshold && site.move_process(other, host, started_too)
            });
        }
    }
}
