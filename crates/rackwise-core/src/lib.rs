//! What the rackwise crates share: quantities with units, seeded random streams, statistics,
//! a reader of tables, errors that point into a text, the parts of an event-driven simulator, and a
//! way to report progress.
//!
//! ```
//! use rackwise_core::{Bandwidth, Share, stats::Estimate};
//!
//! let rate: Bandwidth = "100 Gbit/s".parse()?;
//! assert_eq!(rate.bytes_per_second(), 12.5e9);
//! assert_eq!("5%".parse::<Share>()?.of(200), 10);
//!
//! let hops = Estimate::of(&[10.2, 10.4, 10.3]).expect("three trials");
//! assert!(hops.low() < 10.3 && 10.3 < hops.high());
//! # Ok::<(), rackwise_core::UnitError>(())
//! ```

mod distribution;
pub mod elect;
mod event_queue;
mod hops;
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
pub use keyed_queue::KeyedQueue;
pub use parse::{ParseError, cause_and_remedy, closest};
pub use processor_sharing::{ProcessorSharing, Ticket};
pub use progress::{Progress, Silent, Task};
pub use random::{Seed, Stream};
pub use units::{Bandwidth, Bytes, Joules, Number, Seconds, Share, UnitError, Watts, split_number};
