//! Single-decree Paxos with each node's id as its ballot.

use super::insert;
use crate::{Id, Message, Outbox, Port, Protocol};

/// A node that wakes by itself asks all for a promise to follow no lower ballot. With a majority of
/// promises it proposes a leader, and with a majority of acceptances it floods the decision.
///
/// This is Lamport's Paxos, and nothing new. It is safe because majorities intersect, and live
/// because the highest candidate and its reliable neighbours are a majority. A link carries at
/// most 7 messages. The leader need not have the greatest id.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Ballot {
    id: Id,
    /// A majority, less this node.
    votes_needed: usize,
    promised: Option<Id>,
    accepted: Option<Proposal>,
    phase: Phase,
}

/// A ballot, and the leader that it proposes.
pub type Proposal = (Id, Id);

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
enum Phase {
    Following,
    Preparing { promisers: Vec<Port>, highest: Option<Proposal> },
    Proposing { leader: Id, votes: usize },
    Decided(Id),
}

/// The messages of [`Ballot`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Vote {
    /// Asks for a promise to follow no ballot below this.
    Prepare(Id),
    /// The promise, with whatever the sender has accepted.
    Promise(Option<Proposal>),
    /// Asks to accept this leader (second) under this ballot (first).
    Accept(Id, Id),
    /// The acceptance.
    Ok,
    /// The leader.
    Decided(Id),
}

impl Message for Vote {
    const KINDS: &[&str] = &["PREPARE", "PROMISE", "ACCEPT", "OK", "DECIDED"];

    #[inline]
    fn kind(&self) -> usize {
        match self {
            Self::Prepare(_) => 0,
            Self::Promise(_) => 1,
            Self::Accept(..) => 2,
            Self::Ok => 3,
            Self::Decided(_) => 4,
        }
    }
}

impl Ballot {
    /// Moves a candidate on as far as its majorities allow.
    fn advance(&mut self, out: &mut Outbox<Vote>) {
        if let Phase::Preparing { promisers, highest } = &self.phase
            && promisers.len() >= self.votes_needed
        {
            let leader = highest.map_or(self.id, |(_, leader)| leader);
            promisers.iter().for_each(|&port| out.send(port, Vote::Accept(self.id, leader)));
            self.accepted = Some((self.id, leader));
            self.phase = Phase::Proposing { leader, votes: 0 };
        }
        if let Phase::Proposing { leader, votes } = self.phase
            && votes >= self.votes_needed
        {
            self.decide(leader, None, out);
        }
    }

    fn decide(&mut self, leader: Id, heard_on: Option<Port>, out: &mut Outbox<Vote>) {
        (self.phase, self.promised, self.accepted) = (Phase::Decided(leader), None, None);
        out.broadcast(Vote::Decided(leader), heard_on);
    }
}

impl Protocol for Ballot {
    type Message = Vote;

    fn new(id: Id, nodes: usize) -> Self {
        Self {
            id,
            votes_needed: nodes / 2,
            promised: None,
            accepted: None,
            phase: Phase::Following,
        }
    }

    fn wake(&mut self, out: &mut Outbox<Vote>) {
        self.promised = Some(self.id);
        self.phase = Phase::Preparing { promisers: Vec::new(), highest: None };
        out.broadcast(Vote::Prepare(self.id), None);
        self.advance(out);
    }

    #[inline]
    fn receive(&mut self, port: Port, vote: Vote, out: &mut Outbox<Vote>) {
        match (vote, &mut self.phase) {
            (_, Phase::Decided(_)) => {}
            (Vote::Prepare(ballot), _) if Some(ballot) > self.promised => {
                (self.promised, self.phase) = (Some(ballot), Phase::Following);
                out.send(port, Vote::Promise(self.accepted));
            }
            (Vote::Promise(accepted), Phase::Preparing { promisers, highest }) => {
                *highest = accepted.max(*highest);
                insert(promisers, port);
                self.advance(out);
            }
            (Vote::Promise(_), &mut Phase::Proposing { leader, .. }) => {
                out.send(port, Vote::Accept(self.id, leader))
            }
            (Vote::Accept(ballot, leader), _) if Some(ballot) == self.promised => {
                self.accepted = Some((ballot, leader));
                out.send(port, Vote::Ok);
            }
            (Vote::Ok, Phase::Proposing { votes, .. }) => {
                *votes += 1;
                self.advance(out);
            }
            (Vote::Decided(leader), _) => {
                out.attach(port);
                self.decide(leader, Some(port), out);
            }
            _ => {}
        }
    }

    #[inline]
    fn leader(&self) -> Option<Id> {
        if let Phase::Decided(leader) = self.phase { Some(leader) } else { None }
    }

    fn ignores(&self, vote: &Vote) -> bool {
        match (*vote, &self.phase) {
            (_, Phase::Decided(_)) | (Vote::Promise(_) | Vote::Ok, Phase::Following) => true,
            (Vote::Prepare(ballot), _) => Some(ballot) <= self.promised,
            (Vote::Accept(ballot, _), _) => Some(ballot) < self.promised,
            _ => false,
        }
    }
}
