//! The study's report.

use super::{AdversaryName, Case, Conclusion, Election, sequence_chart, tables};
use crate::report::{Axis, Block, Finding, Plot, Series, Stroke, Tone};
use crate::table::words::{count, counted};

pub(super) fn blocks(study: &Election, cases: &[Case]) -> Vec<Block> {
    let protocols: Vec<&[Case]> = cases.chunk_by(|a, b| a.protocol == b.protocol).collect();
    // Each protocol is judged by its first failure, else by an unfinished check, else at its greatest size.
    let telling: Vec<&Case> = protocols
        .iter()
        .filter_map(|cases| {
            let failed = cases.iter().find(|case| case.violations > Some(0));
            let unfinished = cases.iter().find(|case| case.conclusion == Conclusion::Unfinished);
            failed.or(unfinished).or(cases.iter().max_by_key(|case| case.nodes()))
        })
        .collect();
    let mut blocks = vec![Block::Findings(telling.iter().map(|case| finding(case)).collect())];

    let sweeping = study.sizes().len() > 1;
    let mut plots = Vec::from_iter(sweeping.then(|| growth_plot(&protocols)));
    plots.extend(telling.iter().filter_map(|case| kinds_plot(case)));
    blocks.extend([
        Block::Plots(plots),
        Block::heading("All figures"),
        Block::Table(tables::summary(study, cases)),
    ]);
    if sweeping {
        blocks.push(Block::text("Exponents k of nodes^k, fitted over all sizes, with 95% intervals. Small sizes bias them."));
        blocks.push(Block::Table(tables::growth(cases)));
    }

    let failed = cases.iter().filter(|case| case.violations > Some(0));
    let smallest = cases.iter().filter(|case| case.nodes() > 1).min_by_key(|case| case.nodes());
    if let Some((case, chart)) =
        failed.chain(smallest).find_map(|case| Some((case, sequence_chart(case)?)))
    {
        let heading =
            if case.violations > Some(0) { "A run that fails" } else { "The costliest run" };
        blocks.extend([Block::heading(heading), Block::Sequence(chart)]);
    }
    blocks.extend([Block::heading("Method"), Block::text(MODEL), Block::text(adversary(study))]);
    blocks
}

const MODEL: &str = "Every node has a link to every other, and does not know who is behind which. Links reorder messages, \
                     and a faulty one may lose any. There are no timers, and at least one node wakes by itself. \
                     Messages count when they are sent, lost ones included.";

fn adversary(study: &Election) -> &'static str {
    match study.adversary.unwrap_or_default() {
        _ if study.replay.is_some() => "The run follows a saved trace.",
        AdversaryName::Worst => {
            "All nodes wake, the links among the greatest ids lose everything, and first messages arrive in ascending order of id. \
             Kim's paper calls this the worst case; other runs can cost more."
        }
        AdversaryName::Random => {
            "Each run has random wake-ups, faulty links and order of delivery. Runs that all elect are evidence, not proof."
        }
        AdversaryName::Costliest => {
            "A local search changed one choice of the adversary at a time. A costlier run may exist."
        }
        AdversaryName::Exhaustive => {
            "The check covers every schedule, every set of nodes that wake and every pattern of faults, for these ids and one order of ports."
        }
    }
}

fn finding(case: &Case) -> Finding {
    let subject =
        format!("{}, with up to {} at each", case.label(), counted(case.faults, "faulty link"));
    let cost = format!(
        "{} messages, against a bound of {}",
        count(case.messages_max.unwrap_or(0)),
        count(case.protocol.bound(case.nodes()))
    );
    let violation = case
        .notable
        .as_ref()
        .and_then(|run| run.violation)
        .map(|it| it.to_string())
        .unwrap_or_default();
    match case.conclusion {
        Conclusion::Verified => Tone::Good.says(format!(
            "{subject}: every possible run elects one leader ({}). The costliest sends {cost}.",
            counted(case.effort, "state")
        )),
        Conclusion::NoViolationSeen if case.effort == 1 => {
            Tone::Good.says(format!("{subject}: the run elects one leader. It sends {cost}."))
        }
        Conclusion::NoViolationSeen => Tone::Good.says(format!(
            "{subject}: all {} elect one leader. The costliest sends {cost}.",
            counted(case.effort, "run")
        )),
        Conclusion::Violated | Conclusion::ShortestViolation => {
            Tone::Warning.says(format!("{subject}, can fail: {violation}."))
        }
        Conclusion::Unfinished => Tone::Warning.says(format!(
            "{subject}: the check stopped after {}, so it is no pass.",
            counted(case.effort, "state")
        )),
    }
}

fn growth_plot(protocols: &[&[Case]]) -> Plot {
    let measured = protocols.iter().map(|cases| {
        let points =
            cases.iter().filter_map(|case| Some((case.nodes() as f64, case.messages_max? as f64)));
        Series::exact(cases[0].protocol.name(), points)
    });
    let bound = protocols.iter().filter(|_| protocols.len() == 1).map(|cases| {
        let points = cases
            .iter()
            .map(|case| (case.nodes() as f64, case.protocol.bound(case.nodes()) as f64));
        Series::exact("its bound", points).drawn(Stroke::Dashed)
    });
    Plot::lines(
        "Messages of the costliest run",
        Axis::new("Nodes").log(),
        Axis::new("Messages").log(),
        measured.chain(bound).collect(),
    )
}

fn kinds_plot(case: &Case) -> Option<Plot> {
    let bars = case
        .notable
        .as_ref()?
        .by_kind
        .iter()
        .map(|(kind, count)| (kind.to_lowercase(), *count as f64));
    Some(Plot::bars(
        format!("One run of {}", case.label()),
        "Kind of message",
        Axis::new("Messages"),
        bars.collect(),
    ))
}
