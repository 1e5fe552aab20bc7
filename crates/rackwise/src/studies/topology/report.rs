//! The study's report: a portrait of one network, or a comparison over networks and failures.

use rackwise_core::Share;

use super::plots::{decay_plot, design_plots, distance_plot, load_distribution_plot};
use super::portrait::portrait;
use super::{Figure, NetworkOutcome, Picking, RoutingRule, Snapshot, Topology, tables};
use crate::report::{Block, Finding, Tone};
use crate::table::words::{count, counted, listed, percent, rounded};

pub(super) fn blocks(study: &Topology, outcomes: &[NetworkOutcome]) -> Vec<Block> {
    let snapshots: Vec<_> = outcomes
        .iter()
        .flat_map(|of| of.snapshots().map(move |(share, one)| (of, share, one)))
        .collect();
    let mut blocks = match snapshots[..] {
        [(outcome, _, only)] if study.trial_count() == 1 => portrait(study, outcome, only),
        _ => comparison(study, outcomes),
    };
    blocks.push(Block::heading("Method"));
    blocks.extend(method(study, outcomes).into_iter().map(Block::Text));
    blocks
}

fn comparison(study: &Topology, outcomes: &[NetworkOutcome]) -> Vec<Block> {
    let named = study.without.iter().filter_map(|file| file.file_name());
    let named = named.map(|file| {
        Tone::Plain.says(format!("The parts named in {} are gone throughout.", file.display()))
    });
    let trends = outcomes.iter().filter_map(|outcome| trend(study, outcome));
    let mut blocks = vec![Block::Findings(named.chain(trends).collect())];
    if outcomes.len() > 1 {
        blocks.extend([
            Block::Table(tables::design(study, outcomes)),
            Block::Plots(design_plots(study, outcomes)),
        ]);
    }
    if study.failed.len() > 1 {
        let (routed, cascading) = (study.routing.is_some(), study.cascade.is_some());
        let figures = [
            (true, Figure::MeanDistance),
            (!routed, Figure::Diameter),
            (!routed, Figure::UnreachablePairs),
            (routed, Figure::LostShare),
            (routed && study.routing != Some(RoutingRule::Shortest), Figure::MeanHops),
            (routed, Figure::MaxLoad),
            (cascading, Figure::OverloadedShare),
            (cascading, Figure::LostAfterCascadeShare),
        ];
        let wanted = figures.into_iter().filter(|(wanted, _)| *wanted);
        blocks.push(Block::Plots(
            wanted.map(|(_, figure)| decay_plot(figure, &study.parts_name(), outcomes)).collect(),
        ));
    }

    // One network is shown at its least and greatest damage, and several at their greatest.
    let mut shown: Vec<(String, &Snapshot)> = Vec::new();
    for outcome in outcomes {
        let snapshots: Vec<(Share, &Snapshot)> = outcome.snapshots().collect();
        let least = snapshots.first().filter(|_| outcomes.len() == 1 && snapshots.len() > 1);
        for &(share, snapshot) in least.into_iter().chain(snapshots.last()) {
            let damage =
                if study.failed.is_empty() { String::new() } else { format!(", {share} failed") };
            shown.push((format!("{}{damage}", outcome.label), snapshot));
        }
    }
    let mut plots = vec![distance_plot(shown.clone())];
    plots.extend(
        study.routing.map(|_| load_distribution_plot("Load on the nodes that relay", shown, false)),
    );
    if study.trial_count() > 1 {
        plots = plots.into_iter().map(|plot| plot.captioned("From the first trial.")).collect();
    }
    blocks.extend([
        Block::Plots(plots),
        Block::heading("All figures"),
        Block::Table(tables::summary(study, outcomes)),
    ]);
    blocks
}

/// A network's main figures at its least and its greatest failed share.
fn trend(study: &Topology, outcome: &NetworkOutcome) -> Option<Finding> {
    let (least, most) = (outcome.points.first()?, outcome.points.last()?);
    let change = |name: &str, figure, show: fn(f64) -> String| {
        let [from, to] = [least, most]
            .map(|point| point.estimate(|trial| trial.get(figure)).map(|mean| show(mean.value)));
        Some(match (from?, to) {
            (from, Some(to)) if from == to => format!("{name} is {from}"),
            (from, Some(to)) => format!("{name} goes from {from} to {to}"),
            (from, None) => format!("{name} starts at {from}"),
        })
    };
    let changes = [
        change("the mean distance", Figure::MeanDistance, |hops| {
            format!("{} hops", rounded(hops, 3))
        }),
        change("the number of pairs with no path", Figure::UnreachablePairs, |pairs| {
            rounded(pairs, 3)
        })
        .filter(|_| study.routing.is_none()),
        change("the share of lost messages", Figure::LostShare, percent),
        change("the greatest load", Figure::MaxLoad, |load| rounded(load, 3)),
        change("the share of nodes lost to overload", Figure::OverloadedShare, percent),
    ];
    let range = match study.failed.len() {
        0 => String::new(),
        1 => format!(", with {} of its {} failed", most.share, study.parts_name()),
        _ => {
            format!(", from {} to {} of its {} failed", least.share, most.share, study.parts_name())
        }
    };
    Some(Tone::Plain.says(format!(
        "{}{range}: {}.",
        outcome.label,
        listed(&changes.into_iter().flatten().collect::<Vec<_>>())
    )))
}

fn method(study: &Topology, outcomes: &[NetworkOutcome]) -> Vec<String> {
    let mut text = vec!["Distances are exact. They count links, over the ordered pairs of distinct hosts that have a path. In a switched fabric a host never relays.".to_owned()];
    if outcomes.iter().flat_map(NetworkOutcome::snapshots).any(|(_, one)| one.health.is_some()) {
        text.push("Throughput is what each host can send evenly to all others until some link is full, over shortest paths unless a routing is set. \
            The bisection is the narrowest cut between two halves of the hosts that a partitioner found, so the true one may be narrower. \
            Shortest paths are counted from up to 32 hosts.".to_owned());
    }
    if let Some(rule) = study.routing {
        let levels = counted(study.look_ahead.unwrap_or(2).into(), "level");
        let limit = study.hop_limit.map_or("twice the lattice's diameter".to_owned(), |hops| {
            counted(hops as usize, "hop")
        });
        let rule = match rule {
            RoutingRule::Shortest => "Each message is split evenly over all shortest paths; a real fabric's routing tables may spread load less well.".to_owned(),
            RoutingRule::Greedy => format!("Messages steer by lattice coordinates with {levels} of look-ahead, and detour round dead ends."),
            RoutingRule::GreedyNoReturn => format!("Messages steer by lattice coordinates with {levels} of look-ahead, never turn straight back, and are lost after {limit}."),
        };
        let sampled =
            outcomes.iter().any(|outcome| !outcome.curve(Figure::SampledPairs).is_empty());
        let pairs = match study.pairs.filter(|_| sampled) {
            Some(pairs) => format!(
                "Loads are scaled up from a sample of at least {} pairs, which overstates the greatest.",
                count(pairs)
            ),
            None => "Loads are exact, over all pairs.".to_owned(),
        };
        text.push(format!("Every live host sends one message to every other. A node's load counts the messages that enter it on the way to somewhere else, lost ones included. {rule} {pairs}"));
    }
    if study.trial_count() > 1 {
        text.push(format!("Each figure is the mean of {} with other random failures, leaving out any in which it is undefined. Bands and ± give its 95% confidence interval.", counted(study.trial_count(), "trial")));
    } else if study.pick == Some(Picking::Busiest) {
        text.push(format!(
            "The {} fail in the order of their load before any has failed.",
            study.parts_name()
        ));
    }
    if let Some((factor, first)) = study.cascade.zip(outcomes.first()) {
        text.push(format!(
            "In a cascade, every node whose load exceeds {} messages fails, all messages are routed again, and so on until no load does. That capacity is {factor} times the greatest load of the intact {}.",
            rounded(first.capacity.unwrap_or(0.0), 3),
            first.label,
        ));
    }
    text.extend(study.cascade_rounds.map(|rounds| {
        format!(
            "Cascades are stopped after {}; one that is unfinished by then would take out more.",
            counted(rounds, "round")
        )
    }));
    text
}
