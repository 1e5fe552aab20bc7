//! Brandes's betweenness algorithm, for several nearby targets at once.
//!
//! Let `paths(v)` be the number of shortest paths between v and the target, and `demand(v)` the
//! messages that leave v for the target, divided by `paths(v)`. Then
//!
//! ```text
//! paths(v)  = sum of paths(u)  over neighbours u one level nearer
//! demand(v) = sum of demand(u) over neighbours u one level farther  +  hosts(v) / paths(v)
//! load(v)   = paths(v) * sum of demand(u) over the same neighbours
//! ```
//!
//! Even and odd levels have an array each, and path counts are stored negated until demand
//! replaces them. Of a vertex's neighbours, those on its own level are then zero in the other
//! array, and those on the two levels next to it differ in sign. So each sum runs over all
//! neighbours without a test.

use fearless_simd::prelude::*;
use fearless_simd::{f64x8, u64x8};
use fearless_simd_macros::simd;

use crate::search::{CHUNK, Rows, Skeleton, Wave, by_parity, fold};

pub(super) const LANES: usize = 8;
const ALL_LANES: u8 = u8::MAX;
type Vector<S> = f64x8<S>;

/// The value of one path: 2^-960. Only ratios of path counts matter, and a large mesh has so many
/// paths that it needs the exponents below zero as well as those above.
const ONE_PATH: f64 = f64::from_bits((1023 - 960) << 52);

/// A vertex, and how many of its hosts are targets.
#[derive(Debug, Clone, Copy)]
pub(super) struct Lane {
    pub(super) vertex: u32,
    pub(super) targets: u32,
}

pub(super) struct Totals {
    pub(super) vertices: Vec<f64>,
    /// Loads by link. The links of a vertex's first node take those of all its twins.
    pub(super) links: Option<Vec<f64>>,
    pub(super) delivered: u64,
}

/// Sends a message from every host to each target of the `lanes`.
#[simd]
pub(super) fn accumulate<S: Simd>(
    simd: S,
    skeleton: &Skeleton,
    lanes: &[Lane],
    link_loads: bool,
) -> Totals {
    let count = skeleton.weights.len();
    let mut totals = Totals {
        vertices: vec![0.0; count],
        links: link_loads.then(|| vec![0.0; skeleton.network.link_count()]),
        delivered: 0,
    };
    let zeros = || vec![Vector::splat(simd, 0.0); count + 1];
    let mut search = Search {
        simd,
        skeleton,
        wave: Wave::new(skeleton),
        open: Vec::new(),
        masks: Masks::new(simd),
        values: [zeros(), zeros()],
        unreached: vec![ALL_LANES; count],
        visits: Vec::new(),
        level_ends: Vec::new(),
    };
    for group in lanes.chunk_by(|a, b| skeleton.group(a.vertex) == skeleton.group(b.vertex)) {
        for batch in group.chunks(LANES) {
            // Spare lanes follow the first one with no messages, so that no vertex waits for them.
            let idle = Lane { targets: 0, ..batch[0] };
            let batch = std::array::from_fn(|lane| batch.get(lane).copied().unwrap_or(idle));
            search.count_paths(&batch);
            totals.delivered += search.delivered(&batch);
            search.sum_demand(&batch, &mut totals);
        }
    }
    totals
}

struct Search<'a, S: Simd> {
    simd: S,
    skeleton: &'a Skeleton<'a>,
    wave: Wave<'a, 1>,
    open: Vec<u32>,
    masks: Masks<S>,
    /// For even and for odd levels: minus the paths on the way out, demand on the way back.
    values: [Vec<Vector<S>>; 2],
    /// For each vertex, a bit for each lane that has yet to reach it.
    unreached: Vec<u8>,
    /// Level by level: a vertex, and in the low byte the lanes that reach it on that level.
    visits: Vec<u32>,
    level_ends: Vec<usize>,
}

impl<S: Simd> Search<'_, S> {
    #[inline(always)]
    fn count_paths(&mut self, batch: &[Lane; LANES]) {
        let (skeleton, zero) = (self.skeleton, Vector::splat(self.simd, 0.0));
        for (index, lane) in batch.iter().enumerate() {
            for next in skeleton.neighbors(lane.vertex) {
                self.values[1][next as usize][index] -= ONE_PATH;
            }
        }
        self.wave.start(&batch.map(|lane| lane.vertex));
        self.visits.clear();
        self.level_ends.clear();

        let unreached = &mut self.unreached[..];
        let (mut sums, mut found) = ([zero; CHUNK], [0; CHUNK]);
        let (mut visits, mut done) = ([0; CHUNK], [0; CHUNK]);
        while self.level_ends.last() != Some(&self.visits.len()) {
            self.level_ends.push(self.visits.len());
            let (now, nearer) = by_parity(&mut self.values, self.level_ends.len(), unreached.len());
            for chunk in self.wave.open(&mut self.open).chunks(CHUNK) {
                sum_rows(
                    skeleton.inward(),
                    chunk.iter().copied(),
                    &mut sums,
                    #[inline(always)]
                    |next| nearer[next],
                );
                for ((&vertex, &sum), found) in chunk.iter().zip(&sums).zip(&mut found) {
                    let paths =
                        now[vertex as usize] + self.masks.keep(unreached[vertex as usize], sum);
                    now[vertex as usize] = paths;
                    *found = paths.simd_lt(zero).to_bitmask() as u8;
                }
                let (mut visited, mut finished) = (0, 0);
                for (&vertex, &found) in chunk.iter().zip(&found) {
                    let waiting = unreached[vertex as usize];
                    unreached[vertex as usize] = waiting & !found;
                    visits[visited % CHUNK] = vertex << 8 | u32::from(waiting & found);
                    visited += usize::from(waiting & found != 0);
                    done[finished % CHUNK] = vertex;
                    finished += usize::from(waiting & !found == 0);
                }
                self.visits.extend_from_slice(&visits[..visited]);
                self.wave.close(&done[..finished]);
            }
            self.wave.advance();
        }
    }

    /// The number of messages that have a path to their target.
    #[inline(always)]
    fn delivered(&self, batch: &[Lane; LANES]) -> u64 {
        let targets_in = |lanes: u8| -> u64 {
            let chosen = batch.iter().enumerate().filter(|(index, _)| lanes >> index & 1 == 1);
            chosen.map(|(_, lane)| u64::from(lane.targets)).sum()
        };
        let (mut fully_reached, mut partly) = (0, 0);
        for &vertex in self.wave.opened() {
            let hosts = u64::from(self.skeleton.weights[vertex as usize]);
            match self.unreached[vertex as usize] {
                0 => fully_reached += hosts,
                unreached => partly += hosts * targets_in(!unreached),
            }
        }
        let echoing = batch.iter().filter(|lane| self.skeleton.echoes(lane.vertex));
        fully_reached * targets_in(ALL_LANES) + partly
            - echoing.map(|lane| u64::from(lane.targets)).sum::<u64>()
    }

    #[inline(always)]
    fn sum_demand(&mut self, batch: &[Lane; LANES], totals: &mut Totals) {
        let (skeleton, masks, zero) = (self.skeleton, &self.masks, Vector::splat(self.simd, 0.0));
        let targets = Vector::from_fn(self.simd, |lane| batch[lane].targets.into());
        let (weights, switched) = (&skeleton.weights[..], skeleton.network.is_switched());
        let loads = &mut totals.vertices[..weights.len()];
        let mut sums = [zero; CHUNK];
        for level in (1..self.level_ends.len()).rev() {
            let visits = &self.visits[self.level_ends[level - 1]..self.level_ends[level]];
            let (now, farther) = by_parity(&mut self.values, level, weights.len());
            if let Some(links) = &mut totals.links {
                load_links(skeleton, masks, visits, now, farther, links);
            }
            let own_paths: [f64; LANES] =
                std::array::from_fn(|i| -now[batch[i].vertex as usize][i]);
            for chunk in visits.chunks(CHUNK) {
                let vertices = chunk.iter().map(|visit| visit >> 8);
                sum_rows(
                    &skeleton.outward,
                    vertices,
                    &mut sums,
                    #[inline(always)]
                    |next| farther[next].max(zero),
                );
                for (&visit, &sum) in chunk.iter().zip(&sums) {
                    let (vertex, reached) = (visit as usize >> 8, visit as u8);
                    let hosts =
                        if switched { targets * f64::from(weights[vertex]) } else { targets };
                    let (all, minus_paths) = (now[vertex], masks.keep(reached, now[vertex]));
                    loads[vertex] -= (minus_paths * sum).reduce_sum();
                    now[vertex] = (all - minus_paths) + masks.keep(reached, sum - hosts / all);
                }
            }
            if level == 2 {
                // The search is back at its target, which sends nothing to itself.
                for (index, lane) in batch.iter().enumerate().filter(|(i, _)| own_paths[*i] > 0.0) {
                    now[lane.vertex as usize][index] -= f64::from(lane.targets) / own_paths[index];
                }
            }
        }
        if let Some(links) = &mut totals.links {
            for (index, lane) in batch.iter().enumerate() {
                for port in skeleton.network.ports(skeleton.node(lane.vertex)) {
                    let demand = self.values[1][skeleton.vertex(port.neighbor) as usize][index];
                    links[port.link.index()] += ONE_PATH * demand;
                }
            }
        }
        for values in &mut self.values {
            self.wave.clear(values, zero);
        }
        self.wave.clear(&mut self.unreached, ALL_LANES);
    }
}

#[inline(always)]
fn sum_rows<S: Simd>(
    rows: &Rows,
    vertices: impl Iterator<Item = u32>,
    sums: &mut [Vector<S>; CHUNK],
    value: impl Fn(usize) -> Vector<S> + Copy,
) {
    let mut place = 0;
    rows.each(
        vertices,
        #[inline(always)]
        |_, row| {
            sums[place % CHUNK] = fold(
                row,
                value,
                #[inline(always)]
                |a, b| a + b,
            );
            place += 1;
        },
    );
}

/// A mask for each set of lanes. A table is quicker than working them out, and keeps the compiler
/// from using masked stores, which some processors are very slow at.
struct Masks<S: Simd>(Box<[u64x8<S>; 1 << LANES]>);

impl<S: Simd> Masks<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        let mask =
            |lanes: usize| u64x8::from_fn(simd, |lane| (lanes as u64 >> lane & 1) * u64::MAX);
        Self(Box::new(std::array::from_fn(mask)))
    }

    /// `values` in the given lanes, and zero in the others.
    #[inline(always)]
    fn keep(&self, lanes: u8, values: Vector<S>) -> Vector<S> {
        Vector::from_bits(values.to_bits() & self.0[usize::from(lanes)])
    }
}

/// Adds to each link what enters the vertices of one level from the level beyond.
#[inline(always)]
fn load_links<S: Simd>(
    skeleton: &Skeleton,
    masks: &Masks<S>,
    visits: &[u32],
    minus_paths: &[Vector<S>],
    demand: &[Vector<S>],
    links: &mut [f64],
) {
    for &visit in visits {
        let vertex = visit >> 8;
        let minus_paths = masks.keep(visit as u8, minus_paths[vertex as usize]);
        for (port, next) in skeleton.outward_ports(vertex).zip(skeleton.outward.padded(vertex)) {
            links[port.link.index()] -=
                (minus_paths * demand[*next as usize].max(0.0)).reduce_sum();
        }
    }
}
