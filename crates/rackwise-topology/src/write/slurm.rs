//! Slurm's `topology.conf` for the tree plugin.

use foldhash::HashSet;
use rackwise_core::Refuse;

use super::{Writing, notes};
use crate::hostlist::compress;
use crate::{Error, Network, NodeId, Role, tiers};

/// Each switch with its servers, or with the switches one tier down.
///
/// Where some hosts have a server, those with none are left out, as Slurm would not know them. Slurm
/// needs one switch above all that a job may span, so one is added where there is none.
pub fn slurm_topology(network: &Network) -> Result<Writing, Error> {
    let has_servers = network.hosts().any(|host| network.server(host).is_some());
    let machine =
        |host: NodeId| if has_servers { network.server(host) } else { Some(network.name(host)) };
    let tiers = tiers(network, |host| machine(host).is_some());
    let mut switches: Vec<(u32, NodeId)> =
        network.switches().filter_map(|switch| Some((tiers[switch.index()]?, switch))).collect();
    switches.sort_unstable();
    if switches.is_empty() {
        return Err(Error::parameters(
            "this network has no switch with a host on it, which a Slurm topology needs",
            "choose another format",
        ));
    }

    let (mut taken, mut names) =
        (HashSet::<String>::default(), vec![String::new(); network.node_count()]);
    let mut claim = |wanted: &str| {
        let options = std::iter::once(plain(wanted))
            .chain((2..).map(|number| format!("{}-{number}", plain(wanted))));
        options.into_iter().find(|name| taken.insert(name.clone())).unwrap_or_default()
    };
    let mut machines: Vec<(&str, NodeId)> =
        network.hosts().filter_map(|host| Some((machine(host)?, host))).collect();
    machines.sort_unstable_by_key(|&(name, host)| (plain(name) != name, name, host));
    for adapters in machines.chunk_by(|a, b| a.0 == b.0) {
        let name = claim(adapters[0].0);
        adapters.iter().for_each(|(_, host)| names[host.index()] = name.clone());
    }
    switches.iter().for_each(|(_, switch)| names[switch.index()] = claim(network.name(*switch)));

    let children = |node: NodeId| {
        network
            .neighbors(node)
            .filter(|child| tiers[child.index()].map(|tier| tier + 1) == tiers[node.index()])
            .collect::<Vec<_>>()
    };
    let list = |nodes: &[NodeId]| compress(nodes.iter().map(|node| names[node.index()].as_str()));
    let (mut text, mut below) = (String::new(), HashSet::default());
    for &(tier, switch) in &switches {
        text += &format!(
            "SwitchName={} {}={}\n",
            names[switch.index()],
            if tier == 1 { "Nodes" } else { "Switches" },
            list(&children(switch))
        );
        below.extend(children(switch));
    }
    let tops: Vec<NodeId> =
        switches.iter().map(|it| it.1).filter(|switch| !below.contains(switch)).collect();
    let machines_under = |top: &NodeId| {
        let mut tier = vec![*top];
        while network.role(tier[0]) == Role::Switch {
            tier =
                tier.into_iter().flat_map(children).collect::<HashSet<_>>().into_iter().collect();
        }
        tier.iter().map(|host| &names[host.index()]).collect::<HashSet<_>>().len()
    };
    let all = machines
        .chunk_by(|a, b| a.0 == b.0)
        .filter(|adapters| adapters.iter().any(|it| below.contains(&it.1)))
        .count();
    let lacks_a_root = !tops.iter().rev().take(64).any(|top| machines_under(top) == all);
    if lacks_a_root {
        text += &format!("SwitchName={} Switches={}\n", claim("all"), list(&tops));
    }

    let is_level = |link| {
        network
            .ends(link)
            .map(|end| tiers[end.index()])
            .array_windows()
            .any(|[a, b]| a.is_some() && a == b)
    };
    let notes = notes(&[
        (true, "A Slurm topology has no bandwidths, latencies, parallel links or adapters."),
        (machines.len() < network.host_count(), "Adapters that name no server are left out."),
        (
            network.hosts().any(|host| machine(host).is_some() && !below.contains(&host)),
            "Hosts that are on no switch are left out.",
        ),
        (network.links().any(is_level), "Links between switches of one tier are left out."),
        (lacks_a_root, "No switch is above all nodes, so the last line adds one."),
        (
            machines.iter().any(|it| plain(it.0) != it.0),
            "Characters that Slurm does not take in a node's name became `-`.",
        ),
    ]);
    Ok(Writing { text, notes })
}

fn plain(name: &str) -> String {
    name.replace(|it: char| !it.is_ascii_alphanumeric() && !"-_.".contains(it), "-")
}
