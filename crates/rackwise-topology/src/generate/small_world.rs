//! Tori with random shortcuts.

use rackwise_core::{Progress, Refuse, Seed, Share, Stream, Task};
use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};
use rayon::prelude::*;

use super::grid::grid_builder;
use crate::routing::{Greedy, LookAhead, Routing, Tally};
use crate::{Error, Lattice, LinkSpec, Network, NodeId};

/// The stochastic small world of Demichev, Ilyin, Kryukov and Polyakov: a torus with shortcuts
/// whose far end is a node picked with weight `r^-alpha`, where r is its lattice distance.
///
/// No shortcut is a loop or doubles another link.
///
/// ```
/// use rackwise_topology::generate::{Shortcuts, SmallWorld};
/// use rackwise_topology::{Lattice, Seed};
///
/// let design = SmallWorld::new(Lattice::torus(&[32, 32])?, Shortcuts::Degree(6), 2.0)?;
/// let network = design.instance(Seed(1))?;
/// assert!(network.nodes().all(|node| network.degree(node) == 6));
/// # Ok::<(), rackwise_topology::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct SmallWorld {
    pub(super) lattice: Lattice,
    shortcuts: Shortcuts,
    alpha: f64,
}

/// How many shortcuts a small world gets.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Shortcuts {
    /// Each node starts one with this probability (p).
    Probability(Share),
    /// Every node ends up with exactly this many links, the lattice's own included.
    Degree(u32),
}

/// The instances of an ensemble are compared on this many patches of 32 neighbouring targets.
const PATCHES: usize = 8;
const MAX_ALPHA: f64 = 10.0;
const MAX_SHORTCUTS_AT_A_NODE: u32 = 32;

impl SmallWorld {
    /// Checks a design. `alpha` lies between 0 and 10.
    pub fn new(lattice: Lattice, shortcuts: Shortcuts, alpha: f64) -> Result<Self, Error> {
        if !lattice.wraps() || !(0.0..=MAX_ALPHA).contains(&alpha) {
            return Err(Error::parameters(
                format!("a small world needs a torus, and an alpha from 0 to {MAX_ALPHA}"),
                "write it like small-world:128x128,p=1,alpha=2",
            ));
        }
        if let Shortcuts::Degree(degree) = shortcuts {
            let (cells, least) = (lattice.cell_count(), lattice_degree(&lattice));
            // With few shortcuts among the free pairs, the last ones can always be fitted in.
            let most = least + ((cells - 1 - least) / 4).min(MAX_SHORTCUTS_AT_A_NODE);
            if !(least..=most).contains(&degree) {
                let cause = format!("this torus cannot give every node {degree} links");
                return Err(Error::parameters(
                    cause,
                    format!("use a degree from {least} to {most}"),
                ));
            } else if (degree - least) % 2 == 1 && cells % 2 == 1 {
                return Err(Error::parameters(
                    format!("{cells} nodes of degree {degree} would leave one end of a link loose"),
                    "use an even degree or an even side",
                ));
            }
        }
        Ok(Self { lattice, shortcuts, alpha })
    }

    /// One random network of this design.
    pub fn instance(&self, seed: Seed) -> Result<Network, Error> {
        self.draw(&Reach::new(self), seed)
    }

    /// The best of `instances` random networks: the one with the least mean hops under [`Greedy`]
    /// over one fixed sample of pairs, from all sources to 256 targets.
    pub fn best_of(
        &self,
        instances: usize,
        seed: Seed,
        progress: &dyn Progress,
    ) -> Result<Network, Error> {
        let (reach, task) = (Reach::new(self), Task::new(progress, instances));
        let instance = |number: usize| self.draw(&reach, seed.child(number as u64));
        let first = instance(0)?;
        if instances <= 1 {
            return Ok(first);
        }
        let all = Greedy::new(&first, LookAhead::Two)?.batches().concat();
        let patches: Vec<&[NodeId]> = all.chunks_exact(all.len().min(32)).collect();
        let targets: Vec<NodeId> = patches
            .sample(&mut seed.stream(), PATCHES)
            .flat_map(|patch| patch.iter().copied())
            .collect();
        let mean_hops = |number: usize| {
            let network = instance(number)?;
            let mut tally = Tally::new(&network, false);
            Greedy::new(&network, LookAhead::Two)?.route_to(&targets, &mut tally)?;
            task.finish_step();
            Ok(tally.into_loads().mean_hops().unwrap_or(0.0))
        };
        let scores: Vec<f64> =
            (0..instances).into_par_iter().map(mean_hops).collect::<Result<_, Error>>()?;
        instance((0..instances).min_by(|&a, &b| scores[a].total_cmp(&scores[b])).unwrap_or(0))
    }

    fn draw(&self, reach: &Reach, seed: Seed) -> Result<Network, Error> {
        let cells = self.lattice.cell_count();
        let ends_at_a_node = match self.shortcuts {
            Shortcuts::Probability(_) => 2,
            Shortcuts::Degree(degree) => degree - lattice_degree(&self.lattice),
        };
        let mut builder = grid_builder(&self.lattice, (cells * ends_at_a_node / 2) as usize)?;
        let mut wiring = Wiring {
            reach,
            random: seed.stream(),
            shortcuts: Vec::new(),
            taken: foldhash::HashSet::default(),
        };
        match self.shortcuts {
            Shortcuts::Probability(p) => wiring.start_at_each(p),
            Shortcuts::Degree(_) => wiring.fill_each(ends_at_a_node),
        }
        for [a, b] in wiring.shortcuts {
            builder.link(NodeId(a), NodeId(b), LinkSpec::default())?;
        }
        builder.build()
    }
}

fn lattice_degree(torus: &Lattice) -> u32 {
    torus.sides().iter().map(|side| (side - 1).min(2)).sum()
}

/// The distribution of a shortcut's far end, which on a torus is the same from every cell.
struct Reach<'a> {
    lattice: &'a Lattice,
    /// The weight of a cell at each lattice distance.
    weights: Vec<f64>,
    /// The running total of the weights of all cells, as seen from cell 0.
    totals: Vec<f64>,
}

impl<'a> Reach<'a> {
    fn new(SmallWorld { lattice, alpha, .. }: &'a SmallWorld) -> Self {
        let weight = |r: u32| if r < 2 { 0.0 } else { f64::from(r).powf(-alpha) };
        let weights: Vec<f64> = (0..=lattice.diameter()).map(weight).collect();
        let totals = (0..lattice.cell_count()).scan(0.0, |total, cell| {
            *total += weights[lattice.distance(0, cell) as usize];
            Some(*total)
        });
        Self { lattice, totals: totals.collect(), weights }
    }

    fn weight(&self, a: u32, b: u32) -> f64 {
        self.weights[self.lattice.distance(a, b) as usize]
    }

    fn draw(&self, from: u32, random: &mut Stream) -> Option<u32> {
        let point = random.random::<f64>() * self.totals.last()?;
        let offset = self.totals.partition_point(|&total| total <= point);
        (offset < self.totals.len()).then(|| self.lattice.translate(from, offset as u32))
    }
}

struct Wiring<'a> {
    reach: &'a Reach<'a>,
    random: Stream,
    shortcuts: Vec<[u32; 2]>,
    taken: foldhash::HashSet<[u32; 2]>,
}

fn unordered(a: u32, b: u32) -> [u32; 2] {
    [a.min(b), a.max(b)]
}

impl Wiring<'_> {
    fn start_at_each(&mut self, p: Share) {
        let cells: Vec<u32> = (0..self.reach.lattice.cell_count()).collect();
        for &cell in &cells {
            if self.random.random_bool(p.fraction())
                && let Some(other) = self.partner(cell, &cells, |_| true)
            {
                self.join(cell, other);
            }
        }
    }

    /// Gives every node `ends` shortcut ends, serving the open ends in random order.
    fn fill_each(&mut self, ends: u32) {
        let cells = self.reach.lattice.cell_count();
        let mut missing = vec![ends; cells as usize];
        let mut hungry: Vec<u32> = (0..cells).collect();
        let mut queue: Vec<u32> = (0..cells * ends).map(|end| end / ends).collect();
        queue.shuffle(&mut self.random);
        while let Some(cell) = queue.pop() {
            if missing[cell as usize] == 0 {
                continue;
            } else if queue.len() < hungry.len() / 2 {
                hungry.retain(|&other| missing[other as usize] > 0);
            }
            missing[cell as usize] -= 1;
            if let Some(other) = self.partner(cell, &hungry, |other| missing[other as usize] > 0) {
                missing[other as usize] -= 1;
                self.join(cell, other);
            } else {
                let robbed = self.take_over(cell);
                missing[robbed as usize] += 1;
                queue.push(robbed);
                hungry.retain(|&other| other != robbed);
                hungry.push(robbed);
            }
        }
    }

    /// A far end for `cell` among the `candidates` that are `willing`, drawn by weight.
    fn partner(
        &mut self,
        cell: u32,
        candidates: &[u32],
        willing: impl Fn(u32) -> bool,
    ) -> Option<u32> {
        let (reach, taken) = (self.reach, &self.taken);
        let fits = |other: u32| willing(other) && !taken.contains(&unordered(cell, other));
        // Drawing again until one fits is quick while many do; listing them is, once few do.
        let redraws = (0..candidates.len() / 4).map_while(|_| reach.draw(cell, &mut self.random));
        redraws.into_iter().find(|&other| fits(other)).or_else(|| {
            let fitting: Vec<u32> =
                candidates.iter().copied().filter(|&other| fits(other)).collect();
            fitting
                .choose_weighted(&mut self.random, |&other| reach.weight(cell, other))
                .ok()
                .copied()
        })
    }

    /// Moves one end of a random shortcut to `cell`, and returns the node that lost it.
    fn take_over(&mut self, cell: u32) -> u32 {
        loop {
            let index = self.random.random_range(0..self.shortcuts.len());
            let mut ends = self.shortcuts[index];
            ends.shuffle(&mut self.random);
            let [kept, robbed] = ends;
            if self.reach.weight(cell, kept) > 0.0 && !self.taken.contains(&unordered(cell, kept)) {
                self.shortcuts.swap_remove(index);
                self.taken.remove(&unordered(kept, robbed));
                self.join(cell, kept);
                return robbed;
            }
        }
    }

    fn join(&mut self, a: u32, b: u32) {
        self.shortcuts.push([a, b]);
        self.taken.insert(unordered(a, b));
    }
}
