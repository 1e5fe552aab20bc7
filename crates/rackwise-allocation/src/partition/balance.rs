//! Brings every part under its cap, and gives every part a vertex.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use super::level::Level;
use super::metric::{Metric, Ties};
use super::refine::State;

/// Moves out of each overweight part the vertices that lose least for their weight. Returns whether all
/// caps hold afterwards.
pub(crate) fn shed<M: Metric>(level: &Level, metric: &M, caps: &[u64], state: &mut State) -> bool {
    let is_over = |state: &State, part: u32| state.loads[part as usize] > caps[part as usize];
    if !(0..caps.len() as u32).any(|part| is_over(state, part)) {
        return true;
    }
    let room =
        |state: &State, part: u32| caps[part as usize].saturating_sub(state.loads[part as usize]);
    let mut by_room: BTreeSet<_> =
        (0..caps.len() as u32).map(|part| (room(state, part), part)).collect();
    let mut ties = Ties::new(caps.len());
    let mut offer = |state: &State, roomiest: u32, vertex: usize| {
        let weight = Some(level.weights[vertex])
            .filter(|&weight| weight > 0 && is_over(state, state.parts[vertex]))?;
        ties.gather(level, vertex, |other| state.parts[other]);
        let fitting = ties
            .others()
            .iter()
            .copied()
            .chain([[roomiest, 0]])
            .filter(|tie| room(state, tie[0]) >= weight);
        let gains = ties.gains(metric);
        let (gain, to) = fitting.map(|tie| (gains(tie), tie[0])).max()?;
        Some((
            (gain as f64 * 1024.0 * (caps[to as usize] as f64 / weight as f64).min(1e6)) as i64,
            vertex as u32,
            to,
        ))
    };
    let roomiest = |by_room: &BTreeSet<(u64, u32)>| by_room.last().map_or(0, |it| it.1);
    let mut offers: BinaryHeap<_> =
        (0..level.size()).filter_map(|vertex| offer(state, roomiest(&by_room), vertex)).collect();
    while let Some((promised, vertex, _)) = offers.pop() {
        let vertex = vertex as usize;
        match offer(state, roomiest(&by_room), vertex) {
            None => {}
            Some(worse) if worse.0 < promised => offers.push(worse),
            Some((.., to)) => {
                let ends = [state.parts[vertex], to];
                ends.iter().for_each(|&part| _ = by_room.remove(&(room(state, part), part)));
                state.relocate(level, vertex, to);
                by_room.extend(ends.map(|part| (room(state, part), part)));
                let neighbors = level
                    .edges(vertex)
                    .iter()
                    .map(|edge| edge[0] as usize)
                    .filter(|&other| level.edges(other).len() < 100);
                offers
                    .extend(neighbors.filter_map(|other| offer(state, roomiest(&by_room), other)));
            }
        }
    }
    !(0..caps.len() as u32).any(|part| is_over(state, part))
}

/// For lumpy weights, where no single move helps: swaps vertices for lighter ones, and failing that
/// packs all anew, the heaviest first. Returns whether all caps hold afterwards.
pub(crate) fn repack(level: &Level, caps: &[u64], state: &mut State) -> bool {
    let mut by_weight: Vec<usize> = (0..level.size()).collect();
    by_weight.sort_by_key(|&vertex| Reverse(level.weights[vertex]));
    if trade(level, caps, state, &by_weight) {
        return true;
    }
    [false, true].into_iter().any(|tightest| {
        let mut by_room: BTreeSet<(i128, u32)> =
            caps.iter().map(|&cap| cap.into()).zip(0..).collect();
        for &vertex in &by_weight {
            let weight = i128::from(level.weights[vertex]);
            let snug = by_room.range((weight, 0)..).next().filter(|_| tightest);
            let Some(&(room, part)) = snug.or(by_room.last()) else { return false };
            by_room.remove(&(room, part));
            by_room.insert((room - weight, part));
            state.relocate(level, vertex, part);
        }
        trade(level, caps, state, &by_weight)
    })
}

/// Each swap lowers the total excess, or passes it on to a part that is then less overweight.
fn trade(level: &Level, caps: &[u64], state: &mut State, by_weight: &[usize]) -> bool {
    let mut steps: usize = 100_000_000;
    let excess = |state: &State, part: u32| {
        i128::from(state.loads[part as usize]) - i128::from(caps[part as usize])
    };
    loop {
        let mut has_swapped = false;
        for (place, &heavy) in by_weight.iter().enumerate() {
            let (from, over) = (state.parts[heavy], excess(state, state.parts[heavy]));
            let lighter = &by_weight[place..][by_weight[place..]
                .partition_point(|&it| level.weights[it] == level.weights[heavy])..];
            let helps = |light: &&usize| {
                steps = steps.saturating_sub(1);
                excess(state, state.parts[**light])
                    + i128::from(level.weights[heavy] - level.weights[**light])
                    < over
            };
            if over > 0
                && let Some(&light) = lighter.iter().find(helps)
            {
                state.relocate(level, heavy, state.parts[light]);
                state.relocate(level, light, from);
                has_swapped = true;
            }
            if steps == 0 {
                return false;
            }
        }
        if !has_swapped {
            return (0..caps.len() as u32).all(|part| excess(state, part) <= 0);
        }
    }
}

/// Gives each empty part the most loosely tied vertex that fits and leaves no other part empty.
pub(crate) fn fill_empty(level: &Level, caps: &[u64], state: &mut State) {
    let mut sizes = vec![0; caps.len()];
    state.parts.iter().for_each(|&part| sizes[part as usize] += 1);
    let mut empty: Vec<u32> =
        (0..caps.len() as u32).filter(|&part| sizes[part as usize] == 0).collect();
    if empty.is_empty() {
        return;
    }
    empty.sort_by_key(|&part| caps[part as usize]);
    let inside = |state: &State, vertex: usize| {
        level
            .edges(vertex)
            .iter()
            .filter(|edge| state.parts[edge[0] as usize] == state.parts[vertex])
            .map(|edge| edge[1])
            .sum::<u32>()
    };
    let mut loosest: BinaryHeap<_> =
        (0..level.size()).map(|vertex| Reverse((inside(state, vertex), vertex))).collect();
    while !empty.is_empty()
        && let Some(Reverse((_, vertex))) = loosest.pop()
    {
        let place = empty.partition_point(|&part| caps[part as usize] < level.weights[vertex]);
        if sizes[state.parts[vertex] as usize] > 1 && place < empty.len() {
            sizes[state.parts[vertex] as usize] -= 1;
            let last_alike = empty
                .partition_point(|&part| caps[part as usize] <= caps[empty[place] as usize])
                - 1;
            state.relocate(level, vertex, empty.remove(last_alike));
        }
    }
}
