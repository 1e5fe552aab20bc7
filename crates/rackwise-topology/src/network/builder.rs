//! Puts a network together node by node and link by link.

use std::fmt::Display;
use std::sync::Arc;

use foldhash::{HashSet, HashSetExt};
use rackwise_core::{MAX_NAME_BYTES, Refuse};

use super::Live;
use super::blueprint::{Blueprint, LinkEnd, Names};
use crate::lattice::Orbits;
use crate::{Error, Lattice, LinkId, LinkSpec, MAX_LINKS, MAX_NODES, Network, NodeId, Port, Role};

/// Builds a [`Network`].
///
/// ```
/// use rackwise_topology::{LinkSpec, NetworkBuilder, Role};
///
/// let mut builder = NetworkBuilder::new();
/// let leaf = builder.node("leaf", Role::Switch)?;
/// for name in ["a", "b"] {
///     let host = builder.node(name, Role::Host)?;
///     builder.link(host, leaf, LinkSpec::default())?;
/// }
/// assert_eq!(builder.build()?.host_count(), 2);
/// # Ok::<(), rackwise_topology::Error>(())
/// ```
#[derive(Debug, Default)]
pub struct NetworkBuilder {
    blueprint: Blueprint,
    names: Names,
}

/// Links without a port number come after all numbered ones, in the order they were added.
const NEXT_FREE_PORT: u32 = u32::MAX;

impl NetworkBuilder {
    /// Starts with no nodes.
    pub fn new() -> Self {
        Self::default()
    }

    /// Starts with no links and a host in every cell, whose id and name are the cell's number.
    pub fn on_lattice(lattice: Lattice) -> Self {
        let mut builder = Self::new();
        builder.blueprint.roles = vec![Role::Host; lattice.cell_count() as usize];
        builder.blueprint.lattice = Some(lattice);
        builder
    }

    /// Starts a switched fabric whose links will all come with their real port numbers.
    pub(crate) fn cabled_fabric() -> Self {
        let mut builder = Self::new();
        builder.blueprint.switched = true;
        builder.blueprint.labelled_ports = true;
        builder
    }

    /// Adds a node. The first switch makes the network a switched fabric.
    pub fn node(&mut self, name: impl Display, role: Role) -> Result<NodeId, Error> {
        let index = self.blueprint.roles.len();
        if self.blueprint.lattice.is_some() {
            return Err(Error::parameters("a lattice has a node in every cell", "add only links"));
        } else if index == MAX_NODES {
            return Err(Error::TooManyNodes);
        }
        self.names.push(name);
        if self.names.get(index).len() > MAX_NAME_BYTES {
            self.names.pop();
            return Err(Error::parameters(
                format!("a name is past the limit of {MAX_NAME_BYTES} bytes"),
                "shorten it",
            ));
        }
        self.blueprint.roles.push(role);
        self.blueprint.switched |= role == Role::Switch;
        Ok(NodeId(index as u32))
    }

    /// Adds a host that sits in the machine called `server`.
    pub fn host_in(&mut self, server: &str, name: impl Display) -> Result<NodeId, Error> {
        let host = self.node(name, Role::Host)?;
        self.blueprint.servers.resize(host.index(), None);
        self.blueprint.servers.push(Some(server.into()));
        Ok(host)
    }

    /// Joins two different nodes on their next ports. Parallel links stay separate.
    pub fn link(&mut self, a: NodeId, b: NodeId, spec: LinkSpec) -> Result<LinkId, Error> {
        self.link_ports([(a, NEXT_FREE_PORT), (b, NEXT_FREE_PORT)], spec)
    }

    /// Joins two nodes on the given ports, whose numbers order each node's links.
    pub(crate) fn link_ports(
        &mut self,
        ends: [(NodeId, u32); 2],
        spec: LinkSpec,
    ) -> Result<LinkId, Error> {
        let [a, b] = ends.map(|(node, _)| node.index());
        let index = self.blueprint.links.len();
        if a == b || a.max(b) >= self.blueprint.roles.len() {
            return Err(Error::BadLink(a, b));
        } else if index == MAX_LINKS {
            return Err(Error::TooManyLinks);
        }
        self.blueprint.links.push(ends.map(|(node, port)| LinkEnd { node, port }));
        if spec != LinkSpec::default() {
            self.blueprint.link_specs.resize(index, LinkSpec::default());
            self.blueprint.link_specs.push(spec);
        }
        Ok(LinkId(index as u32))
    }

    /// Keeps hosts from relaying, even if no switch is added.
    pub(crate) fn make_switched(&mut self) {
        self.blueprint.switched = true;
    }

    /// Names all links, each unlike any other link or node.
    pub(crate) fn name_links(&mut self, names: Vec<&str>) {
        self.blueprint.link_names = names.into_iter().collect::<Names>().into();
    }

    /// Promises that the finished network has this symmetry.
    pub(crate) fn set_orbits(&mut self, orbits: Orbits) {
        self.blueprint.orbits = Some(orbits);
    }

    /// Finishes the network. Fails if a name is empty, holds white space or is used twice.
    pub fn build(self) -> Result<Network, Error> {
        check_names(&self.names)?;
        Ok(self.build_with_checked_names())
    }

    /// Finishes a network whose reader has made sure of its names.
    pub(crate) fn build_with_checked_names(self) -> Network {
        let Self { mut blueprint, names } = self;
        if blueprint.lattice.is_none() {
            blueprint.node_names = names.into();
        }
        let (port_starts, ports) = ports_by_node(blueprint.roles.len(), &blueprint.links);
        let live = Live {
            node_origins: (0..blueprint.roles.len() as u32).collect(),
            link_origins: (0..blueprint.links.len() as u32).collect(),
            link_ends: blueprint.links.iter().map(|ends| ends.map(|end| end.node)).collect(),
            port_starts,
            ports,
        };
        Network {
            blueprint: Arc::new(blueprint),
            live: Arc::new(live),
            link_defaults: LinkSpec::default(),
        }
    }
}

fn check_names(names: &Names) -> Result<(), Error> {
    let mut seen = HashSet::with_capacity(names.iter().len());
    for name in names.iter() {
        if name.is_empty() || name.contains(char::is_whitespace) {
            return Err(Error::BadName(name.to_owned()));
        } else if !seen.insert(name) {
            return Err(Error::DuplicateName(name.to_owned()));
        }
    }
    Ok(())
}

/// Where each node's ports start, and all ports by node and then by port number.
fn ports_by_node(nodes: usize, links: &[[LinkEnd; 2]]) -> (Vec<u32>, Vec<Port>) {
    let mut starts = vec![0u32; nodes + 1];
    links.iter().flatten().for_each(|end| starts[end.node.index() + 1] += 1);
    (0..nodes).for_each(|node| starts[node + 1] += starts[node]);

    let mut free = starts.clone();
    let mut ports = vec![Port::default(); 2 * links.len()];
    for (&[a, b], link) in links.iter().zip((0..).map(LinkId)) {
        for (near, far) in [(a.node, b.node), (b.node, a.node)] {
            ports[free[near.index()] as usize] = Port { neighbor: far, link };
            free[near.index()] += 1;
        }
    }
    if links.iter().flatten().any(|end| end.port != NEXT_FREE_PORT) {
        for range in starts.windows(2) {
            ports[range[0] as usize..range[1] as usize].sort_by_key(|port| {
                let [a, b] = links[port.link.index()];
                if b.node == port.neighbor { a.port } else { b.port }
            });
        }
    }
    (starts, ports)
}
