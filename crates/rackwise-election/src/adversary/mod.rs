//! The adversary, which decides who wakes, what is lost and in which order the rest arrives.

mod faults;
mod plan;
mod pool;

pub use self::faults::{FaultShape, Faults};
pub use self::plan::{Order, Plan, Ranks, Schedule};
use crate::Port;

/// Holds the messages in flight, and chooses what happens next. A [`Plan`](crate::Plan) describes
/// the built-in ones.
pub trait Adversary<M> {
    /// A node has sent a message.
    fn post(&mut self, envelope: Envelope<M>);

    /// What happens next. `None` ends the run, by when every message must have been handed back.
    fn next(&mut self) -> Option<Action<M>>;
}

/// One choice of an [`Adversary`].
#[derive(Debug)]
pub enum Action<M> {
    /// This node wakes by itself, unless it is awake.
    Wake(usize),
    /// The message arrives.
    Deliver(Envelope<M>),
    /// The message is lost, which makes its link faulty.
    Drop(Envelope<M>),
}

/// A message in flight. An adversary can read it, but neither forge nor copy it.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Envelope<M> {
    pub(crate) from: u16,
    pub(crate) to: u16,
    /// The receiver's port.
    pub(crate) port: Port,
    pub(crate) depth: u32,
    pub(crate) message: M,
}

impl<M> Envelope<M> {
    /// The sender.
    #[inline]
    pub fn from(&self) -> usize {
        self.from.into()
    }

    /// The receiver.
    #[inline]
    pub fn to(&self) -> usize {
        self.to.into()
    }

    /// The message.
    pub fn message(&self) -> &M {
        &self.message
    }
}
