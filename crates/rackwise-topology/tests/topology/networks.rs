//! Random networks for the property tests, and small helpers.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rackwise_topology::generate::Generator;
use rackwise_topology::routing::Traffic;
use rackwise_topology::{
    Element, FailureOrder, LinkSpec, Network, NetworkBuilder, NodeId, Role, Seed, Share, Silent,
};

pub(crate) const WITH_LINKS: Traffic = Traffic { sample: None, link_loads: true };

pub(crate) fn seeded(cases: u32) -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(1);
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

pub(crate) fn generated(text: &str) -> Network {
    text.parse::<Generator>().unwrap().build(Seed(1), &Silent).unwrap()
}

pub(crate) fn damaged(network: &Network, element: Element, share: f64, seed: u64) -> Network {
    let order = FailureOrder::random(network, element, Seed(seed));
    network.without(&order.first(Share::new(share).unwrap()))
}

#[track_caller]
pub(crate) fn assert_close(found: &[f64], expected: &[f64]) {
    assert_eq!(found.len(), expected.len());
    for (index, (a, b)) in found.iter().zip(expected).enumerate() {
        assert!((a - b).abs() <= 1e-11 * b.abs().max(1.0), "at {index}: {a}, not {b}");
    }
}

/// Small lattices of every kind, intact or with up to half their nodes and a third of their links gone.
pub(crate) fn lattice() -> impl Strategy<Value = Network> {
    let sides = prop_oneof![
        (1..40).prop_map(|x| format!("{x}")),
        (1..12, 1..12).prop_map(|(x, y)| format!("{x}x{y}")),
        (1..6, 1..6, 1..5).prop_map(|(x, y, z)| format!("{x}x{y}x{z}")),
    ];
    let kinds = ["torus:_", "mesh:_", "small-world:_,p=1,alpha=1", "small-world:_,p=0.3,alpha=3"];
    let ibts = [
        "ibt:8x8,bypass=2",
        "ibt:8x8,bypass=4",
        "ibt:12x12,bypass=4+8",
        "ibt:6x6x3,bypass=2,dimensions=2",
        "ibt:30,bypass=3+6+9",
        "ibt:7x5,bypass=1,dimensions=1",
    ];
    let text = prop_oneof![
        3 => (prop::sample::select(kinds.to_vec()), sides).prop_map(|(k, s)| k.replace('_', &s)),
        1 => prop::sample::select(ibts.to_vec()).prop_map(String::from),
    ];
    let share = |most: f64| prop_oneof![Just(0.0), 0.0..most];
    (text, share(0.5), share(0.3), any::<u64>()).prop_map(|(text, nodes, links, seed)| {
        damaged(
            &damaged(&generated(&text), Element::Nodes, nodes, seed),
            Element::Links,
            links,
            seed,
        )
    })
}

/// Random multigraphs. With switches, they have twins, hosts with several cables, hosts cabled to
/// hosts, and hosts that bridge separate fabrics.
pub(crate) fn tangle() -> impl Strategy<Value = Network> {
    let links = prop::collection::vec((any::<u32>(), any::<u32>(), 0..8), 0..70);
    (prop_oneof![Just(0u32), 1..8u32], 0..30u32, links).prop_map(|(switches, hosts, links)| {
        let mut builder = NetworkBuilder::new();
        let all = switches + hosts;
        for node in 0..all {
            builder.node(node, if node < switches { Role::Switch } else { Role::Host }).unwrap();
        }
        for (a, b, kind) in links.into_iter().filter(|_| all > 0) {
            let [a, b] = [a % all, b % if kind > 0 && switches > 0 { switches } else { all }];
            if a != b {
                builder.link(NodeId(a), NodeId(b), LinkSpec::default()).unwrap();
            }
        }
        builder.build().unwrap()
    })
}

pub(crate) fn any_network() -> impl Strategy<Value = Network> {
    let fat_tree = (0.0..0.4, any::<u64>())
        .prop_map(|(share, seed)| damaged(&generated("fat-tree:6"), Element::Links, share, seed));
    prop_oneof![3 => lattice(), 6 => tangle(), 1 => fat_tree]
}
