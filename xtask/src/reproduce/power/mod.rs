//! Enokido on choosing peers for replicated processes with the least energy.

mod claims;
mod figures;
mod hedged;

use anyhow::Result;
use rackwise::core::Number;
use rackwise::core::stats::Estimate;
use rackwise::studies::Energy;
use rackwise::studies::energy::{EnergyOutcome, EnergyPolicy, Figures};

use super::{Chapter, Lab};

const SOURCE: &str = "Tomoya Enokido, Energy-Efficient Server Selection Algorithms for Redundantly Performing Application Processes in Peer-to-Peer (P2P) Systems, final report of KAKENHI grant 25330118, 2016.";
/// The loads besides each scenario's own, to show where a claim stops holding.
const LONG_JOB_LOADS: [f64; 4] = [0.02, 0.1, 0.15, 0.3];
const SHORT_JOB_LOADS: [f64; 3] = [0.03, 0.1, 0.3];
/// The mean seconds of a job, against a round trip of 0.02.
const JOB_LENGTHS: [f64; 7] = [0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 1.0];

/// A run with what sets it apart, as part of a sentence.
struct Setting {
    name: String,
    outcome: EnergyOutcome,
}

struct Results {
    /// The first of each is the scenario as it is stored, which the figures show.
    long_jobs: Vec<Setting>,
    short_jobs: Vec<Setting>,
    /// For each of the [`JOB_LENGTHS`]: with stale probes, and with perfect ones.
    probes: Vec<[EnergyOutcome; 2]>,
}

impl Results {
    fn with_jobs_of(&self, length: f64) -> &[EnergyOutcome; 2] {
        &self.probes[JOB_LENGTHS.partition_point(|&other| other < length)]
    }
}

pub(super) fn reproduce(lab: &Lab) -> Result<Chapter> {
    let deepen = |study: &mut Energy| study.trials = study.trials.map(|trials| 20 * trials);
    let setting = |(study, outcome): (Energy, EnergyOutcome)| {
        let peers = if study.cores.is_some() { " on similar two-core peers" } else { "" };
        Setting {
            name: format!("at load {}{peers}", study.load.map_or(0.0, Number::value)),
            outcome,
        }
    };
    let stored = |name| lab.run_with_settings(name, deepen).map(setting);

    let mut long_jobs = vec![stored("long-jobs")?];
    let variants = LONG_JOB_LOADS.map(|load| (load, false)).into_iter().chain([(0.15, true)]);
    let others = lab.vary("long-jobs", variants, |study: &mut Energy, (load, similar)| {
        study.load = Number::new(load).ok();
        if similar {
            [study.speed, study.idle, study.extra] =
                ["0.9-1.1", "95-115", "50-70"].map(|it| it.parse().ok());
            study.cores = Some(2);
        }
    })?;
    long_jobs.extend(others.into_iter().map(setting));

    let mut short_jobs = vec![stored("short-jobs")?];
    let others = lab.vary("short-jobs", SHORT_JOB_LOADS, |study: &mut Energy, load| {
        (study.load, study.count) = (Number::new(load).ok(), Some(3000));
    })?;
    short_jobs.extend(others.into_iter().map(setting));

    let with_probes = |perfect| {
        lab.vary("stale-probes", JOB_LENGTHS, |study: &mut Energy, length| {
            study.work = format!("{}-{}", 0.5 * length, 1.5 * length).parse().ok();
            study.perfect_probes = perfect;
        })
    };
    let probes = with_probes(false)?
        .into_iter()
        .zip(with_probes(true)?)
        .map(|(stale, perfect)| [stale.1, perfect.1])
        .collect();

    let results = Results { long_jobs, short_jobs, probes };
    let mut body = figures::blocks(&results);
    body.extend(hedged::blocks(lab)?);
    Ok(Chapter { source: SOURCE, claims: claims::all(&results), body })
}

/// A policy's trials with so many replicas.
fn trials(outcome: &EnergyOutcome, policy: EnergyPolicy, replicas: usize) -> &[Figures] {
    outcome.case(policy, replicas).map_or(&[], |case| &case.trials)
}

/// The mean ratio of a figure between two runs of the same trials.
fn ratio(above: &[Figures], below: &[Figures], figure: fn(&Figures) -> f64) -> Estimate {
    ratio_of(above, below, |a, b| figure(a) / figure(b))
}

fn ratio_of(
    above: &[Figures],
    below: &[Figures],
    divide: impl Fn(&Figures, &Figures) -> f64,
) -> Estimate {
    let ratios: Vec<f64> = above.iter().zip(below).map(|(a, b)| divide(a, b)).collect();
    Estimate::of(&ratios).unwrap_or(Estimate { value: f64::NAN, margin: None })
}

fn active(figures: &Figures) -> f64 {
    figures.usage.active
}

fn response(figures: &Figures) -> f64 {
    figures.response.map_or(f64::NAN, |it| it.mean)
}

/// The mean response time without the 20 ms of each round trip, of which stale probes need a second.
fn time_on_peers(figures: &Figures, trips: f64) -> f64 {
    response(figures) - 0.02 * trips
}

/// What stale probes multiply RPCLB's time on the peers and its energy above idle by.
fn cost_of_staleness(runs: &[EnergyOutcome; 2]) -> [Estimate; 2] {
    let [stale, perfect] = runs.each_ref().map(|it| trials(it, EnergyPolicy::Rpclb, 2));
    [
        ratio_of(stale, perfect, |a, b| time_on_peers(a, 2.0) / time_on_peers(b, 1.0)),
        ratio(stale, perfect, active),
    ]
}
