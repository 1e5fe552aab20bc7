//! The report's claims.

use std::ops::RangeInclusive;

use rackwise::core::stats::Estimate;
use rackwise::studies::energy::EnergyPolicy::{self, Irpclb, RdtbLiteral, RoundRobin, Rpclb};
use rackwise::studies::energy::Figures;
use rackwise::table::words::{listed, rounded};

use super::{Results, Setting, active, cost_of_staleness, ratio, response, trials};
use crate::reproduce::claim::Claim;

const OURS: &str = "our own peers and loads, as the report gives none. Energy is that above idle, time runs to a task's first answer, and a ratio is the mean over random clusters.";

/// What the ratio of a figure between two policies should be.
#[derive(Clone, Copy)]
enum Expected {
    /// Its whole 95% interval is below 1.
    Less,
    /// Its mean is within 5% of 1.
    Equal,
}

struct Comparison {
    what: &'static str,
    policies: [EnergyPolicy; 2],
    figure: fn(&Figures) -> f64,
    replicas: RangeInclusive<usize>,
    expected: Expected,
}

impl Comparison {
    fn check(&self, setting: &Setting) -> (bool, String) {
        let at = |replicas| {
            let [above, below] =
                self.policies.map(|policy| trials(&setting.outcome, policy, replicas));
            ratio(above, below, self.figure)
        };
        let (passes, should): (fn(Estimate) -> bool, _) = match self.expected {
            Expected::Less => (|it| it.high() < 1.0 - 1e-9, "clearly below 1"),
            Expected::Equal => (|it| (it.value - 1.0).abs() <= 0.05, "within 5% of 1"),
        };
        let ratios: Vec<_> =
            self.replicas.clone().map(|replicas| rounded(at(replicas).value, 3)).collect();
        let failing: Vec<_> =
            self.replicas.clone().filter(|&it| !passes(at(it))).map(|it| it.to_string()).collect();
        let stops = if failing.is_empty() {
            String::new()
        } else {
            format!(", which falls short with {}", listed(&failing))
        };
        let (least, most) = (self.replicas.start(), self.replicas.end());
        let evidence = format!(
            "{}, {} with {least} to {most} replicas should be {should}; it is {}{stops}",
            setting.name,
            self.what,
            ratios.join(" ")
        );
        (failing.is_empty(), evidence)
    }
}

/// Makes each comparison in each setting.
fn claim(text: &'static str, settings: &[Setting], comparisons: &[Comparison]) -> Claim {
    let cases = comparisons.iter().flat_map(|it| settings.iter().map(move |setting| (it, setting)));
    Claim::new(text).check_each(cases, |(it, setting)| it.check(setting)).assuming(OURS)
}

pub(super) fn all(results: &Results) -> Vec<Claim> {
    use Expected::{Equal, Less};
    let compare = |what, policies, figure: fn(&Figures) -> f64, replicas, expected| Comparison {
        what,
        policies,
        figure,
        replicas,
        expected,
    };
    let (long, short) = (&results.long_jobs[..], &results.short_jobs[..]);
    // With as many replicas as peers there is no choice, and with one there is nothing to cancel.
    vec![
        claim(
            "With up to 5 replicas, RPCLB uses less energy than round robin.",
            long,
            &[compare(
                "RPCLB's energy over round robin's",
                [Rpclb, RoundRobin],
                active,
                1..=5,
                Less,
            )],
        ),
        claim(
            "From 6 replicas on, RPCLB and round robin use about the same energy.",
            long,
            &[compare(
                "RPCLB's energy over round robin's",
                [Rpclb, RoundRobin],
                active,
                6..=9,
                Equal,
            )],
        ),
        claim(
            "Execution time grows less under RPCLB than under round robin.",
            long,
            &[
                compare(
                    "RPCLB's time over round robin's",
                    [Rpclb, RoundRobin],
                    response,
                    1..=3,
                    Less,
                ),
                compare(
                    "RPCLB's time over round robin's",
                    [Rpclb, RoundRobin],
                    response,
                    4..=8,
                    Less,
                ),
            ],
        ),
        claim(
            "IRPCLB uses less energy than RPCLB and round robin.",
            long,
            &[
                compare("IRPCLB's energy over RPCLB's", [Irpclb, Rpclb], active, 2..=9, Less),
                compare(
                    "IRPCLB's energy over round robin's",
                    [Irpclb, RoundRobin],
                    active,
                    1..=9,
                    Less,
                ),
            ],
        ),
        claim(
            "Execution time grows less under IRPCLB than under RPCLB and round robin.",
            long,
            &[
                compare("IRPCLB's time over RPCLB's", [Irpclb, Rpclb], response, 2..=8, Less),
                compare(
                    "IRPCLB's time over round robin's",
                    [Irpclb, RoundRobin],
                    response,
                    1..=3,
                    Less,
                ),
                compare(
                    "IRPCLB's time over round robin's",
                    [Irpclb, RoundRobin],
                    response,
                    4..=8,
                    Less,
                ),
            ],
        ),
        stale_probes(results),
        claim(
            "RDTB uses less energy than round robin, but more than RPCLB with perfect probes.",
            short,
            &[
                compare(
                    "RDTB's energy over round robin's",
                    [RdtbLiteral, RoundRobin],
                    active,
                    1..=8,
                    Less,
                ),
                compare("RPCLB's energy over RDTB's", [Rpclb, RdtbLiteral], active, 1..=8, Less),
            ],
        ),
        claim(
            "RDTB, RPCLB and round robin have the same response time.",
            short,
            &[
                compare(
                    "RDTB's response time over round robin's",
                    [RdtbLiteral, RoundRobin],
                    response,
                    1..=9,
                    Equal,
                ),
                compare(
                    "RPCLB's response time over round robin's",
                    [Rpclb, RoundRobin],
                    response,
                    1..=9,
                    Equal,
                ),
            ],
        ),
        messages(&short[0]),
        rdtb_wins(results),
    ]
}

fn stale_probes(results: &Results) -> Claim {
    let [[short, energy_short], [long, energy_long]] =
        [0.001, 1.0].map(|length| cost_of_staleness(results.with_jobs_of(length)));
    Claim::new("When jobs are short beside the network's delay, stale probes mislead RPCLB.")
        .check(
            short.low() > 1.1 && long.high() < 1.1,
            format!(
                "stale probes should lengthen the time spent on the peers by over 10% for jobs of 1 ms, but not of 1 s; they multiply it by {} and {}",
                rounded(short.value, 3), rounded(long.value, 3)
            ),
        )
        .check(
            energy_short.low() > 1.0 && energy_short.value > energy_long.value,
            format!(
                "they should also cost energy, and more so for jobs of 1 ms than of 1 s; they multiply it by {} and {}",
                rounded(energy_short.value, 3), rounded(energy_long.value, 3)
            ),
        )
        .assuming("round trips of 20 ms, two replicas and load 0.1.")
}

fn messages(setting: &Setting) -> Claim {
    let sent = |policy, replicas| {
        trials(&setting.outcome, policy, replicas).iter().map(|it| it.messages as f64).sum::<f64>()
    };
    let in_all = |policy| (1..=9).map(|replicas| sent(policy, replicas)).sum::<f64>();
    let each =
        [1, 9].map(|replicas| rounded(sent(Rpclb, replicas) / sent(RdtbLiteral, replicas), 3));
    Claim::new("RPCLB sends about three times the messages of RDTB and round robin.")
        .check_each([("RDTB", RdtbLiteral), ("round robin", RoundRobin)], |(name, policy)| {
            let times = in_all(Rpclb) / in_all(policy);
            (
                (times / 3.0 - 1.0).abs() <= 0.1,
                format!(
                    "against {name} the ratio should be within 10% of 3; it is {}",
                    rounded(times, 3)
                ),
            )
        })
        .assuming(&format!(
            "the sum over 1 to 9 replicas. The ratio is {} with one, and {} with nine.",
            each[0], each[1]
        ))
}

fn rdtb_wins(results: &Results) -> Claim {
    let of = |policy| trials(&results.with_jobs_of(0.001)[0], policy, 2);
    let figures = [("energy", active as fn(&Figures) -> f64), ("response time", response)];
    let rivals = [("RPCLB", Rpclb), ("round robin", RoundRobin)];
    let cases = rivals.into_iter().flat_map(|rival| figures.map(|figure| (rival, figure)));
    Claim::new("Given stale probes, RDTB is more effective than RPCLB and round robin.")
        .check_each(cases, |((name, policy), (what, figure))| {
            let found = ratio(of(RdtbLiteral), of(policy), figure);
            (
                found.high() < 1.0,
                format!(
                    "its {what} over {name}'s should be clearly below 1; it is {}",
                    rounded(found.value, 3)
                ),
            )
        })
        .assuming("jobs of 1 ms, round trips of 20 ms, two replicas and load 0.1.")
}
