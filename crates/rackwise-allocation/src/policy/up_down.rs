//! The up-down algorithm, which shares idle workstations fairly among their owners.

use std::collections::VecDeque;

use rackwise_core::KeyedQueue;

use super::{Decider, JobId, Policy, Site, Taxonomy};
use crate::Cluster;

/// Scores are shifted by this to be keys, which cannot be negative. It leaves a resolution of 1e-6.
const OFFSET: f64 = 4e9;

/// Each workstation's score and its waiting requests. Using another's workstation raises a score, and
/// lending one's own lowers it, so the scores keep their sum.
///
/// ```
/// use rackwise_allocation::policy::UsageTable;
///
/// let mut table = UsageTable::new(&[6.0, -1.0, 3.0]);
/// (0..3).for_each(|workstation| table.submit(workstation, ["a", "b", "c"][workstation as usize]));
/// assert_eq!(table.next_request(), Some((1, "b")));
/// table.charge(1, 0, 1.0);
/// assert_eq!(table.scores().collect::<Vec<_>>(), [5.0, 0.0, 3.0]);
/// ```
#[derive(Debug, Clone)]
pub struct UsageTable<R> {
    accounts: Vec<(f64, VecDeque<R>)>,
    waiting: KeyedQueue,
}

impl<R> UsageTable<R> {
    /// Workstations with these scores, numbered from 0. Any other number panics.
    pub fn new(scores: &[f64]) -> Self {
        Self {
            accounts: scores.iter().map(|&score| (score, VecDeque::new())).collect(),
            waiting: KeyedQueue::with_room(scores.len()),
        }
    }

    /// Each workstation's score.
    pub fn scores(&self) -> impl Iterator<Item = f64> {
        self.accounts.iter().map(|account| account.0)
    }

    /// A request of a workstation has to wait.
    pub fn submit(&mut self, workstation: u32, request: R) {
        self.accounts[workstation as usize].1.push_back(request);
        self.rank(workstation);
    }

    /// Takes the oldest request of the workstation with the lowest score. The lowest number wins a tie.
    pub fn next_request(&mut self) -> Option<(u32, R)> {
        let (_, workstation) = self.waiting.first()?;
        let requests = &mut self.accounts[workstation as usize].1;
        let request = requests.pop_front()?;
        if requests.is_empty() {
            self.waiting.remove(workstation);
        }
        Some((workstation, request))
    }

    /// One workstation has used another.
    pub fn charge(&mut self, user: u32, lender: u32, points: f64) {
        for (workstation, change) in [(user, points), (lender, -points)] {
            self.accounts[workstation as usize].0 += change;
            self.rank(workstation);
        }
    }

    fn rank(&mut self, workstation: u32) {
        let (score, requests) = &self.accounts[workstation as usize];
        if !requests.is_empty() {
            self.waiting.set(workstation, (score + OFFSET).max(0.0));
        }
    }
}

/// What a point stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Charge {
    /// A process, when it starts.
    #[default]
    Job,
    /// A second of a processor, when the process ends.
    Second,
}

/// A coordinator gives each process of one pool an idle host, and each host that falls idle the
/// process that its [`UsageTable`] names.
pub struct UpDown {
    table: UsageTable<JobId>,
    charge: Charge,
    coordinator: Decider,
    /// In the order in which they fell idle. Those that their owners took since are skipped.
    idle: VecDeque<u32>,
    /// For each host: whether it is idle, and whether it is in that list.
    states: Vec<[bool; 2]>,
}

impl UpDown {
    /// For one pool of the cluster.
    ///
    /// # Panics
    ///
    /// If the cluster has no such `pool`.
    pub fn new(cluster: &Cluster, pool: usize, charge: Charge) -> Self {
        let idle: VecDeque<u32> = cluster.pools()[pool].hosts.clone().collect();
        let mut states = vec![[false; 2]; cluster.size()];
        idle.iter().for_each(|&host| states[host as usize] = [true; 2]);
        let coordinator = Decider((cluster.size() + pool) as u32);
        Self {
            table: UsageTable::new(&vec![0.0; cluster.size()]),
            charge,
            coordinator,
            idle,
            states,
        }
    }

    fn idle_host(&mut self, home: u32) -> Option<u32> {
        let mut host = home;
        while !std::mem::take(&mut self.states[host as usize][0]) {
            host = self.idle.pop_front()?;
            self.states[host as usize][1] = false;
        }
        Some(host)
    }

    fn run(&mut self, site: &mut dyn Site, job: JobId, home: u32, host: u32) {
        if self.charge == Charge::Job {
            self.table.charge(home, host, 1.0);
        }
        site.send(1, 1);
        site.place(job, host);
    }
}

impl Policy for UpDown {
    fn taxonomy(&self) -> Taxonomy {
        Taxonomy { gangs: false, ..Taxonomy::BATCH }
    }

    fn arrived(&mut self, site: &mut dyn Site, job: JobId) {
        let home = site.job(job).home;
        site.send(1, 1);
        site.decide(self.coordinator, 1);
        for _ in 0..site.job(job).width {
            match self.idle_host(home) {
                Some(host) => self.run(site, job, home, host),
                None => self.table.submit(home, job),
            }
        }
    }

    fn process_ended(&mut self, site: &mut dyn Site, job: JobId, host: u32) {
        site.send(1, 1);
        site.decide(self.coordinator, 1);
        if self.charge == Charge::Second {
            let (job, speed) = (site.job(job), site.cluster().speeds()[host as usize]);
            self.table.charge(job.home, host, job.work / speed);
        }
        if let Some((home, job)) = self.table.next_request() {
            self.run(site, job, home, host);
        } else if let [_, false] = std::mem::replace(&mut self.states[host as usize], [true; 2]) {
            self.idle.push_back(host);
        }
    }
}
