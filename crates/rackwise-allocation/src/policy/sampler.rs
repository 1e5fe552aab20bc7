//! Draws different hosts at random, in time that does not grow with the cluster.

use std::ops::Range;

use foldhash::HashSet;
use rand::RngExt;

use super::{JobId, Site};

/// So many hosts are searched faster in a list than in a set.
const FEW: usize = 16;

#[derive(Default)]
pub(super) struct Sampler {
    ranges: Vec<Range<u32>>,
    total: u32,
    first_drawn: Vec<u32>,
    later_drawn: HashSet<u32>,
}

impl Sampler {
    /// Starts again, among the hosts that can run a job.
    #[inline]
    pub(super) fn among_hosts_for(&mut self, site: &dyn Site, job: JobId) {
        self.restart(site.cluster().hosts_for(site.job(job).needs));
    }

    /// Starts again, among the other hosts of a host's pool.
    #[inline]
    pub(super) fn among_peers_of(&mut self, site: &dyn Site, host: u32) {
        let cluster = site.cluster();
        self.restart(std::iter::once(cluster.pools()[cluster.pool_of(host)].hosts.clone()));
        self.exclude(host);
    }

    /// A job's home, or if that cannot run it, a random host that can. It is not drawn afterwards.
    #[inline]
    pub(super) fn origin(&mut self, site: &mut dyn Site, job: JobId) -> u32 {
        let home = site.job(job).home;
        self.among_hosts_for(site, job);
        if self.ranges.iter().any(|hosts| hosts.contains(&home)) {
            self.exclude(home);
            return home;
        }
        self.draw(site).unwrap_or(home)
    }

    #[inline]
    pub(super) fn draw(&mut self, site: &mut dyn Site) -> Option<u32> {
        while self.first_drawn.len() + self.later_drawn.len() < self.total as usize {
            let mut place = site.random().random_range(0..self.total);
            let host = self.ranges.iter().find_map(|hosts| {
                let host = hosts.start + place;
                place = place.wrapping_sub(hosts.len() as u32);
                (host < hosts.end).then_some(host)
            })?;
            if self.exclude(host) {
                return Some(host);
            }
        }
        None
    }

    #[inline]
    fn restart(&mut self, ranges: impl Iterator<Item = Range<u32>>) {
        self.ranges.clear();
        self.ranges.extend(ranges);
        self.total = self.ranges.iter().map(|hosts| hosts.len() as u32).sum();
        self.first_drawn.clear();
        self.later_drawn.clear();
    }

    /// Returns whether the host could still be drawn.
    #[inline]
    fn exclude(&mut self, host: u32) -> bool {
        match self.first_drawn.len() {
            _ if self.first_drawn.contains(&host) => false,
            FEW => self.later_drawn.insert(host),
            _ => {
                self.first_drawn.push(host);
                true
            }
        }
    }

    /// Asks up to `count` hosts at once, and returns the first of the cheapest with its cost.
    #[inline]
    pub(super) fn cheapest(
        &mut self,
        site: &mut dyn Site,
        job: JobId,
        count: usize,
        mut cost: impl FnMut(&mut dyn Site, u32) -> f64,
    ) -> Option<(f64, u32)> {
        let (mut best, mut asked): (Option<(f64, u32)>, usize) = (None, 0);
        let mut ask = |site: &mut dyn Site, host| {
            let cost = cost(site, host);
            asked += 1;
            best = best.filter(|best| best.0 <= cost).or(Some((cost, host)));
        };
        if count >= self.total as usize {
            // A random start keeps ties from always going to the first host.
            let skipped = site.random().random_range(0..self.total.max(1)) as usize;
            let all = self.ranges.iter().cloned().flatten();
            all.clone().skip(skipped).chain(all.take(skipped)).for_each(|host| ask(site, host));
        } else {
            for _ in 0..count {
                let host = self.draw(site)?;
                ask(site, host);
            }
        }
        site.send(2 * asked as u64, 2);
        site.decide(super::Decider(site.job(job).home), asked);
        best
    }
}
