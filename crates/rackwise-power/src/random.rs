//! Random clusters and random tasks.

use rackwise_core::{Distribution, Refuse, Seed, exponential};

use crate::host::MAX_CLUSTER_CORES;
use crate::models::{Sc, Spc};
use crate::{Error, Host, MAX_HOSTS, MAX_TASKS, Task};

/// Servers that follow SC and SPC, each with figures of its own.
#[derive(Debug, Clone, PartialEq)]
pub struct Cluster {
    /// How many.
    pub count: usize,
    /// The cores of each.
    pub cores: usize,
    /// The speed of a core.
    pub speed: Distribution,
    /// The watts when idle.
    pub idle: Distribution,
    /// The watts that being busy adds.
    pub extra: Distribution,
}

impl Cluster {
    /// Draws the servers, which are called `p0`, `p1` and so on.
    pub fn draw(&self, seed: Seed) -> Result<Vec<Host>, Error> {
        Error::unless(
            (1..=MAX_HOSTS).contains(&self.count)
                && self.count.saturating_mul(self.cores) <= MAX_CLUSTER_CORES,
            "the number of peers or cores is out of range",
            &format!("give 1 to {MAX_HOSTS} peers with at most {MAX_CLUSTER_CORES} cores in all"),
        )?;
        let random = &mut seed.stream();
        let host = |number| {
            let [speed, idle, extra] =
                [&self.speed, &self.idle, &self.extra].map(|it| it.draw(random));
            let compute = Sc { cores: self.cores, speed };
            Host::new(format!("p{number}"), compute, Spc { idle, busy: idle + extra })
        };
        (0..self.count).map(host).collect()
    }
}

/// Tasks that arrive as a Poisson process.
#[derive(Debug, Clone, PartialEq)]
pub struct Poisson {
    /// How many.
    pub count: usize,
    /// The share of the cluster's capacity that they offer with one replica each.
    pub load: f64,
    /// The work of each.
    pub work: Distribution,
}

impl Poisson {
    /// Draws the tasks.
    pub fn draw(&self, hosts: &[Host], seed: Seed) -> Result<Vec<Task>, Error> {
        let most = format!("give at most {MAX_TASKS}");
        Error::unless(self.count <= MAX_TASKS, "there are too many tasks", &most)?;
        let capacity: f64 = hosts.iter().map(|host| host.compute().capacity()).sum();
        let gap = self.work.mean() / (self.load * capacity);
        Error::unless(gap > 0.0 && gap.is_finite(), "the load or the work is 0", "give more")?;
        let (mut random, mut time) = (seed.stream(), 0.0);
        let task = |_| {
            time += gap * exponential(&mut random);
            Task::new(time, self.work.draw(&mut random))
        };
        Ok((0..self.count).map(task).collect())
    }
}
