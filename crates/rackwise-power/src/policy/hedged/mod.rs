//! Hedged replication: one replica runs, and the others wait as long as the deadline allows.
//!
//! One dispatcher serves all clients, and keeps a calendar of every host in place of probing. It
//! books backups only at the last moment at which even the slowest host could still be in time. So a
//! reservation seldom stands in another task's way, and is made with what is known by then.

mod calendar;
mod market;

use foldhash::HashMap;

use self::calendar::{Calendar, Outlook, Slot};
use self::market::Market;
use super::index::greater;
use super::{Canceller, Manner, Order, Policy, Setup};
use crate::task::is_after;
use crate::{Host, Peer, Task};

/// A task with no deadline is planned to take this many times as long as on the slowest host. With no
/// limit at all, work would pile up on the most frugal one.
const IMPLIED_DEADLINE: f64 = 2.0;
/// Among backups that should never run, this weight prefers those that would cost least if they did.
const CHANCE_OF_NEED: f64 = 1e-6;

pub(super) struct Hedged<'a> {
    setup: Setup<'a>,
    market: Market<'a>,
    /// The tasks that have no answer yet.
    open: HashMap<u32, Plan>,
    /// The most seconds that a unit of work takes on any host, and that waking does.
    slowest_pace: f64,
    longest_waking: f64,
    /// The speeds and the watts above idle of the hosts that are likely to be backups.
    likely_backups: Vec<(f64, f64)>,
}

struct Plan {
    work: f64,
    /// When a replica must end for its answer to be in time.
    limit: f64,
    /// Each replica so far, as its host and the end of its slot.
    replicas: Vec<(u32, f64)>,
}

impl<'a> Hedged<'a> {
    pub(super) fn new(setup: Setup<'a>) -> Self {
        let hosts = setup.hosts;
        let alone = |host: &Host| (host.compute().speed, host.watts(1) - host.idle_watts());
        let mut by_energy: Vec<_> = hosts.iter().map(alone).collect();
        by_energy.sort_by(|a, b| (a.1 / a.0).total_cmp(&(b.1 / b.0)));
        Self {
            setup,
            market: Market::new(hosts),
            open: HashMap::default(),
            slowest_pace: by_energy.iter().map(|(speed, _)| 1.0 / speed).fold(0.0, f64::max),
            longest_waking: hosts
                .iter()
                .filter_map(Host::sleep)
                .map(|it| it.wake_time)
                .fold(0.0, f64::max),
            likely_backups: by_energy[1..setup.replicas].to_vec(),
        }
    }

    /// Gives a task a primary if it has none to wait for, and backups if their time has come.
    fn plan(&mut self, now: f64, id: u32, mut plan: Plan, orders: &mut Vec<Order>) {
        let Setup { replicas, delay, .. } = self.setup;
        let pending = plan.replicas.iter().filter(|&&(host, end)| {
            !self.market.calendars[host as usize].crashed && !is_after(now, end + delay)
        });
        let mut expected = pending.map(|replica| replica.1).reduce(f64::min);
        if expected.is_none() && plan.replicas.len() < replicas {
            expected = self.primary(now, &plan).map(|host| {
                let slot = self.market.calendars[host as usize].first_slot(now + delay, plan.work);
                self.book(id, &mut plan, host, slot, orders);
                slot.end
            });
        }
        let last_moment = plan.limit - plan.work * self.slowest_pace - self.longest_waking - delay;
        match expected.filter(|_| plan.replicas.len() < replicas) {
            None => {}
            Some(_) if now < last_moment => {
                orders.push(Order::Remind { task: id, at: last_moment })
            }
            Some(end) => {
                for host in self.backups(now, &plan, end + 2.0 * delay) {
                    let slot = self.market.calendars[host as usize].last_slot(
                        now + delay,
                        plan.work,
                        plan.limit,
                    );
                    self.book(id, &mut plan, host, slot, orders);
                }
            }
        }
        self.open.insert(id, plan);
    }

    /// The host that is in time for the least energy, with what its backups would spend meanwhile.
    /// If none is in time, the one that is done first.
    fn primary(&mut self, now: f64, plan: &Plan) -> Option<u32> {
        let (work, limit, delay) = (plan.work, plan.limit, self.setup.delay);
        let backups = &self.likely_backups[plan.replicas.len()..];
        let with_backups = |(end, energy): (f64, f64)| {
            let overlap = |speed: f64| greater(end + 2.0 * delay - (limit - work / speed), 0.0);
            match is_after(end, limit) {
                true => f64::INFINITY,
                false => {
                    energy
                        + backups.iter().map(|&(speed, watts)| watts * overlap(speed)).sum::<f64>()
                }
            }
        };
        let at_best = |outlook: &Outlook| outlook.at_best(now + delay, work);
        let offer = |host: u32, calendar: &Calendar| {
            let slot = calendar.first_slot(now + delay, work);
            let end = if plan.uses(host) { f64::INFINITY } else { slot.end };
            (end, calendar.added_energy(slot, f64::INFINITY))
        };
        let in_time = self.market.cheapest(
            1,
            |it| with_backups(at_best(it)),
            |host, it| with_backups(offer(host, it)),
        );
        let chosen = match in_time {
            [] => self.market.cheapest(
                1,
                |it| at_best(it).0 - now,
                |host, it| offer(host, it).0 - now,
            ),
            found => found,
        };
        chosen.first().map(|&(_, host)| host)
    }

    /// The hosts that are in time and spend least before they are cancelled, at `until`.
    fn backups(&mut self, now: f64, plan: &Plan, until: f64) -> Vec<u32> {
        let (work, limit, from) = (plan.work, plan.limit, now + self.setup.delay);
        let bound = |outlook: &Outlook| match outlook.at_best(from, work) {
            (end, _) if is_after(end, limit) => f64::INFINITY,
            _ => {
                let unused = greater(limit - until, 0.0);
                let overlap = greater(outlook.time_for(work) - unused, 0.0);
                outlook.watts * overlap + CHANCE_OF_NEED * outlook.energy_alone * work
            }
        };
        let cost = |host: u32, calendar: &Calendar| {
            let slot = calendar.last_slot(from, work, limit);
            match plan.uses(host) || is_after(slot.end, limit) {
                true => f64::INFINITY,
                false => {
                    calendar.added_energy(slot, until)
                        + CHANCE_OF_NEED * calendar.energy_alone() * work
                }
            }
        };
        let wanted = self.setup.replicas - plan.replicas.len();
        self.market.cheapest(wanted, bound, cost).iter().map(|&(_, host)| host).collect()
    }

    fn book(&mut self, id: u32, plan: &mut Plan, host: u32, slot: Slot, orders: &mut Vec<Order>) {
        self.market.update(host, |calendar| calendar.book(id, slot));
        plan.replicas.push((host, slot.end));
        orders.push(Order::Start { task: id, host, at: slot.start });
    }
}

impl Plan {
    fn uses(&self, host: u32) -> bool {
        self.replicas.iter().any(|replica| replica.0 == host)
    }
}

impl Policy for Hedged<'_> {
    fn manner(&self) -> Manner {
        Manner { probes: None, listens: true, canceller: Some(Canceller::Client) }
    }

    fn dispatch(&mut self, now: f64, id: u32, task: &Task, _: &[Peer], orders: &mut Vec<Order>) {
        let at_worst = task.work * self.slowest_pace + self.longest_waking + 2.0 * self.setup.delay;
        let due = if task.deadline.is_finite() {
            task.due()
        } else {
            task.arrival + IMPLIED_DEADLINE * at_worst
        };
        let plan = Plan { work: task.work, limit: due - self.setup.delay, replicas: Vec::new() };
        self.plan(now, id, plan, orders);
    }

    fn answered(&mut self, now: f64, id: u32, _: &Task, _: u32) {
        for (host, end) in self.open.remove(&id).into_iter().flat_map(|plan| plan.replicas) {
            self.market.update(host, |calendar| calendar.release(id, end, now + self.setup.delay));
        }
    }

    fn lost(&mut self, now: f64, host: u32, orders: &mut Vec<Order>) {
        if host as usize >= self.setup.hosts.len() {
            return;
        }
        let mut orphans = self.market.update(host, Calendar::crash);
        let limit = |id: &u32| self.open.get(id).map_or(0.0, |plan| plan.limit);
        orphans.sort_by(|a, b| limit(a).total_cmp(&limit(b)));
        orphans.into_iter().for_each(|id| self.reminded(now, id, orders));
    }

    fn reminded(&mut self, now: f64, id: u32, orders: &mut Vec<Order>) {
        if let Some(plan) = self.open.remove(&id) {
            self.plan(now, id, plan, orders);
        }
    }
}
