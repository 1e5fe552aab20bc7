//! The study's report.

use rackwise_topology::Role;
use rackwise_topology::weakness::Part;

use super::failures::NOTICEABLE;
use super::outcome::CUT_OFF;
use super::tables::{self, Use};
use super::{Failure, Job, JobOutcome, Placement, Timing};
use crate::hostfile;
use crate::report::{Axis, Block, Finding, Plot, Series, Stroke, Tone};
use crate::study::name_of;
use crate::table::words::{counted, duration, energy, percent, quantity, rounded};

/// A difference in time below this share is not worth a user's attention.
const WORTH_TELLING: f64 = 0.005;

pub(super) fn blocks(study: &Job, outcome: &JobOutcome) -> Vec<Block> {
    let uses = Use::all(study, outcome);
    let findings = [
        Some(time(study, outcome)),
        bottleneck(outcome, &uses),
        placement(outcome),
        failures(outcome),
        risk(outcome),
        seeds(outcome),
        outcome.joules.map(|joules| {
            Tone::Plain.says(format!(
                "Its servers use {}, or {} kWh.",
                energy(joules),
                rounded(joules / 3.6e6, 3)
            ))
        }),
        outcome
            .placements
            .first()
            .and_then(|it| hostfile::nameless(&outcome.network, &it.hosts))
            .map(|text| Tone::Warning.says(text)),
    ];
    let mut blocks = vec![
        Block::Findings(findings.into_iter().flatten().collect()),
        Block::Plots(plots(study, outcome, &uses)),
    ];
    if !uses.is_empty() {
        blocks.extend([
            Block::heading("The links that hold it back"),
            Block::text("A link is limiting during the steps whose slowest transfer waits for it. Its use is the share of its bandwidth that the job fills while it communicates."),
            Block::Table(tables::links(study, outcome, &uses[..uses.len().min(10)])),
        ]);
    }
    let fatal_switches =
        tables::failures(outcome, |it| it.seconds.is_none() && matches!(it.part, Part::Node(_)));
    let fatal_links =
        tables::failures(outcome, |it| it.seconds.is_none() && matches!(it.part, Part::Link(_)));
    let slowing = tables::failures(outcome, |it| slows(outcome, it));
    let lists = [
        ("Fatal switches", fatal_switches),
        ("Fatal links", fatal_links),
        ("Failures that slow it", slowing),
    ];
    let lists = lists.into_iter().filter(|(_, table)| table.row_count() > 0);
    let lists: Vec<Block> = lists
        .map(|(label, table)| {
            Block::Details(format!("{label}: {}", table.row_count()), vec![Block::Table(table)])
        })
        .collect();
    blocks.extend(
        (!lists.is_empty()).then(|| Block::heading("Single failures")).into_iter().chain(lists),
    );
    blocks.extend([Block::heading("Method"), Block::Text(method(study))]);
    blocks
}

fn time(study: &Job, outcome: &JobOutcome) -> Finding {
    let Some(seconds) = outcome.timing.seconds else { return Tone::Warning.says(CUT_OFF) };
    let job = format!(
        "With {} on {}, the job takes {}",
        counted(outcome.timing.hosts.len(), "rank"),
        counted(outcome.servers, "server"),
        duration(seconds)
    );
    let split = match study.computation() {
        0.0 => String::new(),
        computation => format!(
            ": {} computing and {} communicating",
            duration(computation),
            duration(seconds - computation)
        ),
    };
    match outcome.slowdown(Some(seconds)).filter(|&it| it > 1.0 + WORTH_TELLING) {
        None => Tone::Good.says(format!("{job}{split}. An idle ideal network would be no faster.")),
        Some(slowdown) => Tone::Warning.says(format!(
            "{job}{split}. That is {} times as long as on an idle ideal network.",
            rounded(slowdown, 3)
        )),
    }
}

fn bottleneck(outcome: &JobOutcome, uses: &[Use]) -> Option<Finding> {
    let (worst, network) = (uses.first().filter(|it| it.used.limiting > 0.0)?, &outcome.network);
    let is_tied = |it: &&Use| it.used.limiting >= worst.used.limiting * (1.0 - NOTICEABLE);
    let mut tied: Vec<_> = uses.iter().take_while(is_tied).filter_map(|it| it.link).collect();
    tied.sort_unstable();
    tied.dedup();
    let is_own = |&link: &_| {
        network.is_switched()
            && network.ends(link).iter().any(|&end| network.role(end) == Role::Host)
    };
    Some(Tone::Plain.says(match tied.iter().filter(|link| is_own(link)).count() {
        _ if worst.link.is_none() => "The bandwidth inside the servers sets the pace.".to_owned(),
        2.. if outcome.slowdown(outcome.timing.seconds) < Some(1.0 + WORTH_TELLING)
            && tied.len() > 2 =>
        {
            "The servers' own cables set the pace, not the fabric.".to_owned()
        }
        _ if tied.len() == 1 => format!("The link {} sets the pace.", worst.name(outcome)),
        _ => format!(
            "The link {} and {} set the pace.",
            worst.name(outcome),
            counted(tied.len() - 1, "other")
        ),
    }))
}

fn placement(outcome: &JobOutcome) -> Option<Finding> {
    let (best, own) = (outcome.placements.first()?, &outcome.timing);
    let seconds = best.seconds?;
    let doing = match best.placement {
        _ if best.avoids_failures => "Placing the ranks round the failures",
        Placement::InOrder => "Filling the servers in order",
        Placement::Placed => "Placing the ranks by their traffic",
        Placement::Reordered => "Choosing the servers by their traffic",
        Placement::Scattered => "Scattering the ranks over random servers",
    };
    let gain = match own.seconds.map(|own| 1.0 - seconds / own) {
        _ if best.name() == own.name() => "is the fastest placement of those tried".to_owned(),
        Some(saved) => {
            format!("is better, and cuts the time by {} to {}", percent(saved), duration(seconds))
        }
        None => format!("lets it finish, in {}", duration(seconds)),
    };
    Some(Tone::Good.says(match hostfile::nameless(&outcome.network, &best.hosts) {
        Some(_) => format!("{doing} {gain}."),
        None => format!("{doing} {gain}. {}", hostfile::HOW_TO_LAUNCH),
    }))
}

fn slows(outcome: &JobOutcome, failure: &Failure) -> bool {
    failure
        .seconds
        .zip(outcome.timing.seconds)
        .is_some_and(|(with, without)| with > without * (1.0 + NOTICEABLE))
}

fn failures(outcome: &JobOutcome) -> Option<Finding> {
    let seconds = outcome.timing.seconds?;
    let Some(all) = &outcome.failures else {
        return Some(Tone::Plain.says("Failures are not ranked, as that would take long here. Add `--table failures` for them."));
    };
    let fatal = |kind| {
        all.iter().filter(|it| it.seconds.is_none() && it.element(outcome).0 == kind).count()
    };
    let fatal = match (fatal("switch"), fatal("link")) {
        (0, 0) if outcome.network.is_switched() => {
            "No single switch or link cuts a rank off by failing.".to_owned()
        }
        (0, 0) => "No single link cuts a rank off by failing.".to_owned(),
        (0, links) => format!(
            "The job is cut off if it loses any one of its fatal parts: {}.",
            counted(links, "link")
        ),
        (switches, links) => format!(
            "The job is cut off if it loses any one of its fatal parts: {} and {}.",
            counted(switches, "switch"),
            counted(links, "link")
        ),
    };
    let fatal = match outcome.network.is_switched() {
        true => fatal,
        false => format!(
            "{fatal} Hosts also relay here, but their failures are not ranked; `without` tries one."
        ),
    };
    let worst = all
        .iter()
        .find(|it| slows(outcome, it))
        .and_then(|it| Some((it.element(outcome), it.seconds?)));
    Some(Tone::Plain.says(match worst {
        Some(((kind, name), with)) => format!("{fatal} The worst failure that the job survives is that of the {kind} {name}, which adds {} to its time.", percent(with / seconds - 1.0)),
        None => format!("{fatal} No failure that the job survives slows it."),
    }))
}

fn risk(outcome: &JobOutcome) -> Option<Finding> {
    let (risk, seconds) = (outcome.risk?, outcome.timing.seconds.filter(|&it| it > 0.0)?);
    let otherwise = match risk.seconds / seconds - 1.0 {
        longer if longer >= 1e-4 => format!("is otherwise {} longer on average", percent(longer)),
        longer if longer <= -1e-4 => format!(
            "is otherwise {} shorter on average, as some failures make it take faster paths",
            percent(-longer)
        ),
        _ => "is otherwise hardly slowed".to_owned(),
    };
    let chance = if risk.cut_off > 0.0 && risk.cut_off < 1e-6 {
        "less than one in a million".to_owned()
    } else {
        percent(risk.cut_off)
    };
    let tone = if risk.caveat().is_some() { Tone::Warning } else { Tone::Plain };
    Some(tone.says(format!(
        "At the given rates, a single failure cuts a run off with a chance of {chance}, and a run {otherwise}."
    )))
}

fn seeds(outcome: &JobOutcome) -> Option<Finding> {
    let times = tables::seed_times(outcome);
    let [least, most] = [f64::min, f64::max].map(|pick| times.iter().copied().reduce(pick));
    Some(Tone::Plain.says(format!(
        "Over {} of ECMP, its time runs from {} to {}.",
        counted(times.len(), "seed"),
        duration(least?),
        duration(most?)
    )))
}

fn plots(study: &Job, outcome: &JobOutcome, uses: &[Use]) -> Vec<Plot> {
    let mut plots = Vec::new();
    if let Some((seconds, ideal)) = outcome.timing.seconds.zip(outcome.ideal_seconds) {
        let lost = Some(seconds - ideal).filter(|&lost| lost > seconds * NOTICEABLE).unwrap_or(0.0);
        let parts = [
            ("Computing", study.computation()),
            ("Communicating on an ideal network", ideal - study.computation()),
            ("Lost to this network", lost),
        ];
        plots.push(Plot::ranking(
            "Where the time goes",
            parts.map(|(label, time)| (label.to_owned(), time, duration(time))),
        ));
    }
    let placement = |it: &Timing| {
        (
            it.name(),
            it.seconds.unwrap_or(0.0),
            it.seconds.map_or_else(|| "cut off".to_owned(), duration),
        )
    };
    plots.push(Plot::ranking("Time by placement", outcome.placements.iter().map(placement)));
    let extra = |it: &Failure| {
        let extra = it.seconds? / outcome.timing.seconds? - 1.0;
        Some((it.element(outcome).1.to_owned(), extra, format!("+{}", percent(extra))))
    };
    let worst: Vec<_> = outcome
        .failures
        .iter()
        .flatten()
        .filter(|it| slows(outcome, it))
        .filter_map(extra)
        .take(10)
        .collect();
    plots.extend(
        (!worst.is_empty()).then(|| Plot::ranking("The worst failures that it survives", worst)),
    );
    // A full link a rounding error above 100% would stretch the axis.
    let shares: Vec<f64> =
        uses.iter().filter(|it| it.link.is_some()).map(|it| it.share.min(1.0)).collect();
    plots.extend((!shares.is_empty()).then(|| {
        let curve = Series::cumulative("links", shares).drawn(Stroke::Steps);
        Plot::lines(
            "How full its links are",
            Axis::share("Use while it communicates"),
            Axis::share("Links with at most this"),
            vec![curve],
        )
    }));
    plots.extend((outcome.seeds.len() > 1).then(|| {
        let curve = Series::cumulative("seeds", tables::seed_times(outcome)).drawn(Stroke::Steps);
        Plot::lines(
            "Time over ECMP seeds",
            Axis::new("Time (s)"),
            Axis::share("Seeds with at most this"),
            vec![curve],
        )
    }));
    plots
}

fn method(study: &Job) -> String {
    format!(
        "These results assume {} routing, and {} for each rank inside its server. The ranks compute and then communicate, with no overlap. \
         Each step of a collective begins when the slowest transfer of the step before has arrived, and transfers share links by max-min fairness, with no protocol overhead. \
         On the ideal network, all cables of each host lead to one switch that is never the bottleneck. \
         After a failure the traffic is routed again, and the ranks stay where they are.",
        name_of(&study.routing()),
        quantity("_bytes_per_s", study.server_bytes_per_second()),
    )
}
