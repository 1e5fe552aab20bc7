//! RPCLB, IRPCLB and EIRPCLB.

use super::index::{Index, Search, Summary, greater, lesser};
use super::{Canceller, Manner, Order, Policy, Rule, Setup};
use crate::estimate::{finishes_by, laxity, longest_execution_time};
use crate::peer::State;
use crate::task::is_after;
use crate::{Host, Peer, Task};

pub(super) struct Laxity<'a> {
    setup: Setup<'a>,
    rule: Rule,
    index: Index<Loads>,
    chosen: Vec<(f64, u32)>,
}

impl<'a> Laxity<'a> {
    pub(super) fn new(setup: Setup<'a>, rule: Rule) -> Self {
        let hosts = setup.hosts;
        let traits = |host: &Host| [host.pace(1), host.peak_watts()];
        let index = Index::new(hosts, traits, |host| Loads::of(&Peer::new(&hosts[host]), 0.0));
        Self { setup, rule, index, chosen: Vec::new() }
    }
}

impl Policy for Laxity<'_> {
    fn manner(&self) -> Manner {
        let canceller = (self.rule != Rule::Rpclb).then_some(Canceller::Winner);
        Manner { probes: Some(self.setup.probes), listens: false, canceller }
    }

    fn dispatch(
        &mut self,
        now: f64,
        id: u32,
        task: &Task,
        peers: &[Peer],
        orders: &mut Vec<Order>,
    ) {
        let (Setup { hosts, replicas, delay, probes }, work) = (self.setup, task.work);
        if peers.len() != hosts.len() {
            return;
        }
        let limit = task.due() - probes.lag(delay) - delay;
        let (bound, cost) = (
            |loads: &Loads| loads.least_laxity(now, work),
            |host: u32| laxity(&peers[host as usize], now, work),
        );
        let may_be_in_time = |loads: &Loads| !is_after(now + loads.least_time(now, work), limit);
        let is_in_time = |host: u32| finishes_by(&peers[host as usize], now, work, limit);
        let (chosen, count) = (&mut self.chosen, replicas);
        chosen.clear();
        if limit.is_finite() {
            let bound =
                |loads: &Loads| if may_be_in_time(loads) { bound(loads) } else { f64::INFINITY };
            let cost = |host| if is_in_time(host) { cost(host) } else { f64::INFINITY };
            self.index.search(Search { now, count, bound, cost }, chosen);
        }
        if chosen.len() < replicas {
            chosen.clear();
            self.index.search(Search { now, count, bound, cost }, chosen);
        }

        let time_on = |host: u32| longest_execution_time(&peers[host as usize], now, work);
        let step = match &chosen[..] {
            [(_, first), _, ..] if self.rule == Rule::Eirpclb => time_on(*first) / replicas as f64,
            _ => 0.0,
        };
        for (place, &(_, host)) in chosen.iter().enumerate() {
            let mut wait = place as f64 * step;
            if wait > 0.0 && limit.is_finite() {
                wait = wait.min(limit - now - time_on(host));
            }
            let at = if wait > 0.0 { now + probes.lag(delay) + wait } else { now };
            orders.push(Order::Start { task: id, host, at });
        }
    }

    fn peer_changed(&mut self, now: f64, host: u32, peer: &Peer) {
        self.index.set(now, host, Loads::of(peer, now));
    }
}

/// Lower bounds for a group of peers. Each of the `levels` falls by at most its `slopes` a second.
#[derive(Clone, Copy)]
struct Loads {
    at: f64,
    /// The laxity with no new process; what the processes cost if a new one outlasts them; the
    /// seconds that they take at full capacity; and the work that the last one to fill the host has left.
    levels: [f64; 4],
    slopes: [f64; 4],
    /// The joules for a unit of new work: at the very least, alone, and on a full host. Last, the
    /// seconds for a unit.
    prices: [f64; 4],
    longest: f64,
}

impl Loads {
    fn of(peer: &Peer, now: f64) -> Self {
        if peer.has_crashed() {
            return Self::NOBODY;
        }
        let host = peer.host();
        let (compute, step, full) =
            (host.compute(), host.profile.least_pace_step, host.profile.full);
        let (backlog, rate) = (peer.processes.backlog(now), peer.rate());
        let (throughput, waking) = (rate * peer.count() as f64, peer.waking(now).1);
        let draw = if matches!(peer.state, State::Busy | State::Waking { .. }) {
            peer.watts()
        } else {
            0.0
        };
        let mut longest_first =
            peer.processes.remaining(now).rev().map(|(_, left)| left).peekable();
        let longest = longest_first.peek().copied().unwrap_or(0.0);
        let filling = longest_first.nth(full - 1).unwrap_or(0.0);
        Self {
            at: now,
            levels: [
                laxity(peer, now, 0.0),
                waking + step * backlog,
                backlog / compute.capacity(),
                filling,
            ],
            slopes: [
                draw,
                if rate > 0.0 { step * throughput } else { draw },
                throughput / compute.capacity(),
                rate,
            ],
            prices: [step, host.pace(1), host.pace(full) / full as f64, 1.0 / compute.speed],
            longest,
        }
    }

    #[inline]
    fn levels(&self, now: f64) -> [f64; 4] {
        std::array::from_fn(|it| self.levels[it] - self.slopes[it] * (now - self.at))
    }

    /// New work adds the price of a full host for as long as the host stays full, and after that at
    /// least the least price. Alternatively, it runs alone and the old work adds the least price.
    #[inline]
    fn least_laxity(&self, now: f64, work: f64) -> f64 {
        let ([laxity, outlasted, _, filling], [least, alone, full, _]) =
            (self.levels(now), self.prices);
        let crowded = lesser(work, greater(filling, 0.0));
        greater(laxity + least * work + (full - least) * crowded, outlasted + alone * work)
    }

    /// While a new process does its work, each old one does the same share of its own, or more.
    #[inline]
    fn least_time(&self, now: f64, work: f64) -> f64 {
        let share = if work < self.longest { work / self.longest } else { 1.0 };
        greater(work * self.prices[3], self.levels(now)[2] * share)
    }
}

impl Summary for Loads {
    const AGES: bool = true;
    const NOBODY: Self = Self {
        at: 0.0,
        levels: [f64::INFINITY; 4],
        slopes: [0.0; 4],
        prices: [1e100; 4],
        longest: 0.0,
    };

    #[inline]
    fn join(&self, other: &Self, now: f64) -> Self {
        let each = |a: [f64; 4], b: [f64; 4], pick: fn(f64, f64) -> f64| {
            std::array::from_fn(|it| pick(a[it], b[it]))
        };
        Self {
            at: now,
            levels: each(self.levels(now), other.levels(now), lesser),
            slopes: each(self.slopes, other.slopes, greater),
            prices: each(self.prices, other.prices, lesser),
            longest: greater(self.longest, other.longest),
        }
    }
}
