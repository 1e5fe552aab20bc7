//! The running count of routed messages, and the result that it becomes.

use rackwise_core::stats::variation;

use crate::{Network, NodeId};

/// Where a [`Routing`](super::Routing) records what happens to messages.
///
/// Counts are fractional, as a rule may split a message.
#[derive(Debug, Clone, PartialEq)]
pub struct Tally {
    pub(super) nodes: Vec<f64>,
    pub(super) links: Option<Vec<f64>>,
    delivered: f64,
    delivered_hops: f64,
    lost: f64,
    /// Hops of all messages, delivered or not.
    hops: f64,
}

impl Tally {
    /// An empty tally, which counts on links only if `link_loads` is set.
    pub fn new(network: &Network, link_loads: bool) -> Self {
        Self {
            nodes: vec![0.0; network.node_count()],
            links: link_loads.then(|| vec![0.0; network.link_count()]),
            delivered: 0.0,
            delivered_hops: 0.0,
            lost: 0.0,
            hops: 0.0,
        }
    }

    /// `count` messages for `target` move from a node to its neighbour.
    #[inline]
    pub fn hop(&mut self, network: &Network, [from, to]: [NodeId; 2], target: NodeId, count: f64) {
        self.hops += count;
        if to != target {
            self.nodes[to.index()] += count;
        }
        if let Some(links) = &mut self.links
            && let Some(link) = network.link_between(from, to)
        {
            links[link.index()] += count;
        }
    }

    /// `count` messages arrive, having made `hops` hops in all.
    #[inline]
    pub fn deliver(&mut self, count: f64, hops: f64) {
        self.delivered += count;
        self.delivered_hops += hops;
    }

    /// `count` messages are lost.
    #[inline]
    pub fn lose(&mut self, count: f64) {
        self.lost += count;
    }

    /// Hops that a fast rule has put straight into the loads.
    pub(super) fn add_hops(&mut self, hops: f64) {
        self.hops += hops;
    }

    pub(super) fn merge(mut self, other: Self) -> Self {
        let add = |sums: &mut [f64], more: &[f64]| {
            sums.iter_mut().zip(more).for_each(|(sum, more)| *sum += more);
        };
        add(&mut self.nodes, &other.nodes);
        if let (Some(links), Some(more)) = (&mut self.links, &other.links) {
            add(links, more);
        }
        self.deliver(other.delivered, other.delivered_hops);
        self.lost += other.lost;
        self.hops += other.hops;
        self
    }

    /// The loads as they were counted.
    pub fn into_loads(self) -> Loads {
        Loads { tally: self, sampled_pairs: None }
    }

    /// The loads of a sample, scaled up to all `pairs`.
    pub(super) fn into_sample_of(mut self, pairs: u64) -> Loads {
        let messages = self.delivered + self.lost;
        let scale = pairs as f64 / messages;
        self.nodes.iter_mut().chain(self.links.iter_mut().flatten()).for_each(|n| *n *= scale);
        Loads { tally: self, sampled_pairs: Some(messages as u64) }
    }
}

/// What all-to-all traffic does to a network. Figures from a sample are scaled up to all pairs.
#[derive(Debug, Clone, PartialEq)]
pub struct Loads {
    tally: Tally,
    sampled_pairs: Option<u64>,
}

impl Loads {
    /// For each node, the messages that enter it on the way to somewhere else.
    pub fn nodes(&self) -> &[f64] {
        &self.tally.nodes
    }

    /// For each link, the messages that cross it either way, if the traffic asked for that.
    pub fn links(&self) -> Option<&[f64]> {
        self.tally.links.as_deref()
    }

    /// The greatest load of a node (f_max in the slides). A sample overstates it.
    pub fn forwarding_index(&self) -> f64 {
        self.nodes().iter().copied().fold(0.0, f64::max)
    }

    /// The loads of the nodes that relay. The others' are always 0.
    pub fn of_relays(&self, network: &Network) -> Vec<f64> {
        let relays = network.nodes().filter(|&node| network.relays(node));
        relays.map(|node| self.nodes()[node.index()]).collect()
    }

    /// The standard deviation of the relays' loads over their mean. `None` if nothing is relayed.
    pub fn variation(&self, network: &Network) -> Option<f64> {
        variation(&self.of_relays(network))
    }

    /// The share of messages that never arrive (u/M). `None` with fewer than two hosts.
    pub fn lost_share(&self) -> Option<f64> {
        ratio(self.tally.lost, self.tally.delivered + self.tally.lost)
    }

    /// The mean hops of the delivered messages. `None` if there are none.
    pub fn mean_hops(&self) -> Option<f64> {
        ratio(self.tally.delivered_hops, self.tally.delivered)
    }

    /// The mean hops of all messages, each lost one counted up to where it was lost.
    pub fn mean_hops_with_lost(&self) -> Option<f64> {
        ratio(self.tally.hops, self.tally.delivered + self.tally.lost)
    }

    /// The number of pairs routed, if that was only a sample.
    pub fn sampled_pairs(&self) -> Option<u64> {
        self.sampled_pairs
    }
}

fn ratio(part: f64, whole: f64) -> Option<f64> {
    (whole > 0.0).then(|| part / whole)
}
