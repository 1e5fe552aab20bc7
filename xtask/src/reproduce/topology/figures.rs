//! The slides' figures, redrawn.

use rackwise::core::stats::Estimate;
use rackwise::report::{Axis, Block, Plot, Series, Stroke};
use rackwise::studies::topology::{Figure, NetworkOutcome, decay_plot, load_distribution_plot};
use rackwise::table::words::{count, counted, listed, percent};

use super::{Results, at, parameter};

pub(super) fn all(results: &Results) -> Vec<Block> {
    vec![
        Block::text(
            "The slides compare a 128 x 128 interlaced bypass torus (iBT) with the best of 100 random small worlds as nodes fail. \
             Our copy has no figures, and the slides give no tie-breaks, no rule for losing a message and no steps of a cascade. \
             All of those are our reading, and the iBT's wiring is recalled from Zhang, Powell and Deng rather than checked against their text.",
        ),
        Block::text(
            "A message moves to the neighbour from which it sees closest to its target, never straight back, and is lost after 64 hops (greedy-no-return). \
             That limit was chosen because it reproduces the slides' cascades; the sensitivity plot shows what other limits do. \
             The slides print alpha = 1 for the small world. Drawing a shortcut's length with weight 1/r amounts to alpha = 2, which matches them better, \
             so both are shown, and \"the small world\" means alpha = 2.",
        ),
        Block::Subheading("As nodes fail".to_owned()),
        Block::Plots(decay(results)),
        Block::Subheading("Load distributions".to_owned()),
        Block::Plots(loads(results)),
        Block::Subheading("Cascades".to_owned()),
        Block::Plots(cascades(results)),
        Block::Subheading("Size and parameters".to_owned()),
        Block::Plots(design(results)),
    ]
}

/// Whether pairs were sampled, and how many trials stand behind a point.
fn method(of: &NetworkOutcome) -> String {
    let pairs = match of.curve(Figure::SampledPairs).first() {
        Some((_, pairs)) => format!("A sample of {} pairs", count(pairs.value as u64)),
        None => "All pairs, none sampled".to_owned(),
    };
    match of.points.iter().map(|point| point.trials.len()).max() {
        Some(trials @ 2..) => {
            format!("{pairs}; means of {} with 95% intervals.", counted(trials, "trial"))
        }
        _ => format!("{pairs}; one trial."),
    }
}

fn decay(results: &Results) -> Vec<Plot> {
    let ensembles = "Each small world is the best of 100, judged on a sample of pairs.";
    let plot = |figure| {
        decay_plot(figure, "nodes", &results.decay)
            .captioned(format!("{} {ensembles}", method(&results.decay[0])))
    };
    [Figure::LostShare, Figure::MaxLoad, Figure::MeanHops, Figure::MeanHopsWithLost]
        .map(plot)
        .to_vec()
}

fn loads(results: &Results) -> Vec<Plot> {
    let plot = |failed: usize| {
        let networks = [&results.decay[0], &results.decay[1], &results.torus];
        let snapshots = networks.into_iter().filter_map(|of| {
            let (_, snapshot) = of.snapshots().find(|(share, _)| share.of(100) == failed)?;
            Some((of.label.clone(), snapshot))
        });
        load_distribution_plot(format!("Loads with {failed}% of the nodes failed"), snapshots, true)
            .captioned("All pairs, none sampled; one trial. The torus has a hop limit of 256.")
    };
    [0, 1, 5, 30].map(plot).to_vec()
}

fn cascades(results: &Results) -> Vec<Plot> {
    let capacity = results.capacity();
    let relative = |label: &str, of: &NetworkOutcome| {
        let scale = |Estimate { value, margin }| Estimate {
            value: value / capacity,
            margin: margin.map(|m| m / capacity),
        };
        Series::estimates(
            label,
            of.curve(Figure::MaxLoad).into_iter().map(|(share, load)| (share, scale(load))),
        )
    };
    let mut series = vec![relative("iBT, hop limit 64", &results.decay[0])];
    series.extend(results.other_rules.iter().map(|of| relative(&of.label, of)));
    series.push(Series::exact("capacity", [(0.0, 1.0), (0.3, 1.0)]).drawn(Stroke::Dashed));
    let unfinished = results.cascades.iter().filter_map(|of| {
        let curve = of.curve(Figure::UnfinishedCascadesShare).into_iter();
        let shares: Vec<_> =
            curve.filter(|(_, cut)| cut.value > 0.0).map(|(share, _)| percent(share)).collect();
        (!shares.is_empty()).then(|| format!("{} at {}", of.label, listed(&shares)))
    });
    let cut_short = match unfinished.collect::<Vec<_>>().join("; ") {
        none if none.is_empty() => none,
        some => format!(
            " These points are lower bounds, as their cascades were stopped to save time: {some}."
        ),
    };
    let axes =
        (Axis::share("Failed nodes"), Axis::new("Greatest load / capacity").starting_at_zero());
    vec![
        decay_plot(Figure::OverloadedShare, "nodes", &results.cascades).captioned(format!(
            "{} A node fails above {} messages, 3 times the intact iBT's greatest load.{cut_short}",
            method(&results.cascades[0]),
            count(capacity as u64),
        )),
        Plot::lines("Sensitivity: where overloads start", axes.0, axes.1, series).captioned(format!(
            "{} Overloads start where a line crosses the capacity. Lost messages circle until the hop limit, so the limit sets the load.",
            method(&results.other_rules[0]),
        )),
    ]
}

fn design(results: &Results) -> Vec<Plot> {
    let growth = |kinds: usize, y: Axis, title| {
        let series = results
            .growth_curves()
            .into_iter()
            .take(kinds)
            .map(|(name, points)| Series::exact(name, points));
        Plot::lines(title, Axis::new("Nodes").log(), y, series.collect())
    };
    let by_alpha = |title, figure, y| {
        let same_p = results.parameters.chunk_by(|a, b| parameter(a, "p") == parameter(b, "p"));
        let series = same_p.map(|all| {
            let points = all.iter().map(|of| (parameter(of, "alpha"), at(of, figure, 0)));
            Series::exact(format!("p = {}", parameter(&all[0], "p")), points)
        });
        Plot::lines(title, Axis::new("alpha"), y, series.collect())
    };
    let distance = || Axis::new("Mean distance (hops)");
    vec![
        growth(4, distance().log(), "Growth of distance with size").captioned("Exact, over all pairs; one instance of each size. A power law is a straight line here."),
        growth(3, distance(), "The same without the torus").captioned("Exact, over all pairs. A logarithm is a straight line here."),
        by_alpha("The best p and alpha", Figure::MeanHops, Axis::new("Mean hops, greedy routing")).captioned(method(&results.parameters[0])),
        by_alpha("What the shortcuts cost", Figure::CableLength, Axis::new("Cable (lattice steps)").starting_at_zero()).captioned("Exact; one instance each."),
    ]
}
