//! The slides on the fault tolerance of small-world interconnects.

mod claims;
mod figures;

use anyhow::{Context, Result};
use rackwise::core::stats::Estimate;
use rackwise::studies::Topology;
use rackwise::studies::topology::{Figure, NetworkOutcome};

use super::{Chapter, Lab};

const SOURCE: &str = "A. Demichev, V. Ilyin, A. Kryukov and S. Polyakov, slides in Russian on the fault tolerance of \
                      communication networks with small-world properties, National Supercomputing Forum, 2013.";

/// The results of all scenarios, with short labels.
struct Results {
    /// The iBT, then the small worlds with alpha 2 and alpha 1.
    decay: [NetworkOutcome; 3],
    torus: NetworkOutcome,
    /// The iBT, the small world, and the small world of fixed degree.
    cascades: [NetworkOutcome; 3],
    /// The iBT with hop limits of 128 and 256, then under `greedy`.
    other_rules: [NetworkOutcome; 3],
    /// Small worlds of many p and alpha, labelled with their generators.
    parameters: Vec<NetworkOutcome>,
    /// Networks of many sizes, labelled with their generators.
    growth: Vec<NetworkOutcome>,
}

pub(super) fn reproduce(lab: &Lab) -> Result<Chapter> {
    let [torus] = labelled(lab, "torus", 3, ["torus"])?;
    let [limit_128] = labelled(lab, "hop-limit-128", 20, ["iBT, hop limit 128"])?;
    let [limit_256] = labelled(lab, "hop-limit-256", 20, ["iBT, hop limit 256"])?;
    let [greedy] = labelled(lab, "greedy", 20, ["iBT, greedy with detours"])?;
    let results = Results {
        decay: labelled(lab, "decay", 20, ["iBT", "small world, alpha 2", "small world, alpha 1"])?,
        torus,
        cascades: labelled(
            lab,
            "cascades",
            5,
            ["iBT", "small world, alpha 2", "small world, degree 6"],
        )?,
        other_rules: [limit_128, limit_256, greedy],
        parameters: lab.run("parameters", |study: &mut Topology| study.pairs = None)?,
        growth: lab.run("growth", |_: &mut Topology| {})?,
    };
    Ok(Chapter { source: SOURCE, claims: claims::all(&results), body: figures::all(&results) })
}

/// Runs a sweep, with `full_trials` trials and whole cascades under `--full`, and gives its networks these labels.
fn labelled<const N: usize>(
    lab: &Lab,
    name: &str,
    full_trials: usize,
    labels: [&str; N],
) -> Result<[NetworkOutcome; N]> {
    let mut outcomes = lab.run(name, |study: &mut Topology| {
        (study.trials, study.cascade_rounds) = (Some(full_trials), None)
    })?;
    outcomes
        .iter_mut()
        .zip(labels)
        .for_each(|(outcome, label)| label.clone_into(&mut outcome.label));
    outcomes.try_into().ok().with_context(|| format!("{name}.toml should have {N} networks"))
}

/// A figure's estimate with `percent` of the nodes failed. If the scenario lacks that share it is
/// not a number, and so passes no check.
fn estimate(of: &NetworkOutcome, figure: Figure, percent: u32) -> Estimate {
    let found = of
        .curve(figure)
        .into_iter()
        .find(|(share, _)| (share * 100.0).round() == f64::from(percent));
    found.map_or(Estimate { value: f64::NAN, margin: None }, |(_, estimate)| estimate)
}

fn at(of: &NetworkOutcome, figure: Figure, percent: u32) -> f64 {
    estimate(of, figure, percent).value
}

/// The value of `key` in the generator that labels a network.
fn parameter(of: &NetworkOutcome, key: &str) -> f64 {
    let value = of.label.split(',').find_map(|field| field.strip_prefix(key)?.strip_prefix('='));
    value.and_then(|value| value.parse().ok()).unwrap_or(f64::NAN)
}

impl Results {
    /// Nodes and mean distance for each kind of network, with the best iBT of each size.
    fn growth_curves(&self) -> [(&'static str, Vec<(f64, f64)>); 4] {
        let kinds = [
            ("iBT, best lengths", "ibt:"),
            ("small world, alpha 2", "alpha=2"),
            ("small world, alpha 1", "alpha=1"),
            ("torus", "torus:"),
        ];
        kinds.map(|(name, mark)| {
            let of_kind = self.growth.iter().filter(|of| of.label.contains(mark));
            let mut points: Vec<_> = of_kind
                .map(|of| (at(of, Figure::Hosts, 0), at(of, Figure::MeanDistance, 0)))
                .collect();
            points.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
            points.dedup_by_key(|point| point.0);
            (name, points)
        })
    }

    /// The load above which a node fails in a cascade.
    fn capacity(&self) -> f64 {
        self.cascades[0].capacity.unwrap_or(f64::NAN)
    }
}
