//! Exact distances between all hosts.

mod bit_search;

use std::collections::VecDeque;

use fearless_simd::{Level, dispatch, u64x4, u64x8};
use rackwise_core::{Hops, Progress, Task};
use rayon::prelude::*;

use self::bit_search::count_pairs;
use crate::search::Skeleton;
use crate::{Network, NodeId};

/// Beyond this many vertices, batches of half the size pay by staying in the cache.
const MOST_FOR_WIDE_BATCHES: usize = 50_000;

/// Counts the ordered pairs of distinct hosts at each distance, in links.
///
/// Breadth-first search runs from 256 or 512 nearby sources at once, one bit each. For n nodes and m
/// links, that takes about `n * m / 50` vector operations and `100 * n` bytes for each thread.
/// Hosts that hang on the same switches count as one node, and an intact torus or iBT needs only
/// one source for each class of nodes that its symmetry tells apart.
///
/// ```
/// use rackwise_topology::{Silent, distances, generate};
///
/// let found = distances(&generate::fat_tree(4)?, &Silent);
/// assert_eq!(found.histogram(), [0, 0, 16, 0, 32, 0, 192]);
/// assert_eq!(found.diameter(), Some(6));
/// # Ok::<(), rackwise_topology::Error>(())
/// ```
pub fn distances(network: &Network, progress: &dyn Progress) -> Distances {
    let skeleton = Skeleton::new(network);
    let wide = skeleton.vertex_count() <= MOST_FOR_WIDE_BATCHES;
    let (batches, copies) = match network.orbits() {
        Some((lattice, orbits)) => {
            let sources = orbits.representatives(lattice).map(|cell| skeleton.vertex(NodeId(cell)));
            (sources.map(|source| vec![source]).collect(), lattice.cell_count() / orbits.count)
        }
        None => (
            skeleton
                .batches(if wide { 512 } else { 256 }, |vertex| skeleton.weights[vertex as usize]),
            1,
        ),
    };
    let task = Task::new(progress, batches.len());

    // Each thread takes every nth batch, so that it sets up its buffers only once.
    let threads = rayon::current_num_threads().min(batches.len());
    let search = |first: usize| {
        let mine = batches.iter().skip(first).step_by(threads).inspect(|_| task.finish_step());
        if wide {
            dispatch!(Level::new(), simd => count_pairs::<_, u64x8<_>>(simd, &skeleton, mine))
        } else {
            dispatch!(Level::new(), simd => count_pairs::<_, u64x4<_>>(simd, &skeleton, mine))
        }
    };
    let mut histogram = Vec::new();
    for counts in (0..threads).into_par_iter().map(search).collect::<Vec<_>>() {
        histogram.resize(histogram.len().max(counts.len()), 0);
        histogram.iter_mut().zip(counts).for_each(|(sum, n)| *sum += n * u64::from(copies));
    }
    histogram.truncate(histogram.iter().rposition(|&pairs| pairs > 0).map_or(0, |last| last + 1));

    let hosts = network.host_count() as u64;
    Distances { histogram, pairs: hosts * hosts.saturating_sub(1) }
}

/// How far apart the hosts of a network are, over ordered pairs of distinct hosts.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Distances {
    histogram: Vec<u64>,
    pairs: u64,
}

impl Distances {
    /// The number of pairs at each distance, from 0 to the diameter.
    pub fn histogram(&self) -> &[u64] {
        &self.histogram
    }

    /// The greatest distance of a connected pair. `None` if no pair is connected.
    pub fn diameter(&self) -> Option<usize> {
        self.histogram.len().checked_sub(1)
    }

    /// The mean distance of the connected pairs. `None` if there are none.
    pub fn mean(&self) -> Option<f64> {
        let total: u128 = (0..).zip(&self.histogram).map(|(d, &n)| d * u128::from(n)).sum();
        self.diameter().map(|_| total as f64 / self.connected_pairs() as f64)
    }

    /// The number of pairs with a path between them.
    pub fn connected_pairs(&self) -> u64 {
        self.histogram.iter().sum()
    }

    /// The number of pairs with no path between them.
    pub fn unreachable_pairs(&self) -> u64 {
        self.pairs - self.connected_pairs()
    }
}

/// The distance in links from each node to `target`, or `None` where there is no path.
pub fn hops_to(network: &Network, target: NodeId) -> Vec<Option<u32>> {
    let mut hops = vec![None; network.node_count()];
    hops[target.index()] = Some(0);
    let mut queue = VecDeque::from([(target, 0)]);
    while let Some((node, distance)) = queue.pop_front() {
        for next in network.neighbors(node) {
            if hops[next.index()].is_none() {
                hops[next.index()] = Some(distance + 1);
                queue.extend(network.relays(next).then_some((next, distance + 1)));
            }
        }
    }
    hops
}

/// Some hosts of a network, as [`Hops`] for a placement. They are numbered as they are listed.
#[derive(Debug, Clone, Copy)]
pub struct HostHops<'a> {
    /// The network.
    pub network: &'a Network,
    /// The hosts.
    pub hosts: &'a [NodeId],
}

impl Hops for HostHops<'_> {
    fn host_count(&self) -> usize {
        self.hosts.len()
    }

    fn hops_from(&self, host: usize) -> Vec<u32> {
        let hops = hops_to(self.network, self.hosts[host]);
        self.hosts.iter().map(|other| hops[other.index()].unwrap_or(Self::UNREACHABLE)).collect()
    }
}
