//! Who sends how much to whom in each step of a collective.

use rackwise_core::Refuse;

use super::{Algorithm, Collective, MAX_TASKS, Phase};
use crate::Error;

/// Transfers that run at once.
#[derive(Debug, Clone, PartialEq)]
pub struct Step {
    /// The transfers.
    pub transfers: Vec<Transfer>,
    /// How often in a row they run.
    pub repeats: usize,
}

/// One rank sends to another.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Transfer {
    /// The sender.
    pub from: u32,
    /// The receiver.
    pub to: u32,
    /// How much.
    pub bytes: f64,
}

/// One member of a group sends another this share of the size.
#[derive(Debug, Clone, Copy)]
struct Part {
    from: usize,
    to: usize,
    share: f64,
}

type Steps = Vec<Vec<Part>>;

impl Phase {
    /// Its steps among so many ranks, with all groups side by side.
    ///
    /// ```
    /// let phase: rackwise_traffic::Phase = "all-reduce,size=800,group=4,spacing=2".parse()?;
    /// let ring = &phase.steps(8)?[0];
    /// assert_eq!((ring.repeats, ring.transfers.len()), (6, 8));
    /// assert_eq!((ring.transfers[0].to, ring.transfers[0].bytes), (2, 200.0));
    /// # Ok::<(), rackwise_traffic::Error>(())
    /// ```
    pub fn steps(&self, ranks: usize) -> Result<Vec<Step>, Error> {
        let members = self.group.unwrap_or(ranks / self.spacing.max(1));
        let block = members.saturating_mul(self.spacing);
        if block == 0 || block > ranks || !ranks.is_multiple_of(block) {
            return Err(Error::parameters(
                format!(
                    "{ranks} ranks do not fall into groups of {members} with a spacing of {}",
                    self.spacing
                ),
                "let the group times its spacing divide the ranks",
            ));
        } else if most_parts(self, members) * (ranks / members) as f64 > MAX_TASKS as f64 {
            return Err(Error::TooManyTasks);
        }
        let (steps, repeats) = match (self.collective, algorithm(self)) {
            (Collective::AllReduce, Algorithm::Ring) => {
                (vec![rings(members, self.rails)?], 2 * (members - 1))
            }
            (Collective::AllGather | Collective::ReduceScatter, Algorithm::Ring) => {
                (vec![rings(members, self.rails)?], members - 1)
            }
            _ if self.rails != 1 => {
                return Err(Error::parameters(
                    "only the rings of all-reduce, all-gather and reduce-scatter follow rails",
                    "leave the rails out",
                ));
            }
            _ => (distinct_steps(self, members)?, 1),
        };
        let firsts = (0..ranks).step_by(block).flat_map(|start| start..start + self.spacing);
        let in_all_groups = |parts: Vec<Part>| {
            let transfers = firsts.clone().flat_map(|first| {
                let rank = move |member| (first + member * self.spacing) as u32;
                parts.iter().map(move |part| Transfer {
                    from: rank(part.from),
                    to: rank(part.to),
                    bytes: self.size * part.share,
                })
            });
            Step { transfers: transfers.collect(), repeats }
        };
        Ok(steps
            .into_iter()
            .filter(|parts| !parts.is_empty() && repeats > 0)
            .map(in_all_groups)
            .collect())
    }
}

/// A bound on what the steps of one group hold, known before they are listed.
fn most_parts(phase: &Phase, members: usize) -> f64 {
    let n = members as f64;
    match (phase.collective, algorithm(phase)) {
        (Collective::Halo, _) => 2.0 * phase.grid.len().max(2) as f64 * n,
        (Collective::ManyToOne | Collective::OneToMany | Collective::Pipeline, _) => n,
        (Collective::ManyToMany, _) => n * phase.peers.map_or(n, |peers| peers as f64),
        (Collective::AllToAll, _) | (Collective::Broadcast, Algorithm::Ring) => n * n,
        (_, Algorithm::Ring) => n * phase.rails as f64,
        _ => 2.0 * n * (n.log2() + 1.0),
    }
}

fn algorithm(phase: &Phase) -> Algorithm {
    phase.algorithm.unwrap_or(if phase.collective == Collective::Broadcast {
        Algorithm::Tree
    } else {
        Algorithm::Ring
    })
}

/// The steps of all but the rings that repeat one step.
fn distinct_steps(phase: &Phase, n: usize) -> Result<Steps, Error> {
    let (part, to) = (1.0 / n as f64, |from, to, share| Part { from, to, share });
    let shift = |by: usize, share: f64| {
        (0..n).map(|rank| to(rank, (rank + by) % n, share)).collect::<Vec<_>>()
    };
    let unsupported =
        |remedy| Err(Error::parameters("this collective has no such algorithm", remedy));
    Ok(match (phase.collective, algorithm(phase)) {
        (Collective::AllReduce, Algorithm::Tree) => [reversed(tree(n)), tree(n)].concat(),
        (Collective::AllReduce, _) => {
            // Ranks beyond a power of two hand their buffer to a partner, and get the result back.
            let inner = 1 << n.ilog2();
            let fold = vec![(inner..n).map(|rank| to(rank, rank - inner, 1.0)).collect()];
            let down = [fold, halving(inner)].concat();
            [down.clone(), reversed(down)].concat()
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
        _ if phase.algorithm.is_some() => return unsupported("leave the algorithm out"),
        (Collective::AllToAll, _) => vec![(1..n).flat_map(|by| shift(by, part)).collect()],
        (Collective::Pipeline, _) => vec![(1..n).map(|rank| to(rank - 1, rank, 1.0)).collect()],
        (Collective::Halo, _) => vec![halo(&phase.grid, n)?],
        (Collective::ManyToOne, _) => vec![(1..n).map(|rank| to(rank, 0, 1.0)).collect()],
        (Collective::OneToMany, _) => (1..n).map(|rank| vec![to(0, rank, 1.0)]).collect(),
        (Collective::ManyToMany, _) => {
            let peers = phase.peers.unwrap_or(n - 1);
            Error::in_range(peers < n, "the number of peers", "fewer than there are ranks")?;
            (1..=peers).map(|by| shift(by, 1.0)).collect()
        }
    })
}

/// One step of as many rings as there are rails.
///
/// A ring must leave a server by another rank than it entered by. So ring k takes the rails k and k+1 in
/// turn, and k+2 to close round an odd number of servers. Each rank then sends for one ring to the next server.
fn rings(n: usize, rails: usize) -> Result<Vec<Part>, Error> {
    Error::in_range(
        rails > 0 && n.is_multiple_of(rails),
        "the number of rails",
        &format!("one that divides the {n} ranks of a group"),
    )?;
    let (servers, share) = (n / rails, 1.0 / (n * rails) as f64);
    let mut parts = Vec::with_capacity(n * rails);
    for ring in 0..rails {
        let exit = |server: usize| match server % 2 {
            0 if server + 1 == servers => (ring + 2) % rails,
            turn => (ring + turn) % rails,
        };
        let mut order = Vec::with_capacity(n);
        for server in 0..servers {
            let last = exit(server);
            // Two rails cannot close round an odd number of servers, so one hop changes its rail.
            let first = Some(exit((server + servers - 1) % servers))
                .filter(|&it| it != last)
                .unwrap_or((last + 1) % rails);
            let places =
                (0..rails).map(|place| (first + place) % rails).filter(|&place| place != last);
            order.extend(places.chain([last]).map(|place| server * rails + place));
        }
        parts.extend((0..n).map(|at| Part { from: order[at], to: order[(at + 1) % n], share }));
    }
    Ok(parts)
}

/// The same transfers backwards in time and in direction.
fn reversed(steps: Steps) -> Steps {
    let back = |Part { from, to, share }| Part { from: to, to: from, share };
    steps.into_iter().rev().map(|step| step.into_iter().map(back).collect()).collect()
}

/// A binomial broadcast from rank 0, over the longest distances first.
fn tree(n: usize) -> Steps {
    let step = |distance: usize| {
        let senders = (0..n - distance).step_by(2 * distance);
        senders.map(|from| Part { from, to: from + distance, share: 1.0 }).collect()
    };
    (0..n.next_power_of_two().ilog2()).rev().map(|level| step(1 << level)).collect()
}

/// A reduce-scatter on a power of two of ranks.
fn halving(n: usize) -> Steps {
    let step = |distance: usize| {
        (0..n)
            .map(|from| Part { from, to: from ^ distance, share: distance as f64 / n as f64 })
            .collect()
    };
    (0..n.ilog2()).rev().map(|level| step(1 << level)).collect()
}

fn halo(grid: &[usize], n: usize) -> Result<Vec<Part>, Error> {
    let rows = (1..=n.isqrt()).rfind(|&rows| n.is_multiple_of(rows)).unwrap_or(1);
    let sides = if grid.is_empty() { &[rows, n / rows] } else { grid };
    let cells = sides.iter().try_fold(1usize, |cells, &side| cells.checked_mul(side));
    Error::in_range(
        cells == Some(n),
        "the grid",
        &format!("sides whose product is the {n} ranks"),
    )?;
    let (mut transfers, mut stride) = (Vec::new(), n);
    for &side in sides {
        stride /= side;
        for (from, by) in (0..n).filter(|_| side > 1).flat_map(|from| [(from, 1), (from, side - 1)])
        {
            let at = from / stride % side;
            transfers.push(Part {
                from,
                to: from - at * stride + (at + by) % side * stride,
                share: 1.0,
            });
        }
    }
    Ok(transfers)
}
