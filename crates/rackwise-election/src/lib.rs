#![doc = include_str!("../README.md")]

mod adversary;
mod campaign;
mod check;
mod error;
mod model;
mod protocol;
pub mod protocols;
pub mod read;
mod referee;
mod simulator;
pub mod theory;
mod trace;

pub use adversary::{
    Action, Adversary, Envelope, FaultShape, Faults, Order, Plan, Ranks, Schedule,
};
pub use campaign::{Campaign, costliest, trials};
pub use check::{Checked, MAX_CHECKED_NODES, Verdict, check};
pub use error::Error;
pub use model::{Election, MAX_NODES, tolerable_faults};
pub use protocol::{Id, Message, Outbox, Port, Protocol};
pub use rackwise_core::stats::Estimate;
pub use rackwise_core::{ParseError, Progress, Reading, Seed, Share, Silent, Stream};
pub use referee::Violation;
pub use simulator::{MAX_EVENTS, MAX_IN_FLIGHT, Outcome, run, simulate, trace};
pub use trace::{Event, EventKind, replay};
