//! Random background traffic.

use std::str::FromStr;

use rackwise_core::{Bytes, Distribution, Refuse, Seed, exponential};
use rand::RngExt;

use super::{Flow, Workload};
use crate::Error;

/// Flows that arrive as a Poisson process, each between two different random hosts.
#[derive(Debug, Clone, PartialEq)]
pub struct Poisson {
    /// The bytes a second that all hosts together offer, on average.
    pub offered: f64,
    /// The number of flows.
    pub count: usize,
    /// Their sizes.
    pub sizes: Sizes,
}

impl Poisson {
    /// Adds the flows to the workload's current job. Sizes are whole bytes.
    pub fn add_to(&self, workload: &mut Workload, hosts: &[u32], seed: Seed) -> Result<(), Error> {
        Error::in_range(hosts.len() >= 2, "the number of hosts", "random traffic at least two")?;
        Error::in_range(
            self.offered > 0.0 && self.offered.is_finite(),
            "the load",
            "a positive one",
        )?;
        workload.reserve(self.count as f64)?;
        let (mut random, mut time, gap) = (seed.stream(), 0.0, self.sizes.mean() / self.offered);
        for label in 0..self.count as u64 {
            time += gap * exponential(&mut random);
            let from = random.random_range(0..hosts.len());
            let to = (from + random.random_range(1..hosts.len())) % hosts.len();
            let size = self.sizes.0.draw(&mut random).round().max(1.0);
            workload.flow(Flow { label, ..Flow::new(hosts[from], hosts[to], size) }, time);
        }
        Ok(())
    }
}

/// A [`Distribution`] of sizes, such as `1MB`, `exponential:1MB` or `log-uniform:100kB-100MB`, or
/// one that is read from a table.
#[derive(Debug, Clone, PartialEq)]
pub struct Sizes(pub(crate) Distribution);

impl Sizes {
    /// The mean size in bytes.
    pub fn mean(&self) -> f64 {
        self.0.mean()
    }
}

impl FromStr for Sizes {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let size = |text: &str| text.parse().ok().map(Bytes::bytes).filter(|&bytes| bytes >= 1.0);
        Distribution::parse_with(text, size).map(Self).ok_or_else(|| {
            Error::parameters(
                format!("`{text}` is no distribution of sizes"),
                "write it like 1MB, exponential:1MB or log-uniform:100kB-100MB",
            )
        })
    }
}
