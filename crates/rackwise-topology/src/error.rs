//! What can go wrong, other than a fault in a text.

use crate::{MAX_LINKS, MAX_NODES};
use rackwise_core::Invalid;

/// Why a network could not be built or analysed.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The network would pass [`MAX_NODES`].
    #[error("the network has more than the limit of {MAX_NODES} nodes; choose a smaller one")]
    TooManyNodes,
    /// The network would pass [`MAX_LINKS`].
    #[error("the network has more than the limit of {MAX_LINKS} links; choose a smaller one")]
    TooManyLinks,
    /// A name is empty or holds white space.
    #[error("`{0}` cannot name a node; use at least one character and no white space")]
    BadName(String),
    /// Two nodes have the same name.
    #[error("two nodes are named `{0}`; give each its own name")]
    DuplicateName(String),
    /// A link does not join two different nodes of its network.
    #[error("a link cannot join node {0} to node {1}; its ends must be two nodes of the network")]
    BadLink(usize, usize),
    /// A parameter is out of range.
    #[error(transparent)]
    Parameters(#[from] Invalid),
    /// Greedy routing was asked of a network without coordinates.
    #[error(
        "greedy routing steers by lattice coordinates, and this network has none; \
         use shortest routing, or a torus, mesh, ibt or small-world network"
    )]
    NoCoordinates,
    /// A routing rule chose a node that a message cannot move to.
    #[error("the routing rule sent a message from `{from}` to node {to}, which cannot take it")]
    BadHop {
        /// The name of the node that held the message.
        from: String,
        /// The index of the node chosen: no neighbour, or a host that does not relay.
        to: usize,
    },
    /// A pair of hosts has too many shortest paths for floating-point numbers.
    #[error(
        "two hosts are joined by more than 1e590 shortest paths, too many to split a message \
         over; use a network of smaller diameter, or another routing"
    )]
    TooManyPaths,
}
