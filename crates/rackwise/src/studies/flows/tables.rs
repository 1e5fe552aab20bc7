//! The study's tables.

use rackwise_core::Bandwidth;
use rackwise_core::stats::Spread;
use rackwise_topology::paths::channel_ends;
use rackwise_topology::{LinkId, NodeId};
use rackwise_traffic::{Bottleneck, Channel, TaskId, TaskResult};

use super::{Flows, FlowsOutcome};
use crate::study::{name_of, no_such_table};
use crate::table::Table;
use crate::{Error, Study};

pub(super) fn by_name(study: &Flows, outcome: &FlowsOutcome, name: &str) -> Result<Table, Error> {
    Ok(match name {
        "summary" => summary(study, outcome),
        "flows" => flows(outcome),
        "jobs" => jobs(outcome),
        "links" => {
            links(outcome, &outcome.network.links().collect::<Vec<_>>(), &flows_held(outcome))
        }
        "timeline" => timeline(outcome),
        _ => return Err(no_such_table(Flows::TABLES, name)),
    })
}

pub(super) fn spread(
    outcome: &FlowsOutcome,
    figure: fn(&TaskResult) -> Option<f64>,
) -> Option<Spread> {
    Spread::of(outcome.flows().filter_map(|(.., result)| figure(result)).collect())
}

fn summary(study: &Flows, outcome: &FlowsOutcome) -> Table {
    let times = spread(outcome, |result| Some(result.finish? - result.start?));
    let slowdowns = spread(outcome, TaskResult::slowdown);
    Table::of(&[()])
        .column("routing", |()| name_of(&study.routing.unwrap_or_default()))
        .column("flows", |()| outcome.flows().count())
        .column("unfinished", |()| outcome.unfinished())
        .column("makespan_s", |()| outcome.run.makespan())
        .column("mean_time_s", |()| times.map(|it| it.mean))
        .column("median_time_s", |()| times.map(|it| it.median))
        .column("p99_time_s", |()| times.map(|it| it.p99))
        .column("mean_slowdown", |()| slowdowns.map(|it| it.mean))
        .column("median_slowdown", |()| slowdowns.map(|it| it.median))
        .column("p99_slowdown", |()| slowdowns.map(|it| it.p99))
        .finish()
}

fn flows(outcome: &FlowsOutcome) -> Table {
    let FlowsOutcome { network, workload, run, .. } = outcome;
    let path = |task: TaskId, from: u32, result: &TaskResult| {
        let onward = run.path(task).iter().map(|&channel| channel_ends(network, channel)[1]);
        let names: Vec<&str> =
            [NodeId(from)].into_iter().chain(onward).map(|node| network.name(node)).collect();
        result.finish.map(|_| names.join(" "))
    };
    let bottleneck = |held_by| match held_by {
        Bottleneck::Channel(channel) => network.link_name(LinkId(channel.link())),
        Bottleneck::Cap | Bottleneck::Processor => "its cap",
    };
    Table::of(&outcome.flows().collect::<Vec<_>>())
        .column_if(workload.jobs().len() > 1, "job", |(id, ..)| {
            workload.jobs()[workload.tasks()[id.0 as usize].job as usize].as_str()
        })
        .column("src", |(_, flow, _)| network.name(NodeId(flow.from)))
        .column("dst", |(_, flow, _)| network.name(NodeId(flow.to)))
        .column("size_bytes", |(_, flow, _)| flow.size)
        .column("start_s", |(.., result)| result.start)
        .column("finish_s", |(.., result)| result.finish)
        .column("slowdown", |(.., result)| result.slowdown())
        .column("status", |(.., result)| result.status.name())
        .column("bottleneck", |(.., result)| result.bottleneck.map(bottleneck))
        .column("path", |(id, flow, result)| path(*id, flow.from, result))
        .finish()
}

pub(super) fn jobs(outcome: &FlowsOutcome) -> Table {
    let mut slowdowns = vec![Vec::new(); outcome.workload.jobs().len()];
    for (id, _, result) in outcome.flows() {
        slowdowns[outcome.workload.tasks()[id.0 as usize].job as usize].extend(result.slowdown());
    }
    let rows: Vec<_> = outcome
        .jobs
        .iter()
        .map(|job| (job, Spread::of(std::mem::take(&mut slowdowns[job.place as usize]))))
        .collect();
    Table::of(&rows)
        .column("job", |(job, _)| job.name.as_str())
        .keys_so_far()
        .column("start_s", |(job, _)| job.start)
        .column("finish_s", |(job, _)| job.finish)
        .column("finish_alone_s", |(job, _)| job.finish_alone)
        .column("slowdown", |(job, _)| job.slowdown())
        .column("mean_flow_slowdown", |(_, flows)| flows.map(|it| it.mean))
        .column("median_flow_slowdown", |(_, flows)| flows.map(|it| it.median))
        .column("p99_flow_slowdown", |(_, flows)| flows.map(|it| it.p99))
        .finish()
}

/// For each link, the flows that it held back longest and that were slower for it.
pub(super) fn flows_held(outcome: &FlowsOutcome) -> Vec<usize> {
    let mut counts = vec![0; outcome.network.link_count()];
    for (.., result) in outcome.flows().filter(|(.., result)| result.slowdown() > Some(1.0 + 1e-6))
    {
        if let Some(Bottleneck::Channel(channel)) = result.bottleneck {
            counts[channel.link() as usize] += 1;
        }
    }
    counts
}

pub(super) fn bandwidth(outcome: &FlowsOutcome, link: u32) -> f64 {
    outcome.network.link_spec(LinkId(link)).bandwidth.map_or(f64::NAN, Bandwidth::bytes_per_second)
}

pub(super) fn links(outcome: &FlowsOutcome, links: &[LinkId], held: &[usize]) -> Table {
    let network = &outcome.network;
    let carried = |link: &LinkId| {
        [Channel::forward(link.0), Channel::backward(link.0)]
            .map(|channel| outcome.run.carried[channel.index()])
    };
    Table::of(links)
        .column("name", |&link| network.link_name(link))
        .keys_so_far()
        .column("from", |&link| network.name(network.ends(link)[0]))
        .column("to", |&link| network.name(network.ends(link)[1]))
        .column("bandwidth_bytes_per_s", |link| bandwidth(outcome, link.0))
        .column("forward_bytes", |link| carried(link)[0])
        .column("backward_bytes", |link| carried(link)[1])
        .column("use_share", |link| {
            carried(link).into_iter().fold(0.0, f64::max)
                / bandwidth(outcome, link.0)
                / outcome.run.end
        })
        .column("flows_held", |link| held[link.index()])
        .finish()
}

fn timeline(outcome: &FlowsOutcome) -> Table {
    let FlowsOutcome { network, run, .. } = outcome;
    let used = (0..).map(Channel).zip(&run.carried).filter(|(_, bytes)| **bytes > 0.0);
    let intervals = |(channel, _)| {
        run.timeline
            .iter()
            .flat_map(move |timeline| timeline.rates(channel))
            .map(move |interval| (channel, interval))
    };
    Table::of(&used.flat_map(intervals).collect::<Vec<_>>())
        .column("link", |(channel, _)| network.link_name(LinkId(channel.link())))
        .column("from", |(channel, _)| network.name(channel_ends(network, *channel)[0]))
        .column("start_s", |(_, (start, ..))| *start)
        .column("end_s", |(_, (_, end, _))| *end)
        .column("use_share", |(channel, (.., rate))| rate / bandwidth(outcome, channel.link()))
        .finish()
}
