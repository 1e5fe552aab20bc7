use std::collections::BTreeSet;

use proptest::prelude::*;
use rackwise_core::paths::{Path, Paths};
use rackwise_topology::paths::{PathRule, Router, channel_ends};
use rackwise_topology::{Failures, LinkId, LinkSpec, Network, NodeId, Seed, hops_to, read};

use crate::networks::{any_network, assert_close, generated, lattice, seeded};

const ECMP: PathRule = PathRule::Ecmp(Seed(1));

fn router(network: &Network, rule: PathRule) -> Router {
    Router::new(
        &network.clone().with_link_defaults(LinkSpec {
            bandwidth: "1".parse().ok(),
            latency: "1".parse().ok(),
        }),
        rule,
    )
    .unwrap()
}

fn find(router: &mut Router, [from, to]: [NodeId; 2], label: u64) -> Option<Path> {
    let mut path = Path::default();
    router.find(from.0, to.0, label, &mut path).then_some(path)
}

fn pairs(network: &Network) -> Vec<[NodeId; 2]> {
    let all =
        network.hosts().flat_map(|a| network.hosts().map(move |b| [a, b])).filter(|[a, b]| a != b);
    all.step_by(1 + network.node_count() / 8).collect()
}

/// Checks that a path is one way and conserves its flow, and returns the way's length.
fn length(network: &Network, [from, to]: [NodeId; 2], path: &Path) -> u32 {
    let end = path.hops[..path.widest].iter().fold(from, |here, hop| {
        assert!(here == from || network.relays(here));
        assert_eq!(channel_ends(network, hop.channel)[0], here);
        channel_ends(network, hop.channel)[1]
    });
    assert_eq!((end, path.latency), (to, path.widest as f64));
    let mut balance = vec![0.0; network.node_count()];
    (balance[from.index()], balance[to.index()]) = (1.0, -1.0);
    for hop in &path.hops {
        let [a, b] = channel_ends(network, hop.channel);
        balance[a.index()] -= hop.share;
        balance[b.index()] += hop.share;
    }
    assert_close(&balance, &vec![0.0; balance.len()]);
    path.widest as u32
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn three_rules_take_shortest_paths(network in any_network()) {
        for mut router in [ECMP, PathRule::Destination, PathRule::Spread].map(|rule| router(&network, rule)) {
            for pair in pairs(&network) {
                let found = find(&mut router, pair, 7).map(|path| length(&network, pair, &path));
                prop_assert_eq!(found, hops_to(&network, pair[1])[pair[0].index()]);
            }
        }
    }

    #[test]
    fn lattice_rules_give_real_paths(network in lattice()) {
        for mut router in [PathRule::DimensionOrder, PathRule::Greedy].map(|rule| router(&network, rule)) {
            for pair in pairs(&network) {
                if let Some(path) = find(&mut router, pair, 0) {
                    prop_assert!(Some(length(&network, pair, &path)) >= hops_to(&network, pair[1])[pair[0].index()]);
                }
            }
        }
    }

    #[test]
    fn ecmp_keeps_a_path_when_another_link_fails(network in any_network(), pick in any::<u32>()) {
        prop_assume!(network.link_count() > 0);
        let link = LinkId(pick % network.link_count() as u32);
        let left = network.without(&Failures { nodes: Vec::new(), links: vec![link] });
        let [mut before, mut during, mut without] = [&network, &network, &left].map(|network| router(network, ECMP));
        during.set_link(link.0, false);
        let names = |network: &Network, path: Option<Path>| {
            path.map(|path| path.hops.iter().map(|hop| network.link_name(LinkId(hop.channel.link())).to_owned()).collect::<Vec<_>>())
        };
        for pair in pairs(&network) {
            let (old, new) = (names(&network, find(&mut before, pair, 3)), names(&network, find(&mut during, pair, 3)));
            prop_assert_eq!(&new, &names(&left, find(&mut without, pair, 3)));
            prop_assert_eq!(old == new, !old.iter().flatten().any(|name| name == network.link_name(link)));
        }
    }
}

#[test]
fn ecmp_uses_parallel_links_evenly() {
    let mut router = router(&read::edge_list("a b\na b\nb a").unwrap().value, ECMP);
    let mut uses = [0; 3];
    (0..3000).for_each(|label| {
        uses[find(&mut router, [NodeId(0), NodeId(1)], label).unwrap().hops[0].channel.link()
            as usize] += 1
    });
    assert!(uses.iter().all(|count| (900..1100).contains(count)), "{uses:?}");
}

#[test]
fn tables_route_every_shift_of_a_fat_tree_without_conflict() {
    let mut router = router(&generated("fat-tree:6"), PathRule::Destination);
    for shift in 1..54 {
        let hops: Vec<_> = (0..54)
            .flat_map(|host| {
                find(&mut router, [NodeId(host), NodeId((host + shift) % 54)], 0).unwrap().hops
            })
            .collect();
        assert_eq!(
            hops.iter().map(|hop| hop.channel).collect::<BTreeSet<_>>().len(),
            hops.len(),
            "shift {shift}"
        );
    }
}

#[test]
fn dimension_order_goes_along_x_first_and_the_short_way() {
    let torus = generated("torus:5x5");
    let path =
        find(&mut router(&torus, PathRule::DimensionOrder), [NodeId(0), NodeId(17)], 0).unwrap();
    assert_eq!(
        path.hops.iter().map(|hop| channel_ends(&torus, hop.channel)[1].0).collect::<Vec<_>>(),
        [20, 15, 16, 17]
    );
}
