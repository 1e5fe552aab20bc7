//! The choice of the best neighbour, which both greedy rules share.

use std::cmp::Reverse;
use std::hint::select_unpredictable;

use super::LookAhead;
use crate::lattice::gap;
use crate::search::Rows;
use crate::{Error, Lattice, Network, NodeId};

/// A lattice network, laid out for greedy routing.
#[derive(Debug)]
pub(super) struct Compass {
    pub(super) network: Network,
    pub(super) lattice: Lattice,
    pub(super) look_ahead: LookAhead,
    /// Each node's neighbours in port order, each once.
    pub(super) neighbors: Rows,
    coordinates: Vec<u32>,
}

/// What is known about the way to one target.
pub(super) trait Sight {
    /// `d(node)`.
    fn distance(&self, node: u32) -> u32;

    /// `g(node)` with no node hidden, if it is at hand.
    fn known_outlook(&self, _node: u32) -> Option<u32> {
        None
    }

    /// The best neighbour with no node hidden, if it is at hand and better than `node` itself.
    fn known_descent(&self, _node: u32) -> Option<u32> {
        None
    }
}

/// Nodes that look-ahead must not see.
pub(super) struct Hidden<F> {
    pub(super) contains: F,
    /// The least `d` among them. An outlook below it owes nothing to them.
    pub(super) nearest: u32,
}

impl Compass {
    pub(super) fn new(network: &Network, look_ahead: LookAhead) -> Result<Self, Error> {
        let lattice = network.lattice().ok_or(Error::NoCoordinates)?.clone();
        let coordinates = network.nodes().filter_map(|node| network.coordinates(node)).flatten();
        let neighbors = Rows::new(network.node_count(), |node| {
            let all = network.neighbors(NodeId(node));
            let is_first = move |&(port, next): &(usize, NodeId)| {
                !network.neighbors(NodeId(node)).take(port).any(|earlier| earlier == next)
            };
            all.enumerate().filter(is_first).map(|(_, next)| next.0)
        });
        Ok(Self {
            network: network.clone(),
            lattice,
            look_ahead,
            neighbors,
            coordinates: coordinates.collect(),
        })
    }

    #[inline(always)]
    pub(super) fn coordinates(&self, node: u32) -> &[u32] {
        let dimensions = self.lattice.sides().len();
        &self.coordinates[node as usize * dimensions..][..dimensions]
    }

    /// A sight that works everything out from coordinates.
    pub(super) fn toward(&self, target: NodeId) -> impl Sight {
        let target = self.coordinates(target.0);
        let mut around = self.lattice.circumferences();
        let plane = match (target, around.next(), around.next()) {
            (&[x, y], Some(width), Some(height)) => {
                Some((self.coordinates.as_chunks().0, [x, y], [width, height]))
            }
            _ => None,
        };
        Bearing { compass: self, target, plane }
    }

    /// The neighbour of `here` with the least `(g, d)` that is not `barred`.
    #[inline]
    pub(super) fn best_neighbor(
        &self,
        sight: &impl Sight,
        here: u32,
        barred: impl Fn(u32) -> bool,
        hidden: &Hidden<impl Fn(u32) -> bool>,
    ) -> Option<u32> {
        // Hiding nodes makes no neighbour better, so a best one that is untouched stays the best.
        if let Some(next) = sight.known_descent(here)
            && sight.known_outlook(next).is_some_and(|outlook| outlook < hidden.nearest)
            && !barred(next)
        {
            return Some(next);
        }
        let (mut best, mut least) = (None, u64::MAX);
        for next in self.neighbors.row(here).filter(|&next| !barred(next)) {
            let rating = self.rating(sight, next, hidden);
            (best, least) =
                select_unpredictable(rating < least, (Some(next), rating), (best, least));
        }
        best
    }

    /// `(g, d)` of a node, as one number.
    #[inline(always)]
    pub(super) fn rating(
        &self,
        sight: &impl Sight,
        node: u32,
        hidden: &Hidden<impl Fn(u32) -> bool>,
    ) -> u64 {
        let distance = sight.distance(node);
        let outlook = match (self.look_ahead, sight.known_outlook(node)) {
            (LookAhead::One, _) => distance,
            (LookAhead::Two, Some(outlook)) if outlook < hidden.nearest => outlook,
            (LookAhead::Two, _) => {
                // Padding and hidden nodes stand in for the node itself, which spares a branch.
                let (row, blank) = (self.neighbors.padded(node), self.neighbors.blank());
                let mut outlook = distance;
                for &next in row {
                    let visible = next != blank && !(hidden.contains)(next);
                    outlook =
                        outlook.min(sight.distance(select_unpredictable(visible, next, node)));
                }
                outlook
            }
        };
        u64::from(outlook) << 32 | u64::from(distance)
    }

    /// All nodes in groups, within which each run of 32 and of 16 fills a small box.
    pub(super) fn batches(&self) -> Vec<Vec<NodeId>> {
        let mut nodes: Vec<NodeId> = self.network.nodes().collect();
        self.arrange_in_boxes(&mut nodes);
        let size = (nodes.len() / 16).clamp(128, 512).next_power_of_two();
        nodes.chunks(size).map(<[NodeId]>::to_vec).collect()
    }

    /// Halves the nodes across their widest dimension, again and again.
    fn arrange_in_boxes(&self, nodes: &mut [NodeId]) {
        if nodes.len() <= 16 {
            return;
        }
        let along = |dimension: usize, node: &NodeId| self.coordinates(node.0)[dimension];
        let width = |&dimension: &usize| {
            let all = nodes.iter().map(|node| along(dimension, node));
            (all.clone().max().unwrap_or(0) - all.min().unwrap_or(0), Reverse(dimension))
        };
        let widest = (0..self.lattice.sides().len()).max_by_key(width).unwrap_or(0);
        let middle = (nodes.len() / 2).next_multiple_of(if nodes.len() > 32 { 32 } else { 16 });
        nodes.select_nth_unstable_by_key(middle, |node| (along(widest, node), *node));
        let (low, high) = nodes.split_at_mut(middle);
        self.arrange_in_boxes(low);
        self.arrange_in_boxes(high);
    }
}

struct Bearing<'a> {
    compass: &'a Compass,
    target: &'a [u32],
    /// Two dimensions are the common case, and too few for a loop to pay: all nodes' coordinates,
    /// the target's, and the way round.
    plane: Option<(&'a [Pair], Pair, Pair)>,
}

type Pair = [u32; 2];

impl Sight for Bearing<'_> {
    #[inline(always)]
    fn distance(&self, node: u32) -> u32 {
        if let Some((all, [to_x, to_y], [width, height])) = self.plane {
            let [x, y] = all[node as usize];
            return gap(width, x, to_x) + gap(height, y, to_y);
        }
        let pairs = self.compass.coordinates(node).iter().zip(self.target);
        pairs
            .zip(self.compass.lattice.circumferences())
            .map(|((&a, &b), around)| gap(around, a, b))
            .sum()
    }
}
