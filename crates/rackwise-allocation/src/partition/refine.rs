//! Improves a partition by annealing its boundary.
//!
//! Each round offers each promising vertex its best move. Moves that gain nothing are taken too, and in
//! the early rounds some that lose a little, so a boundary drifts until it finds a better place.

use rackwise_core::{Stream, exponential};

use super::level::Level;
use super::metric::{Metric, Ties};

/// The share of the rounds over which the heat falls to nothing.
const WARM_SHARE: f32 = 0.8;
/// A vertex whose best move loses more than so many temperatures rests until a neighbour moves.
const REACH: f32 = 3.0;
/// How strongly vertices lean to emptier parts, which keeps parts from jamming against their caps.
const PRESSURE: f32 = 0.5;

/// A partition of one level.
pub(crate) struct State {
    pub(crate) parts: Vec<u32>,
    pub(crate) loads: Vec<u64>,
    /// False only for vertices whose neighbours are all in their own part.
    pub(crate) on_boundary: Vec<bool>,
}

impl State {
    pub(crate) fn new(level: &Level, parts: Vec<u32>, count: usize) -> Self {
        Self { loads: level.loads(&parts, count), on_boundary: vec![true; parts.len()], parts }
    }

    #[inline]
    pub(crate) fn relocate(&mut self, level: &Level, vertex: usize, to: u32) {
        let from = std::mem::replace(&mut self.parts[vertex], to);
        self.loads[from as usize] -= level.weights[vertex];
        self.loads[to as usize] += level.weights[vertex];
        self.on_boundary[vertex] = true;
        level.edges(vertex).iter().for_each(|edge| self.on_boundary[edge[0] as usize] = true);
    }
}

/// How long and how hot.
#[derive(Clone, Copy)]
pub(crate) struct Schedule {
    pub(crate) rounds: usize,
    /// The mean loss that the first round accepts, in sixths of the weight of the vertex's edges.
    pub(crate) heat: f32,
}

/// No move takes a part past its cap, or empties one.
pub(crate) fn anneal<M: Metric>(
    level: &Level,
    metric: &M,
    caps: &[u64],
    state: &mut State,
    schedule: Schedule,
    random: &mut Stream,
) {
    let mut is_due = std::mem::replace(&mut state.on_boundary, vec![false; level.size()]);
    let mut active: Vec<u32> = (0..).zip(&is_due).filter(|it| *it.1).map(|it| it.0).collect();
    let (mut next, mut ties) = (Vec::new(), Ties::new(caps.len()));
    let total = state.loads.iter().sum::<u64>() as f32;
    let spare =
        (caps.iter().map(|&cap| cap as f32).sum::<f32>() - total).max(0.0) / caps.len() as f32;
    let mean_weight = total.max(1.0) / level.size() as f32;
    for round in 0..schedule.rounds {
        let warmth = (1.0 - round as f32 / (schedule.rounds as f32 * WARM_SHARE)).max(0.0);
        let pressure = PRESSURE * (warmth + 0.05) / spare.max(2.0 * mean_weight) / mean_weight;
        for vertex in active.drain(..).map(|vertex| vertex as usize) {
            ties.gather(level, vertex, |other| state.parts[other]);
            (is_due[vertex], state.on_boundary[vertex]) = (false, !ties.others().is_empty());
            if ties.others().is_empty() {
                continue;
            }
            let (from, weight) = (state.parts[vertex] as usize, level.weights[vertex]);
            let strength =
                (ties.inside() + ties.others().iter().map(|tie| tie[1]).sum::<u32>()) as f32;
            let unit = strength / (level.edges(vertex).len() as f32 / 4.0).max(6.0);
            let room = |part: usize| caps[part] as i64 - state.loads[part] as i64;
            let (mut best, mut hope) = ((f32::MIN, u32::MAX), f32::MIN);
            let gains = ties.gains(metric);
            for tie in ties.candidates::<M>() {
                let relief = ((room(tie[0] as usize) - weight as i64).saturating_sub(room(from))
                    as f32)
                    .max(-4.0 * spare)
                    .min(4.0 * spare);
                let gain = gains(tie) as f32 + unit * pressure * relief * weight as i64 as f32;
                hope = hope.max(gain);
                if gain > best.0 && room(tie[0] as usize) >= weight as i64 {
                    best = (gain, tie[0]);
                }
            }
            if hope < -(REACH * schedule.heat * warmth + 0.2) * unit {
                continue;
            }
            is_due[vertex] = true;
            next.push(vertex as u32);
            // Even cold, moves that gain nothing are taken, up to the last round.
            let temperature = unit
                * (schedule.heat * warmth + if round + 1 < schedule.rounds { 0.02 } else { 0.0 });
            if best.0 + temperature * exponential(random) as f32 > 0.0 && state.loads[from] > weight
            {
                state.relocate(level, vertex, best.1);
                let left_behind = level
                    .edges(vertex)
                    .iter()
                    .map(|edge| edge[0])
                    .filter(|&other| state.parts[other as usize] != best.1);
                next.extend(
                    left_behind
                        .filter(|&other| !std::mem::replace(&mut is_due[other as usize], true)),
                );
            }
        }
        std::mem::swap(&mut active, &mut next);
    }
}
