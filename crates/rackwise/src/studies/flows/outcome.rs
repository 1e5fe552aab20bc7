//! Puts a network, a routing and a workload together, and simulates them.

use foldhash::HashMap;
use rackwise_core::{Bandwidth, closest};
use rackwise_topology::paths::Router;
use rackwise_topology::{LinkSpec, Network, NodeId};
use rackwise_traffic::{
    self as model, Change, Flow, Job, Options, Poisson, Run, TaskId, TaskResult, Work, Workload,
};

use super::Flows;
use crate::input::parse_file;
use crate::table::words::counted;
use crate::{Context, Error, network};

/// A simulation and what went into it.
#[derive(Debug, Clone)]
pub struct FlowsOutcome {
    /// The network, without the parts that `without` names.
    pub network: Network,
    /// The work.
    pub workload: Workload,
    /// What happened.
    pub run: Run,
    /// Each job that can finish, if the `jobs` table or a report was wanted.
    pub jobs: Vec<JobResult>,
}

/// How one job fared.
#[derive(Debug, Clone)]
pub struct JobResult {
    /// Its name.
    pub name: String,
    /// Its place among the workload's jobs.
    pub place: u32,
    /// When its first task could start, in seconds.
    pub start: f64,
    /// When its last task finished, if all did.
    pub finish: Option<f64>,
    /// The same with the network to itself, and no link changing.
    pub finish_alone: Option<f64>,
}

impl JobResult {
    /// Its time over its time alone.
    pub fn slowdown(&self) -> Option<f64> {
        Some((self.finish? - self.start) / (self.finish_alone? - self.start))
    }
}

impl FlowsOutcome {
    /// The flows that can finish, in order, with their results.
    pub fn flows(&self) -> impl Iterator<Item = (TaskId, &Flow, &TaskResult)> {
        let tasks = (0..).map(TaskId).zip(self.workload.tasks().iter().zip(&self.run.tasks));
        tasks.filter_map(|(id, (task, result))| match &task.work {
            Work::Flow(flow) if !task.is_endless() => Some((id, flow, result)),
            _ => None,
        })
    }

    /// How many of those had no path, or waited for one that had none.
    pub(super) fn unfinished(&self) -> usize {
        self.flows().filter(|(.., result)| result.finish.is_none()).count()
    }
}

pub(super) fn simulate(study: &Flows, context: &Context) -> Result<FlowsOutcome, Error> {
    let intact = network::required(study.network.as_ref(), "network", context)?;
    let defaults = LinkSpec { bandwidth: study.bandwidth, latency: study.latency };
    let intact = network::with_defaults(intact, defaults, context);
    let network = network::without(intact, study.without.as_deref(), context)?;
    let rule = study.routing.unwrap_or_default().rule(context.seed);
    let workload = workload(study, &network, context)?;
    let mut router =
        Router::new(&network, rule).map_err(|error| Error::from_model("network", error))?;
    let options = Options {
        changes: changes(study, &network, context)?,
        paths: context.wants(&["flows"]),
        timeline: context.wants_report_or(&["timeline"]),
    };

    context.observer.stage("Simulating");
    let run = model::simulate(&mut router, &workload, &options, context.observer)
        .map_err(|error| Error::from_model("flows", error))?;
    let mut outcome = FlowsOutcome { network, workload, run, jobs: Vec::new() };
    match outcome.unfinished() {
        0 => {}
        stuck => context.observer.note(&format!(
            "{} had no path, or waited for one that had none. The `flows` table marks them.",
            counted(stuck, "flow")
        )),
    }
    if context.wants_report_or(&["jobs"]) {
        outcome.jobs = jobs(&outcome, &mut router, options.changes.is_empty(), context)?;
    }
    Ok(outcome)
}

fn jobs(
    outcome: &FlowsOutcome,
    router: &mut Router,
    undisturbed: bool,
    context: &Context,
) -> Result<Vec<JobResult>, Error> {
    let names = outcome.workload.jobs();
    let mut finishes = vec![Some(0.0); names.len()];
    for (task, result) in outcome.workload.tasks().iter().zip(&outcome.run.tasks) {
        let finish = &mut finishes[task.job as usize];
        *finish = finish.zip(result.finish).map(|(a, b)| f64::max(a, b));
    }
    let mut jobs = Vec::new();
    for (place, (part, finish)) in (0..).zip(outcome.workload.split().into_iter().zip(finishes)) {
        let Some(start) = part
            .tasks()
            .iter()
            .filter(|task| !task.is_endless())
            .map(|task| task.start)
            .reduce(f64::min)
        else {
            continue;
        };
        let name = names[place as usize].clone();
        context.observer.stage(&format!("Simulating {name} alone"));
        let finish_alone = match names.len() {
            1 if undisturbed => finish,
            _ => model::simulate(router, &part, &Options::default(), context.observer)
                .map_err(|error| Error::from_model("job", error))?
                .makespan(),
        };
        jobs.push(JobResult { name, place, start, finish, finish_alone });
    }
    Ok(jobs)
}

fn workload(study: &Flows, network: &Network, context: &Context) -> Result<Workload, Error> {
    let mut workload = Workload::new();
    if let Some(file) = &study.flows {
        let by_name: HashMap<&str, u32> =
            network.hosts().map(|host| (network.name(host), host.0)).collect();
        let find = |name: &str| {
            by_name.get(name).copied().ok_or_else(|| {
                suggest(closest(name, network.hosts().map(|host| network.name(host))), "nodes")
            })
        };
        workload = parse_file(file, context, |text| model::read::flows(text, find))?;
    }
    let hosts: Vec<u32> = network.hosts().map(|host| host.0).collect();
    for (number, text) in (1..).zip(&study.job) {
        let added = text.parse::<Job>().and_then(|mut job| {
            if workload.jobs().contains(&job.name) {
                job.name = format!("{}#{number}", job.name);
            }
            job.add_to(&mut workload, &hosts)
        });
        added.map_err(|error| Error::from_model("job", format!("in the job `{text}`, {error}")))?;
    }

    let fastest_link = |&host: &u32| network::fastest_link(network, NodeId(host));
    if let Some(load) = study.load {
        let sizes = match &study.size_table {
            Some(file) => parse_file(file, context, model::read::sizes)?,
            None => study
                .sizes
                .as_deref()
                .unwrap_or("log-uniform:100kB-100MB")
                .parse()
                .map_err(|error| Error::from_model("sizes", error))?,
        };
        let poisson = Poisson {
            offered: load.value() * hosts.iter().map(fastest_link).sum::<f64>(),
            count: study.count.unwrap_or(10_000),
            sizes,
        };
        workload.enter_job("random");
        poisson
            .add_to(&mut workload, &hosts, context.seed.child(u64::MAX))
            .map_err(|error| Error::from_model("load", error))?;
    }
    for (place, &host) in hosts.iter().enumerate() {
        if let Some(rate) = study.owner_traffic.map(Bandwidth::bytes_per_second) {
            // Like an ordinary flow, which would take the whole link, it weighs what it offers.
            let weight = (rate / fastest_link(&host)).min(1e9);
            workload.enter_job("owners");
            workload.flow(
                Flow {
                    cap: rate,
                    weight,
                    ..Flow::new(host, hosts[(place + 1) % hosts.len()], f64::INFINITY)
                },
                0.0,
            );
        }
        if let Some(share) =
            study.owner_work.map(|share| share.fraction()).filter(|&share| share > 0.0)
        {
            workload.enter_job("owners");
            workload.add(
                Work::Compute { host, seconds: f64::INFINITY, weight: share / (1.0 - share) },
                0.0,
            );
        }
    }
    Ok(workload)
}

/// The changes in the study's file. A node's name stands for all its links.
fn changes(study: &Flows, network: &Network, context: &Context) -> Result<Vec<Change>, Error> {
    let Some(file) = &study.changes else { return Ok(Vec::new()) };
    let links = network.links().map(|link| (network.link_name(link), vec![link.0]));
    let nodes = network.nodes().map(|node| {
        (network.name(node), network.ports(node).iter().map(|port| port.link.0).collect())
    });
    let by_name: HashMap<&str, Vec<u32>> = links.chain(nodes).collect();
    let find = |name: &str| {
        by_name.get(name).cloned().ok_or_else(|| suggest(network.closest_name(name), "links"))
    };
    parse_file(file, context, |text| model::read::changes(text, find))
}

fn suggest(closest: Option<&str>, table: &str) -> String {
    match closest {
        Some(name) => format!(
            "the closest is `{name}`; `rackwise topology NETWORK --table {table}` lists all"
        ),
        None => format!("`rackwise topology NETWORK --table {table}` lists the names"),
    }
}
