//! What holds for any graph.

use proptest::prelude::*;
use rackwise_allocation::{Capacity, Caps, Effort, Graph, Seed, Silent, partition, place};

use crate::seeded;

#[derive(Debug, Clone)]
struct Case {
    weights: Vec<u64>,
    edges: Vec<(u32, u32, u64)>,
}

impl Case {
    fn graph(&self) -> Graph {
        Graph::from_traffic(self.weights.len(), self.edges.clone())
            .unwrap()
            .with_vertex_weights(self.weights.clone())
            .unwrap()
    }

    fn cost(&self, parts: &[u32], distance: impl Fn(usize, usize) -> u32) -> u128 {
        self.edges
            .iter()
            .map(|&(a, b, weight)| {
                u128::from(weight)
                    * u128::from(distance(parts[a as usize] as usize, parts[b as usize] as usize))
            })
            .sum()
    }

    fn fits(&self, parts: &[u32], caps: &[u64]) -> bool {
        let mut loads = vec![0; caps.len()];
        parts.iter().zip(&self.weights).for_each(|(&part, weight)| loads[part as usize] += weight);
        loads.iter().zip(caps).all(|(load, cap)| load <= cap)
    }

    fn all_assignments(&self, parts: u32) -> impl Iterator<Item = Vec<u32>> {
        let count = self.weights.len() as u32;
        (0..parts.pow(count))
            .map(move |digits| (0..count).map(|place| digits / parts.pow(place) % parts).collect())
    }
}

fn any_case(most: u32) -> impl Strategy<Value = Case> {
    (
        1..=most,
        prop::sample::select(vec![1..=1u64, 0..=3, 1..=20]),
        prop::sample::select(vec![1..=1u64, 0..=9, 1..=1 << 45]),
    )
        .prop_flat_map(|(count, vertex, edge)| {
            let edges = prop::collection::vec((0..count, 0..count, edge), 0..4 * count as usize);
            (prop::collection::vec(vertex, count as usize), edges)
                .prop_map(|(weights, edges)| Case { weights, edges })
        })
}

/// Points in a plane, with the distance along the axes.
fn any_network(most: usize) -> impl Strategy<Value = Vec<Vec<u32>>> {
    prop::collection::vec((0..6u32, 0..6u32), 1..=most).prop_map(|points| {
        let distance = |a: usize, b: usize| {
            u32::from(a != b)
                + points[a].0.abs_diff(points[b].0)
                + points[a].1.abs_diff(points[b].1)
        };
        (0..points.len()).map(|a| (0..points.len()).map(|b| distance(a, b)).collect()).collect()
    })
}

fn used(parts: &[u32]) -> usize {
    parts.iter().collect::<std::collections::BTreeSet<_>>().len()
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn tiny_graphs_match_brute_force(case in any_case(8), parts in 1..4u32, imbalance in 0.0..0.6, network in any_network(3)) {
        let (graph, count) = (case.graph(), case.weights.len());
        let caps = Caps::equal(graph.total_weight(), parts as usize, imbalance).unwrap();
        let valid = case.all_assignments(parts).filter(|it| case.fits(it, caps.each()) && used(it) == count.min(parts as usize));
        let found = partition(&graph, &caps, Effort::Fast, Seed(1), &Silent).ok();
        prop_assert_eq!(found.as_ref().map(|it| it.cut.into()), valid.map(|it| case.cost(&it, |a, b| u32::from(a != b))).min());
        prop_assert!(found.is_none_or(|it| it.is_optimal));

        let caps = Caps::equal(graph.total_weight(), network.len(), imbalance).unwrap();
        let valid = case.all_assignments(network.len() as u32).filter(|it| case.fits(it, caps.each()));
        let found = place(&graph, &network[..], Capacity::Imbalance(imbalance), Seed(1), &Silent).ok();
        prop_assert_eq!(found.map(|it| it.hop_bytes), valid.map(|it| case.cost(&it, |a, b| network[a][b])).min());
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn a_partition_keeps_its_caps_and_reports_its_cut(
        case in prop_oneof![any_case(300), any_case(6000)], capacities in prop::collection::vec(1.0..3.0, 1..20), imbalance in prop_oneof![Just(0.0), 0.0..0.1], strong: bool,
    ) {
        let graph = case.graph();
        let caps = Caps::in_proportion(graph.total_weight(), &capacities, imbalance).unwrap();
        let Ok(found) = partition(&graph, &caps, if strong { Effort::Strong } else { Effort::Fast }, Seed(2), &Silent) else {
            // Only parts of a few uneven vertices may be impossible to balance.
            prop_assert!(case.weights.len() < 5 * capacities.len() && case.weights.iter().any(|&weight| weight > 1));
            return Ok(());
        };
        prop_assert!(case.fits(&found.parts, caps.each()));
        prop_assert_eq!(u128::from(found.cut), case.cost(&found.parts, |a, b| u32::from(a != b)));
        prop_assert!(case.weights.len() < 5 * capacities.len() || used(&found.parts) == capacities.len());
    }

    #[test]
    fn a_placement_keeps_its_cap_and_is_no_worse_than_block_order(case in prop_oneof![any_case(100), any_case(3000)], network in any_network(30), spare in 0..3u64) {
        let case = Case { weights: vec![1; case.weights.len()], ..case };
        let slots = (case.weights.len() as u64).div_ceil(network.len() as u64) << spare;
        let found = place(&case.graph(), &network[..], Capacity::Slots(slots), Seed(3), &Silent).unwrap();
        let blocks: Vec<u32> = (0..case.weights.len() as u64).map(|vertex| (vertex / slots) as u32).collect();
        prop_assert!(case.fits(&found.hosts, &vec![slots; network.len()]));
        prop_assert_eq!([found.hop_bytes, found.block_hop_bytes], [&found.hosts, &blocks].map(|it| case.cost(it, |a, b| network[a][b])));
        prop_assert!(found.hop_bytes <= found.block_hop_bytes);
    }
}
