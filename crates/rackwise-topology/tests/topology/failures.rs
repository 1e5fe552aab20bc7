use std::collections::BTreeSet;

use proptest::prelude::*;
use rackwise_topology::routing::{Rule, Traffic};
use rackwise_topology::{
    Element, FailureOrder, Failures, Network, Pick, Progress, Seed, Share, Silent, Sweep, cascade,
    read,
};

use crate::networks::{WITH_LINKS, any_network, damaged, generated, seeded};

fn share(fraction: f64) -> Share {
    Share::new(fraction).unwrap()
}

fn shortest(
    network: &Network,
    progress: &dyn Progress,
) -> Result<rackwise_topology::routing::Loads, rackwise_topology::Error> {
    Rule::Shortest.route(network, Traffic::ALL_PAIRS, progress)
}

#[test]
fn names_are_taken_literally() {
    let network = read::edge_list("a #b\na #b\na a--#b\nc a").unwrap().value;
    let names: Vec<_> = network.links().map(|link| network.link_name(link)).collect();
    assert_eq!(names, ["a--#b#2", "a--#b#3", "a--a--#b", "c--a"]);

    let left = network.without(&read::failures("#b\r\n\r\n c--a \r\n#b", &network).unwrap().value);
    assert_eq!(left.nodes().map(|node| left.name(node)).collect::<Vec<_>>(), ["a", "a--#b", "c"]);
    assert_eq!(left.links().map(|link| left.link_name(link)).collect::<Vec<_>>(), ["a--a--#b"]);
}

#[test]
fn an_unknown_name_gets_its_line_and_the_closest_one() {
    let tree = generated("fat-tree:4");
    for (typed, closest) in [("Core3", "`core3`"), ("edge0--h1", "`h1--edge0`")] {
        let error = read::failures(&format!("h0\n\n{typed}\n"), &tree).unwrap_err();
        assert_eq!(error.line, 3);
        assert!(error.remedy.ends_with(closest), "{error}");
    }
}

#[test]
fn targeted_failures_take_the_busiest_parts_first() {
    let line = generated("mesh:5");
    let loads = Rule::Shortest.route(&line, WITH_LINKS, &Silent).unwrap();
    let first =
        |element, part| FailureOrder::by_load(&line, element, &loads).unwrap().first(share(part));
    assert_eq!(first(Element::Nodes, 0.4), read::failures("2\n1", &line).unwrap().value);
    assert_eq!(first(Element::Links, 0.5), read::failures("1--2\n2--3", &line).unwrap().value);
    assert!(
        FailureOrder::by_load(&line, Element::Links, &shortest(&line, &Silent).unwrap()).is_err()
    );
}

#[test]
fn hosts_do_not_start_to_relay_when_all_switches_fail() {
    let left = damaged(&generated("fat-tree:4"), Element::Switches, 1.0, 1);
    assert_eq!((left.host_count(), left.switch_count()), (16, 0));
    assert!(left.nodes().all(|node| !left.relays(node)));
}

#[test]
fn a_cascade_runs_until_no_node_is_overloaded() {
    // Each node of a ring of 9 relays 12 messages. Without one node it is a line of 8, whose loads
    // are 0, 12, 20, 24, 24, 20, 12, 0.
    let ring = generated("torus:9");
    let line = ring.without(&read::failures("0", &ring).unwrap().value);
    let run = |network: &Network, capacity| {
        cascade(
            network,
            shortest(network, &Silent).unwrap(),
            capacity,
            usize::MAX,
            shortest,
            &Silent,
        )
        .unwrap()
    };
    assert_eq!(run(&ring, 12.0).rounds, []);
    assert_eq!(run(&ring, 11.0).network.node_count(), 0);
    assert_eq!(run(&line, 12.0).rounds, [4]);

    let torus = damaged(&generated("torus:12x12"), Element::Nodes, 0.1, 1);
    let end = run(&torus, 1000.0);
    let loads = shortest(&torus, &Silent).unwrap();
    let cut_short = cascade(&torus, loads, 1000.0, 1, shortest, &Silent).unwrap();
    assert!(!cut_short.settled && cut_short.rounds == end.rounds[..1]);
    assert!(end.settled && end.loads.forwarding_index() <= 1000.0);
    assert_eq!(end.network.node_count() + end.overloaded(), 130);
}

#[test]
fn a_trial_does_not_depend_on_the_rest_of_its_sweep() {
    let torus = generated("torus:10x10");
    let survivors = |shares: &[f64], trials| {
        let shares = shares.iter().map(|&part| share(part)).collect();
        let sweep = Sweep { shares, pick: Pick::Random(Element::Nodes), trials, seed: Seed(7) };
        let names =
            |left: &Network| left.nodes().map(|n| left.name(n).to_owned()).collect::<Vec<_>>();
        sweep.run(&torus, |left, _, _| Ok(names(left)), &Silent).unwrap()
    };
    let (long, short) = (survivors(&[0.0, 0.1, 0.3], 5), survivors(&[0.3], 2));
    assert_eq!(long.iter().map(|point| point.trials.len()).collect::<Vec<_>>(), [1, 5, 5]);
    assert_eq!(long[2].trials[..2], short[0].trials);
    assert_eq!(long[2].trials.iter().collect::<BTreeSet<_>>().len(), 5);
    assert_eq!(long[2].estimate(|names| Some(names.len() as f64)).unwrap().value, 70.0);
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn what_survives_keeps_its_names_and_port_order(network in any_network(), seed in any::<u64>()) {
        let pick = |element| FailureOrder::random(&network, element, Seed(seed)).first(share(0.2));
        let failures = Failures { nodes: pick(Element::Nodes).nodes, links: pick(Element::Links).links };
        let left = network.without(&failures);
        prop_assert_eq!(left.node_count(), network.node_count() - failures.nodes.len());
        for node in left.nodes() {
            let before = network.ports(network.find_node(left.name(node)).unwrap()).iter();
            let expected: Vec<_> = before
                .filter(|p| !failures.nodes.contains(&p.neighbor) && !failures.links.contains(&p.link))
                .map(|port| (network.name(port.neighbor), network.link_name(port.link)))
                .collect();
            let found = left.ports(node).iter().map(|p| (left.name(p.neighbor), left.link_name(p.link)));
            prop_assert_eq!(found.collect::<Vec<_>>(), expected);
        }
    }
}
