//! Processes and the traffic between them.

mod stencil;

use petgraph::visit::{EdgeRef, IntoEdgeReferences, NodeCompactIndexable};
use rayon::prelude::*;

pub use self::stencil::Stencil;
use rackwise_core::Refuse;

use crate::Error;

/// The most vertices in a graph.
pub const MAX_VERTICES: usize = 50_000_000;
/// The most edges.
pub const MAX_EDGES: usize = 500_000_000;
/// The greatest sum of all vertex weights, and of all edge weights.
pub const MAX_TOTAL_WEIGHT: u64 = 1 << 62;

/// An undirected graph with whole weights on its vertices and edges. Vertices are numbered from 0.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Graph {
    offsets: Vec<u32>,
    neighbors: Vec<u32>,
    edge_weights: Vec<u64>,
    vertex_weights: Vec<u64>,
    total_edge_weight: u64,
}

impl Graph {
    /// From adjacency arrays as METIS has them: the neighbours of v are `neighbors[offsets[v]..offsets[v + 1]]`,
    /// and each edge is listed from both ends. An empty list of weights means that all are 1.
    pub fn new(
        offsets: Vec<u32>,
        neighbors: Vec<u32>,
        edge_weights: Vec<u64>,
        vertex_weights: Vec<u64>,
    ) -> Result<Self, Error> {
        let (count, arcs) = (offsets.len().saturating_sub(1), neighbors.len());
        check_size(count, arcs / 2)?;
        Error::unless(
            offsets.first() == Some(&0)
                && offsets.is_sorted()
                && offsets[count] as usize == arcs
                && [0, arcs].contains(&edge_weights.len())
                && [0, count].contains(&vertex_weights.len()),
            "the arrays of the graph do not match",
            "let the offsets rise from 0 to the number of neighbours, and give all weights or none",
        )?;
        let sum = |weights: &[u64]| weights.iter().map(|&weight| u128::from(weight)).sum::<u128>();
        let total_edge_weight =
            if edge_weights.is_empty() { arcs as u128 } else { sum(&edge_weights) } / 2;
        let fits = total_edge_weight.max(sum(&vertex_weights)) <= MAX_TOTAL_WEIGHT.into();
        Error::unless(fits, "the weights add up to more than 2^62", "give them in a larger unit")?;
        let graph = Self {
            offsets,
            neighbors,
            edge_weights,
            vertex_weights,
            total_edge_weight: total_edge_weight as u64,
        };
        graph.check_edges()?;
        Ok(graph)
    }

    /// From what each vertex sends to each other. Both directions and repeats add up, and what a vertex
    /// sends to itself is left out.
    pub fn from_traffic(
        count: usize,
        traffic: impl IntoIterator<Item = (u32, u32, u64)>,
    ) -> Result<Self, Error> {
        check_size(count, 0)?;
        let mut edges: Vec<_> = traffic
            .into_iter()
            .filter(|it| it.0 != it.1)
            .map(|(a, b, weight)| (a.min(b), a.max(b), weight))
            .collect();
        Error::unless(
            edges.iter().all(|edge| (edge.1 as usize) < count),
            "an edge names no vertex",
            "number the vertices from 0",
        )?;
        add_up_repeats(&mut edges);
        check_size(count, edges.len())?;
        let mut offsets = vec![0; count + 1];
        edges.iter().flat_map(|edge| [edge.0, edge.1]).for_each(|end| offsets[end as usize] += 1);
        (1..=count).for_each(|vertex| offsets[vertex] += offsets[vertex - 1]);
        let is_weighted = edges.iter().any(|edge| edge.2 != 1);
        let (mut neighbors, mut weights) =
            (vec![0; 2 * edges.len()], vec![0; if is_weighted { 2 * edges.len() } else { 0 }]);
        for (from, to, weight) in
            edges.into_iter().rev().flat_map(|(a, b, weight)| [(a, b, weight), (b, a, weight)])
        {
            offsets[from as usize] -= 1;
            neighbors[offsets[from as usize] as usize] = to;
            weights
                .get_mut(offsets[from as usize] as usize)
                .into_iter()
                .for_each(|it| *it = weight);
        }
        Self::new(offsets, neighbors, weights, Vec::new())
    }

    /// From any petgraph graph, whose edges count as [traffic](Self::from_traffic).
    ///
    /// ```
    /// let ring = petgraph::graph::UnGraph::<(), u64>::from_edges([(0, 1, 5), (1, 2, 1), (2, 0, 1)]);
    /// let graph = rackwise_allocation::Graph::from_petgraph(&ring, |edge| *edge.weight())?;
    /// assert_eq!(graph.cut(&[0, 0, 1]), 2);
    /// # Ok::<(), rackwise_allocation::Error>(())
    /// ```
    pub fn from_petgraph<G: IntoEdgeReferences + NodeCompactIndexable>(
        graph: G,
        weight: impl Fn(G::EdgeRef) -> u64,
    ) -> Result<Self, Error> {
        let number = |node| graph.to_index(node) as u32;
        Self::from_traffic(
            graph.node_count(),
            graph
                .edge_references()
                .map(|edge| (number(edge.source()), number(edge.target()), weight(edge))),
        )
    }

    /// The same graph with a weight for each vertex.
    pub fn with_vertex_weights(self, weights: Vec<u64>) -> Result<Self, Error> {
        Self::new(self.offsets, self.neighbors, self.edge_weights, weights)
    }

    /// The same graph with every edge of weight 1.
    #[must_use]
    pub fn unweighted(self) -> Self {
        Self { edge_weights: Vec::new(), total_edge_weight: self.edge_count() as u64, ..self }
    }

    /// The number of vertices.
    #[inline]
    pub fn vertex_count(&self) -> usize {
        self.offsets.len() - 1
    }

    /// The number of edges.
    pub fn edge_count(&self) -> usize {
        self.neighbors.len() / 2
    }

    /// A vertex's weight.
    #[inline]
    pub fn weight(&self, vertex: usize) -> u64 {
        self.vertex_weights.get(vertex).copied().unwrap_or(1)
    }

    /// The sum of the vertex weights.
    pub fn total_weight(&self) -> u64 {
        if self.vertex_weights.is_empty() {
            self.vertex_count() as u64
        } else {
            self.vertex_weights.iter().sum()
        }
    }

    /// The sum of the edge weights.
    pub fn total_edge_weight(&self) -> u64 {
        self.total_edge_weight
    }

    /// A vertex's neighbours.
    #[inline]
    pub fn neighbors(&self, vertex: usize) -> &[u32] {
        &self.neighbors[self.offsets[vertex] as usize..self.offsets[vertex + 1] as usize]
    }

    /// The same, each with the weight of its edge.
    #[inline]
    pub fn edges(&self, vertex: usize) -> impl Iterator<Item = (u32, u64)> {
        let weights = self.edge_weights.get(self.offsets[vertex] as usize..).unwrap_or_default();
        self.neighbors(vertex)
            .iter()
            .enumerate()
            .map(|(place, &to)| (to, weights.get(place).copied().unwrap_or(1)))
    }

    /// The weight of the edges between different parts, given each vertex's part.
    ///
    /// # Panics
    ///
    /// This, [`cost`](Self::cost) and [`loads`](Self::loads) panic unless `parts` has one for each vertex.
    pub fn cut(&self, parts: &[u32]) -> u64 {
        self.cost(parts, |a, b| u32::from(a != b)) as u64
    }

    /// The sum over the edges of weight times the distance between their ends' parts.
    pub fn cost(&self, parts: &[u32], distance: impl Fn(u32, u32) -> u32 + Sync) -> u128 {
        let of_vertex = |(vertex, &part): (usize, &u32)| {
            let crossing = self.edges(vertex).filter(|&(to, _)| parts[to as usize] != part);
            crossing
                .map(|(to, weight)| {
                    u128::from(weight) * u128::from(distance(part, parts[to as usize]))
                })
                .sum::<u128>()
        };
        parts.par_iter().enumerate().with_min_len(1 << 14).map(of_vertex).sum::<u128>() / 2
    }

    /// The weight of each of so many parts.
    pub fn loads(&self, parts: &[u32], count: usize) -> Vec<u64> {
        let mut loads = vec![0; count];
        parts
            .iter()
            .enumerate()
            .for_each(|(vertex, &part)| loads[part as usize] += self.weight(vertex));
        loads
    }

    /// Each edge adds a hash from one end and takes it off from the other, so a sound graph needs no search.
    fn check_edges(&self) -> Result<(), Error> {
        let count = self.vertex_count();
        let signed_hash = |from: u32, (to, weight): (u32, u64)| {
            let mix =
                |a: u64, b: u64| ((u128::from(a) * u128::from(b)) >> 64) as u64 ^ a.wrapping_mul(b);
            let ends = u64::from(from.min(to)) << 32 | u64::from(from.max(to));
            let hash = mix(
                mix(ends ^ 0x9e37_79b9_7f4a_7c15, 0xd6e8_feb8_6659_fd93) ^ weight,
                0xa076_1d64_78bd_642f,
            );
            if from < to { hash } else { hash.wrapping_neg() }
        };
        let imbalance = |vertex: usize| {
            self.edges(vertex)
                .fold(0, |sum: u64, edge| sum.wrapping_add(signed_hash(vertex as u32, edge)))
        };
        if (0..count)
            .into_par_iter()
            .with_min_len(1 << 14)
            .map(imbalance)
            .reduce(|| 0, u64::wrapping_add)
            == 0
        {
            return Ok(());
        }
        let arcs = (0..count)
            .flat_map(|from| self.edges(from).map(move |(to, weight)| (from as u32, to, weight)));
        let mut arcs: Vec<_> =
            arcs.map(|(from, to, weight)| (from.min(to), from.max(to), weight, from)).collect();
        arcs.par_sort_unstable();
        let is_matched = |alike: &[(u32, u32, u64, u32)]| {
            alike[0].0 != alike[0].1
                && 2 * alike.iter().filter(|arc| arc.3 == arc.0).count() == alike.len()
        };
        let lone = arcs
            .chunk_by(|a, b| (a.0, a.1, a.2) == (b.0, b.1, b.2))
            .find(|alike| !is_matched(alike));
        lone.map(|alike| alike[alike.len() / 2]).map_or(Ok(()), |(a, b, _, vertex)| {
            let neighbor = a ^ b ^ vertex;
            let fault = match neighbor as usize {
                other if other >= count => "which does not exist",
                _ if a == b => "which is itself",
                other if self.neighbors(other).contains(&vertex) => {
                    "which lists that edge with another weight or another number of times"
                }
                _ => "which does not list it back",
            };
            Err(Error::Edge { vertex, neighbor, fault })
        })
    }
}

pub(crate) fn check_size(vertices: usize, edges: usize) -> Result<(), Error> {
    let remedy = format!("give 1 to {MAX_VERTICES} vertices and at most {MAX_EDGES} edges");
    Error::unless(
        (1..=MAX_VERTICES).contains(&vertices) && edges <= MAX_EDGES,
        "the size of the graph is out of range",
        &remedy,
    )
}

/// Sorts edges, and makes one of those with the same ends.
pub(crate) fn add_up_repeats(edges: &mut Vec<(u32, u32, u64)>) {
    edges.par_sort_unstable_by_key(|&(a, b, _)| u64::from(a) << 32 | u64::from(b));
    edges.dedup_by(|next, kept| {
        let is_repeat = (next.0, next.1) == (kept.0, kept.1);
        kept.2 = kept.2.saturating_add(if is_repeat { next.2 } else { 0 });
        is_repeat
    });
}
