//! What can go wrong, other than a fault in a text.

use crate::{MAX_TASKS, TaskId};
use rackwise_core::Invalid;

/// Why a formula or a simulation could not be worked out.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A parameter is out of range.
    #[error(transparent)]
    Parameters(#[from] Invalid),
    /// One task of a workload cannot run.
    #[error("task {} {cause}; {remedy}", u64::from(task.0) + 1)]
    Task {
        /// The task. The message counts from 1.
        task: TaskId,
        /// What is wrong with it, as the rest of a sentence.
        cause: &'static str,
        /// What to do about it.
        remedy: &'static str,
    },
    /// The workload would pass [`MAX_TASKS`].
    #[error(
        "the workload has more than the limit of {MAX_TASKS} flows and computations; use fewer"
    )]
    TooManyTasks,
}
