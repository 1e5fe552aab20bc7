//! The built-in protocols.
//!
//! | Protocol | Faulty links | Messages | Elects |
//! | --- | --- | --- | --- |
//! | [`Forwarding`] | yes | O(n³) | the greatest id, which alone learns it |
//! | [`NoForwarding`], [`SuppressorOnly`] | deadlock | | |
//! | [`Ballot`] | yes | 3.5 n(n-1) | some node |
//! | [`BallotMax`] | yes | 5.5 n(n-1) | the greatest id |
//! | [`AfekGafni`] | no | O(n log n) | some node |
//! | [`Flooding`] | no | n(n-1) | the greatest id |

pub mod afek_gafni;
pub mod ballot;
pub mod ballot_max;
pub mod flooding;
pub mod forwarding;

pub use afek_gafni::AfekGafni;
pub use ballot::Ballot;
pub use ballot_max::BallotMax;
pub use flooding::Flooding;
pub use forwarding::{Forwarding, NoForwarding, SuppressorOnly};

/// Adds a value to a sorted list, and returns whether it is new. Equal sets are then equal states,
/// in whatever order their members came.
fn insert<T: Ord>(set: &mut Vec<T>, value: T) -> bool {
    set.binary_search(&value).map_err(|place| set.insert(place, value)).is_err()
}
