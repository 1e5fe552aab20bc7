//! Splits a graph in two: coarsen, grow a side from several seeds, and refine by Fiduccia and Mattheyses.

use std::collections::BinaryHeap;

use rackwise_core::Stream;
use rand::RngExt;

use super::coarsen::coarsen;
use super::level::Level;

/// What a unit of cut costs, so that a pull can be a fraction of one.
pub(crate) const UNIT: i64 = 16;

const COARSEST: usize = 40;
const SEEDS: usize = 4;
const MOST_PASSES: usize = 4;

/// What a split should achieve.
#[derive(Clone, Copy)]
pub(crate) struct Split<'a> {
    /// The weight that the first side should have.
    pub(crate) target: u64,
    /// The most that each side may have.
    pub(crate) caps: [u64; 2],
    /// What each vertex costs more on the second side than on the first, if anything.
    pub(crate) pulls: &'a [i64],
}

/// The weight beyond the caps, and the cost. Less is better, in that order.
type Score = (u64, i64);

/// Whether each vertex is on the second side, in the best of some `tries`. A `start` is one more.
pub(crate) fn bisect(
    level: &Level,
    split: Split,
    tries: usize,
    start: Option<Vec<bool>>,
    random: &mut Stream,
) -> Vec<bool> {
    let mut search = Search::default();
    let improved = start.map(|mut sides| (search.refine(level, split, &mut sides), sides));
    let results = (0..tries).map(|attempt| search.multilevel(level, split, attempt > 0, random));
    improved.into_iter().chain(results).min_by_key(|it| it.0).map_or_else(Vec::new, |it| it.1)
}

#[derive(Default)]
struct Search {
    gains: Vec<i64>,
    locked: Vec<bool>,
    /// For each side, vertices by gain and then the latest first. An entry whose gain is outdated is skipped.
    heaps: [BinaryHeap<(i64, u64)>; 2],
    pushed: u32,
    moves: Vec<u32>,
    loads: [u64; 2],
    cost: i64,
    /// Each vertex's gain if all its neighbours are on its side.
    inner_gains: Vec<i64>,
}

impl Search {
    fn multilevel(
        &mut self,
        finest: &Level,
        split: Split,
        varies: bool,
        random: &mut Stream,
    ) -> (Score, Vec<bool>) {
        let levels = coarsen(finest, COARSEST, &[], varies.then_some(random));
        let mut pulls = vec![split.pulls.to_vec()];
        for coarser in &levels {
            let mut sums = vec![0; if split.pulls.is_empty() { 0 } else { coarser.level.size() }];
            coarser
                .map
                .iter()
                .zip(&pulls[pulls.len() - 1])
                .for_each(|(&vertex, pull)| sums[vertex as usize] += pull);
            pulls.push(sums);
        }
        // A coarse graph cannot be balanced better than its vertices allow.
        let at = |depth: usize| {
            let level = depth.checked_sub(1).map_or(finest, |place| &levels[place].level);
            let lump = if depth == 0 { 0 } else { level.total_weight() / level.size() as u64 };
            (level, Split { caps: split.caps.map(|cap| cap + lump), pulls: &pulls[depth], ..split })
        };
        let (coarsest, coarse_split) = at(levels.len());
        let grown = (0..SEEDS).map(|_| {
            let mut sides = self.grow(coarsest, coarse_split, random);
            (self.improve(coarsest, coarse_split, &mut sides), sides)
        });
        let mut best = grown.min_by_key(|it| it.0).unwrap_or_default();
        for (depth, coarser) in levels.iter().enumerate().rev() {
            let ((level, split), mut sides) = (at(depth), coarser.project(&best.1));
            best = (self.refine(level, split, &mut sides), sides);
        }
        best
    }

    /// Moves the best neighbour to the first side, again and again, from a random vertex on.
    fn grow(&mut self, level: &Level, split: Split, random: &mut Stream) -> Vec<bool> {
        let mut sides = vec![true; level.size()];
        self.begin(level, split, &sides);
        let first = random.random_range(0..level.size().max(1) as u32) as usize;
        let mut seeds = (first..level.size()).chain(0..first);
        self.heaps[1].clear();
        while self.loads[0] < split.target
            && let Some(vertex) = self.best(1).or_else(|| seeds.find(|&vertex| sides[vertex]))
        {
            self.locked[vertex] = true;
            self.flip::<true>(level, vertex, &mut sides);
        }
        self.locked.fill(false);
        sides
    }

    fn refine(&mut self, level: &Level, split: Split, sides: &mut [bool]) -> Score {
        self.begin(level, split, sides);
        self.improve(level, split, sides)
    }

    fn begin(&mut self, level: &Level, split: Split, sides: &[bool]) {
        self.gains.clear();
        self.inner_gains.clear();
        self.locked.clear();
        self.locked.resize(level.size(), false);
        (self.loads, self.cost) = ([0; 2], 0);
        for (vertex, &side) in sides.iter().enumerate() {
            let (all, across) =
                level.edges(vertex).iter().fold((0, 0), |(all, across), &[other, weight]| {
                    (
                        all + i64::from(weight),
                        across + i64::from(weight * u32::from(sides[other as usize] != side)),
                    )
                });
            let pull = split.pulls.get(vertex).copied().unwrap_or(0);
            self.gains.push(UNIT * (2 * across - all) + if side { pull } else { -pull });
            self.inner_gains.push(-UNIT * all);
            self.loads[usize::from(side)] += level.weights[vertex];
            self.cost += UNIT / 2 * across + if side { pull } else { 0 };
        }
    }

    /// Each pass moves the best vertex again and again, uphill too, and then goes back to the best state.
    fn improve(&mut self, level: &Level, split: Split, sides: &mut [bool]) -> Score {
        let excess = |loads: [u64; 2]| {
            loads[0].saturating_sub(split.caps[0]) + loads[1].saturating_sub(split.caps[1])
        };
        let patience = (level.size() / 8).clamp(8, 100);
        let mut best = (excess(self.loads), self.cost);
        for _ in 0..MOST_PASSES {
            let (before, mut kept) = (best, 0);
            self.heaps.iter_mut().for_each(BinaryHeap::clear);
            for (vertex, &side) in sides.iter().enumerate() {
                let must_shed = self.loads[usize::from(side)] > split.caps[usize::from(side)];
                if self.gains[vertex] > self.inner_gains[vertex] || must_shed {
                    self.push(vertex, side);
                }
            }
            while self.moves.len() < kept + patience
                && let Some(vertex) = self.choose(level, split)
            {
                self.locked[vertex] = true;
                self.moves.push(vertex as u32);
                self.flip::<true>(level, vertex, sides);
                if (excess(self.loads), self.cost) <= best {
                    (best, kept) = ((excess(self.loads), self.cost), self.moves.len());
                }
            }
            while let Some(vertex) = self.moves.pop() {
                self.locked[vertex as usize] = false;
                if self.moves.len() >= kept {
                    self.flip::<false>(level, vertex as usize, sides);
                }
            }
            if best == before {
                break;
            }
        }
        best
    }

    /// A side that is too heavy must give. Otherwise a move that fits goes first, and then the best.
    #[inline]
    fn choose(&mut self, level: &Level, split: Split) -> Option<usize> {
        if let Some(heavy) = (0..2).find(|&side| self.loads[side] > split.caps[side]) {
            return self.best(heavy);
        }
        let offers = [self.best(0), self.best(1)];
        let rank = |side: usize| {
            offers[side].map(|vertex| {
                (
                    self.loads[1 - side] + level.weights[vertex] <= split.caps[1 - side],
                    self.gains[vertex],
                )
            })
        };
        offers[usize::from(rank(1) > rank(0))]
    }

    #[inline]
    fn best(&mut self, side: usize) -> Option<usize> {
        loop {
            let &(gain, tag) = self.heaps[side].peek()?;
            let vertex = tag as u32 as usize;
            if !self.locked[vertex] && self.gains[vertex] == gain {
                return Some(vertex);
            }
            self.heaps[side].pop();
        }
    }

    #[inline]
    fn push(&mut self, vertex: usize, side: bool) {
        self.pushed = self.pushed.wrapping_add(1);
        self.heaps[usize::from(side)]
            .push((self.gains[vertex], u64::from(self.pushed) << 32 | vertex as u64));
    }

    #[inline]
    fn flip<const QUEUES: bool>(&mut self, level: &Level, vertex: usize, sides: &mut [bool]) {
        let side = !sides[vertex];
        sides[vertex] = side;
        self.loads[usize::from(side)] += level.weights[vertex];
        self.loads[usize::from(!side)] -= level.weights[vertex];
        self.cost -= self.gains[vertex];
        self.gains[vertex] = -self.gains[vertex];
        for &[other, weight] in level.edges(vertex) {
            let other = other as usize;
            self.gains[other] +=
                2 * UNIT * i64::from(weight) * if sides[other] == side { -1 } else { 1 };
            if QUEUES && !self.locked[other] {
                self.push(other, sides[other]);
            }
        }
    }
}
