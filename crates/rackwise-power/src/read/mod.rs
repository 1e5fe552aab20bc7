//! Readers of [`sheet`](rackwise_core::sheet)s. Each returns its value with notes on what it left out.

mod hosts;
mod measurements;
mod rates;
mod servers;
mod tasks;

pub use self::hosts::{SleepSettings, hosts};
pub use self::measurements::{Measurements, measurements};
pub use self::rates::{carbon, prices};
pub use self::servers::{Server, find_server, servers};
pub use self::tasks::tasks;

/// A value with sentences for the user about what its reader left out.
pub type Reading<T> = Result<(T, Vec<String>), rackwise_core::ParseError>;
