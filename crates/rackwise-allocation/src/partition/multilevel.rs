//! One pass down to a coarse graph and up again, refining at each level.

use rackwise_core::Stream;

use super::balance;
use super::coarsen::Coarser;
use super::level::Level;
use super::metric::Metric;
use super::refine::{Schedule, State, anneal};

/// Carries a partition of the coarsest of some `levels` up to the finest graph. Its caps hold unless
/// the weights are too lumpy for single moves.
pub(crate) fn uncoarsen<M: Metric>(
    finest: &Level,
    mut levels: Vec<Coarser>,
    metric: &M,
    caps: &[u64],
    parts: Vec<u32>,
    schedule: Schedule,
    random: &mut Stream,
) -> State {
    let mut state = State::new(levels.last().map_or(finest, |it| &it.level), parts, caps.len());
    let total = finest.total_weight();
    let mut refine = |level: &Level, caps: &[u64], state: &mut State| {
        balance::shed(level, metric, caps, state);
        // Where nearly all is boundary, as in a power-law graph, rounds cost much and gain little.
        let boundary = (0..level.size())
            .filter(|&vertex| state.on_boundary[vertex])
            .map(|vertex| level.edges(vertex).len());
        let affordable =
            schedule.rounds * (finest.arcs / 2 + 100_000) / boundary.sum::<usize>().max(1);
        anneal(
            level,
            metric,
            caps,
            state,
            Schedule { rounds: affordable.min(schedule.rounds), ..schedule },
            random,
        );
    };
    while let Some(coarser) = levels.pop() {
        // Coarse vertices need room to move, which is taken back as they get finer.
        let lump = total / coarser.level.size() as u64 / 2;
        refine(&coarser.level, &caps.iter().map(|cap| cap + lump).collect::<Vec<_>>(), &mut state);
        (state.parts, state.on_boundary) =
            (coarser.project(&state.parts), coarser.project(&state.on_boundary));
    }
    refine(finest, caps, &mut state);
    state
}

/// The same state with all caps holding, if a way is found.
pub(crate) fn within_caps<M: Metric>(
    level: &Level,
    metric: &M,
    caps: &[u64],
    mut state: State,
    schedule: Schedule,
    random: &mut Stream,
) -> Option<State> {
    if !balance::shed(level, metric, caps, &mut state) {
        balance::repack(level, caps, &mut state).then_some(())?;
        anneal(level, metric, caps, &mut state, schedule, random);
    }
    Some(state)
}
