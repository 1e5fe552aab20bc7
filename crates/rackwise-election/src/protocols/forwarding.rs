//! The protocol of Kim's paper, and the two variants that its Claims 1 and 2 rule out.

use std::hash::Hash;
use std::marker::PhantomData;

use super::insert;
use crate::{Id, Message, Outbox, Port, Protocol};

/// Every node greets all. A node's suppressor is the greatest id that has visited it; it introduces
/// that id to all its other visitors, and reports each as dead. A node leads once n-1 are dead.
///
/// The paper gives no rule for termination: ACK, DEAD and the reply to a late visitor are ours.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Forwarding<A = Everyone> {
    id: Id,
    others: usize,
    awake: bool,
    /// The greatest visitor and its port, if it is greater than this node.
    suppressor: Option<(Id, Port)>,
    visitors: Vec<(Id, Port)>,
    dead: Vec<Id>,
    audience: PhantomData<A>,
}

/// Claim 1: dead nodes forward nothing. It deadlocks from 3 nodes.
pub type NoForwarding = Forwarding<Nobody>;
/// Claim 2: of its greater visitors, a node forwards only to its last suppressor. It deadlocks
/// from 5 nodes.
pub type SuppressorOnly = Forwarding<LastSuppressor>;

/// Whom a node tells of its suppressor.
pub trait Audience: Clone + Eq + Hash {
    /// Whether it tells any visitor at all.
    const ANYONE: bool;
    /// Whether it tells earlier greater visitors other than its last suppressor.
    const ALL_RIVALS: bool;
}

/// See [`Forwarding`].
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Everyone {}
/// See [`SuppressorOnly`].
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum LastSuppressor {}
/// See [`NoForwarding`].
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Nobody {}

impl Audience for Everyone {
    const ANYONE: bool = true;
    const ALL_RIVALS: bool = true;
}

impl Audience for LastSuppressor {
    const ANYONE: bool = true;
    const ALL_RIVALS: bool = false;
}

impl Audience for Nobody {
    const ANYONE: bool = false;
    const ALL_RIVALS: bool = false;
}

/// The messages of [`Forwarding`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Note {
    /// The sender's id.
    Hello(Id),
    /// The sender's new suppressor, to an earlier visitor greater than the sender: the paper's step 2.
    Forward(Id),
    /// The sender's suppressor, to a visitor that is smaller than the sender or came late.
    Tell(Id),
    /// The suppressor that was forwarded, and the id of the node that yields to it.
    Ack(Id, Id),
    /// An id that has yielded to the receiver.
    Dead(Id),
}

impl Message for Note {
    const KINDS: &[&str] = &["HELLO", "FWD", "ACK", "DEAD"];

    fn kind(&self) -> usize {
        match self {
            Self::Hello(_) => 0,
            Self::Forward(_) | Self::Tell(_) => 1,
            Self::Ack(..) => 2,
            Self::Dead(_) => 3,
        }
    }

    fn is_forward(&self) -> bool {
        matches!(self, Self::Forward(_))
    }
}

impl<A: Audience> Forwarding<A> {
    fn visit(&mut self, visitor: Id, port: Port, out: &mut Outbox<Note>) {
        match self.suppressor {
            Some((greater, _)) if greater > visitor => {
                if A::ANYONE {
                    out.send(port, Note::Tell(greater));
                }
            }
            None if self.id > visitor => drop(insert(&mut self.dead, visitor)),
            last => {
                for &(earlier, port) in self.visitors.iter().filter(|_| A::ANYONE) {
                    if earlier < self.id {
                        out.send(port, Note::Tell(visitor));
                    } else if A::ALL_RIVALS || last == Some((earlier, port)) {
                        out.send(port, Note::Forward(visitor));
                    }
                }
                (self.suppressor, self.dead) = (Some((visitor, port)), Vec::new());
                out.attach(port);
                out.send(port, Note::Dead(self.id));
            }
        }
        insert(&mut self.visitors, (visitor, port));
    }
}

impl<A: Audience> Protocol for Forwarding<A> {
    type Message = Note;
    const EVERYONE_LEARNS: bool = false;
    const GREATEST_LEADS: bool = true;

    fn new(id: Id, nodes: usize) -> Self {
        let others = nodes.saturating_sub(1);
        Self {
            id,
            others,
            awake: false,
            suppressor: None,
            visitors: Vec::new(),
            dead: Vec::new(),
            audience: PhantomData,
        }
    }

    fn wake(&mut self, out: &mut Outbox<Note>) {
        if !std::mem::replace(&mut self.awake, true) {
            out.broadcast(Note::Hello(self.id), None);
        }
    }

    fn receive(&mut self, port: Port, note: Note, out: &mut Outbox<Note>) {
        self.wake(out);
        match (note, self.suppressor) {
            (Note::Hello(visitor), _) => self.visit(visitor, port, out),
            (Note::Forward(greater) | Note::Tell(greater), suppressor) => {
                if suppressor.is_none() {
                    out.attach(port);
                }
                out.send(port, Note::Ack(greater, self.id));
            }
            (Note::Ack(greater, dead), Some((suppressor, port))) if greater == suppressor => {
                out.send(port, Note::Dead(dead))
            }
            (Note::Dead(dead), None) => drop(insert(&mut self.dead, dead)),
            (Note::Ack(..) | Note::Dead(_), _) => {}
        }
    }

    fn leader(&self) -> Option<Id> {
        (self.suppressor.is_none() && self.dead.len() == self.others).then_some(self.id)
    }

    fn ignores(&self, note: &Note) -> bool {
        match (note, self.suppressor) {
            (Note::Ack(greater, _), Some((suppressor, _))) => *greater < suppressor,
            (Note::Dead(dead), suppressor) => {
                suppressor.is_some() || self.dead.binary_search(dead).is_ok()
            }
            _ => false,
        }
    }
}
