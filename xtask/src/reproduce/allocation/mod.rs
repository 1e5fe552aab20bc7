//! Marzolla's lecture slides on allocating processors in distributed systems.

mod costs;
mod examples;
mod policies;
mod traffic;

use anyhow::Result;
use rackwise::core::stats::Estimate;
use rackwise::report::{Block, Plot};
use rackwise::studies::allocate::{AllocationPolicy, Case};
use rackwise::table::words::rounded;

use super::claim::Claim;
use super::{Chapter, Lab};

const SOURCE: &str =
    "Moreno Marzolla, Allocazione dei Processori nei Sistemi Distribuiti, lecture slides.";
const OURS: &str = "our own parameters, with Poisson arrivals and exponential work of mean 1 s.";

/// What one experiment adds to the chapter.
type Finding = (Vec<Claim>, Vec<Plot>);

pub(super) fn reproduce(lab: &Lab) -> Result<Chapter> {
    let (mut claims, mut plots) = (examples::claims(lab)?, Vec::new());
    let experiments = [
        traffic::nine_processes,
        traffic::phases,
        policies::over_load,
        costs::probing,
        policies::up_down,
        costs::hierarchy,
        policies::coscheduling,
        costs::affinity,
        policies::orphans,
    ];
    for experiment in experiments {
        let (more_claims, more_plots) = experiment(lab)?;
        claims.extend(more_claims);
        plots.extend(more_plots);
    }
    let intro = "The slides have worked examples and arguments, but no experiments. Each example is computed, and each argument is put to the engine \
                 with parameters of our own, over a range of the one that matters. Bands are 95% intervals.";
    Ok(Chapter { source: SOURCE, claims, body: vec![Block::text(intro), Block::Plots(plots)] })
}

/// The mean response time of a policy's first case.
fn response(cases: &[Case], policy: AllocationPolicy) -> Estimate {
    let found = cases.iter().find(|case| case.policy == policy).and_then(|case| case.run.response);
    found.map_or(Estimate { value: f64::NAN, margin: None }, |it| it.mean)
}

/// Whether one response time is below another by more than their intervals.
fn is_faster(
    setting: &str,
    (name, time): (&str, Estimate),
    (other, other_time): (&str, Estimate),
) -> (bool, String) {
    let [a, b] = [time, other_time].map(|it| rounded(it.value, 3));
    (
        time.high() < other_time.low(),
        format!(
            "{setting}, {name} should be clearly faster than {other}; jobs take {a} s and {b} s"
        ),
    )
}
