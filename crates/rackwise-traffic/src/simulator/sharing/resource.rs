//! One resource, and the mark at which it fills.

use super::{Standing, TOLERANCE, choose, finite, greater};

/// How often running sums may stand in for a scan before their rounding errors are cleared.
const SHORTCUTS: u8 = 16;

/// The fields that each change of a user's rate touches come first, and share a cache line.
#[repr(C, align(64))]
pub(super) struct Resource {
    pub(super) capacity: f64,
    /// The sum of its users' rates, leaving out those with no owner yet.
    pub(super) load: f64,
    /// Infinite if it owns nothing.
    pub(super) level: f64,
    /// The weight of what it owns, or 0 if that or the load needs a scan to be trusted.
    pub(super) owned_weight: f64,
    /// No user that it does not own is above this.
    pub(super) highest_other: f64,
    /// The mark at which it is on the agenda, or infinity.
    pub(super) scheduled: f64,
    pub(super) owned: u32,
    /// Its users with no owner yet.
    pub(super) unplaced: u32,
    pub(super) settled_in: u32,
    pub(super) touched: bool,
    /// Whether a user's rate rose, or is unknown, since `filling` was found.
    pub(super) pressed: bool,
    /// Whether `filling` still holds.
    pub(super) is_known: bool,
    filling: Filling,
    shortcuts: u8,
    pub(super) users: Vec<User>,
}

#[derive(Clone, Copy)]
pub(super) struct Filling {
    /// The mark at which the resource is full.
    pub(super) level: f64,
    /// Whether a user that it does not own is above that.
    pub(super) overtaken: bool,
}

#[derive(Clone, Copy)]
pub(super) struct User {
    pub(super) activity: u32,
    /// Its place in the activity's list of uses.
    pub(super) place: u32,
    /// The activity's weight times its share on this resource.
    pub(super) weight: f64,
}

impl Resource {
    pub(super) fn new(capacity: f64) -> Self {
        Self {
            capacity,
            load: 0.0,
            level: f64::INFINITY,
            owned_weight: 0.0,
            highest_other: 0.0,
            scheduled: f64::INFINITY,
            owned: 0,
            unplaced: 0,
            settled_in: 0,
            touched: false,
            pressed: false,
            is_known: false,
            filling: Filling { level: f64::INFINITY, overtaken: false },
            shortcuts: 0,
            users: Vec::new(),
        }
    }

    /// Adds it to the `touched` if it is `wanted` there. This takes no branch, as that is hard to predict.
    #[inline]
    pub(super) fn touch(&mut self, index: u32, wanted: bool, touched: &mut Vec<u32>) {
        let count = touched.len() + usize::from(wanted & !self.touched);
        self.touched |= wanted;
        touched.push(index);
        touched.truncate(count);
    }

    /// Notes that some users moved to a level, and returns whether it may need an earlier turn.
    #[inline]
    pub(super) fn shift(&mut self, more_load: f64, level: f64, is_owner: bool) -> bool {
        (self.load, self.is_known) = (self.load + more_load, false);
        self.highest_other = greater(self.highest_other, choose(is_owner, 0.0, level));
        let rises = more_load > 0.0;
        self.pressed |= rises & !is_owner;
        let room = (self.level - self.scheduled) * self.owned_weight;
        let fills_later = self.can_estimate() & (self.load <= self.capacity + room);
        let is_in_time = (self.scheduled <= self.level) & (!rises | fills_later);
        !is_owner & !is_in_time & !self.is_slack()
    }

    /// Whether it holds nothing back, and has room for all its users.
    #[inline]
    pub(super) fn is_slack(&self) -> bool {
        (self.owned == 0) & (self.unplaced == 0) & (self.load <= self.capacity * (1.0 + TOLERANCE))
    }

    /// The level at which what it owns would take all that the others leave. It fills no earlier.
    #[inline]
    pub(super) fn estimate(&self) -> Option<f64> {
        self.can_estimate().then(|| self.level + (self.capacity - self.load) / self.owned_weight)
    }

    #[inline]
    fn can_estimate(&self) -> bool {
        (self.owned_weight > 0.0) & (self.unplaced == 0) & self.has_sound_load()
    }

    /// A far greater load would leave a large rounding error behind when it falls again.
    #[inline]
    fn has_sound_load(&self) -> bool {
        self.load <= 2.0 * self.capacity
    }

    /// The mark at which it fills, if what it owns rises freely and all else stays.
    #[inline]
    pub(super) fn filling(
        &mut self,
        index: u32,
        standings: &[Standing],
        levels: &[f64],
    ) -> Filling {
        if !self.is_known {
            self.filling = self.shortcut().unwrap_or_else(|| self.scan(index, standings, levels));
            (self.pressed, self.is_known) = (false, true);
        }
        self.filling
    }

    /// The estimate is exact if all others are below it, and it is not lost in the load's rounding.
    #[inline]
    fn shortcut(&mut self) -> Option<Filling> {
        let level = self.estimate()?;
        self.shortcuts = self.shortcuts.checked_sub(1)?;
        (self.highest_other <= level && 64.0 * level * self.owned_weight >= self.capacity)
            .then_some(Filling { level, overtaken: false })
    }

    /// Its load is concave in the mark, so Newton's steps approach the filling from below and hit it.
    fn scan(&mut self, index: u32, standings: &[Standing], levels: &[f64]) -> Filling {
        let (mut guess, mut first) = (self.level, true);
        loop {
            let (mut frozen, mut free, mut all, mut load, mut owned) = (0.0, 0.0, 0.0, 0.0, 0.0);
            let (mut highest, mut highest_frozen, mut lowest_free) = (0.0, 0.0, f64::INFINITY);
            for user in &self.users {
                let standing = &standings[user.activity as usize];
                let (level, owner) = (standing.level(levels), standing.owner);
                let limit = choose(owner == index, f64::INFINITY, level);
                let is_frozen = limit < guess;
                frozen += choose(is_frozen, user.weight * level, 0.0);
                free += choose(is_frozen, 0.0, user.weight);
                owned += choose(owner == index, user.weight, 0.0);
                (all, load) = (all + user.weight, load + user.weight * finite(level));
                highest = greater(highest, choose(owner == index, 0.0, level));
                highest_frozen = greater(highest_frozen, choose(is_frozen, level, 0.0));
                lowest_free = choose(!is_frozen & (limit < lowest_free), limit, lowest_free);
            }
            (self.load, self.highest_other, self.shortcuts) = (load, highest, SHORTCUTS);
            self.owned_weight = choose(self.has_sound_load(), owned, 0.0);
            let level = match free > 0.0 {
                false if frozen <= self.capacity * (1.0 + TOLERANCE) => f64::INFINITY,
                false => 0.0,
                true => (self.capacity - frozen) / free,
            };
            // No user gets less than an even share, whatever rounding does to the difference.
            let level = greater(level, self.capacity / all);
            let fits = highest_frozen <= level && level <= lowest_free;
            if fits || (!first && level <= guess) {
                let level = if fits { level } else { guess };
                return Filling { level, overtaken: highest > level * (1.0 + TOLERANCE) };
            }
            (guess, first) = (level, false);
        }
    }
}
