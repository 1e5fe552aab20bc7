//! Greedy routing that feels its way out of a dead end.

use super::LookAhead;
use super::compass::{Compass, Hidden, Sight};
use super::forest::Lane;
use super::tree::{self, Fate, Finish, Tree};
use crate::routing::{Message, Routing, Tally};
use crate::{Error, Network, NodeId};

/// Greedy routing with detours and no hop limit.
///
/// 1. Move to the neighbour with the least `(g, d)` as long as that is less than the node's own.
/// 2. From the first node where it is not, detour for the rest of the way: mark each node on
///    leaving it, and move to the unmarked neighbour with the least `(g, d)`, where `g` now
///    ignores marked nodes.
/// 3. A message with no such neighbour is lost.
///
/// All pairs take about `n * m / 4` vector operations for n nodes and m links, and 300 bytes a
/// node for each thread. Each detour is walked once for all the messages that take it.
#[derive(Debug)]
pub struct Greedy {
    compass: Compass,
}

/// The nodes that a message has marked on its detour.
#[derive(Debug, Clone, Default)]
pub struct Detour {
    trail: Vec<u32>,
    marks: Vec<u64>,
    nearest: u32,
}

impl Greedy {
    /// The rule for `network`, which must have lattice coordinates.
    pub fn new(network: &Network, look_ahead: LookAhead) -> Result<Self, Error> {
        Ok(Self { compass: Compass::new(network, look_ahead)? })
    }

    fn descend(&self, sight: &impl Sight, here: u32) -> Option<u32> {
        let nothing = Hidden { contains: |_| false, nearest: u32::MAX };
        let rating = |node| self.compass.rating(sight, node, &nothing);
        let best = self.compass.best_neighbor(sight, here, |_| false, &nothing);
        best.filter(|&next| rating(next) < rating(here))
    }

    #[inline]
    fn detour(&self, sight: &impl Sight, here: u32, detour: &mut Detour) -> Option<u32> {
        if detour.trail.is_empty() {
            detour.marks.resize(self.compass.network.node_count().div_ceil(64), 0);
            detour.nearest = u32::MAX;
        }
        detour.trail.push(here);
        detour.marks[here as usize / 64] |= 1 << (here % 64);
        detour.nearest = detour.nearest.min(sight.distance(here));

        let marked = |node: u32| detour.marks[node as usize / 64] >> (node % 64) & 1 == 1;
        let hidden = Hidden { contains: marked, nearest: detour.nearest };
        self.compass.best_neighbor(sight, here, marked, &hidden)
    }
}

impl Routing for Greedy {
    type Memory = Detour;

    fn network(&self) -> &Network {
        &self.compass.network
    }

    fn next_hop(&self, message: &Message, detour: &mut Detour) -> Option<NodeId> {
        let (sight, here) = (self.compass.toward(message.target), message.here.0);
        let descent = if detour.trail.is_empty() { self.descend(&sight, here) } else { None };
        descent.or_else(|| self.detour(&sight, here, detour)).map(NodeId)
    }

    fn hop_limit(&self) -> u32 {
        u32::MAX
    }

    fn batches(&self) -> Vec<Vec<NodeId>> {
        self.compass.batches()
    }

    fn route_to(&self, targets: &[NodeId], tally: &mut Tally) -> Result<(), Error> {
        tree::route_to(self, targets, tally)
    }

    fn is_translation_invariant(&self) -> bool {
        true
    }
}

impl Finish for Greedy {
    type Scratch = (Detour, Vec<u32>);
    const NEEDS_HEIGHTS: bool = false;

    fn compass(&self) -> &Compass {
        &self.compass
    }

    fn finish<L: Lane>(
        &self,
        tree: &Tree<L>,
        (detour, queue): &mut Self::Scratch,
        tally: &mut Tally,
    ) -> Fate {
        let messages = tree.size(tree.root);
        let mut here = tree.root;
        while here != tree.target.0
            && let Some(next) = self.detour(tree, here, detour)
        {
            tree.tally_hop(tally, here, next, messages.into());
            here = next;
        }
        let mut fate = Fate::default();
        if here == tree.target.0 {
            fate.further_hops = u64::from(messages) * detour.trail.len() as u64;
        } else {
            fate.lost = messages.into();
            tree.count_by_depth(tree.root, None, queue, |depth, count| {
                fate.lost_descent += u64::from(depth) * count
            });
        }
        detour.trail.drain(..).for_each(|node| detour.marks[node as usize / 64] = 0);
        fate
    }
}
