//! Breadth-first search from a batch of sources at once, with one bit for each at every vertex.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use crate::search::{LARGEST_BLOCK, Skeleton, Wave, by_parity, fold};

/// A vector with a bit for each source.
pub(super) trait Bits<S: Simd>:
    SimdInt<S, Element = u64, ByteVector: SimdIntWiden<S, Widened: SimdInt<S, Element = u16>>>
{
}

impl<S: Simd> Bits<S> for fearless_simd::u64x4<S> {}
impl<S: Simd> Bits<S> for fearless_simd::u64x8<S> {}

const BLOCK: u32 = LARGEST_BLOCK;

/// The number of pairs at each distance whose first host is at a source of one of the `batches`.
#[simd]
pub(super) fn count_pairs<'a, S: Simd, B: Bits<S>>(
    simd: S,
    skeleton: &Skeleton,
    batches: impl Iterator<Item = &'a Vec<u32>>,
) -> Vec<u64> {
    let nobody = B::splat(simd, 0);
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

struct BitSearch<'a, B> {
    skeleton: &'a Skeleton<'a>,
    wave: Wave<'a, BLOCK>,
    open: Vec<u32>,
    /// The arrivals in each open block.
    counts: Vec<u64>,
    /// For even and for odd levels, the sources that have reached each vertex.
    reached: [Vec<B>; 2],
    nobody: B,
}

/// A number of (source, vertex) pairs, and of the (source, host) pairs at those vertices.
#[derive(Debug, Clone, Copy, Default)]
struct Arrivals {
    vertices: u64,
    hosts: u64,
}

impl<S: Simd, B: ExtractToken<S = S> + Bits<S>> BitSearch<'_, B> {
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
