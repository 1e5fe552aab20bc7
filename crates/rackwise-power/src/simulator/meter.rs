//! Adds up each host's energy, one stretch of constant draw at a time.
//!
//! A host's rest is metered only when it ends. So nothing is counted past the makespan, and a run can
//! be closed at any later horizon.

use super::{Energy, Interval, Options, Usage};
use crate::models::Sleep;
use crate::{Host, Rates};

const BINS: usize = 128;

#[derive(Debug, Clone)]
pub(super) struct Meter {
    accounts: Vec<Account>,
    timeline: Option<Timeline>,
    prices: Option<Rates>,
    carbon: Option<Rates>,
}

#[derive(Debug, Clone)]
struct Account {
    /// Up to when the host has been metered.
    since: f64,
    idle: f64,
    usage: Usage,
    crash: f64,
    sleep: Option<Sleep>,
}

impl Meter {
    pub(super) fn new(hosts: &[Host], crash_times: &[f64], options: &Options) -> Self {
        let account = |(host, &crash): (&Host, &f64)| Account {
            since: 0.0,
            idle: host.idle_watts(),
            usage: Usage::default(),
            crash,
            sleep: host.sleep(),
        };
        Self {
            accounts: hosts.iter().zip(crash_times).map(account).collect(),
            timeline: options
                .timeline
                .then(|| Timeline { width: 0.5f64.powi(60), bins: vec![[0.0; 2]; BINS] }),
            prices: options.prices.clone(),
            carbon: options.carbon.clone(),
        }
    }

    /// A host has been computing or waking at this draw.
    #[inline]
    pub(super) fn work_until(&mut self, host: u32, time: f64, watts: f64) {
        let account = &mut self.accounts[host as usize];
        account.usage.busy_time += time - account.since;
        self.draw_until(host, time, watts);
    }

    /// A host has had no process: it was idle, then asleep, and then crashed, as far as it got.
    #[inline]
    pub(super) fn rest_until(&mut self, host: u32, time: f64) {
        let Account { since, idle, crash, sleep, .. } = self.accounts[host as usize];
        let end = time.min(crash).max(since);
        match sleep.filter(|sleep| since + sleep.after < end) {
            None => self.draw_until(host, end, idle),
            Some(sleep) => {
                self.draw_until(host, since + sleep.after, idle);
                self.draw_until(host, end, sleep.watts);
            }
        }
    }

    #[inline]
    pub(super) fn count_start(&mut self, host: u32, now: f64, wakes: bool) {
        let account = &mut self.accounts[host as usize];
        account.usage.replicas += 1;
        account.usage.wakings += u64::from(wakes);
        // A waking that takes no time has no draw that could stand for its energy.
        if let Some(sleep) = account.sleep.filter(|sleep| wakes && now + sleep.wake_time == now) {
            self.add(host, now, now, [sleep.wake_energy; 2]);
        }
    }

    #[inline]
    pub(super) fn count_work(&mut self, host: u32, work: f64) {
        self.accounts[host as usize].usage.work += work;
    }

    pub(super) fn close(mut self, horizon: f64) -> Energy {
        (0..self.accounts.len() as u32).for_each(|host| self.rest_until(host, horizon));
        let hosts: Vec<Usage> = self.accounts.iter().map(|account| account.usage).collect();
        let timeline = self.timeline.map_or_else(Vec::new, |timeline| timeline.intervals(horizon));
        Energy { horizon, total: hosts.iter().copied().sum(), hosts, timeline }
    }

    #[inline]
    fn draw_until(&mut self, host: u32, time: f64, watts: f64) {
        let account = &mut self.accounts[host as usize];
        let from = std::mem::replace(&mut account.since, time);
        let joules = [watts, (watts - account.idle).max(0.0)].map(|watts| watts * (time - from));
        self.add(host, from, time, joules);
    }

    #[inline]
    fn add(&mut self, host: u32, from: f64, to: f64, [joules, active]: [f64; 2]) {
        let usage = &mut self.accounts[host as usize].usage;
        usage.joules += joules;
        usage.active += active;
        if let Some(prices) = &self.prices {
            usage.cost += prices.of(joules, from, to);
        }
        if let Some(carbon) = &self.carbon {
            usage.emissions += carbon.of(joules, from, to);
        }
        if let Some(timeline) = &mut self.timeline {
            timeline.add(from, to, [joules, active]);
        }
    }
}

/// Joules in all and above idle, in equal bins from time 0.
#[derive(Debug, Clone)]
struct Timeline {
    /// A power of two, which doubles whenever time outgrows the bins.
    width: f64,
    bins: Vec<[f64; 2]>,
}

impl Timeline {
    fn add(&mut self, from: f64, to: f64, joules: [f64; 2]) {
        self.cover(to);
        for bin in (from / self.width) as usize..=(to / self.width) as usize {
            let overlap = to.min((bin + 1) as f64 * self.width) - from.max(bin as f64 * self.width);
            let share = if to > from { overlap / (to - from) } else { 1.0 };
            self.bins[bin] = [0, 1].map(|it| self.bins[bin][it] + joules[it] * share);
        }
    }

    fn cover(&mut self, time: f64) {
        while time >= self.width * BINS as f64 {
            self.width *= 2.0;
            self.bins =
                self.bins.chunks(2).map(|two| [0, 1].map(|it| two[0][it] + two[1][it])).collect();
            self.bins.resize(BINS, [0.0; 2]);
        }
    }

    fn intervals(mut self, horizon: f64) -> Vec<Interval> {
        self.cover(horizon);
        let interval = |(bin, [joules, active]): (usize, [f64; 2])| {
            let (start, end) =
                (bin as f64 * self.width, horizon.min((bin + 1) as f64 * self.width));
            (end > start).then(|| Interval {
                start,
                end,
                watts: joules / (end - start),
                active_watts: active / (end - start),
            })
        };
        self.bins.iter().copied().enumerate().map_while(interval).collect()
    }
}
