//! One queue for a pool: first come first served, and EASY backfilling.

mod backlog;
mod lane;
mod releases;

use std::collections::VecDeque;

use self::backlog::{Backlog, Room, Waiting};
use self::releases::Releases;
use super::{Decider, JobId, Policy, Site, Taxonomy};
use crate::Cluster;

/// Starts jobs in order of arrival while they fit.
///
/// With backfilling, the first that does not fit gets a reservation at the earliest time that the
/// estimates allow. Then each later one starts, in order, that fits now and either ends by that time
/// or uses only processors that the first leaves spare.
pub struct Batch {
    free: u32,
    coordinator: Decider,
    /// Estimates assume the slowest host.
    slowest: f64,
    /// All waiting jobs, or with backfilling those that have come at this instant.
    in_order: VecDeque<JobId>,
    backfilling: Option<Backfilling>,
}

struct Backfilling {
    backlog: Backlog,
    releases: Releases,
    expected_ends: Vec<f64>,
    /// Whether a job has ended since the last scan. Otherwise only newcomers can start.
    is_stale: bool,
}

impl Batch {
    /// First come first served, on one pool of the cluster.
    ///
    /// # Panics
    ///
    /// If the cluster has no such `pool`.
    pub fn in_order(cluster: &Cluster, pool: usize) -> Self {
        let hosts = &cluster.pools()[pool].hosts;
        Self {
            free: hosts.len() as u32,
            coordinator: Decider((cluster.size() + pool) as u32),
            slowest: cluster.speeds()[hosts.end as usize - 1],
            in_order: VecDeque::new(),
            backfilling: None,
        }
    }

    /// The same with EASY backfilling.
    ///
    /// # Panics
    ///
    /// If the cluster has no such `pool`.
    pub fn easy(cluster: &Cluster, pool: usize) -> Self {
        let it = Self::in_order(cluster, pool);
        let backfilling = Backfilling {
            backlog: Backlog::new(it.free),
            releases: Releases::default(),
            expected_ends: Vec::new(),
            is_stale: false,
        };
        Self { backfilling: Some(backfilling), ..it }
    }

    fn waiting(&self, site: &dyn Site, id: JobId) -> Waiting {
        let job = site.job(id);
        Waiting { id, width: job.width, estimate: job.estimate / self.slowest }
    }

    fn start(&mut self, site: &mut dyn Site, job: Waiting) {
        self.free -= job.width;
        if let Some(Backfilling { releases, expected_ends, .. }) = &mut self.backfilling {
            *job.id.entry(expected_ends) = site.now() + job.estimate;
            releases.add(site.now() + job.estimate, job.width);
        }
        site.decide(self.coordinator, 0);
        site.send(u64::from(job.width), 0);
        site.start_gang(job.id, &[]);
    }

    /// The first waiting job does not fit, if there is one.
    fn backfill(&mut self, site: &mut dyn Site) -> Option<()> {
        let it = self.backfilling.as_mut()?;
        let needed =
            it.backlog.head_width().or_else(|| Some(site.job(*self.in_order.front()?).width))?;
        let (shadow, spare) = it.releases.reserve(needed - self.free);
        // An end at 0.1 + 0.2 is in time for a reservation at 0.3.
        let shadow = shadow * (1.0 + 4.0 * f64::EPSILON);
        let mut room = Room { free: self.free, spare, now: site.now(), shadow };
        let mut is_stale = std::mem::take(&mut it.is_stale);
        loop {
            let older = if is_stale && room.free > 0 {
                self.backfilling.as_mut()?.backlog.take_first(room)
            } else {
                None
            };
            is_stale = older.is_some();
            let job = match older {
                Some(job) => job,
                None => self.in_order.pop_front().map(|id| self.waiting(site, id))?,
            };
            if room.admits(job.width, job.estimate) {
                room.spare -= if room.now + job.estimate > shadow { job.width } else { 0 };
                room.free -= job.width;
                self.start(site, job);
            } else {
                self.backfilling.as_mut()?.backlog.push(job);
            }
        }
    }

    fn hear(&self, site: &mut dyn Site) {
        site.send(1, 1);
        site.decide(self.coordinator, 1);
    }
}

impl Policy for Batch {
    fn taxonomy(&self) -> Taxonomy {
        Taxonomy::BATCH
    }

    fn arrived(&mut self, site: &mut dyn Site, job: JobId) {
        self.hear(site);
        self.in_order.push_back(job);
    }

    fn gang_ended(&mut self, site: &mut dyn Site, job: JobId) {
        self.hear(site);
        let width = site.job(job).width;
        self.free += width;
        if let Some(Backfilling { releases, expected_ends, is_stale, .. }) = &mut self.backfilling {
            *is_stale = true;
            releases.remove(*job.entry(expected_ends), width);
        }
    }

    fn settle(&mut self, site: &mut dyn Site) {
        // The orders to start travel together.
        site.send(0, 1);
        while let Some(it) = &mut self.backfilling
            && it.backlog.head_width().is_some_and(|width| width <= self.free)
            && let Some(job) = it.backlog.take_head()
        {
            self.start(site, job);
        }
        let is_clear = self.backfilling.as_ref().is_none_or(|it| it.backlog.head_width().is_none());
        while let Some(id) =
            self.in_order.pop_front_if(|id| is_clear && site.job(*id).width <= self.free)
        {
            let job = self.waiting(site, id);
            self.start(site, job);
        }
        self.backfill(site);
    }
}
