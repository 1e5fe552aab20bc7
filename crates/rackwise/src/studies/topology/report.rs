//! The study's report: a portrait of one network, or a comparison over networks and failures.

use rackwise_core::{Bandwidth, Share};
use rackwise_topology::routing::Loads;
use rackwise_topology::{LinkId, Network, NodeId, Role, leaves, usual_uplinks};

use super::plots::{decay_plot, distance_plot, load_distribution_plot};
use super::{Figure, NetworkOutcome, Picking, RoutingRule, Snapshot, Topology, tables};
use crate::report::{Block, Finding, Tone};
use crate::table::Table;
use crate::table::words::{count, counted, listed, percent, rounded};

/// The length of each list of busiest parts.
const TOP: usize = 10;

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

fn portrait(study: &Topology, outcome: &NetworkOutcome, snapshot: &Snapshot) -> Vec<Block> {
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
            "At a capacity of {capacity} messages, overloads take out {} of the nodes in {}. The rest of this page shows the network before that.",
            percent(trial.get(Figure::OverloadedShare)?),
            counted(rounds, "round"),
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
    let Some(usual) = usual_uplinks(&leaves).filter(|&usual| usual > 0) else { return Vec::new() };
    if leaves.iter().all(|leaf| (leaf.uplinks, leaf.downlinks) == (usual, leaves[0].downlinks)) {
        return Vec::new();
    }
    leaves.sort_by_key(|leaf| (leaf.uplinks, network.name(leaf.switch)));
    let table = Table::of(&leaves)
        .column("leaf", |leaf| network.name(leaf.switch))
        .column("links_to_hosts", |leaf| leaf.downlinks)
        .column("uplinks", |leaf| leaf.uplinks)
        .column("missing", |leaf| usual.checked_sub(leaf.uplinks).filter(|&missing| missing > 0))
        .column_if(loads.is_some(), "load", |leaf| {
            Some(loads?.nodes()[leaf.switch.index()].round())
        });
    let text = format!(
        "A leaf is a switch with hosts on it, and an uplink joins it to another switch. The commonest number of uplinks is {usual}."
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

fn comparison(study: &Topology, outcomes: &[NetworkOutcome]) -> Vec<Block> {
    let mut blocks = vec![Block::Findings(
        outcomes.iter().filter_map(|outcome| trend(study, outcome)).collect(),
    )];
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
        let mut snapshots: Vec<(Share, &Snapshot)> = outcome.snapshots().collect();
        snapshots.sort_by(|a, b| a.0.fraction().total_cmp(&b.0.fraction()));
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
    let by_share = |a: &&rackwise_topology::SweepPoint<_>,
                    b: &&rackwise_topology::SweepPoint<_>| {
        a.share.fraction().total_cmp(&b.share.fraction())
    };
    let (least, most) =
        (outcome.points.iter().min_by(by_share)?, outcome.points.iter().max_by(by_share)?);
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
        text.push(format!("Each figure is the mean of {} with other random failures. Bands and ± give its 95% confidence interval.", counted(study.trial_count(), "trial")));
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
    text.extend(
        outcomes.iter().flat_map(|of| of.notes.iter().map(|note| format!("{}: {note}", of.label))),
    );
    text
}
