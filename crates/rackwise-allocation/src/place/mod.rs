//! Puts a graph's vertices on hosts with the least hop-bytes: edge weight times distance.

mod dual;
mod faces;
mod matrix;
mod regions;

use rackwise_core::{Hops, Progress, Refuse, Seed, Stream, Task};
use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};
use rayon::prelude::*;

pub use self::matrix::MAX_PLACED_HOSTS;
use self::matrix::{Matrix, NO_PATH};
use self::regions::Region;
use crate::partition::coarsen::{coarsen, contract};
use crate::partition::level::Level;
use crate::partition::metric::Metric;
use crate::partition::multilevel::{uncoarsen, within_caps};
use crate::partition::refine::{Schedule, State, anneal};
use crate::partition::{exact, no_packing, renumbered, swap};
use crate::{Caps, Error, Graph};

/// The most that a host may get.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Capacity {
    /// This share more than an equal part, as in [`Caps::equal`].
    Imbalance(f64),
    /// This weight.
    Slots(u64),
}

/// A graph's vertices on hosts.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Placement {
    /// Each vertex's host.
    pub hosts: Vec<u32>,
    /// The sum over the edges of weight times distance.
    pub hop_bytes: u128,
    /// The same in block order, which gives each host in turn its equal part or fills its slots.
    pub block_hop_bytes: u128,
    /// Whether block order is a valid placement. With unequal weights it may overload a host.
    pub block_keeps_cap: bool,
    /// The same with those places shuffled.
    pub random_hop_bytes: u128,
    /// The weight of the edges at each distance, from 0: as placed, and in block order.
    pub by_distance: Vec<[u64; 2]>,
    /// The most that a host may get.
    pub cap: u64,
    /// The hosts that could not be used, as they have no path to the largest group.
    pub cut_off: usize,
    /// Whether a search has shown that no placement is better.
    pub is_optimal: bool,
}

/// Places a graph on the hosts of any network. The result is never worse than block order, if that keeps
/// to the cap, and does not depend on the number of threads. Hosts may stay empty.
pub fn place<H: Hops + ?Sized>(
    graph: &Graph,
    network: &H,
    capacity: Capacity,
    seed: Seed,
    progress: &dyn Progress,
) -> Result<Placement, Error> {
    let (steps, usable, total) =
        (Task::new(progress, 3), matrix::connected(network)?, graph.total_weight());
    let (count, even) = (usable.len(), total.div_ceil(usable.len() as u64).max(1));
    let (cap, fill) = match capacity {
        Capacity::Imbalance(imbalance) => (Caps::equal(total, count, imbalance)?.0[0], even),
        Capacity::Slots(slots) => (slots, slots.max(1)),
    };
    Caps::exactly(vec![cap; count])?.check(graph)?;
    let (matrix, (level, order)) = rayon::join(
        || Matrix::new(network, usable, (total.div_ceil(fill) as usize).clamp(1, count)),
        || Level::of(graph),
    );
    let matrix = matrix?;
    let Caps(caps) = Caps::exactly(vec![cap; matrix.hosts.len()])?;
    steps.finish_step();

    let cost = |parts: &Vec<u32>| graph.cost(parts, |a, b| matrix.between(a, b));
    let blocks = [fill as f64, total as f64 / count as f64, cap as f64]
        .map(|size| in_blocks(graph, size, caps.len()));
    let fitting = blocks
        .iter()
        .filter(|parts| graph.loads(parts, caps.len()).iter().all(|&load| load <= cap));
    let (block, block_keeps_cap) =
        fitting.clone().next().map_or((&blocks[0], false), |block| (block, true));
    let found =
        heuristic(&level, &matrix, &caps, seed, &steps).map(|parts| renumbered(&order, &parts));
    let (parts, is_optimal) =
        exact::improve(graph, &matrix, &caps, fitting.cloned().chain(found).min_by_key(cost));
    let parts = parts.ok_or_else(|| no_packing(is_optimal))?;
    let by_distance = by_distance(graph, &matrix, [&parts, block]);
    let is_connected = by_distance.get(usize::from(NO_PATH)).is_none_or(|weights| weights[0] == 0);
    Error::unless(
        is_connected,
        "some of the hosts have no path between them",
        "give only hosts that all reach one another",
    )?;

    let mut shuffled = block.clone();
    shuffled.shuffle(&mut seed.child(9).stream());
    let hop_bytes = |which: usize| {
        (0..).zip(&by_distance).map(|(hops, weights)| hops * u128::from(weights[which])).sum()
    };
    Ok(Placement {
        hosts: parts.iter().map(|&part| matrix.hosts[part as usize]).collect(),
        hop_bytes: hop_bytes(0),
        block_hop_bytes: hop_bytes(1),
        block_keeps_cap,
        random_hop_bytes: cost(&shuffled),
        by_distance,
        cap,
        cut_off: network.host_count() - count,
        is_optimal: is_optimal && caps.len() == count,
    })
}

/// Each host in turn gets vertices of about this weight.
fn in_blocks(graph: &Graph, size: f64, hosts: usize) -> Vec<u32> {
    let host = |before: &mut u64, vertex| {
        let host = (*before as f64 / size + 1e-9) as usize;
        *before += graph.weight(vertex);
        Some(host.min(hosts - 1) as u32)
    };
    (0..graph.vertex_count()).scan(0, host).collect()
}

fn by_distance(graph: &Graph, matrix: &Matrix, placements: [&[u32]; 2]) -> Vec<[u64; 2]> {
    let mut sums = vec![[0; 2]];
    for vertex in 0..graph.vertex_count() {
        for (other, weight) in graph.edges(vertex).filter(|edge| edge.0 as usize > vertex) {
            for (which, parts) in placements.iter().enumerate() {
                let hops = matrix.between(parts[vertex], parts[other as usize]) as usize;
                sums.resize(sums.len().max(hops + 1), [0; 2]);
                sums[hops][which] += weight;
            }
        }
    }
    sums
}

fn heuristic(
    level: &Level,
    matrix: &Matrix,
    caps: &[u64],
    seed: Seed,
    steps: &Task,
) -> Option<Vec<u32>> {
    let (count, hosts) = (caps.len(), 0..caps.len() as u32);
    let goal = (20 * count).max(2000);
    let (levels, (regions, nearest)) = rayon::join(
        || coarsen(level, goal, &[], None),
        || {
            (
                Region::choices(matrix),
                hosts.clone().map(|host| matrix.nearest(host)).collect::<Vec<_>>(),
            )
        },
    );
    let near = |host: u32, random: &mut Stream| {
        nearest[host as usize].choose(random).copied().unwrap_or(host)
    };
    let (coarsest, schedule) =
        (levels.last().map_or(level, |it| &it.level), Schedule { rounds: 60, heat: 1.2 });

    let attempt = |number: usize| {
        let (random, all) =
            (&mut seed.child(number as u64).stream(), &regions[number % regions.len()]);
        let parts = dual::place(coarsest, matrix, all, &nearest, caps[0], random);
        // Whole hosts then swap what they have.
        let groups = contract(coarsest, parts, vec![1; count]);
        let moved = swap::anneal(
            &groups.level,
            matrix,
            &vec![1; count],
            hosts.clone().collect(),
            (100, 0.1),
            near,
            random,
        );
        let mut state = State::new(coarsest, groups.project(&moved), count);
        anneal(coarsest, matrix, caps, &mut state, Schedule { rounds: 3, heat: 0.0 }, random);
        (matrix.cost(coarsest, &state.parts), state.parts)
    };
    // A small graph can afford more attempts.
    let attempts = (50_000 / (coarsest.arcs + count * 10)).clamp(2, 16);
    let (_, parts) = (0..attempts).into_par_iter().map(attempt).min()?;
    steps.finish_step();

    let random = &mut seed.stream();
    let state = within_caps(
        level,
        matrix,
        caps,
        uncoarsen(level, levels, matrix, caps, parts, schedule, random),
        schedule,
        random,
    )?;
    Some(swap::polish(
        level,
        matrix,
        caps,
        state.parts,
        |host, random| if random.random() { host } else { near(host, random) },
        random,
    ))
}
