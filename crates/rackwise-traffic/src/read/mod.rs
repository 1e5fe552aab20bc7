//! Flows and their conditions from the text of users' files, which are [`sheet`](rackwise_core::sheet)s.

mod changes;
mod factors;
mod flows;
mod sizes;

pub use self::changes::changes;
pub use self::factors::{availability, efficiency};
pub use self::flows::flows;
pub use self::sizes::sizes;
