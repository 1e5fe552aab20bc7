//! Splits a flow over all shortest paths.

use std::ops::Range;

use foldhash::HashMap;
use rackwise_core::paths::{Channel, Hop, Path};

use super::fabric::Toward;
use crate::NodeId;

/// At each node, a flow splits among the next nodes in proportion to what each could take: the
/// lesser of the bandwidth to it and all that it could pass on. Parallel links share by bandwidth.
#[derive(Debug, Default)]
pub(super) struct Spreader {
    /// The nodes on shortest paths, nearest to the sender first.
    nodes: Vec<Node>,
    places: HashMap<NodeId, usize>,
    edges: Vec<Edge>,
    /// The ways that are known, or known to be missing, by their ends. Their hops lie in `hops`.
    known: HashMap<[NodeId; 2], Option<Way>>,
    hops: Vec<Hop>,
}

/// Known ways are forgotten once they have this many hops.
const MOST_HOPS: usize = 1 << 21;

/// A [`Path`] between two switches, which all their hosts share.
#[derive(Debug, Clone)]
struct Way {
    hops: Range<usize>,
    widest: usize,
    latency: f64,
}

#[derive(Debug, Clone)]
struct Node {
    id: NodeId,
    edges: Range<usize>,
    can_pass: f64,
    latency_left: f64,
    share: f64,
}

#[derive(Debug, Clone, Copy)]
struct Edge {
    channel: Channel,
    to: usize,
    weight: f64,
}

impl Spreader {
    pub(super) fn split(
        &mut self,
        toward: &Toward,
        from: NodeId,
        bandwidths: &[f64],
        latencies: &[f64],
        path: &mut Path,
    ) -> Option<()> {
        // A host with one cable has no choice of it.
        let cable = |host| match *toward.fabric.steps(host) {
            [(step, _)]
                if toward.fabric.relay(host).is_none()
                    && toward.fabric.relay(step.node).is_some() =>
            {
                Some(step)
            }
            _ => None,
        };
        let (first, last) = (cable(from), cable(toward.target));
        let ends =
            [first.map_or(from, |step| step.node), last.map_or(toward.target, |step| step.node)];
        let way = match self.known.get(&ends) {
            Some(way) => way.clone(),
            None => self.learn(toward, ends, bandwidths, latencies),
        }?;
        let (first, last) =
            (first.map(|step| step.channel), last.map(|step| step.channel.reversed()));
        let (widest, others) = self.hops[way.hops].split_at(way.widest);
        for (cable, hops) in [(first, widest), (last, others)] {
            path.hops.extend(cable.map(|channel| Hop { channel, share: 1.0 }));
            path.hops.extend_from_slice(hops);
        }
        let latency =
            |cable: Option<Channel>| cable.map_or(0.0, |it| latencies[it.link() as usize]);
        (path.widest, path.latency) =
            (path.hops.len() - others.len(), latency(last) + way.latency + latency(first));
        Some(())
    }

    fn learn(
        &mut self,
        toward: &Toward,
        ends: [NodeId; 2],
        bandwidths: &[f64],
        latencies: &[f64],
    ) -> Option<Way> {
        if self.hops.len() > MOST_HOPS {
            self.hops.clear();
            self.known.clear();
        }
        self.explore(toward, ends, bandwidths);
        let way = self.places.get(&ends[1]).copied().map(|last| {
            self.weigh(last, latencies);
            self.pour()
        });
        self.known.insert(ends, way.clone());
        way
    }

    fn explore(&mut self, toward: &Toward, [from, to]: [NodeId; 2], bandwidths: &[f64]) {
        let Self { nodes, places, edges, .. } = self;
        let node =
            |id| Node { id, edges: 0..0, can_pass: f64::INFINITY, latency_left: 0.0, share: 0.0 };
        nodes.clear();
        places.clear();
        edges.clear();
        nodes.push(node(from));
        places.insert(from, 0);
        let mut place = 0;
        while let Some(here) = nodes.get(place).map(|node| node.id).filter(|&here| here != to) {
            let first = edges.len();
            toward.each_next(here, |step| {
                let to = *places.entry(step.node).or_insert_with(|| {
                    nodes.push(node(step.node));
                    nodes.len() - 1
                });
                edges.push(Edge {
                    channel: step.channel,
                    to,
                    weight: bandwidths[step.channel.link() as usize],
                });
            });
            edges[first..].sort_by_key(|edge| edge.to);
            nodes[place].edges = first..edges.len();
            place += 1;
        }
    }

    /// Turns each edge's bandwidth into what it could take, from the target backwards.
    fn weigh(&mut self, target: usize, latencies: &[f64]) {
        // From the last node that all ways pass through, narrow links say nothing about the choices before.
        let mut shared = target;
        while shared > 0
            && self.nodes[shared - 1].edges.len()
                == self.edges.iter().filter(|edge| edge.to == shared).count()
            && self.edges[self.nodes[shared - 1].edges.clone()].iter().all(|edge| edge.to == shared)
        {
            shared -= 1;
        }
        for place in (0..target).rev() {
            let (mut can_pass, mut latency_left) = (0.0, 0.0f64);
            for parallel in
                self.edges[self.nodes[place].edges.clone()].chunk_by_mut(|a, b| a.to == b.to)
            {
                let (next, bandwidth) = (
                    &self.nodes[parallel[0].to],
                    parallel.iter().map(|edge| edge.weight).sum::<f64>(),
                );
                for edge in parallel {
                    edge.weight *= (next.can_pass / bandwidth).min(1.0);
                    can_pass += edge.weight;
                    latency_left = latency_left
                        .max(next.latency_left + latencies[edge.channel.link() as usize]);
                }
            }
            self.edges[self.nodes[place].edges.clone()]
                .iter_mut()
                .for_each(|edge| edge.weight /= can_pass);
            (self.nodes[place].can_pass, self.nodes[place].latency_left) =
                (if place < shared { can_pass } else { f64::INFINITY }, latency_left);
        }
    }

    /// Sends the flow through, and lists the widest way first.
    fn pour(&mut self) -> Way {
        self.nodes[0].share = 1.0;
        let (start, mut widest, mut widest_at) = (self.hops.len(), 0, 0);
        for place in 0..self.nodes.len() {
            let (first, Node { edges, share, .. }) = (self.hops.len(), self.nodes[place].clone());
            let edges = &self.edges[edges];
            for edge in edges {
                self.nodes[edge.to].share += share * edge.weight;
                // On a very long grid, the share of an outermost way can be too small for a float.
                self.hops
                    .push(Hop { channel: edge.channel, share: (share * edge.weight).max(1e-100) });
            }
            let best =
                (0..edges.len()).rev().max_by(|&a, &b| edges[a].weight.total_cmp(&edges[b].weight));
            if let Some(best) = best.filter(|_| place == widest_at) {
                self.hops.swap(start + widest, first + best);
                (widest, widest_at) = (widest + 1, edges[best].to);
            }
        }
        Way { hops: start..self.hops.len(), widest, latency: self.nodes[0].latency_left }
    }
}
