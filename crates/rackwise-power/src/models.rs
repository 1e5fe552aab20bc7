//! How fast a server computes and what it draws, by the number of its processes.

use rackwise_core::Refuse;

use crate::Error;

/// Simple computation: each of n processes runs at `speed * min(1, cores / n)`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Sc {
    /// How many processes run at full speed.
    pub cores: usize,
    /// The work that one core does in a second.
    pub speed: f64,
}

impl Sc {
    /// The work that each of so many processes does in a second.
    #[inline]
    pub fn rate(self, processes: usize) -> f64 {
        if processes <= self.cores { self.speed } else { self.capacity() / processes as f64 }
    }

    /// The work that all cores do in a second.
    #[inline]
    pub fn capacity(self) -> f64 {
        self.speed * self.cores as f64
    }
}

/// What a server that is awake draws.
pub trait PowerModel {
    /// The watts with so many processes, which are never less than with none.
    fn watts(&self, processes: usize) -> f64;

    /// The number of processes from which the draw no longer changes.
    fn saturation(&self) -> usize;
}

/// Simple power consumption: one draw with any process and another with none, as with fans at a
/// fixed speed.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Spc {
    /// The watts with no process.
    pub idle: f64,
    /// The watts with any.
    pub busy: f64,
}

impl PowerModel for Spc {
    fn watts(&self, processes: usize) -> f64 {
        if processes == 0 { self.idle } else { self.busy }
    }

    fn saturation(&self) -> usize {
        1
    }
}

/// Extended simple power consumption: linear from one process up to saturation, as with fans that
/// follow the load.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Espc {
    /// The watts with no process.
    pub idle: f64,
    /// The watts with one, unless that one saturates the server.
    pub first: f64,
    /// The watts from saturation on.
    pub max: f64,
    /// The paper's M.
    pub saturation: usize,
}

impl PowerModel for Espc {
    fn watts(&self, processes: usize) -> f64 {
        match processes {
            0 => self.idle,
            _ if processes >= self.saturation => self.max,
            _ => {
                let share = (processes - 1) as f64 / (self.saturation - 1) as f64;
                self.first + (self.max - self.first) * share
            }
        }
    }

    fn saturation(&self) -> usize {
        self.saturation
    }
}

/// Measured watts against load, linear in between. A load is the share of cores that are busy.
#[derive(Debug, Clone, PartialEq)]
pub struct Curve {
    points: Vec<(f64, f64)>,
    cores: usize,
}

impl Curve {
    /// From pairs of load and watts, whose loads rise from 0 to 1.
    pub fn new(points: Vec<(f64, f64)>, cores: usize) -> Result<Self, Error> {
        let ends = points.first().zip(points.last()).map(|(first, last)| (first.0, last.0));
        let rises = points.is_sorted_by(|a, b| a.0 < b.0) && ends == Some((0.0, 1.0));
        Error::unless(rises, "the curve does not cover all loads", "let them rise from 0 to 1")?;
        Ok(Self { points, cores })
    }
}

impl PowerModel for Curve {
    fn watts(&self, processes: usize) -> f64 {
        let load = (processes as f64 / self.cores as f64).min(1.0);
        let above = self.points.partition_point(|point| point.0 < load).max(1);
        let ((from, low), (to, high)) = (self.points[above - 1], self.points[above]);
        low + (high - low) * (load - from) / (to - from)
    }

    fn saturation(&self) -> usize {
        self.cores
    }
}

/// A state of low power, which an idle server enters by itself and a request ends.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Sleep {
    /// The seconds that a server stays idle first.
    pub after: f64,
    /// The draw while asleep.
    pub watts: f64,
    /// The seconds that waking takes, in which no process advances.
    pub wake_time: f64,
    /// All the joules that waking takes. No other draw counts meanwhile.
    pub wake_energy: f64,
}
