//! What there is to do: flows, computations, and what waits for what.

mod fields;
mod job;
mod phase;
mod poisson;
mod schedule;
mod waits;

pub use self::job::Job;
pub use self::phase::{Algorithm, Collective, Phase};
pub use self::poisson::{Poisson, Sizes};
pub use self::schedule::{Step, Transfer};
pub(crate) use self::waits::Waits;
use crate::Error;

/// The most flows, computations and waits that a workload may have.
pub const MAX_TASKS: usize = 20_000_000;

/// A task's place in its [`Workload`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TaskId(pub u32);

/// Bytes to move from one host to another.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Flow {
    /// The sender.
    pub from: u32,
    /// The receiver. A flow to its own sender uses no link.
    pub to: u32,
    /// In bytes. An infinite flow is background that lasts as long as anything else does.
    pub size: f64,
    /// Flows with the same bottleneck get rates in proportion to this.
    pub weight: f64,
    /// The greatest rate in bytes a second, or infinity.
    pub cap: f64,
    /// Tells flows between the same hosts apart, for a routing that hashes them onto paths.
    pub label: u64,
}

impl Flow {
    pub(crate) fn has_sound_weight_and_cap(&self) -> bool {
        is_weight(self.weight) && self.cap >= 1e-18
    }

    /// A flow of weight 1 with no cap.
    pub fn new(from: u32, to: u32, size: f64) -> Self {
        Self { from, to, size, weight: 1.0, cap: f64::INFINITY, label: 0 }
    }
}

/// What a task does.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Work {
    /// Moves bytes.
    Flow(Flow),
    /// Computes on a host, whose processor all computations there share by weight.
    Compute {
        /// The host.
        host: u32,
        /// How long it takes alone. An infinite one is background.
        seconds: f64,
        /// Its claim on the processor.
        weight: f64,
    },
    /// Takes this many seconds, whatever else goes on.
    Wait(f64),
}

/// One piece of a [`Workload`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Task {
    /// What it does.
    pub work: Work,
    /// It starts at this time, or once all that it waits for has finished if that is later.
    pub start: f64,
    /// Its place in [`Workload::jobs`].
    pub job: u32,
}

impl Task {
    /// Whether it is background that never finishes.
    pub fn is_endless(&self) -> bool {
        matches!(
            self.work,
            Work::Flow(Flow { size: f64::INFINITY, .. })
                | Work::Compute { seconds: f64::INFINITY, .. }
        )
    }
}

/// Tasks, grouped into named jobs.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Workload {
    pub(crate) tasks: Vec<Task>,
    /// Each is a task, and one that waits for it.
    waits: Vec<[TaskId; 2]>,
    jobs: Vec<String>,
    job_places: foldhash::HashMap<String, u32>,
    current_job: u32,
}

impl Workload {
    /// Nothing to do yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Tasks added from now on belong to the job of this name. Before any call, it is `flows`.
    pub fn enter_job(&mut self, name: &str) {
        if self.jobs.get(self.current_job as usize).is_none_or(|current| current != name) {
            self.current_job = *self.job_places.entry(name.to_owned()).or_insert_with(|| {
                self.jobs.push(name.to_owned());
                self.jobs.len() as u32 - 1
            });
        }
    }

    /// Adds a task that starts no earlier than `start` seconds.
    #[inline]
    pub fn add(&mut self, work: Work, start: f64) -> TaskId {
        if self.jobs.is_empty() {
            self.enter_job("flows");
        }
        self.tasks.push(Task { work, start, job: self.current_job });
        TaskId(self.tasks.len() as u32 - 1)
    }

    /// Adds a flow.
    pub fn flow(&mut self, flow: Flow, start: f64) -> TaskId {
        self.add(Work::Flow(flow), start)
    }

    /// Makes `task` wait until `earlier` has finished.
    pub fn after(&mut self, earlier: TaskId, task: TaskId) {
        self.waits.push([earlier, task]);
    }

    /// All tasks, in the order in which they were added.
    pub fn tasks(&self) -> &[Task] {
        &self.tasks
    }

    /// The names of the jobs.
    pub fn jobs(&self) -> &[String] {
        &self.jobs
    }

    /// Each job as a workload of its own, which waits for nothing in the others.
    pub fn split(&self) -> Vec<Self> {
        let mut parts = vec![Self::new(); self.jobs.len()];
        let ids: Vec<TaskId> = self
            .tasks
            .iter()
            .map(|task| parts[task.job as usize].add(task.work, task.start))
            .collect();
        let find =
            |task: TaskId| Some((self.tasks.get(task.0 as usize)?.job, ids[task.0 as usize]));
        for ((job, earlier), (same, task)) in
            self.waits.iter().filter_map(|&[a, b]| find(a).zip(find(b)))
        {
            if job == same {
                parts[job as usize].after(earlier, task);
            }
        }
        parts
    }

    /// Fails if `more` tasks would pass the limit.
    fn reserve(&mut self, more: f64) -> Result<(), Error> {
        if self.tasks.len() as f64 + more > MAX_TASKS as f64 {
            Err(Error::TooManyTasks)
        } else {
            Ok(())
        }
    }

    /// Checks every task, and works out who waits for whom.
    pub(crate) fn check(&self, is_host: impl Fn(u32) -> bool) -> Result<Waits, Error> {
        if self.tasks.len() > MAX_TASKS {
            return Err(Error::TooManyTasks);
        }
        let is_time = |time: f64| (0.0..=1e18).contains(&time);
        let is_amount = |amount: f64| (0.0..=1e30).contains(&amount) || amount == f64::INFINITY;
        for (index, Task { work, start, .. }) in (0..).zip(&self.tasks) {
            let (hosts, numbers) = match *work {
                Work::Flow(flow) => (
                    is_host(flow.from) && is_host(flow.to),
                    is_amount(flow.size) && flow.has_sound_weight_and_cap(),
                ),
                Work::Compute { host, seconds, weight } => {
                    (is_host(host), is_amount(seconds) && is_weight(weight))
                }
                Work::Wait(seconds) => (true, is_time(seconds)),
            };
            let (cause, remedy) = match (hosts, numbers && is_time(*start)) {
                (true, true) => continue,
                (false, _) => ("names a node that is no host", "use a host of the network"),
                (_, false) => (
                    "has a number that is out of range",
                    "use times and sizes of 0 or more, and positive weights and caps",
                ),
            };
            return Err(Error::Task { task: TaskId(index), cause, remedy });
        }
        Waits::new(self)
    }
}

fn is_weight(weight: f64) -> bool {
    (1e-18..=1e18).contains(&weight)
}
