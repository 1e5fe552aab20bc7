//! What can go wrong, other than a fault in a text.

use crate::{MAX_TASKS, TaskId};

/// Why a formula or a simulation could not be worked out.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A parameter is out of range.
    #[error("{cause}; {remedy}")]
    Parameters {
        /// What is wrong.
        cause: String,
        /// What to use instead.
        remedy: String,
    },
    /// One task of a workload cannot run.
    #[error("task {} {cause}; {remedy}", task.0)]
    Task {
        /// The task.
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

impl Error {
    pub(crate) fn parameters(cause: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self::Parameters { cause: cause.into(), remedy: remedy.into() }
    }

    /// Fails unless `valid`, saying that `what` is out of range and should be `range`.
    pub(crate) fn unless(valid: bool, what: &str, range: &str) -> Result<(), Self> {
        if valid {
            Ok(())
        } else {
            Err(Self::parameters(format!("{what} is out of range"), format!("give {range}")))
        }
    }
}
