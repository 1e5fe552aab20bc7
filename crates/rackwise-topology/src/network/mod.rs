//! The one network type.

mod blueprint;
mod builder;
pub mod graph;

use std::sync::Arc;

use rackwise_core::{Bandwidth, Seconds};

use self::blueprint::Blueprint;
pub use self::builder::NetworkBuilder;
use crate::lattice::Orbits;
use crate::{Failures, Lattice};

/// The most nodes that a network may have.
pub const MAX_NODES: usize = 1 << 22;
/// The most links that a network may have.
pub const MAX_LINKS: usize = 1 << 25;

/// An undirected multigraph of named hosts and switches.
///
/// In a network without switches every host also relays. In a switched fabric no host does, even
/// with two cables, and even after all switches have failed.
///
/// Ids count from 0 and belong to one network, as indices belong to one slice: an id that is out
/// of range panics. [`without`](Self::without) renumbers what is left, and names survive it.
/// A clone shares its data.
#[derive(Debug, Clone)]
pub struct Network {
    blueprint: Arc<Blueprint>,
    live: Arc<Live>,
    link_defaults: LinkSpec,
}

/// The part of a blueprint that has not failed.
#[derive(Debug)]
struct Live {
    /// Where each node and link is in the blueprint.
    node_origins: Vec<u32>,
    link_origins: Vec<u32>,
    link_ends: Vec<[NodeId; 2]>,
    port_starts: Vec<u32>,
    ports: Vec<Port>,
}

/// A node of one [`Network`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Default)]
pub struct NodeId(pub u32);

/// A link of one [`Network`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Default)]
pub struct LinkId(pub u32);

impl NodeId {
    /// The node's place in a list with an entry for each node.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl LinkId {
    /// The link's place in a list with an entry for each link.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// What a node is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Role {
    /// Sends and receives messages.
    Host,
    /// Only passes them on.
    Switch,
}

impl Role {
    /// `host` or `switch`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Host => "host",
            Self::Switch => "switch",
        }
    }
}

/// A link as one of its ends sees it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct Port {
    /// The node at the other end.
    pub neighbor: NodeId,
    /// The link.
    pub link: LinkId,
}

/// What is known of a full-duplex link. Ordered by bandwidth, then latency.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd, Default)]
pub struct LinkSpec {
    /// The rate in each direction.
    pub bandwidth: Option<Bandwidth>,
    /// The delay from end to end.
    pub latency: Option<Seconds>,
}

impl LinkSpec {
    fn or(self, other: Self) -> Self {
        Self {
            bandwidth: self.bandwidth.or(other.bandwidth),
            latency: self.latency.or(other.latency),
        }
    }
}

impl Network {
    /// The number of hosts and switches.
    pub fn node_count(&self) -> usize {
        self.live.node_origins.len()
    }

    /// The number of hosts.
    pub fn host_count(&self) -> usize {
        self.hosts().count()
    }

    /// The number of switches.
    pub fn switch_count(&self) -> usize {
        self.switches().count()
    }

    /// The number of links, parallel ones each counted.
    pub fn link_count(&self) -> usize {
        self.live.link_origins.len()
    }

    /// All nodes, in order.
    pub fn nodes(&self) -> impl ExactSizeIterator<Item = NodeId> + Clone + use<> {
        (0..self.node_count() as u32).map(NodeId)
    }

    /// The hosts, in order.
    pub fn hosts(&self) -> impl Iterator<Item = NodeId> {
        self.nodes().filter(|&node| self.role(node) == Role::Host)
    }

    /// The switches, in order.
    pub fn switches(&self) -> impl Iterator<Item = NodeId> {
        self.nodes().filter(|&node| self.role(node) == Role::Switch)
    }

    /// All links, in order.
    pub fn links(&self) -> impl ExactSizeIterator<Item = LinkId> + Clone + use<> {
        (0..self.link_count() as u32).map(LinkId)
    }

    /// The node's links, in the order that breaks ties in routing.
    #[inline]
    pub fn ports(&self, node: NodeId) -> &[Port] {
        let index = node.index();
        &self.live.ports
            [self.live.port_starts[index] as usize..self.live.port_starts[index + 1] as usize]
    }

    /// The node at the far end of each of the node's links, in port order.
    #[inline]
    pub fn neighbors(&self, node: NodeId) -> impl ExactSizeIterator<Item = NodeId> + Clone {
        self.ports(node).iter().map(|port| port.neighbor)
    }

    /// The first link from one node to another, if there is any.
    pub fn link_between(&self, from: NodeId, to: NodeId) -> Option<LinkId> {
        self.ports(from).iter().find(|port| port.neighbor == to).map(|port| port.link)
    }

    /// The number of links at a node.
    pub fn degree(&self, node: NodeId) -> usize {
        self.ports(node).len()
    }

    /// Whether the node is a host or a switch.
    #[inline]
    pub fn role(&self, node: NodeId) -> Role {
        self.blueprint.roles[self.origin(node)]
    }

    /// Whether this is a switched fabric, in which hosts do not relay.
    #[inline]
    pub fn is_switched(&self) -> bool {
        self.blueprint.switched
    }

    /// Whether messages for other nodes can pass through this one.
    #[inline]
    pub fn relays(&self, node: NodeId) -> bool {
        !self.is_switched() || self.role(node) == Role::Switch
    }

    /// The node's name, which no other node or link has and which holds no white space.
    pub fn name(&self, node: NodeId) -> &str {
        self.blueprint.node_names().get(self.origin(node))
    }

    /// The node with this name. Takes time in proportion to the number of nodes.
    pub fn find_node(&self, name: &str) -> Option<NodeId> {
        self.nodes().find(|&node| self.name(node) == name)
    }

    /// The machine that holds a host, where that is known.
    pub fn server(&self, node: NodeId) -> Option<&str> {
        self.blueprint.servers.get(self.origin(node))?.as_deref()
    }

    /// The two ends of a link.
    pub fn ends(&self, link: LinkId) -> [NodeId; 2] {
        self.live.link_ends[link.index()]
    }

    /// The link's unique name: `a--b`, then `a--b#2` for a parallel one, or `a[3]--b[17]` where
    /// the source gave port numbers.
    pub fn link_name(&self, link: LinkId) -> &str {
        self.blueprint.link_names().get(self.live.link_origins[link.index()] as usize)
    }

    /// The link's bandwidth and latency.
    pub fn link_spec(&self, link: LinkId) -> LinkSpec {
        let own = self.blueprint.link_specs.get(self.live.link_origins[link.index()] as usize);
        own.copied().unwrap_or_default().or(self.link_defaults)
    }

    /// Fills in each bandwidth and latency that is still unknown.
    #[must_use]
    pub fn with_link_defaults(mut self, defaults: LinkSpec) -> Self {
        self.link_defaults = self.link_defaults.or(defaults);
        self
    }

    /// The lattice that the nodes lie on, if they have coordinates.
    pub fn lattice(&self) -> Option<&Lattice> {
        self.blueprint.lattice.as_ref()
    }

    /// The node's lattice coordinates, x first.
    pub fn coordinates(&self, node: NodeId) -> Option<impl Iterator<Item = u32>> {
        Some(self.lattice()?.coordinates(self.live.node_origins[node.index()]))
    }

    /// The lattice distance between a link's ends.
    pub fn link_length(&self, link: LinkId) -> Option<u32> {
        let [a, b] = self.ends(link).map(|end| self.live.node_origins[end.index()]);
        Some(self.lattice()?.distance(a, b))
    }

    /// The total length of all links, in lattice steps. `None` without coordinates.
    pub fn cable_length(&self) -> Option<u64> {
        self.lattice()?;
        self.links().map(|link| self.link_length(link).map(u64::from)).sum()
    }

    /// What is left when the given nodes, their links and the given links are gone.
    ///
    /// Takes time in proportion to the network's size.
    #[must_use]
    pub fn without(&self, failures: &Failures) -> Self {
        let dead_nodes = failures.nodes.iter().map(|node| node.index());
        let new_nodes = renumber(self.node_count(), dead_nodes);
        let orphaned = self
            .links()
            .filter(|&link| self.ends(link).iter().any(|end| new_nodes[end.index()].is_none()));
        let dead_links = failures.links.iter().copied().chain(orphaned).map(LinkId::index);
        let new_links = renumber(self.link_count(), dead_links);

        let new_node = |node: NodeId| new_nodes[node.index()].map(NodeId);
        let new_port = |port: &Port| {
            let link = LinkId(new_links[port.link.index()]?);
            Some(Port { link, neighbor: new_node(port.neighbor)? })
        };
        let mut left = Live {
            node_origins: Vec::with_capacity(self.node_count()),
            link_origins: Vec::with_capacity(self.link_count()),
            link_ends: Vec::with_capacity(self.link_count()),
            port_starts: vec![0],
            ports: Vec::with_capacity(self.live.ports.len()),
        };
        for node in self.nodes().filter(|&node| new_node(node).is_some()) {
            left.node_origins.push(self.live.node_origins[node.index()]);
            left.ports.extend(self.ports(node).iter().filter_map(new_port));
            left.port_starts.push(left.ports.len() as u32);
        }
        for link in self.links().filter(|link| new_links[link.index()].is_some()) {
            left.link_origins.push(self.live.link_origins[link.index()]);
            left.link_ends.push(self.ends(link).map(|end| new_node(end).unwrap_or_default()));
        }
        Self { live: Arc::new(left), ..self.clone() }
    }

    /// The network's translation symmetry, which any failure breaks.
    pub(crate) fn orbits(&self) -> Option<(&Lattice, Orbits)> {
        let intact = self.node_count() == self.blueprint.roles.len()
            && self.link_count() == self.blueprint.links.len();
        self.lattice().zip(self.blueprint.orbits).filter(|_| intact)
    }

    /// The link's id before any failure.
    #[inline]
    pub(crate) fn link_origin(&self, link: LinkId) -> usize {
        self.live.link_origins[link.index()] as usize
    }

    /// The node's id before any failure, which on a lattice is its cell.
    #[inline]
    pub(crate) fn origin(&self, node: NodeId) -> usize {
        self.live.node_origins[node.index()] as usize
    }
}

/// The new index of each of `count` things once the `dead` ones are gone.
fn renumber(count: usize, dead: impl Iterator<Item = usize>) -> Vec<Option<u32>> {
    let mut indices = vec![Some(0); count];
    dead.filter(|&index| index < count).for_each(|index| indices[index] = None);
    indices.iter_mut().flatten().zip(0..).for_each(|(slot, index)| *slot = index);
    indices
}
