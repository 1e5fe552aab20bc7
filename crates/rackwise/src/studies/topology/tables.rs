//! The study's tables.

use rackwise_core::stats::Histogram;
use rackwise_core::{Bandwidth, Seconds, Share};

use super::{Figure, NetworkOutcome, Snapshot, Topology, Weakness};
use crate::study::no_such_table;
use crate::table::{Table, TableBuilder};
use crate::{Error, Study};

/// About this many ranges of load.
pub(super) const LOAD_BINS: usize = 40;

/// A row of any table: the network and failed share that it is about, and the rest.
type Row<'a, T> = (&'a str, Share, T);

pub(super) fn by_name(
    study: &Topology,
    outcomes: &[NetworkOutcome],
    name: &str,
) -> Result<Table, Error> {
    Ok(match name {
        "summary" => summary(study, outcomes),
        "critical" => critical(study, outcomes),
        "design" => design(study, outcomes),
        "trials" => trials(study, outcomes),
        "distances" => distances(study, outcomes),
        "loads" => loads(study, outcomes),
        "nodes" => nodes(study, outcomes),
        "links" => links(study, outcomes),
        _ => return Err(no_such_table(Topology::TABLES, name)),
    })
}

/// Starts a table with the columns that tell networks and shares apart, where there are several.
fn keyed<'a, T>(study: &Topology, rows: &'a [Row<'a, T>]) -> TableBuilder<'a, Row<'a, T>> {
    Table::of(rows)
        .column_if(study.network.len() > 1, "network", |row| row.0)
        .column_if(!study.failed.is_empty(), "failed_share", |row| row.1.fraction())
        .keys_so_far()
}

/// The figures that this study gives, with their columns' names.
fn figures(
    study: &Topology,
    outcomes: &[NetworkOutcome],
) -> impl Iterator<Item = (Figure, &'static str)> {
    let any_has = |figure| outcomes.iter().any(|outcome| !outcome.curve(figure).is_empty());
    let (routed, cascading) = (study.routing.is_some(), study.cascade.is_some());
    let can_lose_on_the_way = routed && study.routing != Some(super::RoutingRule::Shortest);
    let all = [
        (true, Figure::Hosts, "hosts"),
        (true, Figure::Switches, "switches"),
        (true, Figure::Links, "links"),
        (true, Figure::Diameter, "diameter"),
        (true, Figure::MeanDistance, "mean_distance"),
        (true, Figure::UnreachablePairs, "unreachable_pairs"),
        (any_has(Figure::CableLength), Figure::CableLength, "cable_length"),
        (routed, Figure::LostShare, "lost_share"),
        (routed, Figure::MeanHops, "mean_hops"),
        (can_lose_on_the_way, Figure::MeanHopsWithLost, "mean_hops_with_lost"),
        (routed, Figure::MaxLoad, "max_load"),
        (routed, Figure::LoadVariation, "load_variation"),
        (study.pairs.is_some(), Figure::SampledPairs, "sampled_pairs"),
        (cascading, Figure::OverloadedShare, "overloaded_share"),
        (cascading, Figure::CascadeRounds, "cascade_rounds"),
        (
            study.cascade_rounds.is_some(),
            Figure::UnfinishedCascadesShare,
            "unfinished_cascades_share",
        ),
        (cascading, Figure::LostAfterCascadeShare, "lost_after_cascade_share"),
    ];
    all.into_iter().filter(|(wanted, ..)| *wanted).map(|(_, figure, name)| (figure, name))
}

pub(super) fn summary(study: &Topology, outcomes: &[NetworkOutcome]) -> Table {
    let points = outcomes
        .iter()
        .flat_map(|of| of.points.iter().map(|point| (&*of.label, point.share, point)));
    let rows: Vec<_> = points.collect();
    let mut table =
        keyed(study, &rows)
            .column_if(study.trial_count() > 1, "trials", |(.., point)| point.trials.len());
    for (figure, name) in figures(study, outcomes) {
        table = table.column(name, |(.., point)| point.estimate(|trial| trial.get(figure)));
    }
    table.finish()
}

fn trials(study: &Topology, outcomes: &[NetworkOutcome]) -> Table {
    let mut rows = Vec::new();
    for outcome in outcomes {
        for point in &outcome.points {
            rows.extend(
                (1usize..).zip(&point.trials).map(|trial| (&*outcome.label, point.share, trial)),
            );
        }
    }
    let mut table = keyed(study, &rows).column("trial", |(.., (number, _))| *number).keys_so_far();
    for (figure, name) in figures(study, outcomes) {
        table = table.column(name, |(.., (_, trial))| trial.get(figure));
    }
    table.finish()
}

/// The rows that `of` makes from the first trial of each network at each share.
fn snapshot_rows<'a, T, I: IntoIterator<Item = T>>(
    outcomes: &'a [NetworkOutcome],
    of: impl Fn(&'a Snapshot) -> I,
) -> Vec<Row<'a, T>> {
    let mut rows = Vec::new();
    for outcome in outcomes {
        for (share, snapshot) in outcome.snapshots() {
            rows.extend(of(snapshot).into_iter().map(|rest| (&*outcome.label, share, rest)));
        }
    }
    rows
}

fn critical(study: &Topology, outcomes: &[NetworkOutcome]) -> Table {
    let rows = snapshot_rows(outcomes, |of| {
        of.health.iter().flat_map(|it| &it.weak_spots).map(|spot| (&of.network, spot))
    });
    keyed(study, &rows)
        .column("element", |(.., (network, spot))| spot.name(network))
        .keys_so_far()
        .column("kind", |(.., (network, spot))| spot.kind(network))
        .column("weakness", |(.., (_, spot))| spot.weakness.name())
        .column("hosts_cut_off", |(.., (_, spot))| {
            if let Weakness::CutsOff(hosts) = spot.weakness { Some(hosts) } else { None }
        })
        .column("detail", |(.., (_, spot))| spot.weakness.detail())
        .finish()
}

pub(super) fn design(study: &Topology, outcomes: &[NetworkOutcome]) -> Table {
    let rows = snapshot_rows(outcomes, |of| {
        of.health.as_ref().and_then(|it| it.design).map(|design| (of, design))
    });
    let has_rates = rows.iter().any(|(.., (_, it))| it.bisection.or(it.throughput).is_some());
    keyed(study, &rows)
        .column("hosts", |(.., (of, _))| of.network.host_count())
        .keys_so_far()
        .column("switches", |(.., (of, _))| of.network.switch_count())
        .column("cables", |(.., (of, _))| of.network.link_count())
        .column("most_ports", |(.., (of, _))| {
            of.network.nodes().map(|node| of.network.degree(node)).max()
        })
        .column("mean_distance", |(.., (of, _))| of.distances.as_ref()?.mean())
        .column("oversubscription", |(.., (_, it))| it.oversubscription)
        .column("median_shortest_paths", |(.., (_, it))| it.shortest_paths)
        .column("all_to_all_share", |(.., (_, it))| it.throughput_share)
        .column_if(has_rates, "all_to_all_bytes_per_s", |(.., (_, it))| it.throughput)
        .column("bisection_at_most_links", |(.., (_, it))| it.bisection_links)
        .column_if(has_rates, "bisection_at_most_bytes_per_s", |(.., (_, it))| it.bisection)
        .finish()
}

fn distances(study: &Topology, outcomes: &[NetworkOutcome]) -> Table {
    let rows = snapshot_rows(outcomes, |snapshot| {
        snapshot
            .distances
            .iter()
            .flat_map(|found| found.histogram().iter().copied().enumerate().skip(1))
    });
    keyed(study, &rows)
        .column("distance", |(.., (distance, _))| *distance)
        .column("pairs", |(.., (_, pairs))| *pairs)
        .finish()
}

fn loads(study: &Topology, outcomes: &[NetworkOutcome]) -> Table {
    let rows = snapshot_rows(outcomes, |Snapshot { network, loads, .. }| {
        let histogram =
            loads.as_ref().and_then(|loads| Histogram::of(&loads.of_relays(network), LOAD_BINS));
        histogram.iter().flat_map(Histogram::bins).collect::<Vec<_>>()
    });
    keyed(study, &rows)
        .column("load_from", |(.., (from, _, _))| *from)
        .column("load_below", |(.., (_, below, _))| *below)
        .column("nodes", |(.., (_, _, nodes))| *nodes)
        .finish()
}

fn nodes(study: &Topology, outcomes: &[NetworkOutcome]) -> Table {
    let rows = snapshot_rows(outcomes, |of| of.network.nodes().map(move |node| (of, node)));
    keyed(study, &rows)
        .column("name", |(.., (of, node))| of.network.name(*node))
        .column("role", |(.., (of, node))| of.network.role(*node).name())
        .column("server", |(.., (of, node))| of.network.server(*node))
        .column("degree", |(.., (of, node))| of.network.degree(*node))
        .column_if(study.routing.is_some(), "load", |(.., (of, node))| {
            Some(of.loads.as_ref()?.nodes()[node.index()])
        })
        .finish()
}

fn links(study: &Topology, outcomes: &[NetworkOutcome]) -> Table {
    let rows = snapshot_rows(outcomes, |of| of.network.links().map(move |link| (of, link)));
    let has_lengths = rows.iter().any(|(.., (of, _))| of.network.lattice().is_some());
    keyed(study, &rows)
        .column("name", |(.., (of, link))| of.network.link_name(*link))
        .column("from", |(.., (of, link))| of.network.name(of.network.ends(*link)[0]))
        .column("to", |(.., (of, link))| of.network.name(of.network.ends(*link)[1]))
        .column("bandwidth_bytes_per_s", |(.., (of, link))| {
            of.network.link_spec(*link).bandwidth.map(Bandwidth::bytes_per_second)
        })
        .column("latency_s", |(.., (of, link))| {
            of.network.link_spec(*link).latency.map(Seconds::seconds)
        })
        .column_if(has_lengths, "length", |(.., (of, link))| of.network.link_length(*link))
        .column_if(study.routing.is_some(), "load", |(.., (of, link))| {
            Some(of.loads.as_ref()?.links()?[link.index()])
        })
        .finish()
}
