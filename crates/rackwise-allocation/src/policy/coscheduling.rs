//! Coscheduling: all processes of a job run in the same time slots.

use std::collections::VecDeque;

use super::{Decider, JobId, Policy, Site, Taxonomy};
use crate::Cluster;

/// A row for each time slot, a column for each processor, and in each cell at most one occupant.
#[derive(Debug, Clone)]
pub struct SlotMatrix<T> {
    cells: Vec<Option<T>>,
    processors: usize,
}

impl<T: Copy + PartialEq> SlotMatrix<T> {
    /// An empty matrix. A cell outside it panics.
    pub fn new(slots: usize, processors: usize) -> Self {
        Self { cells: vec![None; slots * processors], processors: processors.max(1) }
    }

    /// Fills or clears a cell.
    pub fn set(&mut self, slot: usize, processor: usize, occupant: Option<T>) {
        self.cells[slot * self.processors..][..self.processors][processor] = occupant;
    }

    /// The occupants of a processor, from one slot on and round to the one before.
    pub fn column(&self, processor: usize, from: usize) -> impl Iterator<Item = T> {
        let (earlier, later) = self.cells.split_at(from * self.processors);
        [later, earlier]
            .into_iter()
            .flat_map(move |rows| rows.iter().skip(processor).step_by(self.processors))
            .flatten()
            .copied()
    }

    /// The number of cells that are filled, and of all.
    pub fn filled(&self) -> (usize, usize) {
        (self.cells.iter().flatten().count(), self.cells.len())
    }

    /// The slots in which all of these run.
    pub fn shared_slots(&self, occupants: &[T]) -> Vec<usize> {
        let has_all = |row: &[Option<T>]| occupants.iter().all(|&it| row.contains(&Some(it)));
        self.cells
            .chunks(self.processors)
            .enumerate()
            .filter(|(_, row)| has_all(row))
            .map(|(slot, _)| slot)
            .collect()
    }
}

/// Gives each job cells in the first row of a [`SlotMatrix`] that has enough, or queues it until one has.
/// The rows run in turn for a quantum each, and a job of another row runs too if all its processors
/// would be idle.
pub struct Coscheduling {
    pool: u32,
    first_host: u32,
    coordinator: Decider,
    quantum: f64,
    matrix: SlotMatrix<JobId>,
    rows: Vec<Row>,
    active: usize,
    is_ticking: bool,
    /// Whether each processor has a job running.
    busy: Vec<bool>,
    gangs: Vec<Gang>,
    queue: VecDeque<JobId>,
}

struct Row {
    free: Vec<u32>,
    jobs: Vec<JobId>,
}

#[derive(Default)]
struct Gang {
    row: usize,
    place_in_row: usize,
    columns: Vec<u32>,
    has_started: bool,
    is_running: bool,
}

impl Coscheduling {
    /// For one pool of the cluster, with at least one slot and a quantum in seconds.
    ///
    /// # Panics
    ///
    /// If the cluster has no such `pool`.
    pub fn new(cluster: &Cluster, pool: usize, slots: usize, quantum: f64) -> Self {
        let (hosts, slots) = (&cluster.pools()[pool].hosts, slots.max(1));
        let row = |_| Row { free: (0..hosts.len() as u32).rev().collect(), jobs: Vec::new() };
        Self {
            pool: pool as u32,
            first_host: hosts.start,
            coordinator: Decider((cluster.size() + pool) as u32),
            quantum,
            matrix: SlotMatrix::new(slots, hosts.len()),
            rows: (0..slots).map(row).collect(),
            active: 0,
            is_ticking: false,
            busy: vec![false; hosts.len()],
            gangs: Vec::new(),
            queue: VecDeque::new(),
        }
    }

    fn admit(&mut self, site: &mut dyn Site) {
        while let Some(&job) = self.queue.front()
            && let width = site.job(job).width as usize
            && let Some(slot) = self.rows.iter().position(|row| row.free.len() >= width)
        {
            self.queue.pop_front();
            let (row, gang) = (&mut self.rows[slot], job.entry(&mut self.gangs));
            gang.columns.clear();
            gang.columns.extend(row.free.drain(row.free.len() - width..));
            gang.columns
                .iter()
                .for_each(|&column| self.matrix.set(slot, column as usize, Some(job)));
            (gang.row, gang.place_in_row, gang.has_started, gang.is_running) =
                (slot, row.jobs.len(), false, false);
            row.jobs.push(job);
            site.send(width as u64, 0);
            self.run_if_free(site, job);
        }
        if !self.is_ticking && self.rows.iter().filter(|row| !row.jobs.is_empty()).nth(1).is_some()
        {
            self.is_ticking = true;
            site.remind(self.quantum, self.pool);
        }
    }

    /// Runs a job if all its processors are idle, and otherwise stops it.
    #[inline]
    fn run_if_free(&mut self, site: &mut dyn Site, job: JobId) {
        let gang = &mut self.gangs[job.0 as usize];
        let runs = gang.columns.iter().all(|&column| !self.busy[column as usize]);
        if runs {
            gang.columns.iter().for_each(|&column| self.busy[column as usize] = true);
        }
        if runs && !std::mem::replace(&mut gang.has_started, true) {
            gang.columns.iter_mut().for_each(|column| *column += self.first_host);
            site.start_gang(job, &gang.columns);
            gang.columns.iter_mut().for_each(|column| *column -= self.first_host);
        } else if runs != gang.is_running {
            site.set_running(job, runs);
        }
        gang.is_running = runs;
    }
}

impl Policy for Coscheduling {
    fn taxonomy(&self) -> Taxonomy {
        Taxonomy::BATCH
    }

    fn arrived(&mut self, site: &mut dyn Site, job: JobId) {
        site.send(1, 2);
        site.decide(self.coordinator, 1);
        self.queue.push_back(job);
        self.admit(site);
    }

    fn gang_ended(&mut self, site: &mut dyn Site, job: JobId) {
        site.send(1, 2);
        site.decide(self.coordinator, 1);
        let gang = &mut self.gangs[job.0 as usize];
        let (slot, place, columns) =
            (gang.row, gang.place_in_row, std::mem::take(&mut gang.columns));
        let row = &mut self.rows[slot];
        row.jobs.swap_remove(place);
        row.jobs
            .get(place)
            .into_iter()
            .for_each(|moved| self.gangs[moved.0 as usize].place_in_row = place);
        row.free.extend(&columns);
        for &column in &columns {
            self.matrix.set(slot, column as usize, None);
            self.busy[column as usize] = false;
        }
        for &column in &columns {
            let is_idle = |column: &u32| !self.busy[*column as usize];
            let fits = |other: &JobId| self.gangs[other.0 as usize].columns.iter().all(is_idle);
            let next = is_idle(&column)
                .then(|| self.matrix.column(column as usize, self.active).find(fits));
            next.flatten().into_iter().for_each(|other| self.run_if_free(site, other));
        }
        self.gangs[job.0 as usize].columns = columns;
        self.admit(site);
    }

    fn reminded(&mut self, site: &mut dyn Site, _: u32) {
        let slots = self.rows.len();
        let mut following = (1..=slots).map(|step| (self.active + step) % slots);
        self.active = following.find(|&slot| !self.rows[slot].jobs.is_empty()).unwrap_or(0);
        site.send(self.busy.len() as u64, 0);
        self.busy.fill(false);
        for slot in (self.active..slots).chain(0..self.active) {
            (0..self.rows[slot].jobs.len())
                .for_each(|place| self.run_if_free(site, self.rows[slot].jobs[place]));
        }
        self.is_ticking = false;
        self.admit(site);
    }
}
