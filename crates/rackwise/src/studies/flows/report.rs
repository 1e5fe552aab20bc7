//! The study's report.

use rackwise_topology::LinkId;
use rackwise_topology::paths::channel_ends;
use rackwise_traffic::{Channel, TaskResult};

use super::{Flows, FlowsOutcome, tables};
use crate::report::{Axis, Block, Finding, Plot, Series, Stroke, Tone};
use crate::study::name_of;
use crate::table::words::{counted, duration, rounded};

pub(super) fn blocks(study: &Flows, outcome: &FlowsOutcome) -> Vec<Block> {
    let held = tables::flows_held(outcome);
    let mut worst: Vec<LinkId> =
        outcome.network.links().filter(|link| held[link.index()] > 0).collect();
    worst.sort_by_key(|link| std::cmp::Reverse(held[link.index()]));
    worst.truncate(10);

    let mut findings = findings(outcome);
    findings.extend(worst.first().map(|&link| {
        Tone::Plain.says(format!(
            "The link {} holds back the most: {}.",
            outcome.network.link_name(link),
            counted(held[link.index()], "flow")
        ))
    }));
    let mut blocks = vec![
        Block::Findings(findings),
        Block::Plots(vec![slowdown_plot(outcome), use_plot(outcome)]),
        Block::heading("Jobs"),
        Block::Table(tables::jobs(outcome)),
    ];
    if !worst.is_empty() {
        blocks.extend([
            Block::heading("The links that hold back the most flows"),
            Block::Table(tables::links(outcome, &worst, &held)),
        ]);
    }
    let method = format!(
        "These results assume {} routing. At every moment, flows share each direction of each link by weighted max-min fairness, with no protocol overhead. \
         A flow's slowdown is its time over its time alone on its path, and a job's is its time over its time with the network to itself. \
         A link's use is that of its busier direction, against its first bandwidth.",
        name_of(&study.routing.unwrap_or_default()),
    );
    blocks.extend([Block::heading("Method"), Block::Text(method)]);
    blocks
}

fn findings(outcome: &FlowsOutcome) -> Vec<Finding> {
    let (flows, stuck) = (outcome.flows().count(), outcome.unfinished());
    let mut findings = vec![match outcome.run.makespan() {
        Some(time) => Tone::Good.says(format!(
            "Everything is done after {}: {}.",
            duration(time),
            counted(flows, "flow")
        )),
        None => Tone::Warning.says(format!(
            "Of {}, {stuck} never finish, as they have no path or wait for a flow that has none.",
            counted(flows, "flow")
        )),
    }];
    findings.extend(tables::spread(outcome, TaskResult::slowdown).map(|it| {
        Tone::Plain.says(format!("The median flow takes {} times as long as it would alone, and the 99th percentile {} times.", rounded(it.median, 3), rounded(it.p99, 3)))
    }));
    let slowed = outcome
        .jobs
        .iter()
        .filter_map(|job| Some((job, job.slowdown().filter(|&slowdown| slowdown > 1.001)?)));
    findings.extend(slowed.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(job, slowdown)| {
        Tone::Plain.says(format!("The job that suffers most is {}, which takes {} times as long as with the network to itself.", job.name, rounded(slowdown, 3)))
    }));
    findings
}

fn slowdown_plot(outcome: &FlowsOutcome) -> Plot {
    let slowdowns = outcome.flows().filter_map(|(.., result)| result.slowdown());
    let curve = Series::cumulative("flows", slowdowns.collect()).drawn(Stroke::Steps);
    Plot::lines(
        "Slowdown of flows",
        Axis::new("Time / time alone"),
        Axis::share("Flows with at most this"),
        vec![curve],
    )
}

fn use_plot(outcome: &FlowsOutcome) -> Plot {
    let FlowsOutcome { network, run, .. } = outcome;
    let busy = |channel: &Channel| {
        run.carried[channel.index()] / tables::bandwidth(outcome, channel.link())
    };
    let mut channels: Vec<Channel> =
        (0..run.carried.len() as u32).map(Channel).filter(|channel| busy(channel) > 0.0).collect();
    channels.sort_by(|a, b| busy(b).total_cmp(&busy(a)));
    let line = |&channel: &Channel| {
        let [from, to] = channel_ends(network, channel).map(|node| network.name(node));
        let steps = run.timeline.iter().flat_map(|timeline| timeline.rates(channel));
        let points = steps.flat_map(|(start, end, rate)| {
            // A full link a rounding error above 100% would stretch the axis.
            let share = (rate / tables::bandwidth(outcome, channel.link()) * 1e6).floor() / 1e6;
            [start, end].map(|time| (time, share))
        });
        Series::exact(format!("{from} to {to}"), points).drawn(Stroke::Line)
    };
    Plot::lines(
        "Use of the busiest links",
        Axis::new("Time (s)"),
        Axis::share("Share of bandwidth"),
        channels.iter().take(3).map(line).collect(),
    )
}
