//! The rules that the simulator and the checker both hold a protocol to.

use std::fmt;

use crate::{Election, Id, Outbox, Port, Protocol};

/// A way in which a run fails to elect.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Violation {
    /// Both these ids were taken for the leader, by two nodes or by one at different times.
    TwoLeaders(Id, Id),
    /// The leader is no node's id.
    UnknownLeader(Id),
    /// The protocol promises the greatest id, and elected this one.
    NotGreatest(Id),
    /// Nothing more can happen, and no node knows that it leads.
    NoLeader,
    /// Nothing more can happen, and this node has not learnt who leads.
    Uninformed(usize),
    /// Messages can go on for ever.
    Endless,
}

impl fmt::Display for Violation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TwoLeaders(a, b) => write!(out, "both id {a} and id {b} are elected"),
            Self::UnknownLeader(id) => write!(out, "id {id} is elected, and no node has it"),
            Self::NotGreatest(id) => write!(out, "id {id} is elected, and is not the greatest"),
            Self::NoLeader => write!(out, "deadlock with no leader"),
            Self::Uninformed(node) => write!(out, "node {node} never learns who leads"),
            Self::Endless => write!(out, "messages go on for ever"),
        }
    }
}

/// A node's protocol, and what the referee remembers of it.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Member<P> {
    protocol: P,
    pub(crate) awake: bool,
    pub(crate) belief: Belief,
}

/// The first leader that a node named, and any other that it named later.
pub(crate) type Belief = [Option<Id>; 2];

impl<P: Protocol> Member<P> {
    pub(crate) fn all(election: &Election) -> impl Iterator<Item = Self> {
        let asleep =
            |&id| Self { protocol: P::new(id, election.nodes()), awake: false, belief: [None; 2] };
        election.ids().iter().map(asleep)
    }

    /// Receives a message, or wakes if there is none. Returns a leader that is new to this node.
    #[inline]
    pub(crate) fn step(
        &mut self,
        input: Option<(Port, P::Message)>,
        out: &mut Outbox<P::Message>,
    ) -> Option<Id> {
        self.awake = true;
        match input {
            None => self.protocol.wake(out),
            Some((port, message)) => self.protocol.receive(port, message, out),
        }
        let new = self.protocol.leader().filter(|&leader| Some(leader) != self.belief[0])?;
        self.belief[usize::from(self.belief[0].is_some())] = Some(new);
        Some(new)
    }

    pub(crate) fn ignores(&self, message: &P::Message) -> bool {
        self.awake && self.protocol.ignores(message)
    }
}

/// What is wrong with these leaders at any moment of a run.
pub(crate) fn unsafe_leaders<P: Protocol>(
    election: &Election,
    mut named: impl Iterator<Item = Id>,
) -> Option<Violation> {
    let (leader, ids) = (named.next()?, election.ids());
    match named.find(|&other| other != leader) {
        Some(other) => Some(Violation::TwoLeaders(leader.min(other), leader.max(other))),
        None if !ids.contains(&leader) => Some(Violation::UnknownLeader(leader)),
        None if P::GREATEST_LEADS && ids.iter().any(|&id| id > leader) => {
            Some(Violation::NotGreatest(leader))
        }
        None => None,
    }
}

/// What is missing if a run ends with each node believing this.
pub(crate) fn unfinished<P: Protocol>(
    election: &Election,
    mut beliefs: impl Iterator<Item = Belief> + Clone,
) -> Option<Violation> {
    if !beliefs.clone().zip(election.ids()).any(|([leader, _], &id)| leader == Some(id)) {
        return Some(Violation::NoLeader);
    }
    beliefs
        .position(|[leader, _]| P::EVERYONE_LEARNS && leader.is_none())
        .map(Violation::Uninformed)
}
