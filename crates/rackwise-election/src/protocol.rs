//! A protocol: the state machine of one node, with no I/O and no timers.

use std::fmt::Debug;
use std::hash::Hash;

/// A node's identifier. Only the order of ids should matter to a protocol.
pub type Id = u32;

/// One of a node's links, from 0 to n-2. It does not tell who is at the other end.
pub type Port = u16;

/// The state of one node.
///
/// The checker merges equal states, so a node should forget what no longer matters.
pub trait Protocol: Clone + Eq + Hash {
    /// What nodes send each other.
    type Message: Message;

    /// Whether every node must learn who leads. Otherwise only the leader must.
    const EVERYONE_LEARNS: bool = true;
    /// Whether the leader must be the node with the greatest id.
    const GREATEST_LEADS: bool = false;

    /// A sleeping node, which knows its own id and the number of nodes.
    fn new(id: Id, nodes: usize) -> Self;

    /// The node wakes by itself. This happens at most once, and never after a message has come.
    fn wake(&mut self, out: &mut Outbox<Self::Message>);

    /// A message comes in, perhaps to a node that is still asleep.
    fn receive(&mut self, port: Port, message: Self::Message, out: &mut Outbox<Self::Message>);

    /// The leader, once this node knows it.
    fn leader(&self) -> Option<Id>;

    /// Whether receiving this message would do nothing, now and in every later state. The checker
    /// then skips it, which saves most of its work. A wrong `true` can hide a fault.
    fn ignores(&self, _message: &Self::Message) -> bool {
        false
    }
}

/// A message. Its `Debug` form is its content in a trace.
pub trait Message: Clone + Eq + Hash + Debug {
    /// The names of the kinds of message.
    const KINDS: &[&str];

    /// This message's place in [`KINDS`](Self::KINDS).
    fn kind(&self) -> usize;

    /// Whether this counts as a forward in step 2 of Kim's paper.
    fn is_forward(&self) -> bool {
        false
    }
}

/// Collects what a node does in one step, for whoever drives it to carry out.
#[derive(Debug, Clone)]
pub struct Outbox<M> {
    ports: Port,
    sends: Vec<(Port, M)>,
    parent: Option<Port>,
}

impl<M: Clone> Outbox<M> {
    /// An empty outbox for a node among `nodes`.
    pub fn new(nodes: usize) -> Self {
        let ports = Port::try_from(nodes.saturating_sub(1)).unwrap_or(Port::MAX);
        Self { ports, sends: Vec::new(), parent: None }
    }

    /// Sends a message on one port.
    #[inline]
    pub fn send(&mut self, port: Port, message: M) {
        self.sends.push((port, message));
    }

    /// Sends a message on every port but `except`.
    #[inline]
    pub fn broadcast(&mut self, message: M, except: Option<Port>) {
        let gap = except.unwrap_or(self.ports);
        let ports = (0..gap).chain(gap.saturating_add(1)..self.ports);
        self.sends.extend(ports.map(|port| (port, message.clone())));
    }

    /// Makes the node behind `port` this node's parent in the tree that the run builds.
    #[inline]
    pub fn attach(&mut self, port: Port) {
        self.parent = Some(port);
    }

    /// Takes out the messages to send.
    #[inline]
    pub fn drain(&mut self) -> impl Iterator<Item = (Port, M)> {
        self.sends.drain(..)
    }

    /// Takes out the node's new parent, if it has chosen one.
    #[inline]
    pub fn take_parent(&mut self) -> Option<Port> {
        self.parent.take()
    }
}
