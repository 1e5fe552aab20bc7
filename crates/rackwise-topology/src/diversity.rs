//! How many ways there are between hosts.

use std::collections::VecDeque;

use rackwise_core::stats::Spread;
use rayon::prelude::*;

use crate::{Network, NodeId};

const MOST_SOURCES: usize = 32;

/// The median number of shortest paths from a host to another that it reaches. Parallel links make
/// separate paths. With more than 32 hosts, the sources are 32 evenly spaced ones.
pub fn median_shortest_paths(network: &Network) -> Option<f64> {
    let hosts: Vec<NodeId> = network.hosts().collect();
    let sources = hosts.len().min(MOST_SOURCES);
    let from = |source: NodeId| {
        let (mut found, mut queue) =
            (vec![(u32::MAX, 0.0); network.node_count()], VecDeque::from([source]));
        found[source.index()] = (0, 1.0);
        while let Some(node) = queue.pop_front() {
            let (hops, paths) = found[node.index()];
            for next in network.neighbors(node) {
                let known = &mut found[next.index()];
                queue.extend((known.0 == u32::MAX && network.relays(next)).then_some(next));
                if known.0 > hops {
                    *known = (hops + 1, known.1 + paths);
                }
            }
        }
        hosts
            .iter()
            .filter(|&&host| host != source)
            .map(|host| found[host.index()].1)
            .filter(|&paths| paths > 0.0)
            .collect::<Vec<f64>>()
    };
    let counts = (0..sources)
        .into_par_iter()
        .flat_map_iter(|number| from(hosts[number * hosts.len() / sources]));
    Spread::of(counts.collect()).map(|spread| spread.median)
}
