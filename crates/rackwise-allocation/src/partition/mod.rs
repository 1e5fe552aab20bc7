//! Splits a graph into parts of bounded weight with the least weight of edges between them.
//!
//! The graph is coarsened, split by recursive bisection, and refined at each level on the way back.

pub(crate) mod balance;
pub(crate) mod bisect;
mod caps;
pub(crate) mod coarsen;
pub(crate) mod exact;
pub(crate) mod level;
pub(crate) mod metric;
pub(crate) mod multilevel;
mod passes;
pub(crate) mod recursive;
pub(crate) mod refine;
pub(crate) mod swap;

use rackwise_core::{Progress, Seed};

pub use self::caps::Caps;
pub(crate) use self::caps::no_packing;
use self::level::Level;
use self::metric::Cut;
use crate::{Error, Graph};

/// How much time to spend.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Effort {
    /// One pass.
    #[default]
    Fast,
    /// Several longer ones, which are then combined.
    Strong,
}

/// A graph's vertices in parts.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Partition {
    /// Each vertex's part, from 0.
    pub parts: Vec<u32>,
    /// Each part's weight.
    pub loads: Vec<u64>,
    /// The weight of the edges between parts.
    pub cut: u64,
    /// Whether a search has shown that no partition cuts less.
    pub is_optimal: bool,
}

/// Splits a graph into a part for each of the `caps`. Every cap holds, and no part is empty while a
/// vertex can be spared for it. The result depends on the seed, and not on the number of threads.
///
/// It takes time about in proportion to the edges. Graphs of up to about 16 vertices are solved exactly.
pub fn partition(
    graph: &Graph,
    caps: &Caps,
    effort: Effort,
    seed: Seed,
    progress: &dyn Progress,
) -> Result<Partition, Error> {
    caps.check(graph)?;
    let (level, order) = Level::of(graph);
    let found = passes::partition(&level, &caps.0, effort, seed, progress)
        .map(|parts| renumbered(&order, &parts));
    let (parts, is_optimal) = exact::improve(graph, &Cut, &caps.0, found);
    let parts = parts.ok_or_else(|| no_packing(is_optimal))?;
    Ok(Partition {
        loads: graph.loads(&parts, caps.0.len()),
        cut: graph.cut(&parts),
        parts,
        is_optimal,
    })
}

/// Values by a level's vertices, put back into the graph's `order`.
pub(crate) fn renumbered(order: &[u32], values: &[u32]) -> Vec<u32> {
    let mut original = vec![0; order.len()];
    order.iter().zip(values).for_each(|(&vertex, &value)| original[vertex as usize] = value);
    original
}
