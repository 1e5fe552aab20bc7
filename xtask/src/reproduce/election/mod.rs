//! Kim's lower bound for elections over intermittently faulty links.

mod claims;

use anyhow::Result;
use rackwise::election::theory;
use rackwise::report::{Axis, Block, Plot, Series, Stroke};
use rackwise::studies::Election;
use rackwise::studies::election::{Case, ProtocolName, growth_exponent, sequence_chart};
use rackwise::table::Table;

use super::{Chapter, Lab};

const SOURCE: &str = "Seong-Dong Kim, Lower Bound of Message Complexity for Election Algorithm in a Complete Network with Intermittent Faults, 1998.";

/// The cases of each scenario.
struct Results {
    worst: Vec<Case>,
    no_forwarding: Vec<Case>,
    suppressor_only: Vec<Case>,
    notices: Vec<Case>,
    costlier: Vec<Case>,
    costliest: Vec<Case>,
    random: Vec<Case>,
    reliable: Vec<Case>,
    checked: Vec<Case>,
}

pub(super) fn reproduce(lab: &Lab) -> Result<Chapter> {
    let run = |name| {
        lab.run(name, |study: &mut Election| study.trials = study.trials.map(|trials| 50 * trials))
    };
    let results = Results {
        worst: run("worst")?,
        no_forwarding: run("no-forwarding")?,
        suppressor_only: run("suppressor-only")?,
        notices: run("notices")?,
        costlier: run("costlier")?,
        costliest: run("costliest")?,
        random: run("random")?,
        reliable: run("reliable")?,
        checked: [run("check-ballot")?, run("check-others")?].concat(),
    };
    Ok(Chapter { source: SOURCE, claims: claims::all(&results), body: body(&results) })
}

fn of(protocol: ProtocolName, cases: &[Case]) -> impl Iterator<Item = &Case> + Clone {
    cases.iter().filter(move |case| case.protocol == protocol)
}

fn body(results: &Results) -> Vec<Block> {
    let mut blocks = vec![
        Block::text(
            "The paper follows one run of one protocol on n = 2k+1 nodes, counts (7k^3 - k)/6 forwarded messages, and calls that a lower bound. \
             It gives no rule for termination, so the acknowledgements of our forwarding protocol are our own. \
             The ballot protocol, which is Paxos, solves the same problem with a quadratic number of messages.",
        ),
        Block::Plots(plots(results)),
        Block::text("Growth exponents with 95% intervals, fitted from 17 nodes up."),
        Block::Table(exponents(results)),
    ];
    for (title, cases) in [
        ("Claim 1: no forwarding", &results.no_forwarding),
        ("Claim 2: forwarding to the last suppressor only", &results.suppressor_only),
    ] {
        blocks.push(Block::Subheading(title.to_owned()));
        blocks.extend(cases.iter().filter_map(sequence_chart).map(Block::Sequence));
    }
    blocks
}

/// A name, the cases behind it, and the count to take from each.
type Curve<'a> = (&'static str, Vec<&'a Case>, fn(&Case) -> Option<u64>);

fn curves(results: &Results) -> [Curve<'_>; 6] {
    let worst = || results.worst.iter().collect();
    [
        ("forwarding: all messages", worst(), |case| case.messages_max),
        ("forwarding: forwards", worst(), |case| case.forwards),
        ("ballot-max", of(ProtocolName::BallotMax, &results.costliest).collect(), |case| {
            case.messages_max
        }),
        ("ballot", of(ProtocolName::Ballot, &results.costliest).collect(), |case| {
            case.messages_max
        }),
        ("forwarding: links used", worst(), |case| case.links_used),
        (
            "Afek and Gafni, on reliable links",
            of(ProtocolName::AfekGafni, &results.reliable).collect(),
            |case| case.messages_max,
        ),
    ]
}

fn plots(results: &Results) -> Vec<Plot> {
    let formula = |name: &str, value: &dyn Fn(u64) -> f64| {
        let points =
            results.worst.iter().map(|case| (case.nodes() as f64, value(case.nodes() as u64)));
        Series::exact(name, points).drawn(Stroke::Dashed)
    };
    let measured = |(name, cases, count): Curve, unit: fn(f64) -> f64| {
        let point = |case: &&Case| {
            Some((case.nodes() as f64, count(case)? as f64 / unit(case.nodes() as f64)))
        };
        Series::exact(name, cases.iter().filter_map(point))
    };
    let mut all: Vec<Series> = curves(results).map(|curve| measured(curve, |_| 1.0)).into();
    all.push(formula("the paper's (7k^3 - k)/6", &|n| theory::paper_forwards(n / 2) as f64));
    all.push(formula("ballot's bound, 3.5 n(n-1)", &|n| theory::ballot_bound(n) as f64));
    let mut scaled: Vec<Series> =
        curves(results).map(|curve| measured(curve, |n| n * (n - 1.0))).into();
    scaled.push(formula("ballot's bound", &|_| 3.5));
    let nodes = || Axis::new("Nodes (n)").log();
    vec![
        Plot::lines("Messages and links", nodes(), Axis::new("Count").log(), all)
            .captioned("Forwarding runs the paper's worst case, and its forwards lie on the paper's formula. The others show the costliest run that a search found."),
        Plot::lines("The same over n(n-1)", nodes(), Axis::new("Count / n(n-1)").log(), scaled).captioned("A quadratic count levels off here, and a cubic one keeps rising."),
    ]
}

fn exponents(results: &Results) -> Table {
    Table::of(&curves(results))
        .column("count", |(name, ..)| *name)
        .column("exponent", |(_, cases, count)| {
            growth_exponent(cases.iter().copied().filter(|case| case.nodes() >= 17), count)
        })
        .finish()
}
