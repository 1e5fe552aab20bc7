use std::collections::BTreeSet;

use proptest::prelude::*;
use rackwise_topology::generate::Generator;
use rackwise_topology::routing::{LookAhead, Rule, Traffic};
use rackwise_topology::{Network, NodeId, Seed, Silent};

use crate::networks::{generated, seeded};

fn neighbor_names(network: &Network, node: u32) -> Vec<&str> {
    network.neighbors(NodeId(node)).map(|next| network.name(next)).collect()
}

fn is_simple(network: &Network) -> bool {
    network
        .nodes()
        .all(|n| network.neighbors(n).collect::<BTreeSet<_>>().len() == network.degree(n))
}

#[test]
fn networks_have_their_known_counts() {
    for (text, hosts, switches, links, cable) in [
        ("torus:4x5x6", 120, 0, 360, Some(360)),
        ("mesh:4x5", 20, 0, 31, Some(31)),
        ("torus:2x2x2", 8, 0, 12, Some(12)),
        ("torus:1", 1, 0, 0, Some(0)),
        // Each node adds one bypass, half of them of length 8 and half of length 32.
        ("ibt:128x128,bypass=8+32", 16384, 0, 49152, Some(16384 * 22)),
        ("small-world:16x16,p=0", 256, 0, 512, Some(512)),
        ("star:7", 7, 1, 7, None),
        ("fat-tree:16", 1024, 320, 3072, None),
        ("Fat_Tree: 2", 2, 5, 6, None),
    ] {
        let network = generated(text);
        let counts = (network.host_count(), network.switch_count(), network.link_count());
        assert_eq!((counts, network.cable_length()), ((hosts, switches, links), cable), "{text}");
    }
}

#[test]
fn ports_run_through_the_dimensions_and_then_the_bypass() {
    // Node 17 is (1, 1): s = 2, so its bypass runs along x and has the second length.
    let network = generated("ibt:16x16,bypass=8+4");
    assert_eq!(neighbor_names(&network, 17), ["33", "1", "18", "16", "81", "209"]);
    assert_eq!(network.coordinates(NodeId(18)).unwrap().collect::<Vec<_>>(), [1, 2]);
}

#[test]
fn shortcut_lengths_follow_the_power_law() {
    // A plane has 4r cells at distance r, so with alpha = 2 the lengths 4..8 and 16..32 come in
    // the ratio of their sums of 1/r.
    let network = generated("small-world:128x128,p=1,alpha=2");
    let count = |lengths: std::ops::Range<u32>| {
        network.links().filter(|&l| lengths.contains(&network.link_length(l).unwrap())).count()
            as f64
    };
    let harmonic = |lengths: std::ops::Range<u32>| lengths.map(|r| 1.0 / f64::from(r)).sum::<f64>();
    let expected = harmonic(4..8) / harmonic(16..32);
    assert!((count(4..8) / count(16..32) / expected - 1.0).abs() < 0.08);
    assert_eq!(network.link_count(), 3 * 16384);
    assert!((4600..5200).contains(&(generated("small-world:128x128,p=0.3").link_count() - 32768)));
}

#[test]
fn the_best_of_an_ensemble_beats_most_single_instances() {
    let hops = |text: &str, seed| {
        let network = text.parse::<Generator>().unwrap().build(Seed(seed), &Silent).unwrap();
        let loads = Rule::Greedy(LookAhead::Two).route(&network, Traffic::ALL_PAIRS, &Silent);
        loads.unwrap().mean_hops().unwrap()
    };
    let best = hops("small-world:20x20,p=0.1,best-of=30", 1);
    let better = (100..130).filter(|&seed| hops("small-world:20x20,p=0.1", seed) < best).count();
    assert!(better <= 4, "{better} of 30 were better");
}

#[test]
fn impossible_parameters_are_refused_with_the_reason() {
    for (text, reason) in [
        ("ibt:30x30,bypass=8+32", "side 30 is not a positive multiple of 4"),
        ("ibt:32x32,bypass=6+8", "use 4 or 8"),
        ("ibt:8x8,bypass=8", "does not fit"),
        ("ibt:8x8,bypass=0", "use 2"),
        ("ibt:8x8", "needs bypass lengths"),
        ("ibt:8x8,bypass=2,dimensions=3", "1 to 2 bypass dimensions"),
        ("torus:", "a size is missing"),
        ("torus:4x0", "each of 1 or more"),
        ("torus:4xfour", "`four` is not a size"),
        ("torus:4x4,p=1", "takes only a size"),
        ("torus:65536x65536x65536", "limit of 4194304 nodes"),
        ("torus:99999999999999999999", "limit of 4194304 nodes"),
        ("small-world:8x8,p=2", "probability"),
        ("small-world:8x8,alpha=NaN", "alpha from 0 to 10"),
        ("small-world:8x8,alpah=1", "the options are p, degree, alpha, best-of"),
        ("small-world:8x8,degree=3", "from 4 to 18"),
        ("small-world:9x9,degree=5", "loose"),
        ("small-world:8x8,best-of=0", "best-of"),
        ("star:0", "needs a host"),
        ("star:4194304", "limit"),
        ("fat-tree:7", "use 6 or 8"),
        ("fat-tree:1000", "limit"),
        ("ring:8", "not a generator"),
    ] {
        let error = text.parse::<Generator>().unwrap_err().to_string();
        assert!(error.contains(reason), "{text}: {error}");
    }
    let hypercube: Generator = format!("torus:{}", ["2"; 22].join("x")).parse().unwrap();
    assert!(hypercube.build(Seed(1), &Silent).unwrap_err().to_string().contains("33554432 links"));
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn small_worlds_have_no_duplicates(x in 1..9, y in 1..9, alpha in 0..=10, seed in any::<u64>()) {
        let generator: Generator = format!("small-world:{x}x{y},alpha={alpha}").parse().unwrap();
        prop_assert!(is_simple(&generator.build(Seed(seed), &Silent).unwrap()));
    }

    #[test]
    fn a_fixed_degree_holds_at_every_node(
        x in 2..12, y in 2..12, degree in 4..9usize, alpha in 0..=10, seed in any::<u64>(),
    ) {
        let generator = format!("small-world:{x}x{y},degree={degree},alpha={alpha}").parse::<Generator>();
        prop_assume!(generator.is_ok());
        let network = generator.unwrap().build(Seed(seed), &Silent).unwrap();
        prop_assert!(is_simple(&network));
        prop_assert!(network.nodes().all(|node| network.degree(node) == degree));
    }
}
