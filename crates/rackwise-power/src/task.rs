//! A piece of work that a client wants done.

/// The most tasks in a run.
pub const MAX_TASKS: usize = 50_000_000;

/// A piece of work that a client wants done. Any replica's answer will do.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Task {
    /// When the client has it, in seconds.
    pub arrival: f64,
    /// In the unit of the hosts' speeds.
    pub work: f64,
    /// The seconds after its arrival within which the client wants the answer; infinite for none.
    pub deadline: f64,
    /// Where the `pinned` policy sends it.
    pub host: Option<u32>,
    /// Whose it is, from 0.
    pub client: u32,
}

impl Task {
    /// A task of the first client, with no deadline and no host.
    pub fn new(arrival: f64, work: f64) -> Self {
        Self { arrival, work, deadline: f64::INFINITY, host: None, client: 0 }
    }

    /// When the answer is due, which may be never.
    #[inline]
    pub fn due(&self) -> f64 {
        self.arrival + self.deadline
    }

    /// Whether it has a deadline and no answer by then.
    pub fn is_missed(&self, answer: Option<f64>) -> bool {
        is_after(answer.unwrap_or(f64::INFINITY), self.due())
    }

    pub(crate) fn is_in_range(&self) -> bool {
        let is_time = |time| (0.0..=1e15).contains(&time);
        is_time(self.arrival) && self.deadline >= 0.0 && (0.0..=1e30).contains(&self.work)
    }
}

/// Whether a time is past a limit by more than rounding, so that what is planned for the very last
/// moment is not late.
#[inline]
pub(crate) fn is_after(time: f64, limit: f64) -> bool {
    time > limit + limit.abs() * 1e-14
}
