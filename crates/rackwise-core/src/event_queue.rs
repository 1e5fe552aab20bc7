//! The events of a simulation, in order of time.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

/// Events by time, which is not negative. Those at the same time leave in the order that they came.
///
/// ```
/// let mut events = rackwise_core::EventQueue::default();
/// events.push(2.0, "late");
/// events.push(1.0, "first");
/// events.push(1.0, "second");
/// assert_eq!([events.pop(), events.pop()], [Some((1.0, "first")), Some((1.0, "second"))]);
/// assert_eq!(events.next_time(), 2.0);
/// ```
#[derive(Debug, Clone)]
pub struct EventQueue<E> {
    heap: BinaryHeap<Entry<E>>,
    pushed: u64,
}

impl<E> EventQueue<E> {
    /// Adds an event.
    #[inline]
    pub fn push(&mut self, time: f64, event: E) {
        self.pushed += 1;
        self.heap.push(Entry { time: (time + 0.0).to_bits(), serial: self.pushed, event });
    }

    /// The time of the next event, which is infinite if there is none.
    #[inline]
    pub fn next_time(&self) -> f64 {
        self.heap.peek().map_or(f64::INFINITY, |entry| f64::from_bits(entry.time))
    }

    /// Takes the next event.
    #[inline]
    pub fn pop(&mut self) -> Option<(f64, E)> {
        self.heap.pop().map(|entry| (f64::from_bits(entry.time), entry.event))
    }
}

impl<E> Default for EventQueue<E> {
    fn default() -> Self {
        Self { heap: BinaryHeap::new(), pushed: 0 }
    }
}

#[derive(Debug, Clone)]
struct Entry<E> {
    time: u64,
    serial: u64,
    event: E,
}

impl<E> Ord for Entry<E> {
    /// One wide comparison takes no branch. It is reversed, as the heap gives its greatest entry.
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        let key = |entry: &Self| u128::from(entry.time) << 64 | u128::from(entry.serial);
        key(other).cmp(&key(self))
    }
}

impl<E> PartialOrd for Entry<E> {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<E> PartialEq for Entry<E> {
    fn eq(&self, other: &Self) -> bool {
        self.serial == other.serial
    }
}

impl<E> Eq for Entry<E> {}
