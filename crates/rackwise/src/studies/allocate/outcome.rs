//! Runs each policy at each load on the same jobs.

use rackwise_allocation::policy::Taxonomy;
use rackwise_allocation::{Options, Run};
use rackwise_core::{Seconds, Task};
use rayon::prelude::*;

use super::policies::{self, Trial};
use super::workload::{Source, Workload};
use super::{Allocate, AllocationPolicy, LocalRule};
use crate::study::name_of;
use crate::{Context, Error};

/// The loads of a comparison that the user gave none for.
const LOADS: [f64; 5] = [0.3, 0.5, 0.7, 0.8, 0.9];
const MOST_TURNS: f64 = 2e10;
const MOST_KEPT_JOBS: usize = 20_000_000;
/// Up-down keeps an account for each host in each pool, and coscheduling a cell for each host in each slot.
const MOST_CELLS: usize = 100_000_000;

/// The results of all policies.
#[derive(Debug, Clone)]
pub struct AllocateOutcome {
    /// Each policy at each of the study's loads.
    pub cases: Vec<Case>,
    /// The same at five loads, if a comparison was wanted and the study has only one.
    pub sweep: Vec<Case>,
    pub(super) workload: Workload,
    pub(super) chart_from: f64,
}

/// One policy at one load.
#[derive(Debug, Clone)]
pub struct Case {
    /// The policy.
    pub policy: AllocationPolicy,
    /// What kind of policy it is.
    pub taxonomy: Taxonomy,
    /// The share of the capacity that the jobs offer. A trace of one instant has none.
    pub load: Option<f64>,
    /// What happened.
    pub run: Run,
    /// The part of its messages that elections took.
    pub election_messages: u64,
}

impl AllocateOutcome {
    /// The cases that compare loads.
    pub fn over_load(&self) -> &[Case] {
        if self.sweep.is_empty() { &self.cases } else { &self.sweep }
    }
}

pub(super) fn simulate(study: &Allocate, context: &Context) -> Result<AllocateOutcome, Error> {
    let workload = Workload::new(study, context)?;
    let (policies, is_random) = (study.policies(), matches!(workload.source, Source::Random(..)));
    let keep_jobs = context.wants(&["jobs"]) || (context.report && !is_random);
    check_size(study, &workload, keep_jobs)?;

    let mut loads: Vec<_> = study.load.iter().map(|load| Some(load.value())).collect();
    loads.extend(loads.is_empty().then_some(workload.own_load));
    let sweeps =
        loads.len() == 1 && workload.own_load.is_some() && context.wants_report_or(&["loads"]);
    let warm_up = |count| {
        study
            .warm_up
            .map_or(if is_random { count / 5 } else { 0 }, |share| share.of(count).min(count - 1))
    };
    let chart_place = if workload.count > 1000 { workload.count / 2 } else { 0 };
    let chart_from =
        if chart_place > 0 { workload.arrival(loads[loads.len() - 1], chart_place) } else { 0.0 };
    let options = policies::options(study, &workload, context.seed.child(1));

    context.observer.stage("Simulating");
    let steps = Task::new(
        context.observer,
        policies.len() * (loads.len() + if sweeps { LOADS.len() } else { 0 }),
    );
    let run_all = |loads: &[Option<f64>], count: usize, options: Options| {
        let cases: Vec<_> = loads
            .iter()
            .flat_map(|&load| policies.iter().map(move |&policy| (policy, load)))
            .collect();
        let one = |(policy, load)| {
            let trial = Trial {
                study,
                workload: &workload,
                load,
                count,
                options: Options { warm_up: warm_up(count), ..options.clone() },
            };
            let (run, taxonomy, election_messages) = trial
                .run(policy, &steps.step())
                .map_err(|error| Error::from_model("policy", error))?;
            Ok(Case { policy, taxonomy, load, run, election_messages })
        };
        cases
            .into_par_iter()
            .map(one)
            .collect::<Vec<Result<_, Error>>>()
            .into_iter()
            .collect::<Result<Vec<_>, _>>()
    };
    let cases = run_all(
        &loads,
        workload.count,
        Options { keep_jobs, chart_from: context.report.then_some(chart_from), ..options.clone() },
    )?;
    let sweep = if sweeps {
        run_all(&LOADS.map(Some), workload.count.min(2_000_000), options)?
    } else {
        Vec::new()
    };

    let is_unsettled = |case: &&Case| {
        case.run.response.is_some_and(|it| {
            5.0 * it.mean.value > workload.arrival(case.load, warm_up(workload.count))
        })
    };
    if let Some(case) =
        cases.iter().find(is_unsettled).filter(|_| is_random && study.warm_up.is_none())
    {
        context.observer.note(&format!(
            "Under {}, the warm-up is shorter than five response times, so the queues may still be growing. Give more jobs, or less load.",
            name_of(&case.policy)
        ));
    }
    Ok(AllocateOutcome { cases, sweep, workload, chart_from })
}

fn check_size(study: &Allocate, workload: &Workload, keep_jobs: bool) -> Result<(), Error> {
    let (policies, cluster) = (study.policies(), &workload.cluster);
    let has_turns = study.local.is_some_and(LocalRule::takes_turns)
        || policies.contains(&AllocationPolicy::Coscheduling);
    let steps = [
        ("quantum", has_turns.then(|| policies::quantum(study, workload))),
        ("grain", study.grain.map(Seconds::seconds)),
    ];
    // Turns also pass while a job waits for a decision or a message.
    let waiting: f64 =
        [study.delay, study.decision].into_iter().flatten().map(Seconds::seconds).sum();
    let speed = cluster.speeds().iter().sum::<f64>() / cluster.size() as f64;
    let work = workload.count as f64 * workload.mean_width * (workload.mean_work / speed + waiting);
    if let Some((key, _)) = steps
        .into_iter()
        .find(|(_, step)| step.is_some_and(|step| step <= 0.0 || work / step > MOST_TURNS))
    {
        return Err(Error::setting(
            key,
            format!("this {key} cuts the work into more than 20 billion pieces"),
            "give a longer one, or fewer jobs",
        ));
    } else if keep_jobs
        && workload.count * policies.len() * study.load.len().max(1) > MOST_KEPT_JOBS
    {
        return Err(Error::setting(
            "table",
            "the `jobs` table would have more than 20 million rows",
            "give fewer jobs, policies or loads",
        ));
    }
    let copies = |policy: &AllocationPolicy| match policy {
        AllocationPolicy::UpDown => 4 * cluster.pools().len(),
        AllocationPolicy::Coscheduling => study.slots.unwrap_or(8),
        _ => 1,
    };
    match policies.iter().find(|policy| copies(policy) * cluster.size() > MOST_CELLS) {
        Some(policy) => Err(Error::setting(
            "policy",
            format!("this cluster is too large for `{}`", name_of(policy)),
            "give fewer hosts, pools or slots",
        )),
        None => Ok(()),
    }
}
