//! Processes that all advance at one rate, kept in virtual time.

use std::collections::BTreeSet;

/// Processes that share a processor equally.
///
/// A virtual clock counts the work that each has been given, and a process is done when that clock
/// reaches its tag. A change of rate thus touches no process, and every step takes O(log n).
///
/// ```
/// let mut shared = rackwise_core::ProcessorSharing::default();
/// shared.admit(0.0, 7, 3.0);
/// shared.admit(0.0, 8, 1.0);
/// shared.set_rate(0.0, 0.5);
/// assert_eq!((shared.next_finish(), shared.finish_next(2.0)), (2.0, Some(8)));
/// assert_eq!(shared.backlog(2.0), 2.0);
/// ```
#[derive(Debug, Clone, Default)]
pub struct ProcessorSharing {
    /// The virtual clock at the time `since`. It restarts when no process is left, to keep its digits.
    served: f64,
    since: f64,
    rate: f64,
    processes: Tickets,
    sum_of_tags: f64,
    admitted: u32,
}

/// Names a process in a [`ProcessorSharing`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ticket {
    tag: u64,
    serial: u32,
    id: u32,
}

impl Ticket {
    fn tag(self) -> f64 {
        f64::from_bits(self.tag)
    }
}

impl ProcessorSharing {
    /// The number of processes.
    #[inline]
    pub fn count(&self) -> usize {
        self.processes.near.len() + self.processes.far.len()
    }

    /// From now on each process does this much work a second.
    #[inline]
    pub fn set_rate(&mut self, now: f64, rate: f64) {
        (self.served, self.since, self.rate) = (self.clock(now), now, rate);
    }

    /// Adds a process, whose work is not negative.
    #[inline]
    pub fn admit(&mut self, now: f64, id: u32, work: f64) -> Ticket {
        if self.count() == 0 {
            (self.served, self.since, self.sum_of_tags) = (0.0, now, 0.0);
        }
        let tag = self.clock(now) + work;
        self.admitted = self.admitted.wrapping_add(1);
        let ticket = Ticket { tag: tag.to_bits(), serial: self.admitted, id };
        self.processes.insert(ticket);
        self.sum_of_tags += tag;
        ticket
    }

    /// When the next process finishes at the present rate, which may be never.
    #[inline]
    pub fn next_finish(&self) -> f64 {
        match self.processes.near.last().or_else(|| self.processes.far.first()) {
            Some(first) if self.rate > 0.0 => {
                self.since + (first.tag() - self.served).max(0.0) / self.rate
            }
            _ => f64::INFINITY,
        }
    }

    /// Takes out the process that is due `now`, and returns its id.
    #[inline]
    pub fn finish_next(&mut self, now: f64) -> Option<u32> {
        let first = self.processes.near.pop().or_else(|| self.processes.far.pop_first())?;
        (self.served, self.since) = (first.tag(), now);
        self.sum_of_tags -= first.tag();
        Some(first.id)
    }

    /// Whether a process is still here.
    pub fn holds(&self, ticket: Ticket) -> bool {
        self.processes.near.contains(&ticket) || self.processes.far.contains(&ticket)
    }

    /// Takes out a process early, and returns the work that it had left.
    pub fn remove(&mut self, now: f64, ticket: Ticket) -> Option<f64> {
        self.processes.remove(ticket).then(|| {
            self.sum_of_tags -= ticket.tag();
            (ticket.tag() - self.clock(now)).max(0.0)
        })
    }

    /// Each process's id and the work that it has left, least first.
    #[inline]
    pub fn remaining(&self, now: f64) -> impl DoubleEndedIterator<Item = (u32, f64)> {
        let clock = self.clock(now);
        let in_order = self.processes.near.iter().rev().chain(&self.processes.far);
        in_order.map(move |ticket| (ticket.id, (ticket.tag() - clock).max(0.0)))
    }

    /// The work that all have left.
    #[inline]
    pub fn backlog(&self, now: f64) -> f64 {
        match self.count() {
            0 => 0.0,
            count => (self.sum_of_tags - count as f64 * self.clock(now)).max(0.0),
        }
    }

    #[inline]
    fn clock(&self, now: f64) -> f64 {
        self.served + (now - self.since) * self.rate
    }
}

/// Tickets in order. The first few are in a plain list, which is faster, and most hosts have no more.
#[derive(Debug, Clone, Default)]
struct Tickets {
    /// The least is last.
    near: Vec<Ticket>,
    far: BTreeSet<Ticket>,
}

impl Tickets {
    const MOST_NEAR: usize = 32;

    #[inline]
    fn insert(&mut self, ticket: Ticket) {
        if self.far.first().is_some_and(|first| ticket > *first) {
            self.far.insert(ticket);
            return;
        }
        self.near.push(ticket);
        let mut place = self.near.len() - 1;
        while place > 0 && self.near[place - 1] < ticket {
            self.near[place] = self.near[place - 1];
            place -= 1;
        }
        self.near[place] = ticket;
        if self.near.len() > Self::MOST_NEAR {
            self.far.insert(self.near.remove(0));
        }
    }

    fn remove(&mut self, ticket: Ticket) -> bool {
        let place = self.near.iter().position(|&other| other == ticket);
        place.map(|place| self.near.remove(place)).is_some() || self.far.remove(&ticket)
    }
}
