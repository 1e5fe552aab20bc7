//! The waiting jobs, indexed so that backfilling need not look at each.
//!
//! A lane holds the jobs of a range of widths in order, with a tree of least estimates. The first lane
//! has all jobs, and each is split into lanes of narrower ranges. A search goes further down only
//! where a range straddles a limit, so it takes O(log widths * log jobs).

use super::lane::Lane;
use crate::policy::JobId;

const BITS: u32 = 4;
const FAN: u32 = 1 << BITS;
/// A job is in at most so many lanes.
const DEPTH: usize = 2 + (crate::MAX_HOSTS.ilog2() / BITS) as usize;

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
    /// For each waiting job, its place in each of its lanes, from the first down.
    places: Vec<[u32; DEPTH]>,
}

impl Backlog {
    pub(super) fn new(widest: u32) -> Self {
        Self {
            lanes: vec![Default::default()],
            bits: (u32::BITS - (widest - 1).leading_zeros()).next_multiple_of(BITS),
            pushed: 0,
            places: Vec::new(),
        }
    }

    #[inline]
    pub(super) fn head_width(&self) -> Option<u32> {
        self.lanes[0].0.oldest().map(|(_, job)| job.width)
    }

    pub(super) fn push(&mut self, job: Waiting) {
        self.pushed += 1;
        let order = self.pushed;
        self.each_lane_of(job.width, |lane, depth, places| {
            lane.push(order, job, |id, place| id.entry(places)[depth] = place as u32)
        });
    }

    pub(super) fn take_head(&mut self) -> Option<Waiting> {
        self.lanes[0].0.oldest().map(|(_, job)| self.take(job))
    }

    /// Takes the oldest job that the room admits.
    #[inline]
    pub(super) fn take_first(&mut self, room: Room) -> Option<Waiting> {
        let mut found = None;
        self.search(0, self.bits, 1, room, &mut found);
        found.map(|(_, job)| self.take(job))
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

    fn take(&mut self, job: Waiting) -> Waiting {
        self.each_lane_of(job.width, |lane, depth, places| {
            lane.remove(job.id.entry(places)[depth] as usize)
        });
        job
    }

    #[inline]
    fn each_lane_of(
        &mut self,
        width: u32,
        mut visit: impl FnMut(&mut Lane, usize, &mut Vec<[u32; DEPTH]>),
    ) {
        let mut lane = 0;
        visit(&mut self.lanes[0].0, 0, &mut self.places);
        for (depth, level) in (1..).zip((0..self.bits / BITS).rev()) {
            let place = ((width - 1) >> (level * BITS)) as usize % FAN as usize;
            if self.lanes[lane].1[place] == 0 {
                self.lanes[lane].1[place] = self.lanes.len() as u32;
                self.lanes.push(Default::default());
            }
            lane = self.lanes[lane].1[place] as usize;
            visit(&mut self.lanes[lane].0, depth, &mut self.places);
        }
    }
}
