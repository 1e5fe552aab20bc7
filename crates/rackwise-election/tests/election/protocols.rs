use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rackwise_election::protocols::{
    AfekGafni, Ballot, BallotMax, Flooding, Forwarding, NoForwarding, SuppressorOnly,
};
use rackwise_election::{
    Election, EventKind, Outcome, Plan, Protocol, Seed, Violation, replay, run, theory, trace,
};

/// Up to 14 nodes with any ids and ports, any f that can be tolerated, and a seed for the plan.
fn scene() -> impl Strategy<Value = (Election, Seed)> {
    let ids = prop::collection::hash_set(any::<u32>(), 1..15).prop_flat_map(|ids| {
        let mut ids: Vec<u32> = ids.into_iter().collect();
        ids.sort_unstable();
        Just(ids).prop_shuffle()
    });
    (ids, prop_oneof![Just(usize::MAX), 0..7usize], any::<u64>()).prop_map(|(ids, faults, seed)| {
        let election = Election::with_ids(ids).unwrap().with_shuffled_ports(Seed(!seed));
        let faults = faults.min(election.faults());
        (election.with_faults(faults).unwrap(), Seed(seed))
    })
}

/// Recounts a run from its events, without the simulator's own referee.
fn elects_within<P: Protocol>(election: &Election, seed: Seed, bound: fn(u64) -> u64) -> Outcome {
    let plan = Plan::random(election, None, None, seed);
    let outcome = trace::<P>(election, &plan).unwrap();
    let of = |kind| outcome.events.iter().filter(move |event| event.event == kind);
    let nodes = election.nodes();

    let leader = of(EventKind::Decide).next().unwrap().to.unwrap();
    assert!(of(EventKind::Decide).all(|event| event.to == Some(leader)));
    assert_eq!(of(EventKind::Decide).count(), if P::EVERYONE_LEARNS { nodes } else { 1 });
    assert_eq!((outcome.violation, outcome.leader), (None, Some(election.ids()[leader])));
    assert!(!P::GREATEST_LEADS || outcome.leader == election.ids().iter().copied().max());

    assert_eq!(of(EventKind::Send).count() as u64, outcome.messages);
    assert_eq!(outcome.by_kind.iter().map(|(_, count)| count).sum::<u64>(), outcome.messages);
    assert!(outcome.messages <= bound(nodes as u64), "{} messages", outcome.messages);
    let links = |kind| -> std::collections::BTreeSet<_> {
        of(kind)
            .map(|event| (event.from.min(event.to.unwrap()), event.from.max(event.to.unwrap())))
            .collect()
    };
    assert_eq!(links(EventKind::Send).len() as u64, outcome.links_used);
    let faulty = links(EventKind::Drop);
    assert!(
        (0..nodes).all(|node| faulty.iter().filter(|(a, b)| [a, b].contains(&&node)).count()
            <= election.faults())
    );
    assert!(outcome.tree_depths().iter().all(Option::is_some));

    assert_eq!(replay::<P>(election, &outcome.events).unwrap().events, outcome.events);
    assert_eq!(
        run::<P>(election, &plan).unwrap(),
        Outcome { events: Vec::new(), ..outcome.clone() }
    );
    outcome
}

fn roots(outcome: &Outcome) -> usize {
    outcome.parents.iter().filter(|parent| parent.is_none()).count()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn forwarding_elects((election, seed) in scene()) {
        elects_within::<Forwarding>(&election, seed, theory::forwarding_bound);
    }

    #[test]
    fn ballot_elects((election, seed) in scene()) {
        elects_within::<Ballot>(&election, seed, theory::ballot_bound);
    }

    #[test]
    fn ballot_max_elects_and_builds_a_spanning_tree((election, seed) in scene()) {
        prop_assert_eq!(roots(&elects_within::<BallotMax>(&election, seed, theory::ballot_max_bound)), 1);
    }

    #[test]
    fn protocols_for_reliable_links_elect_there((election, seed) in scene()) {
        let reliable = election.with_any_faults(0);
        prop_assert_eq!(roots(&elects_within::<AfekGafni>(&reliable, seed, theory::afek_gafni_bound)), 1);
        prop_assert_eq!(roots(&elects_within::<Flooding>(&reliable, seed, theory::broadcasts)), 1);
    }
}

fn worst<P: Protocol>(nodes: usize) -> Outcome {
    let election = Election::new(nodes).unwrap();
    run::<P>(&election, &Plan::worst(&election)).unwrap()
}

#[test]
fn the_worst_case_has_its_reference_counts() {
    for (nodes, forwards, messages) in
        [(5, 9, 57), (9, 74, 342), (33, 4_776, 16_696), (129, 305_824, 987_872)]
    {
        let outcome = worst::<Forwarding>(nodes);
        assert_eq!(
            (outcome.violation, outcome.forwards, outcome.messages),
            (None, forwards, messages)
        );
        assert_eq!(theory::paper_forwards(nodes as u64 / 2), forwards);
        // HELLO, FWD, ACK and DEAD follow each other.
        assert_eq!((outcome.links_used, outcome.causal_depth), (theory::links(nodes as u64), 4));
    }
}

#[test]
fn the_forwards_follow_the_closed_form_for_any_n_and_f() {
    for (nodes, faults) in
        (1..14).flat_map(|nodes| (0..=(nodes - 1) / 2).map(move |faults| (nodes, faults)))
    {
        let ids = (0..nodes as u32).map(|node| node * 37 % 101).collect();
        let election = Election::with_ids(ids).unwrap().with_faults(faults).unwrap();
        let forwards = run::<Forwarding>(&election, &Plan::worst(&election)).unwrap().forwards;
        assert_eq!(forwards, theory::worst_forwards(nodes as u64, faults as u64));
    }
}

#[test]
fn the_broken_variants_deadlock_in_the_worst_case() {
    for nodes in 1..10 {
        assert_eq!(
            worst::<NoForwarding>(nodes).violation,
            (nodes >= 3).then_some(Violation::NoLeader)
        );
        assert_eq!(
            worst::<SuppressorOnly>(nodes).violation,
            (nodes >= 5).then_some(Violation::NoLeader)
        );
    }
}

#[test]
fn afek_gafni_stays_within_its_bound_at_size() {
    let election = Election::new(500).unwrap().with_any_faults(0).with_shuffled_ports(Seed(1));
    let outcome = run::<AfekGafni>(&election, &Plan::worst(&election)).unwrap();
    assert!(outcome.violation.is_none() && outcome.messages <= theory::afek_gafni_bound(500));
}
