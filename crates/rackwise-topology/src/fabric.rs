//! The tiers and the leaves of a switched fabric.

use std::collections::{BTreeMap, VecDeque};

use crate::weakness::capacities;
use crate::{Network, NodeId, Role};

/// A switch with hosts on it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Leaf {
    /// The switch.
    pub switch: NodeId,
    /// Its links to hosts.
    pub downlinks: usize,
    /// Its links to other switches.
    pub uplinks: usize,
    /// The bandwidth of the first over that of the second, if it has any. Unless all bandwidths are known, links count alike.
    pub oversubscription: Option<f64>,
}

/// The switches that have hosts on them, in order.
pub fn leaves(network: &Network) -> Vec<Leaf> {
    let (capacities, _) = capacities(network);
    let leaf = |switch| {
        let toward = |role| {
            let ports =
                network.ports(switch).iter().filter(|port| network.role(port.neighbor) == role);
            ports.fold((0, 0.0), |(count, sum), port| {
                (count + 1, sum + capacities[port.link.index()])
            })
        };
        let [(downlinks, down), (uplinks, up)] = [Role::Host, Role::Switch].map(toward);
        Leaf { switch, downlinks, uplinks, oversubscription: (uplinks > 0).then(|| down / up) }
    };
    network.switches().map(leaf).filter(|leaf| leaf.downlinks > 0).collect()
}

/// The number of uplinks that more than half the leaves have, if there is one. Without such a
/// majority the fabric is irregular by design, and no leaf can be said to lack any.
pub fn usual_uplinks(leaves: &[Leaf]) -> Option<usize> {
    let mut counts = BTreeMap::new();
    leaves.iter().for_each(|leaf| *counts.entry(leaf.uplinks).or_insert(0) += 1);
    counts.into_iter().find(|&(_, alike)| 2 * alike > leaves.len()).map(|(uplinks, _)| uplinks)
}

/// Each switch's distance from the nearest host that `counts`, and 0 for those hosts.
pub fn tiers(network: &Network, counts: impl Fn(NodeId) -> bool) -> Vec<Option<u32>> {
    let mut queue: VecDeque<NodeId> = network.hosts().filter(|&host| counts(host)).collect();
    let mut tiers = vec![None; network.node_count()];
    queue.iter().for_each(|host| tiers[host.index()] = Some(0));
    while let Some(node) = queue.pop_front() {
        for next in network.neighbors(node) {
            if tiers[next.index()].is_none() && network.role(next) == Role::Switch {
                tiers[next.index()] = tiers[node.index()].map(|tier| tier + 1);
                queue.push_back(next);
            }
        }
    }
    tiers
}
