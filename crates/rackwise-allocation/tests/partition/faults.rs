//! Faults that partitioners are known for, and cases whose best answer is known.

use rackwise_allocation::graph::Stencil;
use rackwise_allocation::{
    Capacity, Caps, Effort, Graph, Hops, Partition, Seed, Silent, partition, place,
};

fn stencil(text: &str) -> Graph {
    format!("stencil:{text}").parse::<Stencil>().unwrap().graph().unwrap()
}

fn split(graph: &Graph, parts: usize) -> Partition {
    partition(
        graph,
        &Caps::equal(graph.total_weight(), parts, 0.03).unwrap(),
        Effort::Fast,
        Seed(1),
        &Silent,
    )
    .unwrap()
}

#[test]
fn one_part_cuts_nothing() {
    assert_eq!(split(&stencil("30x30"), 1).loads, [900]);
}

#[test]
fn no_part_is_empty_with_nearly_as_many_parts_as_vertices() {
    for parts in [300, 599, 600, 700] {
        assert_eq!(
            split(&stencil("20x30"), parts).loads.iter().filter(|&&load| load > 0).count(),
            parts.min(600)
        );
    }
}

#[test]
fn a_path_of_three_is_split() {
    assert_eq!([2, 3].map(|parts| split(&stencil("3"), parts).cut), [1, 2]);
}

#[test]
fn a_cut_can_pass_32_bits() {
    assert_eq!(split(&stencil("200x20,bytes=1TB"), 2).cut, 20_000_000_000_000);
}

#[test]
fn zero_weights_break_no_balance() {
    let one_in_ten = stencil("100x50")
        .with_vertex_weights((0..5000).map(|vertex| u64::from(vertex < 500)).collect())
        .unwrap();
    assert!(split(&one_in_ten, 10).loads.iter().all(|load| (1..=51).contains(load)));
    let mut parts = split(&stencil("100x50").with_vertex_weights(vec![0; 5000]).unwrap(), 3).parts;
    parts.sort_unstable();
    parts.dedup();
    assert_eq!(parts, [0, 1, 2]);
}

#[test]
fn components_stay_whole_and_lone_vertices_fill_up() {
    let rings = (0..4000).map(|vertex| (vertex, vertex / 500 * 500 + (vertex + 1) % 500, 1));
    let found = split(&Graph::from_traffic(4800, rings).unwrap(), 8);
    assert!(
        found.cut == 0 && found.loads.iter().all(|&load| load <= 618),
        "{} {:?}",
        found.cut,
        found.loads
    );
}

#[test]
fn results_depend_on_no_run_and_no_thread_count() {
    let (graph, ring) = (stencil("150x100,diagonals"), ring(12));
    let with_threads = |threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let strong = partition(
                &graph,
                &Caps::equal(15_000, 5, 0.03).unwrap(),
                Effort::Strong,
                Seed(1),
                &Silent,
            );
            (
                split(&graph, 13),
                strong,
                place(&graph, &ring[..], Capacity::Imbalance(0.03), Seed(1), &Silent),
            )
        })
    };
    assert!(with_threads(1) == with_threads(3));
}

#[test]
fn a_cap_that_cannot_hold_is_explained() {
    let cause = |weights: Vec<u64>| {
        let graph = stencil("3").with_vertex_weights(weights).unwrap();
        partition(
            &graph,
            &Caps::equal(graph.total_weight(), 2, 0.03).unwrap(),
            Effort::Fast,
            Seed(1),
            &Silent,
        )
        .unwrap_err()
        .to_string()
    };
    assert!(cause(vec![1, 9, 1]).contains("weighs 9, and no part may weigh more than 6"));
    assert!(cause(vec![2, 2, 2]).contains("cannot be packed"));
    assert_eq!(Caps::equal(40, 2, 0.15).unwrap().each(), [23, 23]);
}

fn ring(hosts: u32) -> Vec<Vec<u32>> {
    (0..hosts)
        .map(|a| (0..hosts).map(|b| a.abs_diff(b).min(hosts - a.abs_diff(b))).collect())
        .collect()
}

#[test]
fn a_shuffled_ring_is_laid_round_a_ring_of_hosts() {
    let graph = Graph::from_traffic(
        1001,
        (0..1001).map(|step| (step * 400 % 1001, (step + 1) * 400 % 1001, 1)),
    )
    .unwrap();
    assert_eq!(
        place(&graph, &ring(16)[..], Capacity::Imbalance(0.03), Seed(1), &Silent)
            .unwrap()
            .hop_bytes,
        16
    );
}

#[test]
fn hosts_that_are_cut_off_get_nothing() {
    const NO: u32 = <[Vec<u32>]>::UNREACHABLE;
    let network = [vec![0, NO, NO], vec![NO, 0, 2], vec![NO, 2, 0]];
    let found =
        place(&stencil("40"), &network[..], Capacity::Imbalance(0.0), Seed(1), &Silent).unwrap();
    assert_eq!(
        (found.cut_off, found.cap, found.hop_bytes, found.hosts.contains(&0)),
        (1, 20, 2, false)
    );
}
