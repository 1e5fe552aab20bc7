//! Waiting jobs in order, under a tree of their least estimates.

use super::backlog::Waiting;
use crate::policy::JobId;

const FAN: usize = 8;

/// The children of one node of the tree, in one cache line.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Children([f64; FAN]);

impl Children {
    const NONE: Self = Self([f64::INFINITY; FAN]);

    #[inline]
    fn least(&self) -> f64 {
        let (lesser, [a, b, c, d, e, f, g, h]) =
            (|a: f64, b: f64| if a < b { a } else { b }, self.0);
        lesser(lesser(lesser(a, e), lesser(c, g)), lesser(lesser(b, f), lesser(d, h)))
    }
}

#[derive(Default)]
pub(super) struct Lane {
    /// Each job's order, id and width, with gaps where jobs were taken.
    jobs: Vec<(u64, JobId, u32)>,
    /// The tree from the leaves up. A leaf is a job's estimate, or infinite for a gap.
    levels: Vec<Vec<Children>>,
    /// The place of the oldest job, that job, and the least estimate of all.
    head: usize,
    oldest: Option<(u64, Waiting)>,
    least: f64,
}

impl Lane {
    /// `placed` hears this job's place, and that of each job that moves.
    #[inline]
    pub(super) fn push(&mut self, order: u64, job: Waiting, mut placed: impl FnMut(JobId, usize)) {
        if self.jobs.len() == self.levels.first().map_or(0, |leaves| FAN * leaves.len()) {
            self.compact();
            self.jobs.iter().enumerate().for_each(|(place, it)| placed(it.1, place));
        }
        placed(job.id, self.jobs.len());
        self.set(self.jobs.len(), job.estimate);
        self.jobs.push((order, job.id, job.width));
        self.oldest.get_or_insert((order, job));
    }

    #[inline]
    pub(super) fn remove(&mut self, place: usize) {
        self.set(place, f64::INFINITY);
        if place == self.head {
            let next = (place + 1..self.jobs.len()).find(|&it| self.estimate(it).is_finite());
            (self.head, self.oldest) = (next.unwrap_or(0), next.map(|place| self.at(place)));
            if next.is_none() {
                self.jobs.clear();
            }
        }
    }

    #[inline]
    pub(super) fn oldest(&self) -> Option<(u64, Waiting)> {
        self.oldest
    }

    /// The first job whose estimate is admitted, if it comes before some order.
    #[inline]
    pub(super) fn first_before(
        &self,
        before: u64,
        admits: impl Fn(f64) -> bool,
    ) -> Option<(u64, Waiting)> {
        let oldest = self.oldest.filter(|oldest| oldest.0 < before && admits(self.least))?;
        if admits(oldest.1.estimate) {
            return Some(oldest);
        }
        let place = self.levels.iter().rev().fold(0, |node, level| {
            let admitted =
                level[node].0.iter().rfold(0u32, |bits, &it| bits << 1 | u32::from(admits(it)));
            FAN * node + admitted.trailing_zeros() as usize
        });
        Some(self.at(place)).filter(|first| first.0 < before)
    }

    #[inline]
    fn estimate(&self, place: usize) -> f64 {
        self.levels[0][place / FAN].0[place % FAN]
    }

    #[inline]
    fn at(&self, place: usize) -> (u64, Waiting) {
        let (order, id, width) = self.jobs[place];
        (order, Waiting { id, width, estimate: self.estimate(place) })
    }

    #[inline]
    fn set(&mut self, mut place: usize, mut least: f64) {
        for level in &mut self.levels {
            let children = &mut level[place / FAN];
            if std::mem::replace(&mut children.0[place % FAN], least) == least {
                return;
            }
            (least, place) = (children.least(), place / FAN);
        }
        self.least = least;
    }

    /// Closes the gaps, and leaves room for at least as many jobs again.
    fn compact(&mut self) {
        let places = (self.head..self.jobs.len()).filter(|&place| self.estimate(place).is_finite());
        let (jobs, mut values): (Vec<_>, Vec<_>) =
            places.map(|place| (self.jobs[place], self.estimate(place))).unzip();
        let mut nodes = (2 * jobs.len()).div_ceil(FAN).max(1);
        (self.jobs, self.head) = (jobs, 0);
        self.jobs.reserve_exact(FAN * nodes - self.jobs.len());
        self.levels.clear();
        loop {
            let mut level = vec![Children::NONE; nodes];
            level.iter_mut().flat_map(|it| &mut it.0).zip(values).for_each(|(cell, it)| *cell = it);
            values = level.iter().map(Children::least).collect();
            self.levels.push(level);
            if nodes == 1 {
                self.least = values[0];
                return;
            }
            nodes = nodes.div_ceil(FAN);
        }
    }
}
