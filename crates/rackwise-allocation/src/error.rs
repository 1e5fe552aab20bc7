//! What can go wrong, other than a fault in a text.

use rackwise_core::Invalid;

/// Why a simulation, a partition or a placement could not be made.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A parameter is out of range.
    #[error(transparent)]
    Parameters(#[from] Invalid),
    /// An edge of a graph is not as it should be.
    #[error(
        "vertex {vertex} lists {neighbor}, {fault}; list each edge once from each of its two ends"
    )]
    Edge {
        /// The vertex that lists it.
        vertex: u32,
        /// Its other end.
        neighbor: u32,
        /// What is wrong, as the rest of a sentence.
        fault: &'static str,
    },
    /// One job cannot run.
    #[error("job {} {cause}; {remedy}", job + 1)]
    Job {
        /// Its place in the order of arrival. The message counts from 1.
        job: usize,
        /// What is wrong with it, as the rest of a sentence.
        cause: &'static str,
        /// What to do about it.
        remedy: &'static str,
    },
}
