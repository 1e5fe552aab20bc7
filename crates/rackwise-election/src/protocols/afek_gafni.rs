//! Election by capture, after Afek and Gafni, for reliable links.

use std::collections::VecDeque;

use crate::{Id, Message, Outbox, Port, Protocol};

/// A candidate captures nodes one at a time, and its level is the number that it holds. To take a
/// node from its owner, it must beat the owner in (level, id), which ends the owner's candidacy. A
/// beaten attacker gets no answer. The first to hold a majority tells all.
///
/// Candidates that reach a level hold disjoint sets, so it takes O(n log n) messages. One loss can
/// stop the strongest candidate, and with it the election.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct AfekGafni {
    id: Id,
    majority: u32,
    /// 0 for a node that never was a candidate.
    level: u32,
    candidate: bool,
    owner: Option<Port>,
    /// Attackers that wait for the owner's answer, which is about the first.
    attackers: VecDeque<(Port, Strength)>,
    leader: Option<Id>,
}

/// A candidate's level and id.
pub type Strength = (u32, Id);

/// The messages of [`AfekGafni`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Move {
    /// A candidate attacks the receiver.
    Capture(Strength),
    /// The sender now belongs to the receiver.
    Accept,
    /// A captured node asks its owner about an attacker.
    Challenge(Strength),
    /// The owner gives the node up.
    Yield,
    /// The owner keeps it.
    Stand,
    /// The leader.
    Leader(Id),
}

impl Message for Move {
    const KINDS: &[&str] = &["CAPTURE", "ACCEPT", "CHALLENGE", "YIELD", "STAND", "LEADER"];

    fn kind(&self) -> usize {
        match self {
            Self::Capture(_) => 0,
            Self::Accept => 1,
            Self::Challenge(_) => 2,
            Self::Yield => 3,
            Self::Stand => 4,
            Self::Leader(_) => 5,
        }
    }
}

impl AfekGafni {
    fn rise(&mut self, out: &mut Outbox<Move>) {
        self.level += 1;
        if self.level < self.majority {
            out.send(self.level as Port - 1, Move::Capture((self.level, self.id)));
        } else {
            self.leader = Some(self.id);
            out.broadcast(Move::Leader(self.id), None);
        }
    }

    /// Whether an attacker is stronger, in which case this node is a candidate no more.
    fn gives_way(&mut self, attacker: Strength) -> bool {
        let weaker = (self.level, self.id) < attacker;
        self.candidate &= !weaker;
        weaker
    }

    fn submit(&mut self, port: Port, out: &mut Outbox<Move>) {
        self.owner = Some(port);
        out.send(port, Move::Accept);
    }

    fn ask_owner(&self, out: &mut Outbox<Move>) {
        if let Some((owner, &(_, attacker))) = self.owner.zip(self.attackers.front()) {
            out.send(owner, Move::Challenge(attacker));
        }
    }
}

impl Protocol for AfekGafni {
    type Message = Move;

    fn new(id: Id, nodes: usize) -> Self {
        let majority = (nodes / 2 + 1) as u32;
        Self {
            id,
            majority,
            level: 0,
            candidate: false,
            owner: None,
            attackers: VecDeque::new(),
            leader: None,
        }
    }

    fn wake(&mut self, out: &mut Outbox<Move>) {
        self.candidate = true;
        self.rise(out);
    }

    fn receive(&mut self, port: Port, message: Move, out: &mut Outbox<Move>) {
        match message {
            _ if self.leader.is_some() => {}
            Move::Capture(attacker) if self.owner.is_some() => {
                self.attackers.push_back((port, attacker));
                if self.attackers.len() == 1 {
                    self.ask_owner(out);
                }
            }
            Move::Capture(attacker) => {
                if self.gives_way(attacker) {
                    self.submit(port, out);
                }
            }
            Move::Accept if self.candidate => self.rise(out),
            Move::Accept => {}
            Move::Challenge(attacker) => {
                out.send(port, if self.gives_way(attacker) { Move::Yield } else { Move::Stand })
            }
            Move::Yield | Move::Stand => {
                if let Some((attacker, _)) = self.attackers.pop_front()
                    && message == Move::Yield
                {
                    self.submit(attacker, out);
                }
                self.ask_owner(out);
            }
            Move::Leader(leader) => {
                *self = Self { leader: Some(leader), ..Self::new(self.id, 0) };
                out.attach(port);
            }
        }
    }

    fn leader(&self) -> Option<Id> {
        self.leader
    }

    fn ignores(&self, message: &Move) -> bool {
        self.leader.is_some() || (*message == Move::Accept && !self.candidate)
    }
}
