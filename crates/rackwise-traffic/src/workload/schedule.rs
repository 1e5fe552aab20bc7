//! Who sends how much to whom in each step of a collective.

use super::{Algorithm, Collective, Job};
use crate::Error;

/// One rank sends another this share of the job's size.
#[derive(Debug, Clone, Copy)]
pub(super) struct Transfer {
    pub(super) from: usize,
    pub(super) to: usize,
    pub(super) share: f64,
}

type Steps = Vec<Vec<Transfer>>;

/// A bound on the transfers of one round, known before they are listed.
pub(super) fn most_transfers(job: &Job, ranks: usize) -> f64 {
    let n = ranks as f64;
    match (job.collective, algorithm(job)) {
        (Collective::Halo, _) => 2.0 * job.grid.len().max(2) as f64 * n,
        (Collective::ManyToOne | Collective::OneToMany, _) => n,
        (Collective::ManyToMany, _) => n * job.peers.map_or(n, |peers| peers as f64),
        (Collective::AllToAll, _) => n * n,
        (Collective::AllReduce, Algorithm::Ring) => 2.0 * n * n,
        (_, Algorithm::Ring) => n * n,
        _ => 2.0 * n * (n.log2() + 1.0),
    }
}

fn algorithm(job: &Job) -> Algorithm {
    job.algorithm.unwrap_or(if job.collective == Collective::Broadcast {
        Algorithm::Tree
    } else {
        Algorithm::Ring
    })
}

pub(super) fn steps(job: &Job, n: usize) -> Result<Steps, Error> {
    let (part, to) = (1.0 / n as f64, |from, to, share| Transfer { from, to, share });
    let shift = |by: usize, share: f64| {
        (0..n).map(|rank| to(rank, (rank + by) % n, share)).collect::<Vec<_>>()
    };
    let unsupported =
        |remedy| Err(Error::parameters("this collective has no such algorithm", remedy));
    Ok(match (job.collective, algorithm(job)) {
        (Collective::AllReduce, Algorithm::Ring) => vec![shift(1, part); 2 * (n - 1)],
        (Collective::AllReduce, Algorithm::Tree) => [reversed(tree(n)), tree(n)].concat(),
        (Collective::AllReduce, Algorithm::HalvingDoubling) => {
            // Ranks beyond a power of two hand their buffer to a partner, and get the result back.
            let inner = 1 << n.ilog2();
            let fold = vec![(inner..n).map(|rank| to(rank, rank - inner, 1.0)).collect()];
            let down = [fold, halving(inner)].concat();
            [down.clone(), reversed(down)].concat()
        }
        (Collective::AllGather | Collective::ReduceScatter, Algorithm::Ring) => {
            vec![shift(1, part); n - 1]
        }
        (Collective::ReduceScatter, Algorithm::HalvingDoubling) if n.is_power_of_two() => {
            halving(n)
        }
        (Collective::AllGather, Algorithm::HalvingDoubling) if n.is_power_of_two() => {
            reversed(halving(n))
        }
        (Collective::AllGather | Collective::ReduceScatter, _) => {
            return unsupported("use ring, or halving-doubling on a power of two of ranks");
        }
        (Collective::Broadcast, Algorithm::Tree) => tree(n),
        // The n parts follow each other down a chain.
        (Collective::Broadcast, Algorithm::Ring) => {
            let senders = |step: usize| (step + 1).saturating_sub(n)..(step + 1).min(n - 1);
            (0..2 * (n - 1))
                .map(|step| senders(step).map(|rank| to(rank, rank + 1, part)).collect())
                .collect()
        }
        (Collective::Broadcast, _) => return unsupported("use tree or ring"),
        _ if job.algorithm.is_some() => return unsupported("leave the algorithm out"),
        (Collective::AllToAll, _) => vec![(1..n).flat_map(|by| shift(by, part)).collect()],
        (Collective::Halo, _) => vec![halo(&job.grid, n)?],
        (Collective::ManyToOne, _) => vec![(1..n).map(|rank| to(rank, 0, 1.0)).collect()],
        (Collective::OneToMany, _) => (1..n).map(|rank| vec![to(0, rank, 1.0)]).collect(),
        (Collective::ManyToMany, _) => {
            let peers = job.peers.unwrap_or(n - 1);
            Error::unless(peers < n, "the number of peers", "fewer than there are ranks")?;
            (1..=peers).map(|by| shift(by, 1.0)).collect()
        }
    })
}

/// The same transfers backwards in time and in direction.
fn reversed(steps: Steps) -> Steps {
    let back = |Transfer { from, to, share }| Transfer { from: to, to: from, share };
    steps.into_iter().rev().map(|step| step.into_iter().map(back).collect()).collect()
}

/// A binomial broadcast from rank 0, over the longest distances first.
fn tree(n: usize) -> Steps {
    let step = |distance: usize| {
        let senders = (0..n - distance).step_by(2 * distance);
        senders.map(|from| Transfer { from, to: from + distance, share: 1.0 }).collect()
    };
    (0..n.next_power_of_two().ilog2()).rev().map(|level| step(1 << level)).collect()
}

/// A reduce-scatter on a power of two of ranks.
fn halving(n: usize) -> Steps {
    let step = |distance: usize| {
        (0..n)
            .map(|from| Transfer { from, to: from ^ distance, share: distance as f64 / n as f64 })
            .collect()
    };
    (0..n.ilog2()).rev().map(|level| step(1 << level)).collect()
}

fn halo(grid: &[usize], n: usize) -> Result<Vec<Transfer>, Error> {
    let rows = (1..=n.isqrt()).rfind(|&rows| n.is_multiple_of(rows)).unwrap_or(1);
    let sides = if grid.is_empty() { &[rows, n / rows] } else { grid };
    let cells = sides.iter().try_fold(1usize, |cells, &side| cells.checked_mul(side));
    Error::unless(cells == Some(n), "the grid", &format!("sides whose product is the {n} ranks"))?;
    let (mut transfers, mut stride) = (Vec::new(), n);
    for &side in sides {
        stride /= side;
        for (from, by) in (0..n).filter(|_| side > 1).flat_map(|from| [(from, 1), (from, side - 1)])
        {
            let at = from / stride % side;
            transfers.push(Transfer {
                from,
                to: from - at * stride + (at + by) % side * stride,
                share: 1.0,
            });
        }
    }
    Ok(transfers)
}
