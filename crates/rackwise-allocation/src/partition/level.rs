//! The graph that the heuristics work on, at one level of coarseness.

use rayon::prelude::*;

use crate::Graph;

/// A neighbour, and the weight of the edge to it.
pub(crate) type Edge = [u32; 2];

/// Edge weights are scaled down to this total if need be, so that any sum of them fits 32 bits. Results
/// are always counted again on the true weights.
const MOST_EDGE_WEIGHT: u64 = 1 << 30;
/// Less work than this is not worth another thread.
const FEW_EDGES: usize = 1 << 14;

#[derive(Debug, Clone, Default)]
pub(crate) struct Level {
    /// Where each vertex's edges start and end. There may be gaps, which threads leave between them.
    ranges: Vec<[u32; 2]>,
    edges: Vec<Edge>,
    pub(crate) weights: Vec<u64>,
    /// The edges, counted from both ends.
    pub(crate) arcs: usize,
}

impl Level {
    /// The graph with its vertices renumbered so that neighbours are near, and the old number of each.
    pub(crate) fn of(graph: &Graph) -> (Self, Vec<u32>) {
        let (order, numbers) = breadth_first(graph);
        let scale = graph.total_edge_weight().div_ceil(MOST_EDGE_WEIGHT).max(1);
        let scaled = |weight: u64| if scale == 1 { weight } else { weight.div_ceil(scale) } as u32;
        let weights = order.iter().map(|&vertex| graph.weight(vertex as usize)).collect();
        let degree = |vertex: usize| graph.neighbors(order[vertex] as usize).len();
        let level = Self::build(
            weights,
            2 * graph.edge_count(),
            degree,
            || (),
            |(), vertex, edges| {
                let old = graph.edges(order[vertex] as usize);
                edges
                    .iter_mut()
                    .zip(old)
                    .map(|(edge, (to, weight))| *edge = [numbers[to as usize], scaled(weight)])
                    .count()
            },
        );
        (level, order)
    }

    /// Builds a graph in parallel. `fill` writes a vertex's edges, at most its `room`, and returns how many.
    /// `all_room` is the sum of all rooms.
    pub(crate) fn build<S>(
        weights: Vec<u64>,
        all_room: usize,
        room: impl Fn(usize) -> usize,
        scratch: impl Fn() -> S + Sync,
        fill: impl Fn(&mut S, usize, &mut [Edge]) -> usize + Sync,
    ) -> Self {
        let pieces = (all_room / FEW_EDGES).clamp(1, rayon::current_num_threads());
        let (mut ranges, mut edges) =
            (vec![[0; 2]; weights.len()], vec![[0; 2]; all_room + pieces]);
        let (mut rest, mut work, mut first) =
            ((&mut ranges[..], &mut edges[..]), Vec::new(), (0, 0));
        for left in (1..=pieces).rev() {
            let (mut count, mut size) =
                if left == 1 { (rest.0.len(), rest.1.len()) } else { (0, 1) };
            while count < rest.0.len() && size < rest.1.len() / left {
                (count, size) = (count + 1, size + room(first.0 + count));
            }
            let (vertices, space) = (rest.0.split_at_mut(count), rest.1.split_at_mut(size));
            work.push((first, vertices.0, space.0));
            (rest, first) = ((vertices.1, space.1), (first.0 + count, first.1 + size));
        }
        let run = |((first_vertex, offset), ranges, edges): (
            (usize, usize),
            &mut [[u32; 2]],
            &mut [Edge],
        )| {
            let (mut scratch, mut used) = (scratch(), 0);
            for (vertex, range) in (first_vertex..).zip(ranges) {
                let start = used;
                used += fill(&mut scratch, vertex, &mut edges[start..]);
                *range = [(offset + start) as u32, (offset + used) as u32];
            }
            used
        };
        let arcs = if pieces == 1 {
            work.into_iter().map(run).sum()
        } else {
            work.into_par_iter().map(run).sum()
        };
        Self { ranges, edges, weights, arcs }
    }

    #[inline]
    pub(crate) fn size(&self) -> usize {
        self.ranges.len()
    }

    #[inline]
    pub(crate) fn edges(&self, vertex: usize) -> &[Edge] {
        let [start, end] = self.ranges[vertex];
        &self.edges[start as usize..end as usize]
    }

    pub(crate) fn total_weight(&self) -> u64 {
        self.weights.iter().sum()
    }

    pub(crate) fn loads(&self, parts: &[u32], count: usize) -> Vec<u64> {
        let mut loads = vec![0; count];
        parts.iter().zip(&self.weights).for_each(|(&part, weight)| loads[part as usize] += weight);
        loads
    }

    /// The graph among some vertices. `number` gives each of those its place among them, and others none.
    pub(crate) fn among(&self, vertices: &[u32], number: impl Fn(u32) -> Option<u32>) -> Self {
        let mut it = Self {
            weights: vertices.iter().map(|&vertex| self.weights[vertex as usize]).collect(),
            ..Self::default()
        };
        it.edges.reserve(vertices.iter().map(|&vertex| self.edges(vertex as usize).len()).sum());
        for &vertex in vertices {
            it.edges.extend(
                self.edges(vertex as usize)
                    .iter()
                    .filter_map(|&[to, weight]| Some([number(to)?, weight])),
            );
            it.ranges
                .push([std::mem::replace(&mut it.arcs, it.edges.len()) as u32, it.arcs as u32]);
        }
        it
    }
}

/// The vertices in breadth-first order, and each one's place in it.
fn breadth_first(graph: &Graph) -> (Vec<u32>, Vec<u32>) {
    let count = graph.vertex_count();
    let (mut order, mut numbers) = (vec![0; count + 1], vec![u32::MAX; count]);
    let (mut next, mut end) = (0, 0);
    for start in 0..count {
        if numbers[start] == u32::MAX {
            (order[end], numbers[start], end) = (start as u32, end as u32, end + 1);
        }
        while next < end {
            // A branch on whether a neighbour is new would be a coin toss.
            for &other in graph.neighbors(order[next] as usize) {
                let known = numbers[other as usize];
                (order[end], numbers[other as usize]) = (other, known.min(end as u32));
                end += usize::from(known == u32::MAX);
            }
            next += 1;
        }
    }
    order.pop();
    (order, numbers)
}
