//! The paper's claims.

use std::collections::BTreeMap;

use rackwise::election::{EventKind, Violation, theory};
use rackwise::studies::election::{Case, Conclusion, ProtocolName, growth_exponent};
use rackwise::table::words::{count, counted, listed, rounded};

use super::{Results, of};
use crate::reproduce::claim::Claim;

const PROTOCOL: &str =
    "our reading of the protocol, with acknowledgements added so that it can end.";

pub(super) fn all(results: &Results) -> Vec<Claim> {
    let mut claims = protocol(results);
    claims.extend(three_steps(results));
    claims.extend(bounds(results));
    claims
}

/// Whether a property holds in all of some cases, and a phrase that says in how many.
fn in_all<'a>(
    cases: impl IntoIterator<Item = &'a Case>,
    holds: impl Fn(&Case) -> bool,
) -> (bool, String) {
    let cases: Vec<&Case> = cases.into_iter().collect();
    let (good, sizes) =
        (cases.iter().filter(|case| holds(case)).count(), cases.iter().map(|case| case.nodes()));
    let (least, most) = (sizes.clone().min().unwrap_or(0), sizes.max().unwrap_or(0));
    (
        good > 0 && good == cases.len(),
        format!("in {good} of {} with n from {least} to {most}", counted(cases.len(), "case")),
    )
}

/// The exponent of a count from 17 nodes up, or not a number.
fn exponent<'a>(
    cases: impl IntoIterator<Item = &'a Case>,
    count: impl Fn(&Case) -> Option<u64>,
) -> f64 {
    growth_exponent(cases.into_iter().filter(|case| case.nodes() >= 17), count)
        .map_or(f64::NAN, |fit| fit.value)
}

/// Whether a protocol elected in every exhaustive and every random run.
fn elects(results: &Results, protocol: ProtocolName) -> (bool, String) {
    let (checked, random) = (of(protocol, &results.checked), of(protocol, &results.random));
    let sizes: Vec<_> = checked.clone().map(|case| case.nodes().to_string()).collect();
    let (verified, _) = in_all(checked, |case| case.conclusion == Conclusion::Verified);
    let (runs, failures) = random.fold((0, 0), |(runs, failures), case| {
        (runs + case.effort, failures + case.violations.unwrap_or(1))
    });
    let evidence = format!(
        "{} is {} over every run for n = {}, and fails in {failures} of {}",
        protocol.name(),
        if verified { "verified" } else { "not verified" },
        listed(&sizes),
        counted(runs, "random run"),
    );
    (verified && failures == 0, evidence)
}

fn protocol(results: &Results) -> Vec<Claim> {
    let deadlocks = |case: &Case| {
        let violation = case.notable.as_ref().and_then(|run| run.violation);
        let end = violation.map_or("one leader".to_owned(), |it| it.to_string());
        (
            violation == Some(Violation::NoLeader),
            format!(
                "{} should deadlock; after {} messages, the run shown ends in {end}",
                case.label(),
                case.messages_max.unwrap_or(0)
            ),
        )
    };
    vec![
        Claim::new("With forwarding, an election tolerates (n-1)/2 faulty links at each node.")
            .check_each([ProtocolName::Forwarding], |protocol| elects(results, protocol))
            .assuming(PROTOCOL),
        Claim::new("Claim 1: if dead nodes forward nothing, the protocol can deadlock.")
            .check_each(&results.no_forwarding, deadlocks)
            .assuming(PROTOCOL),
        Claim::new("Claim 2: forwarding to the last suppressor alone is not enough either.")
            .check_each(&results.suppressor_only, deadlocks)
            .assuming(PROTOCOL),
    ]
}

/// The notices that nodes send their smaller visitors: those about their first suppressor, and all.
fn notices(case: &Case) -> [u64; 2] {
    let events = case.notable.iter().flat_map(|run| &run.events);
    let told =
        events.filter(|event| event.event == EventKind::Send && event.content.starts_with("Tell"));
    let mut first_news = BTreeMap::new();
    told.fold([0, 0], |[first, all], event| {
        [
            first
                + u64::from(
                    *first_news.entry(event.from).or_insert(&event.content) == &event.content,
                ),
            all + 1,
        ]
    })
}

fn three_steps(results: &Results) -> Vec<Claim> {
    let n = |case: &Case| case.nodes() as u64;
    let hellos = |case: &Case| case.notable.as_ref()?.by_kind.first().map(|(_, count)| *count);
    let (broadcast, broadcast_cases) =
        in_all(&results.worst, |case| hellos(case) == Some(theory::broadcasts(n(case))));
    let (forwards, forward_cases) =
        in_all(&results.worst, |case| case.forwards == Some(theory::paper_forwards(n(case) / 2)));
    let (first_notices, notice_cases) =
        in_all(&results.notices, |case| notices(case)[0] == theory::notices(n(case)));
    let all_notices = exponent(&results.notices, |case| Some(notices(case)[1]));
    vec![
        Claim::new("Step 1: the first broadcasts take n(n-1) messages.").check(broadcast, format!("the simulated count equals that {broadcast_cases}")),
        Claim::new("Step 2: in the paper's run, dead nodes forward (7k^3 - k)/6 messages.")
            .check(forwards, format!("the simulated count equals that {forward_cases}"))
            .assuming("the closed form. The printed series has one term twice."),
        Claim::new("Step 3: telling sons of a new suppressor takes 1 + 2 + .. + (n-2) messages.")
            .check(first_notices, format!("the notices that nodes send when they first die equal that {notice_cases}"))
            .check(all_notices < 2.5, format!("all notices together should grow as n^2; they grow with exponent {}", rounded(all_notices, 3)))
            .assuming("a node's sons are its smaller visitors, whom our protocol tells of every later suppressor too, and no link loses anything."),
        Claim::new("That run is the worst case.")
            .check_each(&results.costlier, |found| {
                let paper = results.worst.iter().find(|case| case.nodes() == found.nodes()).and_then(|case| case.forwards);
                let [paper, most] = [paper, found.forwards].map(|forwards| forwards.unwrap_or(0));
                (most <= paper, format!("no run on {} nodes should forward more than its {}; a search found {}", found.nodes(), count(paper), count(most)))
            })
            .assuming(PROTOCOL),
    ]
}

fn bounds(results: &Results) -> Vec<Claim> {
    let everything = || {
        results
            .worst
            .iter()
            .chain(&results.costlier)
            .chain(&results.costliest)
            .chain(&results.random)
    };
    let (within_links, link_cases) =
        in_all(everything(), |case| case.links_used <= Some(theory::links(case.nodes() as u64)));
    let link_growth = exponent(&results.worst, |case| case.links_used);
    let stays_quadratic = |protocol: ProtocolName| {
        let cases = of(protocol, &results.costliest)
            .chain(of(protocol, &results.random))
            .chain(of(protocol, &results.checked));
        let (within, cases) =
            in_all(cases, |case| case.messages_max <= Some(protocol.bound(case.nodes())));
        let (works, evidence) = elects(results, protocol);
        let growth = exponent(of(protocol, &results.costliest), |case| case.messages_max);
        let factor = protocol.bound(2) as f64 / 2.0;
        (
            works && within,
            format!(
                "{evidence}; it stays within {factor} n(n-1) messages {cases}, growing with exponent {}",
                rounded(growth, 3)
            ),
        )
    };
    let spans = |case: &Case| {
        case.notable.as_ref().is_some_and(|run| {
            run.tree_depths().iter().all(Option::is_some)
                && run.parents.iter().filter(|parent| parent.is_none()).count() == 1
        })
    };
    let (tree, tree_cases) = in_all(of(ProtocolName::BallotMax, &results.costliest), spans);
    vec![
        Claim::new("The number of links that a run uses is cubic.").check(
            !within_links || link_growth > 2.5,
            format!("it should pass the n(n-1)/2 links that exist; it stays within them {link_cases}, growing with exponent {}. The paper's sum counts messages, not links", rounded(link_growth, 3)),
        ),
        Claim::new("Every election in this model needs a cubic number of messages; a quadratic number is impossible.")
            .check_each([ProtocolName::Ballot, ProtocolName::BallotMax], |protocol| {
                let (refutes, evidence) = stays_quadratic(protocol);
                (!refutes, format!("no correct protocol should be quadratic; {evidence}"))
            })
            .assuming("for all n, the proofs in docs/election.md. The runs here test them."),
        Claim::new("Electing, finding the greatest id and building a spanning tree cost the same order of messages.")
            .check_each([ProtocolName::Ballot, ProtocolName::BallotMax], stays_quadratic)
            .check(tree, format!("the costliest run of ballot-max, which finds the greatest id, also builds a spanning tree {tree_cases}"))
            .assuming("none of the three can be done in less than about (n-1)(f+1) messages, as docs/election.md argues."),
    ]
}
