#![doc = include_str!("../README.md")]

mod cascade;
mod distance;
mod diversity;
mod error;
mod fabric;
mod failure;
pub mod generate;
pub mod hostlist;
mod lattice;
mod network;
pub mod paths;
pub mod read;
pub mod routing;
mod search;
mod sweep;
pub mod weakness;
pub mod write;

pub use cascade::{Cascade, cascade};
pub use distance::{Distances, HostHops, distances, hops_to};
pub use diversity::median_shortest_paths;
pub use error::Error;
pub use fabric::{Leaf, leaves, tiers, usual_uplinks};
pub use failure::{Element, FailureOrder, Failures};
pub use lattice::{Lattice, MAX_DIMENSIONS};
pub use network::graph::{self, NodeData};
pub use network::{
    LinkId, LinkSpec, MAX_LINKS, MAX_NODES, Network, NetworkBuilder, NodeId, Port, Role,
};
pub use rackwise_core::paths::{Channel, Hop, Path, Paths};
pub use rackwise_core::stats::Estimate;
pub use rackwise_core::{
    Bandwidth, Hops, Invalid, ParseError, Progress, Reading, Seconds, Seed, Share, Silent,
};
pub use sweep::{Pick, Sweep, SweepPoint, Trial};
