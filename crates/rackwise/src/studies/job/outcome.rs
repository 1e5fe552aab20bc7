//! Works out as much about a job as is wanted.

use foldhash::HashSet;
use rackwise_core::{Seed, Task};
use rackwise_topology::{Failures, Network, NodeId};
use rackwise_traffic::Step;
use rackwise_traffic::lockstep::Pace;
use rayon::prelude::*;

use super::energy::Draw;
use super::failures::{self, Failure, NOTICEABLE, Risk};
use super::placement::Choice;
use super::seating::Pool;
use super::stage::Stage;
use super::{Job, Placement, work};
use crate::study::name_of;
use crate::{Context, Error};

/// What became of a job.
#[derive(Debug, Clone)]
pub struct JobOutcome {
    /// The network, with the parts that `without` names still in it.
    pub network: Network,
    /// The job as the study places it.
    pub timing: Timing,
    /// The servers that it has ranks on.
    pub servers: usize,
    /// One round of it, unless it is cut off.
    pub pace: Option<Pace>,
    /// Its time on an idle ideal network.
    pub ideal_seconds: Option<f64>,
    /// The servers' joules, if their power is known.
    pub joules: Option<f64>,
    /// Each ECMP seed that was asked for, with the job's time.
    pub seeds: Vec<(Seed, Option<f64>)>,
    /// Each placement, fastest first, if they were wanted. The study's own wins a tie.
    pub placements: Vec<Timing>,
    /// Each single failure, worst first, if they were wanted.
    pub failures: Option<Vec<Failure>>,
    /// What to expect at the study's rates of failure, if it has any.
    pub risk: Option<Risk>,
}

/// A job under one placement.
#[derive(Debug, Clone)]
pub struct Timing {
    /// How the ranks were placed.
    pub placement: Placement,
    /// Whether that was done knowing what `without` names.
    pub avoids_failures: bool,
    /// Each rank's host.
    pub hosts: Vec<NodeId>,
    /// The job's time, or `None` if a rank is cut off.
    pub seconds: Option<f64>,
}

impl Timing {
    /// What tables call the placement.
    pub fn name(&self) -> String {
        name_of(&self.placement) + if self.avoids_failures { " round the failures" } else { "" }
    }
}

impl JobOutcome {
    /// A time over that on an idle ideal network.
    pub fn slowdown(&self, seconds: Option<f64>) -> Option<f64> {
        let (seconds, ideal) = (seconds?, self.ideal_seconds?);
        Some(if seconds == ideal { 1.0 } else { seconds / ideal })
    }
}

/// What is said of a job that cannot run.
pub(super) const CUT_OFF: &str =
    "The job cannot finish: a rank has failed, or has no path to one that it talks to.";

pub(super) fn work_out(study: &Job, context: &Context) -> Result<JobOutcome, Error> {
    let mut stage = Stage::new(study, context)?;
    let (ranks, from_graph) = work::from_graph(study, context)?.unzip();
    let pool = Pool::new(study, &stage.network, ranks.or(study.ranks), context)?;
    let steps = work::steps(study, from_graph, &pool, context)?;
    let in_order = pool.hosts(&pool.in_order);
    stage.add_other_traffic(&in_order, context)?;

    let placement = study.placement.unwrap_or_default();
    let hosts = match placement {
        Placement::InOrder => in_order,
        _ => Choice::new(&pool, |host| !stage.taken.contains(&host)).hosts(
            placement,
            &steps,
            &stage.network,
            context,
        )?,
    };
    let draw = Draw::of(study, &stage.network, &hosts, context)?;
    context.observer.stage("Timing the job");
    let pace = stage.pace(&steps, &hosts, context.seed)?;
    let seconds = pace.as_ref().map(|pace| study.total(pace.seconds));
    if seconds.is_none() {
        let why = if study.without.is_some() {
            " Ranks are placed before `without` applies."
        } else {
            ""
        };
        context
            .observer
            .note(&format!("{CUT_OFF}{why} `hosts` or `hostfile` can put them elsewhere."));
    }
    if study.switch_failure_rate.is_some() && !stage.network.is_switched() {
        context
            .observer
            .note("`switch-failure-rate` has no effect, as this network has no switch.");
    }
    let servers = hosts.iter().map(|&host| stage.seat(host).server).collect::<HashSet<_>>().len();
    if study.server_bandwidth.is_some() && servers == hosts.len() && study.beside.is_empty() {
        context.observer.note("`server-bandwidth` has no effect, as no two ranks share a server.");
    }
    let timing = Timing { placement, avoids_failures: false, hosts, seconds };

    let has_rates = study.link_failure_rate.or(study.switch_failure_rate).is_some();
    let is_quick = || pace.as_ref().is_some_and(|pace| failures::is_quick(study, &stage, pace));
    let failures = (context.wants(&["failures"])
        || (has_rates && context.wants_report_or(&["summary"]))
        || (context.report && is_quick()))
    .then(|| failures::rank(study, &stage, &steps, &timing.hosts, context))
    .transpose()?;
    let risk = seconds.zip(failures.as_ref()).filter(|_| has_rates);
    let risk = risk.map(|(seconds, failures)| Risk::of(study, seconds, failures));
    risk.and_then(Risk::caveat).iter().for_each(|caveat| context.observer.note(caveat));
    Ok(JobOutcome {
        servers,
        ideal_seconds: stage.ideal_seconds(&steps, &timing.hosts)?.map(|round| study.total(round)),
        joules: draw.zip(seconds).map(|(draw, seconds)| draw.joules(study, seconds)),
        seeds: over_seeds(study, &stage, &steps, &timing.hosts, context)?,
        placements: if context.wants_report_or(&["placements"]) {
            compare(study, &stage, &pool, &steps, &timing, context)?
        } else {
            Vec::new()
        },
        risk,
        network: stage.network,
        timing,
        pace,
        failures,
    })
}

/// The seeds count up from the run's own, so that `--seed` repeats the routing of any.
fn over_seeds(
    study: &Job,
    stage: &Stage,
    steps: &[Step],
    hosts: &[NodeId],
    context: &Context,
) -> Result<Vec<(Seed, Option<f64>)>, Error> {
    let Some(count) = study.seeds.filter(|_| context.wants_report_or(&["summary", "seeds"])) else {
        return Ok(Vec::new());
    };
    context.observer.stage("Trying seeds");
    let task = Task::new(context.observer, count);
    let time = |more: u64| {
        let seed = Seed(context.seed.0.wrapping_add(more));
        let pace = stage.pace(steps, hosts, seed)?;
        task.finish_step();
        Ok((seed, pace.map(|pace| study.total(pace.seconds))))
    };
    (0..count as u64).into_par_iter().map(time).collect()
}

fn compare(
    study: &Job,
    stage: &Stage,
    pool: &Pool,
    steps: &[Step],
    own: &Timing,
    context: &Context,
) -> Result<Vec<Timing>, Error> {
    let is_free = |host| !stage.taken.contains(&host);
    let choice = Choice::new(pool, is_free);
    let mut timings = vec![own.clone()];
    // A placement that cannot be made, as where servers have no path between them, is just no candidate.
    let mut add =
        |placement: Placement, avoids_failures: bool, hosts: Result<Vec<NodeId>, Error>| {
            let Ok(hosts) = hosts else { return Ok(()) };
            let seconds =
                stage.pace(steps, &hosts, context.seed)?.map(|pace| study.total(pace.seconds));
            timings.push(Timing { placement, avoids_failures, hosts, seconds });
            Ok::<(), Error>(())
        };
    for placement in choice.placements().filter(|&it| it != own.placement) {
        add(placement, false, choice.hosts(placement, steps, &stage.network, context))?;
    }
    if !stage.failed_links.is_empty() {
        let left = stage.network.without(&Failures {
            nodes: Vec::new(),
            links: stage.failed_links.iter().copied().collect(),
        });
        let choice = Choice::new(pool, |host| is_free(host) && left.degree(host) > 0);
        for placement in
            choice.placements().filter(|it| matches!(it, Placement::Placed | Placement::Reordered))
        {
            add(placement, true, choice.hosts(placement, steps, &left, context))?;
        }
    }
    let own = own.seconds.unwrap_or(f64::INFINITY);
    let merit = |it: &Timing| {
        Some(it.seconds.unwrap_or(f64::INFINITY))
            .filter(|time| (time / own - 1.0).abs() > NOTICEABLE)
            .unwrap_or(own)
    };
    timings.sort_by(|a, b| merit(a).total_cmp(&merit(b)));
    Ok(timings)
}
