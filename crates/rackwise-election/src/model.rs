//! The network that an election takes place in.

use rackwise_core::Seed;
use rand::seq::SliceRandom;

use crate::{Error, Id, Port};

/// The most nodes that an election may have. Memory grows as their square.
pub const MAX_NODES: usize = 4096;

/// The most faulty links at each node under which an election is possible: `floor((n-1)/2)`.
pub fn tolerable_faults(nodes: usize) -> usize {
    nodes.saturating_sub(1) / 2
}

/// A complete asynchronous network of reliable nodes, numbered from 0.
///
/// Links reorder messages. A link is faulty if it loses any, and each node has at most
/// [`faults`](Self::faults) faulty links (f).
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Election {
    ids: Vec<Id>,
    faults: usize,
    /// For each node and port: the node at the other end, and the port there.
    wiring: Vec<(u16, Port)>,
}

impl Election {
    /// Nodes whose ids are their numbers, with as many faults as can be tolerated.
    pub fn new(nodes: usize) -> Result<Self, Error> {
        check_count(nodes)?;
        Self::with_ids((0..nodes as Id).collect())
    }

    /// The same with any distinct ids.
    pub fn with_ids(ids: Vec<Id>) -> Result<Self, Error> {
        check_count(ids.len())?;
        let mut sorted = ids.clone();
        sorted.sort_unstable();
        if let Some(twice) = sorted.windows(2).find(|pair| pair[0] == pair[1]) {
            return Err(Error::DuplicateId(twice[0]));
        }
        Ok(Self { faults: tolerable_faults(ids.len()), wiring: wire(ids.len(), |_| {}), ids })
    }

    /// Sets f. More than [`tolerable_faults`] is refused.
    pub fn with_faults(self, faults: usize) -> Result<Self, Error> {
        if faults > tolerable_faults(self.nodes()) {
            return Err(Error::TooManyFaults { nodes: self.nodes(), faults });
        }
        Ok(self.with_any_faults(faults))
    }

    /// Sets f even beyond the model, to see a protocol fail.
    #[must_use]
    pub fn with_any_faults(self, faults: usize) -> Self {
        Self { faults: faults.min(self.nodes() - 1), ..self }
    }

    /// Puts each node's ports in a random order. Before, they lead to the other nodes in order.
    #[must_use]
    pub fn with_shuffled_ports(self, seed: Seed) -> Self {
        let mut random = seed.stream();
        Self { wiring: wire(self.nodes(), |others| others.shuffle(&mut random)), ..self }
    }

    /// The number of nodes (n).
    #[inline]
    pub fn nodes(&self) -> usize {
        self.ids.len()
    }

    /// The most faulty links at any node (f).
    pub fn faults(&self) -> usize {
        self.faults
    }

    /// Each node's id.
    pub fn ids(&self) -> &[Id] {
        &self.ids
    }

    /// The node behind a port and the port at its end, if there is such a node and port.
    pub fn across(&self, node: usize, port: Port) -> Option<(usize, Port)> {
        let ports = (node < self.nodes()).then(|| self.ports_of(node))?;
        ports.get(usize::from(port)).map(|&(other, port)| (other.into(), port))
    }

    #[inline]
    pub(crate) fn ports_of(&self, node: usize) -> &[(u16, Port)] {
        let ports = self.nodes() - 1;
        &self.wiring[node * ports..][..ports]
    }

    /// All nodes, from the least id to the greatest.
    pub(crate) fn by_id(&self) -> Vec<usize> {
        let mut nodes: Vec<usize> = (0..self.nodes()).collect();
        nodes.sort_unstable_by_key(|&node| self.ids[node]);
        nodes
    }
}

fn check_count(nodes: usize) -> Result<(), Error> {
    if (1..=MAX_NODES).contains(&nodes) { Ok(()) } else { Err(Error::NodeCount(nodes)) }
}

fn wire(nodes: usize, mut arrange: impl FnMut(&mut [u16])) -> Vec<(u16, Port)> {
    let mut wiring = Vec::with_capacity(nodes * (nodes - 1));
    let mut port_to = vec![0; nodes * nodes];
    for node in 0..nodes {
        let mut others: Vec<u16> =
            (0..nodes as u16).filter(|&other| usize::from(other) != node).collect();
        arrange(&mut others);
        for (port, other) in (0..).zip(others) {
            port_to[usize::from(other) + node * nodes] = port;
            wiring.push((other, 0));
        }
    }
    for (place, (other, port)) in wiring.iter_mut().enumerate() {
        *port = port_to[place / (nodes - 1) + usize::from(*other) * nodes];
    }
    wiring
}
