//! The report on one network: what an operator should know first, then the details.

use rackwise_topology::routing::Loads;
use rackwise_topology::{Network, NodeId};

use super::diagnosis::{
    capacity, leaf_section, rates, single_failures, uplinks, weak_spot_section,
};
use super::picture::picture;
use super::plots::{distance_plot, load_distribution_plot};
use super::{Figure, NetworkOutcome, Picking, Snapshot, Topology, tables};
use crate::report::{Block, Finding, Tone};
use crate::table::Table;
use crate::table::words::{count, counted, listed, percent, rounded};

/// The length of each list of busiest parts.
const TOP: usize = 10;

pub(super) fn portrait(
    study: &Topology,
    outcome: &NetworkOutcome,
    snapshot: &Snapshot,
) -> Vec<Block> {
    let Snapshot { network, distances, loads, health } = snapshot;
    let weak_spots = health.as_ref().map_or(&[][..], |it| &it.weak_spots);
    let mut figures = vec![(count(network.host_count() as u64), "hosts")];
    figures
        .extend(network.is_switched().then(|| (count(network.switch_count() as u64), "switches")));
    figures.push((count(network.link_count() as u64), "links"));
    if let Some((diameter, mean)) =
        distances.as_ref().and_then(|found| found.diameter().zip(found.mean()))
    {
        figures.extend([
            (count(diameter as u64), "hops at most"),
            (rounded(mean, 4), "hops on average"),
        ]);
    }
    figures.extend(network.cable_length().map(|length| (count(length), "lattice steps of cable")));

    let mut findings = Vec::from_iter(damage(study));
    findings.extend(reachability(snapshot));
    findings.extend(single_failures(network, weak_spots));
    findings.extend(uplinks(network));
    findings.extend(rates(network, weak_spots));
    findings.extend(capacity(snapshot));
    findings.extend(loads.iter().flat_map(|loads| traffic(network, loads)));
    findings.extend(study.cascade.and_then(|_| cascade(outcome)));
    findings.extend(servers(network));

    let labelled = || [(outcome.label.clone(), snapshot)];
    let mut plots = vec![distance_plot(labelled())];
    plots.extend(
        loads
            .as_ref()
            .map(|_| load_distribution_plot("Load on the nodes that relay", labelled(), false)),
    );
    let mut blocks = vec![
        Block::Figures(
            figures.into_iter().map(|(value, label)| (value, label.to_owned())).collect(),
        ),
        Block::Findings(findings),
    ];
    blocks.extend(picture(snapshot).map(Block::Drawing));
    blocks.extend(weak_spot_section(network, weak_spots));
    blocks.extend([
        Block::heading("Distances and capacity"),
        Block::Plots(plots),
        Block::Table(tables::design(study, std::slice::from_ref(outcome))),
    ]);
    blocks.extend(leaf_section(network, loads.as_ref()));
    blocks.extend(loads.iter().flat_map(|loads| busiest_section(network, loads)));
    blocks
}

fn damage(study: &Topology) -> Option<Finding> {
    let named = study.without.iter().map(|file| {
        format!("the parts named in {}", file.file_name().unwrap_or_default().display())
    });
    let picked = study.failed.iter().map(|share| match study.pick {
        Some(Picking::Busiest) => format!("the busiest {share} of its {}", study.parts_name()),
        _ => format!("a random {share} of its {}", study.parts_name()),
    });
    let all: Vec<String> = named.chain(picked).collect();
    (!all.is_empty())
        .then(|| Tone::Plain.says(format!("This is the network without {}.", listed(&all))))
}

fn reachability(Snapshot { network, distances, .. }: &Snapshot) -> Option<Finding> {
    let found = distances.as_ref()?;
    let (apart, all) =
        (found.unreachable_pairs(), found.unreachable_pairs() + found.connected_pairs());
    let alone: Vec<&str> = network
        .hosts()
        .filter(|&host| network.degree(host) == 0)
        .map(|h| network.name(h))
        .collect();
    Some(match (apart, all) {
        (_, 0) => {
            Tone::Warning.says("There are fewer than two hosts, so there is nothing to measure.")
        }
        (0, _) => Tone::Good.says("Every host can reach every other."),
        _ => Tone::Warning.says(format!(
            "{} of {} ordered pairs of hosts ({}) have no path between them.{}",
            count(apart),
            count(all),
            percent(apart as f64 / all as f64),
            if alone.is_empty() {
                String::new()
            } else {
                format!(" With no link at all: {}.", some_of(&alone))
            },
        )),
    })
}

/// The first few names, and how many more there are.
fn some_of(names: &[&str]) -> String {
    let mut shown: Vec<String> = names.iter().take(5).map(|&name| name.to_owned()).collect();
    shown.extend((names.len() > 5).then(|| format!("{} more", count(names.len() as u64 - 5))));
    listed(&shown)
}

fn traffic(network: &Network, loads: &Loads) -> Vec<Finding> {
    let mut findings = Vec::new();
    if let Some(lost) = loads.lost_share().filter(|&lost| lost > 0.0) {
        findings.push(
            Tone::Warning.says(format!("The routing loses {} of all messages.", percent(lost))),
        );
    }
    let relays = loads.of_relays(network);
    let mean = relays.iter().sum::<f64>() / relays.len() as f64;
    if let Some(&busiest) = busiest_nodes(network, loads).first().filter(|_| mean > 0.0) {
        findings.push(Tone::Plain.says(format!(
            "With a message from every host to every other, {} relays the most: {}{} messages, {} times the mean. A delivered message takes {} hops on average.",
            network.name(busiest),
            if loads.sampled_pairs().is_some() { "going by a sample, " } else { "" },
            rounded(loads.forwarding_index(), 3),
            rounded(loads.forwarding_index() / mean, 3),
            rounded(loads.mean_hops().unwrap_or(0.0), 4),
        )));
    }
    findings
}

fn cascade(outcome: &NetworkOutcome) -> Option<Finding> {
    let trial = outcome.points.first()?.trials.first()?;
    let capacity = rounded(outcome.capacity?, 3);
    Some(match trial.get(Figure::CascadeRounds)? as usize {
        0 => Tone::Good.says(format!("No load is above the capacity of {capacity} messages, so nothing cascades.")),
        rounds => Tone::Warning.says(format!(
            "At a capacity of {capacity} messages, overloads take out {} of the nodes in {}{}. The rest of this page shows the network before that.",
            percent(trial.get(Figure::OverloadedShare)?),
            counted(rounds, "round"),
            if trial.get(Figure::UnfinishedCascadesShare)? > 0.0 { ", and the cascade was stopped before its end" } else { "" },
        )),
    })
}

fn servers(network: &Network) -> Option<Finding> {
    let mut names: Vec<&str> = network.hosts().filter_map(|host| network.server(host)).collect();
    let (named, unnamed) = (names.len(), network.host_count() - names.len());
    names.sort_unstable();
    names.dedup();
    let rest = match unnamed {
        0 => String::new(),
        _ => format!(
            " For {}, the description is a factory or installation default that names no server.",
            counted(unnamed, "adapter")
        ),
    };
    (named > 0).then(|| {
        Tone::Plain.says(format!(
            "A host is one adapter: {} in {}.{rest}",
            counted(named, "adapter"),
            counted(names.len(), "named server")
        ))
    })
}

fn busiest_nodes(network: &Network, loads: &Loads) -> Vec<NodeId> {
    top(network.nodes().filter(|&node| network.relays(node)), |node| loads.nodes()[node.index()])
}

fn top<T: Copy>(items: impl Iterator<Item = T>, load: impl Fn(T) -> f64) -> Vec<T> {
    let mut items: Vec<T> = items.collect();
    items.sort_by(|&a, &b| load(b).total_cmp(&load(a)));
    items.truncate(TOP);
    items
}

fn busiest_section(network: &Network, loads: &Loads) -> Vec<Block> {
    if loads.forwarding_index() == 0.0 {
        return Vec::new();
    }
    let nodes = busiest_nodes(network, loads);
    let table = Table::of(&nodes)
        .column(if network.is_switched() { "switch" } else { "node" }, |&node| network.name(node))
        .column("links", |&node| network.degree(node))
        .column("load", |&node| loads.nodes()[node.index()].round());
    vec![Block::heading("The busiest nodes"), Block::Table(table.finish())]
}
