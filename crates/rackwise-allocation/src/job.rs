//! Jobs, and a random stream of them.

use rackwise_core::{Distribution, Refuse, Seed, exponential};
use rand::RngExt;

use crate::{Cluster, Error};

/// One or several processes that are submitted together.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Job {
    /// When, in seconds.
    pub arrival: f64,
    /// The seconds that each process takes on a host of speed 1.
    pub work: f64,
    /// What its owner says that is. A lower figure than `work` counts as `work`.
    pub estimate: f64,
    /// The bytes that must be sent to run a process elsewhere.
    pub size: f32,
    /// What a host must have to run it.
    pub needs: Needs,
    /// The number of its processes.
    pub width: u32,
    /// Whose it is, from 0.
    pub owner: u32,
    /// The host on which it is submitted.
    pub home: u32,
    /// Higher is more urgent.
    pub priority: u8,
}

impl Job {
    /// One process of the first owner on the first host, which needs nothing.
    pub fn new(arrival: f64, work: f64) -> Self {
        Self {
            arrival,
            work,
            estimate: work,
            size: 0.0,
            needs: Needs::default(),
            width: 1,
            owner: 0,
            home: 0,
            priority: 0,
        }
    }
}

/// What a job needs, or a host offers. Jobs on one host do not compete for it.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Needs {
    /// In bytes.
    pub memory: f32,
    /// One bit for each feature, such as an instruction set or an accelerator.
    pub features: u32,
}

impl Needs {
    /// What a host offers of which nothing is known.
    pub const ANY_MEMORY: Self = Self { memory: f32::INFINITY, features: 0 };

    /// Whether a host that `offers` this much will do.
    #[inline]
    pub fn are_met_by(self, offers: Self) -> bool {
        self.memory <= offers.memory && self.features & !offers.features == 0
    }
}

/// Jobs that arrive as a Poisson process.
#[derive(Debug, Clone, PartialEq)]
pub struct Poisson {
    /// The share of the cluster's capacity that they offer.
    pub load: f64,
    /// How many.
    pub count: usize,
    /// The work of each of a job's processes.
    pub work: Distribution,
    /// The number of processes, which is rounded.
    pub width: Option<Distribution>,
    /// The bytes of each.
    pub size: f32,
    /// Owner i submits on host i. By default there is one for each host.
    pub owners: Option<u32>,
    /// The share of jobs that are the first owner's, if it has more than the others.
    pub heavy_share: Option<f64>,
    /// A job's priority is its owner's number modulo this.
    pub priorities: u8,
    /// Needs, each with the share of jobs that has it.
    pub needs: Vec<(Needs, f64)>,
}

impl Poisson {
    /// Single processes whose work is exponential with mean 1.
    pub fn new(load: f64, count: usize) -> Self {
        let work = Distribution::UNIT_EXPONENTIAL;
        Self {
            load,
            count,
            work,
            width: None,
            size: 0.0,
            owners: None,
            heavy_share: None,
            priorities: 1,
            needs: Vec::new(),
        }
    }

    /// The mean number of a job's processes. Rounding has no formula, so a fixed sample gives it.
    pub fn mean_width(&self) -> f64 {
        const DRAWS: u32 = 200_000;
        let random = &mut Seed(0).stream();
        let mean = |width: &Distribution| {
            (0..DRAWS).map(|_| width.draw(random).round().max(1.0)).sum::<f64>() / f64::from(DRAWS)
        };
        self.width.as_ref().map_or(1.0, mean)
    }

    /// The mean seconds between arrivals.
    pub fn gap(&self, cluster: &Cluster) -> f64 {
        self.work.mean() * self.mean_width() / (self.load * cluster.capacity())
    }

    /// The jobs in order of arrival. They are drawn one at a time, and so take no memory.
    pub fn draw(
        &self,
        cluster: &Cluster,
        seed: Seed,
    ) -> Result<impl ExactSizeIterator<Item = Job> + use<>, Error> {
        let (gap, hosts) = (self.gap(cluster), cluster.size() as u32);
        let owners = self.owners.unwrap_or(hosts);
        Error::unless(gap > 0.0 && gap.is_finite(), "the load or the work is 0", "give more")?;
        Error::unless(
            owners > u32::from(self.heavy_share.is_some()) && self.priorities > 0,
            "there are too few owners or priorities",
            "give at least 1, and 2 owners if one is heavy",
        )?;
        let (it, mut random, mut time) = (self.clone(), seed.stream(), 0.0);
        Ok((0..self.count).map(move |_| {
            time += gap * exponential(&mut random);
            let mut job = Job { size: it.size, ..Job::new(time, it.work.draw(&mut random)) };
            job.owner = match it.heavy_share {
                Some(share) if random.random::<f64>() < share => 0,
                heavy => random.random_range(u32::from(heavy.is_some())..owners),
            };
            job.home = if owners <= hosts { job.owner } else { job.owner % hosts };
            if it.priorities > 1 {
                job.priority = (job.owner % u32::from(it.priorities)) as u8;
            }
            if let Some(width) = &it.width {
                job.width = width.draw(&mut random).round().max(1.0) as u32;
            }
            for (needs, _) in it.needs.iter().filter(|(_, share)| random.random::<f64>() < *share) {
                job.needs = Needs {
                    memory: job.needs.memory.max(needs.memory),
                    features: job.needs.features | needs.features,
                };
            }
            job
        }))
    }
}
