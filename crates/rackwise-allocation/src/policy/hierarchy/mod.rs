//! Hierarchical allocation: supervisors of supervisors, with a committee at the top.

mod succession;
mod tree;

use std::collections::VecDeque;

pub use self::succession::{Failures, Succession};
use self::tree::Tree;
use super::{JobId, Policy, Site, Taxonomy};
use crate::Cluster;

/// Each supervisor knows how many hosts below it are free.
///
/// A request starts at the supervisor of its job's home, and climbs until one has enough. That one splits
/// it among its subordinates, down to the hosts. The committee's members can also split it among
/// themselves. If they have too few, it waits with them, and later requests wait behind it.
///
/// A supervisor reports upwards once for each `fanout` changes below it, so all levels have the same
/// load. The counts that decisions use are nonetheless exact.
pub struct Hierarchy<'a> {
    pool: u32,
    tree: Tree,
    queue: VecDeque<JobId>,
    hosts_by_job: Vec<Vec<u32>>,
    failures: Option<Failures<'a>>,
    has_begun: bool,
    election_messages: u64,
}

impl<'a> Hierarchy<'a> {
    /// For one pool of the cluster. A supervisor has `fanout` subordinates, at least two, and the
    /// committee at most as many members.
    pub fn new(
        cluster: &Cluster,
        pool: usize,
        fanout: usize,
        failures: Option<Failures<'a>>,
    ) -> Self {
        let tree = Tree::new(cluster, pool, fanout.max(2));
        Self {
            pool: pool as u32,
            tree,
            queue: VecDeque::new(),
            hosts_by_job: Vec::new(),
            failures,
            has_begun: false,
            election_messages: 0,
        }
    }

    /// The messages that replacing failed supervisors took.
    pub fn election_messages(&self) -> u64 {
        self.election_messages
    }

    fn start(&mut self, site: &mut dyn Site, job: JobId, level: usize, supervisor: usize) {
        let hosts = job.entry(&mut self.hosts_by_job);
        hosts.clear();
        let width = site.job(job).width;
        self.tree.allocate(site, level, supervisor, width, hosts);
        site.start_gang(job, hosts);
    }

    fn await_failure(&self, site: &mut dyn Site) {
        if let Some(failures) = self.failures.as_ref().filter(|failures| failures.count > 0) {
            site.remind(failures.interval, self.pool);
        }
    }
}

impl Policy for Hierarchy<'_> {
    fn taxonomy(&self) -> Taxonomy {
        Taxonomy { centralised: false, initiative: super::Initiative::Sender, ..Taxonomy::BATCH }
    }

    fn arrived(&mut self, site: &mut dyn Site, job: JobId) {
        if !std::mem::replace(&mut self.has_begun, true) {
            self.await_failure(site);
        }
        let needed = if self.queue.is_empty() { site.job(job).width } else { u32::MAX };
        let home = site.job(job).home;
        match self.tree.climb(site, home, needed) {
            Some((level, supervisor)) => self.start(site, job, level, supervisor),
            None => self.queue.push_back(job),
        }
    }

    fn gang_ended(&mut self, site: &mut dyn Site, job: JobId) {
        self.tree.release(site, job.entry(&mut self.hosts_by_job));
        while let Some(next) =
            self.queue.pop_front_if(|next| site.job(*next).width <= self.tree.all_free())
        {
            self.start(site, next, self.tree.committee_level(), 0);
        }
    }

    fn reminded(&mut self, site: &mut dyn Site, _: u32) {
        if let Some(failures) = &mut self.failures {
            self.election_messages += failures.strike(site, &mut self.tree);
        }
        self.await_failure(site);
    }
}
