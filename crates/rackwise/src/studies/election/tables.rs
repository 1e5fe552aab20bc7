//! The study's tables.

use rackwise_election::{Outcome, theory, tolerable_faults};

use super::{AdversaryName, Case, Election, growth_exponent};
use crate::study::no_such_table;
use crate::table::{Table, TableBuilder};
use crate::{Error, Study};

pub(super) fn by_name(study: &Election, cases: &[Case], name: &str) -> Result<Table, Error> {
    Ok(match name {
        "summary" => summary(study, cases),
        "trace" => trace(cases),
        "kinds" => kinds(cases),
        "tree" => tree(cases),
        "growth" => growth(cases),
        "theory" => closed_forms(study),
        _ => return Err(no_such_table(Election::TABLES, name)),
    })
}

pub(super) fn summary(study: &Election, cases: &[Case]) -> Table {
    let exhaustive = study.adversary == Some(AdversaryName::Exhaustive);
    Table::of(cases)
        .column("protocol", |case| case.protocol.name())
        .column("nodes", Case::nodes)
        .keys_so_far()
        .column("faults", |case| case.faults)
        .column(if exhaustive { "states" } else { "runs" }, |case| case.effort)
        .column("result", |case| case.conclusion.name())
        .column("violations", |case| case.violations)
        .column("violation", |case| Some(case.notable.as_ref()?.violation?.to_string()))
        .column("messages_max", |case| case.messages_max)
        .column_if(cases.iter().any(|case| case.messages_mean.is_some()), "messages_mean", |case| {
            case.messages_mean
        })
        .column("messages_bound", |case| case.protocol.bound(case.nodes()))
        .column("forwards", |case| case.forwards)
        .column("links_used", |case| case.links_used)
        .column("causal_depth", |case| case.causal_depth)
        .finish()
}

/// The rows that `of` makes from each case's notable run.
fn run_rows<'a, T, I: IntoIterator<Item = T>>(
    cases: &'a [Case],
    of: impl Fn(&'a Outcome) -> I,
) -> Vec<(&'a Case, T)> {
    let rows =
        cases.iter().flat_map(|case| case.notable.iter().flat_map(&of).map(move |row| (case, row)));
    rows.collect()
}

/// Starts a table with the columns that tell cases apart, where there are several.
fn keyed<'a, T>(cases: &[Case], rows: &'a [(&'a Case, T)]) -> TableBuilder<'a, (&'a Case, T)> {
    Table::of(rows)
        .column_if(cases.len() > 1, "protocol", |(case, _)| case.protocol.name())
        .column_if(cases.len() > 1, "nodes", |(case, _)| case.nodes())
}

fn trace(cases: &[Case]) -> Table {
    let rows = run_rows(cases, |run| &run.events);
    let filled = |text: &str| (!text.is_empty()).then(|| text.to_owned());
    keyed(cases, &rows)
        .column("event", |(_, event)| event.event.name())
        .column("from", |(_, event)| event.from)
        .column("to", |(_, event)| event.to)
        .column("kind", |(_, event)| filled(event.kind))
        .column("content", |(_, event)| filled(&event.content))
        .finish()
}

fn kinds(cases: &[Case]) -> Table {
    let rows = run_rows(cases, |run| &run.by_kind);
    keyed(cases, &rows)
        .column("kind", |(_, (kind, _))| *kind)
        .column("messages", |(_, (_, count))| *count)
        .finish()
}

fn tree(cases: &[Case]) -> Table {
    let rows =
        run_rows(cases, |run| run.parents.iter().copied().zip(run.tree_depths()).enumerate());
    keyed(cases, &rows)
        .column("node", |(_, (node, _))| *node)
        .column("id", |(case, (node, _))| case.ids[*node])
        .column("parent", |(_, (_, (parent, _)))| *parent)
        .column("depth", |(_, (_, (_, depth)))| *depth)
        .finish()
}

pub(super) fn growth(cases: &[Case]) -> Table {
    let protocols: Vec<&[Case]> = cases.chunk_by(|a, b| a.protocol == b.protocol).collect();
    Table::of(&protocols)
        .column("protocol", |cases| cases[0].protocol.name())
        .column("messages_exponent", |cases| growth_exponent(*cases, |case| case.messages_max))
        .column("forwards_exponent", |cases| growth_exponent(*cases, |case| case.forwards))
        .column("links_used_exponent", |cases| growth_exponent(*cases, |case| case.links_used))
        .finish()
}

fn closed_forms(study: &Election) -> Table {
    let mut rows: Vec<(usize, String, &str, f64)> = Vec::new();
    for nodes in study.sizes() {
        let (n, f) =
            (nodes as u64, study.faults.unwrap_or(tolerable_faults(nodes)).min(nodes - 1) as u64);
        let exact = [
            ("Kim, step 1: broadcasts", "n(n-1)", theory::broadcasts(n)),
            ("Kim, step 2: forwards", "C(n,3) - C(f+1,3)", theory::worst_forwards(n, f)),
            ("Kim, step 3: notices", "(n-1)(n-2)/2", theory::notices(n)),
            ("All links", "n(n-1)/2", theory::links(n)),
            ("ballot, at most", "3.5 n(n-1)", theory::ballot_bound(n)),
            ("ballot-max, at most", "5.5 n(n-1)", theory::ballot_max_bound(n)),
            ("Any protocol, about at least", "(n-1)(f+1)", theory::lower_bound(n, f)),
        ];
        rows.extend(
            exact.map(|(what, formula, value)| (nodes, what.to_owned(), formula, value as f64)),
        );
        rows.extend(theory::CITED.map(|cited| {
            let what = format!("Order of {} ({})", cited.source, cited.setting);
            (nodes, what, cited.order, (cited.at)(n as f64, f as f64).round())
        }));
    }
    Table::of(&rows)
        .column("nodes", |row| row.0)
        .column("quantity", |row| row.1.as_str())
        .column("formula", |row| row.2)
        .column("value", |row| row.3)
        .finish()
}
