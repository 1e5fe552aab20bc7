//! The study's report.

use rackwise_allocation::Run;
use rackwise_core::stats::Estimate;

use super::{Allocate, AllocateOutcome, Case, chart, tables};
use crate::report::{Axis, Block, Finding, Plot, Series, Stroke, Tone};
use crate::study::name_of;
use crate::table::words::{counted, duration, percent, rounded};

const METHOD: &str = "All policies get the same jobs. Response time runs from a job's arrival until its last process ends, and wait until its first starts. \
    Slowdown is response time over run time, where a very short job counts as a tenth of the mean, or 10 s if that is less. \
    Fairness is Jain's index of each owner's response time for a unit of work. Intervals are 95%, from 20 batches of jobs after the warm-up.";
const BINS: usize = 150;

pub(super) fn blocks(study: &Allocate, outcome: &AllocateOutcome) -> Vec<Block> {
    let last = outcome.cases.last().and_then(|case| case.load);
    let mut shown: Vec<&Case> = outcome.cases.iter().filter(|case| case.load == last).collect();
    let mut plots = Vec::new();
    if outcome.over_load().len() > shown.len() {
        let seconds = || Axis::new("Seconds").log();
        plots.push(over_load(outcome.over_load(), "Mean response time", seconds(), |run| {
            Some(run.response?.mean)
        }));
        plots.push(over_load(
            outcome.over_load(),
            "Mean slowdown",
            Axis::new("Response time / run time").log(),
            |run| Some(run.slowdown?.mean),
        ));
        let messages = |run: &Run| Estimate::of(&[run.messages as f64 / run.jobs as f64]);
        plots.push(over_load(
            outcome.over_load(),
            "Messages",
            Axis::new("For each job").starting_at_zero(),
            messages,
        ));
    }
    if study.trace.is_some() {
        plots.push(waiting_plot(outcome, &shown));
    }
    shown.sort_by(|a, b| response(a).total_cmp(&response(b)));

    let mut blocks = vec![Block::Findings(findings(outcome, &shown)), Block::Plots(plots)];
    // The best and the worst are enough to see the difference.
    let charted = shown.first().into_iter().chain(shown.last().filter(|_| shown.len() > 1));
    blocks.extend(charted.map(|case| Block::Gantt(chart::gantt(outcome, case))));
    blocks.extend([
        Block::heading("Summary"),
        Block::Table(tables::summary(study, &outcome.cases)),
        Block::heading("The policies"),
        Block::Table(tables::taxonomy(outcome)),
        Block::heading("Method"),
        Block::text(METHOD),
    ]);
    blocks
}

/// A figure against the load, with a line for each policy.
pub fn over_load(
    cases: &[Case],
    title: &str,
    axis: Axis,
    figure: fn(&Run) -> Option<Estimate>,
) -> Plot {
    let line = |first: &Case| {
        let points = cases
            .iter()
            .filter(|case| case.policy == first.policy)
            .filter_map(|case| case.load.zip(figure(&case.run)));
        Series::estimates(name_of(&first.policy), points)
    };
    Plot::lines(
        title,
        Axis::new("Offered load"),
        axis,
        cases.iter().filter(|case| case.load == cases[0].load).map(line).collect(),
    )
}

fn response(case: &Case) -> f64 {
    case.run.response.map_or(f64::INFINITY, |it| it.mean.value)
}

fn findings(outcome: &AllocateOutcome, ranked: &[&Case]) -> Vec<Finding> {
    let (Some(best), Some(worst)) = (ranked.first(), ranked.last()) else { return Vec::new() };
    let time = |seconds: f64| duration(format!("{seconds:.2e}").parse().unwrap_or(seconds));
    let wait = |case: &Case| time(case.run.wait.map_or(0.0, |it| it.mean.value));
    let mut findings = vec![Tone::Good.says(format!(
        "For {} on {}{}, {} gives a mean response time of {}, of which {} is waiting to start.",
        counted(best.run.jobs, "job"),
        counted(outcome.workload.cluster.size(), "host"),
        best.load.map(|load| format!(" at {} load", percent(load))).unwrap_or_default(),
        name_of(&best.policy),
        time(response(best)),
        wait(best),
    ))];
    if response(worst) > response(best) {
        findings.push(Tone::Plain.says(format!(
            "That is the best of those compared. Under {}, the worst, jobs take {} times as long and wait {}.",
            name_of(&worst.policy),
            rounded(response(worst) / response(best), 3),
            wait(worst),
        )));
    }
    findings
}

/// The mean number of waiting jobs over the whole trace.
fn waiting_plot(outcome: &AllocateOutcome, cases: &[&Case]) -> Plot {
    let end = cases.iter().map(|case| case.run.makespan).fold(f64::MIN_POSITIVE, f64::max);
    let (per_unit, label) =
        if end > 3.0 * 86_400.0 { (86_400.0, "Time (days)") } else { (1.0, "Time (s)") };
    let line = |case: &&Case| {
        // Each bin's own part of the waits, and the change in the number of jobs that wait all through it.
        let mut bins = [(0.0, 0.0); BINS + 1];
        for (place, times) in case.run.times.iter().enumerate() {
            for (time, sign) in
                [(outcome.workload.arrival(case.load, place), 1.0), (times.start, -1.0)]
            {
                let at = (time / end * BINS as f64).min(BINS as f64);
                bins[at as usize] =
                    (bins[at as usize].0 - sign * at.fract(), bins[at as usize].1 + sign);
            }
        }
        let means = bins.iter().take(BINS).scan(0.0, |waiting, (part, change)| {
            *waiting += change;
            Some(f64::max(*waiting + part, 0.0))
        });
        let times = (0..BINS).map(|bin| (bin as f64 + 0.5) * end / BINS as f64 / per_unit);
        Series::exact(name_of(&case.policy), times.zip(means)).drawn(Stroke::Line)
    };
    Plot::lines(
        "The queue over the whole trace",
        Axis::new(label),
        Axis::new("Waiting jobs").starting_at_zero(),
        cases.iter().map(line).collect(),
    )
}
