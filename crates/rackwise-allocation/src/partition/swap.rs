//! Annealing by swaps, for parts so full or so small that no vertex can move alone.

use rackwise_core::{Stream, exponential};
use rand::RngExt;

use super::level::Level;
use super::metric::Metric;

/// The same as [`anneal`], if the parts are small enough to gain by it, for a time that is bounded.
pub(crate) fn polish<M: Metric>(
    level: &Level,
    metric: &M,
    caps: &[u64],
    parts: Vec<u32>,
    near: impl Fn(u32, &mut Stream) -> u32,
    random: &mut Stream,
) -> Vec<u32> {
    let offers = (1_000_000 / (level.arcs + level.size())).min(300);
    if level.size() > 32 * caps.len() || offers < 5 {
        parts
    } else {
        anneal(level, metric, caps, parts, (offers, 0.15), near, random)
    }
}

/// Makes so many `offers` for each vertex, and returns the better of the start and the end.
///
/// An offer takes a vertex to the part of a neighbour, or to one `near` that. If it does not fit, a random
/// vertex there takes its place.
pub(crate) fn anneal<M: Metric>(
    level: &Level,
    metric: &M,
    caps: &[u64],
    start: Vec<u32>,
    (offers, heat): (usize, f64),
    near: impl Fn(u32, &mut Stream) -> u32,
    random: &mut Stream,
) -> Vec<u32> {
    let (mut parts, mut loads, mut members) =
        (start.clone(), level.loads(&start, caps.len()), vec![Vec::new(); caps.len()]);
    parts.iter().enumerate().for_each(|(vertex, &part)| members[part as usize].push(vertex));
    let loss = |parts: &[u32], vertex: usize, to: u32| {
        let change = |&[other, weight]: &[u32; 2]| {
            let there = parts[other as usize];
            i64::from(weight)
                * (i64::from(metric.between(to, there))
                    - i64::from(metric.between(parts[vertex], there)))
        };
        level.edges(vertex).iter().map(change).sum::<i64>()
    };
    let unit = metric.cost(level, &parts) as f64 / level.size() as f64;
    let pick = |count: usize, random: &mut Stream| random.random_range(0..count as u32) as usize;
    let mut change = 0;
    for round in 0..offers {
        let temperature = heat * unit * (1.0 - 1.1 * round as f64 / offers as f64).max(0.0);
        for vertex in (0..level.size()).filter(|&vertex| !level.edges(vertex).is_empty()) {
            let (from, edges) = (parts[vertex], level.edges(vertex));
            let to = near(parts[edges[pick(edges.len(), random)][0] as usize], random);
            let (here, there) = (from as usize, to as usize);
            if to == from {
                continue;
            }
            let moves_alone = loads[there] + level.weights[vertex] <= caps[there]
                && (members[here].len() > 1 || !M::IS_CUT);
            let place = (!moves_alone && !members[there].is_empty())
                .then(|| pick(members[there].len(), random));
            let other = place.map(|place| members[there][place]);
            let [out, back] =
                [level.weights[vertex], other.map_or(0, |other| level.weights[other])];
            if loads[there] + out - back > caps[there] || loads[here] + back - out > caps[here] {
                continue;
            }
            let mut lost = loss(&parts, vertex, to);
            parts[vertex] = to;
            lost += other.map_or(0, |other| loss(&parts, other, from));
            if lost > 0
                && (lost as f64 > 8.0 * temperature
                    || lost as f64 > temperature * exponential(random))
            {
                parts[vertex] = from;
                continue;
            }
            (loads[here], loads[there], change) =
                (loads[here] + back - out, loads[there] + out - back, change + lost);
            members[here].retain(|&it| it != vertex);
            if let Some(other) = place.map(|place| members[there].swap_remove(place)) {
                parts[other] = from;
                members[here].push(other);
            }
            members[there].push(vertex);
        }
    }
    if change < 0 { parts } else { start }
}
