//! The engine: jobs arrive, a policy acts, and hosts work.

mod actions;
mod gangs;
mod hosts;
mod processes;
mod results;
mod slab;
mod tally;

use rackwise_core::{EventQueue, KeyedQueue, Progress, Refuse, Seed, Stream, Task};

use self::gangs::{FreeHosts, Gang};
use self::hosts::Hosts;
pub use self::results::{JobTimes, Owner, Percentiles, Run, Span};
use self::slab::Slab;
use self::tally::Tally;
use crate::local::Discipline;
use crate::policy::{JobId, Policy};
use crate::{Cluster, Error, Job};

/// The most cores on which a policy can place single processes.
const MOST_CORES: usize = 4_000_000;
const MOST_OWNERS: u32 = 10_000_000;
const JOBS_IN_A_STEP: usize = 1 << 16;

/// What allocation itself costs. By default it is free.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Costs {
    /// The seconds that a message takes.
    pub delay: f64,
    /// The bytes a second at which processes are sent. With none, their size does not count.
    pub bandwidth: Option<f64>,
    /// The seconds that a decider takes for each request or load figure.
    pub decision: f64,
    /// Hosts publish their load only every so many seconds.
    pub staleness: f64,
    /// A published load is off by up to so many processes, uniformly, and a backlog by as many seconds.
    pub noise: f64,
    /// The seconds that a process loses to a cold cache when it changes core.
    pub refill: f64,
}

impl Costs {
    /// The seconds that it takes to send one of a job's processes to another host.
    #[inline]
    pub(crate) fn transfer_time(&self, job: &Job) -> f64 {
        self.delay + self.bandwidth.map_or(0.0, |bandwidth| f64::from(job.size) / bandwidth)
    }
}

/// How hosts work, and what to record.
#[derive(Debug, Clone)]
pub struct Options {
    /// How each host shares its cores among the processes that are placed on it.
    pub discipline: Discipline,
    /// What allocation costs.
    pub costs: Costs,
    /// A job's processes wait for one another after each so much work. One that waits keeps spinning
    /// if its turn has an end, and otherwise gives up its core.
    pub grain: Option<f64>,
    /// The first so many jobs count for no statistic.
    pub warm_up: usize,
    /// A job with less work counts for the slowdown as if it had this much.
    pub slowdown_floor: f64,
    /// Whether to keep each job's times. Otherwise memory follows the live jobs.
    pub keep_jobs: bool,
    /// From this time on, record the first 1,500 [`Span`]s of gangs and of the first 48 cores.
    pub chart_from: Option<f64>,
    /// For the policy's choices and the noise.
    pub seed: Seed,
}

impl Default for Options {
    fn default() -> Self {
        let (discipline, costs) = Default::default();
        Self {
            discipline,
            costs,
            grain: None,
            warm_up: 0,
            slowdown_floor: 0.1,
            keep_jobs: false,
            chart_from: None,
            seed: Seed(1),
        }
    }
}

/// Runs jobs, which come in order of arrival, until all are done.
///
/// At one instant work ends first, then transfers and reminders arrive, then jobs do.
pub fn simulate(
    cluster: &Cluster,
    jobs: impl ExactSizeIterator<Item = Job>,
    policy: &mut dyn Policy,
    options: &Options,
    progress: &dyn Progress,
) -> Result<Run, Error> {
    let gangs = policy.taxonomy().gangs;
    check(cluster, gangs, options)?;
    let steps = Task::new(progress, jobs.len().div_ceil(JOBS_IN_A_STEP));
    let mut engine = Engine::new(cluster, gangs, jobs.len(), options);
    for (index, job) in jobs.enumerate() {
        if job.arrival > engine.now {
            engine.run_until(policy, job.arrival);
        }
        let id = engine.admit(index, job)?;
        policy.arrived(engine.afresh(), id);
        if (index + 1) % JOBS_IN_A_STEP == 0 {
            steps.finish_step();
        }
    }
    engine.tally.close_window(engine.now);
    engine.run_until(policy, f64::INFINITY);
    Error::unless(
        engine.jobs.is_empty(),
        "the policy never ran some jobs",
        "have it place every process",
    )?;
    let busiest = engine.deciders.iter().map(|decider| decider.1).fold(0.0, f64::max);
    Ok(engine.tally.finish(cluster, busiest))
}

fn check(cluster: &Cluster, gangs: bool, options: &Options) -> Result<(), Error> {
    let Costs { delay, bandwidth, decision, staleness, noise, refill } = options.costs;
    let positive =
        [bandwidth, options.grain, options.discipline.quantum(), Some(options.slowdown_floor)];
    Error::unless(
        [delay, decision, staleness, noise, refill].iter().all(|cost| (0.0..=1e15).contains(cost))
            && positive.into_iter().flatten().all(|value| value > 0.0),
        "a cost, the grain or the quantum is out of range",
        "give costs of 0 or more, and the others above 0",
    )?;
    let progresses = options.discipline.quantum().is_none_or(|quantum| refill <= quantum / 2.0);
    Error::unless(
        progresses,
        "refilling the cache takes most of a quantum",
        "give at most half of one",
    )?;
    let (cores, most) = (cluster.size() * cluster.cores(), format!("give at most {MOST_CORES}"));
    Error::unless(gangs || cores <= MOST_CORES, "these are too many cores for this policy", &most)?;
    Error::unless(
        !gangs || cluster.cores() == 1,
        "this policy takes whole hosts",
        "count each core as a host",
    )
}

struct Engine<'a> {
    cluster: &'a Cluster,
    options: &'a Options,
    gangs: bool,
    now: f64,
    /// When what the policy does in its present call takes effect.
    effective: f64,
    jobs: Slab<Live>,
    /// When each core's turn ends, or with gangs, each job does.
    ends: KeyedQueue,
    events: EventQueue<Event>,
    hosts: Hosts,
    free: Vec<FreeHosts>,
    /// With gangs, the rest of each live job.
    gang_states: Vec<Gang>,
    /// The work of the live jobs that each pool was chosen for.
    pool_work: Vec<f64>,
    /// For each decider: when it is free, and the seconds that it has worked.
    deciders: Vec<(f64, f64)>,
    random: Stream,
    tally: Tally,
}

#[derive(Debug, Clone, Copy)]
enum Event {
    Landing { process: u32, host: u32 },
    Reminder { token: u32 },
}

struct Live {
    job: Job,
    index: usize,
    start: f64,
    pool: u32,
    /// The processes that have not ended.
    unfinished: u32,
}

impl<'a> Engine<'a> {
    fn new(cluster: &'a Cluster, gangs: bool, jobs: usize, options: &'a Options) -> Self {
        let hosts = if gangs { 0 } else { cluster.size() };
        Self {
            cluster,
            options,
            gangs,
            now: 0.0,
            effective: 0.0,
            jobs: Slab::default(),
            ends: KeyedQueue::with_room(hosts * cluster.cores()),
            events: EventQueue::default(),
            hosts: Hosts::new(hosts, cluster.cores(), options),
            free: cluster
                .pools()
                .iter()
                .filter(|_| gangs)
                .map(|pool| FreeHosts::new(cluster, pool))
                .collect(),
            gang_states: Vec::new(),
            pool_work: vec![0.0; cluster.pools().len()],
            deciders: Vec::new(),
            random: options.seed.stream(),
            tally: Tally::new(cluster, jobs, options),
        }
    }

    /// The site for a new call of the policy.
    #[inline]
    fn afresh(&mut self) -> &mut Self {
        self.effective = self.now;
        self
    }

    /// Ends the present instant, and handles all before `time` and what ends or lands at it.
    #[inline]
    fn run_until(&mut self, policy: &mut dyn Policy, time: f64) {
        let mut is_settled = !self.gangs;
        loop {
            let next_end = self.ends.first().map_or(f64::INFINITY, |first| first.0);
            let next = next_end.min(self.events.next_time());
            if !is_settled && next > self.now {
                policy.settle(self.afresh());
                is_settled = true;
                continue;
            } else if next > time
                || (time == f64::INFINITY && (next == time || self.jobs.is_empty()))
            {
                break;
            }
            (self.now, is_settled) = (next, !self.gangs);
            match self.ends.first().filter(|_| next_end == next) {
                Some((_, job)) if self.gangs => self.end_gang(policy, JobId(job)),
                Some((_, core)) => self.end_turn(policy, core),
                None => match self.events.pop() {
                    Some((_, Event::Landing { process, host })) => self.land(process, host),
                    Some((_, Event::Reminder { token })) => policy.reminded(self.afresh(), token),
                    None => {}
                },
            }
            // Jobs that arrive at this very instant come before it settles.
            is_settled |= next == time;
        }
        if time.is_finite() {
            self.now = time;
        }
    }

    #[inline]
    fn admit(&mut self, index: usize, mut job: Job) -> Result<JobId, Error> {
        let fault = |cause, remedy| Err(Error::Job { job: index, cause, remedy });
        job.estimate = job.estimate.max(job.work);
        let in_range = [job.arrival, job.work, job.estimate, f64::from(job.size)]
            .iter()
            .all(|it| (0.0..=1e30).contains(it));
        if !in_range
            || job.arrival < self.now
            || job.width == 0
            || job.width as usize > crate::MAX_HOSTS
        {
            return fault(
                "is out of range or out of order",
                "sort the jobs by arrival, and give each work and a process",
            );
        } else if job.home as usize >= self.cluster.size() || job.owner >= MOST_OWNERS {
            return fault("has no home or no owner", "number hosts and owners from 0");
        }
        let room = if self.gangs { job.width as usize } else { 1 };
        let pools = self.cluster.pools().iter().zip(&self.pool_work).enumerate();
        let able = pools
            .filter(|(_, (pool, _))| job.needs.are_met_by(pool.offers) && pool.hosts.len() >= room);
        let work = job.work * f64::from(job.width);
        let Some((pool, _)) = able.min_by(|(_, a), (_, b)| {
            ((a.1 + work) * b.0.capacity).total_cmp(&((b.1 + work) * a.0.capacity))
        }) else {
            return fault("fits no pool of hosts", "give it less width, memory or features");
        };
        self.pool_work[pool] += work;
        self.tally.arrive(index, self.now);
        let live =
            Live { job, index, start: f64::INFINITY, pool: pool as u32, unfinished: job.width };
        let (id, is_new) = self.jobs.insert(live);
        if is_new && self.gangs {
            self.ends.grow();
            self.gang_states.push(Gang::default());
        }
        Ok(JobId(id))
    }

    #[inline]
    fn retire(&mut self, id: JobId) {
        let live = &self.jobs[id.0];
        self.pool_work[live.pool as usize] -= live.job.work * f64::from(live.job.width);
        self.tally.depart(live.index, &live.job, JobTimes { start: live.start, finish: self.now });
        self.jobs.release(id.0);
    }
}
