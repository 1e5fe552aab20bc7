#![doc = include_str!("../README.md")]

mod cluster;
mod engine;
mod error;
mod job;
pub mod local;
pub mod orphans;
pub mod policy;
pub mod read;

pub use cluster::{Cluster, MAX_HOSTS, Machine, Pool};
pub use engine::{Costs, JobTimes, Options, Owner, Percentiles, Run, Span, simulate};
pub use error::Error;
pub use job::{Job, Needs, Poisson};
pub use rackwise_core::elect::{Appoint, Elect, Elected};
pub use rackwise_core::{Distribution, ParseError, Progress, Seed, Silent};
