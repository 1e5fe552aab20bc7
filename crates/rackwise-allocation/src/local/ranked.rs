//! Priority scheduling and shortest job first.

use std::collections::BTreeMap;

use super::{Process, Scheduler};

/// The process of the least rank runs next, and among equals the one that has waited longest.
pub(super) struct Ranked {
    ready: BTreeMap<(u64, u64), Process>,
    arrivals: u64,
    rank: fn(&Process) -> u64,
    quantum: f64,
}

impl Ranked {
    pub(super) fn new(rank: fn(&Process) -> u64, quantum: f64) -> Self {
        Self { ready: BTreeMap::new(), arrivals: 0, rank, quantum }
    }
}

impl Scheduler for Ranked {
    fn arrive(&mut self, _: f64, process: Process) {
        self.arrivals += 1;
        self.ready.insert(((self.rank)(&process), self.arrivals), process);
    }

    fn pick(&mut self, _: f64, _: u16) -> Option<(Process, f64)> {
        Some((self.ready.pop_first()?.1, self.quantum))
    }

    fn give_up(&mut self, _: f64, movable: fn(&Process) -> bool) -> Option<Process> {
        self.ready.last_entry().filter(|last| movable(last.get())).map(|last| last.remove())
    }
}
