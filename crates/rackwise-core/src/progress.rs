//! Progress of long work, reported through a callback.

use std::sync::atomic::{AtomicUsize, Ordering};

/// Hears how far a piece of work has come. Any `Fn(f64) + Sync` is one.
pub trait Progress: Sync {
    /// Another `share` of the work is done. The shares of a whole job add up to 1.
    fn advance(&self, share: f64);
}

impl<F: Fn(f64) + Sync> Progress for F {
    fn advance(&self, share: f64) {
        self(share);
    }
}

/// Ignores progress.
#[derive(Debug, Clone, Copy)]
pub struct Silent;

impl Progress for Silent {
    fn advance(&self, _share: f64) {}
}

/// A job of equal steps, each of which reports its own progress.
///
/// Steps that were never taken count as done when the task is dropped, so work that ends early
/// still adds up to 1.
pub struct Task<'a> {
    whole: &'a dyn Progress,
    steps: usize,
    taken: AtomicUsize,
}

impl<'a> Task<'a> {
    /// Splits `whole` into `steps` equal parts.
    pub fn new(whole: &'a dyn Progress, steps: usize) -> Self {
        Self { whole, steps: steps.max(1), taken: AtomicUsize::new(0) }
    }

    /// The progress of the next step. Steps beyond the planned number count for nothing.
    pub fn step(&self) -> impl Progress + use<'a> {
        let planned = self.taken.fetch_add(1, Ordering::Relaxed) < self.steps;
        let weight = if planned { 1.0 / self.steps as f64 } else { 0.0 };
        let whole = self.whole;
        move |share: f64| whole.advance(share * weight)
    }

    /// Reports the next step as done.
    pub fn finish_step(&self) {
        self.step().advance(1.0);
    }
}

impl Drop for Task<'_> {
    fn drop(&mut self) {
        let left = self.steps.saturating_sub(*self.taken.get_mut());
        self.whole.advance(left as f64 / self.steps as f64);
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Mutex;

    use super::*;

    #[test]
    fn nested_tasks_add_up_to_one_however_many_steps_are_taken() {
        for taken in [0, 3, 4, 9] {
            let total = Mutex::new(0.0);
            let sink = |share| *total.lock().unwrap() += share;
            let outer = Task::new(&sink, 2);
            outer.finish_step();
            let second = outer.step();
            let inner = Task::new(&second, 4);
            (0..taken).for_each(|_| inner.finish_step());
            drop(inner);
            drop(outer);
            assert_eq!(*total.lock().unwrap(), 1.0);
        }
    }
}
