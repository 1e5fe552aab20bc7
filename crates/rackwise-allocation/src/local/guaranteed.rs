//! Guaranteed scheduling.

use super::{Process, Scheduler};

/// The process that has had the least of what it is entitled to runs next. Those ratios change at
/// different rates, so each choice looks at all ready processes.
pub(super) struct Guaranteed {
    ready: Vec<Process>,
    /// The seconds that a process would be entitled to if it had always been here. A process's credit
    /// is that figure on its arrival.
    entitlement: f64,
    since: f64,
    present: usize,
    cores: usize,
    quantum: f64,
}

impl Guaranteed {
    pub(super) fn new(cores: usize, quantum: f64) -> Self {
        Self { ready: Vec::new(), entitlement: 0.0, since: 0.0, present: 0, cores, quantum }
    }

    fn advance(&mut self, now: f64) {
        self.entitlement +=
            (now - self.since) * self.cores as f64 / self.present.max(self.cores) as f64;
        self.since = now;
    }
}

impl Scheduler for Guaranteed {
    fn arrive(&mut self, now: f64, process: Process) {
        self.advance(now);
        self.present += 1;
        self.ready.push(Process { used: 0.0, credit: self.entitlement, ..process });
    }

    fn put_back(&mut self, _: f64, process: Process) {
        self.ready.push(process);
    }

    fn leave(&mut self, now: f64) {
        self.advance(now);
        self.present = self.present.saturating_sub(1);
    }

    fn pick(&mut self, now: f64, _: u16) -> Option<(Process, f64)> {
        self.advance(now);
        let had = |it: &Process| it.used / (self.entitlement - it.credit).max(f64::MIN_POSITIVE);
        let (place, _) =
            self.ready.iter().map(had).enumerate().min_by(|a, b| a.1.total_cmp(&b.1))?;
        Some((self.ready.remove(place), self.quantum))
    }

    fn give_up(&mut self, now: f64, movable: fn(&Process) -> bool) -> Option<Process> {
        self.ready.pop_if(|last| movable(last)).inspect(|_| self.leave(now))
    }
}
