//! Everyone tells everyone.

use crate::{Id, Message, Outbox, Port, Protocol};

/// Each node sends its id to all, and takes the greatest once it has heard all the others. That is
/// always n(n-1) messages, and one loss leaves a node waiting for ever.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Flooding {
    /// The node's own id, until it has sent it.
    unsent: Option<Id>,
    greatest: Id,
    unheard: usize,
}

/// The sender's id.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Hello(pub Id);

impl Message for Hello {
    const KINDS: &[&str] = &["HELLO"];

    fn kind(&self) -> usize {
        0
    }
}

impl Protocol for Flooding {
    type Message = Hello;
    const GREATEST_LEADS: bool = true;

    fn new(id: Id, nodes: usize) -> Self {
        Self { unsent: Some(id), greatest: id, unheard: nodes.saturating_sub(1) }
    }

    fn wake(&mut self, out: &mut Outbox<Hello>) {
        if let Some(id) = self.unsent.take() {
            out.broadcast(Hello(id), None);
        }
    }

    fn receive(&mut self, port: Port, Hello(id): Hello, out: &mut Outbox<Hello>) {
        self.wake(out);
        self.unheard = self.unheard.saturating_sub(1);
        if id > self.greatest {
            self.greatest = id;
            out.attach(port);
        }
    }

    fn leader(&self) -> Option<Id> {
        (self.unheard == 0).then_some(self.greatest)
    }
}
