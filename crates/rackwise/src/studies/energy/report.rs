//! The study's report.

use super::{Case, Energy, EnergyOutcome, EnergyPolicy, Figures, tables};
use crate::report::{Axis, Block, Finding, Plot, Series, Stroke, Tone};
use crate::study::name_of;
use crate::table::words::{counted, energy, percent, rounded};

const METHOD: &str = "Energy is integrated exactly between events, from time 0 to one horizon for all policies. \
    Energy above idle is what a host draws beyond its idle watts; it is the part that a policy can change, unless hosts sleep. \
    Processes on a host share its cores equally. A response time runs from a task's arrival to its first answer, \
    and time growth compares the sum of those with each task alone on the fastest host.";

pub(super) fn blocks(study: &Energy, outcome: &EnergyOutcome) -> Vec<Block> {
    let most = outcome.cases.iter().map(|case| case.replicas).max().unwrap_or(1);
    let shown: Vec<&Case> = outcome.cases.iter().filter(|case| case.replicas == most).collect();
    let with = format!("With {}", counted(most, "replica"));
    let caption = if study.trials > Some(1) {
        format!("{with}, in the first trial.")
    } else {
        format!("{with}.")
    };

    let mut plots = Vec::new();
    let (active, response) = ("Energy above idle", "Mean response time");
    if shown.len() < outcome.cases.len() {
        plots.push(over_replicas(outcome, active, Axis::new("Joules").starting_at_zero(), |it| {
            Some(it.usage.active)
        }));
        plots.push(over_replicas(
            outcome,
            response,
            Axis::new("Seconds").starting_at_zero(),
            |it| Some(it.response?.mean),
        ));
    } else if shown.len() > 1 {
        let bars = |title, unit, figure: fn(&Figures) -> Option<f64>| {
            let bar = |case: &&Case| {
                (name_of(&case.policy), case.mean(figure).map_or(0.0, |it| it.value))
            };
            Plot::bars(title, "Policy", Axis::new(unit), shown.iter().map(bar).collect())
        };
        plots.push(bars(active, "Joules", |it| Some(it.usage.active)));
        plots.push(bars(response, "Seconds", |it| Some(it.response?.mean)));
    }
    plots.extend(
        [power_plot(&shown), response_plot(outcome, &shown)].map(|plot| plot.captioned(&caption)),
    );
    vec![
        Block::Findings(findings(study, outcome, &shown, &with)),
        Block::Plots(plots),
        Block::heading("Summary"),
        Block::Table(tables::summary(study, outcome)),
        Block::Details("Each host".to_owned(), vec![Block::Table(tables::hosts(study, outcome))]),
        Block::heading("Method"),
        Block::text(METHOD),
    ]
}

/// A figure against the number of replicas, with a line for each policy.
pub fn over_replicas(
    outcome: &EnergyOutcome,
    title: &str,
    axis: Axis,
    figure: fn(&Figures) -> Option<f64>,
) -> Plot {
    let first = outcome.cases.first().map(|case| case.replicas);
    let policies =
        outcome.cases.iter().filter(|case| Some(case.replicas) == first).map(|case| case.policy);
    let line = |policy: EnergyPolicy| {
        let cases = outcome.cases.iter().filter(|case| case.policy == policy);
        Series::estimates(
            name_of(&policy),
            cases.filter_map(|case| Some((case.replicas as f64, case.mean(figure)?))),
        )
    };
    Plot::lines(title, Axis::count("Replicas"), axis, policies.map(line).collect())
}

fn findings(study: &Energy, outcome: &EnergyOutcome, cases: &[&Case], with: &str) -> Vec<Finding> {
    let mean =
        |case: &Case, figure: fn(&Figures) -> f64| case.mean(figure).map_or(0.0, |it| it.value);
    let by_energy = |a: &&&Case, b: &&&Case| {
        mean(a, |it| it.usage.joules).total_cmp(&mean(b, |it| it.usage.joules))
    };
    let (Some(best), Some(worst)) =
        (cases.iter().min_by(by_energy), cases.iter().max_by(by_energy))
    else {
        return Vec::new();
    };
    let (total, active) = (mean(best, |it| it.usage.joules), mean(best, |it| it.usage.active));
    let mut findings = vec![Tone::Plain.says(format!(
        "{with} of {} on {}, {} uses {}{} in {} s, of which {} is above idle.",
        counted(outcome.tasks.len(), "task"),
        counted(outcome.hosts.len(), "host"),
        name_of(&best.policy),
        if cases.len() > 1 { "the least: " } else { "" },
        energy(total),
        rounded(mean(best, |it| it.horizon), 3),
        energy(active),
    ))];
    if total < mean(worst, |it| it.usage.joules) {
        let above_idle = match study.sleep_after {
            None => format!(
                ", and {} of the energy above idle",
                percent(1.0 - active / mean(worst, |it| it.usage.active))
            ),
            Some(_) => String::new(),
        };
        findings.push(Tone::Good.says(format!(
            "Against {}, which uses the most, that saves {} of all energy{above_idle}.",
            name_of(&worst.policy),
            percent(1.0 - total / mean(worst, |it| it.usage.joules)),
        )));
    }
    let mut warn = |what: &str, figure: fn(&Figures) -> f64| {
        let counts = cases
            .iter()
            .map(|case| (name_of(&case.policy), mean(case, figure)))
            .filter(|it| it.1 > 0.0);
        let counts: Vec<_> =
            counts.map(|(policy, count)| format!("{policy} {}", rounded(count, 3))).collect();
        findings.extend(
            (!counts.is_empty())
                .then(|| Tone::Warning.says(format!("{what}: {}.", counts.join(", ")))),
        );
    };
    warn("Tasks that miss their deadline", |it| it.missed as f64);
    warn("Tasks that lose all their replicas, and so use less energy", |it| it.unfinished as f64);
    findings
}

fn power_plot(cases: &[&Case]) -> Plot {
    let line = |case: &&Case| {
        let steps = case.detail.energy.timeline.iter();
        let points = steps.flat_map(|it| [(it.start, it.watts), (it.end, it.watts)]);
        Series::exact(name_of(&case.policy), points).drawn(Stroke::Line)
    };
    Plot::lines(
        "The cluster's draw",
        Axis::new("Time (s)"),
        Axis::new("Watts"),
        cases.iter().map(line).collect(),
    )
}

fn response_plot(outcome: &EnergyOutcome, cases: &[&Case]) -> Plot {
    let line = |case: &&Case| {
        let answers = outcome.tasks.iter().zip(&case.detail.finishes);
        let times = answers.filter_map(|(task, finish)| Some(finish.as_ref()?.time - task.arrival));
        Series::cumulative(name_of(&case.policy), times.collect())
    };
    Plot::lines(
        "Response times",
        Axis::new("Seconds").log(),
        Axis::share("Tasks with at most this"),
        cases.iter().map(line).collect(),
    )
}
