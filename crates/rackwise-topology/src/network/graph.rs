//! Conversions from and to petgraph, and the traits that let its algorithms run on a [`Network`].
//!
//! petgraph sees a plain undirected multigraph: it does not know that the hosts of a switched
//! fabric never relay.
//!
//! ```
//! use petgraph::algo::{connected_components, dijkstra};
//! use rackwise_topology::{Lattice, NodeId, generate};
//!
//! let ring = generate::grid(Lattice::torus(&[10])?)?;
//! assert_eq!(dijkstra(&ring, NodeId(0), None, |_| 1)[&NodeId(7)], 3);
//! assert_eq!(connected_components(&ring), 1);
//! # Ok::<(), rackwise_topology::Error>(())
//! ```

use std::iter::Map;
use std::ops::Range;
use std::slice;

use petgraph::graph::{IndexType, NodeIndex, UnGraph};
use petgraph::visit::{self, EdgeRef};
use petgraph::{Direction, Undirected};

use crate::{Error, LinkId, LinkSpec, Network, NetworkBuilder, NodeId, Port, Role};

/// A node's weight in a petgraph copy of a network.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct NodeData {
    /// See [`Network::name`].
    pub name: String,
    /// See [`Network::role`].
    pub role: Role,
    /// See [`Network::server`].
    pub server: Option<String>,
}

/// A copy with the same indices. Lattice coordinates stay behind.
impl From<&Network> for UnGraph<NodeData, LinkSpec> {
    fn from(network: &Network) -> Self {
        let mut graph = Self::with_capacity(network.node_count(), network.link_count());
        for node in network.nodes() {
            graph.add_node(NodeData {
                name: network.name(node).to_owned(),
                role: network.role(node),
                server: network.server(node).map(str::to_owned),
            });
        }
        for link in network.links() {
            let [a, b] = network.ends(link).map(|end| NodeIndex::new(end.index()));
            graph.add_edge(a, b, network.link_spec(link));
        }
        graph
    }
}

impl TryFrom<&UnGraph<NodeData, LinkSpec>> for Network {
    type Error = Error;

    fn try_from(graph: &UnGraph<NodeData, LinkSpec>) -> Result<Self, Error> {
        Self::from_petgraph_with(graph, |_, node| node.clone(), |spec| *spec)
    }
}

impl Network {
    /// The shape of any undirected graph, as hosts that are named after their indices.
    pub fn from_petgraph<N, E, Ix: IndexType>(graph: &UnGraph<N, E, Ix>) -> Result<Self, Error> {
        let host = |index: NodeIndex<Ix>, _: &N| NodeData {
            name: index.index().to_string(),
            role: Role::Host,
            server: None,
        };
        Self::from_petgraph_with(graph, host, |_| LinkSpec::default())
    }

    /// A copy of an undirected graph with the same indices, described by its weights.
    pub fn from_petgraph_with<N, E, Ix: IndexType>(
        graph: &UnGraph<N, E, Ix>,
        mut describe_node: impl FnMut(NodeIndex<Ix>, &N) -> NodeData,
        mut describe_link: impl FnMut(&E) -> LinkSpec,
    ) -> Result<Self, Error> {
        let mut builder = NetworkBuilder::new();
        for index in graph.node_indices() {
            match describe_node(index, &graph[index]) {
                NodeData { name, role: Role::Host, server: Some(server) } => {
                    builder.host_in(&server, name)?
                }
                NodeData { name, role, .. } => builder.node(name, role)?,
            };
        }
        for edge in graph.edge_references() {
            let [a, b] = [edge.source(), edge.target()].map(|end| NodeId(end.index() as u32));
            builder.link(a, b, describe_link(edge.weight()))?;
        }
        builder.build()
    }
}

/// A link with a direction of travel, as petgraph's algorithms see it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct LinkRef {
    ends: [NodeId; 2],
    link: LinkId,
    spec: LinkSpec,
}

impl EdgeRef for LinkRef {
    type NodeId = NodeId;
    type EdgeId = LinkId;
    type Weight = LinkSpec;

    fn source(&self) -> NodeId {
        self.ends[0]
    }
    fn target(&self) -> NodeId {
        self.ends[1]
    }
    fn weight(&self) -> &LinkSpec {
        &self.spec
    }
    fn id(&self) -> LinkId {
        self.link
    }
}

/// Links of a network, for petgraph.
pub type LinkRefs<'a> = Box<dyn Iterator<Item = LinkRef> + 'a>;
type NodeIds<T> = Map<Range<u32>, fn(u32) -> T>;

/// The nodes that one of petgraph's traversals has visited.
#[derive(Debug, Clone)]
pub struct Visited(Vec<bool>);

impl visit::VisitMap<NodeId> for Visited {
    fn visit(&mut self, node: NodeId) -> bool {
        !std::mem::replace(&mut self.0[node.index()], true)
    }
    fn is_visited(&self, node: &NodeId) -> bool {
        self.0[node.index()]
    }
    fn unvisit(&mut self, node: NodeId) -> bool {
        std::mem::replace(&mut self.0[node.index()], false)
    }
}

impl visit::Visitable for Network {
    type Map = Visited;

    fn visit_map(&self) -> Visited {
        Visited(vec![false; self.node_count()])
    }
    fn reset_map(&self, map: &mut Visited) {
        *map = self.visit_map();
    }
}

impl visit::GraphBase for Network {
    type NodeId = NodeId;
    type EdgeId = LinkId;
}

impl visit::GraphProp for Network {
    type EdgeType = Undirected;
}

impl visit::Data for Network {
    type NodeWeight = ();
    type EdgeWeight = LinkSpec;
}

impl visit::NodeCount for Network {
    fn node_count(&self) -> usize {
        self.node_count()
    }
}

impl visit::EdgeCount for Network {
    fn edge_count(&self) -> usize {
        self.link_count()
    }
}

impl visit::NodeIndexable for Network {
    fn node_bound(&self) -> usize {
        self.node_count()
    }
    fn to_index(&self, node: NodeId) -> usize {
        node.index()
    }
    fn from_index(&self, index: usize) -> NodeId {
        NodeId(index as u32)
    }
}

impl visit::NodeCompactIndexable for Network {}

impl visit::EdgeIndexable for Network {
    fn edge_bound(&self) -> usize {
        self.link_count()
    }
    fn to_index(&self, link: LinkId) -> usize {
        link.index()
    }
    fn from_index(&self, index: usize) -> LinkId {
        LinkId(index as u32)
    }
}

impl visit::IntoNodeIdentifiers for &Network {
    type NodeIdentifiers = NodeIds<NodeId>;

    fn node_identifiers(self) -> Self::NodeIdentifiers {
        (0..self.node_count() as u32).map(NodeId)
    }
}

impl visit::IntoNodeReferences for &Network {
    type NodeRef = (NodeId, ());
    type NodeReferences = NodeIds<(NodeId, ())>;

    fn node_references(self) -> Self::NodeReferences {
        (0..self.node_count() as u32).map(|index| (NodeId(index), ()))
    }
}

impl<'a> visit::IntoNeighbors for &'a Network {
    type Neighbors = Map<slice::Iter<'a, Port>, fn(&Port) -> NodeId>;

    fn neighbors(self, node: NodeId) -> Self::Neighbors {
        self.ports(node).iter().map(|port| port.neighbor)
    }
}

impl visit::IntoNeighborsDirected for &Network {
    type NeighborsDirected = Self::Neighbors;

    fn neighbors_directed(self, node: NodeId, _: Direction) -> Self::Neighbors {
        visit::IntoNeighbors::neighbors(self, node)
    }
}

impl<'a> visit::IntoEdgeReferences for &'a Network {
    type EdgeRef = LinkRef;
    type EdgeReferences = LinkRefs<'a>;

    fn edge_references(self) -> LinkRefs<'a> {
        let describe = |link| LinkRef { ends: self.ends(link), link, spec: self.link_spec(link) };
        Box::new(self.links().map(describe))
    }
}

impl<'a> visit::IntoEdges for &'a Network {
    type Edges = LinkRefs<'a>;

    fn edges(self, node: NodeId) -> LinkRefs<'a> {
        visit::IntoEdgesDirected::edges_directed(self, node, Direction::Outgoing)
    }
}

impl<'a> visit::IntoEdgesDirected for &'a Network {
    type EdgesDirected = LinkRefs<'a>;

    fn edges_directed(self, node: NodeId, direction: Direction) -> LinkRefs<'a> {
        Box::new(self.ports(node).iter().map(move |&Port { neighbor, link }| {
            let ends = match direction {
                Direction::Outgoing => [node, neighbor],
                Direction::Incoming => [neighbor, node],
            };
            LinkRef { ends, link, spec: self.link_spec(link) }
        }))
    }
}
