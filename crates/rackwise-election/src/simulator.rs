//! Runs a protocol against an adversary, and holds both to the model.

use crate::referee::{Member, unfinished, unsafe_leaders};
use crate::{
    Action, Adversary, Election, Envelope, Error, Event, EventKind, Faults, Id, Message, Outbox,
    Plan, Protocol, Violation,
};

/// The most messages that may be in flight at once.
pub const MAX_IN_FLIGHT: u64 = 40_000_000;
/// The most events that a trace may hold.
pub const MAX_EVENTS: usize = 4_000_000;

/// What one run cost and what it achieved.
#[derive(Debug, Clone, PartialEq, Eq, Default)]
pub struct Outcome {
    /// How the run failed, if it did. It stops at once when safety is broken.
    pub violation: Option<Violation>,
    /// The id that was elected first.
    pub leader: Option<Id>,
    /// The messages sent, lost ones included: the length of SEND in the paper.
    pub messages: u64,
    /// The same by kind.
    pub by_kind: Vec<(&'static str, u64)>,
    /// The messages that [count as forwards](Message::is_forward).
    pub forwards: u64,
    /// The messages lost.
    pub dropped: u64,
    /// The distinct links that a message was sent on: the length of NEW in the paper.
    pub links_used: u64,
    /// The longest chain of delivered messages in which each was sent after the last arrived.
    pub causal_depth: u32,
    /// Each node's parent in the tree that the run built. With several roots it is a forest.
    pub parents: Vec<Option<usize>>,
    /// All that happened, if it was recorded.
    pub events: Vec<Event>,
}

impl Outcome {
    /// Each node's number of links to its root, or `None` if its parents go round in a circle.
    pub fn tree_depths(&self) -> Vec<Option<usize>> {
        let depth = |node| {
            let ancestors =
                std::iter::successors(self.parents[node], |&above| *self.parents.get(above)?);
            Some(ancestors.take(self.parents.len()).count())
                .filter(|&depth| depth < self.parents.len())
        };
        (0..self.parents.len()).map(depth).collect()
    }
}

/// Runs protocol `P` as `plan` directs, in time proportional to the messages.
pub fn run<P: Protocol>(election: &Election, plan: &Plan) -> Result<Outcome, Error> {
    simulate::<P>(election, &mut plan.adversary(), false)
}

/// The same, and records the [`events`](Outcome::events).
pub fn trace<P: Protocol>(election: &Election, plan: &Plan) -> Result<Outcome, Error> {
    simulate::<P>(election, &mut plan.adversary(), true)
}

/// Runs protocol `P` against any adversary. One that breaks the model gets an error.
///
/// A run that passes `8 n^3 + 100,000` messages is stopped as [`Violation::Endless`].
pub fn simulate<P: Protocol>(
    election: &Election,
    adversary: &mut impl Adversary<P::Message>,
    record: bool,
) -> Result<Outcome, Error> {
    let nodes = election.nodes();
    let mut run = Run::<P> {
        election,
        members: Member::all(election).map(|member| (member, 0)).collect(),
        outbox: Outbox::new(nodes),
        used: vec![false; nodes * (nodes - 1)],
        faulty: Faults::none(nodes),
        by_kind: vec![0; P::Message::KINDS.len()],
        handled: 0,
        record,
        outcome: Outcome { parents: vec![None; nodes], ..Outcome::default() },
    };
    while run.outcome.violation.is_none()
        && let Some(action) = adversary.next()
    {
        run.apply(action, adversary)?;
    }
    run.finish()
}

struct Run<'a, P: Protocol> {
    election: &'a Election,
    /// Each node, and the longest chain of messages that has reached it.
    members: Vec<(Member<P>, u32)>,
    outbox: Outbox<P::Message>,
    /// For each node and port, whether it has sent.
    used: Vec<bool>,
    faulty: Faults,
    by_kind: Vec<u64>,
    /// Messages delivered or dropped.
    handled: u64,
    record: bool,
    outcome: Outcome,
}

impl<P: Protocol> Run<'_, P> {
    #[inline]
    fn apply(
        &mut self,
        action: Action<P::Message>,
        adversary: &mut impl Adversary<P::Message>,
    ) -> Result<(), Error> {
        let (node, depth, input) = match action {
            Action::Wake(node) => {
                if self.members.get(node).ok_or(Error::NoSuchNode(node))?.0.awake {
                    return Ok(());
                }
                self.note(|| Event::at(EventKind::Wake, node, None))?;
                (node, 0, None)
            }
            Action::Drop(envelope) => return self.lose(&envelope),
            Action::Deliver(envelope) => {
                self.note(|| Event::of(EventKind::Deliver, &envelope))?;
                self.handled += 1;
                (envelope.to(), envelope.depth, Some((envelope.port, envelope.message)))
            }
        };
        let (member, reached) = self.members.get_mut(node).ok_or(Error::NoSuchNode(node))?;
        *reached = depth.max(*reached);
        let (learnt, depth) = (member.step(input, &mut self.outbox), reached.saturating_add(1));
        if let Some(port) = self.outbox.take_parent() {
            let (parent, _) =
                self.election.across(node, port).ok_or(Error::NoSuchPort { node, port })?;
            self.outcome.parents[node] = Some(parent);
        }
        if let Some(leader) = learnt {
            self.decide(node, leader)?;
        }
        self.send(node, depth, adversary)
    }

    #[inline]
    fn send(
        &mut self,
        node: usize,
        depth: u32,
        adversary: &mut impl Adversary<P::Message>,
    ) -> Result<(), Error> {
        let (ports, outcome) = (self.election.ports_of(node), &mut self.outcome);
        let used = &mut self.used[node * ports.len()..][..ports.len()];
        for (port, message) in self.outbox.drain() {
            let Some(&(to, far_port)) = ports.get(usize::from(port)) else {
                return Err(Error::NoSuchPort { node, port });
            };
            used[usize::from(port)] = true;
            outcome.messages += 1;
            outcome.forwards += u64::from(message.is_forward());
            if let Some(count) = self.by_kind.get_mut(message.kind()) {
                *count += 1;
            }
            let envelope = Envelope { from: node as u16, to, port: far_port, depth, message };
            if self.record {
                outcome.events.push(Event::of(EventKind::Send, &envelope));
            }
            adversary.post(envelope);
        }
        if outcome.messages > self.handled + MAX_IN_FLIGHT {
            return Err(Error::TooManyInFlight);
        } else if outcome.messages > 8 * (self.members.len() as u64).pow(3) + 100_000 {
            outcome.violation.get_or_insert(Violation::Endless);
        }
        Ok(())
    }

    #[inline]
    fn lose(&mut self, envelope: &Envelope<P::Message>) -> Result<(), Error> {
        let (ends, faults) = ([envelope.from(), envelope.to()], self.election.faults());
        if !self.faulty.try_add(ends, faults) {
            let node = ends[usize::from(self.faulty.at(ends[0]) < faults)];
            return Err(Error::FaultLimit { node, faults });
        }
        self.handled += 1;
        self.outcome.dropped += 1;
        self.note(|| Event::of(EventKind::Drop, envelope))
    }

    fn decide(&mut self, node: usize, leader: Id) -> Result<(), Error> {
        let election = self.election;
        if self.outcome.leader != Some(leader) {
            let first = *self.outcome.leader.get_or_insert(leader);
            self.outcome.violation = unsafe_leaders::<P>(election, [first, leader].into_iter());
        }
        self.note(|| {
            Event::at(EventKind::Decide, node, election.ids().iter().position(|&id| id == leader))
        })
    }

    #[inline]
    fn note(&mut self, event: impl FnOnce() -> Event) -> Result<(), Error> {
        if !self.record {
            return Ok(());
        }
        self.outcome.events.push(event());
        if self.outcome.events.len() > MAX_EVENTS { Err(Error::TraceTooLong) } else { Ok(()) }
    }

    fn finish(self) -> Result<Outcome, Error> {
        let (election, mut outcome) = (self.election, self.outcome);
        if outcome.violation.is_none() {
            if self.handled != outcome.messages {
                return Err(Error::Unaccounted);
            } else if !self.members.iter().any(|(member, _)| member.awake) {
                return Err(Error::NobodyWakes);
            }
            outcome.violation =
                unfinished::<P>(election, self.members.iter().map(|(member, _)| member.belief));
        }
        // Each link is counted from both ends.
        let ports = election.nodes() - 1;
        let far_ends = (0..election.nodes()).flat_map(|node| election.ports_of(node));
        let far_used = far_ends
            .map(|&(other, port)| self.used[usize::from(other) * ports + usize::from(port)]);
        outcome.links_used =
            far_used.zip(&self.used).map(|(far, &near)| u64::from(far | near)).sum::<u64>() / 2;
        outcome.causal_depth = self.members.iter().map(|&(_, depth)| depth).max().unwrap_or(0);
        outcome.by_kind = P::Message::KINDS.iter().copied().zip(self.by_kind).collect();
        Ok(outcome)
    }
}
