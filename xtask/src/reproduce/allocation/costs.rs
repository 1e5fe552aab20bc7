//! The slides' warnings about what allocation itself costs.

use anyhow::Result;
use rackwise::core::stats::Estimate;
use rackwise::core::{Bandwidth, Bytes, Seconds};
use rackwise::report::{Axis, Plot, Series};
use rackwise::studies::Allocate;
use rackwise::studies::allocate::AllocationPolicy::{
    self, Fcfs, Hierarchical, Home, Receiver, Sender,
};
use rackwise::studies::allocate::{AllocateOutcome, LocalRule, Successor};
use rackwise::table::words::{percent, rounded};

use super::{Finding, OURS, is_faster, response};
use crate::reproduce::Lab;
use crate::reproduce::claim::Claim;

fn responses(runs: &[(Allocate, AllocateOutcome)], policy: AllocationPolicy) -> Vec<Estimate> {
    runs.iter().map(|(_, outcome)| response(&outcome.cases, policy)).collect()
}

fn plot(title: &str, across: Axis, xs: &[f64], lines: &[(&str, Vec<Estimate>)]) -> Plot {
    let series = lines.iter().map(|(name, times)| {
        Series::estimates(*name, xs.iter().copied().zip(times.iter().copied()))
    });
    Plot::lines(title, across, Axis::new("Mean response time (s)").log(), series.collect())
}

pub(super) fn probing(lab: &Lab) -> Result<Finding> {
    const SECONDS: [f64; 7] = [0.01, 0.1, 0.3, 1.0, 2.0, 4.0, 8.0];
    let transfers = lab.vary("costs", SECONDS, |study: &mut Allocate, time| {
        (study.size, study.bandwidth) = (Bytes::new(time * 1e6).ok(), Bandwidth::new(1e6).ok())
    })?;
    let decisions = lab.vary("costs", SECONDS, |study: &mut Allocate, time| {
        study.decision = Seconds::new(time).ok()
    })?;
    let finding = |text, what: &str, runs: &[(Allocate, AllocateOutcome)]| {
        let lines = [("home", Home), ("sender", Sender), ("receiver", Receiver)]
            .map(|(name, policy)| (name, responses(runs, policy)));
        let (home, sender) = (&lines[0].1, &lines[1].1);
        let undone = (0..SECONDS.len()).find(|&place| sender[place].low() > home[place].high());
        let evidence = match undone {
            Some(place) => format!(
                "it does from {} s on, where jobs take {} s against {} s",
                SECONDS[place],
                rounded(sender[place].value, 3),
                rounded(home[place].value, 3)
            ),
            None => "it never does".to_owned(),
        };
        let claim = Claim::new(text).check(undone.is_some(), format!("a slow enough {what} should make probing by the sender worse than staying at home; {evidence}"));
        let across = Axis::new(format!("Time for a {what} (s)")).log();
        (
            claim.assuming(OURS),
            plot(&format!("What a {what} may cost"), across, &SECONDS, &lines)
                .captioned("100 hosts at load 0.5, and jobs of 1 s."),
        )
    };
    let findings = [
        finding(
            "The time to transfer a process can undo what moving it gains.",
            "transfer",
            &transfers,
        ),
        finding("The time spent deciding can be better spent working.", "decision", &decisions),
    ];
    Ok(findings.into_iter().unzip())
}

pub(super) fn hierarchy(lab: &Lab) -> Result<Finding> {
    const HOSTS: [usize; 5] = [64, 256, 512, 1024, 4096];
    let runs =
        lab.vary("hierarchy", HOSTS, |study: &mut Allocate, hosts| study.hosts = Some(hosts))?;
    let lines =
        [("one centre", responses(&runs, Fcfs)), ("a hierarchy", responses(&runs, Hierarchical))];
    let relieves = Claim::new("A centre becomes a bottleneck, and a hierarchy relieves it.")
        .check_each(HOSTS.iter().zip(&runs), |(hosts, (_, outcome))| {
            let [centre, busiest] = [0, 1].map(|place| outcome.cases[place].run.busiest_decider);
            (busiest < centre / 2.0, format!("on {hosts} hosts the busiest supervisor should have under half the centre's work; it has {}", percent(busiest / centre)))
        })
        .check_each([HOSTS.len() - 1], |last| is_faster("on the largest cluster", (lines[1].0, lines[1].1[last]), (lines[0].0, lines[0].1[last])));

    let successors = [
        ("a peer", Successor::Peer),
        ("a superior", Successor::Superior),
        ("a subordinate", Successor::Subordinate),
    ];
    let failing = lab.vary("succession", successors, |study: &mut Allocate, (_, successor)| {
        study.successor = Some(successor)
    })?;
    let intact = lab.vary("succession", [()], |study: &mut Allocate, ()| {
        (study.failures, study.detection) = (None, None)
    })?;
    let survives = Claim::new("A failed supervisor can be replaced from its own level, from above or from below.").check_each(successors.iter().zip(&failing), |((who, _), (_, outcome))| {
        let slowed = response(&outcome.cases, Hierarchical).value / responses(&intact, Hierarchical)[0].value - 1.0;
        let messages = outcome.cases[0].election_messages;
        (slowed < 0.1, format!("with {who} as successor, ten failures should slow jobs by under 10%; they do by {}, and the elections take {messages} messages", percent(slowed)))
    });
    let plot = plot(
        "One centre or a hierarchy",
        Axis::new("Hosts").log(),
        &HOSTS.map(|hosts| hosts as f64),
        &lines,
    );
    let caption = "Load 0.7, and 1 ms for each decision. The centre is saturated from about 700 hosts on, and its figure then grows with the length of the run.";
    Ok((vec![relieves.assuming(OURS), survives.assuming(OURS)], vec![plot.captioned(caption)]))
}

pub(super) fn affinity(lab: &Lab) -> Result<Finding> {
    const REFILLS: [f64; 4] = [0.001, 0.01, 0.03, 0.05];
    let with_rule = |rule| {
        lab.vary("affinity", REFILLS, |study: &mut Allocate, time| {
            (study.refill, study.local) = (Seconds::new(time).ok(), Some(rule))
        })
    };
    let (with, without) =
        (with_rule(LocalRule::Goodness)?, with_rule(LocalRule::GoodnessNoAffinity)?);
    let claim = Claim::new("Preferring a process's last processor makes better use of caches.").check_each(0..REFILLS.len(), |place| {
        let [a, b] = [&with, &without].map(|runs| runs[place].1.cases[0].run.core_changes);
        (a < b, format!("with a refill of {} s, processes should change core less often; they do {a} times against {b}", REFILLS[place]))
    });
    let lines = [("with affinity", responses(&with, Home)), ("without", responses(&without, Home))];
    let plot = plot("The goodness rule", Axis::new("Time to refill a cache (s)"), &REFILLS, &lines)
        .captioned("One host of four cores at load 0.8, with turns of 0.2 s.");
    Ok((vec![claim.assuming(OURS)], vec![plot]))
}
