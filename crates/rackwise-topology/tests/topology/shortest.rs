use proptest::prelude::*;
use rackwise_topology::routing::{Routing, Rule, Shortest, Tally, Traffic};
use rackwise_topology::{
    Element, Error, LinkSpec, Network, NetworkBuilder, NodeId, Role, Silent, distances, hops_to,
};

use crate::networks::{WITH_LINKS, any_network, assert_close, damaged, generated, seeded};

/// Loads of nodes and links: a message leaves each node by each link towards the target, in
/// proportion to the shortest paths beyond it.
fn loads_by_splitting(network: &Network) -> (Vec<f64>, Vec<f64>) {
    let (mut nodes, mut links) = (vec![0.0; network.node_count()], vec![0.0; network.link_count()]);
    for target in network.hosts() {
        let hops = &hops_to(network, target);
        let onward = |node: NodeId| {
            network.ports(node).iter().filter(move |port| {
                hops[port.neighbor.index()].map(|n| n + 1) == hops[node.index()]
                    && (port.neighbor == target || network.relays(port.neighbor))
            })
        };
        let mut nearest_first: Vec<_> =
            network.nodes().filter(|n| hops[n.index()] > Some(0)).collect();
        nearest_first.sort_by_key(|node| hops[node.index()]);
        let mut paths = vec![1.0; network.node_count()];
        for &node in &nearest_first {
            paths[node.index()] = onward(node).map(|port| paths[port.neighbor.index()]).sum();
        }
        let mut entered = vec![0.0; network.node_count()];
        for &node in nearest_first.iter().rev() {
            nodes[node.index()] += entered[node.index()];
            let leaving = entered[node.index()] + f64::from(network.role(node) == Role::Host);
            for port in onward(node) {
                let part = leaving * paths[port.neighbor.index()] / paths[node.index()];
                entered[port.neighbor.index()] += part;
                links[port.link.index()] += part;
            }
        }
    }
    (nodes, links)
}

fn check_against_twin(network: &Network) {
    let (nodes, links) = loads_by_splitting(network);
    let with_links = Rule::Shortest.route(network, WITH_LINKS, &Silent).unwrap();
    assert_close(with_links.nodes(), &nodes);
    assert_close(with_links.links().unwrap(), &links);
}

#[test]
fn a_fat_tree_spreads_its_load_evenly_over_each_tier() {
    let network = generated("fat-tree:4");
    let loads = Rule::Shortest.route(&network, Traffic::ALL_PAIRS, &Silent).unwrap();
    let load = |name| loads.nodes()[network.find_node(name).unwrap().index()];
    // An edge sees 2 local messages and 2 * 2 * 14 others. An aggregate sees half of its pod's 8
    // messages between edges and 2 * 4 * 12 between pods. The 16 * 12 of those share 4 cores.
    assert_close(&["h0", "edge3", "agg5", "core2"].map(load), &[0.0, 58.0, 52.0, 48.0]);
}

#[test]
fn a_larger_network_agrees_with_the_twin() {
    check_against_twin(&damaged(&generated("small-world:24x25"), Element::Nodes, 0.2, 3));
}

/// A line of nodes with eight cables between neighbours: its ends have 8^(length - 1) paths.
fn braid(length: u32) -> Network {
    let mut builder = NetworkBuilder::new();
    let nodes: Vec<_> = (0..length).map(|name| builder.node(name, Role::Host).unwrap()).collect();
    for pair in nodes.windows(2).flat_map(|pair| [pair; 8]) {
        builder.link(pair[0], pair[1], LinkSpec::default()).unwrap();
    }
    builder.build().unwrap()
}

#[test]
fn path_counts_beyond_the_range_of_a_float_work_or_are_refused() {
    let loads = Rule::Shortest.route(&braid(600), Traffic::ALL_PAIRS, &Silent).unwrap();
    let expected: Vec<f64> = (0..600).map(|node| f64::from(2 * node * (599 - node))).collect();
    assert_close(loads.nodes(), &expected);
    let too_long = Rule::Shortest.route(&braid(700), Traffic::ALL_PAIRS, &Silent);
    assert_eq!(too_long, Err(Error::TooManyPaths));
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn loads_agree_with_the_twin(network in any_network()) {
        check_against_twin(&network);
    }

    #[test]
    fn hops_are_distances_and_loads_sum_to_them(network in any_network()) {
        let found = distances(&network, &Silent);
        let loads = Rule::Shortest.route(&network, WITH_LINKS, &Silent).unwrap();
        prop_assert_eq!(loads.mean_hops(), found.mean());

        let (connected, apart) = (found.connected_pairs() as f64, found.unreachable_pairs() as f64);
        let hops = found.mean().unwrap_or(0.0) * connected;
        let sums = [loads.nodes().iter().sum(), loads.links().unwrap().iter().sum()];
        assert_close(&sums, &[hops - connected, hops]);
        assert_close(&[loads.lost_share().unwrap_or(0.0) * (connected + apart)], &[apart]);
    }

    #[test]
    fn a_single_message_takes_a_shortest_path(network in any_network(), pick in any::<[usize; 2]>()) {
        let hosts: Vec<_> = network.hosts().collect();
        prop_assume!(!hosts.is_empty());
        let [source, target] = pick.map(|index| hosts[index % hosts.len()]);
        let (rule, mut here, mut memory) = (Shortest::new(&network), source, Vec::new());
        prop_assert_eq!(rule.walk(source, target, &mut Tally::new(&network, false)), Ok(()));

        let mut hops = 0;
        let at = |here, hops| rackwise_topology::routing::Message { source, target, here, previous: None, hops };
        while let Some(next) = rule.next_hop(&at(here, hops), &mut memory) {
            (here, hops) = (next, hops + 1);
        }
        prop_assert_eq!((here == target).then_some(hops), hops_to(&network, target)[source.index()]);
    }
}
