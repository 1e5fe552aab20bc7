//! The report's five figures, and how they change with our parameters.

use rackwise::report::{Axis, Block, Plot, Series};
use rackwise::studies::energy::EnergyPolicy::{self, RdtbLiteral, RoundRobin, Rpclb};
use rackwise::studies::energy::{Figures, over_replicas};

use super::{JOB_LENGTHS, Results, Setting, active, cost_of_staleness, ratio, response, trials};

pub(super) fn blocks(results: &Results) -> Vec<Block> {
    let (long, short) = (&results.long_jobs[0], &results.short_jobs[0]);
    let figure = |setting: &Setting, title, axis, figure| {
        let clusters = setting.outcome.cases[0].trials.len();
        over_replicas(&setting.outcome, title, axis, figure)
            .captioned(format!("{clusters} clusters {}.", setting.name))
    };
    let from_zero = |label| Axis::new(label).starting_at_zero();
    let figures = vec![
        figure(long, "Figure 1: total energy, 400 processes", Axis::new("Joules"), |it| {
            Some(it.usage.joules)
        }),
        figure(long, "The same, above idle", from_zero("Joules"), |it| Some(it.usage.active)),
        figure(
            long,
            "Figure 2: growth of execution time",
            from_zero("Extra time / time on the fastest peer"),
            |it| it.time_growth,
        ),
        figure(short, "Figure 3: total energy, 60,000 processes", Axis::new("Joules"), |it| Some(it.usage.joules))
.captioned("The idle draw, which differs between clusters, hides the policies' differences. The checks compare them cluster by cluster."),
        figure(short, "The same, above idle", from_zero("Joules"), |it| Some(it.usage.active)),
        figure(short, "Figure 4: mean response time", Axis::new("Milliseconds"), |it| {
            Some(1e3 * it.response?.mean)
        }),
        figure(short, "Figure 5: messages", from_zero("Messages"), |it| Some(it.messages as f64))
            .captioned("Round robin and both kinds of RDTB send the same number."),
    ];
    let by_length = |name: &str, figure: usize| {
        let errors = results.probes.iter().map(|runs| cost_of_staleness(runs)[figure]);
        Series::estimates(name, JOB_LENGTHS.into_iter().zip(errors))
    };
    let sensitivities = vec![
        against_round_robin("RPCLB's energy above idle", &results.long_jobs, Rpclb, active, Axis::new("Over round robin's")),
        against_round_robin("RDTB's response time", &results.short_jobs, RdtbLiteral, response, Axis::new("Over round robin's").log()),
        Plot::lines(
            "What stale probes do to RPCLB",
            Axis::new("Length of a job (s)").log(),
            Axis::new("Stale / perfect").log(),
            vec![by_length("time on the peers", 0), by_length("energy above idle", 1)],
        )
        .captioned("Round trips of 20 ms, two replicas, load 0.1. All tasks of one round trip see the same idle peers, and pile onto them."),
    ];
    vec![
        Block::text(
            "The report's figures are missing from our copy, and it gives no figures for its peers, so all parameters are ours: \
             nine peers of one core with speeds of 0.7 to 1.3, which draw 80 to 130 W idle and 30 to 90 W more when busy. \
             A load is the share of the capacity that one replica of each task takes. Bands are 95% intervals over random clusters.",
        ),
        Block::Plots(figures),
        Block::Subheading("Where the claims stop holding".to_owned()),
        Block::Plots(sensitivities),
    ]
}

fn against_round_robin(
    title: &str,
    settings: &[Setting],
    policy: EnergyPolicy,
    figure: fn(&Figures) -> f64,
    axis: Axis,
) -> Plot {
    let line = |Setting { name, outcome }: &Setting| {
        let at = |replicas| {
            ratio(trials(outcome, policy, replicas), trials(outcome, RoundRobin, replicas), figure)
        };
        Series::estimates(name, (1..=9).map(|replicas| (replicas as f64, at(replicas))))
    };
    Plot::lines(title, Axis::count("Replicas"), axis, settings.iter().map(line).collect())
}
