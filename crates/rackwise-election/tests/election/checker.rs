use std::collections::{HashSet, VecDeque};

use rackwise_election::protocols::ballot::Vote;
use rackwise_election::protocols::{
    AfekGafni, Ballot, BallotMax, Flooding, Forwarding, NoForwarding, SuppressorOnly,
};
use rackwise_election::{
    Election, Error, EventKind, Id, Outbox, Outcome, Port, Protocol, Silent, Verdict, Violation,
    check, replay, theory,
};

fn nodes(count: usize) -> Election {
    Election::new(count).unwrap()
}

fn verdict<P: Protocol>(election: &Election) -> Verdict {
    check::<P>(election, 2_000_000, &Silent).unwrap().verdict
}

#[track_caller]
fn most_messages<P: Protocol>(election: &Election) -> u64 {
    match verdict::<P>(election) {
        Verdict::Holds { costliest, .. } => costliest.messages,
        other => panic!("{other:?}"),
    }
}

#[track_caller]
fn counterexample<P: Protocol>(election: &Election) -> Outcome {
    let Verdict::Fails { run, shortest: true } = verdict::<P>(election) else {
        panic!("no shortest counterexample")
    };
    assert_eq!(replay::<P>(election, &run.events).unwrap(), run);
    run
}

/// `Ballot` with one deliberate fault, or with `ignores` switched off.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Altered<const HOW: u8>(Ballot);

const NO_ADOPTION: u8 = 0;
const SMALL_QUORUM: u8 = 1;
const NO_RELAY: u8 = 2;
const ECHOES: u8 = 3;

impl<const HOW: u8> Protocol for Altered<HOW> {
    type Message = Vote;

    fn new(id: Id, nodes: usize) -> Self {
        Self(Ballot::new(id, if HOW == SMALL_QUORUM { nodes - 2 } else { nodes }))
    }

    fn wake(&mut self, out: &mut Outbox<Vote>) {
        self.0.wake(out);
    }

    fn receive(&mut self, port: Port, vote: Vote, out: &mut Outbox<Vote>) {
        match (HOW, vote) {
            (NO_ADOPTION, Vote::Promise(_)) => self.0.receive(port, Vote::Promise(None), out),
            (NO_RELAY, Vote::Decided(_)) => self.0.receive(port, vote, &mut Outbox::new(2)),
            (ECHOES, Vote::Decided(_)) if self.leader().is_some() => out.send(port, vote),
            _ => self.0.receive(port, vote, out),
        }
    }

    fn leader(&self) -> Option<Id> {
        self.0.leader()
    }

    fn ignores(&self, vote: &Vote) -> bool {
        HOW != ECHOES && self.0.ignores(vote)
    }
}

#[test]
fn the_sound_protocols_hold_in_every_run() {
    for count in 1..=4 {
        let (faulty, reliable, n) = (nodes(count), nodes(count).with_any_faults(0), count as u64);
        assert!(most_messages::<Ballot>(&faulty) <= theory::ballot_bound(n));
        assert!(most_messages::<AfekGafni>(&reliable) <= theory::afek_gafni_bound(n));
        assert_eq!(most_messages::<Flooding>(&reliable), theory::broadcasts(n));
    }
    for count in 1..=3 {
        assert!(
            most_messages::<BallotMax>(&nodes(count)) <= theory::ballot_max_bound(count as u64)
        );
        assert!(
            most_messages::<Forwarding>(&nodes(count)) <= theory::forwarding_bound(count as u64)
        );
        assert!(most_messages::<SuppressorOnly>(&nodes(count)) > 0 || count == 1);
    }
}

#[test]
fn ballot_holds_on_five_nodes() {
    assert!(most_messages::<Ballot>(&nodes(5)) <= theory::ballot_bound(5));
}

#[test]
fn each_deliberate_break_is_caught() {
    let violation = |run: Outcome| run.violation.unwrap();
    assert!(matches!(
        violation(counterexample::<Altered<NO_ADOPTION>>(&nodes(3))),
        Violation::TwoLeaders(..)
    ));
    assert!(matches!(
        violation(counterexample::<Altered<SMALL_QUORUM>>(&nodes(4))),
        Violation::TwoLeaders(..)
    ));
    assert!(matches!(
        violation(counterexample::<Altered<NO_RELAY>>(&nodes(3))),
        Violation::Uninformed(_)
    ));
    assert_eq!(
        violation(counterexample::<Ballot>(&nodes(3).with_any_faults(2))),
        Violation::NoLeader
    );
    assert_eq!(violation(counterexample::<NoForwarding>(&nodes(3))), Violation::NoLeader);
    assert!(counterexample::<AfekGafni>(&nodes(3)).violation.is_some());
}

#[test]
fn a_protocol_that_never_falls_silent_does_not_pass() {
    let Verdict::Fails { run, shortest: false } = verdict::<Altered<ECHOES>>(&nodes(3)) else {
        panic!()
    };
    assert_eq!(run.violation, Some(Violation::Endless));
    assert!(run.events.len() < 200);
}

#[test]
fn an_unfinished_search_is_no_pass_and_hides_no_known_failure() {
    let needed = check::<Ballot>(&nodes(3), 10_000, &Silent).unwrap().states;
    assert!(matches!(
        check::<Ballot>(&nodes(3), needed, &Silent).unwrap().verdict,
        Verdict::Holds { .. }
    ));
    assert_eq!(
        check::<Ballot>(&nodes(3), needed - 1, &Silent).unwrap().verdict,
        Verdict::Unfinished
    );

    let Verdict::Fails { run, shortest: false } =
        check::<SuppressorOnly>(&nodes(5), 1000, &Silent).unwrap().verdict
    else {
        panic!()
    };
    assert_eq!(run.violation, Some(Violation::NoLeader));
    assert_eq!(check::<Ballot>(&nodes(9), 1000, &Silent), Err(Error::TooLargeToCheck(9)));
}

/// Whole nodes and a list of messages as (from, to, port, text), with nothing numbered or packed.
type PlainState<P> = (Vec<(P, bool)>, Vec<(usize, usize, Port, <P as Protocol>::Message)>);

/// Breadth-first search through plain states. Gives their number, and the depth of the first in
/// which the election could end unfinished. Also checks that ignored messages do nothing.
fn plain_search<P: Protocol>(election: &Election) -> (usize, Option<usize>) {
    let count = election.nodes();
    let start: PlainState<P> =
        (election.ids().iter().map(|&id| (P::new(id, count), false)).collect(), Vec::new());
    let (mut seen, mut queue) = (HashSet::from([start.clone()]), VecDeque::from([(start, 0)]));
    while let Some(((members, flying), depth)) = queue.pop_front() {
        let linked = |a, b| flying.iter().any(|m| [(a, b), (b, a)].contains(&(m.0, m.1)));
        let may_end =
            (0..count).all(|a| (0..count).filter(|&b| linked(a, b)).count() <= election.faults());
        let informed = members.iter().filter(|(node, _)| node.leader().is_some()).count();
        if depth > 0 && may_end && informed < if P::EVERYONE_LEARNS { count } else { 1 } {
            return (seen.len(), Some(depth));
        }
        let wakes = (0..count).filter(|&node| !members[node].1).map(|node| (node, None));
        for (node, place) in
            wakes.chain(flying.iter().enumerate().map(|(place, m)| (m.1, Some(place))))
        {
            let (mut members, mut flying, mut out) =
                (members.clone(), flying.clone(), Outbox::new(count));
            match place.map(|place| flying.remove(place)) {
                None => members[node].0.wake(&mut out),
                Some((_, _, port, message)) => members[node].0.receive(port, message, &mut out),
            }
            members[node].1 = true;
            for (port, message) in out.drain() {
                let (to, port) = election.across(node, port).unwrap();
                flying.push((node, to, port, message));
            }
            flying.retain(|(_, to, port, message)| {
                let ignored = members[*to].1 && members[*to].0.ignores(message);
                let mut copy = members[*to].0.clone();
                copy.receive(*port, message.clone(), &mut out);
                let silent = out.drain().count() == 0;
                assert!(
                    !ignored || (silent && copy == members[*to].0),
                    "{message:?} has an effect"
                );
                !ignored
            });
            flying.sort_by_key(|message| format!("{message:?}"));
            if seen.insert((members.clone(), flying.clone())) {
                queue.push_back(((members, flying), depth + 1));
            }
        }
    }
    (seen.len(), None)
}

#[test]
fn the_states_are_those_of_a_plain_search() {
    fn compare<P: Protocol>(election: Election) {
        assert_eq!(
            (check::<P>(&election, 1_000_000, &Silent).unwrap().states, None),
            plain_search::<P>(&election)
        );
    }
    compare::<Ballot>(nodes(3));
    compare::<Ballot>(nodes(4));
    compare::<BallotMax>(nodes(3));
    compare::<Forwarding>(nodes(3));
    compare::<AfekGafni>(nodes(3).with_any_faults(0));
}

#[test]
fn a_counterexample_is_as_short_as_a_plain_search_finds() {
    fn compare<P: Protocol>(election: Election) {
        // Messages that do nothing are delivered after the losses.
        let events = counterexample::<P>(&election).events;
        let before_losses = events.iter().take_while(|event| event.event != EventKind::Drop);
        let steps = before_losses
            .filter(|event| matches!(event.event, EventKind::Wake | EventKind::Deliver));
        assert_eq!(Some(steps.count()), plain_search::<P>(&election).1);
    }
    compare::<NoForwarding>(nodes(3));
    compare::<Altered<NO_RELAY>>(nodes(4));
    compare::<Flooding>(nodes(4));
}
