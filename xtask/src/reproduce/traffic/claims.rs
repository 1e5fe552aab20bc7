//! The paper's claims.

use rackwise::core::stats::Line;
use rackwise::studies::delay::DelayOutcome;
use rackwise::table::words::{percent, rounded};

use super::{Results, STEPS};
use crate::reproduce::claim::Claim;

const SHARING: &str = "a link is shared in proportion to the rates that its streams offer.";
const PROGRAMS: &str = "our own sizes and rates, as the paper gives none.";

pub(super) fn all(results: &Results) -> Vec<Claim> {
    let mut claims = formulas(results);
    claims.extend(trends(results));
    claims.extend(programs(results));
    claims
}

/// Whether a formula equals the simulation in all of some cases.
fn agreement<'a>(
    what: &str,
    cases: impl Iterator<Item = &'a DelayOutcome>,
    formula: fn(&DelayOutcome) -> f64,
) -> (bool, String) {
    let gaps: Vec<f64> = cases.map(|case| (formula(case) - case.simulated).abs()).collect();
    let equal = gaps.iter().filter(|&&gap| gap < 1e-9).count();
    let worst = gaps.iter().copied().fold(0.0, f64::max);
    (
        equal > 0 && equal == gaps.len(),
        format!(
            "{what} should equal the simulation; it does in {equal} of {} cases, and is off by at most {}",
            gaps.len(),
            rounded(worst, 3)
        ),
    )
}

fn formulas(results: &Results) -> Vec<Claim> {
    let [gather, scatter, exchange] = &results.delays;
    let printed = |case: &DelayOutcome| case.delay.ratio_as_printed;
    let corrected = |case: &DelayOutcome| case.delay.ratio();
    let idle = |cases: &[DelayOutcome]| {
        (
            cases[0].delay.ratio_as_printed >= 0.0,
            format!(
                "on an idle network the delay should not be negative; as printed it is {}",
                rounded(cases[0].delay.ratio_as_printed, 3)
            ),
        )
    };
    let bounded =
        exchange.iter().filter(|case| case.delay.ratio() >= case.simulated - 1e-9).count();
    vec![
        Claim::new("The formula for many-to-one gives the delay.").check_each([agreement("the printed formula", gather.iter(), printed)], |check| check).assuming(SHARING),
        Claim::new("The formula for one-to-many gives the delay.")
            .check_each([idle(scatter), agreement("the printed formula", scatter.iter(), printed), agreement("corrected so that no node beats the job's own rate, it", scatter.iter(), corrected)], |check| check)
            .assuming(SHARING),
        Claim::new("The formula for many-to-many gives the delay.")
            .check_each([idle(exchange), agreement("corrected for the c that the paper drops, it", exchange.iter(), corrected)], |check| check)
            .check(bounded == exchange.len(), format!("the corrected formula should at least bound the simulation from above; it does in {bounded} of {} cases", exchange.len()))
            .assuming(SHARING),
    ]
}

fn trends(results: &Results) -> Vec<Claim> {
    let [gather, scatter, exchange] = &results.delays;
    // The first three settings differ only in the job's rate: 500, 1000 and 100.
    let by_rate = |cases: &[DelayOutcome], step: usize| {
        [2, 0, 1].map(|setting| cases[setting * STEPS + step].simulated)
    };
    let listed = |delays: [f64; 3]| delays.map(|delay| rounded(delay, 3)).join(", ");
    let grows = |cases: &[DelayOutcome], what: &str| {
        let rising =
            cases.windows(2).filter(|pair| pair[1].simulated > pair[0].simulated + 1e-9).count();
        (
            rising == cases.len() - 1,
            format!(
                "{what}, the simulated delay should rise with the background; it does in {rising} of {} steps",
                cases.len() - 1
            ),
        )
    };
    let (falling, rising) = (by_rate(gather, 2), by_rate(scatter, STEPS - 1));
    vec![
        Claim::new("In many-to-one, delay grows with the total background and falls with the job's rate.")
            .check_each([grows(&gather[..STEPS], "at a rate of 500")], |check| check)
            .check(falling.is_sorted_by(|a, b| a > b), format!("at the rates 100, 500 and 1000 it should fall; it is {}", listed(falling))),
        Claim::new("In one-to-many, delay grows with both the background and the job's rate.")
            .check_each([grows(&scatter[..STEPS], "from an idle network up"), grows(&scatter[4..STEPS], "once a link is full")], |check| check)
            .check(rising.is_sorted_by(|a, b| a < b), format!("at the rates 100, 500 and 1000 it should rise; it is {}", listed(rising))),
        Claim::new("In many-to-many, delay depends on the greatest background.").check_each([&exchange[1..STEPS]], |cases| {
            let greatest = |case: &DelayOutcome| case.setup.background.iter().copied().fold(0.0, f64::max) / case.setup.rate;
            let equal = cases.iter().filter(|case| (case.simulated - greatest(case)).abs() < 1e-9).count();
            (equal == cases.len(), format!("the simulated delay should follow from the greatest S alone; it equals S/R in {equal} of {} cases", cases.len()))
        }),
    ]
}

fn programs(results: &Results) -> Vec<Claim> {
    let [gather, exchange] = &results.programs;
    let growth = |times: &[(f64, f64)]| times[times.len() - 1].1 / times[0].1 - 1.0;
    let knee_of = |times: &[(f64, f64)]| {
        times.iter().rposition(|point| point.1 <= 1.01 * times[0].1).unwrap_or(0)
    };
    let ([large, uncapped], knee) = (&results.variants, knee_of(exchange));
    let with_more_data =
        format!("{PROGRAMS} With 30 times the data, the time grows by {}.", percent(growth(large)));
    let with_no_cap = format!(
        "{PROGRAMS} With no cap on the job's rate, it stays within 1% up to {} Mbit/s.",
        uncapped[knee_of(uncapped)].0
    );
    let beyond = &exchange[knee..];
    let roughness = Line::fit(beyond)
        .filter(|_| beyond.len() > 3)
        .map_or(f64::NAN, |line| line.residual / (growth(beyond) * beyond[0].1));
    vec![
        Claim::new("PR1, which computes and gathers once, is hardly slowed by the owners' traffic.")
            .check(growth(gather) < 0.1, format!("up to a full link of it, the time should grow by under 10%; it grows by {}", percent(growth(gather))))
            .assuming(&with_more_data),
        Claim::new("PR2, which exchanges repeatedly, is unaffected at first and then slows linearly.")
            .check(knee > 0, format!("it should stay within 1% at first; it does up to {} Mbit/s", exchange[knee].0))
            .check(growth(beyond) > 0.1 && roughness < 0.02, format!("beyond, it should rise along a line; it rises by {}, and strays from a line by {} of that", percent(growth(beyond)), percent((roughness * 1e4).round() / 1e4)))
            .assuming(&with_no_cap),
    ]
}
