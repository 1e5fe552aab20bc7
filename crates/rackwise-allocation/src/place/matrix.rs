//! The hosts that a placement may use, and all distances between them.

use rackwise_core::{Hops, Refuse};
use rayon::prelude::*;

use crate::Error;
use crate::partition::metric::Metric;

/// The most hosts that a placement can choose among. Their distances take two bytes for each pair.
pub const MAX_PLACED_HOSTS: usize = 16_384;
pub(super) const NO_PATH: u16 = u16::MAX;

pub(super) struct Matrix {
    /// The network's number of each host here.
    pub(super) hosts: Vec<u32>,
    distances: Vec<u16>,
}

/// The largest group of hosts that one of them reaches.
pub(super) fn connected<H: Hops + ?Sized>(network: &H) -> Result<Vec<u32>, Error> {
    let count = network.host_count();
    let (mut is_seen, mut unseen, mut largest) = (vec![false; count], count, Vec::new());
    for host in 0..count {
        if !is_seen[host] && unseen > largest.len() {
            let hops = network.hops_from(host);
            Error::unless(
                hops.len() == count,
                "a host has the wrong number of distances",
                "give one to each host",
            )?;
            let group: Vec<u32> =
                (0..).zip(hops).filter(|it| it.1 != H::UNREACHABLE).map(|it| it.0).collect();
            unseen -= group
                .iter()
                .filter(|&&other| !std::mem::replace(&mut is_seen[other as usize], true))
                .count();
            largest = std::cmp::max_by_key(group, largest, Vec::len);
        }
    }
    Error::unless(!largest.is_empty(), "there is no host to place processes on", "give some")?;
    Ok(largest)
}

impl Matrix {
    /// Among the `usable` hosts. If the job needs few of many, only those that block order takes, and
    /// a neighbourhood of the first.
    pub(super) fn new<H: Hops + ?Sized>(
        network: &H,
        mut usable: Vec<u32>,
        needed: usize,
    ) -> Result<Self, Error> {
        let remedy =
            format!("give more slots or fewer hosts, so that it needs at most {MAX_PLACED_HOSTS}");
        Error::unless(
            needed <= MAX_PLACED_HOSTS,
            "the job would be spread over too many hosts",
            &remedy,
        )?;
        let wanted = (4 * needed).clamp(1024, MAX_PLACED_HOSTS);
        if usable.len() > wanted {
            let hops = network.hops_from(usable[0] as usize);
            usable[needed..].sort_by_key(|&host| hops.get(host as usize).copied());
            usable.truncate(wanted);
            usable.sort_unstable();
        }
        let mut distances = vec![0; usable.len() * usable.len()];
        distances.par_chunks_mut(usable.len()).zip(&usable).for_each(|(row, &host)| {
            let hops = network.hops_from(host as usize);
            let distance = |other: u32| {
                hops.get(other as usize)
                    .and_then(|&hops| u16::try_from(hops).ok())
                    .unwrap_or(NO_PATH)
            };
            row.iter_mut().zip(&usable).for_each(|(cell, &other)| *cell = distance(other));
        });
        Ok(Self { hosts: usable, distances })
    }

    #[inline]
    pub(super) fn row(&self, host: u32) -> &[u16] {
        &self.distances[host as usize * self.hosts.len()..][..self.hosts.len()]
    }

    /// Up to 32 of the hosts that are nearest to one.
    pub(super) fn nearest(&self, host: u32) -> Vec<u32> {
        let others = (host + 1..self.hosts.len() as u32).chain(0..host);
        let least = others.clone().map(|other| self.between(host, other)).min();
        others.filter(|&other| Some(self.between(host, other)) == least).take(32).collect()
    }

    pub(super) fn mean(&self, these: &[u32], those: &[u32]) -> f64 {
        let sum = |&host: &u32| {
            those.iter().map(|&other| u32::from(self.row(host)[other as usize])).sum::<u32>()
        };
        these.iter().map(sum).map(f64::from).sum::<f64>() / (these.len() * those.len()) as f64
    }
}

impl Metric for Matrix {
    const IS_CUT: bool = false;

    #[inline]
    fn between(&self, a: u32, b: u32) -> u32 {
        self.distances[a as usize * self.hosts.len() + b as usize].into()
    }
}
