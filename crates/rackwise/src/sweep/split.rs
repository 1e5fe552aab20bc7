//! Deals a sweep's runs to shards of about equal cost.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::fmt;
use std::str::FromStr;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::Sweep;
use crate::Error;

/// Part `number` of `count`, from 1. It parses from `3/8`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Shard {
    pub(crate) number: u32,
    pub(crate) count: u32,
}

impl Shard {
    /// The most shards of a scenario.
    pub const MAX_COUNT: u32 = 100_000;
    /// All the work.
    pub const WHOLE: Self = Self { number: 1, count: 1 };
}

impl Sweep<'_> {
    /// The runs of a shard, rising.
    pub(crate) fn runs_of(&self, shard: Shard) -> Result<Vec<u32>, Error> {
        if shard.count == 1 {
            return Ok((0..self.runs() as u32).collect());
        }
        let efforts: Vec<f64> = (0..self.scenario.points())
            .into_par_iter()
            .map(|point| Ok(self.study(point)?.effort()))
            .collect::<Result<_, Error>>()?;
        let costs: Vec<f64> = efforts
            .into_iter()
            .flat_map(|effort| std::iter::repeat_n(effort, self.trials))
            .collect();
        Ok((0..)
            .zip(deal(&costs, shard.count))
            .filter(|&(_, owner)| owner + 1 == shard.number)
            .map(|it| it.0)
            .collect())
    }
}

/// Each run's shard, from 0. The costliest run that is left always goes to the shard that has least.
///
/// Runs that seem equal may not be, and dealing them in turn could give one shard every run of a slow
/// policy. So they are ordered by multiples of the golden ratio, and each shard takes a stretch of that
/// order, which holds an even share of every axis's values.
fn deal(costs: &[f64], shards: u32) -> Vec<u32> {
    // Rounding makes near-equal costs one class, and sums that are the same on every machine.
    let cost = |run: u32| {
        f64::from_bits((costs[run as usize].clamp(1.0, 1e30).to_bits() + (1 << 47)) >> 48 << 48)
            as u128
    };
    let mut order: Vec<u32> = (0..costs.len() as u32).collect();
    order.sort_by_cached_key(|&run| {
        (Reverse(cost(run)), u64::from(run).wrapping_mul(0x9e37_79b9_7f4a_7c15))
    });
    let mut loads: BinaryHeap<Reverse<(u128, u32)>> =
        (0..shards).map(|shard| Reverse((0, shard))).collect();
    let mut owners = vec![0; costs.len()];
    for class in order.chunk_by(|&a, &b| cost(a) == cost(b)) {
        let take = |&run: &u32| {
            let Reverse((load, shard)) = &mut *loads.peek_mut()?;
            *load += cost(run);
            Some(*shard)
        };
        let mut takers: Vec<u32> = class.iter().filter_map(take).collect();
        takers.sort_unstable();
        class.iter().zip(takers).for_each(|(&run, shard)| owners[run as usize] = shard);
    }
    owners
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parts = text
            .split_once('/')
            .and_then(|(number, count)| number.trim().parse().ok().zip(count.trim().parse().ok()));
        match parts {
            Some((number, count)) if (1..=count).contains(&number) && count <= Self::MAX_COUNT => {
                Ok(Self { number, count })
            }
            _ => Err(format!(
                "write it like 3/8: a shard from 1 up to their number, which is at most {}",
                Self::MAX_COUNT
            )),
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}/{}", self.number, self.count)
    }
}

impl TryFrom<String> for Shard {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Shard> for String {
    fn from(shard: Shard) -> Self {
        shard.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::deal;

    /// The greatest true cost of a shard over the mean.
    fn imbalance(known: &[f64], real: &[f64], shards: u32) -> f64 {
        let mut sums = vec![0.0; shards as usize];
        deal(known, shards)
            .into_iter()
            .zip(real)
            .for_each(|(shard, cost)| sums[shard as usize] += cost);
        sums.iter().copied().fold(0.0, f64::max) * f64::from(shards) / real.iter().sum::<f64>()
    }

    #[test]
    fn known_costs_are_evened_out() {
        let cubes: Vec<f64> = (1..=20).flat_map(|size| [f64::from(size).powi(3); 3]).collect();
        assert!((2..=8).all(|shards| imbalance(&cubes, &cubes, shards) < 1.04));
    }

    #[test]
    fn a_slow_value_that_nobody_knew_of_is_shared() {
        for (values, shards) in [(2, 2), (2, 4), (3, 3), (4, 4), (4, 8), (6, 3), (10, 5)] {
            let real: Vec<f64> =
                (0..480).map(|run| if run % values == 0 { 100.0 } else { 1.0 }).collect();
            assert!(
                imbalance(&[1.0; 480], &real, shards) < 1.15,
                "{values} values, {shards} shards"
            );
        }
    }
}
