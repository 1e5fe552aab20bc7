//! What a simulation gives.

use rackwise_core::stats::Estimate;

/// What happened in a simulation. Means, percentiles and owners leave out the warm-up; counts do not.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Run {
    /// The number of jobs.
    pub jobs: usize,
    /// The seconds from a job's arrival until its last process ends.
    pub response: Option<Percentiles>,
    /// The seconds until its first process starts.
    pub wait: Option<Percentiles>,
    /// Its response time over its time on a host of mean speed, and at least 1.
    pub slowdown: Option<Percentiles>,
    /// The share of cores that were busy: between the warm-up and the last arrival if there is a
    /// warm-up, and otherwise from the first arrival to the end.
    pub utilisation: Option<f64>,
    /// Jain's index of the owners' stretches: 1 if all are equal, and 1/n if one of n has it all.
    pub fairness: Option<f64>,
    /// Each owner, by its number.
    pub owners: Vec<Owner>,
    /// When the last job ended, in seconds.
    pub makespan: f64,
    /// All messages, those that carry a process too.
    pub messages: u64,
    /// How often a process was sent to a host.
    pub transfers: u64,
    /// How often that process had started elsewhere.
    pub migrations: u64,
    /// How often a process went on on another core of its host.
    pub core_changes: u64,
    /// The seconds that the busiest decider worked.
    pub busiest_decider: f64,
    /// Each job's times in order of arrival, if they were asked for.
    pub times: Vec<JobTimes>,
    /// The stretches of work that were asked for, as they ended.
    pub spans: Vec<Span>,
    /// The time up to which those are complete.
    pub spans_until: f64,
}

/// The mean and the tail of a figure. A percentile is a value that occurred, less than 1% below the true one.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Percentiles {
    /// If there is a warm-up, with an interval from the means of 20 batches of successive jobs.
    pub mean: Estimate,
    /// Half the jobs have no more.
    pub median: f64,
    /// 95% have no more.
    pub p95: f64,
    /// 99% have no more.
    pub p99: f64,
}

/// The sums over one owner's jobs.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Owner {
    /// Their number.
    pub jobs: u64,
    /// The work of one process of each.
    pub work: f64,
    /// Their response times.
    pub response: f64,
    /// Their waits.
    pub wait: f64,
}

impl Owner {
    /// The response time for a unit of work.
    pub fn stretch(&self) -> Option<f64> {
        (self.work > 0.0).then(|| self.response / self.work)
    }
}

/// When a job ran, in seconds.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct JobTimes {
    /// When its first process started.
    pub start: f64,
    /// When its last one ended.
    pub finish: f64,
}

/// A stretch of work.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Span {
    /// The job's place in the order of arrival. Where processes share a core, one of them.
    pub job: usize,
    /// The first core, counted over all hosts. Gangs have none.
    pub core: Option<u32>,
    /// The number of cores.
    pub width: u32,
    /// In seconds.
    pub start: f64,
    /// In seconds.
    pub end: f64,
}
