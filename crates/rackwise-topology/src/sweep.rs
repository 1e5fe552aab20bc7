//! The same measurement at several failed shares, in many trials.

use rackwise_core::stats::Estimate;
use rackwise_core::{Progress, Seed, Share, Task};
use rayon::prelude::*;

use crate::{Element, Error, FailureOrder, Network};

/// A plan for damaging a network more and more.
///
/// ```
/// use rackwise_topology::{Element, Lattice, Pick, Seed, Silent, Sweep, distances, generate};
///
/// let torus = generate::grid(Lattice::torus(&[16, 16])?)?;
/// let sweep = Sweep {
///     shares: vec!["0%".parse()?, "20%".parse()?],
///     pick: Pick::Random(Element::Links),
///     trials: 10,
///     seed: Seed(1),
/// };
/// let points = sweep.run(&torus, |left, _, progress| Ok(distances(left, progress)), &Silent)?;
/// let [intact, damaged] = [0, 1].map(|i| points[i].estimate(|found| found.mean()).unwrap());
/// assert!(damaged.low() > intact.value);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Sweep {
    /// The shares of parts that fail.
    pub shares: Vec<Share>,
    /// Which parts those are.
    pub pick: Pick,
    /// Trials at each share. A share that leaves nothing to chance gets one.
    pub trials: usize,
    /// A trial's failures depend on this, its share and its number, and on nothing else.
    pub seed: Seed,
}

/// How a sweep picks the parts that fail.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Pick {
    /// Afresh for each trial.
    Random(Element),
    /// From the front of a fixed order, such as [`FailureOrder::by_load`].
    First(FailureOrder),
}

/// One trial of a sweep.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Trial {
    /// Its place among the trials at its share, from 0.
    pub number: usize,
    /// For whatever the measurement leaves to chance.
    pub seed: Seed,
}

/// The results of all trials at one share.
#[derive(Debug, Clone, PartialEq)]
pub struct SweepPoint<T> {
    /// The share of parts that failed.
    pub share: Share,
    /// What was measured in each trial.
    pub trials: Vec<T>,
}

impl<T> SweepPoint<T> {
    /// The mean of a figure over the trials that have it, with its 95% confidence interval.
    pub fn estimate(&self, figure: impl Fn(&T) -> Option<f64>) -> Option<Estimate> {
        Estimate::of(&self.trials.iter().filter_map(figure).collect::<Vec<_>>())
    }
}

impl Sweep {
    /// Calls `measure` with each trial's damaged network, on all threads.
    pub fn run<T: Send>(
        &self,
        network: &Network,
        measure: impl Fn(&Network, Trial, &dyn Progress) -> Result<T, Error> + Sync,
        progress: &dyn Progress,
    ) -> Result<Vec<SweepPoint<T>>, Error> {
        let task = Task::new(progress, self.shares.iter().map(|&s| self.trials_at(s)).sum());
        let point = |&share: &Share| {
            let trial = |number| {
                let seed = self.seed_of(share, number).child(0);
                measure(&self.damage(network, share, number), Trial { number, seed }, &task.step())
            };
            let results: Vec<_> = (0..self.trials_at(share)).into_par_iter().map(trial).collect();
            Ok(SweepPoint { share, trials: results.into_iter().collect::<Result<_, _>>()? })
        };
        self.shares.par_iter().map(point).collect::<Vec<_>>().into_iter().collect()
    }

    /// The network of one trial, counted from 0.
    pub fn damage(&self, network: &Network, share: Share, trial: usize) -> Network {
        match &self.pick {
            _ if share == Share::NONE => network.clone(),
            Pick::First(order) => network.without(&order.first(share)),
            Pick::Random(element) => {
                let order = FailureOrder::random(network, *element, self.seed_of(share, trial));
                network.without(&order.first(share))
            }
        }
    }

    /// The number of trials that [`run`](Self::run) makes at a share.
    fn trials_at(&self, share: Share) -> usize {
        let certain = share == Share::NONE || share == Share::ALL;
        if certain || matches!(self.pick, Pick::First(_)) { 1 } else { self.trials }
    }

    fn seed_of(&self, share: Share, trial: usize) -> Seed {
        // Inverted, no share meets the first children, which a small world draws on.
        self.seed.child(!share.fraction().to_bits()).child(trial as u64)
    }
}
