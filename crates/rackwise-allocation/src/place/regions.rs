//! Splits hosts in two again and again, by their distances alone, into regions that are far apart.

use std::cmp::Ordering;

use rayon::prelude::*;

use super::matrix::Matrix;
use crate::partition::metric::Metric;

/// Some hosts, and their two halves unless there is only one.
pub(super) struct Region {
    /// Rising.
    pub(super) hosts: Vec<u32>,
    /// The mean distance between two of them.
    pub(super) spread: f64,
    pub(super) halves: Option<Box<[Region; 2]>>,
}

impl Region {
    /// The ways to split all hosts. Cutting a ring separates as well as cutting a line of half its length,
    /// and the graph decides which is better. So a lattice has one way for each, and other networks just one.
    pub(super) fn choices(matrix: &Matrix) -> Vec<Self> {
        let ways = [Ordering::Greater, Ordering::Less];
        let count = if matrix.row(0).contains(&1) { 2 } else { 1 };
        let all = || (0..matrix.hosts.len() as u32).collect();
        ways[..count].par_iter().map(|&ties| Self::new(matrix, all(), ties)).collect()
    }

    /// Of two equal splits, that one counts whose width compares to the other's as `ties`.
    fn new(matrix: &Matrix, hosts: Vec<u32>, ties: Ordering) -> Self {
        let totals = sums(matrix, &hosts, &hosts);
        let spread = totals.iter().sum::<f64>() / (hosts.len() * hosts.len()) as f64;
        let halves = (hosts.len() > 1).then(|| {
            let [first, second] = halve(matrix, &hosts, &totals, ties);
            Box::new(
                rayon::join(|| Self::new(matrix, first, ties), || Self::new(matrix, second, ties))
                    .into(),
            )
        });
        Self { hosts, spread, halves }
    }

    pub(super) fn holds(&self, host: u32) -> bool {
        self.hosts.binary_search(&host).is_ok()
    }
}

/// For each of the `hosts`, the sum of its distances to some others.
fn sums(matrix: &Matrix, hosts: &[u32], others: &[u32]) -> Vec<f64> {
    // Whole rows add up many lanes at a time, which beats picking from them unless few hosts are wanted.
    let takes_rows = 6 * hosts.len() > matrix.hosts.len();
    let mut sums = vec![0u32; if takes_rows { matrix.hosts.len() } else { hosts.len() }];
    for row in others.iter().map(|&other| matrix.row(other)) {
        match takes_rows {
            true => {
                sums.iter_mut().zip(row).for_each(|(sum, &distance)| *sum += u32::from(distance))
            }
            false => sums
                .iter_mut()
                .zip(hosts)
                .for_each(|(sum, &host)| *sum += u32::from(row[host as usize])),
        }
    }
    hosts
        .iter()
        .enumerate()
        .map(|(place, &host)| sums[if takes_rows { host as usize } else { place }].into())
        .collect()
}

/// Two means, from several starts. A central host and a neighbour tell the two halves of an axis of a lattice
/// apart, and that host and the farthest two branches of a tree.
fn halve(matrix: &Matrix, hosts: &[u32], totals: &[f64], ties: Ordering) -> [Vec<u32>; 2] {
    let central = totals.iter().zip(hosts).min_by(|a, b| a.0.total_cmp(b.0));
    let (count, anchor) = (hosts.len(), central.map_or(hosts[0], |it| *it.1));
    let mut rivals: Vec<u32> = hosts.iter().copied().filter(|&host| host != anchor).collect();
    rivals.sort_by_key(|&host| matrix.between(anchor, host));
    let neighbors = rivals
        .iter()
        .take_while(|&&host| matrix.between(anchor, host) == matrix.between(anchor, rivals[0]));
    let mut best = (f64::MIN, hosts[..count / 2].to_vec());
    for &rival in neighbors.take(6).chain(rivals.last()) {
        let is_nearer = |&&host: &&u32| {
            host == anchor || matrix.between(host, anchor) < matrix.between(host, rival)
        };
        let mut first: Vec<u32> = hosts.iter().filter(is_nearer).copied().collect();
        for _ in 0..5 {
            let (to_first, sizes) = (
                sums(matrix, hosts, &first),
                [first.len(), count - first.len()].map(|size| size as f64),
            );
            let leaning: Vec<f64> = to_first
                .iter()
                .zip(totals)
                .map(|(sum, total)| sum / sizes[0] - (total - sum) / sizes[1])
                .collect();
            let of_first: f64 = hosts
                .iter()
                .zip(&leaning)
                .filter(|(host, _)| first.binary_search(host).is_ok())
                .map(|it| it.1)
                .sum();
            let separation = ((leaning.iter().sum::<f64>() - of_first) / sizes[1]
                - of_first / sizes[0])
                * sizes[0]
                * sizes[1];
            let margin = best.0.abs() * 1e-9;
            let wins_a_tie = || {
                separation >= best.0 - margin
                    && width(matrix, &first).cmp(&width(matrix, &best.1)) == ties
            };
            if 4 * first.len().min(count - first.len()) >= count
                && (separation > best.0 + margin || wins_a_tie())
            {
                best = (separation, first.clone());
            }
            let next = lower_part(hosts, &leaning);
            if next == std::mem::replace(&mut first, next.clone()) {
                break;
            }
        }
    }
    [hosts.iter().filter(|host| best.1.binary_search(host).is_err()).copied().collect(), best.1]
}

/// About the greatest distance between two of some hosts, from two sweeps.
fn width(matrix: &Matrix, hosts: &[u32]) -> u32 {
    let farthest = |from: u32| {
        hosts.iter().map(|&host| (matrix.between(from, host), host)).max().unwrap_or_default()
    };
    farthest(farthest(hosts[0]).1).0
}

/// The hosts below the widest gap in the middle half of their values.
fn lower_part(hosts: &[u32], values: &[f64]) -> Vec<u32> {
    let mut order: Vec<(i64, u32)> = values
        .iter()
        .map(|value| (value * 1e6).round() as i64)
        .zip(hosts.iter().copied())
        .collect();
    order.sort_unstable();
    let count = hosts.len();
    let merit = |&size: &usize| {
        (i128::from(order[size].0 - order[size - 1].0) + 1) * (size * (count - size)) as i128
    };
    let size = (count.div_ceil(4)..=count - count.div_ceil(4)).max_by_key(merit).unwrap_or(1);
    let mut lower: Vec<u32> = order[..size].iter().map(|it| it.1).collect();
    lower.sort_unstable();
    lower
}
