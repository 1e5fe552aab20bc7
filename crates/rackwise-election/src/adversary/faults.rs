//! Sets of faulty links.

use rackwise_core::Stream;
use rand::RngExt;
use rand::seq::SliceRandom;

use crate::Election;

/// A set of links.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Faults {
    /// A bit for each ordered pair of nodes.
    links: Vec<u64>,
    degrees: Vec<usize>,
}

/// A pattern of faulty links that uses a node's f as fully as it can.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FaultShape {
    /// No link is faulty.
    None,
    /// All links among the f+1 greatest ids, as in the paper's worst case.
    Clique,
    /// All links between two random groups of f nodes.
    Split,
    /// The links from the greatest id to f random nodes.
    Star,
    /// Random links all over the network.
    Scattered,
}

impl FaultShape {
    /// Every shape.
    pub const ALL: [Self; 5] = [Self::None, Self::Clique, Self::Split, Self::Star, Self::Scattered];
}

impl Faults {
    /// No faulty link among `nodes` nodes.
    pub fn none(nodes: usize) -> Self {
        Self { links: vec![0; (nodes * nodes).div_ceil(64)], degrees: vec![0; nodes] }
    }

    /// The links of a shape.
    pub fn shaped(election: &Election, shape: FaultShape, random: &mut Stream) -> Self {
        let (count, limit) = (election.nodes(), election.faults());
        let mut nodes = election.by_id();
        let mut faults = Self::none(count);
        let mut join = |these: &[usize], those: &[usize]| {
            for (&a, &b) in these.iter().flat_map(|a| those.iter().map(move |b| (a, b))) {
                faults.try_add([a, b], limit);
            }
        };
        match shape {
            FaultShape::None => {}
            FaultShape::Clique => join(&nodes[count - 1 - limit..], &nodes[count - 1 - limit..]),
            FaultShape::Split => {
                nodes.shuffle(random);
                let (left, right) = nodes.split_at(limit.min(count / 2));
                join(left, &right[..limit.min(right.len())]);
            }
            FaultShape::Star => {
                let (others, greatest) = nodes.split_at_mut(count - 1);
                others.shuffle(random);
                join(greatest, others);
            }
            FaultShape::Scattered => {
                for _ in 0..count * limit {
                    join(&[random.random_range(0..count)], &[random.random_range(0..count)]);
                }
            }
        }
        faults
    }

    /// Whether the link between two nodes is in the set.
    #[inline]
    pub fn contains(&self, [a, b]: [usize; 2]) -> bool {
        let bit = a * self.degrees.len() + b;
        self.links.get(bit / 64).is_some_and(|word| word >> (bit % 64) & 1 == 1)
    }

    /// Adds a link unless that would give an end more than `limit`. Returns whether it is in the set.
    #[inline]
    pub fn try_add(&mut self, ends: [usize; 2], limit: usize) -> bool {
        let has_room = |end: &usize| self.degrees.get(*end).is_some_and(|&degree| degree < limit);
        if self.contains(ends) {
            return true;
        } else if ends[0] == ends[1] || !ends.iter().all(has_room) {
            return false;
        }
        self.flip(ends);
        ends.iter().for_each(|&end| self.degrees[end] += 1);
        true
    }

    /// Takes a link out of the set if it is in, and else adds it within the `limit`.
    pub(crate) fn toggle(&mut self, ends: [usize; 2], limit: usize) {
        if self.contains(ends) {
            self.flip(ends);
            ends.iter().for_each(|&end| self.degrees[end] -= 1);
        } else {
            self.try_add(ends, limit);
        }
    }

    /// The number of the set's links at a node.
    pub fn at(&self, node: usize) -> usize {
        self.degrees.get(node).copied().unwrap_or(0)
    }

    fn flip(&mut self, [a, b]: [usize; 2]) {
        for bit in [a * self.degrees.len() + b, b * self.degrees.len() + a] {
            self.links[bit / 64] ^= 1 << (bit % 64);
        }
    }
}
