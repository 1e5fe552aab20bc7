//! A server whose models have been checked.

use std::sync::Arc;

use rackwise_core::Refuse;

use crate::Error;
use crate::models::{PowerModel, Sc, Sleep};

/// The most hosts in a cluster.
pub const MAX_HOSTS: usize = 1_000_000;
/// The most cores of a host, and the most processes at which its draw may still change.
pub const MAX_CORES: usize = 16_384;

/// The most cores in a cluster that is read or drawn, as each takes 16 bytes.
pub(crate) const MAX_CLUSTER_CORES: usize = 50_000_000;

/// A server.
#[derive(Debug, Clone)]
pub struct Host {
    /// What results call it.
    pub name: String,
    compute: Sc,
    /// The watts and the [`pace`](Self::pace) with each number of processes until the host is full.
    levels: Arc<[[f64; 2]]>,
    sleep: Option<Sleep>,
    pub(crate) profile: Profile,
}

/// What estimates and searches need to know of a host's models.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Profile {
    pub(crate) idle: f64,
    pub(crate) peak: f64,
    /// From so many processes on, neither the draw nor the work done in a second changes.
    pub(crate) full: usize,
    /// The least that one more process adds to [`Host::pace`].
    pub(crate) least_pace_step: f64,
    /// The fewest watts that one more process adds while it has a core of its own.
    pub(crate) least_power_step: f64,
    /// The fewest joules above idle for a unit of work.
    pub(crate) least_active_energy: f64,
}

impl Host {
    /// A server that never sleeps.
    pub fn new(
        name: impl Into<String>,
        compute: Sc,
        power: impl PowerModel,
    ) -> Result<Self, Error> {
        let counts = format!("give 1 to {MAX_CORES}");
        let in_range = |count| (1..=MAX_CORES).contains(&count);
        Error::unless(in_range(compute.cores), "the number of cores is out of range", &counts)?;
        Error::unless(in_range(power.saturation()), "the saturation is out of range", &counts)?;
        Error::unless(
            (1e-12..=1e24).contains(&compute.speed),
            &format!("a speed of {} is out of range", compute.speed),
            "give the work that one core does in a second, above 0",
        )?;
        let (idle, full) = (power.watts(0), compute.cores.max(power.saturation()));
        let profile = Profile { idle, full, ..Profile::default() };
        let level = |count| {
            [
                power.watts(count),
                if count == 0 { 0.0 } else { power.watts(count) / compute.rate(count) },
            ]
        };
        let levels = (0..=full).map(level).collect();
        let mut host = Self { name: name.into(), compute, levels, sleep: None, profile };
        host.profile = host.measure()?;
        Ok(host)
    }

    /// The same server with a sleep state.
    pub fn with_sleep(self, sleep: Sleep) -> Result<Self, Error> {
        let Sleep { after, watts, wake_time, wake_energy } = sleep;
        Error::unless(
            [after, watts, wake_time, wake_energy].iter().all(|value| (0.0..=1e15).contains(value)),
            "a figure of the sleep state is out of range",
            "give times, watts and joules of 0 or more",
        )?;
        Error::unless(
            watts <= self.idle_watts(),
            &format!("{watts} W asleep is above the idle {} W", self.idle_watts()),
            "lower it",
        )?;
        Ok(Self { sleep: Some(sleep), ..self })
    }

    /// Its cores and their speed.
    #[inline]
    pub fn compute(&self) -> Sc {
        self.compute
    }

    /// Its draw while awake with so many processes.
    #[inline]
    pub fn watts(&self, processes: usize) -> f64 {
        self.levels[processes.min(self.levels.len() - 1)][0]
    }

    /// Its draw while awake with no process.
    #[inline]
    pub fn idle_watts(&self) -> f64 {
        self.profile.idle
    }

    /// Its greatest draw while awake.
    pub fn peak_watts(&self) -> f64 {
        self.profile.peak
    }

    /// Its sleep state, if it has one.
    #[inline]
    pub fn sleep(&self) -> Option<Sleep> {
        self.sleep
    }

    /// The joules, idle draw included, in which each of so many processes does a unit of work.
    #[inline]
    pub(crate) fn pace(&self, processes: usize) -> f64 {
        let beyond = || self.watts(processes) / self.compute.rate(processes);
        self.levels.get(processes).map_or_else(beyond, |level| level[1])
    }

    fn measure(&self) -> Result<Profile, Error> {
        let mut it = Profile {
            least_pace_step: f64::MAX,
            least_power_step: f64::MAX,
            least_active_energy: f64::MAX,
            ..self.profile
        };
        for processes in 1..=it.full + 1 {
            let watts = self.watts(processes);
            if ![it.idle, watts].iter().all(|draw| (0.0..=1e15).contains(draw)) {
                return Err(Error::parameters("a draw is out of range", "give watts of 0 or more"));
            } else if watts < it.idle {
                let cause = format!("{watts} W when busy is below the idle {} W", it.idle);
                return Err(Error::parameters(cause, "give the whole draw, with the idle part"));
            }
            it.peak = it.peak.max(watts);
            let step = self.pace(processes) - self.pace(processes - 1);
            it.least_pace_step = it.least_pace_step.min(step);
            if processes <= self.compute.cores {
                it.least_power_step = it.least_power_step.min(watts - self.watts(processes - 1));
            }
            let throughput = self.compute.rate(processes) * processes as f64;
            it.least_active_energy = it.least_active_energy.min((watts - it.idle) / throughput);
        }
        Ok(it)
    }
}
