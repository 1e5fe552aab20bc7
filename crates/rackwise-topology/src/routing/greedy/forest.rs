//! Strict descent towards many targets at once, one in each vector lane.
//!
//! For one target, "move to the best neighbour while it is better" is a forest. One root is the
//! target, and the others are the nodes where messages get stuck. The messages that leave a node
//! are its subtree, so no message needs walking until it is stuck.

use std::fmt::Debug;
use std::ops::Index;

use fearless_simd::prelude::*;
use fearless_simd::{u16x32, u32x16};
use fearless_simd_macros::simd;

use super::LookAhead;
use super::compass::Compass;
use crate::NodeId;
use crate::search::fold;

/// An integer that holds a node, a number of nodes, or `g` and `d` in its two halves.
pub(super) trait Lane: SimdIntElement + Into<u32> {
    const HALF: u32;
    type Array: Copy + Debug + Default + Index<usize, Output = Self>;
    type Vector<S: Simd>: SimdInt<S, Element = Self, Array = Self::Array>;

    fn truncate(value: u32) -> Self;
    fn filled(value: u32) -> Self::Array;
    fn total<S: Simd>(vector: Self::Vector<S>) -> u32;

    fn count() -> usize {
        size_of::<Self::Array>() / size_of::<Self>()
    }

    /// Whether the network fits, with the greatest value to spare for the blank node.
    fn holds(compass: &Compass) -> bool {
        compass.lattice.diameter() < (1 << Self::HALF) - 1
            && (compass.network.node_count() as u64) < 1 << (2 * Self::HALF)
    }
}

impl Lane for u16 {
    const HALF: u32 = 8;
    type Array = [u16; 32];
    type Vector<S: Simd> = u16x32<S>;

    #[inline(always)]
    fn truncate(value: u32) -> Self {
        value as u16
    }

    fn filled(value: u32) -> [u16; 32] {
        [value as u16; 32]
    }

    #[inline(always)]
    fn total<S: Simd>(vector: u16x32<S>) -> u32 {
        vector.pairwise_widening_add().reduce_sum()
    }
}

impl Lane for u32 {
    const HALF: u32 = 16;
    type Array = [u32; 16];
    type Vector<S: Simd> = u32x16<S>;

    #[inline(always)]
    fn truncate(value: u32) -> Self {
        value
    }

    fn filled(value: u32) -> [u32; 16] {
        [value; 16]
    }

    #[inline(always)]
    fn total<S: Simd>(vector: u32x16<S>) -> u32 {
        vector.reduce_sum()
    }
}

/// One value for each target, in one cache line.
#[derive(Debug, Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct Row<L: Lane>(L::Array);

impl<L: Lane> Row<L> {
    #[inline(always)]
    pub(super) fn get(&self, lane: usize) -> u32 {
        self.0[lane].into()
    }

    #[inline(always)]
    fn load<S: Simd>(&self, simd: S) -> L::Vector<S> {
        L::Vector::<S>::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    fn store<S: Simd>(&mut self, vector: L::Vector<S>) {
        vector.store_array(&mut self.0);
    }
}

#[inline(always)]
fn splat<L: Lane, S: Simd>(simd: S, value: u32) -> L::Vector<S> {
    L::Vector::<S>::splat(simd, L::truncate(value))
}

/// The forests of one batch of targets. Each list has a row for each node.
pub(super) struct Forest<'a, L: Lane> {
    pub(super) compass: &'a Compass,
    /// `g` in the upper half and `d` in the lower.
    pub(super) ratings: Vec<Row<L>>,
    /// The next hop, or the node itself at a root and at the blank node.
    pub(super) parents: Vec<Row<L>>,
    /// The number of nodes in the subtree.
    pub(super) sizes: Vec<Row<L>>,
    /// The number of nodes on the subtree's longest path. Empty unless asked for.
    pub(super) heights: Vec<Row<L>>,
    /// Each root, as a node and the lanes in which it is one.
    pub(super) roots: Vec<(u32, u64)>,
    order: Order,
    /// What has reached a node and is yet to move on. All zero between batches.
    arrived: Vec<Row<L>>,
}

/// Nodes from far to near, as the middle target sees them.
struct Order {
    nodes: Vec<u32>,
    places: Vec<u32>,
    /// A bit for each place whose node has something to pass on.
    waiting: Vec<u64>,
}

impl<'a, L: Lane> Forest<'a, L> {
    pub(super) fn new(compass: &'a Compass, with_heights: bool) -> Self {
        let count = compass.network.node_count();
        let rows = |count| vec![Row::default(); count];
        let mut parents = rows(count);
        parents.push(Row(L::filled(count as u32)));
        Self {
            compass,
            ratings: rows(count + 1),
            parents,
            sizes: rows(count),
            heights: rows(if with_heights { count } else { 0 }),
            roots: Vec::new(),
            order: Order {
                nodes: vec![0; count],
                places: vec![0; count + 1],
                waiting: vec![0; count.div_ceil(64)],
            },
            arrived: rows(count + 1),
        }
    }

    #[inline(always)]
    fn rate<S: Simd>(&mut self, simd: S, targets: &[NodeId]) {
        let (compass, lattice) = (self.compass, &self.compass.lattice);
        let target = |lane: usize| compass.coordinates(targets.get(lane).unwrap_or(&targets[0]).0);
        let mut gaps: Vec<Vec<L::Vector<S>>> = Vec::new();
        for (dimension, &side) in lattice.sides().iter().enumerate() {
            let aim = L::Vector::<S>::from_fn(simd, |lane| L::truncate(target(lane)[dimension]));
            let mut along = Vec::with_capacity(side as usize);
            for coordinate in 0..side {
                let here = splat::<L, S>(simd, coordinate);
                let straight = here.max(aim) - here.min(aim);
                let around = splat::<L, S>(simd, side) - straight;
                along.push(if lattice.wraps() { straight.min(around) } else { straight });
            }
            gaps.push(along);
        }

        let (ratings, count) = (&mut self.ratings[..], self.sizes.len());
        ratings[count].store(splat::<L, S>(simd, u32::MAX));
        for (node, rating) in ratings[..count].iter_mut().enumerate() {
            let mut distance = splat::<L, S>(simd, 0);
            for (along, &coordinate) in gaps.iter().zip(compass.coordinates(node as u32)) {
                distance += along[coordinate as usize];
            }
            rating.store(distance << L::HALF | distance);
        }
        if compass.look_ahead == LookAhead::One {
            return;
        }
        // Shifting drops a neighbour's upper half, so it does not matter whether it is done yet.
        compass.neighbors.each(
            0..count as u32,
            #[inline(always)]
            |node, row| {
                let own = ratings[node as usize].load(simd) << L::HALF;
                let seen = fold(
                    row,
                    #[inline(always)]
                    |next| ratings[next].load(simd) << L::HALF,
                    #[inline(always)]
                    |a, b| a.min(b),
                );
                ratings[node as usize].store(own.min(seen) | own >> L::HALF);
            },
        );
    }

    #[inline(always)]
    fn choose_parents<S: Simd>(&mut self, simd: S, lanes: usize) {
        let (ratings, parents) = (&self.ratings[..], &mut self.parents[..self.sizes.len()]);
        self.roots.clear();
        self.compass.neighbors.each(
            0..parents.len() as u32,
            #[inline(always)]
            |node, row| {
                // Going backwards lets earlier ports win ties, and the node itself wins over all.
                let (mut best, mut parent) =
                    (splat::<L, S>(simd, u32::MAX), splat::<L, S>(simd, 0));
                for &next in row.iter().rev() {
                    let rating = ratings[next as usize].load(simd);
                    best = best.min(rating);
                    parent = best.simd_eq(rating).select(splat::<L, S>(simd, next), parent);
                }
                let stuck = ratings[node as usize].load(simd).simd_le(best);
                parents[node as usize].store(stuck.select(splat::<L, S>(simd, node), parent));
                if stuck.any_true() {
                    self.roots.push((node, stuck.to_bitmask() & ((1 << lanes) - 1)));
                }
            },
        );
    }

    /// A counting sort by `g`, and within it the nodes with `d > g` first: a step that keeps `g`
    /// always ends on a node with `d = g`.
    fn sort(&mut self, lane: usize) {
        let farthest = 2 * self.compass.lattice.diameter() + 1;
        let Order { nodes, places, .. } = &mut self.order;
        let places = &mut places[..nodes.len()];
        let mut starts = vec![0u32; farthest as usize + 2];
        for (bucket, rating) in places.iter_mut().zip(&self.ratings) {
            let (outlook, distance) = split::<L>(rating.get(lane));
            *bucket = farthest - 2 * outlook - u32::from(distance > outlook);
            starts[*bucket as usize + 1] += 1;
        }
        (1..starts.len()).for_each(|bucket| starts[bucket] += starts[bucket - 1]);
        for (node, place) in (0..).zip(places) {
            let free = &mut starts[*place as usize];
            nodes[*free as usize] = node;
            *place = *free;
            *free += 1;
        }
    }

    /// Fills in `sizes`, or else `heights`, by passing values from child to parent.
    ///
    /// The order suits all lanes in most places. Where a lane passes something to a node whose
    /// turn is over, that node gets another turn.
    #[inline(always)]
    fn gather<S: Simd, const HEIGHTS: bool>(&mut self, simd: S) {
        let (zero, one) = (splat::<L, S>(simd, 0), splat::<L, S>(simd, 1));
        let results = if HEIGHTS { &mut self.heights[..] } else { &mut self.sizes[..] };
        let (arrived, parents) = (&mut self.arrived[..], &self.parents[..]);
        let (Order { nodes, places, waiting }, neighbors) =
            (&mut self.order, &self.compass.neighbors);

        neighbors.each(
            nodes.iter().copied(),
            #[inline(always)]
            |node, row| {
                let own = combine::<L, S, HEIGHTS>(take(simd, &mut arrived[node as usize]), one);
                results[node as usize].store(own);
                let passed = if HEIGHTS { own + one } else { own };
                let parent = parents[node as usize].load(simd);
                for &next in row {
                    pass::<L, S, HEIGHTS>(simd, passed, parent, next, arrived);
                }
            },
        );
        for (row, &place) in arrived.iter().zip(&places[..nodes.len()]) {
            let late = row.load(simd).simd_eq(zero).any_false();
            waiting[place as usize / 64] |= u64::from(late) << (place % 64);
        }

        let mut again = true;
        while std::mem::take(&mut again) {
            for word in 0..waiting.len() {
                while waiting[word] != 0 {
                    again = true;
                    let node = nodes[64 * word + waiting[word].trailing_zeros() as usize];
                    waiting[word] &= waiting[word] - 1;
                    let late = take(simd, &mut arrived[node as usize]);
                    let before = results[node as usize].load(simd);
                    results[node as usize].store(combine::<L, S, HEIGHTS>(before, late));
                    let passed =
                        if HEIGHTS { late.simd_le(before).select(zero, late + one) } else { late };
                    let parent = parents[node as usize].load(simd);
                    for &next in neighbors.padded(node) {
                        let share = pass::<L, S, HEIGHTS>(simd, passed, parent, next, arrived);
                        let (place, any) = (places[next as usize], share.simd_eq(zero).any_false());
                        waiting[place as usize / 64] |= u64::from(any) << (place % 64);
                    }
                }
            }
        }
    }
}

/// Grows the forests of up to `L::count()` targets, and adds to `carried`, for each node, the
/// sizes of its subtrees in all of them.
#[simd]
pub(super) fn grow<S: Simd, L: Lane>(
    simd: S,
    forest: &mut Forest<L>,
    targets: &[NodeId],
    carried: &mut [u64],
) {
    forest.rate(simd, targets);
    forest.choose_parents(simd, targets.len());
    forest.sort(most_central(forest, targets));
    forest.gather::<S, false>(simd);
    if !forest.heights.is_empty() {
        forest.gather::<S, true>(simd);
    }
    let used = L::Vector::<S>::from_fn(simd, |lane| L::from(lane < targets.len()));
    for (sum, sizes) in carried.iter_mut().zip(&forest.sizes) {
        *sum += u64::from(L::total(sizes.load(simd) * used));
    }
}

/// The lane whose target lies nearest to all the others.
fn most_central<L: Lane>(forest: &Forest<L>, targets: &[NodeId]) -> usize {
    let distance = |lane, other: &NodeId| split::<L>(forest.ratings[other.index()].get(lane)).1;
    let remoteness = |&lane: &usize| targets.iter().map(|other| distance(lane, other)).sum::<u32>();
    (0..targets.len()).min_by_key(remoteness).unwrap_or(0)
}

/// `g` and `d` of a rating.
#[inline(always)]
pub(super) fn split<L: Lane>(rating: u32) -> (u32, u32) {
    (rating >> L::HALF, rating & ((1 << L::HALF) - 1))
}

#[inline(always)]
fn take<L: Lane, S: Simd>(simd: S, row: &mut Row<L>) -> L::Vector<S> {
    std::mem::take(row).load(simd)
}

#[inline(always)]
fn combine<L: Lane, S: Simd, const HEIGHTS: bool>(
    a: L::Vector<S>,
    b: L::Vector<S>,
) -> L::Vector<S> {
    if HEIGHTS { a.max(b) } else { a + b }
}

/// Hands `next` the lanes of `passed` in which it is the parent, and returns them.
#[inline(always)]
fn pass<L: Lane, S: Simd, const HEIGHTS: bool>(
    simd: S,
    passed: L::Vector<S>,
    parent: L::Vector<S>,
    next: u32,
    arrived: &mut [Row<L>],
) -> L::Vector<S> {
    let share = parent.simd_eq(splat::<L, S>(simd, next)).select(passed, splat::<L, S>(simd, 0));
    let row = &mut arrived[next as usize];
    row.store(combine::<L, S, HEIGHTS>(row.load(simd), share));
    share
}
