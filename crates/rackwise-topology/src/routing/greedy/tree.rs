//! Turns the forests of a batch of targets into a tally, and hands each tree to its rule.

use fearless_simd::{Level, dispatch};
use rackwise_core::Refuse;

use super::compass::{Compass, Sight};
use super::forest::{Forest, Lane, grow, split};
use crate::routing::{Routing, Tally};
use crate::{Error, NodeId};

/// What a greedy rule does with the messages that strict descent has brought to a root.
pub(super) trait Finish: Routing {
    /// Space that the rule reuses from one tree to the next.
    type Scratch: Default;
    /// Whether the rule asks for [`Tree::height`].
    const NEEDS_HEIGHTS: bool;

    fn compass(&self) -> &Compass;

    /// Tallies the hops beyond the root, and returns the messages that are lost after all.
    fn finish<L: Lane>(
        &self,
        tree: &Tree<L>,
        scratch: &mut Self::Scratch,
        tally: &mut Tally,
    ) -> Fate;
}

/// How the messages of a tree end.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Fate {
    pub(super) lost: u64,
    /// Hops beyond the root that delivered messages made.
    pub(super) further_hops: u64,
    /// Hops down to the root that the forest counts for messages which are lost.
    pub(super) lost_descent: u64,
}

/// The fast form of [`Routing::route_to`].
pub(super) fn route_to<R: Finish>(
    rule: &R,
    targets: &[NodeId],
    tally: &mut Tally,
) -> Result<(), Error> {
    if u16::holds(rule.compass()) {
        route_in_lanes::<R, u16>(rule, targets, tally);
    } else if u32::holds(rule.compass()) {
        route_in_lanes::<R, u32>(rule, targets, tally);
    } else {
        return Err(Error::parameters(
            "exact greedy loads need a lattice whose diameter is below 65535",
            "route a sample of pairs",
        ));
    }
    Ok(())
}

fn route_in_lanes<R: Finish, L: Lane>(rule: &R, targets: &[NodeId], tally: &mut Tally) {
    let network = rule.network();
    let mut forest = Forest::<L>::new(rule.compass(), R::NEEDS_HEIGHTS);
    let mut scratch = R::Scratch::default();
    let mut carried = vec![0; network.node_count()];
    let (mut all, mut at_roots) = (Fate::default(), 0);
    for batch in targets.chunks(L::count()) {
        dispatch!(Level::new(), simd => grow(simd, &mut forest, batch, &mut carried));
        for &(root, mut lanes) in &forest.roots {
            while lanes != 0 {
                let lane = lanes.trailing_zeros() as usize;
                lanes &= lanes - 1;
                let tree = Tree { forest: &forest, lane, root, target: batch[lane] };
                at_roots += u64::from(tree.size(root));
                if tree.ends_at_target() {
                    // What enters the target is no load on it.
                    tally.nodes[root as usize] -= f64::from(tree.size(root) - 1);
                }
                let fate = rule.finish(&tree, &mut scratch, tally);
                all.lost += fate.lost;
                all.further_hops += fate.further_hops;
                all.lost_descent += fate.lost_descent;
            }
        }
        load_links(&forest, batch.len(), tally);
    }

    // All of a subtree but its top has entered the top, and all of it moves on unless at a root.
    let count = targets.len() as u64;
    tally.nodes.iter_mut().zip(&carried).for_each(|(load, sum)| *load += (sum - count) as f64);
    let descent = carried.iter().sum::<u64>() - at_roots;
    let delivered = count * (carried.len() as u64).saturating_sub(1) - all.lost;
    tally.add_hops(descent as f64);
    tally.deliver(delivered as f64, (descent - all.lost_descent + all.further_hops) as f64);
    tally.lose(all.lost as f64);
}

fn load_links<L: Lane>(forest: &Forest<L>, lanes: usize, tally: &mut Tally) {
    let (Some(links), network) = (&mut tally.links, &forest.compass.network) else { return };
    for (node, (parents, sizes)) in network.nodes().zip(forest.parents.iter().zip(&forest.sizes)) {
        for next in forest.compass.neighbors.row(node.0) {
            let to_next = |lane| if parents.get(lane) == next { sizes.get(lane) } else { 0 };
            if let Some(link) = network.link_between(node, NodeId(next)) {
                links[link.index()] += f64::from((0..lanes).map(to_next).sum::<u32>());
            }
        }
    }
}

/// The nodes whose messages for one target descend to one root.
pub(super) struct Tree<'a, L: Lane> {
    forest: &'a Forest<'a, L>,
    lane: usize,
    pub(super) root: u32,
    pub(super) target: NodeId,
}

impl<L: Lane> Tree<'_, L> {
    pub(super) fn ends_at_target(&self) -> bool {
        self.root == self.target.0
    }

    #[inline]
    pub(super) fn parent(&self, node: u32) -> u32 {
        self.forest.parents[node as usize].get(self.lane)
    }

    /// The number of nodes at and below `node`.
    #[inline]
    pub(super) fn size(&self, node: u32) -> u32 {
        self.forest.sizes[node as usize].get(self.lane)
    }

    /// The most hops that any message makes to the root.
    pub(super) fn height(&self) -> u32 {
        self.forest.heights[self.root as usize].get(self.lane) - 1
    }

    pub(super) fn children(&self, node: u32) -> impl Iterator<Item = u32> {
        self.forest.compass.neighbors.row(node).filter(move |&next| self.parent(next) == node)
    }

    /// Calls `visit` with each number of hops to `top`, and how many nodes at or below `top` are
    /// that far from it. Leaves out the subtree of `except`.
    pub(super) fn count_by_depth(
        &self,
        top: u32,
        except: Option<u32>,
        queue: &mut Vec<u32>,
        mut visit: impl FnMut(u32, u64),
    ) {
        queue.resize(queue.len().max(self.size(top) as usize + 1), 0);
        queue[0] = top;
        let (mut level, mut depth) = (0..1, 0);
        while !level.is_empty() {
            visit(depth, level.len() as u64);
            let mut end = level.end;
            for place in level.clone() {
                let node = queue[place];
                for &next in self.forest.compass.neighbors.padded(node) {
                    queue[end] = next;
                    end += usize::from((self.parent(next) == node) & (Some(next) != except));
                }
            }
            (level, depth) = (level.end..end, depth + 1);
        }
    }

    /// `count` more messages move from one node to the next, or fewer if it is negative.
    #[inline]
    pub(super) fn tally_hop(&self, tally: &mut Tally, from: u32, to: u32, count: f64) {
        tally.hop(&self.forest.compass.network, [NodeId(from), NodeId(to)], self.target, count);
    }

    #[inline]
    fn rating(&self, node: u32) -> (u32, u32) {
        split::<L>(self.forest.ratings[node as usize].get(self.lane))
    }
}

impl<L: Lane> Sight for Tree<'_, L> {
    #[inline]
    fn distance(&self, node: u32) -> u32 {
        self.rating(node).1
    }

    #[inline]
    fn known_outlook(&self, node: u32) -> Option<u32> {
        Some(self.rating(node).0)
    }

    #[inline]
    fn known_descent(&self, node: u32) -> Option<u32> {
        Some(self.parent(node)).filter(|&parent| parent != node)
    }
}
