//! Jobs whose processes run together on hosts of their own. Each is one event, however wide.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::{Engine, Span};
use crate::policy::{JobId, Policy};
use crate::{Cluster, Pool};

#[derive(Default)]
pub(super) struct Gang {
    /// From when it advances, if it is running. That may lie ahead while it is being sent.
    since: f64,
    seconds_left: f64,
    /// How many hosts it took of each speed, unless the policy chose them or the pool has one speed.
    taken: Vec<(u32, u32)>,
}

/// The free hosts of a pool, counted by speed.
pub(super) struct FreeHosts {
    /// Each speed and its free hosts, the fastest first.
    classes: Vec<(f64, u32)>,
    with_any: BinaryHeap<Reverse<u32>>,
}

impl FreeHosts {
    pub(super) fn new(cluster: &Cluster, pool: &Pool) -> Self {
        let speeds = &cluster.speeds()[pool.hosts.start as usize..pool.hosts.end as usize];
        let classes: Vec<_> =
            speeds.chunk_by(|a, b| a == b).map(|alike| (alike[0], alike.len() as u32)).collect();
        Self { with_any: (0..classes.len() as u32).map(Reverse).collect(), classes }
    }

    /// Takes the fastest, and returns the speed of the slowest of those.
    fn take(&mut self, mut count: u32, taken: &mut Vec<(u32, u32)>) -> f64 {
        let mut slowest = self.classes[0].0;
        while let Some(&Reverse(class)) =
            self.with_any.peek().filter(|_| count > 0 && self.classes.len() > 1)
        {
            let (speed, free) = &mut self.classes[class as usize];
            let part = count.min(*free);
            (slowest, count, *free) = (*speed, count - part, *free - part);
            taken.push((class, part));
            if *free == 0 {
                self.with_any.pop();
            }
        }
        slowest
    }

    fn give_back(&mut self, taken: &mut Vec<(u32, u32)>) {
        for (class, count) in taken.drain(..) {
            self.with_any.extend((self.classes[class as usize].1 == 0).then_some(Reverse(class)));
            self.classes[class as usize].1 += count;
        }
    }
}

impl Engine<'_> {
    #[inline]
    pub(super) fn launch(&mut self, job: JobId, hosts: &[u32]) {
        let (live, gang) = (&mut self.jobs[job.0], &mut self.gang_states[job.0 as usize]);
        let slowest =
            hosts.iter().map(|&host| self.cluster.speeds()[host as usize]).reduce(f64::min);
        let speed = slowest
            .unwrap_or_else(|| self.free[live.pool as usize].take(live.job.width, &mut gang.taken));
        live.start = self.effective + self.options.costs.transfer_time(&live.job);
        (gang.since, gang.seconds_left) = (live.start, live.job.work / speed);
        self.tally.run.transfers += u64::from(live.job.width);
        self.resume(job);
    }

    #[inline]
    pub(super) fn resume(&mut self, job: JobId) {
        let gang = &mut self.gang_states[job.0 as usize];
        gang.since = gang.since.max(self.now);
        self.ends.set(job.0, gang.since + gang.seconds_left);
    }

    #[inline]
    pub(super) fn pause(&mut self, job: JobId) {
        self.ends.remove(job.0);
        let (live, gang) = (&mut self.jobs[job.0], &mut self.gang_states[job.0 as usize]);
        if self.now > gang.since {
            gang.seconds_left = (gang.seconds_left - (self.now - gang.since)).max(0.0);
            self.tally.work(Span {
                job: live.index,
                core: None,
                width: live.job.width,
                start: gang.since,
                end: self.now,
            });
        }
    }

    #[inline]
    pub(super) fn end_gang(&mut self, policy: &mut dyn Policy, job: JobId) {
        self.pause(job);
        let live = &self.jobs[job.0];
        self.free[live.pool as usize].give_back(&mut self.gang_states[job.0 as usize].taken);
        policy.gang_ended(self.afresh(), job);
        self.retire(job);
    }
}
