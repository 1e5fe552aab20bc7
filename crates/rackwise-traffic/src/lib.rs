#![doc = include_str!("../README.md")]

mod checked;
mod error;
pub mod formulas;
pub mod lockstep;
mod networks;
pub mod read;
mod servers;
mod simulator;
mod workload;

pub use error::Error;
pub use networks::{Explicit, Star};
pub use rackwise_core::paths::{Channel, Hop, Path, Paths};
pub use rackwise_core::{Invalid, ParseError, Progress, Reading, Seed, Silent};
pub use servers::{Seat, Servers};
pub use simulator::{
    Bottleneck, Change, LinkState, Options, Run, Status, TaskResult, Timeline, simulate,
};
pub use workload::{
    Algorithm, Collective, Flow, Job, MAX_TASKS, Phase, Poisson, Sizes, Step, Task, TaskId,
    Transfer, Work, Workload,
};
