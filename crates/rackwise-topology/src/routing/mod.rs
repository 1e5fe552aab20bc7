//! Routing rules, and the load that all-to-all traffic puts on each node under them.
//!
//! Every host sends one message to every other. A node's load counts the messages that enter it
//! on the way to somewhere else, lost ones included.
//!
//! ```
//! use rackwise_topology::routing::{Greedy, LookAhead, Traffic, route};
//! use rackwise_topology::{Lattice, Silent, generate};
//!
//! let network = generate::ibt(Lattice::torus(&[128, 128])?, &[8, 32], 2)?;
//! let loads = route(&Greedy::new(&network, LookAhead::Two)?, Traffic::ALL_PAIRS, &Silent)?;
//! assert_eq!(loads.forwarding_index(), 163_735.0);
//! assert_eq!(loads.lost_share(), Some(0.0));
//! # Ok::<(), rackwise_topology::Error>(())
//! ```

mod greedy;
mod loads;
mod shortest;
mod traffic;

pub use greedy::{Detour, Greedy, GreedyNoReturn, LookAhead};
pub use loads::{Loads, Tally};
use rackwise_core::Progress;
pub use shortest::Shortest;
pub use traffic::{Sample, Traffic, route};

use crate::{Error, Network, NodeId};

/// A way to get messages through one network. Only the choice of the next hop is required.
///
/// ```
/// use rackwise_topology::routing::{Message, Routing, Traffic, route};
/// use rackwise_topology::{Lattice, Network, NodeId, Silent, generate};
///
/// /// Goes round a ring in one direction only.
/// struct Clockwise(Network);
///
/// impl Routing for Clockwise {
///     type Memory = ();
///
///     fn network(&self) -> &Network {
///         &self.0
///     }
///
///     fn next_hop(&self, message: &Message, _: &mut ()) -> Option<NodeId> {
///         self.0.neighbors(message.here).next()
///     }
/// }
///
/// let ring = generate::grid(Lattice::torus(&[10])?)?;
/// assert_eq!(route(&Clockwise(ring), Traffic::ALL_PAIRS, &Silent)?.mean_hops(), Some(5.0));
/// # Ok::<(), rackwise_topology::Error>(())
/// ```
pub trait Routing: Sync {
    /// What a message remembers on its way. Each starts with the default.
    type Memory: Default;

    /// The network that this rule routes in.
    fn network(&self) -> &Network;

    /// The neighbour that the message moves to, or `None` to lose it. Of parallel links it takes
    /// the first.
    fn next_hop(&self, message: &Message, memory: &mut Self::Memory) -> Option<NodeId>;

    /// A message that has made this many hops without arriving is lost. The default lets it cross
    /// every link both ways, and stops a rule that goes round in circles.
    fn hop_limit(&self) -> u32 {
        2 * self.network().link_count() as u32
    }

    /// All hosts, in the groups that [`route_to`](Self::route_to) handles best.
    fn batches(&self) -> Vec<Vec<NodeId>> {
        let hosts: Vec<NodeId> = self.network().hosts().collect();
        hosts.chunks(16).map(<[NodeId]>::to_vec).collect()
    }

    /// Tallies one message from every other host to each of the `targets`.
    ///
    /// This walks each message. A rule overrides it to get the same result faster.
    fn route_to(&self, targets: &[NodeId], tally: &mut Tally) -> Result<(), Error> {
        for &target in targets {
            for source in self.network().hosts().filter(|&source| source != target) {
                self.walk(source, target, tally)?;
            }
        }
        Ok(())
    }

    /// Tallies one message, hop by hop.
    fn walk(&self, source: NodeId, target: NodeId, tally: &mut Tally) -> Result<(), Error> {
        let (network, limit) = (self.network(), self.hop_limit());
        let mut message = Message { source, target, here: source, previous: None, hops: 0 };
        let mut memory = Self::Memory::default();
        while message.here != target && message.hops < limit {
            let Some(next) = self.next_hop(&message, &mut memory) else { break };
            let here = message.here;
            if network.link_between(here, next).is_none()
                || (next != target && !network.relays(next))
            {
                return Err(Error::BadHop { from: network.name(here).into(), to: next.index() });
            }
            tally.hop(network, [here, next], target, 1.0);
            message =
                Message { here: next, previous: Some(here), hops: message.hops + 1, ..message };
        }
        if message.here == target {
            tally.deliver(1.0, message.hops.into())
        } else {
            tally.lose(1.0)
        }
        Ok(())
    }

    /// Whether one message costs about as much as all messages to its target, so that a
    /// [`Sample`] should hold whole targets.
    fn samples_by_target(&self) -> bool {
        false
    }

    /// Whether moving source and target by the same offset in an intact lattice moves the route
    /// by that offset too. A few targets then stand for all.
    fn is_translation_invariant(&self) -> bool {
        false
    }
}

/// A message on its way.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Message {
    /// The host that sent it.
    pub source: NodeId,
    /// The host that it is for.
    pub target: NodeId,
    /// The node that holds it now.
    pub here: NodeId,
    /// The node that it has just left.
    pub previous: Option<NodeId>,
    /// The number of links that it has crossed.
    pub hops: u32,
}

/// A built-in rule that is not yet tied to a network, for sweeps and cascades.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Rule {
    /// See [`Shortest`].
    Shortest,
    /// See [`Greedy`].
    Greedy(LookAhead),
    /// See [`GreedyNoReturn`]. The number is the hop limit.
    GreedyNoReturn(LookAhead, Option<u32>),
}

impl Rule {
    /// Calls [`route`] with this rule on `network`.
    pub fn route(
        self,
        network: &Network,
        traffic: Traffic,
        progress: &dyn Progress,
    ) -> Result<Loads, Error> {
        match self {
            Self::Shortest => route(&Shortest::new(network), traffic, progress),
            Self::Greedy(levels) => route(&Greedy::new(network, levels)?, traffic, progress),
            Self::GreedyNoReturn(levels, hop_limit) => {
                route(&GreedyNoReturn::new(network, levels, hop_limit)?, traffic, progress)
            }
        }
    }
}
