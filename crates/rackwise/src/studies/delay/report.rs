//! The study's report.

use rackwise_traffic::formulas::Setup;

use super::{Delay, DelayOutcome};
use crate::Study;
use crate::report::{Axis, Block, Plot, Series, Stroke, Tone};
use crate::table::words::{duration, percent, rounded};

pub(super) fn blocks(study: &Delay, outcome: &DelayOutcome) -> Vec<Block> {
    let DelayOutcome { setup, delay, simulated, background_allowed } = outcome;
    let mut findings = vec![
        Tone::Plain.says(format!(
            "The communication takes {} in place of {}: {} longer.",
            duration(delay.actual),
            duration(delay.ideal),
            percent(delay.ratio())
        )),
        Tone::Plain.says(format!(
            "A simulation gives {}, and the formula as the paper prints it {}.",
            percent(*simulated),
            percent(delay.ratio_as_printed)
        )),
    ];
    findings.extend(study.max_delay.map(|most| {
        match (percent(most.value()), background_allowed) {
        (most, Some(rate)) => Tone::Plain.says(format!(
            "The delay stays within {most} up to {} messages a second of background at each node.",
            rounded(*rate, 4)
        )),
        (most, None) => {
            Tone::Warning.says(format!("The delay is above {most} even with no background."))
        }
    }
    }));

    // An idle setup has no background to scale, so it gets the same at every node.
    let greatest = setup.background.iter().copied().fold(0.0, f64::max);
    let at = |step: u32| {
        let top = f64::from(step) / 8.0 * if greatest > 0.0 { greatest } else { setup.capacity };
        let background = setup
            .background
            .iter()
            .map(|rate| if greatest > 0.0 { top * rate / greatest } else { top });
        DelayOutcome::of(Setup { background: background.collect(), ..setup.clone() }).ok()
    };
    let plot =
        delay_plot("Delay as the background grows", &(0..=16).filter_map(at).collect::<Vec<_>>());
    let mut blocks =
        vec![Block::Findings(findings), Block::Plots(vec![plot]), Block::heading("Each node")];
    blocks.extend(study.table(outcome, "nodes").ok().map(Block::Table));
    blocks.extend([Block::heading("Method"), Block::text(METHOD)]);
    blocks
}

const METHOD: &str = "The delay ratio is the extra time over the time on an idle network. Two of the paper's three formulas give a negative \
                      delay on an idle network, so the result is a corrected form. The simulation shares each link in proportion to the offered rates. \
                      It equals the corrected formula, except for many-to-many, where the formula is a pessimistic bound. \
                      Its overall time assumes the greatest background at both ends of every transfer, so it can exceed each node's.";

/// The three delay ratios of some setups, against the greatest background rate of each.
pub fn delay_plot(title: &str, outcomes: &[DelayOutcome]) -> Plot {
    let line = |name, ratio: fn(&DelayOutcome) -> f64| {
        Series::exact(
            name,
            outcomes
                .iter()
                .map(|it| (it.setup.background.iter().copied().fold(0.0, f64::max), ratio(it))),
        )
    };
    let series = vec![
        line("simulated", |it| it.simulated),
        line("corrected formula", |it| it.delay.ratio()).drawn(Stroke::Dashed),
        line("formula as printed", |it| it.delay.ratio_as_printed).drawn(Stroke::Dashed),
    ];
    Plot::lines(
        title,
        Axis::new("Greatest background (messages a second)"),
        Axis::new("Delay ratio"),
        series,
    )
}
