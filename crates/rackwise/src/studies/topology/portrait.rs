//! The report on one network: what an operator should know first, then the details.

use rackwise_core::Bandwidth;
use rackwise_topology::routing::Loads;
use rackwise_topology::{LinkId, Network, NodeId, Role, leaves, usual_uplinks};

use super::plots::{distance_plot, load_distribution_plot};
use super::{Figure, NetworkOutcome, Picking, Snapshot, Topology};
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
    let Snapshot { network, distances, loads } = snapshot;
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
    findings.extend(uplinks(network));
    findings.extend(rates(network));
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
        Block::Plots(plots),
    ];
    blocks.extend(leaf_section(network, loads.as_ref()));
    blocks.extend(slow_link_section(network));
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

fn uplinks(network: &Network) -> Option<Finding> {
    let leaves = leaves(network);
    let usual = usual_uplinks(&leaves).filter(|&usual| usual > 0)?;
    let short: Vec<_> = leaves.iter().filter(|leaf| leaf.uplinks < usual).collect();
    let Some(worst) = short.iter().min_by_key(|leaf| leaf.uplinks) else {
        return Some(Tone::Good.says(format!(
            "No leaf switch has fewer than the usual {}.",
            counted(usual, "uplink")
        )));
    };
    Some(Tone::Warning.says(format!(
        "{} of {} {} fewer than the usual {}; {} has the fewest, {}. See the table of leaf switches.",
        short.len(),
        counted(leaves.len(), "leaf"),
        if short.len() == 1 { "has" } else { "have" },
        counted(usual, "uplink"),
        network.name(worst.switch),
        worst.uplinks,
    )))
}

/// The known link rates and the links that have each, commonest first.
fn links_by_rate(network: &Network) -> Vec<(Bandwidth, Vec<LinkId>)> {
    let mut rated: Vec<_> = network
        .links()
        .filter_map(|link| Some((network.link_spec(link).bandwidth?, link)))
        .collect();
    rated.sort_by(|a, b| b.0.bytes_per_second().total_cmp(&a.0.bytes_per_second()));
    let mut groups: Vec<(Bandwidth, Vec<LinkId>)> = rated
        .chunk_by(|a, b| a.0 == b.0)
        .map(|same| (same[0].0, same.iter().map(|(_, link)| *link).collect()))
        .collect();
    groups.sort_by_key(|(_, links)| std::cmp::Reverse(links.len()));
    groups
}

fn rates(network: &Network) -> Option<Finding> {
    let groups = links_by_rate(network);
    let (usual, most) = groups.first()?;
    if most.len() == network.link_count() {
        return Some(Tone::Good.says(format!("All links run at {usual}.")));
    }
    let mut parts: Vec<String> = groups
        .iter()
        .take(4)
        .map(|(rate, links)| format!("{} at {rate}", count(links.len() as u64)))
        .collect();
    let others =
        network.link_count() - groups.iter().take(4).map(|(_, links)| links.len()).sum::<usize>();
    parts.extend(
        (others > 0).then(|| format!("{} at other or unknown rates", count(others as u64))),
    );
    let tone =
        if groups.iter().any(|(rate, _)| rate < usual) { Tone::Warning } else { Tone::Plain };
    Some(tone.says(format!("Links differ in rate: {}.", listed(&parts))))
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

fn leaf_section(network: &Network, loads: Option<&Loads>) -> Vec<Block> {
    let mut leaves = leaves(network);
    let usual = usual_uplinks(&leaves);
    if leaves
        .windows(2)
        .all(|pair| (pair[0].uplinks, pair[0].downlinks) == (pair[1].uplinks, pair[1].downlinks))
    {
        return Vec::new();
    }
    leaves.sort_by_key(|leaf| (leaf.uplinks, network.name(leaf.switch)));
    let table = Table::of(&leaves)
        .column("leaf", |leaf| network.name(leaf.switch))
        .column("links_to_hosts", |leaf| leaf.downlinks)
        .column("uplinks", |leaf| leaf.uplinks)
        .column_if(usual.is_some(), "missing", |leaf| {
            usual?.checked_sub(leaf.uplinks).filter(|&missing| missing > 0)
        })
        .column_if(loads.is_some(), "load", |leaf| {
            Some(loads?.nodes()[leaf.switch.index()].round())
        });
    let norm = usual.map_or("No one number of uplinks is usual here".to_owned(), |usual| {
        format!("Most leaves have {}", counted(usual, "uplink"))
    });
    let text = format!(
        "A leaf is a switch with hosts on it, and an uplink joins it to another switch. {norm}."
    );
    vec![Block::heading("Leaf switches"), Block::Text(text), Block::Table(table.finish())]
}

fn slow_link_section(network: &Network) -> Vec<Block> {
    let mut groups = links_by_rate(network);
    let Some(&(usual, _)) = groups.first() else { return Vec::new() };
    groups.retain(|(rate, _)| *rate < usual);
    groups.sort_by(|a, b| a.0.bytes_per_second().total_cmp(&b.0.bytes_per_second()));
    let slow: Vec<_> = groups
        .iter()
        .flat_map(|(rate, links)| links.iter().map(move |link| (rate, *link)))
        .collect();
    let table = Table::of(&slow)
        .column("link", |(_, link)| network.link_name(*link))
        .column("bandwidth_bytes_per_s", |(rate, _)| rate.bytes_per_second());
    if slow.is_empty() {
        Vec::new()
    } else {
        vec![
            Block::heading(format!("Links slower than the usual {usual}")),
            Block::Table(table.finish()),
        ]
    }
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
    let mut blocks = vec![Block::heading("The busiest parts"), Block::Table(table.finish())];

    // A host's only link carries the same as every other's, which says nothing about the fabric.
    let inner = |link: &LinkId| {
        !network.is_switched()
            || network.ends(*link).iter().all(|&end| network.role(end) == Role::Switch)
    };
    if let Some(loads) = loads.links() {
        let links = top(network.links().filter(inner), |link| loads[link.index()]);
        let table = Table::of(&links)
            .column(if network.is_switched() { "link_between_switches" } else { "link" }, |&link| {
                network.link_name(link)
            })
            .column("messages_both_ways", |&link| loads[link.index()].round());
        blocks.extend((!links.is_empty()).then(|| Block::Table(table.finish())));
    }
    blocks
}
