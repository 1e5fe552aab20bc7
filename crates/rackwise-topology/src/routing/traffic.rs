//! Sends all-to-all traffic, or a sample of it, through a rule on all threads.

use foldhash::HashMap;
use rackwise_core::{Progress, Seed, Task};
use rand::RngExt;
use rand::seq::IndexedRandom;

use super::{Loads, Routing, Tally};
use crate::lattice::Orbits;
use crate::{Error, Lattice, NodeId};

/// Which messages to route, and what to count.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Traffic {
    /// Route only this sample. All pairs are routed anyway if they are no more.
    pub sample: Option<Sample>,
    /// Count the load of each link too, which takes longer.
    pub link_loads: bool,
}

impl Traffic {
    /// Exact loads of nodes.
    pub const ALL_PAIRS: Self = Self { sample: None, link_loads: false };
}

/// Pairs of hosts drawn at random. Networks with as many hosts get the same pairs from one seed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Sample {
    /// How many. A rule that [samples by target](Routing::samples_by_target) rounds this up to
    /// whole targets, and to at least 32 of them.
    pub pairs: u64,
    /// Where they come from.
    pub seed: Seed,
}

const FEWEST_TARGETS: u64 = 32;

/// Routes `traffic` by `rule`. The result is the same to the last bit for any number of threads.
pub fn route<R: Routing>(
    rule: &R,
    traffic: Traffic,
    progress: &dyn Progress,
) -> Result<Loads, Error> {
    let network = rule.network();
    let hosts: Vec<NodeId> = network.hosts().collect();
    let others = hosts.len().saturating_sub(1) as u64;
    let all_pairs = hosts.len() as u64 * others;
    let least = if rule.samples_by_target() { FEWEST_TARGETS * others } else { 1 };
    let unit = if rule.samples_by_target() { others.max(1) } else { 1 };
    let sample = traffic
        .sample
        .map(|Sample { pairs, seed }| (pairs.max(least).div_ceil(unit), seed))
        .filter(|&(units, _)| units < all_pairs / unit);
    let symmetry = network.orbits().filter(|_| rule.is_translation_invariant());

    let run = Run { rule, link_loads: traffic.link_loads, progress };
    let tally = match (sample, symmetry) {
        (Some((targets, seed)), _) if rule.samples_by_target() => {
            let chosen: Vec<_> =
                hosts.sample(&mut seed.stream(), targets as usize).copied().collect();
            run.targets(&chosen.chunks(16).map(<[NodeId]>::to_vec).collect::<Vec<_>>())
        }
        (Some((pairs, seed)), _) => run.random_pairs(&hosts, pairs, seed),
        (None, Some((lattice, orbits))) => run.by_symmetry(lattice, orbits),
        (None, _) => run.targets(&rule.batches()),
    }?;
    Ok(if sample.is_some() { tally.into_sample_of(all_pairs) } else { tally.into_loads() })
}

struct Run<'a, R> {
    rule: &'a R,
    link_loads: bool,
    progress: &'a dyn Progress,
}

impl<R: Routing> Run<'_, R> {
    fn targets(&self, batches: &[Vec<NodeId>]) -> Result<Tally, Error> {
        self.sum(batches.len(), |batch, tally| self.rule.route_to(&batches[batch], tally))
    }

    fn random_pairs(&self, hosts: &[NodeId], pairs: u64, seed: Seed) -> Result<Tally, Error> {
        // A piece is large enough to outweigh the tally that it sets up.
        let piece_size = (hosts.len() as u64 / 4).max(1024);
        self.sum(pairs.div_ceil(piece_size) as usize, |piece, tally| {
            let mut random = seed.child(piece as u64).stream();
            for _ in 0..piece_size.min(pairs - piece as u64 * piece_size) {
                let source = random.random_range(0..hosts.len());
                let target = (source + random.random_range(1..hosts.len())) % hosts.len();
                self.rule.walk(hosts[source], hosts[target], tally)?;
            }
            Ok(())
        })
    }

    /// Routes to one target of each orbit. Translating those targets over the whole lattice moves
    /// each node's load over its whole orbit, so every node ends up with its orbit's total.
    fn by_symmetry(&self, lattice: &Lattice, orbits: Orbits) -> Result<Tally, Error> {
        let mut tally = self.targets(&[orbits.representatives(lattice).map(NodeId).collect()])?;
        let orbit_of = |cell: usize| orbits.of(lattice, cell as u32) as usize;
        let mut totals = vec![0.0; orbits.count as usize];
        tally.nodes.iter().enumerate().for_each(|(cell, load)| totals[orbit_of(cell)] += load);
        tally.nodes.iter_mut().enumerate().for_each(|(cell, load)| *load = totals[orbit_of(cell)]);

        // A link's orbit is that of its first end, and its port there. One that reaches halfway
        // round is the same link seen from either end, so there are fewer of them to share the total.
        let network = self.rule.network();
        let orbit_of_link = |link| {
            let [near, _] = network.ends(link);
            (orbit_of(near.index()), network.ports(near).iter().position(|port| port.link == link))
        };
        let mut totals: HashMap<_, (f64, f64)> = HashMap::default();
        for (link, load) in network.links().zip(tally.links.iter().flatten()) {
            let (total, links) = totals.entry(orbit_of_link(link)).or_default();
            (*total, *links) = (*total + load, *links + 1.0);
        }
        for (link, load) in network.links().zip(tally.links.iter_mut().flatten()) {
            let (total, links) = totals[&orbit_of_link(link)];
            *load = total * (f64::from(lattice.cell_count() / orbits.count) / links);
        }
        Ok(tally)
    }

    /// Tallies `pieces` pieces of work and adds them up in a tree whose shape is fixed, since
    /// floating-point sums depend on their order.
    fn sum(
        &self,
        pieces: usize,
        work: impl Fn(usize, &mut Tally) -> Result<(), Error> + Sync,
    ) -> Result<Tally, Error> {
        let task = Task::new(self.progress, pieces);
        let empty = || Tally::new(self.rule.network(), self.link_loads);
        if pieces == 0 {
            return Ok(empty());
        }
        sum_halves(0, pieces, &|piece| {
            let mut tally = empty();
            work(piece, &mut tally)?;
            task.finish_step();
            Ok(tally)
        })
    }
}

fn sum_halves(
    start: usize,
    end: usize,
    piece: &(dyn Fn(usize) -> Result<Tally, Error> + Sync),
) -> Result<Tally, Error> {
    if end - start == 1 {
        return piece(start);
    }
    let middle = start.midpoint(end);
    let (first, second) =
        rayon::join(|| sum_halves(start, middle, piece), || sum_halves(middle, end, piece));
    Ok(first?.merge(second?))
}
