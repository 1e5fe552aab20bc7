//! The slides' claims. The slides judge by eye, so each of their words gets one fixed number.

use rackwise::core::stats::{Estimate, Line};
use rackwise::studies::topology::{Figure, NetworkOutcome};
use rackwise::table::words::{percent, rounded};

use super::{Results, at, estimate, parameter};
use crate::reproduce::claim::Claim;

/// "Hardly changes" and "about the same": within this share.
const ALIKE: f64 = 0.1;
/// "Sharply", "much" and "wide": by at least this factor.
const SHARPLY: f64 = 2.0;
/// A cascade is one that takes out at least this share of the nodes.
const CASCADE: f64 = 0.001;

const RULE: &str =
    "routing is greedy-no-return with a hop limit of 64, a value fitted to the slides' cascades.";

pub(super) fn all(results: &Results) -> Vec<Claim> {
    let groups = [
        design,
        lost_messages,
        route_length,
        forwarding_index,
        load_distribution,
        cascades,
        conclusions,
    ];
    groups.into_iter().flat_map(|group| group(results)).collect()
}

fn number(value: f64) -> String {
    rounded(value, 3)
}

fn design(results: &Results) -> Vec<Claim> {
    let [ibt, alpha_2, alpha_1, torus] = results.growth_curves();
    let growth = Claim::new("With shortcuts, the mean distance grows only as the logarithm of the number of nodes.")
        .check_each([&ibt, &alpha_2, &alpha_1], |(name, points)| {
            // A logarithm adds the same for each doubling of the side; a power adds more and more.
            let steps: Vec<f64> = points.windows(2).map(|pair| pair[1].1 - pair[0].1).collect();
            let (first, last) = (steps[0], steps[steps.len() - 1]);
            let exponent = |points| Line::fit_power_law(points).map_or(f64::NAN, |line| line.slope.value);
            let evidence = format!(
                "{name}: the last doubling of the side should add at most a quarter more than the first; they add {} and {} hops (as a power of the nodes, exponent {} against the torus's {})",
                number(last), number(first), rounded(exponent(points), 2), rounded(exponent(&torus.1), 2),
            );
            (last <= 1.25 * first, evidence)
        })
        .assuming("sides of 16 to 256, exact shortest paths, and iBTs with two bypass lengths.");

    let hops = |of: &NetworkOutcome| at(of, Figure::MeanHops, 0);
    let best_of = |keep: &dyn Fn(&NetworkOutcome) -> bool| {
        results.parameters.iter().filter(|of| keep(of)).min_by(|a, b| hops(a).total_cmp(&hops(b)))
    };
    let optimum = Claim::new("The small world is studied at its best parameters, with alpha = 1.")
        .check_each(best_of(&|_| true).zip(best_of(&|of| parameter(of, "alpha") == 1.0)), |(best, printed)| {
            let evidence = format!(
                "alpha = 1 should come within 1% of the fewest mean hops; it needs {}, and the best is p = {}, alpha = {} with {}",
                rounded(hops(printed), 4), parameter(best, "p"), parameter(best, "alpha"), rounded(hops(best), 4),
            );
            (hops(printed) <= 1.01 * hops(best), evidence)
        })
        .assuming("best means fewest hops, and a node is picked with weight r^-alpha, as printed. If the slides drew the distance with weight 1/r, that is our alpha = 2.");

    let distance = |of: &NetworkOutcome| at(of, Figure::MeanDistance, 0);
    let same_size = results
        .growth
        .iter()
        .filter(|of| of.label.contains("128x128") && !of.label.starts_with("small"));
    let (slides, bare) = (distance(&results.decay[0]), distance(&results.torus));
    let best_regular = Claim::new("The iBT that is studied is the best of the deterministic networks.")
        .check(slides < bare, format!("its mean distance of {} should be below the torus's {}", rounded(slides, 4), rounded(bare, 4)))
        .check_each(same_size.min_by(|a, b| distance(a).total_cmp(&distance(b))), |best| {
            let evidence = format!("with bypasses of 8 and 32 it should be within 1% of the least among those tried, which is {} for {}", rounded(distance(best), 4), best.label);
            (slides <= 1.01 * distance(best), evidence)
        })
        .assuming("the rivals are only the torus and five other iBTs of the same size; no other family was tried.");
    vec![growth, optimum, best_regular]
}

/// The first network's figure less the second's, trial by trial: both lose the same nodes in each.
fn difference(pair: [&NetworkOutcome; 2], figure: Figure, failed: u32) -> Estimate {
    let [a, b] = pair.map(|of| {
        let points = of.points.iter().filter(|point| point.share.of(100) == failed as usize);
        points.flat_map(|point| &point.trials).filter_map(move |trial| trial.get(figure))
    });
    let differences: Vec<f64> = a.zip(b).map(|(a, b)| a - b).collect();
    Estimate::of(&differences).unwrap_or(Estimate { value: f64::NAN, margin: None })
}

fn lost_messages(results: &Results) -> Vec<Claim> {
    let [ibt, world, _] = &results.decay;
    let compare = |failed| {
        let gap = difference([ibt, world], Figure::LostShare, failed);
        let [a, b] = [ibt, world].map(|of| percent(at(of, Figure::LostShare, failed)));
        let numbers = format!(
            "the iBT loses {a} and the small world {b}, a difference of {} ± {}",
            percent(gap.value),
            percent(gap.margin.unwrap_or(0.0))
        );
        (gap, numbers)
    };
    vec![
        Claim::new("With few failures, the iBT loses fewer messages than the small world.")
            .check_each([1, 5], |failed| {
                let (gap, numbers) = compare(failed);
                (
                    gap.high() < 0.0,
                    format!(
                        "at {failed}% failed its lead should exceed the 95% interval; {numbers}"
                    ),
                )
            })
            .assuming(RULE),
        Claim::new("At about 10% failed nodes, both lose the same share.")
            .check_each([10], |failed| {
                let (gap, numbers) = compare(failed);
                let alike = gap.value.abs() <= ALIKE * at(world, Figure::LostShare, failed);
                (
                    alike || (gap.low() <= 0.0 && gap.high() >= 0.0),
                    format!(
                        "they should differ by under a tenth or within the 95% interval; {numbers}"
                    ),
                )
            })
            .assuming(RULE),
    ]
}

/// Whether a figure stays within [`ALIKE`] from 0 to 10% failed nodes.
fn stays_flat(of: &NetworkOutcome, figure: Figure) -> (bool, String) {
    let [intact, early, late] = [0, 1, 10].map(|failed| at(of, figure, failed));
    let [early_change, change] = [early, late].map(|value| value / intact - 1.0);
    let evidence = format!(
        "{}: it should change by under 10%; from {} it changes by {} at 1% failed and {} at 10%",
        of.label,
        number(intact),
        percent(early_change),
        percent(change),
    );
    (early_change.abs().max(change.abs()) < ALIKE, evidence)
}

/// Whether a figure climbs [`SHARPLY`] faster from 10 to 20% failed nodes than from 0 to 10%.
fn has_knee(of: &NetworkOutcome, figure: Figure, what: &str) -> (bool, String) {
    let [intact, middle, end] = [0, 10, 20].map(|failed| at(of, figure, failed));
    let (before, after) = (middle - intact, end - middle);
    let evidence = format!(
        "{}{what}: it should gain twice as much from 10 to 20% failed as from 0 to 10%; it gains {} after {}",
        of.label,
        number(after),
        number(before),
    );
    (after > 0.0 && after >= SHARPLY * before, evidence)
}

fn route_length(results: &Results) -> Vec<Claim> {
    let [ibt, alpha_2, alpha_1] = &results.decay;
    let counts = [
        (Figure::MeanHops, ", delivered messages"),
        (Figure::MeanHopsWithLost, ", lost messages included"),
    ];
    vec![
        Claim::new("The iBT and the best small worlds have about the same route length.")
            .check_each([alpha_2, alpha_1], |world| {
                let [intact, damaged] = [0, 10].map(|failed| at(world, Figure::MeanHops, failed) / at(ibt, Figure::MeanHops, failed) - 1.0);
                let evidence = format!("{}: it should be within 10% of the iBT; it is {} longer intact and {} longer at 10% failed", world.label, percent(intact), percent(damaged));
                (intact.abs().max(damaged.abs()) < ALIKE, evidence)
            })
            .assuming(RULE),
        Claim::new("Route length hardly changes up to 10% failed nodes.")
            .check_each([ibt, alpha_2], |of| stays_flat(of, Figure::MeanHops))
            .assuming(RULE),
        Claim::new("Beyond 10% failed nodes, route length rises sharply.")
            .check_each(counts.iter().flat_map(|count| [(ibt, count), (alpha_2, count)]), |(of, &(figure, what))| has_knee(of, figure, what))
            .assuming(RULE),
    ]
}

fn forwarding_index(results: &Results) -> Vec<Claim> {
    let ([ibt, world, _], [.., greedy]) = (&results.decay, &results.other_rules);
    vec![
        Claim::new("The forwarding index hardly changes up to 10% failed nodes.")
            .check_each([ibt, world, greedy], |of| stays_flat(of, Figure::MaxLoad))
            .assuming(RULE),
        Claim::new("Up to 10% failed nodes, the iBT has the lower forwarding index.")
            .check_each([0, 5, 10], |failed| {
                let [a, b] = [ibt, world].map(|of| at(of, Figure::MaxLoad, failed));
                (
                    a < b,
                    format!(
                        "at {failed}% failed the iBT has {} and the small world {}",
                        number(a),
                        number(b)
                    ),
                )
            })
            .assuming(RULE),
        Claim::new("Beyond 10% failed nodes, the forwarding index rises sharply.")
            .check_each([ibt, world, greedy], |of| has_knee(of, Figure::MaxLoad, ""))
            .assuming(RULE),
    ]
}

fn load_distribution(results: &Results) -> Vec<Claim> {
    let ([ibt, world, _], [.., fixed], torus) = (&results.decay, &results.cascades, &results.torus);
    let width = |of, failed| at(of, Figure::LoadVariation, failed);
    let load = |of| at(of, Figure::MaxLoad, 0);
    let measure = "width is the standard deviation of the loads over their mean.";
    vec![
        Claim::new("The small world's loads are widely spread.")
            .check(width(world, 0) >= SHARPLY * width(ibt, 0), format!("intact, its width should be twice the iBT's; they are {} and {}", number(width(world, 0)), number(width(ibt, 0))))
            .assuming(measure),
        Claim::new("Fixing every node's degree hardly narrows that spread.")
            .check(width(fixed, 0) > (1.0 - ALIKE) * width(world, 0), format!("the width should fall by under 10%; it falls from {} to {}", number(width(world, 0)), number(width(fixed, 0))))
            .assuming(measure),
        Claim::new("An intact torus loads all nodes alike, but much more than the small-world networks do.")
            .check(width(torus, 0) < 1e-9, format!("the width of its loads should be 0, and is {}", number(width(torus, 0))))
            .check(load(torus) >= SHARPLY * load(ibt), format!("its load should be twice the iBT's greatest; they are {} and {}", number(load(torus)), number(load(ibt)))),
        Claim::new("A few failures sharply widen the torus's loads.")
            .check(
                width(torus, 1) >= SHARPLY * width(ibt, 0),
                format!("at 1% failed its width should be twice the intact iBT's {}; it is {}, and {} at 5%", number(width(ibt, 0)), number(width(torus, 1)), number(width(torus, 5))),
            )
            .assuming("width is the standard deviation of the loads over their mean, and the torus has a hop limit of 256."),
    ]
}

fn cascades(results: &Results) -> Vec<Claim> {
    let ([ibt, world, fixed], [limit_128, limit_256, greedy]) =
        (&results.cascades, &results.other_rules);
    let lost = |of, failed| at(of, Figure::OverloadedShare, failed);
    let headroom = |of, failed| estimate(of, Figure::MaxLoad, failed).value / results.capacity();
    let limit = "a cascade takes out at least 0.1% of the nodes, and routing is greedy-no-return with a hop limit of 64 unless said. That limit was fitted to these very claims. Without --full, a cascade is followed for six rounds.";
    vec![
        Claim::new("There are no cascades up to 10 to 15% failed nodes.")
            .check_each([ibt, world, fixed], |of| {
                let worst = [0, 5, 10].map(|failed| lost(of, failed)).into_iter().fold(0.0, f64::max);
                (worst < CASCADE, format!("{}: up to 10% failed, overloads should take under 0.1% of the nodes; they take up to {}, and {} at 15%", of.label, percent(worst), percent(lost(of, 15))))
            })
            .check_each([limit_128, limit_256], |of| {
                let [early, late] = [5, 10].map(|failed| headroom(of, failed));
                (late <= 1.0, format!("{}: no node should be overloaded; the greatest load is {} times the capacity at 5% failed and {} times at 10%", of.label, number(early), number(late)))
            })
            .assuming(limit),
        Claim::new("Above that, cascades grow sharply.")
            .check_each([ibt, world, fixed], |of| {
                let [before, after] = [10, 20].map(|failed| lost(of, failed));
                (after >= CASCADE && after >= SHARPLY * before, format!("{}: from 10 to 20% failed, the overloaded share should double and pass 0.1%; it goes from {} to {}", of.label, percent(before), percent(after)))
            })
            .check(headroom(greedy, 30) > 1.0, format!("{}: some node should be overloaded at 30% failed; the greatest load is {} times the capacity", greedy.label, number(headroom(greedy, 30))))
            .assuming(limit),
        Claim::new("The iBT resists cascades somewhat better than the small world.")
            .check_each([15, 20, 30], |failed| {
                let [a, b] = [ibt, world].map(|of| lost(of, failed));
                (a < b, format!("at {failed}% failed, overloads take {} of the iBT and {} of the small world", percent(a), percent(b)))
            })
            .assuming(limit),
        Claim::new("Fixing the degree makes little difference to cascades.")
            .check_each([15, 20, 30], |failed| {
                let [a, b] = [world, fixed].map(|of| lost(of, failed));
                (a.max(b) <= (1.0 + ALIKE) * a.min(b), format!("at {failed}% failed, the overloaded shares should be within a tenth of each other; they are {} with free degrees and {} with degree 6", percent(a), percent(b)))
            })
            .assuming(limit),
    ]
}

fn conclusions(results: &Results) -> Vec<Claim> {
    let ([ibt, world, _], torus) = (&results.decay, &results.torus);
    let lost = |of, failed| at(of, Figure::LostShare, failed);
    vec![
        Claim::new("Unlike the torus, both small-world networks withstand a wide range of failures.")
            .check_each([ibt, world], |of| {
                let evidence = format!(
                    "{}: it should deliver 90% at 20% failed, and lose under half as much as the torus at 30%; it loses {} and {}, against the torus's {}",
                    of.label, percent(lost(of, 20)), percent(lost(of, 30)), percent(lost(torus, 30)),
                );
                (lost(of, 20) < ALIKE && SHARPLY * lost(of, 30) < lost(torus, 30), evidence)
            })
            .assuming(RULE),
        Claim::new("Overall, the iBT does somewhat better than the small world.")
            .check_each([(Figure::LostShare, "lost share"), (Figure::MeanHops, "route length"), (Figure::MaxLoad, "forwarding index")], |(figure, name)| {
                let shares = [1, 5, 10, 15, 20, 30];
                let wins = shares.iter().filter(|&&failed| at(ibt, figure, failed) < at(world, figure, failed)).count();
                (2 * wins > shares.len(), format!("it should have the lower {name} at most failed shares, and has at {wins} of {}", shares.len()))
            })
            .assuming(RULE),
    ]
}
