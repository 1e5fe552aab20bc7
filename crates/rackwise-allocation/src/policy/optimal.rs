//! The best assignment of a few jobs, found by branch and bound.

use rackwise_core::Refuse;

use super::{JobId, Policy, Site, Taxonomy};
use crate::{Cluster, Costs, Error, Job};

const MOST_JOBS: usize = 32;
const MOST_STEPS: usize = 50_000_000;

/// Assigns jobs that are all known beforehand for the least mean response time, on hosts that have one
/// core and serve in order.
#[derive(Debug, Clone)]
pub struct Optimal {
    hosts: Vec<u32>,
    next: usize,
}

impl Optimal {
    /// Searches all assignments of `jobs`, which are single processes in order of arrival.
    pub fn new(cluster: &Cluster, jobs: &[Job], costs: &Costs) -> Result<Self, Error> {
        let remedy = "use about a dozen jobs of one process each, on a few hosts";
        let is_small = jobs.len() <= MOST_JOBS
            && cluster.size() <= 1000
            && jobs.iter().all(|job| job.width == 1);
        Error::unless(is_small, "this is too large for the exact search", remedy)?;
        let visit = |(order, job): (usize, &Job), host: u32| Visit {
            reaches: job.arrival + if host == job.home { 0.0 } else { costs.transfer_time(job) },
            order,
            takes: job.work / cluster.speeds()[host as usize],
        };
        let options = |it: (usize, &Job)| {
            let mut options: Vec<_> = cluster
                .hosts_for(it.1.needs)
                .flatten()
                .map(|host| (host, visit(it, host)))
                .collect();
            options.sort_by(|a, b| a.1.alone().total_cmp(&b.1.alone()));
            options
        };
        let options: Vec<_> = jobs.iter().enumerate().map(options).collect();
        let queues = vec![Vec::new(); cluster.size()];
        let mut search = Search {
            options: &options,
            queues,
            chosen: Vec::new(),
            best: (f64::INFINITY, Vec::new()),
            steps: 0,
        };
        search.extend(options.iter().filter_map(|options| Some(options.first()?.1.alone())).sum());
        Error::unless(search.steps <= MOST_STEPS, "the exact search would take too long", remedy)?;
        Ok(Self { hosts: search.best.1, next: 0 })
    }

    /// The host of each job.
    pub fn hosts(&self) -> &[u32] {
        &self.hosts
    }
}

impl Policy for Optimal {
    fn taxonomy(&self) -> Taxonomy {
        Taxonomy {
            deterministic: true,
            centralised: true,
            optimal: true,
            global: true,
            ..Taxonomy::default()
        }
    }

    fn arrived(&mut self, site: &mut dyn Site, job: JobId) {
        site.place(job, self.hosts.get(self.next).copied().unwrap_or(site.job(job).home));
        self.next += 1;
    }
}

/// A job on one host.
#[derive(Clone, Copy)]
struct Visit {
    reaches: f64,
    order: usize,
    takes: f64,
}

impl Visit {
    fn alone(self) -> f64 {
        self.reaches + self.takes
    }
}

struct Search<'a> {
    /// Each job's hosts, the best for it alone first.
    options: &'a [Vec<(u32, Visit)>],
    queues: Vec<Vec<Visit>>,
    chosen: Vec<u32>,
    best: (f64, Vec<u32>),
    steps: usize,
}

impl Search<'_> {
    /// `bound` adds up the finishes of the jobs so far, and those of the others alone on their best
    /// hosts. No further job makes another end sooner.
    fn extend(&mut self, bound: f64) {
        let Some(options) = self.options.get(self.chosen.len()) else {
            self.best = (bound, self.chosen.clone());
            return;
        };
        for &(host, visit) in options {
            self.steps += 1;
            let queue = &mut self.queues[host as usize];
            let (before, place) = (
                sum_of_finishes(queue),
                queue.partition_point(|it| (it.reaches, it.order) < (visit.reaches, visit.order)),
            );
            queue.insert(place, visit);
            let bound = bound + sum_of_finishes(queue) - before - options[0].1.alone();
            if bound < self.best.0 * (1.0 - 1e-12) && self.steps <= MOST_STEPS {
                self.chosen.push(host);
                self.extend(bound);
                self.chosen.pop();
            }
            self.queues[host as usize].remove(place);
        }
    }
}

fn sum_of_finishes(queue: &[Visit]) -> f64 {
    let serve = |free: &mut f64, visit: &Visit| {
        *free = free.max(visit.reaches) + visit.takes;
        Some(*free)
    };
    queue.iter().scan(0.0, serve).sum()
}
