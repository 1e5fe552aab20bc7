//! Weighted max-min sharing of resources among activities, kept up to date as they come and go.
//!
//! An activity's rate is its weight times its *level*. The sharing is max-min fair when every
//! activity has an *owner*: a full resource on which no other has a higher level. All that a
//! resource owns share its level.
//!
//! Progressive filling finds that by raising a water mark from zero, and freezing the users of each
//! resource as it fills. Where a change moves few levels, [`replay`] visits only those. Where it moves
//! many, as in an all-to-all, [`refill`] passes over all at a fraction of the cost for each.

mod group;
mod refill;
mod replay;
mod resource;

use self::group::Group;
use self::refill::Refill;
use self::resource::{Resource, User};
use rackwise_core::KeyedQueue;

/// Levels and loads that agree to this share are equal. It is a few hundred rounding errors.
const TOLERANCE: f64 = 5e-14;
const NOBODY: u32 = u32::MAX;

#[derive(Default)]
pub(super) struct Sharing {
    resources: Vec<Resource>,
    /// Each resource's level again, packed for scans.
    levels: Vec<f64>,
    groups: Vec<Group>,
    activities: Vec<Activity>,
    /// The part of each activity that a scan of a resource reads.
    standings: Vec<Standing>,
    spare_activities: Vec<u32>,
    now: f64,
    /// Whether anything has changed since the last balance.
    is_unfair: bool,
    refill: Refill,
    replay: u32,
    touched: Vec<u32>,
    /// Resources to look at in this replay, by the mark at which to do so.
    agenda: KeyedQueue,
    /// Resources whose groups gained or lost members in this replay.
    regrouped: Vec<u32>,
    slots: Vec<u32>,
    /// Resources by the time at which the first activity that they own ends.
    dues: KeyedQueue,
}

#[derive(Clone, Copy)]
struct Standing {
    owner: u32,
    /// Its place among the members of its owner's group.
    seat: u32,
    /// What it has done and has left for each unit of weight, but for its group's progress.
    served: f64,
    left: f64,
}

impl Standing {
    #[inline]
    fn level(&self, levels: &[f64]) -> f64 {
        *levels.get(self.owner as usize).unwrap_or(&f64::INFINITY)
    }

    #[inline]
    fn credit(&mut self, progress: f64) {
        (self.served, self.left) = (self.served + progress, self.left - progress);
    }
}

#[derive(Default)]
pub(super) struct Activity {
    pub(super) task: u32,
    weight: f64,
    /// What it has to do in all, which may be infinite.
    pub(super) amount: f64,
    /// Since when it has had its owner.
    held_from: f64,
    /// The use by which its owner holds it.
    holder: u32,
    pub(super) uses: Vec<Use>,
}

#[derive(Clone, Copy)]
pub(super) struct Use {
    pub(super) resource: u32,
    /// The activity's place in the resource's list of users.
    place: u32,
    /// The activity's weight times its share here.
    pub(super) weight: f64,
    /// How long this resource has been the owner.
    pub(super) held: f64,
}

impl Activity {
    /// The share of the activity that is on a resource.
    pub(super) fn share(&self, on: &Use) -> f64 {
        on.weight / self.weight
    }
}

impl Sharing {
    pub(super) fn add_resource(&mut self, capacity: f64) -> u32 {
        self.resources.push(Resource::new(capacity));
        self.levels.push(f64::INFINITY);
        self.groups.push(Group::default());
        self.slots.push(0);
        self.agenda.grow();
        self.dues.grow();
        self.resources.len() as u32 - 1
    }

    pub(super) fn set_capacity(&mut self, index: u32, capacity: f64) {
        let resource = &mut self.resources[index as usize];
        (resource.capacity, resource.owned_weight, resource.pressed) = (capacity, 0.0, true);
        resource.touch(index, true, &mut self.touched);
        self.refill.tighten(index);
        self.is_unfair = true;
    }

    pub(super) fn advance_to(&mut self, time: f64) {
        self.now = time;
    }

    /// Starts an activity on one or more resources, each with the share of it that it carries. It
    /// gets its rate at the next [`balance`](Self::balance).
    pub(super) fn start(
        &mut self,
        task: u32,
        amount: f64,
        weight: f64,
        uses: impl Iterator<Item = (u32, f64)>,
    ) -> u32 {
        let standing = Standing { owner: NOBODY, seat: 0, served: 0.0, left: amount / weight };
        let id = self.spare_activities.pop().unwrap_or_else(|| {
            self.activities.push(Activity::default());
            self.standings.push(standing);
            self.activities.len() as u32 - 1
        });
        self.standings[id as usize] = standing;
        let activity = &mut self.activities[id as usize];
        (activity.task, activity.weight, activity.amount) = (task, weight, amount);
        activity.uses.clear();
        for (place, (index, share)) in (0..).zip(uses) {
            let (resource, weight) = (&mut self.resources[index as usize], weight * share);
            activity.uses.push(Use {
                resource: index,
                place: resource.users.len() as u32,
                weight,
                held: 0.0,
            });
            resource.users.push(User { activity: id, place, weight });
            (resource.unplaced, resource.pressed) = (resource.unplaced + 1, true);
            resource.touch(index, true, &mut self.touched);
            self.refill.add_use(index, weight);
        }
        self.is_unfair = true;
        id
    }

    /// Ends an activity, and returns it with its times brought up to date.
    pub(super) fn stop(&mut self, id: u32) -> &Activity {
        let owner = self.standings[id as usize].owner;
        let level = self.disown(id);
        for place in 0..self.activities[id as usize].uses.len() {
            let Use { resource: index, place, weight, .. } =
                self.activities[id as usize].uses[place];
            let resource = &mut self.resources[index as usize];
            resource.users.swap_remove(place as usize);
            resource.unplaced -= u32::from(owner == NOBODY);
            resource.is_known = false;
            if let Some(moved) = resource.users.get(place as usize) {
                self.activities[moved.activity as usize].uses[moved.place as usize].place = place;
            }
            // An idle resource forgets its rounding errors.
            resource.load = if resource.users.is_empty() {
                0.0
            } else {
                resource.load - weight * finite(level)
            };
            resource.touch(index, resource.owned > 0, &mut self.touched);
            self.refill.remove_use(index);
        }
        self.is_unfair = true;
        self.spare_activities.push(id);
        &self.activities[id as usize]
    }

    pub(super) fn activity(&self, id: u32) -> &Activity {
        &self.activities[id as usize]
    }

    /// What an activity has done by a time before the next change.
    pub(super) fn done(&self, id: u32, time: f64) -> f64 {
        let (activity, standing) = (&self.activities[id as usize], self.standings[id as usize]);
        let group = self.groups.get(standing.owner as usize);
        let progress =
            group.map_or(0.0, |group| group.progress(standing.level(&self.levels), time));
        (activity.weight * (standing.served + progress)).min(activity.amount)
    }

    /// When the next activity ends at the current rates.
    pub(super) fn next_end(&self) -> f64 {
        self.dues.first().map_or(f64::INFINITY, |(time, _)| time)
    }

    /// Lists the activities that end now, or within rounding of it.
    pub(super) fn ending(&mut self, ended: &mut Vec<u32>) {
        let latest = self.now * (1.0 + 4.0 * f64::EPSILON);
        while self.next_end() <= latest
            && let Some((_, index)) = self.dues.pop()
        {
            let (group, level) = (&self.groups[index as usize], self.levels[index as usize]);
            let is_over =
                |&&id: &&u32| group.end(self.standings[id as usize].left, level) <= latest;
            ended.extend(group.members.iter().filter(is_over));
        }
    }

    /// Makes the sharing fair again after any number of changes.
    pub(super) fn balance(&mut self) {
        if std::mem::take(&mut self.is_unfair) {
            let moved = if self.prepare_refill() { self.refill() } else { self.replay() };
            self.refill.learn(moved);
        }
    }

    fn take_over(&mut self, index: u32, User { activity: id, place, .. }: User, level: f64) {
        let old = self.disown(id);
        let (standing, activity) =
            (&mut self.standings[id as usize], &mut self.activities[id as usize]);
        let members = &mut self.groups[index as usize].members;
        (standing.owner, standing.seat) = (index, members.len() as u32);
        (activity.holder, activity.held_from) = (place, self.now);
        members.push(id);
        for &Use { resource: used, weight, .. } in &activity.uses {
            let resource = &mut self.resources[used as usize];
            resource.unplaced -= u32::from(old == f64::INFINITY);
            let wanted = resource.shift(weight * (level - finite(old)), level, used == index);
            resource.touch(used, wanted, &mut self.touched);
        }
        self.resources[index as usize].owned += 1;
        self.recross(index, id, 1.0);
        self.regroup(index);
    }

    /// Takes an activity out of its owner's group, and returns the level that it had.
    fn disown(&mut self, id: u32) -> f64 {
        let standing = &mut self.standings[id as usize];
        let (owner, level) = (standing.owner, standing.level(&self.levels));
        if owner != NOBODY {
            let activity = &mut self.activities[id as usize];
            let (group, seat) = (&mut self.groups[owner as usize], standing.seat);
            standing.credit(group.progress(level, self.now));
            activity.uses[activity.holder as usize].held += self.now - activity.held_from;
            group.members.swap_remove(seat as usize);
            if let Some(&moved) = group.members.get(seat as usize) {
                self.standings[moved as usize].seat = seat;
            }
            self.resources[owner as usize].owned -= 1;
            self.recross(owner, id, -1.0);
            self.regroup(owner);
            self.clear_if_empty(owner);
        }
        level
    }

    /// A member joined or left. Only a pass has weights that are alike enough to be subtracted.
    #[inline]
    fn recross(&mut self, index: u32, id: u32, sign: f64) {
        let (group, member) = (&mut self.groups[index as usize], &self.activities[id as usize]);
        match self.refill.is_on {
            true => group.amend(index, member, sign, self.refill.negligible(), &mut self.slots),
            false => group.crossings.clear(),
        }
    }

    /// Forgets what is known of a resource's group, whose members have changed.
    #[inline]
    fn regroup(&mut self, index: u32) {
        let (resource, group) =
            (&mut self.resources[index as usize], &mut self.groups[index as usize]);
        (resource.is_known, resource.owned_weight) = (false, 0.0);
        if !std::mem::replace(&mut group.is_untimed, true) {
            self.regrouped.push(index);
        }
    }

    #[inline]
    fn clear_if_empty(&mut self, index: u32) {
        let resource = &mut self.resources[index as usize];
        if resource.owned == 0 {
            (resource.level, self.levels[index as usize]) = (f64::INFINITY, f64::INFINITY);
        }
    }

    fn commit(&mut self, index: u32) {
        let (resource, group) = (&self.resources[index as usize], &mut self.groups[index as usize]);
        group.advance(resource.level, self.now);
        group.commit(&mut self.standings);
    }

    /// Queues the first end in a group whose members are committed.
    #[inline]
    fn time(&mut self, index: u32) {
        let group = &mut self.groups[index as usize];
        group.is_untimed = false;
        self.dues.set(index, group.first_end(self.levels[index as usize]));
    }

    /// Gives a resource's group a new level from now on, and returns the old one.
    #[inline]
    fn relevel(&mut self, index: u32, level: f64) -> f64 {
        let old = std::mem::replace(&mut self.levels[index as usize], level);
        self.resources[index as usize].level = level;
        if old != level {
            self.groups[index as usize].advance(old, self.now);
        }
        old
    }

    #[inline]
    fn list_crossings(&mut self, index: u32) {
        let group = &mut self.groups[index as usize];
        if group.crossings.is_empty() {
            group.cross(index, &self.activities, &mut self.slots);
        }
    }
}

/// A level, or 0 for an activity that has none yet.
#[inline(always)]
fn finite(level: f64) -> f64 {
    choose(level < f64::INFINITY, level, 0.0)
}

/// `f64::max` without its care for NaN, which cannot occur here.
#[inline(always)]
fn greater(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

/// A choice without a branch, which in these loops would be taken at random.
#[inline(always)]
fn choose(condition: bool, yes: f64, no: f64) -> f64 {
    f64::from_bits(std::hint::select_unpredictable(condition, yes.to_bits(), no.to_bits()))
}
