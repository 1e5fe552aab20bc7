//! What can go wrong, other than a protocol that fails.

use crate::{Id, MAX_CHECKED_NODES, MAX_EVENTS, MAX_IN_FLIGHT, MAX_NODES, Port, tolerable_faults};

/// Why an election could not be set up or run. A protocol that merely fails to elect gives a
/// [`Violation`](crate::Violation) instead.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says it all")]
pub enum Error {
    #[error("an election cannot have {0} nodes; use 1 to {MAX_NODES}")]
    NodeCount(usize),
    #[error("two nodes have the id {0}, and nothing could tell them apart; give each its own")]
    DuplicateId(Id),
    #[error(
        "{faults} faulty links at each of {nodes} nodes can cut the network into parts that never \
         hear of each other, so no protocol can be both safe and live; use at most {}",
        tolerable_faults(*nodes)
    )]
    TooManyFaults { nodes: usize, faults: usize },
    #[error("there is no node {0}; nodes count from 0")]
    NoSuchNode(usize),
    #[error("node {node} sent on port {port}, which it does not have; n nodes have ports 0 to n-2")]
    NoSuchPort { node: usize, port: Port },
    #[error(
        "a loss makes more than {faults} links of node {node} faulty; keep to the model's limit"
    )]
    FaultLimit { node: usize, faults: usize },
    #[error("no node wakes by itself; wake at least one")]
    NobodyWakes,
    #[error(
        "the adversary delivered or dropped other messages than were sent; hand each back once"
    )]
    Unaccounted,
    #[error("more than the limit of {MAX_IN_FLIGHT} messages are in flight; use fewer nodes")]
    TooManyInFlight,
    #[error("the trace has more than the limit of {MAX_EVENTS} events; use fewer nodes")]
    TraceTooLong,
    #[error(
        "{0} nodes have far too many runs to try them all; \
         use at most {MAX_CHECKED_NODES}, or the random adversary"
    )]
    TooLargeToCheck(usize),
    #[error(
        "event {event} of the trace handles a message that is not in flight; \
         replay it with the protocol, the nodes and the seed that made it"
    )]
    NotInFlight { event: usize },
}
