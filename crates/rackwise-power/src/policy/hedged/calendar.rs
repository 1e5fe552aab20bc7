//! The slots that the dispatcher has booked on one host. A slot has a core to itself, so its end is
//! known when it is booked.

use std::collections::VecDeque;

use crate::Host;
use crate::policy::index::{Summary, greater, lesser};

#[derive(Debug, Clone, Copy)]
pub(super) struct Slot {
    pub(super) start: f64,
    /// When the work begins, which is later if the host has to wake.
    ready: f64,
    pub(super) end: f64,
}

pub(super) struct Calendar<'a> {
    pub(super) host: &'a Host,
    /// The tasks and slots of each core that has any. The core that is booked longest comes first.
    cores: Vec<VecDeque<(u32, Slot)>>,
    /// When each of those cores is free.
    ends: Vec<f64>,
    /// When the last slot ended that is no longer in the calendar.
    idle_since: f64,
    awake_at: f64,
    pub(super) crashed: bool,
}

impl<'a> Calendar<'a> {
    pub(super) fn new(host: &'a Host) -> Self {
        Self {
            host,
            cores: Vec::new(),
            ends: Vec::new(),
            idle_since: 0.0,
            awake_at: 0.0,
            crashed: false,
        }
    }

    /// The first slot for this much work that starts no sooner than `from`.
    #[inline]
    pub(super) fn first_slot(&self, from: f64, work: f64) -> Slot {
        let start = greater(from, self.free_at());
        let ready = match self.host.sleep() {
            Some(sleep) if start >= self.asleep_at() => start + sleep.wake_time,
            _ => greater(start, self.awake_at),
        };
        Slot { start, ready, end: ready + work / self.host.compute().speed }
    }

    /// The last such slot that ends by `limit`, or else the first.
    pub(super) fn last_slot(&self, from: f64, work: f64, limit: f64) -> Slot {
        let start = limit - work / self.host.compute().speed;
        let waking = self.host.sleep().filter(|_| start >= self.asleep_at());
        self.first_slot(greater(from, start - waking.map_or(0.0, |sleep| sleep.wake_time)), work)
    }

    /// The joules that a slot adds, if it is given up at `until`.
    #[inline]
    pub(super) fn added_energy(&self, slot: Slot, until: f64) -> f64 {
        if until <= slot.start {
            return 0.0;
        }
        let waking = self.host.sleep().filter(|_| slot.start >= self.asleep_at());
        let mut energy = waking.map_or(0.0, |sleep| sleep.wake_energy);
        let (mut time, end) = (slot.ready, lesser(slot.end, until));
        let mut others = self.ends.partition_point(|&free| free > time);
        while time < end {
            let next = if others == 0 { end } else { lesser(self.ends[others - 1], end) };
            energy += (self.host.watts(others + 1) - self.host.watts(others)) * (next - time);
            (time, others) = (next, others.saturating_sub(1));
        }
        energy
    }

    pub(super) fn book(&mut self, task: u32, slot: Slot) {
        let is_full = self.cores.len() == self.host.compute().cores;
        let mut core = if is_full { self.take_core(self.cores.len() - 1) } else { VecDeque::new() };
        core.push_back((task, slot));
        self.put_core(core);
        if slot.ready > slot.start {
            self.awake_at = slot.ready;
        }
    }

    /// Forgets a task, whose replica stops at `at` if it has not ended by then.
    pub(super) fn release(&mut self, task: u32, end: f64, at: f64) {
        let place_in = |core: &VecDeque<(u32, Slot)>| {
            let from = core.partition_point(|(_, slot)| slot.end < end);
            let alike = core.range(from..).take_while(|(_, slot)| slot.end == end);
            alike.map(|entry| entry.0).position(|other| other == task).map(|found| from + found)
        };
        let mut cores = self.cores.iter().enumerate().rev();
        let Some((core, place)) = cores.find_map(|(core, slots)| Some((core, place_in(slots)?)))
        else {
            return;
        };
        let mut core = self.take_core(core);
        if core.remove(place).is_some_and(|(_, slot)| slot.start < at) {
            self.idle_since = greater(self.idle_since, lesser(end, at));
        }
        self.put_core(core);
    }

    /// Marks the host as crashed, and returns the tasks that it had.
    pub(super) fn crash(&mut self) -> Vec<u32> {
        self.crashed = true;
        self.ends.clear();
        self.cores.drain(..).flatten().map(|(task, _)| task).collect()
    }

    /// The joules above idle for a unit of work with the host to itself.
    pub(super) fn energy_alone(&self) -> f64 {
        (self.host.watts(1) - self.host.idle_watts()) / self.host.compute().speed
    }

    pub(super) fn is_idle(&self) -> bool {
        self.ends.is_empty()
    }

    pub(super) fn outlook(&self) -> Outlook {
        if self.crashed {
            return Outlook::NOBODY;
        }
        let (host, pace) = (self.host, 1.0 / self.host.compute().speed);
        let alone = host.watts(1) - host.idle_watts();
        let watts = if self.is_idle() { alone } else { host.profile.least_power_step };
        Outlook {
            free_at: self.free_at(),
            speed: host.compute().speed,
            pace,
            energy: watts * pace,
            energy_alone: self.energy_alone(),
            busy_until: self.ends.first().copied().unwrap_or(0.0),
            watts,
            asleep_at: self.asleep_at(),
            wake_time: host.sleep().map_or(0.0, |sleep| sleep.wake_time),
            wake_energy: host.sleep().map_or(0.0, |sleep| sleep.wake_energy),
        }
    }

    #[inline]
    fn free_at(&self) -> f64 {
        self.ends.get(self.host.compute().cores - 1).copied().unwrap_or(0.0)
    }

    #[inline]
    fn asleep_at(&self) -> f64 {
        let idle_since = greater(self.idle_since, self.ends.first().copied().unwrap_or(0.0));
        self.host.sleep().map_or(f64::INFINITY, |sleep| idle_since + sleep.after)
    }

    fn take_core(&mut self, core: usize) -> VecDeque<(u32, Slot)> {
        self.ends.remove(core);
        self.cores.remove(core)
    }

    fn put_core(&mut self, core: VecDeque<(u32, Slot)>) {
        if let Some(&(_, Slot { end, .. })) = core.back() {
            let place = self.ends.partition_point(|&other| other > end);
            self.ends.insert(place, end);
            self.cores.insert(place, core);
        }
    }
}

/// The best that any of a group of hosts can offer.
#[derive(Clone, Copy)]
pub(super) struct Outlook {
    free_at: f64,
    speed: f64,
    /// The seconds and the joules for a unit of work.
    pace: f64,
    energy: f64,
    pub(super) watts: f64,
    /// The joules for a unit that is done after all other slots have ended, and when that is.
    pub(super) energy_alone: f64,
    busy_until: f64,
    /// From when all of them sleep.
    asleep_at: f64,
    wake_time: f64,
    wake_energy: f64,
}

impl Outlook {
    /// No slot for this much work that starts from `from` ends sooner, or takes less energy.
    #[inline]
    pub(super) fn at_best(&self, from: f64, work: f64) -> (f64, f64) {
        let (wait, waking) =
            if from >= self.asleep_at { (self.wake_time, self.wake_energy) } else { (0.0, 0.0) };
        let ready = greater(from, self.free_at) + wait;
        let in_company = lesser(greater(self.busy_until - ready, 0.0) * self.speed, work);
        (
            ready + work * self.pace,
            waking + in_company * self.energy + (work - in_company) * self.energy_alone,
        )
    }

    /// The least time that this much work takes.
    #[inline]
    pub(super) fn time_for(&self, work: f64) -> f64 {
        work * self.pace
    }
}

impl Summary for Outlook {
    const AGES: bool = false;
    const NOBODY: Self = Self {
        free_at: f64::INFINITY,
        speed: 0.0,
        pace: 1e100,
        energy: 1e100,
        energy_alone: 1e100,
        busy_until: 0.0,
        watts: 1e100,
        asleep_at: 0.0,
        wake_time: 1e100,
        wake_energy: 1e100,
    };

    #[inline]
    fn join(&self, other: &Self, _now: f64) -> Self {
        Self {
            free_at: lesser(self.free_at, other.free_at),
            speed: greater(self.speed, other.speed),
            pace: lesser(self.pace, other.pace),
            energy: lesser(self.energy, other.energy),
            energy_alone: lesser(self.energy_alone, other.energy_alone),
            busy_until: greater(self.busy_until, other.busy_until),
            watts: lesser(self.watts, other.watts),
            asleep_at: greater(self.asleep_at, other.asleep_at),
            wake_time: lesser(self.wake_time, other.wake_time),
            wake_energy: lesser(self.wake_energy, other.wake_energy),
        }
    }
}
