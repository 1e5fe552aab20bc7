//! Hosts, tasks and measurements from the text of users' files, which are [`sheet`](rackwise_core::sheet)s.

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
