#![doc = include_str!("../README.md")]

mod cluster;
mod engine;
mod error;
pub mod graph;
mod job;
pub mod local;
pub mod orphans;
mod partition;
mod place;
pub mod policy;
pub mod read;

pub use cluster::{Cluster, MAX_CORES, MAX_HOSTS, MAX_POOLS, Machine, Pool};
pub use engine::{Costs, JobTimes, Options, Owner, Percentiles, Run, Span, simulate};
pub use error::Error;
pub use graph::Graph;
pub use job::{Job, Needs, Poisson};
pub use partition::{Caps, Effort, Partition, partition};
pub use place::{Capacity, MAX_PLACED_HOSTS, Placement, place};
pub use rackwise_core::elect::{Appoint, Elect, Elected};
pub use rackwise_core::stats::Estimate;
pub use rackwise_core::{
    Distribution, Hops, Invalid, ParseError, Progress, Reading, Seed, Silent, Stream,
};
