#![doc = include_str!("../README.md")]

pub mod command;
mod error;
mod graph;
mod hostfile;
mod input;
mod list;
mod minutes;
mod network;
mod output;
pub mod report;
mod run;
mod scenario;
pub mod studies;
mod study;
mod sweep;
pub mod table;

pub use error::Error;
pub use graph::GraphSource;
pub use network::NetworkSource;
use output::OutputFolder;
pub use rackwise_allocation as allocation;
pub use rackwise_core as core;
pub use rackwise_election as election;
pub use rackwise_power as power;
pub use rackwise_topology as topology;
pub use rackwise_traffic as traffic;
pub use run::merge;
pub use scenario::{EXAMPLES, FORMAT_VERSION, Scenario, schema};
pub use study::{Context, Findings, Observer, Study, TableInfo};
pub use sweep::Shard;
