//! Weighted max-min sharing of resources among activities, kept up to date as they come and go.
//!
//! An activity's rate is its weight times its *level*. The sharing is max-min fair when every
//! activity has an *owner*: a full resource on which no other has a higher level. All that a
//! resource owns share its level.
//!
//! Progressive filling finds that by raising a water mark from zero, and freezing the users of each
//! resource as it fills. After a change, we replay only the resources whose part in that differs,
//! in the order of the mark:
//!
//! - A resource that fills *earlier* than before **settles** there: it takes over all its users that
//!   are not below the mark.
//! - One that fills *later* **raises** what it owns, when the mark reaches its old level.
//!
//! Either touches the other resources of the activities that change. This ends: a resource settles
//! at most once in a replay, and it can need another raise only after some level fell, which takes a
//! settling.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Levels and loads that agree to this share are equal. It is a few hundred rounding errors.
const TOLERANCE: f64 = 5e-14;
const NOBODY: u32 = u32::MAX;

#[derive(Default)]
pub(super) struct Sharing {
    resources: Vec<Resource>,
    activities: Vec<Activity>,
    /// The part of each activity that a scan of a resource reads.
    standings: Vec<Standing>,
    spare_activities: Vec<u32>,
    now: f64,
    replay: u32,
    touched: Vec<u32>,
    /// Resources to look at in this replay, by the bits of the mark at which to do so.
    agenda: BinaryHeap<Reverse<(u64, u32)>>,
    retimed: Vec<u32>,
    /// Resources by the bits of the time at which the first activity that they own ends.
    dues: BinaryHeap<Reverse<(u64, u32)>>,
}

struct Resource {
    capacity: f64,
    /// The sum of its users' rates, leaving out those with no owner yet.
    load: f64,
    /// Infinite if it owns nothing.
    level: f64,
    owned: u32,
    /// Its users with no owner yet.
    unplaced: u32,
    touched: bool,
    /// Whether a user's rate rose, or is unknown, since the last scan.
    pressed: bool,
    retimed: bool,
    settled_in: u32,
    /// The mark at which it is on the agenda, or infinity.
    scheduled: f64,
    /// What the last scan found, unless it was touched since.
    filling: Option<Filling>,
    due: f64,
    users: Vec<User>,
}

#[derive(Clone, Copy)]
struct Filling {
    /// The mark at which the resource is full.
    level: f64,
    /// Whether a user that it does not own is above that.
    overtaken: bool,
}

#[derive(Clone, Copy)]
struct User {
    activity: u32,
    /// Its place in the activity's list of uses.
    place: u32,
    /// The activity's weight times its share on this resource.
    weight: f64,
}

#[derive(Clone, Copy)]
struct Standing {
    level: f64,
    end: f64,
    owner: u32,
}

#[derive(Default)]
pub(super) struct Activity {
    pub(super) task: u32,
    weight: f64,
    /// What it has to do in all, which may be infinite.
    pub(super) amount: f64,
    /// What it had done by the time `since`.
    done: f64,
    since: f64,
    /// The use that owns it, and from when.
    holder: u32,
    held_from: f64,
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
        self.resources.push(Resource {
            capacity,
            load: 0.0,
            level: f64::INFINITY,
            owned: 0,
            unplaced: 0,
            touched: false,
            pressed: false,
            retimed: false,
            settled_in: 0,
            scheduled: f64::INFINITY,
            filling: None,
            due: f64::INFINITY,
            users: Vec::new(),
        });
        self.resources.len() as u32 - 1
    }

    pub(super) fn set_capacity(&mut self, resource: u32, capacity: f64) {
        self.resources[resource as usize].capacity = capacity;
        self.resources[resource as usize].touch(resource, true, &mut self.touched);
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
        let standing = Standing { level: f64::INFINITY, end: f64::INFINITY, owner: NOBODY };
        let id = self.spare_activities.pop().unwrap_or_else(|| {
            self.activities.push(Activity::default());
            self.standings.push(standing);
            self.activities.len() as u32 - 1
        });
        self.standings[id as usize] = standing;
        let activity = &mut self.activities[id as usize];
        (activity.task, activity.weight, activity.amount, activity.done) =
            (task, weight, amount, 0.0);
        (activity.since, activity.held_from, activity.holder) = (self.now, self.now, 0);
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
            resource.unplaced += 1;
            resource.touch(index, true, &mut self.touched);
        }
        id
    }

    /// Ends an activity, and returns it with its times brought up to date.
    pub(super) fn stop(&mut self, id: u32) -> &Activity {
        let Standing { level, owner, .. } = self.standings[id as usize];
        self.disown(id, owner);
        for place in 0..self.activities[id as usize].uses.len() {
            let Use { resource: index, place, weight, .. } =
                self.activities[id as usize].uses[place];
            let resource = &mut self.resources[index as usize];
            resource.users.swap_remove(place as usize);
            resource.unplaced -= u32::from(owner == NOBODY);
            resource.filling = None;
            if let Some(moved) = resource.users.get(place as usize) {
                self.activities[moved.activity as usize].uses[moved.place as usize].place = place;
            }
            // An idle resource forgets its rounding errors.
            resource.load = if resource.users.is_empty() {
                0.0
            } else {
                resource.load - weight * finite(level)
            };
            if resource.owned > 0 {
                resource.touch(index, false, &mut self.touched);
            }
        }
        self.spare_activities.push(id);
        &self.activities[id as usize]
    }

    pub(super) fn activity(&self, id: u32) -> &Activity {
        &self.activities[id as usize]
    }

    /// What an activity has done by a time before the next change.
    pub(super) fn done(&self, id: u32, time: f64) -> f64 {
        let (activity, level) =
            (&self.activities[id as usize], finite(self.standings[id as usize].level));
        (activity.done + activity.weight * level * (time - activity.since)).min(activity.amount)
    }

    /// When the next activity ends at the current rates.
    pub(super) fn next_end(&mut self) -> f64 {
        while let Some(&Reverse((time, resource))) = self.dues.peek() {
            if self.resources[resource as usize].due.to_bits() == time {
                return f64::from_bits(time);
            }
            self.dues.pop();
        }
        f64::INFINITY
    }

    /// Lists the activities that end now, or within rounding of it.
    pub(super) fn ending(&mut self, ended: &mut Vec<u32>) {
        let latest = self.now * (1.0 + 4.0 * f64::EPSILON);
        while self.next_end() <= latest
            && let Some(Reverse((_, index))) = self.dues.pop()
        {
            let resource = &mut self.resources[index as usize];
            resource.due = f64::INFINITY;
            // An activity may use a resource twice, and counts at the use that holds it.
            let is_over = |user: &&User| {
                let standing = self.standings[user.activity as usize];
                standing.owner == index
                    && standing.end <= latest
                    && self.activities[user.activity as usize].holder == user.place
            };
            ended.extend(resource.users.iter().filter(is_over).map(|user| user.activity));
        }
    }

    /// Makes the sharing fair again after any number of changes.
    pub(super) fn balance(&mut self) {
        self.replay += 1;
        let mut mark = 0.0f64;
        loop {
            while let Some(index) = self.touched.pop() {
                self.consider(index);
            }
            let Some(Reverse((bits, index))) = self.agenda.pop() else { break };
            let resource = &mut self.resources[index as usize];
            if resource.scheduled.to_bits() != bits {
                continue;
            }
            resource.scheduled = f64::INFINITY;
            if resource.is_slack() {
                continue;
            }
            mark = mark.max(f64::from_bits(bits));
            let (old, Filling { level, overtaken }) = (resource.level, self.scan(index));
            let level = level.max(mark);
            if level == f64::INFINITY || (!overtaken && (level - old).abs() <= TOLERANCE * level) {
                continue;
            } else if level <= mark * (1.0 + TOLERANCE) {
                self.set_level(index, level, true);
            } else if old > mark {
                self.schedule(index, level.min(old));
            } else {
                self.set_level(index, level, false);
                if overtaken {
                    self.schedule(index, level);
                }
            }
        }
        while let Some(index) = self.retimed.pop() {
            self.retime(index);
        }
        if self.dues.len() > 1024 + 8 * self.activities.len() {
            self.dues.retain(|&Reverse((time, index))| {
                self.resources[index as usize].due.to_bits() == time
            });
        }
    }

    /// Puts a touched resource on the agenda, if its part in the filling may have changed.
    #[inline]
    fn consider(&mut self, index: u32) {
        let resource = &mut self.resources[index as usize];
        (resource.touched, resource.filling) = (false, None);
        if resource.settled_in == self.replay {
            return;
        }
        let (old, pressed) = (resource.level, resource.pressed);
        let fills_at = if pressed { self.scan(index).level } else { f64::INFINITY };
        self.schedule(index, fills_at.min(old));
    }

    #[inline]
    fn schedule(&mut self, index: u32, mark: f64) {
        let resource = &mut self.resources[index as usize];
        if mark < resource.scheduled {
            resource.scheduled = mark;
            self.agenda.push(Reverse((mark.to_bits(), index)));
        }
    }

    /// Finds the mark at which a resource fills, if what it owns rises freely and all else stays.
    ///
    /// Its load is concave in the mark, so Newton's steps approach that from below and hit it.
    fn scan(&mut self, index: u32) -> Filling {
        let resource = &mut self.resources[index as usize];
        if let Some(known) = resource.filling {
            return known;
        }
        let (mut guess, mut first) = (resource.level, true);
        let filling = loop {
            let (mut frozen, mut free, mut all, mut load) = (0.0, 0.0, 0.0, 0.0);
            let (mut highest, mut highest_frozen, mut lowest_free) = (0.0, 0.0, f64::INFINITY);
            for user in &resource.users {
                let Standing { level, owner, .. } = self.standings[user.activity as usize];
                let limit = choose(owner == index, f64::INFINITY, level);
                let is_frozen = limit < guess;
                frozen += choose(is_frozen, user.weight * level, 0.0);
                free += choose(is_frozen, 0.0, user.weight);
                (all, load) = (all + user.weight, load + user.weight * finite(level));
                highest = greater(highest, choose(owner == index, 0.0, level));
                highest_frozen = greater(highest_frozen, choose(is_frozen, level, 0.0));
                lowest_free = choose(!is_frozen & (limit < lowest_free), limit, lowest_free);
            }
            resource.load = load;
            let level = match free > 0.0 {
                false if frozen <= resource.capacity * (1.0 + TOLERANCE) => f64::INFINITY,
                false => 0.0,
                true => (resource.capacity - frozen) / free,
            };
            // No user gets less than an even share, whatever rounding does to the difference.
            let level = greater(level, resource.capacity / all);
            let fits = highest_frozen <= level && level <= lowest_free;
            if fits || (!first && level <= guess) {
                let level = if fits { level } else { guess };
                break Filling { level, overtaken: highest > level * (1.0 + TOLERANCE) };
            }
            (guess, first) = (level, false);
        };
        (resource.pressed, resource.filling) = (false, Some(filling));
        filling
    }

    /// Moves what a resource owns to a level. If it `settles`, it first takes over all users there
    /// or above, so that none can rise on it afterwards.
    fn set_level(&mut self, index: u32, level: f64, settles: bool) {
        let users = std::mem::take(&mut self.resources[index as usize].users);
        for &User { activity: id, place, .. } in &users {
            let Standing { level: old, owner, .. } = self.standings[id as usize];
            if owner != index {
                if !settles || old < level {
                    continue;
                }
                self.disown(id, owner);
                (self.standings[id as usize].owner, self.activities[id as usize].holder) =
                    (index, place);
                self.resources[index as usize].owned += 1;
            }
            if old != level {
                self.change_level(id, index, old, level);
            }
        }
        let resource = &mut self.resources[index as usize];
        (resource.users, resource.filling) = (users, None);
        resource.level = if resource.owned > 0 { level } else { f64::INFINITY };
        resource.settled_in = if settles { self.replay } else { 0 };
        resource.retime_later(index, &mut self.retimed);
    }

    #[inline]
    fn change_level(&mut self, id: u32, owner: u32, old: f64, level: f64) {
        let activity = &mut self.activities[id as usize];
        activity.done += activity.weight * finite(old) * (self.now - activity.since);
        activity.since = self.now;
        let end =
            self.now + greater(activity.amount - activity.done, 0.0) / (activity.weight * level);
        self.standings[id as usize] = Standing { level, end, owner };
        let (change, rises) = (level - finite(old), level > old);
        for &Use { resource: index, weight, .. } in &activity.uses {
            let resource = &mut self.resources[index as usize];
            resource.load += weight * change;
            resource.unplaced -= u32::from(old == f64::INFINITY);
            resource.filling = None;
            if index != owner && !resource.is_slack() {
                resource.touch(index, rises, &mut self.touched);
            }
        }
    }

    fn disown(&mut self, id: u32, owner: u32) {
        let Some(resource) = self.resources.get_mut(owner as usize) else { return };
        let activity = &mut self.activities[id as usize];
        activity.uses[activity.holder as usize].held += self.now - activity.held_from;
        activity.held_from = self.now;
        resource.owned -= 1;
        resource.filling = None;
        if resource.owned == 0 {
            resource.level = f64::INFINITY;
        }
        resource.retime_later(owner, &mut self.retimed);
    }

    fn retime(&mut self, index: u32) {
        let resource = &mut self.resources[index as usize];
        let standings = resource.users.iter().map(|user| self.standings[user.activity as usize]);
        let due = standings.fold(f64::INFINITY, |due, it| {
            choose((it.owner == index) & (it.end < due), it.end, due)
        });
        if due != resource.due && due < f64::INFINITY {
            self.dues.push(Reverse((due.to_bits(), index)));
        }
        (resource.due, resource.retimed) = (due, false);
    }
}

impl Resource {
    #[inline]
    fn touch(&mut self, index: u32, pressed: bool, touched: &mut Vec<u32>) {
        self.pressed |= pressed;
        if !std::mem::replace(&mut self.touched, true) {
            touched.push(index);
        }
    }

    #[inline]
    fn retime_later(&mut self, index: u32, retimed: &mut Vec<u32>) {
        if !std::mem::replace(&mut self.retimed, true) {
            retimed.push(index);
        }
    }

    /// Whether it holds nothing back, and has room for all its users.
    #[inline]
    fn is_slack(&self) -> bool {
        (self.owned == 0) & (self.unplaced == 0) & (self.load <= self.capacity * (1.0 + TOLERANCE))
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
