//! The study's plots.

use rackwise_core::stats::Histogram;

use super::tables::LOAD_BINS;
use super::{Figure, NetworkOutcome, Snapshot, Topology};
use crate::report::{Axis, Plot, Series, Stroke};

/// More distances than this are drawn as a line, as their labels would not fit under bars.
const MOST_BARS: usize = 20;

/// A figure against the failed share of `parts` (a plural noun), with a line for each network.
pub fn decay_plot<'a>(
    figure: Figure,
    parts: &str,
    networks: impl IntoIterator<Item = &'a NetworkOutcome>,
) -> Plot {
    let count = |label| Axis::new(label).starting_at_zero();
    let (title, y) = match figure {
        Figure::Hosts => ("Hosts left", count("Hosts")),
        Figure::Switches => ("Switches left", count("Switches")),
        Figure::Links => ("Links left", count("Links")),
        Figure::Diameter => ("Diameter", Axis::new("Greatest distance (hops)")),
        Figure::MeanDistance => ("Mean distance", Axis::new("Mean distance (hops)")),
        Figure::UnreachablePairs => ("Pairs with no path", count("Ordered pairs of hosts")),
        Figure::CableLength => ("Cable left", count("Length (lattice steps)")),
        Figure::LostShare => ("Lost messages", Axis::share("Share of messages")),
        Figure::MeanHops => ("Route length of delivered messages", Axis::new("Mean hops")),
        Figure::MeanHopsWithLost => {
            ("Route length, lost messages included", Axis::new("Mean hops"))
        }
        Figure::MaxLoad => ("Forwarding index", count("Greatest load (messages)")),
        Figure::LoadVariation => ("Unevenness of load", count("Standard deviation / mean")),
        Figure::SampledPairs => ("Pairs routed", count("Pairs")),
        Figure::OverloadedShare => ("Nodes lost to the cascade", Axis::share("Share of all nodes")),
        Figure::UnfinishedCascadesShare => ("Cascades cut short", Axis::share("Share of trials")),
        Figure::CascadeRounds => ("Length of the cascade", count("Rounds")),
        Figure::LostAfterCascadeShare => {
            ("Lost messages after the cascade", Axis::share("Share of messages"))
        }
    };
    let series = networks.into_iter().map(|of| Series::estimates(&of.label, of.curve(figure)));
    Plot::lines(title, Axis::share(format!("Failed {parts}")), y, series.collect())
}

/// The share of relaying nodes in each range of load, with a line for each labelled snapshot.
/// A logarithmic axis of load suits networks whose loads lie far apart.
pub fn load_distribution_plot<'a>(
    title: impl Into<String>,
    snapshots: impl IntoIterator<Item = (String, &'a Snapshot)>,
    logarithmic: bool,
) -> Plot {
    let of_relays =
        |(label, of): (String, &Snapshot)| Some((label, of.loads.as_ref()?.of_relays(&of.network)));
    let mut loads: Vec<(String, Vec<f64>)> = snapshots.into_iter().filter_map(of_relays).collect();
    if logarithmic {
        // Idle nodes would stretch the axis without end, so all far below the mean share a bin.
        let means = loads.iter().map(|(_, loads)| loads.iter().sum::<f64>() / loads.len() as f64);
        let floor = (means.fold(f64::MAX, f64::min) / 30.0).max(1.0);
        loads.iter_mut().flat_map(|(_, loads)| loads).for_each(|load| *load = load.max(floor).ln());
    }
    // Heights compare only if all lines have the same bins.
    let pooled: Vec<f64> = loads.iter().flat_map(|(_, loads)| loads).copied().collect();
    let bins = Histogram::of(&pooled, if loads.len() > 1 { 3 * LOAD_BINS } else { LOAD_BINS });
    let outline = |(label, loads): &(String, Vec<f64>)| {
        let histogram = bins.as_ref()?.with_values(loads);
        let first = histogram.bins().position(|(.., count)| count > 0)?;
        let last = histogram.counts.iter().rposition(|&count| count > 0)?;
        let used: Vec<_> = histogram.bins().take(last + 1).skip(first).collect();
        let tops = used.iter().map(|&(from, _, count)| (from, count as f64 / loads.len() as f64));
        let points =
            [(used[0].0, 0.0)].into_iter().chain(tops).chain([(used[used.len() - 1].1, 0.0)]);
        let points =
            points.map(|(load, share)| (if logarithmic { load.exp() } else { load }, share));
        Some(Series::exact(label, points).drawn(Stroke::Steps))
    };
    let (x, y) = (Axis::new("Load (messages relayed)"), Axis::share("Share of relaying nodes"));
    Plot::lines(
        title,
        if logarithmic { x.log() } else { x },
        y,
        loads.iter().filter_map(outline).collect(),
    )
}

/// The share of connected pairs at each distance, for each labelled snapshot.
pub(super) fn distance_plot<'a>(
    snapshots: impl IntoIterator<Item = (String, &'a Snapshot)>,
) -> Plot {
    let shares = |(label, of): (String, &Snapshot)| {
        let found = of.distances.as_ref()?;
        let pairs = found.connected_pairs() as f64;
        let at = found.histogram().iter().enumerate().skip(1);
        Some((
            label,
            at.map(|(hops, &count)| (hops as f64, count as f64 / pairs)).collect::<Vec<_>>(),
        ))
    };
    let lines: Vec<_> = snapshots.into_iter().filter_map(shares).collect();
    let (title, x, y) =
        ("Distances between hosts", "Distance (hops)", Axis::share("Share of connected pairs"));
    match &lines[..] {
        [(_, points)] if points.len() <= MOST_BARS => Plot::bars(
            title,
            x,
            y,
            points.iter().map(|(hops, share)| (hops.to_string(), *share)).collect(),
        ),
        _ => {
            let series = lines.into_iter().map(|(label, points)| Series::exact(label, points));
            Plot::lines(title, Axis::new(x), y, series.collect())
        }
    }
}

/// What each network costs and gives at its least damage, and how its throughput decays.
pub(super) fn design_plots(study: &Topology, outcomes: &[NetworkOutcome]) -> Vec<Plot> {
    let throughput = |of: &Snapshot| of.health.as_ref()?.design?.throughput_share;
    let key: Vec<String> =
        (1..).zip(outcomes).map(|(number, of)| format!("{number}: {}", of.label)).collect();
    let bars = |title, axis, figure: &dyn Fn(&Snapshot) -> Option<f64>| {
        let values = outcomes.iter().map(|of| figure(of.snapshots().next()?.1));
        let bars = (1..).zip(values).map(|(number, value): (u32, _)| {
            (number.to_string(), value.filter(|it| it.is_finite()).unwrap_or(0.0))
        });
        Plot::bars(title, "Network", axis, bars.collect()).captioned(key.join("; "))
    };
    let per_host =
        |of: &Snapshot, count: usize| Some(count as f64 / of.network.host_count() as f64);
    let mut plots = vec![
        bars("Switches", Axis::new("For each host"), &|of| per_host(of, of.network.switch_count())),
        bars("Cables", Axis::new("For each host"), &|of| per_host(of, of.network.link_count())),
        bars("Mean distance", Axis::new("Hops"), &|of| of.distances.as_ref()?.mean()),
        bars("All-to-all throughput", Axis::share("Of a host's link"), &throughput),
    ];
    if study.failed.len() > 1 {
        let line = |of: &NetworkOutcome| {
            Series::exact(
                &of.label,
                of.snapshots()
                    .filter_map(|(share, one)| Some((share.fraction(), throughput(one)?))),
            )
        };
        let (x, y) = (
            Axis::share(format!("Failed {}", study.parts_name())),
            Axis::share("Of a host's link"),
        );
        plots.push(
            Plot::lines(
                "All-to-all throughput as parts fail",
                x,
                y,
                outcomes.iter().map(line).collect(),
            )
            .captioned("From the first trial."),
        );
    }
    plots
}
