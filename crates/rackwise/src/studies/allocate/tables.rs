//! The study's tables.

use rackwise_allocation::policy::Initiative;
use rackwise_allocation::{Job, JobTimes};

use super::workload::Source;
use super::{Allocate, AllocateOutcome, Case};
use crate::study::{name_of, no_such_table};
use crate::table::{Cell, Table, TableBuilder};
use crate::{Error, Study};

pub(super) fn by_name(
    study: &Allocate,
    outcome: &AllocateOutcome,
    name: &str,
) -> Result<Table, Error> {
    Ok(match name {
        "summary" => summary(study, &outcome.cases),
        "loads" => summary(study, outcome.over_load()),
        "jobs" => jobs(outcome)?,
        "owners" => owners(outcome),
        "taxonomy" => taxonomy(outcome),
        _ => return Err(no_such_table(Allocate::TABLES, name)),
    })
}

pub(super) fn summary(study: &Allocate, cases: &[Case]) -> Table {
    Table::of(cases)
        .column("policy", |case| name_of(&case.policy))
        .column("load_share", |case| case.load)
        .keys_so_far()
        .column("jobs", |case| case.run.jobs)
        .column("mean_response_s", |case| case.run.response.map(|it| it.mean))
        .column("mean_wait_s", |case| case.run.wait.map(|it| it.mean))
        .column("mean_slowdown", |case| case.run.slowdown.map(|it| it.mean))
        .column("utilisation_share", |case| case.run.utilisation)
        .column("fairness", |case| case.run.fairness)
        .column("median_response_s", |case| case.run.response.map(|it| it.median))
        .column("p95_response_s", |case| case.run.response.map(|it| it.p95))
        .column("p99_response_s", |case| case.run.response.map(|it| it.p99))
        .column("median_wait_s", |case| case.run.wait.map(|it| it.median))
        .column("p99_wait_s", |case| case.run.wait.map(|it| it.p99))
        .column("median_slowdown", |case| case.run.slowdown.map(|it| it.median))
        .column("p99_slowdown", |case| case.run.slowdown.map(|it| it.p99))
        .column("makespan_s", |case| case.run.makespan)
        .column("messages", |case| case.run.messages)
        .column("transfers", |case| case.run.transfers)
        .column("migrations", |case| case.run.migrations)
        .column_if(study.cores > Some(1), "core_changes", |case| case.run.core_changes)
        .column_if(study.failures.is_some(), "election_messages", |case| case.election_messages)
        .column_if(study.decision.is_some(), "busiest_decider_share", |case| {
            case.run.busiest_decider / case.run.makespan
        })
        .finish()
}

fn by_case<'a, R>(
    outcome: &AllocateOutcome,
    rows: &'a [(&'a Case, R)],
) -> TableBuilder<'a, (&'a Case, R)> {
    let first = &outcome.cases[0];
    Table::of(rows)
        .column_if(
            outcome.cases.iter().any(|case| case.policy != first.policy),
            "policy",
            |(case, _)| name_of(&case.policy),
        )
        .column_if(
            outcome.cases.iter().any(|case| case.load != first.load),
            "load_share",
            |(case, _)| case.load,
        )
}

fn owner_name(outcome: &AllocateOutcome, owner: u32) -> Cell {
    match &outcome.workload.source {
        Source::Traced(trace, _) => trace.owners.get(owner as usize).map(String::as_str).into(),
        Source::Random(..) => owner.into(),
    }
}

fn jobs(outcome: &AllocateOutcome) -> Result<Table, Error> {
    let workload = &outcome.workload;
    let mut rows: Vec<(&Case, (usize, Job, JobTimes))> = Vec::new();
    for case in &outcome.cases {
        let (first, jobs) = (
            rows.len(),
            workload
                .jobs(case.load, workload.count)
                .map_err(|error| Error::from_model("load", error))?,
        );
        rows.extend(jobs.zip(&case.run.times).enumerate().map(|(place, (job, &times))| {
            match &workload.source {
                Source::Traced(_, order) => (case, (order[place] as usize, job, times)),
                Source::Random(..) => (case, (place, job, times)),
            }
        }));
        rows[first..].sort_unstable_by_key(|(_, (place, ..))| *place);
    }
    let id = |place: usize| match &workload.source {
        Source::Traced(trace, _) => trace.id(place).to_owned(),
        Source::Random(..) => (place + 1).to_string(),
    };
    Ok(by_case(outcome, &rows)
        .column("id", |(_, (place, ..))| id(*place))
        .column("owner", |(_, (_, job, _))| owner_name(outcome, job.owner))
        .column("processors", |(_, (_, job, _))| job.width)
        .column("arrival_s", |(_, (_, job, _))| job.arrival)
        .column("start_s", |(_, (.., times))| times.start)
        .column("finish_s", |(_, (.., times))| times.finish)
        .column("wait_s", |(_, (_, job, times))| times.start - job.arrival)
        .finish())
}

fn owners(outcome: &AllocateOutcome) -> Table {
    let rows = outcome
        .cases
        .iter()
        .flat_map(|case| (0u32..).zip(&case.run.owners).map(move |row| (case, row)));
    by_case(outcome, &rows.filter(|(_, (_, owner))| owner.jobs > 0).collect::<Vec<_>>())
        .column("owner", |(_, (number, _))| owner_name(outcome, *number))
        .column("jobs", |(_, (_, owner))| owner.jobs)
        .column("mean_response_s", |(_, (_, owner))| owner.response / owner.jobs as f64)
        .column("mean_wait_s", |(_, (_, owner))| owner.wait / owner.jobs as f64)
        .column("stretch", |(_, (_, owner))| owner.stretch())
        .finish()
}

pub(super) fn taxonomy(outcome: &AllocateOutcome) -> Table {
    let cases: Vec<_> =
        outcome.cases.iter().filter(|case| case.load == outcome.cases[0].load).collect();
    let either = |is: bool, yes: &'static str, no: &'static str| if is { yes } else { no };
    Table::of(&cases)
        .column("policy", |case| name_of(&case.policy))
        .column("knowledge", |case| {
            either(case.taxonomy.deterministic, "deterministic", "heuristic")
        })
        .column("migration", |case| either(case.taxonomy.migratory, "migratory", "non-migratory"))
        .column("control", |case| either(case.taxonomy.centralised, "centralised", "distributed"))
        .column("result", |case| either(case.taxonomy.optimal, "optimal", "suboptimal"))
        .column("transfer_rule", |case| either(case.taxonomy.global, "global", "local"))
        .column("initiative", |case| {
            either(case.taxonomy.initiative == Initiative::Sender, "sender", "receiver")
        })
        .finish()
}
