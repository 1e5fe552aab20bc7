//! What each effort does with the multilevel passes.

use rackwise_core::{Progress, Seed, Stream, Task};

use super::coarsen::{Coarser, coarsen};
use super::level::Level;
use super::metric::{Cut, Metric};
use super::multilevel::{uncoarsen, within_caps};
use super::refine::{Schedule, State};
use super::{Effort, balance, recursive, swap};

/// The first partition is made on a graph of so many vertices for each part, and at least so many.
const VERTICES_FOR_A_PART: usize = 30;
const FEWEST_VERTICES: usize = 2000;
const GENERATIONS: u64 = 2;

/// Each vertex's part, unless no way is found to keep the caps.
pub(super) fn partition(
    level: &Level,
    caps: &[u64],
    effort: Effort,
    seed: Seed,
    progress: &dyn Progress,
) -> Option<Vec<u32>> {
    let goal = (VERTICES_FOR_A_PART * caps.len()).max(FEWEST_VERTICES);
    let mut state = match effort {
        _ if caps.len() == 1 => return Some(vec![0; level.size()]),
        Effort::Fast => {
            Passes { level, caps, goal, tries: 4, schedule: Schedule { rounds: 15, heat: 0.4 } }
                .fresh(seed, false)?
        }
        Effort::Strong => {
            Passes { level, caps, goal, tries: 10, schedule: Schedule { rounds: 70, heat: 0.7 } }
                .evolved(seed, progress)?
        }
    };
    balance::fill_empty(level, caps, &mut state);
    Some(swap::polish(level, &Cut, caps, state.parts, |part, _| part, &mut seed.stream()))
}

struct Passes<'a> {
    level: &'a Level,
    caps: &'a [u64],
    goal: usize,
    tries: usize,
    schedule: Schedule,
}

impl Passes<'_> {
    /// Unless it `varies`, coarsening follows the graph's order, which keeps a regular grid regular.
    fn fresh(&self, seed: Seed, varies: bool) -> Option<State> {
        let random = &mut seed.stream();
        let levels = coarsen(self.level, self.goal, &[], varies.then_some(random));
        let coarsest = levels.last().map_or(self.level, |it| &it.level);
        let parts = recursive::partition(coarsest, self.caps, self.tries, seed.child(0));
        self.refined(levels, parts, random)
    }

    /// A pass that starts from one partition, and merges no vertices that it or the other keeps apart. So
    /// it can take over the other's boundaries in large steps.
    fn combined(&self, [best, other]: [&State; 2], seed: Seed) -> Option<State> {
        let random = &mut seed.stream();
        let groups: Vec<u64> = best
            .parts
            .iter()
            .zip(&other.parts)
            .map(|(&a, &b)| u64::from(a) << 32 | u64::from(b))
            .collect();
        let levels = coarsen(self.level, self.goal / 4, &groups, Some(random));
        let parts =
            levels.iter().fold(best.parts.clone(), |parts, coarser| coarser.restrict(&parts));
        self.refined(levels, parts, random)
    }

    /// Each generation makes two partitions at once, and the best two so far are the next one's parents.
    fn evolved(&self, seed: Seed, progress: &dyn Progress) -> Option<State> {
        let (steps, mut pool) =
            (Task::new(progress, GENERATIONS as usize + 1), Vec::<(u64, State)>::new());
        for generation in 0..=GENERATIONS {
            let child = |number: u64| {
                let seed = seed.child(2 * generation + number);
                let state = match pool.first().zip(pool.last()) {
                    Some((best, other)) => self.combined([&best.1, &other.1], seed)?,
                    None => self.fresh(seed, number > 0)?,
                };
                Some((Cut.cost(self.level, &state.parts), state))
            };
            let children = rayon::join(|| child(0), || child(1));
            pool.extend(children.0.into_iter().chain(children.1));
            pool.sort_by_key(|it| it.0);
            pool.truncate(2);
            steps.finish_step();
        }
        pool.into_iter().next().map(|best| best.1)
    }

    fn refined(&self, levels: Vec<Coarser>, parts: Vec<u32>, random: &mut Stream) -> Option<State> {
        let Self { level, caps, schedule, .. } = *self;
        within_caps(
            level,
            &Cut,
            caps,
            uncoarsen(level, levels, &Cut, caps, parts, schedule, random),
            schedule,
            random,
        )
    }
}
