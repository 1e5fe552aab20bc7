#![doc = include_str!("../README.md")]

mod error;
pub mod estimate;
pub mod fit;
mod host;
pub mod models;
mod peer;
pub mod policy;
mod random;
mod rates;
pub mod read;
mod simulator;
mod task;

pub use error::Error;
pub use host::{Host, MAX_CORES, MAX_HOSTS};
pub use peer::Peer;
pub use rackwise_core::{
    Distribution, Invalid, Joules, ParseError, Progress, Reading, Seconds, Seed, Silent, Ticket,
    Watts,
};
pub use random::{Cluster, Poisson};
pub use rates::Rates;
pub use simulator::{Crash, Energy, Finish, Interval, Options, Run, Usage, simulate};
pub use task::{MAX_TASKS, Task};
