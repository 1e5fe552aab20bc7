//! The activities that one resource owns, which all move at its level.
//!
//! They share one clock and one list of the resources that they cross, so that a change of level
//! visits no activity.

use super::resource::User;
use super::{Activity, Standing, choose, finite, greater};

#[derive(Default)]
pub(super) struct Group {
    /// What each has done for each unit of weight, from its standing until the time `since`.
    progress: f64,
    since: f64,
    /// The least that any has left by its standing.
    least_left: f64,
    /// Whether the members changed since `least_left` was found.
    pub(super) is_untimed: bool,
    /// The resources that they use, with their weight on each. Empty until it is needed.
    pub(super) crossings: Vec<(u32, f64)>,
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
    pub(super) fn commit(&mut self, index: u32, users: &[User], standings: &mut [Standing]) {
        let (progress, mut least) = (std::mem::take(&mut self.progress), f64::INFINITY);
        for user in users {
            let standing = &mut standings[user.activity as usize];
            let is_member = standing.is_held_by(index, user);
            standing.credit(choose(is_member, progress, 0.0));
            least = choose(is_member & (standing.left < least), standing.left, least);
        }
        self.least_left = least;
    }

    /// Lists the crossings. `slots` is scratch space, with an entry for each resource.
    pub(super) fn cross<'a>(
        &mut self,
        members: impl Iterator<Item = &'a Activity>,
        slots: &mut [u32],
    ) {
        for on in members.flat_map(|activity| &activity.uses) {
            let slot = &mut slots[on.resource as usize];
            match self.crossings.get_mut(*slot as usize) {
                Some((resource, weight)) if *resource == on.resource => *weight += on.weight,
                _ => {
                    *slot = self.crossings.len() as u32;
                    self.crossings.push((on.resource, on.weight));
                }
            }
        }
    }
}
