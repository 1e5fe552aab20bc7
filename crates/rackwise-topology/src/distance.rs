//! Exact distances between all hosts.

use std::collections::VecDeque;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u64x8};
use fearless_simd_macros::simd;
use rackwise_core::{Progress, Task};
use rayon::prelude::*;

use crate::search::{LARGEST_BLOCK, Skeleton, Wave, by_parity, fold};
use crate::{Network, NodeId};

/// Counts the ordered pairs of distinct hosts at each distance, in links.
///
/// Breadth-first search runs from 512 nearby sources at once, one bit each. For n nodes and m
/// links, that takes about `n * m / 50` vector operations and `128 * n` bytes for each thread.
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
    let (batches, copies) = match network.orbits() {
        Some((lattice, orbits)) => {
            let sources = orbits.representatives(lattice).map(|cell| skeleton.vertex(NodeId(cell)));
            (sources.map(|source| vec![source]).collect(), lattice.cell_count() / orbits.count)
        }
        None => (skeleton.batches(LANES, |vertex| skeleton.weights[vertex as usize]), 1),
    };
    let task = Task::new(progress, batches.len());

    // Each thread takes every nth batch, so that it sets up its buffers only once.
    let threads = rayon::current_num_threads().min(batches.len());
    let search = |first: usize| {
        let mine = batches.iter().skip(first).step_by(threads).inspect(|_| task.finish_step());
        dispatch!(Level::new(), simd => count_pairs(simd, &skeleton, mine))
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

const BLOCK: u32 = LARGEST_BLOCK;
const LANES: usize = 512;

/// The number of pairs at each distance whose first host is at a source of one of the `batches`.
#[simd]
fn count_pairs<'a, S: Simd>(
    simd: S,
    skeleton: &Skeleton,
    batches: impl Iterator<Item = &'a Vec<u32>>,
) -> Vec<u64> {
    let nobody = u64x8::splat(simd, 0);
    let mut search = BitSearch {
        skeleton,
        wave: Wave::new(skeleton),
        open: Vec::new(),
        counts: Vec::new(),
        reached: std::array::from_fn(|_| vec![nobody; skeleton.weights.len() + 1]),
        nobody,
    };
    let mut histogram = vec![0; 3];
    for sources in batches {
        search.run(sources, &mut histogram);
    }
    histogram
}

struct BitSearch<'a, S: Simd> {
    skeleton: &'a Skeleton<'a>,
    wave: Wave<'a, BLOCK>,
    open: Vec<u32>,
    /// The arrivals in each open block.
    counts: Vec<u64>,
    /// For even and for odd levels, the sources that have reached each vertex.
    reached: [Vec<u64x8<S>>; 2],
    nobody: u64x8<S>,
}

/// A number of (source, vertex) pairs, and of the (source, host) pairs at those vertices.
#[derive(Debug, Clone, Copy, Default)]
struct Arrivals {
    vertices: u64,
    hosts: u64,
}

impl<S: Simd> BitSearch<'_, S> {
    #[inline(always)]
    fn run(&mut self, sources: &[u32], histogram: &mut Vec<u64>) {
        let skeleton = self.skeleton;
        let source_weight = u64::from(skeleton.weights[sources[0] as usize]);
        // For each side of the network: the arrivals in closed blocks, and in all.
        let (mut closed, mut so_far): ([Arrivals; 2], [Arrivals; 2]) = Default::default();
        self.wave.start(sources);
        for level in 1.. {
            let side = level % skeleton.period;
            let now = if level == 1 {
                self.seed(sources)
            } else {
                self.spread(level, sources.len() as u64, &mut closed[side])
            };
            let before = std::mem::replace(&mut so_far[side], now);
            if now.vertices == before.vertices {
                break;
            }
            histogram.resize(histogram.len().max(level + 1), 0);
            histogram[level] += (now.hosts - before.hosts) * source_weight;
            self.wave.advance();
        }
        let echoes = sources.iter().filter(|&&source| skeleton.echoes(source)).count();
        histogram[2] -= echoes as u64 * source_weight;

        for reached in &mut self.reached {
            self.wave.clear(reached, self.nobody);
        }
    }

    /// Level 1: marks each source as having reached its neighbours.
    ///
    /// Where a vertex is worked on at every level, the marks go into both arrays. `spread` then
    /// need not look at the vertex's own last level, as all other sources come through a neighbour.
    #[inline(always)]
    fn seed(&mut self, sources: &[u32]) -> Arrivals {
        let (skeleton, [even, odd]) = (self.skeleton, &mut self.reached);
        let mut arrivals = Arrivals::default();
        for (lane, &source) in sources.iter().enumerate() {
            let (word, bit) = (lane / 64, 1 << (lane % 64));
            for next in skeleton.neighbors(source).map(|next| next as usize) {
                let new = u64::from(odd[next][word] & bit == 0);
                arrivals.vertices += new;
                arrivals.hosts += new * u64::from(skeleton.weights[next]);
                odd[next][word] |= bit;
                if skeleton.period == 1 {
                    even[next][word] |= bit;
                }
            }
        }
        arrivals
    }

    /// Takes the open blocks one level further, adds those that all sources have now reached to
    /// `closed`, and returns all arrivals on this level's side.
    #[inline(always)]
    fn spread(&mut self, level: usize, sources: u64, closed: &mut Arrivals) -> Arrivals {
        let (skeleton, inward, nobody) = (self.skeleton, self.skeleton.inward(), self.nobody);
        let (now, before) = by_parity(&mut self.reached, level, skeleton.weights.len());
        let members = |block: u32| block * BLOCK..(block + 1) * BLOCK;
        let open = self.wave.open(&mut self.open);
        self.counts.resize(open.len(), 0);
        let (mut counts, mut bytes) = (self.counts.iter_mut(), nobody.to_bytes());
        inward.each_in_blocks::<{ BLOCK as usize }>(
            open.iter().copied(),
            #[inline(always)]
            |vertex, row| {
                let bits = now[vertex as usize]
                    | fold(
                        row,
                        #[inline(always)]
                        |next| before[next],
                        #[inline(always)]
                        |a, b| a | b,
                    );
                now[vertex as usize] = bits;
                bytes += bits.to_bytes().count_ones();
                if vertex % BLOCK == BLOCK - 1
                    && let Some(count) = counts.next()
                {
                    let bytes = std::mem::replace(&mut bytes, nobody.to_bytes());
                    *count = bytes.pairwise_widening_add().reduce_sum().into();
                }
            },
        );

        let vertices: u64 = self.counts.iter().sum();
        let mut all = Arrivals { vertices: closed.vertices + vertices, hosts: closed.hosts };
        if skeleton.network.is_switched() {
            for vertex in open.iter().flat_map(|&block| members(block)).map(|v| v as usize) {
                all.hosts +=
                    u64::from(skeleton.weights[vertex]) * now[vertex].count_ones().reduce_sum();
            }
        } else {
            all.hosts += vertices;
        }

        let mut full = 0;
        for (place, &count) in self.counts.iter().enumerate() {
            open[full] = open[place];
            full += usize::from(count == u64::from(BLOCK) * sources);
        }
        for &block in &open[..full] {
            let range = block as usize * BLOCK as usize..(block as usize + 1) * BLOCK as usize;
            closed.vertices += sources * u64::from(BLOCK);
            closed.hosts +=
                sources * u64::from(skeleton.weights[range.clone()].iter().sum::<u32>());
            if skeleton.period == 1 {
                // Neighbours in open blocks go on reading both arrays.
                before[range.clone()].copy_from_slice(&now[range]);
            }
        }
        self.wave.close(&open[..full]);
        all
    }
}
