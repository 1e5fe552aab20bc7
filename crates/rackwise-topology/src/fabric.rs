//! The leaves of a switched fabric and their uplinks.

use std::collections::BTreeMap;

use crate::{Network, NodeId, Role};

/// A switch with hosts on it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Leaf {
    /// The switch.
    pub switch: NodeId,
    /// Its links to hosts.
    pub downlinks: usize,
    /// Its links to other switches.
    pub uplinks: usize,
}

/// The switches that have hosts on them, in order.
pub fn leaves(network: &Network) -> Vec<Leaf> {
    let leaf = |switch| {
        let hosts = network.neighbors(switch).filter(|&next| network.role(next) == Role::Host);
        let downlinks = hosts.count();
        Leaf { switch, downlinks, uplinks: network.degree(switch) - downlinks }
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
