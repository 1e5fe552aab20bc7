//! Which tasks are free to start, as others finish.

use super::Workload;
use crate::Error;

/// Who waits for whom.
pub(crate) struct Waits {
    /// For each task, how many unfinished ones it waits for. Empty if nothing waits.
    open: Vec<u32>,
    starts: Vec<u32>,
    followers: Vec<u32>,
}

impl Waits {
    pub(super) fn new(workload: &Workload) -> Result<Self, Error> {
        let count = if workload.waits.is_empty() { 0 } else { workload.tasks.len() };
        let mut waits = Self {
            open: vec![0; count],
            starts: vec![0; count + 2],
            followers: vec![0; workload.waits.len()],
        };
        for &[earlier, task] in &workload.waits {
            if earlier.0.max(task.0) as usize >= count {
                return Err(Error::Task {
                    task,
                    cause: "waits for a task of another workload",
                    remedy: "use this one's ids",
                });
            }
            waits.open[task.0 as usize] += 1;
            waits.starts[earlier.0 as usize + 2] += 1;
        }
        (2..count + 2).for_each(|task| waits.starts[task] += waits.starts[task - 1]);
        for &[earlier, task] in &workload.waits {
            let free = &mut waits.starts[earlier.0 as usize + 1];
            waits.followers[*free as usize] = task.0;
            *free += 1;
        }
        if workload.waits.iter().any(|[earlier, task]| earlier >= task) {
            waits.refuse_cycles(workload)?;
        }
        Ok(waits)
    }

    fn refuse_cycles(&mut self, workload: &Workload) -> Result<(), Error> {
        let open = self.open.clone();
        let mut free: Vec<u32> =
            (0..open.len() as u32).filter(|&task| self.is_free(task)).collect();
        while let Some(task) = free.pop() {
            self.finish(task, |follower| free.push(follower));
        }
        // Each task that is left waits for another such. Going back far enough ends on a cycle.
        let mut back = vec![None; open.len()];
        let stuck = workload.waits.iter().filter(|[earlier, _]| !self.is_free(earlier.0));
        stuck.for_each(|&[earlier, task]| back[task.0 as usize] = Some(earlier));
        let first = back.iter().flatten().next().copied();
        if let Some(task) =
            std::iter::successors(first, |task| back[task.0 as usize]).nth(open.len())
        {
            return Err(Error::Task {
                task,
                cause: "waits for itself, through a cycle of dependencies",
                remedy: "remove one of them",
            });
        }
        self.open = open;
        Ok(())
    }

    pub(crate) fn is_free(&self, task: u32) -> bool {
        self.open.get(task as usize).is_none_or(|&open| open == 0)
    }

    /// Calls `release` with each task for which this was the last thing to wait for.
    #[inline]
    pub(crate) fn finish(&mut self, task: u32, mut release: impl FnMut(u32)) {
        let Some(&[start, end]) = self.starts.get(task as usize..task as usize + 2) else { return };
        for &follower in &self.followers[start as usize..end as usize] {
            self.open[follower as usize] -= 1;
            if self.open[follower as usize] == 0 {
                release(follower);
            }
        }
    }
}
