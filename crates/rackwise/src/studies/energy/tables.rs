//! The study's tables.

use rackwise_core::stats::Estimate;

use super::{Case, Energy, EnergyOutcome, Figures};
use crate::study::{name_of, no_such_table};
use crate::table::{Table, TableBuilder};
use crate::{Error, Study};

pub(super) fn by_name(study: &Energy, outcome: &EnergyOutcome, name: &str) -> Result<Table, Error> {
    Ok(match name {
        "summary" => summary(study, outcome),
        "tasks" => tasks(outcome),
        "hosts" => hosts(study, outcome),
        "timeline" => timeline(outcome),
        "trials" => {
            let rows = rows(outcome, |case| case.trials.chunks(1).zip(1..));
            let keyed =
                by_case(&rows, true).column("trial", |(_, (_, trial)): &(_, (_, usize))| *trial);
            with_figures(study, keyed, |(_, (figures, _))| figures)
        }
        "bound" => by_case(&rows(outcome, |_| [()]), true)
            .column("active_energy_j", |(case, ())| case.mean(|it| it.usage.active))
            .column("bound_j", |(case, ())| case.mean(|it| it.bound))
            .column("ratio", |(case, ())| {
                case.mean(|it| Some(it.usage.active / it.bound.filter(|&bound| bound > 0.0)?))
            })
            .finish(),
        _ => return Err(no_such_table(Energy::TABLES, name)),
    })
}

fn rows<'a, I: IntoIterator>(
    outcome: &'a EnergyOutcome,
    of: impl Fn(&'a Case) -> I,
) -> Vec<(&'a Case, I::Item)> {
    outcome.cases.iter().flat_map(|case| of(case).into_iter().map(move |row| (case, row))).collect()
}

fn by_case<'a, R>(rows: &'a [(&'a Case, R)], wanted: bool) -> TableBuilder<'a, (&'a Case, R)> {
    Table::of(rows).column_if(wanted, "policy", |(case, _)| name_of(&case.policy)).column_if(
        wanted,
        "replicas",
        |(case, _)| case.replicas,
    )
}

pub(super) fn summary(study: &Energy, outcome: &EnergyOutcome) -> Table {
    with_figures(study, by_case(&rows(outcome, |_| [()]), true), |(case, ())| &case.trials)
}

fn with_figures<'a, R>(
    study: &Energy,
    table: TableBuilder<'a, R>,
    trials: impl Fn(&'a R) -> &'a [Figures] + Copy,
) -> Table {
    let mean = |figure: fn(&Figures) -> Option<f64>| {
        move |row| Estimate::of(&trials(row).iter().filter_map(figure).collect::<Vec<_>>())
    };
    table
        .keys_so_far()
        .column("energy_j", mean(|it| Some(it.usage.joules)))
        .column("active_energy_j", mean(|it| Some(it.usage.active)))
        .column_if(study.price.is_some(), "cost", mean(|it| Some(it.usage.cost)))
        .column_if(study.carbon.is_some(), "emissions_kg", mean(|it| Some(it.usage.emissions)))
        .column("mean_response_s", mean(|it| Some(it.response?.mean)))
        .column("missed_deadlines", mean(|it| Some(it.missed as f64)))
        .column("unfinished", mean(|it| Some(it.unfinished as f64)))
        .column("messages", mean(|it| Some(it.messages as f64)))
        .column("median_response_s", mean(|it| Some(it.response?.median)))
        .column("p99_response_s", mean(|it| Some(it.response?.p99)))
        .column("time_growth_share", mean(|it| it.time_growth))
        .column("wasted_work", mean(|it| Some(it.wasted_work)))
        .column("makespan_s", mean(|it| Some(it.makespan)))
        .column("horizon_s", mean(|it| Some(it.horizon)))
        .finish()
}

fn tasks(outcome: &EnergyOutcome) -> Table {
    let has_deadlines = outcome.tasks.iter().any(|task| task.deadline.is_finite());
    by_case(
        &rows(outcome, |case| outcome.tasks.iter().zip(&case.detail.finishes)),
        outcome.cases.len() > 1,
    )
    .column("arrival_s", |(_, (task, _))| task.arrival)
    .column("work", |(_, (task, _))| task.work)
    .column_if(has_deadlines, "deadline_s", |(_, (task, _))| task.deadline)
    .column("host", |(_, (_, finish))| {
        finish.map(|it| outcome.hosts[it.host as usize].name.as_str())
    })
    .column("finish_s", |(_, (_, finish))| finish.map(|it| it.time))
    .column("response_s", |(_, (task, finish))| finish.map(|it| it.time - task.arrival))
    .column_if(has_deadlines, "missed", |(_, (task, finish))| {
        task.is_missed(finish.map(|it| it.time))
    })
    .finish()
}

pub(super) fn hosts(study: &Energy, outcome: &EnergyOutcome) -> Table {
    by_case(
        &rows(outcome, |case| outcome.hosts.iter().zip(&case.detail.energy.hosts)),
        outcome.cases.len() > 1,
    )
    .column("name", |(_, (host, _))| host.name.as_str())
    .keys_so_far()
    .column("energy_j", |(_, (_, usage))| usage.joules)
    .column("active_energy_j", |(_, (_, usage))| usage.active)
    .column_if(study.price.is_some(), "cost", |(_, (_, usage))| usage.cost)
    .column_if(study.carbon.is_some(), "emissions_kg", |(_, (_, usage))| usage.emissions)
    .column("busy_share", |(case, (_, usage))| usage.busy_time / case.detail.energy.horizon)
    .column("started", |(_, (_, usage))| usage.replicas)
    .column("work", |(_, (_, usage))| usage.work)
    .column_if(study.sleep_after.is_some(), "wakings", |(_, (_, usage))| usage.wakings)
    .finish()
}

fn timeline(outcome: &EnergyOutcome) -> Table {
    by_case(&rows(outcome, |case| &case.detail.energy.timeline), outcome.cases.len() > 1)
        .column("start_s", |(_, interval)| interval.start)
        .column("end_s", |(_, interval)| interval.end)
        .column("power_w", |(_, interval)| interval.watts)
        .column("active_power_w", |(_, interval)| interval.active_watts)
        .finish()
}
