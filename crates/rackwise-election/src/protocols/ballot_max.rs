//! Finds the greatest id, with a coordinator that [`Ballot`] elects.

use super::ballot::Vote;
use super::{Ballot, insert};
use crate::{Id, Message, Outbox, Port, Protocol};

/// Runs [`Ballot`], whose winner only coordinates. The decision goes on all ports with its sender's
/// id; nodes that hear the coordinator directly relay those ids to it, and once it has all n it
/// floods the greatest. Any two nodes share a reliable link or a reliable neighbour, so it gets them all.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct BallotMax(Stage);

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
enum Stage {
    Voting {
        id: Id,
        nodes: usize,
        ballot: Ballot,
    },
    Coordinating {
        nodes: usize,
        ids: Vec<Id>,
    },
    /// Holds the ids that it hears until it knows the coordinator's port.
    Holding {
        coordinator: Id,
        ids: Vec<Id>,
    },
    Relaying(Port),
    Done(Id),
}

/// The messages of [`BallotMax`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Word {
    /// A message of [`Ballot`] before its decision.
    Vote(Vote),
    /// The coordinator, and the sender's id.
    Decided(Id, Id),
    /// An id that the sender has heard.
    Relay(Id),
    /// The leader.
    Greatest(Id),
}

impl Message for Word {
    const KINDS: &[&str] = &["PREPARE", "PROMISE", "ACCEPT", "OK", "DECIDED", "RELAY", "GREATEST"];

    fn kind(&self) -> usize {
        match self {
            Self::Vote(vote) => vote.kind(),
            Self::Decided(..) => 4,
            Self::Relay(_) => 5,
            Self::Greatest(_) => 6,
        }
    }
}

impl BallotMax {
    /// Takes a step of the ballot, if that is still running.
    fn vote(&mut self, out: &mut Outbox<Word>, step: impl FnOnce(&mut Ballot, &mut Outbox<Vote>)) {
        let &mut Stage::Voting { id, nodes, ref mut ballot } = &mut self.0 else { return };
        let mut votes = Outbox::new(nodes);
        step(ballot, &mut votes);
        let before_decision = votes.drain().filter(|(_, vote)| !matches!(vote, Vote::Decided(_)));
        before_decision.for_each(|(port, vote)| out.send(port, Word::Vote(vote)));
        if let Some(coordinator) = ballot.leader() {
            out.broadcast(Word::Decided(coordinator, id), None);
            self.0 = if coordinator == id {
                Stage::Coordinating { nodes, ids: Vec::new() }
            } else {
                Stage::Holding { coordinator, ids: Vec::new() }
            };
            if coordinator == id {
                self.hear(id, 0, out);
            }
        }
    }

    fn hear(&mut self, id: Id, port: Port, out: &mut Outbox<Word>) {
        match &mut self.0 {
            Stage::Coordinating { nodes, ids } => {
                if insert(ids, id)
                    && ids.len() == *nodes
                    && let Some(&greatest) = ids.last()
                {
                    self.finish(greatest, None, out);
                }
            }
            Stage::Holding { coordinator, ids } if *coordinator == id => {
                ids.iter().for_each(|&held| out.send(port, Word::Relay(held)));
                self.0 = Stage::Relaying(port);
            }
            Stage::Holding { ids, .. } => drop(insert(ids, id)),
            Stage::Relaying(port) => out.send(*port, Word::Relay(id)),
            Stage::Voting { .. } | Stage::Done(_) => {}
        }
    }

    fn finish(&mut self, greatest: Id, heard_on: Option<Port>, out: &mut Outbox<Word>) {
        self.0 = Stage::Done(greatest);
        out.broadcast(Word::Greatest(greatest), heard_on);
    }
}

impl Protocol for BallotMax {
    type Message = Word;
    const GREATEST_LEADS: bool = true;

    fn new(id: Id, nodes: usize) -> Self {
        Self(Stage::Voting { id, nodes, ballot: Ballot::new(id, nodes) })
    }

    fn wake(&mut self, out: &mut Outbox<Word>) {
        self.vote(out, Ballot::wake);
    }

    fn receive(&mut self, port: Port, word: Word, out: &mut Outbox<Word>) {
        match word {
            _ if self.leader().is_some() => {}
            Word::Vote(vote) => self.vote(out, |ballot, votes| ballot.receive(port, vote, votes)),
            Word::Decided(coordinator, sender) => {
                self.vote(out, |ballot, votes| {
                    ballot.receive(port, Vote::Decided(coordinator), votes)
                });
                self.hear(sender, port, out);
            }
            Word::Relay(id) => self.hear(id, port, out),
            Word::Greatest(greatest) => {
                out.attach(port);
                self.finish(greatest, Some(port), out);
            }
        }
    }

    fn leader(&self) -> Option<Id> {
        if let Stage::Done(leader) = self.0 { Some(leader) } else { None }
    }

    fn ignores(&self, word: &Word) -> bool {
        match (&self.0, word) {
            (Stage::Voting { ballot, .. }, Word::Vote(vote)) => ballot.ignores(vote),
            (Stage::Done(_), _) | (_, Word::Vote(_)) => true,
            (Stage::Coordinating { ids, .. }, Word::Decided(_, id) | Word::Relay(id)) => {
                ids.binary_search(id).is_ok()
            }
            _ => false,
        }
    }
}
