//! A network reduced to what a search must tell apart, and numbered for the cache.

use std::ops::Range;

use foldhash::{HashMap, HashMapExt};

use super::{Rows, Wave};
use crate::{Network, NodeId, Port, Role};

/// The most vertices that a search may handle as one block.
pub(crate) const LARGEST_BLOCK: u32 = 4;

/// A network in which the hosts of a switched fabric that have the same cabling, its twins, are
/// one vertex with a weight. Every relay is a vertex of its own.
///
/// Vertices are numbered group by group. A group is a connected component or, in a bipartite
/// network, one side of a component. Only sources of one group can share a batch.
#[derive(Debug)]
pub(crate) struct Skeleton<'a> {
    pub(crate) network: &'a Network,
    /// The vertex of each node.
    vertices: Vec<u32>,
    /// The first node of each vertex.
    nodes: Vec<NodeId>,
    /// The number of hosts at each vertex.
    pub(crate) weights: Vec<u32>,
    /// For each vertex, where it can pass a message on to, in port order.
    pub(crate) outward: Rows,
    /// For each vertex, the relays next to it, where that differs from `outward`.
    inward: Option<Rows>,
    /// Where each group starts, and where the last one ends.
    group_starts: Vec<u32>,
    /// 2 for a bipartite network, where a batch meets a vertex only at every other level; else 1.
    pub(crate) period: usize,
}

impl<'a> Skeleton<'a> {
    pub(crate) fn new(network: &'a Network) -> Self {
        let first_twins = first_twins(network);
        let Groups { nodes, starts: group_starts, bipartite } = Groups::find(network, &first_twins);
        let mut vertices = vec![0; network.node_count()];
        (0..).zip(&nodes).for_each(|(vertex, node)| vertices[node.index()] = vertex);
        (0..vertices.len()).for_each(|node| vertices[node] = vertices[first_twins[node].index()]);
        let mut weights = vec![0; nodes.len().next_multiple_of(LARGEST_BLOCK as usize)];
        network.hosts().for_each(|host| weights[vertices[host.index()] as usize] += 1);

        let mut skeleton = Self {
            network,
            vertices,
            nodes,
            weights,
            outward: Rows::default(),
            inward: None,
            group_starts,
            period: if bipartite { 2 } else { 1 },
        };
        // Vertices past the last real one have no neighbours, and fill up the last block.
        let count = skeleton.weights.len();
        let (real, vertex_of) =
            (skeleton.vertex_count() as u32, |port: &Port| skeleton.vertex(port.neighbor));
        let ports =
            |vertex: u32| if vertex < real { network.ports(skeleton.node(vertex)) } else { &[] };
        let (outward, inward) = if network.is_switched() {
            let onward = |vertex| {
                (vertex < real).then(|| skeleton.outward_ports(vertex)).into_iter().flatten()
            };
            let relays = |vertex| ports(vertex).iter().filter(|port| network.relays(port.neighbor));
            (
                Rows::new(count, |v| onward(v).map(vertex_of)),
                Some(Rows::new(count, |v| relays(v).map(vertex_of))),
            )
        } else {
            (Rows::new(count, |vertex| ports(vertex).iter().map(vertex_of)), None)
        };
        (skeleton.outward, skeleton.inward) = (outward, inward);
        skeleton
    }

    pub(crate) fn vertex_count(&self) -> usize {
        self.nodes.len()
    }

    #[inline]
    pub(crate) fn vertex(&self, node: NodeId) -> u32 {
        self.vertices[node.index()]
    }

    /// The node that stands for a vertex.
    #[inline]
    pub(crate) fn node(&self, vertex: u32) -> NodeId {
        self.nodes[vertex as usize]
    }

    /// The number of hosts that share a node's vertex.
    pub(crate) fn weight(&self, node: NodeId) -> u32 {
        self.weights[self.vertex(node) as usize]
    }

    /// The ports behind a vertex's `outward` row.
    #[inline]
    pub(crate) fn outward_ports(&self, vertex: u32) -> impl Iterator<Item = &Port> {
        let (network, node) = (self.network, self.node(vertex));
        let ports = if network.relays(node) { network.ports(node) } else { &[] };
        let stands_for_its_vertex = |node| self.node(self.vertex(node)) == node;
        ports.iter().filter(move |p| !network.is_switched() || stands_for_its_vertex(p.neighbor))
    }

    pub(crate) fn inward(&self) -> &Rows {
        self.inward.as_ref().unwrap_or(&self.outward)
    }

    /// The vertex at the far end of each link of the node that stands for `vertex`.
    #[inline]
    pub(crate) fn neighbors(&self, vertex: u32) -> impl Iterator<Item = u32> {
        self.network.neighbors(self.node(vertex)).map(|node| self.vertex(node))
    }

    /// Whether a search from `source` comes back to it. If so, it does at level 2.
    pub(crate) fn echoes(&self, source: u32) -> bool {
        self.inward().row(source).next().is_some()
    }

    pub(crate) fn group(&self, vertex: u32) -> usize {
        self.group_starts.partition_point(|&start| start <= vertex) - 1
    }

    /// The vertices that a search from `group` can meet at `level`.
    pub(super) fn within_reach(&self, group: usize, level: usize) -> Range<u32> {
        let group = group ^ (level % self.period);
        self.group_starts[group]..self.group_starts[group + 1]
    }

    /// Splits the vertices with hosts into batches of at most `size` that lie close together and
    /// agree in their group and in `kind`.
    pub(crate) fn batches(&self, size: usize, kind: impl Fn(u32) -> u32) -> Vec<Vec<u32>> {
        let mut batches = Vec::new();
        let mut unplaced = vec![false; self.vertex_count()];
        let mut wave = Wave::<1>::new(self);
        for group in self.group_starts.windows(2) {
            let has_hosts = |&vertex: &u32| self.weights[vertex as usize] > 0;
            let mut sources: Vec<u32> = (group[0]..group[1]).filter(has_hosts).collect();
            sources.sort_by_key(|&source| kind(source));
            for alike in sources.chunk_by(|&a, &b| kind(a) == kind(b)) {
                alike.iter().for_each(|&source| unplaced[source as usize] = true);
                let mut left = alike.len();
                for &center in alike {
                    if unplaced[center as usize] {
                        let batch = wave.nearest(center, size.min(left), &mut unplaced);
                        left -= batch.len();
                        batches.push(batch);
                    }
                }
            }
        }
        batches
    }
}

/// For each node, the first node with the same cabling if it is a host on switches, else itself.
fn first_twins(network: &Network) -> Vec<NodeId> {
    let mut by_cabling: HashMap<Vec<NodeId>, NodeId> = HashMap::new();
    let mut cabling = Vec::new();
    let first_twin = |node| {
        if network.relays(node) || network.neighbors(node).any(|n| network.role(n) == Role::Host) {
            return node;
        }
        cabling.clear();
        cabling.extend(network.neighbors(node));
        cabling.sort_unstable();
        by_cabling.get(&cabling).copied().unwrap_or_else(|| {
            by_cabling.insert(cabling.clone(), node);
            node
        })
    };
    network.nodes().map(first_twin).collect()
}

struct Groups {
    nodes: Vec<NodeId>,
    starts: Vec<u32>,
    bipartite: bool,
}

impl Groups {
    /// Within a group, a lattice keeps its row-major order. Other networks get breadth-first
    /// order, which puts neighbours near each other in memory however the input numbers them.
    fn find(network: &Network, first_twins: &[NodeId]) -> Self {
        const UNSEEN: u8 = 2;
        let mut sides = vec![UNSEEN; network.node_count()];
        let mut queue = vec![NodeId(0); network.node_count() + 1];
        let (mut end, mut bipartite, mut components) = (0, true, Vec::new());
        for start in network.nodes().filter(|&node| first_twins[node.index()] == node) {
            if sides[start.index()] != UNSEEN {
                continue;
            }
            let first = end;
            (sides[start.index()], queue[end], end) = (0, start, end + 1);
            let mut place = first;
            while place < end {
                let other_side = sides[queue[place].index()] ^ 1;
                for next in network.neighbors(queue[place]).map(|next| first_twins[next.index()]) {
                    let side = &mut sides[next.index()];
                    queue[end] = next;
                    end += usize::from(*side == UNSEEN);
                    *side = std::hint::select_unpredictable(*side == UNSEEN, other_side, *side);
                    bipartite &= *side == other_side;
                }
                place += 1;
            }
            components.push(first..end);
        }

        let mut groups = Self { nodes: Vec::with_capacity(end), starts: vec![0], bipartite };
        for component in components {
            let nodes = &mut queue[component];
            if network.lattice().is_some() {
                nodes.sort_unstable();
            }
            for side in 0..=u8::from(bipartite) {
                groups
                    .nodes
                    .extend(nodes.iter().filter(|n| !bipartite || sides[n.index()] == side));
                groups.starts.push(groups.nodes.len() as u32);
            }
        }
        groups
    }
}
