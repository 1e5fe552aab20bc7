//! Overloaded nodes fail, their traffic moves, and more nodes are overloaded.

use rackwise_core::{Progress, Task};

use crate::routing::Loads;
use crate::{Error, Failures, Network};

/// How a cascade of overloads ran and where it ended.
#[derive(Debug, Clone)]
pub struct Cascade {
    /// The number of nodes that failed in each round. Empty if none was overloaded.
    pub rounds: Vec<usize>,
    /// The network that is left.
    pub network: Network,
    /// Its loads.
    pub loads: Loads,
    /// Whether none of them is above the capacity. If not, the cascade ran out of rounds.
    pub settled: bool,
}

impl Cascade {
    /// The number of nodes that failed from overload.
    pub fn overloaded(&self) -> usize {
        self.rounds.iter().sum()
    }
}

/// Starting from a network and its `loads`, removes every node whose load exceeds `capacity`,
/// calls `route` on what is left, and repeats until no load does or `max_rounds` are over.
///
/// ```
/// use rackwise_topology::routing::{Rule, Traffic};
/// use rackwise_topology::{Lattice, Network, Progress, Silent, cascade, generate};
///
/// // The middle of a line of five relays 8 messages, and its neighbours 6.
/// let line = generate::grid(Lattice::mesh(&[5])?)?;
/// let route = |network: &Network, progress: &dyn Progress| {
///     Rule::Shortest.route(network, Traffic::ALL_PAIRS, progress)
/// };
/// let end = cascade(&line, route(&line, &Silent)?, 7.0, usize::MAX, route, &Silent)?;
/// assert_eq!(end.rounds, [1]);
/// # Ok::<(), rackwise_topology::Error>(())
/// ```
pub fn cascade(
    network: &Network,
    loads: Loads,
    capacity: f64,
    max_rounds: usize,
    route: impl Fn(&Network, &dyn Progress) -> Result<Loads, Error>,
    progress: &dyn Progress,
) -> Result<Cascade, Error> {
    // Loads that split messages carry rounding errors, which must not tip a node at capacity over.
    let limit = capacity * (1.0 + 1e-12);
    // The number of rounds is unknown beforehand, so the progress is a guess.
    let task = Task::new(progress, max_rounds.min(20));
    let mut state = Cascade { rounds: Vec::new(), network: network.clone(), loads, settled: false };
    loop {
        let loaded = state.network.nodes().zip(state.loads.nodes());
        let nodes: Vec<_> = loaded.filter(|&(_, &load)| load > limit).map(|(n, _)| n).collect();
        state.settled = nodes.is_empty();
        if state.settled || state.rounds.len() == max_rounds {
            return Ok(state);
        }
        state.rounds.push(nodes.len());
        state.network = state.network.without(&Failures { nodes, links: Vec::new() });
        state.loads = route(&state.network, &task.step())?;
    }
}
