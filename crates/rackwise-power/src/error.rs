//! What can go wrong, other than a fault in a text.

use rackwise_core::Invalid;

/// Why a host, a policy or a simulation could not be set up.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A parameter is out of range.
    #[error(transparent)]
    Parameters(#[from] Invalid),
    /// One task cannot run.
    #[error("task {} {cause}; {remedy}", task + 1)]
    Task {
        /// Its place in the list. The message counts from 1.
        task: usize,
        /// What is wrong with it, as the rest of a sentence.
        cause: &'static str,
        /// What to do about it.
        remedy: &'static str,
    },
}
