use petgraph::algo::dijkstra;
use petgraph::visit::{EdgeFiltered, EdgeRef};
use proptest::prelude::*;
use rackwise_topology::graph::LinkRef;
use rackwise_topology::{Element, Network, Silent, distances, hops_to};

use crate::networks::{any_network, damaged, generated, seeded};

fn histogram_by_dijkstra(network: &Network) -> Vec<u64> {
    let mut histogram = Vec::new();
    for source in network.hosts() {
        let usable = |link: LinkRef| link.source() == source || network.relays(link.source());
        let found = dijkstra(&EdgeFiltered::from_fn(network, usable), source, None, |_| 1usize);
        for &distance in network.hosts().filter(|&h| h != source).filter_map(|h| found.get(&h)) {
            histogram.resize(histogram.len().max(distance + 1), 0);
            histogram[distance] += 1;
        }
    }
    histogram
}

#[test]
fn reference_networks_have_their_known_distances() {
    for (text, diameter, mean) in [
        ("torus:128x128", 128, 64.003906),
        ("ibt:128x128,bypass=8+32", 14, 8.171519),
        ("ibt:8x8,bypass=2", 5, 2.730159),
        ("ibt:30x30x36,bypass=6+12", 12, 7.515386),
        // Two different points of a line of n lie (n + 1) / 3 apart on average.
        ("mesh:1100", 1099, 367.0),
        // A hypercube of d dimensions has a mean of d 2^(d-1) / (2^d - 1).
        ("torus:2x2x2x2x2x2x2x2x2x2", 10, 5120.0 / 1023.0),
        // Each host has 7 others at 2 hops, 56 at 4 and 960 at 6.
        ("fat-tree:16", 6, 5998.0 / 1023.0),
        ("star:100000", 2, 2.0),
        // Large enough for narrow batches. Each side of 256 adds 64 on average, over all pairs.
        ("torus:256x256", 256, 128.0 * 65536.0 / 65535.0),
    ] {
        let found = distances(&generated(text), &Silent);
        assert_eq!(found.diameter(), Some(diameter), "{text}");
        assert!((found.mean().unwrap() - mean).abs() < 5e-7, "{text}: {:?}", found.mean());
        assert_eq!(found.unreachable_pairs(), 0, "{text}");
    }
}

#[test]
fn networks_of_several_batches_agree_with_petgraph() {
    for (text, share) in
        [("torus:40x40", 0.25), ("small-world:37x37", 0.1), ("mesh:11x11x11", 0.05)]
    {
        let network = damaged(&generated(text), Element::Nodes, share, 1);
        assert_eq!(distances(&network, &Silent).histogram(), histogram_by_dijkstra(&network));
    }
}

#[test]
fn with_no_connected_pair_there_is_no_diameter_or_mean() {
    let torus = generated("torus:4x4");
    for (element, unreachable) in [(Element::Nodes, 0), (Element::Links, 240)] {
        let found = distances(&damaged(&torus, element, 1.0, 1), &Silent);
        assert_eq!((found.diameter(), found.mean()), (None, None));
        assert_eq!(found.unreachable_pairs(), unreachable);
    }
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn the_histogram_agrees_with_petgraph(network in any_network()) {
        let found = distances(&network, &Silent);
        prop_assert_eq!(found.histogram(), histogram_by_dijkstra(&network));
        let hosts = network.host_count() as u64;
        prop_assert_eq!(found.connected_pairs() + found.unreachable_pairs(), hosts * hosts - hosts);
    }

    #[test]
    fn distance_is_symmetric_and_no_relay_offers_a_shortcut(network in any_network()) {
        let to: Vec<_> = network.nodes().map(|node| hops_to(&network, node)).collect();
        for (a, b) in network.nodes().flat_map(|a| network.nodes().map(move |b| (a, b))) {
            prop_assert_eq!(to[a.index()][b.index()], to[b.index()][a.index()]);
            for via in network.neighbors(a).filter(|&via| network.relays(via)) {
                if let Some(rest) = to[b.index()][via.index()] {
                    prop_assert!(to[b.index()][a.index()].is_some_and(|direct| direct <= rest + 1));
                }
            }
        }
    }

    #[test]
    fn losing_links_brings_no_hosts_closer(network in any_network(), seed in any::<u64>()) {
        let before = distances(&network, &Silent);
        let after = distances(&damaged(&network, Element::Links, 0.2, seed), &Silent);
        for reach in 0..after.histogram().len() {
            let within = |histogram: &[u64]| histogram.iter().take(reach + 1).sum::<u64>();
            prop_assert!(within(after.histogram()) <= within(before.histogram()));
        }
    }
}
