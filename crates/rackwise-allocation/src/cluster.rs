//! Hosts, in pools of those that can run the same jobs.

use std::ops::Range;

use rackwise_core::Refuse;

use crate::{Error, Job, Needs};

/// The most hosts in a cluster.
pub const MAX_HOSTS: usize = 10_000_000;
/// The most pools.
pub const MAX_POOLS: usize = 1000;
/// The most cores of a host.
pub const MAX_CORES: usize = 1024;

/// Some hosts that are alike.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Machine {
    /// How many.
    pub count: usize,
    /// The work that one core does in a second.
    pub speed: f64,
    /// Their memory and features.
    pub offers: Needs,
}

/// Hosts with the same memory and features. They may differ in speed, and the fastest come first.
#[derive(Debug, Clone, PartialEq)]
pub struct Pool {
    /// Their numbers.
    pub hosts: Range<u32>,
    /// Their memory and features.
    pub offers: Needs,
    /// The sum of their speeds.
    pub capacity: f64,
}

/// Hosts, numbered from 0 and pool by pool.
#[derive(Debug, Clone, PartialEq)]
pub struct Cluster {
    speeds: Vec<f64>,
    pools: Vec<Pool>,
    first_hosts: Vec<u32>,
    cores: usize,
}

impl Cluster {
    /// Hosts of speed 1 with one core, any memory and no feature.
    pub fn uniform(count: usize) -> Result<Self, Error> {
        Self::new(&[Machine { count, speed: 1.0, offers: Needs::ANY_MEMORY }])
    }

    /// Hosts with one core each. See [`first_host_of`](Self::first_host_of) for their numbers.
    pub fn new(machines: &[Machine]) -> Result<Self, Error> {
        let count = machines.iter().fold(0, |sum, machine| machine.count.saturating_add(sum));
        let most = format!("give 1 to {MAX_HOSTS}");
        Error::unless(
            (1..=MAX_HOSTS).contains(&count),
            "the number of hosts is out of range",
            &most,
        )?;
        Error::unless(
            machines.iter().all(|it| (1e-12..=1e24).contains(&it.speed) && it.offers.memory >= 0.0),
            "a host's speed or memory is out of range",
            "give a speed above 0, and memory of 0 or more",
        )?;
        let mut order: Vec<usize> =
            (0..machines.len()).filter(|&it| machines[it].count > 0).collect();
        order.sort_by_key(|&place| {
            let Machine { speed, offers, .. } = machines[place];
            (offers.features, offers.memory.to_bits(), !speed.to_bits())
        });
        let (mut speeds, mut pools, mut first_hosts) =
            (Vec::new(), Vec::<Pool>::new(), vec![0; machines.len()]);
        for place in order {
            let (Machine { count, speed, offers }, first) = (machines[place], speeds.len() as u32);
            first_hosts[place] = first;
            speeds.resize(speeds.len() + count, speed);
            let mut pool = pools.pop_if(|pool| pool.offers == offers).unwrap_or(Pool {
                hosts: first..first,
                offers,
                capacity: 0.0,
            });
            (pool.hosts.end, pool.capacity) =
                (speeds.len() as u32, pool.capacity + speed * count as f64);
            pools.push(pool);
        }
        let most = format!("round the memory so that there are at most {MAX_POOLS}");
        Error::unless(
            pools.len() <= MAX_POOLS,
            "there are too many kinds of memory and features",
            &most,
        )?;
        Ok(Self { speeds, pools, first_hosts, cores: 1 })
    }

    /// The same with several cores in each host.
    pub fn with_cores(self, cores: usize) -> Result<Self, Error> {
        let most = format!("give 1 to {MAX_CORES}");
        Error::unless(
            (1..=MAX_CORES).contains(&cores),
            "the number of cores is out of range",
            &most,
        )?;
        Ok(Self { cores, ..self })
    }

    /// The number of the first host of each [`Machine`] that the cluster was made from.
    pub fn first_host_of(&self) -> &[u32] {
        &self.first_hosts
    }

    /// Each host's speed.
    #[inline]
    pub fn speeds(&self) -> &[f64] {
        &self.speeds
    }

    /// The number of hosts.
    #[inline]
    pub fn size(&self) -> usize {
        self.speeds.len()
    }

    /// The cores of each host.
    #[inline]
    pub fn cores(&self) -> usize {
        self.cores
    }

    /// The work that all cores do in a second.
    pub fn capacity(&self) -> f64 {
        self.pools.iter().map(|pool| pool.capacity).sum::<f64>() * self.cores as f64
    }

    /// The pools.
    #[inline]
    pub fn pools(&self) -> &[Pool] {
        &self.pools
    }

    /// The place of a host's pool among them.
    #[inline]
    pub fn pool_of(&self, host: u32) -> usize {
        self.pools.partition_point(|pool| pool.hosts.end <= host).min(self.pools.len() - 1)
    }

    /// The hosts that meet some needs, pool by pool.
    #[inline]
    pub fn hosts_for(&self, needs: Needs) -> impl Iterator<Item = Range<u32>> + Clone {
        self.pools
            .iter()
            .filter(move |pool| needs.are_met_by(pool.offers))
            .map(|pool| pool.hosts.clone())
    }

    /// Whether one pool can give each of a job's processes a host of its own.
    pub fn has_room_for(&self, job: &Job) -> bool {
        self.hosts_for(job.needs).any(|hosts| hosts.len() >= job.width as usize)
    }
}
