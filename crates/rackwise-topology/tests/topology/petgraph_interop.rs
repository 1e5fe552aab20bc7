use petgraph::algo::{self, floyd_warshall, min_spanning_tree};
use petgraph::data::Element;
use petgraph::graph::UnGraph;
use petgraph::visit::{Bfs, Walker};
use proptest::prelude::*;
use rackwise_topology::{Error, LinkSpec, Network, NodeData, NodeId, Role, read};

use crate::networks::{any_network, generated, seeded};

type Graph = UnGraph<NodeData, LinkSpec>;

#[test]
fn petgraphs_algorithms_run_on_a_network() {
    let tree = generated("fat-tree:4");
    assert_eq!(Bfs::new(&tree, NodeId(0)).iter(&tree).count(), 36);
    assert_eq!(algo::articulation_points::articulation_points(&tree).len(), 8);
    assert_eq!(algo::bridges(&tree).count(), 16);
    assert_eq!(algo::tarjan_scc(&tree).len(), 1);
    assert!(algo::is_bipartite_undirected(&tree, NodeId(0)));
    assert_eq!(floyd_warshall(&tree, |_| 1).unwrap()[&(NodeId(0), NodeId(15))], 6);
    let spanning = min_spanning_tree(&tree).filter(|part| matches!(part, Element::Edge { .. }));
    assert_eq!(spanning.count(), 35);
}

#[test]
fn link_weights_reach_petgraph() {
    use petgraph::visit::EdgeRef;
    let network = read::edge_list("a b - 5s\na c - 1s\nc b - 2s").unwrap().value;
    let times =
        algo::dijkstra(&network, NodeId(0), None, |link| link.weight().latency.unwrap().seconds());
    assert_eq!(times[&NodeId(1)], 3.0);
}

#[test]
fn graphs_that_are_no_network_are_refused() {
    assert_eq!(
        Network::from_petgraph(&UnGraph::<(), ()>::from_edges([(0, 1), (1, 2)]))
            .unwrap()
            .link_count(),
        2
    );
    let looped = Network::from_petgraph(&UnGraph::<(), ()>::from_edges([(1, 1)]));
    assert_eq!(looped.unwrap_err(), Error::BadLink(1, 1));
    for (names, error) in [
        (["a", "a"], Error::DuplicateName("a".into())),
        (["a", "b c"], Error::BadName("b c".into())),
    ] {
        let mut graph = Graph::default();
        for name in names {
            graph.add_node(NodeData { name: name.into(), role: Role::Host, server: None });
        }
        assert_eq!(Network::try_from(&graph).unwrap_err(), error);
    }
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn a_copy_converts_back(network in any_network()) {
        let network = network.with_link_defaults(LinkSpec { bandwidth: "1Gbps".parse().ok(), latency: None });
        let graph = Graph::from(&network);
        prop_assert_eq!(algo::connected_components(&graph), algo::connected_components(&network));
        let back = Network::try_from(&graph).unwrap();
        let describe = |n: &Network| {
            let nodes: Vec<_> = n.nodes().map(|node| (n.name(node).to_owned(), n.role(node))).collect();
            (nodes, n.links().map(|link| (n.ends(link), n.link_spec(link))).collect::<Vec<_>>())
        };
        prop_assert_eq!(describe(&back), describe(&network));
    }
}
