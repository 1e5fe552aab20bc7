//! A network's weak spots in sentences and short tables.

use rackwise_core::Bandwidth;
use rackwise_topology::routing::Loads;
use rackwise_topology::weakness::Part;
use rackwise_topology::{Network, leaves, usual_uplinks};

use super::{Snapshot, WeakSpot, Weakness};
use crate::report::{Block, Finding, Tone};
use crate::table::Table;
use crate::table::words::{count, counted, listed, percent};

pub(super) fn single_failures(network: &Network, weak_spots: &[WeakSpot]) -> Option<Finding> {
    let cutting = || {
        weak_spots.iter().filter_map(|spot| {
            if let Weakness::CutsOff(hosts) = spot.weakness { Some((spot, hosts)) } else { None }
        })
    };
    let Some((worst, hosts)) = cutting().next() else {
        return (network.host_count() > 1)
            .then(|| Tone::Good.says("No single failure cuts a host off."));
    };
    let own_hosts = |spot: &WeakSpot| match spot.part {
        Part::Node(node) => network.neighbors(node).filter(|&it| !network.relays(it)).count(),
        Part::Link(link) => network.ends(link).iter().filter(|&&it| !network.relays(it)).count(),
    };
    let name = worst.name(network);
    Some(match cutting().filter(|&(spot, hosts)| hosts > own_hosts(spot)).count() {
        0 => Tone::Plain.says(format!("A single failure cuts off only the hosts that hang on the failed part: at most {hosts}, on {name}.")),
        count => Tone::Warning.says(format!("This network has {}, beyond each host's own link and switch. Of all parts, losing {name} cuts off the most: {}.", if count == 1 { "1 single point of failure".to_owned() } else { format!("{count} single points of failure") }, counted(hosts, "host"))),
    })
}

pub(super) fn uplinks(network: &Network) -> Option<Finding> {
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

pub(super) fn rates(network: &Network, weak_spots: &[WeakSpot]) -> Option<Finding> {
    let groups = links_by_rate(network);
    let (usual, most) = groups.first()?;
    if *most == network.link_count() {
        return Some(Tone::Good.says(format!("All links run at {usual}.")));
    }
    let mut parts: Vec<String> = groups
        .iter()
        .take(4)
        .map(|(rate, links)| format!("{} at {rate}", count(*links as u64)))
        .collect();
    let others =
        network.link_count() - groups.iter().take(4).map(|(_, links)| links).sum::<usize>();
    parts.extend(
        (others > 0).then(|| format!("{} at other or unknown rates", count(others as u64))),
    );
    let differ = format!("Links differ in rate: {}.", listed(&parts));
    Some(
        match weak_spots.iter().filter(|spot| matches!(spot.weakness, Weakness::Slow(..))).count() {
            0 => Tone::Plain.says(differ),
            slow => Tone::Warning.says(format!(
                "{differ} Slower than most between the same tiers: {}.",
                counted(slow, "link")
            )),
        },
    )
}

/// The known link rates and how many links have each, commonest first.
fn links_by_rate(network: &Network) -> Vec<(Bandwidth, usize)> {
    let mut rates: Vec<_> =
        network.links().filter_map(|link| network.link_spec(link).bandwidth).collect();
    rates.sort_by(|a, b| b.bytes_per_second().total_cmp(&a.bytes_per_second()));
    let mut groups: Vec<_> =
        rates.chunk_by(|a, b| a == b).map(|same| (same[0], same.len())).collect();
    groups.sort_by_key(|&(_, links)| std::cmp::Reverse(links));
    groups
}

pub(super) fn capacity(snapshot: &Snapshot) -> Option<Finding> {
    let design = snapshot.health.as_ref()?.design?;
    let rate = design.throughput.and_then(|rate| {
        Bandwidth::new(format!("{:.2e}", rate * 8.0).parse::<f64>().ok()? / 8.0).ok()
    });
    Some(Tone::Plain.says(format!(
        "When all hosts send to all, each gets {} of a link's rate{}.",
        percent(design.throughput_share?),
        rate.map(|rate| format!(", or {rate}")).unwrap_or_default()
    )))
}

/// The worst few of each kind.
pub(super) fn weak_spot_section(network: &Network, weak_spots: &[WeakSpot]) -> Vec<Block> {
    let kinds = weak_spots.chunk_by(|a, b| a.weakness.name() == b.weakness.name());
    let shown: Vec<&WeakSpot> = kinds
        .enumerate()
        .filter(|(place, alike)| *place == 0 || alike[0].weakness != Weakness::CutsOff(1))
        .flat_map(|(_, alike)| alike.iter().take(5))
        .collect();
    let table = Table::of(&shown)
        .column("element", |spot| spot.name(network))
        .column("kind", |spot| spot.kind(network))
        .column("weakness", |spot| spot.weakness.detail());
    let text = format!(
        "The worst of each kind. The table critical.csv has all {}.",
        count(weak_spots.len() as u64)
    );
    if shown.is_empty() {
        Vec::new()
    } else {
        vec![Block::heading("Weak spots"), Block::Text(text), Block::Table(table.finish())]
    }
}

pub(super) fn leaf_section(network: &Network, loads: Option<&Loads>) -> Vec<Block> {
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
