use rackwise_election::protocols::{Ballot, Flooding, Forwarding};
use rackwise_election::{
    Action, Adversary, Election, Envelope, Error, FaultShape, Faults, Plan, Seed, Silent, Verdict,
    check, costliest, read, replay, run, simulate, trials,
};

#[test]
fn impossible_elections_are_refused() {
    assert_eq!(Election::new(0), Err(Error::NodeCount(0)));
    assert_eq!(Election::new(usize::MAX), Err(Error::NodeCount(usize::MAX)));
    assert_eq!(Election::with_ids(vec![3, 9, 3]), Err(Error::DuplicateId(3)));
    assert_eq!(
        Election::new(6).unwrap().with_faults(3),
        Err(Error::TooManyFaults { nodes: 6, faults: 3 })
    );
}

#[test]
fn ports_lead_back() {
    let election = Election::new(9).unwrap().with_shuffled_ports(Seed(1));
    for (node, port) in (0..9).flat_map(|node| (0..8).map(move |port| (node, port))) {
        let (other, back) = election.across(node, port).unwrap();
        assert_eq!(election.across(other, back), Some((node, port)));
    }
    assert_eq!((election.across(0, 8), election.across(9, 0)), (None, None));
}

#[test]
fn shapes_use_the_fault_limit_and_keep_to_it() {
    let election = Election::new(9).unwrap();
    let links = FaultShape::ALL.map(|shape| {
        let faults = Faults::shaped(&election, shape, &mut Seed(1).stream());
        assert!((0..9).all(|node| faults.at(node) <= 4));
        (0..9).map(|node| faults.at(node)).sum::<usize>() / 2
    });
    assert_eq!(links[..4], [0, 10, 16, 4]);
    assert!(links[4] > 9);
}

/// Wakes node 0, and then does one thing with every message.
struct Rogue<M>(bool, Vec<Envelope<M>>, fn(Envelope<M>) -> Option<Action<M>>);

impl<M> Adversary<M> for Rogue<M> {
    fn post(&mut self, envelope: Envelope<M>) {
        self.1.push(envelope);
    }

    fn next(&mut self) -> Option<Action<M>> {
        if std::mem::take(&mut self.0) { Some(Action::Wake(0)) } else { self.2(self.1.pop()?) }
    }
}

#[test]
fn an_adversary_is_held_to_the_model() {
    let election = Election::new(5).unwrap();
    let against =
        |wakes, handle| simulate::<Ballot>(&election, &mut Rogue(wakes, Vec::new(), handle), false);
    assert_eq!(
        against(true, |it| Some(Action::Drop(it))),
        Err(Error::FaultLimit { node: 0, faults: 2 })
    );
    assert_eq!(against(true, |_| None), Err(Error::Unaccounted));
    assert_eq!(against(false, |_| None), Err(Error::NobodyWakes));
    assert_eq!(against(true, |_| Some(Action::Wake(5))), Err(Error::NoSuchNode(5)));
    assert_eq!(against(true, |it| Some(Action::Deliver(it))).unwrap().leader, Some(0));
}

#[test]
fn campaigns_are_the_same_for_any_thread_count() {
    let election = Election::new(7).unwrap();
    let both = |threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let plan = |trial| Plan::random(&election, None, None, Seed(1).child(trial));
            (
                trials::<Flooding>(&election, 300, plan, &Silent).unwrap(),
                costliest::<Ballot>(&election, 300, Seed(1), &Silent).unwrap(),
            )
        })
    };
    let (flooding, ballot) = both(1);
    assert!((1..300).contains(&flooding.violations) && flooding.notable.violation.is_some());
    assert_eq!(run::<Ballot>(&election, &ballot.plan).unwrap().messages, ballot.messages_max());
    assert_eq!(both(3), (flooding, ballot));
}

#[test]
fn the_search_nears_the_true_maximum_and_beats_the_papers_worst_case() {
    let four = Election::new(4).unwrap();
    let Verdict::Holds { costliest: exact, .. } =
        check::<Ballot>(&four, 100_000, &Silent).unwrap().verdict
    else {
        panic!()
    };
    let found = costliest::<Ballot>(&four, 2000, Seed(1), &Silent).unwrap().messages_max();
    assert!(
        found <= exact.messages && 10 * found >= 9 * exact.messages,
        "{found} of {}",
        exact.messages
    );

    let nine = Election::new(9).unwrap();
    assert!(costliest::<Forwarding>(&nine, 200, Seed(1), &Silent).unwrap().messages_max() > 342);
}

#[test]
fn a_trace_is_read_and_must_fit_its_run() {
    let (two, head) = (Election::new(2).unwrap(), "Event;From;To;Content\nwake;1;;\n");
    let events = read::trace(&format!("{head}DELIVER;1;0;Hello(1)\n")).unwrap().value;
    assert_eq!(replay::<Flooding>(&two, &events).unwrap().leader, Some(1));
    let unsent = read::trace(&format!("{head}deliver;0;1;Hello(0)\n")).unwrap().value;
    assert_eq!(replay::<Flooding>(&two, &unsent), Err(Error::NotInFlight { event: 2 }));
    let by_kind = read::trace("event from to kind\nwake 1 - -\ndeliver 1 0 HELLO").unwrap().value;
    assert_eq!(replay::<Flooding>(&two, &by_kind), replay::<Flooding>(&two, &events));
    assert_eq!(read::trace("nodes,event,from,to\n2,wake,0\n3,wake,0").unwrap_err().line, 3);
    assert_eq!(read::trace(&format!("{head}lose;0;1;x\n")).unwrap_err().line, 3);
}
