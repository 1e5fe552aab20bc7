//! A host with its processes: what a probe finds.

use rackwise_core::{ProcessorSharing, Ticket};

use crate::Host;

/// A host with its processes. The times that it is given must not go back.
#[derive(Debug, Clone)]
pub struct Peer<'a> {
    host: &'a Host,
    pub(crate) processes: ProcessorSharing,
    pub(crate) state: State,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum State {
    Idle { since: f64 },
    Busy,
    Asleep,
    Waking { until: f64 },
    Crashed,
}

impl<'a> Peer<'a> {
    /// A host that is awake and idle at time 0.
    pub fn new(host: &'a Host) -> Self {
        Self { host, processes: ProcessorSharing::default(), state: State::Idle { since: 0.0 } }
    }

    /// The server.
    #[inline]
    pub fn host(&self) -> &'a Host {
        self.host
    }

    /// The number of its processes.
    #[inline]
    pub fn count(&self) -> usize {
        self.processes.count()
    }

    /// Whether it has crashed, and so answers no probe.
    #[inline]
    pub fn has_crashed(&self) -> bool {
        self.state == State::Crashed
    }

    /// Starts a process, and wakes the host for it. A crashed host ignores it.
    #[inline]
    pub fn start(&mut self, now: f64, id: u32, work: f64) -> Option<Ticket> {
        if self.has_crashed() {
            return None;
        } else if self.state == State::Asleep {
            self.state = State::Waking { until: now + self.waking(now).0 };
        }
        let ticket = self.processes.admit(now, id, work);
        self.adjust(now);
        Some(ticket)
    }

    /// Stops a process early, and returns the work that it had left.
    pub fn stop(&mut self, now: f64, ticket: Ticket) -> Option<f64> {
        self.processes.remove(now, ticket).inspect(|_| self.adjust(now))
    }

    /// When it next changes by itself: a process finishes, or it falls asleep or is awake again.
    #[inline]
    pub fn next_change(&self) -> f64 {
        match self.state {
            State::Busy => self.processes.next_finish(),
            State::Idle { since } => self.host.sleep().map_or(f64::INFINITY, |it| since + it.after),
            State::Waking { until } => until,
            State::Asleep | State::Crashed => f64::INFINITY,
        }
    }

    /// Makes that change, which is due `now`. Returns the id of a process that finishes.
    #[inline]
    pub fn change(&mut self, now: f64) -> Option<u32> {
        let mut finished = None;
        match self.state {
            State::Busy => finished = self.processes.finish_next(now),
            State::Waking { .. } => self.state = State::Busy,
            State::Idle { .. } => self.state = State::Asleep,
            State::Asleep | State::Crashed => {}
        }
        self.adjust(now);
        finished
    }

    /// Stops it for good, and returns the processes that it had.
    pub(crate) fn crash(&mut self) -> ProcessorSharing {
        self.state = State::Crashed;
        std::mem::take(&mut self.processes)
    }

    /// Its present draw.
    #[inline]
    pub fn watts(&self) -> f64 {
        match (self.state, self.host.sleep()) {
            (State::Idle { .. } | State::Busy, _) => self.host.watts(self.count()),
            (State::Asleep, Some(sleep)) => sleep.watts,
            (State::Waking { .. }, Some(sleep)) if sleep.wake_time > 0.0 => {
                sleep.wake_energy / sleep.wake_time
            }
            _ => 0.0,
        }
    }

    /// The seconds and joules that it needs before a process can advance.
    #[inline]
    pub(crate) fn waking(&self, now: f64) -> (f64, f64) {
        match (self.state, self.host.sleep()) {
            (State::Asleep, Some(sleep)) => (sleep.wake_time, sleep.wake_energy),
            (State::Waking { until }, _) => (until - now, (until - now) * self.watts()),
            _ => (0.0, 0.0),
        }
    }

    /// The work that each process does in a second.
    #[inline]
    pub(crate) fn rate(&self) -> f64 {
        if self.state == State::Busy { self.host.compute().rate(self.count()) } else { 0.0 }
    }

    #[inline]
    fn adjust(&mut self, now: f64) {
        if matches!(self.state, State::Idle { .. } | State::Busy) {
            self.state = if self.count() > 0 { State::Busy } else { State::Idle { since: now } };
        }
        self.processes.set_rate(now, self.rate());
    }
}
