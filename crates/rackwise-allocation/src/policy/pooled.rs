//! A policy of its own for each pool.

use super::{JobId, Policy, Site, Taxonomy};
use crate::Cluster;

/// Gives each job to the policy of [its pool](Site::pool_for), as a batch system does with partitions.
/// Those policies use their pool's number as the token of their reminders.
pub struct Pooled<P> {
    policies: Vec<P>,
    /// The pools in which something has happened at this instant.
    touched: Vec<usize>,
}

impl<P> Pooled<P> {
    /// `policy` makes the one for the pool of that number.
    pub fn new(cluster: &Cluster, policy: impl FnMut(usize) -> P) -> Self {
        Self { policies: (0..cluster.pools().len()).map(policy).collect(), touched: Vec::new() }
    }

    /// Each pool's policy.
    pub fn policies(&self) -> &[P] {
        &self.policies
    }

    #[inline]
    fn touch(&mut self, pool: usize) -> &mut P {
        if !self.touched.contains(&pool) {
            self.touched.push(pool);
        }
        &mut self.policies[pool]
    }
}

impl<P: Policy> Policy for Pooled<P> {
    fn taxonomy(&self) -> Taxonomy {
        self.policies[0].taxonomy()
    }

    fn arrived(&mut self, site: &mut dyn Site, job: JobId) {
        self.touch(site.pool_for(job)).arrived(site, job);
    }

    fn process_ended(&mut self, site: &mut dyn Site, job: JobId, host: u32) {
        self.touch(site.pool_for(job)).process_ended(site, job, host);
    }

    fn gang_ended(&mut self, site: &mut dyn Site, job: JobId) {
        self.touch(site.pool_for(job)).gang_ended(site, job);
    }

    fn settle(&mut self, site: &mut dyn Site) {
        self.touched.drain(..).for_each(|pool| self.policies[pool].settle(site));
    }

    fn reminded(&mut self, site: &mut dyn Site, pool: u32) {
        self.touch(pool as usize).reminded(site, pool);
    }
}
