//! Balances by replaying only the resources whose part in progressive filling differs, in the order
//! of the mark:
//!
//! - A resource that fills *earlier* than before **settles** there: it takes over all its users that
//!   are not below the mark.
//! - One that fills *later* **raises** what it owns, when the mark reaches its old level.
//!
//! Either touches the other resources of the activities that change. This ends: a resource settles
//! at most once in a replay, and it can need another raise only after some level fell, which takes a
//! settling.

use super::resource::Filling;
use super::{NOBODY, Sharing, TOLERANCE, choose, greater};

impl Sharing {
    /// Returns the number of crossings whose level moved.
    pub(super) fn replay(&mut self) -> usize {
        self.replay += 1;
        let (mut mark, mut moved) = (0.0f64, 0);
        loop {
            while let Some(index) = self.touched.pop() {
                self.consider(index);
            }
            let Some((at, index)) = self.agenda.pop() else { break };
            let resource = &mut self.resources[index as usize];

            resource.scheduled = f64::INFINITY;
            if resource.is_slack() {
                continue;
            }
            mark = mark.max(at);
            let (old, Filling { level, overtaken }) =
                (resource.level, resource.filling(index, &self.standings, &self.levels));
            let level = level.max(mark);
            if level == f64::INFINITY || (!overtaken && (level - old).abs() <= TOLERANCE * level) {
                continue;
            } else if level <= mark * (1.0 + TOLERANCE) {
                moved += self.settle(index, level, mark);
            } else if old > mark {
                self.schedule(index, level.min(old));
                continue;
            } else {
                self.set_level(index, level);
                if overtaken {
                    self.schedule(index, level);
                }
            }
            moved += self.groups[index as usize].crossings.len();
        }
        while let Some(index) = self.regrouped.pop() {
            self.commit(index);
            self.time(index);
        }
        moved
    }

    /// Puts a touched resource on the agenda, if its part in the filling may have changed.
    #[inline]
    fn consider(&mut self, index: u32) {
        let resource = &mut self.resources[index as usize];
        (resource.touched, resource.is_known) = (false, false);
        if resource.settled_in == self.replay {
            return;
        }
        let fills_at = match resource.estimate() {
            Some(bound) => greater(bound, 0.0),
            None if resource.pressed => {
                resource.filling(index, &self.standings, &self.levels).level
            }
            None => f64::INFINITY,
        };
        let mark = choose(fills_at < resource.level, fills_at, resource.level);
        self.schedule(index, mark);
    }

    #[inline]
    fn schedule(&mut self, index: u32, mark: f64) {
        let resource = &mut self.resources[index as usize];
        if mark < resource.scheduled {
            resource.scheduled = mark;
            self.agenda.set(index, mark);
        }
    }

    /// Moves what a resource owns to a level.
    fn set_level(&mut self, index: u32, level: f64) {
        let old = self.relevel(index, level);
        let resource = &mut self.resources[index as usize];
        resource.is_known = false;
        if old == level || resource.owned == 0 {
            return;
        }
        self.list_crossings(index);
        let (resources, group) = (&mut self.resources, &self.groups[index as usize]);
        for &(crossed, weight) in &group.crossings {
            let resource = &mut resources[crossed as usize];
            let wanted = resource.shift(weight * (level - old), level, crossed == index);
            resource.touch(crossed, wanted, &mut self.touched);
        }
        if !group.is_untimed {
            self.dues.set(index, group.first_end(level));
        }
    }

    /// Sets a level, and takes over all users that could yet rise: those at the mark or above. Returns
    /// the number of uses that other resources lose by that.
    fn settle(&mut self, index: u32, level: f64, mark: f64) -> usize {
        self.set_level(index, level);
        // An owner whose level ties with the mark, but for rounding, may not have had its turn.
        let (lowest, mut taken) = (mark * (1.0 - 4.0 * TOLERANCE), 0);
        let resource = &mut self.resources[index as usize];
        resource.settled_in = self.replay;
        if resource.highest_other >= lowest || resource.unplaced > 0 {
            self.regroup(index);
            self.commit(index);
            for place in 0..self.resources[index as usize].users.len() {
                let user = self.resources[index as usize].users[place];
                let standing = self.standings[user.activity as usize];
                if (standing.owner != index) & (standing.level(&self.levels) >= lowest) {
                    self.take_over(index, user, level);
                    if standing.owner != NOBODY {
                        taken += self.activities[user.activity as usize].uses.len();
                    }
                }
            }
        }
        self.clear_if_empty(index);
        taken
    }
}
