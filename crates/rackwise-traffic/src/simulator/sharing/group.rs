//! The activities that one resource owns, which all move at its level.
//!
//! They share one clock and one list of the resources that they cross, so that a change of level
//! visits no activity.

use super::{Activity, Standing, choose, finite, greater};

/// The crossings are listed afresh after so many amendments, which clears their rounding errors.
const MOST_AMENDMENTS: usize = 64;

#[derive(Default)]
pub(super) struct Group {
    pub(super) members: Vec<u32>,
    /// What each has done for each unit of weight, from its standing until the time `since`.
    progress: f64,
    since: f64,
    /// The least that any has left by its standing.
    least_left: f64,
    /// Whether the members changed since `least_left` was found.
    pub(super) is_untimed: bool,
    /// The resources that they use, with their weight on each. Empty until it is needed.
    pub(super) crossings: Vec<(u32, f64)>,
    /// Their weight on their owner, while the crossings are listed.
    pub(super) weight: f64,
    amendments: u8,
}

impl Group {
    /// The progress by a time before the level changes.
    #[inline]
    pub(super) fn progress(&self, level: f64, time: f64) -> f64 {
        self.progress + finite(level) * (time - self.since)
    }

    #[inline]
    pub(super) fn advance(&mut self, level: f64, now: f64) {
        (self.progress, self.since) = (self.progress(level, now), now);
    }

    /// When a member ends that has this much left by its standing.
    #[inline]
    pub(super) fn end(&self, left: f64, level: f64) -> f64 {
        self.since + greater(left - self.progress, 0.0) / level
    }

    #[inline]
    pub(super) fn first_end(&self, level: f64) -> f64 {
        choose(level < f64::INFINITY, self.end(self.least_left, level), f64::INFINITY)
    }

    /// Moves the progress into the members' standings. Starting from 0 again with each change of
    /// members keeps a small activity from being lost in the rounding of a long one.
    pub(super) fn commit(&mut self, standings: &mut [Standing]) {
        let (progress, mut least) = (std::mem::take(&mut self.progress), f64::INFINITY);
        for &member in &self.members {
            let standing = &mut standings[member as usize];
            standing.credit(progress);
            least = if standing.left < least { standing.left } else { least };
        }
        self.least_left = least;
    }

    /// Lists the crossings. `slots` is scratch space, with an entry for each resource.
    pub(super) fn cross(&mut self, index: u32, activities: &[Activity], slots: &mut [u32]) {
        for &member in &self.members {
            add(&mut self.crossings, &activities[member as usize], 1.0, slots);
        }
        self.weight = self.crossings.get(slots[index as usize] as usize).map_or(0.0, |own| own.1);
        self.amendments = self.members.len().min(MOST_AMENDMENTS) as u8;
    }

    /// Brings the crossings up to date after a member joined or, with a `sign` of -1, left. Those
    /// with a `negligible` weight go.
    pub(super) fn amend(
        &mut self,
        index: u32,
        member: &Activity,
        sign: f64,
        negligible: f64,
        slots: &mut [u32],
    ) {
        if self.amendments == 0 || self.members.len() < 2 || self.crossings.is_empty() {
            return self.crossings.clear();
        }
        self.amendments -= 1;
        (0..).zip(&self.crossings).for_each(|(slot, crossing)| slots[crossing.0 as usize] = slot);
        add(&mut self.crossings, member, sign, slots);
        self.weight = self.crossings[slots[index as usize] as usize].1;
        for on in &member.uses {
            let slot = slots[on.resource as usize];
            if self
                .crossings
                .get(slot as usize)
                .is_some_and(|it| it.0 == on.resource && it.1 < negligible)
            {
                slots[self.crossings[self.crossings.len() - 1].0 as usize] = slot;
                self.crossings.swap_remove(slot as usize);
            }
        }
    }
}

/// `slots` has the place of each resource among the `crossings`, and anything for the others.
#[inline]
fn add(crossings: &mut Vec<(u32, f64)>, member: &Activity, sign: f64, slots: &mut [u32]) {
    for on in &member.uses {
        let slot = &mut slots[on.resource as usize];
        match crossings.get_mut(*slot as usize) {
            Some((resource, weight)) if *resource == on.resource => *weight += sign * on.weight,
            _ => {
                *slot = crossings.len() as u32;
                crossings.push((on.resource, on.weight));
            }
        }
    }
}
