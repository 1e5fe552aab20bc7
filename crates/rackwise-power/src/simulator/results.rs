//! What a simulation gives.

use super::meter::Meter;

/// What happened in a simulation.
#[derive(Debug, Clone)]
pub struct Run {
    /// Each task's first answer, in the order of the tasks. A task that lost all replicas has none.
    pub finishes: Vec<Option<Finish>>,
    /// When the last replica had stopped and the last task had its answer, in seconds.
    pub makespan: f64,
    /// All probes and their answers, requests and theirs, and cancellations.
    pub messages: u64,
    /// The work of the replicas that did not give a task's first answer.
    pub wasted_work: f64,
    pub(super) meter: Meter,
}

impl Run {
    pub(super) fn new(tasks: usize, meter: Meter) -> Self {
        Self { finishes: vec![None; tasks], makespan: 0.0, messages: 0, wasted_work: 0.0, meter }
    }

    /// The energy from time 0 to `horizon`, or to the makespan if that is later. Compare runs over one
    /// horizon, or the one that ends first seems to save the idle draw of the time after it.
    pub fn energy(&self, horizon: f64) -> Energy {
        self.meter.clone().close(self.makespan.max(horizon.min(f64::MAX / 4.0)))
    }
}

/// A task's first answer.
#[derive(Debug, Clone, Copy, PartialEq)]
#[repr(Rust, packed(4))] // There is one for each task, and this saves a third.
pub struct Finish {
    /// When it reached the client, in seconds.
    pub time: f64,
    /// The host that gave it.
    pub host: u32,
}

/// The energy of a run up to a horizon.
#[derive(Debug, Clone, PartialEq)]
pub struct Energy {
    /// In seconds.
    pub horizon: f64,
    /// Of all hosts together.
    pub total: Usage,
    /// Of each host.
    pub hosts: Vec<Usage>,
    /// The mean draw of all hosts in up to 128 intervals, if it was asked for.
    pub timeline: Vec<Interval>,
}

/// What one host or several used and did.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Usage {
    /// All the energy.
    pub joules: f64,
    /// The joules above the idle draw. What sleep or a crash saves is not taken off.
    pub active: f64,
    /// In the currency of the prices, or 0 without any.
    pub cost: f64,
    /// The kilograms of CO2, or 0 without a carbon intensity.
    pub emissions: f64,
    /// The seconds spent computing or waking.
    pub busy_time: f64,
    /// The work done, wasted or not.
    pub work: f64,
    /// The replicas started.
    pub replicas: u64,
    /// How often a request ended sleep.
    pub wakings: u64,
}

impl std::iter::Sum for Usage {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), |a, b| Self {
            joules: a.joules + b.joules,
            active: a.active + b.active,
            cost: a.cost + b.cost,
            emissions: a.emissions + b.emissions,
            busy_time: a.busy_time + b.busy_time,
            work: a.work + b.work,
            replicas: a.replicas + b.replicas,
            wakings: a.wakings + b.wakings,
        })
    }
}

/// The exact mean draw over a stretch of time.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Interval {
    /// Its start, in seconds.
    pub start: f64,
    /// Its end.
    pub end: f64,
    /// The whole draw.
    pub watts: f64,
    /// The part above idle.
    pub active_watts: f64,
}
