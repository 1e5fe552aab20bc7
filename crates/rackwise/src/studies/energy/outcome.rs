//! Runs each policy with each number of replicas on the same trials.

use std::sync::Arc;

use clap::ValueEnum;
use rackwise_core::stats::{Estimate, Spread};
use rackwise_core::{Seconds, Task as Steps};
use rackwise_power::estimate::least_energy;
use rackwise_power::policy::{Probes, Rule, Setup};
use rackwise_power::{self as model, Finish, Host, Options, Run, Task, Usage};
use rayon::prelude::*;

use super::inputs::{self, Trial};
use super::{Energy, EnergyPolicy};
use crate::study::name_of;
use crate::table::words::{count, duration};
use crate::{Context, Error};

/// Each client of `rdtb` keeps a record of each host.
const MOST_RECORDS: usize = 50_000_000;
/// The lower bound looks at each pair of hosts for each task.
const MOST_BOUND_STEPS: f64 = 1e10;

/// The results of all policies.
#[derive(Debug, Clone)]
pub struct EnergyOutcome {
    /// The hosts of the first trial.
    pub hosts: Arc<Vec<Host>>,
    /// Its tasks, if the `tasks` table or a report was wanted.
    pub tasks: Vec<Task>,
    /// Each policy with each number of replicas.
    pub cases: Vec<Case>,
}

/// One policy with one number of replicas.
#[derive(Debug, Clone)]
pub struct Case {
    /// The policy.
    pub policy: EnergyPolicy,
    /// The replicas of each task.
    pub replicas: usize,
    /// Each trial's results. A trial has the same hosts, tasks and horizon in all cases.
    pub trials: Vec<Figures>,
    /// More of the first trial.
    pub detail: Detail,
}

/// One run in detail.
#[derive(Debug, Clone)]
pub struct Detail {
    /// Each task's answer, if the tasks were kept.
    pub finishes: Vec<Option<Finish>>,
    /// The energy of each host and over time.
    pub energy: model::Energy,
}

/// One run in a few numbers.
#[derive(Debug, Clone, Copy, Default)]
pub struct Figures {
    /// What all hosts used up to the horizon.
    pub usage: Usage,
    /// In seconds.
    pub horizon: f64,
    /// In seconds.
    pub makespan: f64,
    /// The seconds from arrival to answer, of the tasks that got one.
    pub response: Option<Spread>,
    /// By what share those add up to more than the same tasks alone on the fastest host.
    pub time_growth: Option<f64>,
    /// The tasks with a deadline that got their answer late or never.
    pub missed: usize,
    /// The tasks that lost all their replicas.
    pub unfinished: usize,
    /// All messages.
    pub messages: u64,
    /// The work that gave no task its first answer.
    pub wasted_work: f64,
    /// The lower bound on the joules above idle, if it was wanted and all deadlines can be met.
    pub bound: Option<f64>,
}

impl EnergyOutcome {
    /// The case of a policy and a number of replicas.
    pub fn case(&self, policy: EnergyPolicy, replicas: usize) -> Option<&Case> {
        self.cases.iter().find(|case| (case.policy, case.replicas) == (policy, replicas))
    }
}

impl Case {
    /// The mean of a figure over the trials that have it.
    pub fn mean<T: Into<Option<f64>>>(&self, figure: impl Fn(&Figures) -> T) -> Option<Estimate> {
        Estimate::of(&self.trials.iter().filter_map(|it| figure(it).into()).collect::<Vec<_>>())
    }
}

pub(super) fn simulate(study: &Energy, context: &Context) -> Result<EnergyOutcome, Error> {
    let first = inputs::first_trial(study, context)?;
    let options = inputs::options(study, &first.hosts, context)?;
    let (cases, trials) = (cases(study, &first)?, study.trials.unwrap_or(1));
    let pairs = (first.hosts.len() as f64).powi(2) * (first.tasks.len() * trials) as f64;
    if context.wants(&["bound"]) && pairs > MOST_BOUND_STEPS {
        let cause =
            "the lower bound would take too long, as it tries each pair of hosts for each task";
        return Err(Error::setting("table", cause, "use fewer hosts or tasks"));
    }

    context.observer.stage("Simulating");
    let steps = Steps::new(context.observer, trials * cases.len());
    let bench = Bench { study, context, cases: &cases, steps: &steps };
    let without_timeline = Options { timeline: false, ..options.clone() };
    let later = |trial| {
        let inputs = first.another(study, context.seed.child(trial as u64))?;
        let results =
            bench.run(&inputs.hosts, &inputs.adjusted_tasks(study), &without_timeline, false)?;
        Ok(results.into_iter().map(|(figures, _)| figures).collect::<Vec<_>>())
    };
    let (tasks, keeps_tasks) = (first.adjusted_tasks(study), context.wants_report_or(&["tasks"]));
    let (results, others) = rayon::join(
        || bench.run(&first.hosts, &tasks, &options, keeps_tasks),
        || (1..trials).into_par_iter().map(later).collect::<Vec<Result<_, Error>>>(),
    );
    let (results, others) = (results?, others.into_iter().collect::<Result<Vec<_>, _>>()?);
    let case = |(place, (figures, detail))| {
        let (policy, replicas) = cases[place];
        let trials =
            [figures].into_iter().chain(others.iter().map(|trial: &Vec<_>| trial[place])).collect();
        Case { policy, replicas, trials, detail }
    };
    Ok(EnergyOutcome {
        hosts: first.hosts.clone(),
        tasks: if keeps_tasks { tasks.into_owned() } else { Vec::new() },
        cases: results.into_iter().enumerate().map(case).collect(),
    })
}

fn cases(study: &Energy, trial: &Trial) -> Result<Vec<(EnergyPolicy, usize)>, Error> {
    let unpinned = trial.tasks.iter().position(|task| task.host.is_none());
    let mut policies = study.policy.clone();
    if policies.is_empty() {
        policies = EnergyPolicy::value_variants().to_vec();
        policies.retain(|&it| {
            it != EnergyPolicy::RdtbLiteral && (it != EnergyPolicy::Pinned || unpinned.is_none())
        });
    }
    if let Some(task) = unpinned.filter(|_| policies.contains(&EnergyPolicy::Pinned)) {
        let cause = format!("`pinned` needs a host for each task, and task {} has none", task + 1);
        return Err(Error::setting(
            "policy",
            cause,
            "give the tasks file a full `host` column, or choose another policy",
        ));
    }
    let in_file = || trial.tasks.iter().map(|task| task.client + 1).max();
    let clients = || (study.clients.or_else(in_file).unwrap_or(1) as usize).min(trial.tasks.len());
    let remembers =
        policies.iter().any(|it| matches!(it, EnergyPolicy::Rdtb | EnergyPolicy::RdtbLiteral));
    if remembers && clients() * trial.hosts.len() > MOST_RECORDS {
        let cause = format!(
            "clients times hosts is past the limit of {} for `rdtb`",
            count(MOST_RECORDS as u64)
        );
        return Err(Error::setting("clients", cause, "use fewer clients"));
    }
    let replicas = if study.replicas.is_empty() { &[1][..] } else { &study.replicas };
    for &replicas in replicas {
        Setup::new(&trial.hosts, replicas).map_err(|error| Error::from_model("replicas", error))?;
    }
    Ok(replicas
        .iter()
        .flat_map(|&replicas| policies.iter().map(move |&policy| (policy, replicas)))
        .collect())
}

/// What all trials share.
struct Bench<'a> {
    study: &'a Energy,
    context: &'a Context<'a>,
    cases: &'a [(EnergyPolicy, usize)],
    steps: &'a Steps<'a>,
}

impl Bench<'_> {
    fn run(
        &self,
        hosts: &[Host],
        tasks: &[Task],
        options: &Options,
        keeps_tasks: bool,
    ) -> Result<Vec<(Figures, Detail)>, Error> {
        let probes = if self.study.perfect_probes { Probes::Perfect } else { Probes::Stale };
        let one = |&(policy, replicas): &(EnergyPolicy, usize)| {
            let setup = Setup::new(hosts, replicas)?.with_delay(options.delay).with_probes(probes);
            let mut policy = Rule::from(policy).policy(setup);
            let mut run = model::simulate(hosts, tasks, &mut *policy, options, &self.steps.step())?;
            let mut figures = figures(hosts, tasks, &run);
            if self.context.wants(&["bound"]) {
                let least = |task: &Task| least_energy(hosts, task.work, task.deadline, replicas);
                figures.bound = tasks.iter().map(least).sum();
            }
            if !keeps_tasks {
                run.finishes = Vec::new();
            }
            Ok((figures, run))
        };
        let runs: Vec<Result<_, model::Error>> = self.cases.par_iter().map(one).collect();
        let runs: Vec<_> = runs
            .into_iter()
            .collect::<Result<_, _>>()
            .map_err(|error| Error::from_model("tasks", error))?;

        let ends = runs.iter().map(|(figures, _)| figures.makespan).zip(self.cases);
        let (makespan, last) =
            ends.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or((0.0, &(EnergyPolicy::Pinned, 0)));
        let horizon = self.study.horizon.map_or(makespan, Seconds::seconds);
        if horizon < makespan {
            let cause = format!(
                "`{}` runs until {}, which is past the horizon",
                name_of(&last.0),
                duration(makespan)
            );
            return Err(Error::setting("horizon", cause, "give a later one, or none"));
        }
        let close = |(figures, run): (Figures, Run)| {
            let energy = run.energy(horizon);
            (
                Figures { usage: energy.total, horizon, ..figures },
                Detail { finishes: run.finishes, energy },
            )
        };
        Ok(runs.into_iter().map(close).collect())
    }
}

fn figures(hosts: &[Host], tasks: &[Task], run: &Run) -> Figures {
    let fastest = hosts.iter().map(|host| host.compute().speed).fold(0.0, f64::max);
    let (mut responses, mut missed, mut work) = (Vec::with_capacity(tasks.len()), 0, 0.0);
    for (task, finish) in tasks.iter().zip(&run.finishes) {
        missed += usize::from(task.is_missed(finish.map(|finish| finish.time)));
        if let Some(finish) = finish {
            responses.push(finish.time - task.arrival);
            work += task.work;
        }
    }
    let (answered, response) = (responses.len(), Spread::of(responses));
    Figures {
        makespan: run.makespan,
        response,
        time_growth: response
            .filter(|_| work > 0.0)
            .map(|it| (it.mean * answered as f64 * fastest / work - 1.0).max(0.0)),
        missed,
        unfinished: tasks.len() - answered,
        messages: run.messages,
        wasted_work: run.wasted_work,
        ..Figures::default()
    }
}
