//! Cleaning up the descendants of a process that has died.
//!
//! A family of processes is spread over random hosts, each a child of a random earlier one. At time 0
//! the root's host crashes, with some others, and they come back after a while with their logs. The
//! orphans go on computing until they are stopped.

use rackwise_core::{EventQueue, Refuse, Seed};
use rand::RngExt;

use crate::{Error, MAX_HOSTS};

/// A way to stop orphans.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Method {
    /// The root logs all its descendants, and its host kills each when it is back.
    CentralTree,
    /// Each process logs its children. A host that is back kills those of its dead processes, and each
    /// killed process's host goes on with that one's.
    DistributedTree,
    /// A process runs only as long as its parent allows, which is never longer than the parent may
    /// itself. The root renews this many seconds at a time.
    Allowance(f64),
}

/// A family, and its crash. Times are in seconds.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Crash {
    /// The processes, with the root.
    pub processes: usize,
    /// The hosts that they are spread over.
    pub hosts: usize,
    /// The hosts that crash, with the root's.
    pub crashed_hosts: usize,
    /// How long the family had been running.
    pub lifetime: f64,
    /// How long a crashed host is away.
    pub reboot: f64,
    /// How long a message takes.
    pub delay: f64,
    /// How long a host takes to send one, before it can send the next.
    pub sending: f64,
}

/// What cleaning up took.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Cleanup {
    /// The processes that outlived the crash.
    pub orphans: usize,
    /// The seconds until the last had stopped.
    pub time: f64,
    /// The seconds that all of them ran after the crash.
    pub wasted_work: f64,
    /// The messages after the crash.
    pub messages: u64,
    /// The messages before it, for the log or for allowances.
    pub upkeep_messages: u64,
}

impl Crash {
    /// Draws a family, which is the same for each method, and cleans it up.
    pub fn clean_up(&self, method: Method, seed: Seed) -> Result<Cleanup, Error> {
        self.check(method)?;
        let random = &mut seed.stream();
        // The root is process 0 on host 0, and the first hosts crash.
        let (mut parents, mut hosts) = (vec![0], vec![0]);
        for process in 1..self.processes as u32 {
            parents.push(random.random_range(0..process) as usize);
            hosts.push(random.random_range(0..self.hosts as u32) as usize);
        }
        let is_remote = |process: &usize| hosts[*process] != hosts[parents[*process]];
        let is_orphan = |process: &usize| hosts[*process] >= self.crashed_hosts;
        let children = || 1..self.processes;

        let mut it = Cleanup::default();
        let stops = match method {
            Method::CentralTree => {
                it.upkeep_messages =
                    children().filter(|&process| hosts[parents[process]] != 0).count() as u64;
                self.kill(&vec![0; self.processes], &hosts, &mut it.messages)
            }
            Method::DistributedTree => self.kill(&parents, &hosts, &mut it.messages),
            Method::Allowance(period) => {
                let mut stops = vec![0.0; self.processes];
                for process in children() {
                    stops[process] = if parents[process] == 0 {
                        period * random.random::<f64>()
                    } else {
                        stops[parents[process]]
                    };
                }
                it.upkeep_messages = (2 * children().filter(is_remote).count() as u64)
                    .saturating_mul((self.lifetime / period).ceil() as u64);
                // Each orphan asks once more, in vain.
                it.messages = children().filter(is_remote).filter(is_orphan).count() as u64;
                stops
            }
        };
        for stop in children().filter(is_orphan).map(|process| stops[process]) {
            (it.orphans, it.time, it.wasted_work) =
                (it.orphans + 1, it.time.max(stop), it.wasted_work + stop);
        }
        Ok(it)
    }

    /// When each process is stopped, if the host of its `keeper` sends the order once that one is known dead.
    fn kill(&self, keepers: &[usize], hosts: &[usize], messages: &mut u64) -> Vec<f64> {
        let mut wards = vec![Vec::new(); keepers.len()];
        (1..keepers.len()).for_each(|process| wards[keepers[process]].push(process));
        let (mut stops, mut free_at) = (vec![f64::INFINITY; keepers.len()], vec![0.0; self.hosts]);
        let mut deaths = EventQueue::default();
        (0..keepers.len())
            .filter(|&it| hosts[it] < self.crashed_hosts)
            .for_each(|process| deaths.push(self.reboot, process));
        while let Some((now, process)) = deaths.pop() {
            if stops[process].is_finite() {
                continue;
            }
            stops[process] = now;
            for &ward in &wards[process] {
                let mut arrives = now;
                if hosts[ward] != hosts[process] {
                    *messages += 1;
                    free_at[hosts[process]] = now.max(free_at[hosts[process]]) + self.sending;
                    arrives = free_at[hosts[process]] + self.delay;
                }
                deaths.push(arrives, ward);
            }
        }
        stops
    }

    fn check(&self, method: Method) -> Result<(), Error> {
        let counts =
            [self.processes, self.hosts].iter().all(|count| (1..=MAX_HOSTS).contains(count));
        Error::unless(
            counts,
            "the number of processes or hosts is out of range",
            &format!("give 1 to {MAX_HOSTS}"),
        )?;
        let crashes = (1..=self.hosts).contains(&self.crashed_hosts);
        Error::unless(
            crashes,
            "the number of crashed hosts is out of range",
            "give 1 up to the number of hosts",
        )?;
        let times = [self.lifetime, self.reboot, self.delay, self.sending]
            .iter()
            .all(|time| (0.0..=1e15).contains(time));
        let renews =
            !matches!(method, Method::Allowance(period) if !(1e-9..=1e15).contains(&period));
        Error::unless(
            times && renews,
            "a time is out of range",
            "give 0 or more, and an allowance above 0",
        )?;
        Error::unless(
            !matches!(method, Method::Allowance(period) if period < 2.0 * self.delay),
            "an allowance would run out before its renewal arrives, and stop living processes",
            "give an allowance of at least twice the delay",
        )
    }
}
