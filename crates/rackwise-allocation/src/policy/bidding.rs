//! A market for processor time.

use foldhash::HashMap;

use super::choice::spread;
use super::sampler::Sampler;
use super::{JobId, Policy, Site, Taxonomy};
use crate::Needs;

/// What a host asks for a second of a core.
///
/// Demand multiplies it by one plus the processes for each core. Quality multiplies it by the square
/// root of the speed, so a fast host costs more for a second and less for a job, and adds a tenth for
/// each feature and for each doubling of memory beyond a gigabyte.
pub fn price(processes_per_core: f64, speed: f64, offers: Needs) -> f64 {
    let gigabytes = f64::from(offers.memory) / 1e9;
    let doublings = if gigabytes > 1.0 && gigabytes.is_finite() { gigabytes.log2() } else { 0.0 };
    (1.0 + processes_per_core)
        * speed.sqrt()
        * (1.0 + 0.1 * (f64::from(offers.features.count_ones()) + doublings))
}

/// What each owner can spend.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Budget {
    /// At time 0.
    pub initial: f64,
    /// More for each second, besides what the owner's host earns.
    pub income: f64,
}

/// Each process asks some random hosts for their [`price`], and buys the cheapest run. An owner that
/// cannot pay for it runs the process at home.
pub struct Bidding {
    bids: usize,
    budget: Option<Budget>,
    /// What the owners of each home have earned, less what they have spent.
    balances: HashMap<u32, f64>,
    sampler: Sampler,
}

impl Bidding {
    /// With so many bids for each process. With no budget, owners can pay anything.
    pub fn new(bids: usize, budget: Option<Budget>) -> Self {
        Self {
            bids: bids.max(1),
            budget,
            balances: HashMap::default(),
            sampler: Sampler::default(),
        }
    }
}

impl Policy for Bidding {
    fn taxonomy(&self) -> Taxonomy {
        Taxonomy { global: true, ..Taxonomy::default() }
    }

    fn arrived(&mut self, site: &mut dyn Site, job: JobId) {
        let (home, estimate) = (site.job(job).home, site.job(job).estimate);
        let bid = |site: &mut dyn Site, host| {
            let processes = site.reading(host).processes;
            let cluster = site.cluster();
            let (speed, pool) =
                (cluster.speeds()[host as usize], &cluster.pools()[cluster.pool_of(host)]);
            price(processes / cluster.cores() as f64, speed, pool.offers) * estimate / speed
        };
        spread(&mut self.sampler, site, job, |sampler, site| {
            let (charge, host) = sampler.cheapest(site, job, self.bids, bid)?;
            let Some(budget) = self.budget else { return Some(host) };
            let balance = self.balances.entry(home).or_default();
            let can_stay =
                site.cluster().hosts_for(site.job(job).needs).any(|hosts| hosts.contains(&home));
            if can_stay && *balance + budget.initial + budget.income * site.now() < charge {
                return Some(home);
            }
            *balance -= charge;
            *self.balances.entry(host).or_default() += charge;
            Some(host)
        });
    }
}
