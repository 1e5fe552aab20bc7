//! The waiting jobs, indexed so that backfilling need not look at each.
//!
//! A lane holds the jobs of a range of widths in order, with a tree of least estimates. The first lane
//! has all jobs, and each is split into lanes of narrower ranges. A search goes further down only
//! where a range straddles a limit, so it takes O(log widths * log jobs).

use crate::policy::JobId;

const BITS: u32 = 4;
const FAN: u32 = 1 << BITS;

#[derive(Debug, Clone, Copy)]
pub(super) struct Waiting {
    pub(super) id: JobId,
    pub(super) width: u32,
    pub(super) estimate: f64,
}

/// What may start now: jobs no wider than `free`, that are no wider than `spare` or end by `shadow`.
#[derive(Clone, Copy)]
pub(super) struct Room {
    pub(super) free: u32,
    pub(super) spare: u32,
    pub(super) now: f64,
    pub(super) shadow: f64,
}

impl Room {
    #[inline]
    pub(super) fn admits(self, width: u32, estimate: f64) -> bool {
        (width <= self.free)
            & (self.now + estimate <= if width <= self.spare { f64::MAX } else { self.shadow })
    }
}

pub(super) struct Backlog {
    /// Each lane with its children, which are 0 where there is none.
    lanes: Vec<(Lane, [u32; FAN as usize])>,
    /// The first lane spans 2 to this power widths.
    bits: u32,
    pushed: u64,
}

impl Backlog {
    pub(super) fn new(widest: u32) -> Self {
        Self {
            lanes: vec![Default::default()],
            bits: (u32::BITS - (widest - 1).leading_zeros()).next_multiple_of(BITS),
            pushed: 0,
        }
    }

    #[inline]
    pub(super) fn head_width(&self) -> Option<u32> {
        self.lanes[0].0.oldest().map(|(_, job)| job.width)
    }

    pub(super) fn push(&mut self, job: Waiting) {
        self.pushed += 1;
        let order = self.pushed;
        self.each_lane_of(job.width, |lane| lane.push(order, job));
    }

    pub(super) fn take_head(&mut self) -> Option<Waiting> {
        self.lanes[0].0.oldest().map(|found| self.take(found))
    }

    /// Takes the oldest job that the room admits.
    #[inline]
    pub(super) fn take_first(&mut self, room: Room) -> Option<Waiting> {
        let mut found = None;
        self.search(0, self.bits, 1, room, &mut found);
        found.map(|found| self.take(found))
    }

    fn search(
        &self,
        lane: usize,
        bits: u32,
        narrowest: u32,
        room: Room,
        found: &mut Option<(u64, Waiting)>,
    ) {
        let ((lane, children), before) =
            (&self.lanes[lane], found.map_or(u64::MAX, |found| found.0));
        // Were all its jobs as narrow as can be, this one would be first.
        let Some((order, job)) =
            lane.first_before(before, |estimate| room.admits(narrowest, estimate))
        else {
            return;
        };
        if room.admits(job.width, job.estimate) {
            *found = Some((order, job));
            return;
        }
        let ranges = (0..)
            .map(|place| narrowest + (place << (bits - BITS)))
            .take_while(|&narrowest| narrowest <= room.free);
        for (&child, narrowest) in children.iter().zip(ranges).filter(|it| *it.0 != 0) {
            self.search(child as usize, bits - BITS, narrowest, room, found);
        }
    }

    fn take(&mut self, (order, job): (u64, Waiting)) -> Waiting {
        self.each_lane_of(job.width, |lane| lane.remove(order));
        job
    }

    #[inline]
    fn each_lane_of(&mut self, width: u32, mut visit: impl FnMut(&mut Lane)) {
        let mut lane = 0;
        visit(&mut self.lanes[0].0);
        for level in (0..self.bits / BITS).rev() {
            let place = ((width - 1) >> (level * BITS)) as usize % FAN as usize;
            if self.lanes[lane].1[place] == 0 {
                self.lanes[lane].1[place] = self.lanes.len() as u32;
                self.lanes.push(Default::default());
            }
            lane = self.lanes[lane].1[place] as usize;
            visit(&mut self.lanes[lane].0);
        }
    }
}

#[derive(Default)]
struct Lane {
    /// In order, with gaps where jobs were taken.
    jobs: Vec<(u64, Waiting)>,
    /// A binary tree whose second half is each job's estimate, or infinite for a gap.
    least: Vec<f64>,
    /// The place of the oldest job.
    head: usize,
}

impl Lane {
    fn push(&mut self, order: u64, job: Waiting) {
        if self.jobs.len() == self.least.len() / 2 {
            self.compact();
        }
        self.jobs.push((order, job));
        self.set(self.jobs.len() - 1, job.estimate);
    }

    fn remove(&mut self, order: u64) {
        let is_head = self.jobs[self.head].0 == order;
        let place = self.head
            + if is_head { 0 } else { self.jobs[self.head..].partition_point(|it| it.0 < order) };
        self.jobs[place].1.estimate = f64::INFINITY;
        self.set(place, f64::INFINITY);
        self.head +=
            self.jobs[self.head..].iter().take_while(|it| it.1.estimate.is_infinite()).count();
        if self.head == self.jobs.len() {
            self.jobs.clear();
            self.head = 0;
        }
    }

    #[inline]
    fn oldest(&self) -> Option<(u64, Waiting)> {
        self.jobs.get(self.head).copied()
    }

    /// The first job whose estimate is admitted, if it comes before some order.
    #[inline]
    fn first_before(&self, before: u64, admits: impl Fn(f64) -> bool) -> Option<(u64, Waiting)> {
        let oldest = self.oldest().filter(|oldest| oldest.0 < before && admits(self.least[1]))?;
        if admits(oldest.1.estimate) {
            return Some(oldest);
        }
        let (half, mut node) = (self.least.len() / 2, 1);
        while node < half {
            node = 2 * node + usize::from(!admits(self.least[2 * node]));
        }
        Some(self.jobs[node - half]).filter(|first| first.0 < before)
    }

    fn set(&mut self, place: usize, mut least: f64) {
        let mut node = self.least.len() / 2 + place;
        while node > 0 && std::mem::replace(&mut self.least[node], least) != least {
            (least, node) = (least.min(self.least[node ^ 1]), node / 2);
        }
    }

    /// Closes the gaps, and leaves room for at least as many jobs again.
    fn compact(&mut self) {
        self.jobs.retain(|it| it.1.estimate.is_finite());
        let half = (2 * self.jobs.len()).next_power_of_two().max(8);
        (self.least, self.head) = (vec![f64::INFINITY; 2 * half], 0);
        self.least[half..].iter_mut().zip(&self.jobs).for_each(|(leaf, it)| *leaf = it.1.estimate);
        (1..half)
            .rev()
            .for_each(|node| self.least[node] = self.least[2 * node].min(self.least[2 * node + 1]));
    }
}
