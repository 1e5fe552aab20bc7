//! Balances by one pass of progressive filling over whole groups.
//!
//! A resource can freeze its users once none of them uses another that would fill earlier. Taken in
//! the order of the last pass, nearly all can, so the pass needs no queue and visits few activities.

use super::resource::User;
use super::{Sharing, TOLERANCE, finite, greater};

/// A replay spends about as long on a crossing as a pass does on so many uses.
const REPLAY_COST: f64 = 8.0;
/// A pass costs as much as so many uses more.
const PASS_COST: f64 = 32.0;
/// The weight of the latest balance in the mean of the crossings that they move.
const LEARNING_RATE: f64 = 1.0 / 16.0;
/// A pass subtracts weights, and would lose the lightest beside a sum that is more times as heavy.
const WEIGHT_RANGE: f64 = 1e6;

pub(super) struct Refill {
    /// Whether the last balance was a pass. Those keep up none of a replay's sums, and queue only the next ends.
    pub(super) is_on: bool,
    /// The crossings whose level a recent balance moved, in the mean.
    moved: f64,
    /// Whether the last balance was a pass, and activities have only ended since.
    has_only_lost: bool,
    uses: usize,
    lightest: f64,
    /// Each resource with a user, and some without, in the order in which they last filled.
    order: Vec<u32>,
    is_listed: Vec<bool>,
    /// Each resource's room before any user is frozen, if that is known, and during a pass.
    whole: Vec<Option<Room>>,
    rooms: Vec<Room>,
    /// The order of the present pass.
    filled: Vec<u32>,
    /// Resources that each wait for the next, which fills earlier.
    waiting: Vec<u32>,
    /// The users that a resource is about to take over.
    others: Vec<User>,
}

/// The capacity that frozen users leave, and the weight of the others.
#[derive(Clone, Copy, Default)]
#[repr(align(16))]
struct Room {
    capacity: f64,
    weight: f64,
}

impl Room {
    #[inline]
    fn level(self) -> f64 {
        self.capacity / self.weight
    }

    #[inline]
    fn fills_before(self, level: f64) -> bool {
        self.capacity < level * (1.0 - TOLERANCE) * self.weight
    }

    #[inline]
    fn take(&mut self, weight: f64, level: f64) {
        *self = Self { capacity: self.capacity - weight * level, weight: self.weight - weight };
    }
}

impl Default for Refill {
    fn default() -> Self {
        Self {
            is_on: false,
            moved: 0.0,
            has_only_lost: false,
            uses: 0,
            lightest: f64::INFINITY,
            order: Vec::new(),
            is_listed: Vec::new(),
            whole: Vec::new(),
            rooms: Vec::new(),
            filled: Vec::new(),
            waiting: Vec::new(),
            others: Vec::new(),
        }
    }
}

impl Refill {
    #[inline]
    pub(super) fn add_use(&mut self, index: u32, weight: f64) {
        self.uses += 1;
        self.lightest = if weight < self.lightest { weight } else { self.lightest };
        self.tighten(index);
    }

    #[inline]
    pub(super) fn remove_use(&mut self, index: u32) {
        self.uses -= 1;
        if self.is_on {
            self.whole[index as usize] = None;
        }
    }

    /// Notes that a resource may have less room.
    #[inline]
    pub(super) fn tighten(&mut self, index: u32) {
        if self.is_on {
            self.list(index);
        }
    }

    fn list(&mut self, index: u32) {
        let count = self.rooms.len().max(index as usize + 1);
        self.is_listed.resize(count, false);
        self.whole.resize(count, None);
        self.rooms.resize(count, Room::default());
        if !std::mem::replace(&mut self.is_listed[index as usize], true) {
            self.order.push(index);
        }
        (self.whole[index as usize], self.has_only_lost) = (None, false);
    }

    pub(super) fn learn(&mut self, moved: usize) {
        self.moved += LEARNING_RATE * (moved as f64 - self.moved);
    }

    /// A weight below this is a rounding error that subtractions have left.
    #[inline]
    pub(super) fn negligible(&self) -> f64 {
        0.5 * self.lightest
    }

    #[inline]
    fn is_any(&self, weight: f64) -> bool {
        weight > self.negligible()
    }
}

impl Sharing {
    /// Whether a pass would be exact, and quicker than a replay. It readies the state for that or the other.
    #[inline]
    pub(super) fn prepare_refill(&mut self) -> bool {
        let was_on = self.refill.is_on;
        // Changing over costs a few passes and a look at all activities, so a near tie leaves things as they are.
        let (reluctance, listing) =
            if was_on { (1.5, 0) } else { (1.0, self.activities.len() / 64) };
        let replay = self.refill.moved * REPLAY_COST * reluctance;
        let pays = replay > (self.refill.uses + listing) as f64 + PASS_COST;
        if pays && !was_on {
            self.list_busy_resources();
        }
        self.refill.is_on = pays && self.measure_rooms();
        if was_on && !self.refill.is_on {
            self.resume_replays();
        }
        self.refill.is_on
    }

    /// Replays keep no list, so that they pay nothing for passes.
    fn list_busy_resources(&mut self) {
        let Self { refill, levels, .. } = self;
        refill.order.drain(..).for_each(|index| refill.is_listed[index as usize] = false);
        self.activities.iter().flat_map(|it| &it.uses).for_each(|on| refill.list(on.resource));
        refill.order.sort_by(|&a, &b| levels[a as usize].total_cmp(&levels[b as usize]));
    }

    /// Returns whether the weights are alike enough for a pass.
    fn measure_rooms(&mut self) -> bool {
        let Refill { order, is_listed, whole, rooms, lightest, .. } = &mut self.refill;
        let (mut heaviest, mut kept) = (0.0, 0);
        for place in 0..order.len() {
            let index = order[place] as usize;
            let room = *whole[index].get_or_insert_with(|| {
                let resource = &self.resources[index];
                let weight = resource.users.iter().map(|user| user.weight).sum();
                is_listed[index] = weight > 0.0;
                Room { capacity: resource.capacity, weight }
            });
            (rooms[index], order[kept], heaviest) =
                (room, index as u32, greater(heaviest, room.weight));
            kept += usize::from(room.weight > 0.0);
        }
        order.truncate(kept);
        let is_alike = heaviest <= WEIGHT_RANGE * *lightest;
        if !is_alike {
            // This keeps the next few balances from asking again.
            self.refill.moved = 0.0;
        }
        is_alike
    }

    /// Restores the sums and the queue of ends that a replay relies on.
    fn resume_replays(&mut self) {
        for place in 0..self.refill.order.len() {
            let index = self.refill.order[place];
            let resource = &mut self.resources[index as usize];
            let level =
                |activity: u32| finite(self.standings[activity as usize].level(&self.levels));
            resource.load =
                resource.users.iter().map(|user| user.weight * level(user.activity)).sum();
            (resource.owned_weight, resource.highest_other, resource.is_known) =
                (0.0, f64::INFINITY, false);
            self.groups[index as usize].crossings.clear();
            if !self.groups[index as usize].is_untimed {
                self.time(index);
            }
        }
    }

    /// Returns the number of crossings whose level moved.
    #[inline(never)]
    pub(super) fn refill(&mut self) -> usize {
        let (mut order, mut moved) = (std::mem::take(&mut self.refill.order), 0);
        let kept = self.keep_lowest(&order);
        for &first in &order[kept..] {
            let mut next = Some(first);
            while let Some(index) = next {
                let room = self.refill.rooms[index as usize];
                if self.refill.is_any(room.weight) {
                    match self.fill(index, room) {
                        Ok(more) => moved += more,
                        Err(earlier) => {
                            self.refill.waiting.push(index);
                            next = Some(earlier);
                            continue;
                        }
                    }
                }
                next = self.refill.waiting.pop();
            }
        }
        while let Some(index) = self.touched.pop() {
            self.resources[index as usize].touched = false;
        }
        while let Some(index) = self.regrouped.pop() {
            self.commit(index);
            self.groups[index as usize].is_untimed = false;
        }
        self.queue_next_ends();
        let never_filled = order.drain(..).filter(|&it| self.levels[it as usize] == f64::INFINITY);
        self.refill.filled.extend(never_filled);
        self.refill.order = std::mem::replace(&mut self.refill.filled, order);
        moved
    }

    /// Where activities only ended, all that filled before their resources fills as it did, and needs no
    /// checks. Returns how many those are.
    fn keep_lowest(&mut self, order: &[u32]) -> usize {
        if !std::mem::replace(&mut self.refill.has_only_lost, true) {
            return 0;
        }
        for &index in order {
            let (resource, group) = (&self.resources[index as usize], &self.groups[index as usize]);
            if resource.touched | group.is_untimed | group.crossings.is_empty() {
                break;
            }
            let (rooms, level) = (&mut self.refill.rooms[..], resource.level);
            group
                .crossings
                .iter()
                .for_each(|&(crossed, weight)| rooms[crossed as usize].take(weight, level));
            self.refill.filled.push(index);
        }
        self.refill.filled.len()
    }

    /// Gives all of a resource's room to its users that are not frozen, and returns the crossings that
    /// this moves, or else a resource that must fill first.
    #[inline]
    fn fill(&mut self, index: u32, room: Room) -> Result<usize, u32> {
        self.list_crossings(index);
        if self.refill.is_any(room.weight - self.groups[index as usize].weight) {
            self.gather(index, room)?;
        }
        let (group, rooms) = (&self.groups[index as usize], &mut self.refill.rooms[..]);
        // The group's weight has been through fewer subtractions than the room's.
        let (level, mark) = (room.capacity / group.weight, room.level());
        for (place, &(crossed, weight)) in group.crossings.iter().enumerate() {
            let room = &mut rooms[crossed as usize];
            if room.fills_before(mark) {
                group.crossings[..place]
                    .iter()
                    .for_each(|&(crossed, weight)| rooms[crossed as usize].take(-weight, level));
                return Err(crossed);
            }
            room.take(weight, level);
        }
        let crossings = group.crossings.len();
        let old = self.relevel(index, level);
        self.refill.filled.push(index);
        Ok(if (level - old).abs() > TOLERANCE * level { crossings } else { 0 })
    }

    /// Takes over a resource's other users that are not frozen, unless one of them meets an earlier limit.
    #[inline(never)]
    fn gather(&mut self, index: u32, room: Room) -> Result<(), u32> {
        let (group, refill, level) = (&self.groups[index as usize], &mut self.refill, room.level());
        let mut missing = room.weight - group.weight;
        refill.others.clear();
        for user in &self.resources[index as usize].users {
            let owner = self.standings[user.activity as usize].owner;
            let is_free =
                refill.rooms.get(owner as usize).is_none_or(|it| refill.is_any(it.weight));
            if is_free & (owner != index) {
                let mut used =
                    self.activities[user.activity as usize].uses.iter().map(|on| on.resource);
                if let Some(earlier) =
                    used.find(|&it| refill.rooms[it as usize].fills_before(level))
                {
                    return Err(earlier);
                }
                refill.others.push(*user);
                missing -= user.weight;
                if !refill.is_any(missing) {
                    break;
                }
            }
        }
        if let Some(earlier) =
            group.crossings.iter().find(|it| refill.rooms[it.0 as usize].fills_before(level))
        {
            return Err(earlier.0);
        }
        self.regroup(index);
        self.commit(index);
        while let Some(user) = self.refill.others.pop() {
            if self.standings[user.activity as usize].owner != index {
                self.take_over(index, user, level);
            }
        }
        self.list_crossings(index);
        Ok(())
    }

    /// Later ends need no place in the queue, as the next balance times all groups again.
    fn queue_next_ends(&mut self) {
        while self.dues.pop().is_some() {}
        let mut soonest = f64::INFINITY;
        for &index in &self.refill.filled {
            let end = self.groups[index as usize].first_end(self.levels[index as usize]);
            if end <= soonest * (1.0 + TOLERANCE) {
                soonest = soonest.min(end);
                self.dues.set(index, end);
            }
        }
    }
}
