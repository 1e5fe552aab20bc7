//! What a policy can see and do.

use rackwise_core::Stream;

use crate::{Cluster, Job};

/// Names a live job. Ids are small, and are used again, so they suit as places in a list.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct JobId(pub u32);

impl JobId {
    /// This job's entry in a list, which grows as needed.
    #[inline]
    pub fn entry<T: Default>(self, list: &mut Vec<T>) -> &mut T {
        if list.len() <= self.0 as usize {
            list.resize_with(self.0 as usize + 1, T::default);
        }
        &mut list[self.0 as usize]
    }
}

/// A machine that takes decisions, one at a time. The hosts' numbers name the hosts, and higher ones
/// name machines that do nothing else.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Decider(pub u32);

/// What others are told of a host's load. It may be stale or noisy.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct LoadReport {
    /// Its processes, running or not.
    pub processes: f64,
    /// The seconds until it would have done their work.
    pub backlog: f64,
}

/// A cluster as a policy sees it.
///
/// Deciding and messages take time. That adds up during one call of the policy, and delays each
/// process that the call starts or moves afterwards.
///
/// Jobs and hosts are numbered as places in a list are: one that does not exist panics.
pub trait Site {
    /// The time, in seconds.
    fn now(&self) -> f64;
    /// The hosts.
    fn cluster(&self) -> &Cluster;
    /// A live job.
    fn job(&self, job: JobId) -> &Job;
    /// Of the pools that can run a job, the one that had the least work for its capacity on its arrival.
    fn pool_for(&self, job: JobId) -> usize;
    /// The policy's own random numbers.
    fn random(&mut self) -> &mut Stream;

    /// The processes on a host, as it knows them itself.
    fn processes(&self, host: u32) -> usize;
    /// The processes on all hosts.
    fn all_processes(&self) -> usize;
    /// What a host tells others. The policy counts the messages for that.
    fn reading(&mut self, host: u32) -> LoadReport;
    /// The seconds that it takes to send one of a job's processes to another host.
    fn transfer_time(&self, job: JobId) -> f64;

    /// Counts messages, of which `rounds` follow one another.
    fn send(&mut self, messages: u64, rounds: u32);
    /// Has a decider look at so many requests or load figures, once it is free.
    fn decide(&mut self, decider: Decider, figures: usize);
    /// Keeps a decider from deciding for some seconds and then some rounds of messages.
    fn suspend(&mut self, decider: Decider, seconds: f64, rounds: u32);
    /// Asks for [`Policy::reminded`](super::Policy::reminded) after some seconds, unless all jobs are done by then.
    fn remind(&mut self, after: f64, token: u32);

    /// Sends one of a job's processes to a host, which runs it by its own discipline.
    fn place(&mut self, job: JobId, host: u32);
    /// Moves a process that is not running, if there is one. Unless `started_too`, it must never have run.
    fn move_process(&mut self, from: u32, to: u32, started_too: bool) -> bool;

    /// Runs all of a job's processes together, each on a host of its own, at the pace of the slowest.
    /// With no `hosts` given, they get the fastest free ones of the job's pool.
    fn start_gang(&mut self, job: JobId, hosts: &[u32]);
    /// Stops a gang, or lets it go on.
    fn set_running(&mut self, job: JobId, running: bool);
}
