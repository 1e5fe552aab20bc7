use std::sync::Mutex;

use rackwise_topology::routing::{LookAhead, Message, Routing, Rule, Sample, Traffic, route};
use rackwise_topology::{Element, Error, Network, NodeId, Seed, Silent, distances};

use crate::networks::{WITH_LINKS, damaged, generated};

const RULES: [Rule; 3] =
    [Rule::Shortest, Rule::Greedy(LookAhead::Two), Rule::GreedyNoReturn(LookAhead::Two, None)];

fn sample(pairs: u64) -> Traffic {
    Traffic { sample: Some(Sample { pairs, seed: Seed(1) }), link_loads: false }
}

#[test]
fn results_are_the_same_to_the_bit_for_any_thread_count() {
    let everything = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| {
            let network =
                damaged(&generated("small-world:36x36,best-of=3"), Element::Nodes, 0.15, 1);
            let loads = |traffic| RULES.map(|rule| rule.route(&network, traffic, &Silent).unwrap());
            (distances(&network, &Silent), loads(WITH_LINKS), loads(sample(50_000)))
        })
    };
    assert_eq!(everything(1), everything(2));
    assert_eq!(everything(1), everything(5));
}

#[test]
fn a_sample_is_marked_and_scaled_to_all_pairs() {
    let network = damaged(&generated("ibt:32x32,bypass=4+8"), Element::Nodes, 0.25, 1);
    for rule in RULES {
        let exact = rule.route(&network, Traffic::ALL_PAIRS, &Silent).unwrap();
        let sampled = rule.route(&network, sample(100_000), &Silent).unwrap();
        assert_eq!(exact.sampled_pairs(), None);
        assert!((100_000..101_000).contains(&sampled.sampled_pairs().unwrap()));

        let total = |loads: &[f64]| loads.iter().sum::<f64>();
        assert!((total(sampled.nodes()) / total(exact.nodes()) - 1.0).abs() < 0.02);
        assert!((sampled.mean_hops().unwrap() / exact.mean_hops().unwrap() - 1.0).abs() < 0.02);
        assert!((sampled.lost_share().unwrap() - exact.lost_share().unwrap()).abs() < 0.005);
        assert_eq!(rule.route(&network, sample(u64::MAX), &Silent).unwrap(), exact);
    }
}

#[test]
fn with_fewer_than_two_hosts_nothing_is_routed() {
    let nothing = damaged(&generated("torus:4x4"), Element::Nodes, 1.0, 1);
    for network in [nothing, generated("torus:1")] {
        for (rule, traffic) in RULES.iter().flat_map(|r| [(r, WITH_LINKS), (r, sample(5))]) {
            let loads = rule.route(&network, traffic, &Silent).unwrap();
            assert_eq!((loads.lost_share(), loads.mean_hops()), (None, None));
            assert_eq!((loads.forwarding_index(), loads.variation(&network)), (0.0, None));
        }
    }
}

#[test]
fn progress_adds_up_to_one() {
    let network = damaged(&generated("torus:40x40"), Element::Nodes, 0.1, 1);
    let heard = Mutex::new(Vec::new());
    let listen = |share| heard.lock().unwrap().push(share);
    distances(&network, &listen);
    RULES[1].route(&network, Traffic::ALL_PAIRS, &listen).unwrap();
    let heard = heard.into_inner().unwrap();
    assert!(heard.len() > 10);
    assert!((heard.iter().sum::<f64>() - 2.0).abs() < 1e-9);
}

struct Custom(Network, fn(&Network, &Message) -> Option<NodeId>);

impl Routing for Custom {
    type Memory = ();

    fn network(&self) -> &Network {
        &self.0
    }

    fn next_hop(&self, message: &Message, (): &mut ()) -> Option<NodeId> {
        self.1(&self.0, message)
    }
}

#[test]
fn a_users_rule_can_neither_jump_nor_circle_for_ever() {
    let run = |text, hop| route(&Custom(generated(text), hop), Traffic::ALL_PAIRS, &Silent);
    let first_port: fn(&Network, &Message) -> _ = |network, m| network.neighbors(m.here).next();
    assert!(matches!(run("torus:9", |_, m| Some(m.target)), Err(Error::BadHop { .. })));
    // From the switch, the first port leads to a host, which does not relay.
    assert!(matches!(run("star:3", first_port), Err(Error::BadHop { .. })));
    // Going along x alone reaches 3 of the 15 other nodes.
    assert_eq!(run("torus:4x4", first_port).unwrap().lost_share(), Some(0.8));
}
