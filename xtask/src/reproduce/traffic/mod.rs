//! Hu, Zhao and Deng on how network traffic delays a cluster of borrowed machines.

mod claims;

use anyhow::Result;
use rackwise::core::{Bandwidth, Number};
use rackwise::report::{Axis, Block, Plot, Series};
use rackwise::studies::delay::{DelayOutcome, delay_plot};
use rackwise::studies::{Delay, Flows};

use super::{Chapter, Lab};

const SOURCE: &str = "Hu Kai, Zhao Zongdi and Deng Ke, Influence of Network Flow to the Cluster Computing on LAN, 2007.";
const PATTERNS: [&str; 3] = ["many-to-one", "one-to-many", "many-to-many"];
/// The background is each scenario's own times 0, 0.5, 1 and so on, this many times.
const STEPS: usize = 11;
/// The job's rate, xi and delta. The first is the one that is plotted.
const SETTINGS: [[f64; 3]; 6] = [
    [500.0, 1.0, 1.0],
    [1000.0, 1.0, 1.0],
    [100.0, 1.0, 1.0],
    [500.0, 0.8, 0.9],
    [1000.0, 0.5, 1.0],
    [100.0, 1.0, 0.6],
];

/// Scenarios that show how much PR1 and PR2 owe to our parameters, and what the plot calls them.
const VARIANTS: [(&str, &str); 2] =
    [("pr1-large", "PR1 with 30 times the data"), ("pr2-uncapped", "PR2 at any rate")];

struct Results {
    /// For each pattern, each setting at each step of the background.
    delays: [Vec<DelayOutcome>; 3],
    /// For PR1 and PR2: the owners' traffic in Mbit/s, and the program's time in seconds.
    programs: [Vec<(f64, f64)>; 2],
    /// The same for each of the [`VARIANTS`].
    variants: [Vec<(f64, f64)>; 2],
}

pub(super) fn reproduce(lab: &Lab) -> Result<Chapter> {
    let delays = |pattern| -> Result<Vec<DelayOutcome>> {
        let points = SETTINGS
            .into_iter()
            .flat_map(|setting| (0..STEPS).map(move |step| (setting, step as f64 / 2.0)));
        let outcomes = lab.vary(pattern, points, |study: &mut Delay, (setting, scale)| {
            [study.rate, study.xi, study.delta] = setting.map(|value| Number::new(value).ok());
            study.background = study
                .background
                .iter()
                .filter_map(|rate| Number::new(rate.value() * scale).ok())
                .collect();
        })?;
        Ok(outcomes.into_iter().map(|(_, outcome)| outcome).collect())
    };
    let program = |name| -> Result<Vec<(f64, f64)>> {
        let megabits = (0..=20).map(|step| 5.0 * f64::from(step));
        let outcomes = lab.vary(name, megabits.clone(), |study: &mut Flows, rate| {
            study.owner_traffic = Bandwidth::new(rate * 125e3).ok()
        })?;
        Ok(megabits
            .zip(outcomes)
            .map(|(rate, (_, outcome))| (rate, outcome.run.makespan().unwrap_or(f64::NAN)))
            .collect())
    };
    let results = Results {
        delays: [delays(PATTERNS[0])?, delays(PATTERNS[1])?, delays(PATTERNS[2])?],
        programs: [program("pr1")?, program("pr2")?],
        variants: [program(VARIANTS[0].0)?, program(VARIANTS[1].0)?],
    };
    Ok(Chapter { source: SOURCE, claims: claims::all(&results), body: body(&results) })
}

fn body(results: &Results) -> Vec<Block> {
    let caption = "Four nodes, a capacity of 1,250 and a job's rate of 500 messages a second, xi = delta = 1. The checks also cover five other settings.";
    let formulas = PATTERNS.iter().zip(&results.delays).map(|(pattern, all)| {
        delay_plot(&format!("The {pattern} formula"), &all[..STEPS]).captioned(caption)
    });
    let over_traffic = |title, names: [&str; 2], times: &[Vec<(f64, f64)>; 2]| {
        let series =
            names.iter().zip(times).map(|(name, times)| Series::exact(*name, times.clone()));
        let time = Axis::new("Time (s)").starting_at_zero();
        Plot::lines(title, Axis::new("Each owner's traffic (Mbit/s)"), time, series.collect())
    };
    let programs = [
        over_traffic("The two programs", ["PR1: one gather", "PR2: repeated all-to-all"], &results.programs)
        .captioned("Four machines on 100 Mbit/s, whose owners also take 10% of each processor. Each stream of the job offers 20 Mbit/s."),
        over_traffic("The same with other parameters", VARIANTS.map(|variant| variant.1), &results.variants)
        .captioned("The paper's shapes need a PR1 that sends little, and a PR2 that does not fill the links by itself."),
    ];
    vec![
        Block::text(
            "The paper gives three formulas for the delay that the owners' traffic causes, and two experiments. Our copy stops early and has no figures, \
             and the paper gives no values for delta or for the programs, so all parameters are ours. The simulator shares each link in proportion to the offered rates.",
        ),
        Block::Plots(formulas.chain(programs).collect()),
    ]
}
