#![doc = include_str!("../README.md")]

mod distribution;
pub mod elect;
mod event_queue;
mod hops;
mod invalid;
mod keyed_queue;
mod parse;
pub mod paths;
mod processor_sharing;
mod progress;
mod random;
pub mod sheet;
pub mod stats;
mod units;

pub use distribution::{Distribution, exponential};
pub use event_queue::EventQueue;
pub use hops::Hops;
pub use invalid::{Invalid, Refuse};
pub use keyed_queue::KeyedQueue;
pub use parse::{MAX_NAME_BYTES, ParseError, Reading, cause_and_remedy, closest, suggest};
pub use processor_sharing::{ProcessorSharing, Ticket};
pub use progress::{Progress, Silent, Task};
pub use random::{Seed, Stream};
pub use units::{Bandwidth, Bytes, Joules, Number, Seconds, Share, UnitError, Watts, split_number};
