//! What each host has, and what it tells others of that.

use foldhash::HashMap;
use rackwise_core::{ProcessorSharing, Ticket};

use super::Options;
use super::slab::Slab;
use crate::local::{Inline, Process};
use crate::policy::{JobId, LoadReport};

pub(super) struct Hosts {
    loads: Vec<Load>,
    /// The processes on all hosts.
    pub(super) total: usize,
    staleness: f64,
    /// If loads are stale: for each host the last publication in which it changed, and its load then.
    publications: Vec<(f64, Load)>,
    /// Hosts either take turns on their cores, or share them.
    pub(super) schedulers: Vec<Inline>,
    pub(super) turns: Vec<Option<Turn>>,
    pub(super) shared: Vec<Shared>,
    /// Each process's place among those that share its host.
    pub(super) tickets: Vec<Option<Ticket>>,
    pub(super) cores: usize,
    pub(super) processes: Slab<State>,
    /// For each job that talks, the processes that have done their part of this round.
    pub(super) barriers: HashMap<JobId, Vec<u32>>,
}

#[derive(Clone, Copy, Default)]
struct Load {
    count: u32,
    drained_at: f64,
}

#[derive(Clone, Default)]
pub(super) struct Shared {
    pub(super) processes: ProcessorSharing,
    pub(super) since: f64,
}

/// This and [`State`] each lie in one cache line, as a large cluster's time goes on fetching them.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Turn {
    pub(super) process: Process,
    pub(super) start: f64,
    /// Up to when the process's work has been taken off.
    pub(super) counted: f64,
    pub(super) limit: f64,
}

#[repr(align(32))]
pub(super) struct State {
    pub(super) job: JobId,
    pub(super) host: u32,
    /// The work left in this round, which is infinite while it spins, and in later rounds.
    pub(super) left: f64,
    pub(super) later: f64,
    /// When it first ran, or infinity.
    pub(super) start: f64,
}

impl State {
    pub(super) fn has_run(&self) -> bool {
        self.start < f64::INFINITY
    }
}

impl Hosts {
    pub(super) fn new(hosts: usize, cores: usize, options: &Options) -> Self {
        let schedulers: Vec<_> =
            (0..hosts).map_while(|_| options.discipline.inline_scheduler(cores)).collect();
        let staleness = options.costs.staleness;
        Self {
            loads: vec![Load::default(); hosts],
            total: 0,
            staleness,
            publications: vec![Default::default(); if staleness > 0.0 { hosts } else { 0 }],
            turns: vec![None; schedulers.len() * cores],
            shared: vec![Shared::default(); hosts - schedulers.len()],
            schedulers,
            tickets: Vec::new(),
            cores,
            processes: Slab::default(),
            barriers: HashMap::default(),
        }
    }

    #[inline]
    pub(super) fn count(&self, host: u32) -> usize {
        self.loads[host as usize].count as usize
    }

    #[inline]
    pub(super) fn published(&mut self, host: u32, now: f64) -> LoadReport {
        let (time, load) = self.publish(host, now).unwrap_or((now, self.loads[host as usize]));
        LoadReport { processes: f64::from(load.count), backlog: (load.drained_at - time).max(0.0) }
    }

    /// The last publication, if loads are stale. Nothing can have changed since one that is made only now.
    #[inline]
    fn publish(&mut self, host: u32, now: f64) -> Option<(f64, Load)> {
        let publication = self.publications.get_mut(host as usize)?;
        let time = (now / self.staleness).floor() * self.staleness;
        if publication.0 < time {
            *publication = (time, self.loads[host as usize]);
        }
        Some(*publication)
    }

    /// A host gains or loses a process, and with it so many seconds of backlog.
    #[inline]
    pub(super) fn shift(&mut self, host: u32, now: f64, count: i32, seconds: f64) {
        self.publish(host, now);
        let load = &mut self.loads[host as usize];
        *load = Load {
            count: load.count.wrapping_add_signed(count),
            drained_at: load.drained_at.max(now) + seconds,
        };
        self.total = self.total.wrapping_add_signed(count as isize);
    }
}
