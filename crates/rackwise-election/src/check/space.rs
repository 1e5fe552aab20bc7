//! The states of an election and the moves between them, in a form that is cheap to search.
//!
//! A node's situation is its own state with the messages on their way to it. There are few distinct
//! situations, so each gets a number, and the protocol runs only once for each move out of each. A
//! state of the whole network is one such number for each node, packed into 128 bits.

use std::ops::Range;

use super::tables::{Numbering, PairMap};
use crate::referee::{Belief, Member, unfinished, unsafe_leaders};
use crate::{
    Election, Envelope, Error, Event, EventKind, MAX_CHECKED_NODES, Message, Outbox, Protocol,
    Violation,
};

/// A state of the whole network. Two halves need less alignment than one `u128`.
pub(super) type State = [u64; 2];

/// A wake-up or a delivery in some situation, by its number.
pub(super) type MoveId = u32;

/// Situations take far more memory than states, and a search with more than this has no hope.
const MAX_SITUATIONS: usize = 1 << 21;

const SUSPECT: u64 = 1 << MAX_CHECKED_NODES;

pub(super) struct Space<'a, P: Protocol> {
    pub(super) election: &'a Election,
    bits: usize,
    members: Numbering<Member<P>>,
    letters: Numbering<Envelope<P::Message>>,
    /// A node, its member and its sorted letters.
    situations: Numbering<(usize, u32, Vec<u32>)>,
    facts: Vec<Facts>,
    moves: Vec<Move>,
    /// The receivers and letters of all moves.
    sends: Vec<(usize, u32)>,
    /// The situation that a letter makes of a situation.
    with_letter: PairMap,
    /// For each node, a bit for each of its links.
    links_at: Vec<u64>,
}

struct Facts {
    awake: bool,
    belief: Belief,
    /// The bit of the node that is taken for the leader, or `SUSPECT` if that alone is unsafe.
    named: u64,
    /// A bit for each link with a letter on its way here.
    links: u64,
    moves: Option<Range<u32>>,
}

struct Move {
    node: usize,
    /// `None` for a wake-up.
    letter: Option<u32>,
    after: u32,
    sends: Range<usize>,
    forwards: u32,
}

impl<'a, P: Protocol> Space<'a, P> {
    pub(super) fn new(election: &'a Election) -> Self {
        let nodes = election.nodes();
        let mut space = Self {
            election,
            bits: (128 / nodes).min(32),
            members: Numbering::default(),
            letters: Numbering::default(),
            situations: Numbering::default(),
            facts: Vec::new(),
            moves: Vec::new(),
            sends: Vec::new(),
            with_letter: PairMap::default(),
            links_at: (0..nodes)
                .map(|a| (0..nodes).fold(0, |links, b| links | link_bit(a, b)))
                .collect(),
        };
        for (node, member) in Member::all(election).enumerate() {
            let member = space.members.number(member);
            space.situation(node, member, Vec::new());
        }
        space
    }

    /// All nodes asleep. Node i is then in situation i.
    pub(super) fn start(&self) -> State {
        pack(
            (0..self.election.nodes())
                .fold(0, |state, node| state | (node as u128) << (node * self.bits)),
        )
    }

    /// Whether situations have outgrown their numbers, which makes the last successors meaningless.
    pub(super) fn is_full(&self) -> bool {
        self.facts.len() > MAX_SITUATIONS.min(1 << self.bits)
    }

    /// Calls `visit` with each move out of `state`, and where it leads.
    #[inline]
    pub(super) fn successors(
        &mut self,
        state: State,
        mut visit: impl FnMut(MoveId, State),
    ) -> Result<(), Error> {
        for node in 0..self.election.nodes() {
            let here = self.situation_of(unpack(state), node);
            let moves = match &self.facts[here as usize].moves {
                Some(moves) => moves.clone(),
                None => self.work_out_moves(here)?,
            };
            for id in moves {
                let step = &self.moves[id as usize];
                let mut next = unpack(state) ^ u128::from(here ^ step.after) << (node * self.bits);
                for send in step.sends.clone() {
                    let (to, letter) = self.sends[send];
                    let before = self.situation_of(next, to);
                    next ^=
                        u128::from(before ^ self.add_letter(before, letter)) << (to * self.bits);
                }

                visit(id, pack(next));
            }
        }
        Ok(())
    }

    /// The messages and the forwards that a move sends.
    #[inline]
    pub(super) fn cost(&self, id: MoveId) -> [u32; 2] {
        let step = &self.moves[id as usize];
        [step.sends.len() as u32, step.forwards]
    }

    /// What is wrong in `state`, or would be if all that is in flight were lost.
    #[inline]
    pub(super) fn violation(&self, state: State) -> Option<Violation> {
        let facts = self.facts_of(state);
        let (links, awake, named) =
            facts.clone().fold((0, false, 0u64), |(links, awake, named), facts| {
                (links | facts.links, awake | facts.awake, named | facts.named)
            });
        let beliefs = facts.map(|facts| facts.belief);
        if named.count_ones() > 1 || named & SUSPECT != 0 {
            return unsafe_leaders::<P>(self.election, beliefs.flatten().flatten());
        }
        let could_be_faulty =
            |at: &u64| (links & at).count_ones() as usize <= self.election.faults();
        (awake && self.links_at.iter().all(could_be_faulty))
            .then(|| unfinished::<P>(self.election, beliefs))?
    }

    pub(super) fn event(&self, id: MoveId) -> Event {
        match self.moves[id as usize] {
            Move { letter: Some(letter), .. } => {
                Event::of(EventKind::Deliver, self.letters.get(letter))
            }
            Move { node, .. } => Event::at(EventKind::Wake, node, None),
        }
    }

    /// The loss of everything in flight that could still have an effect.
    pub(super) fn losses(&self, state: State) -> impl Iterator<Item = Event> {
        let situations =
            (0..self.election.nodes()).map(move |node| self.situation_of(unpack(state), node));
        let letters = situations.flat_map(|situation| &self.situations.get(situation).2);
        letters.map(|&letter| Event::of(EventKind::Drop, self.letters.get(letter)))
    }

    #[inline]
    fn situation_of(&self, state: u128, node: usize) -> u32 {
        (state >> (node * self.bits)) as u32 & u32::MAX >> (32 - self.bits)
    }

    #[inline]
    fn facts_of(&self, state: State) -> impl Iterator<Item = &Facts> + Clone {
        (0..self.election.nodes())
            .map(move |node| &self.facts[self.situation_of(unpack(state), node) as usize])
    }

    /// The number of a situation, leaving out the letters that its member ignores.
    fn situation(&mut self, node: usize, member: u32, mut letters: Vec<u32>) -> u32 {
        let state = self.members.get(member);
        letters.retain(|&letter| !state.ignores(&self.letters.get(letter).message));
        let senders = letters.iter().map(|&letter| self.letters.get(letter).from());
        let links = senders.fold(0, |links, from| links | link_bit(from, node));
        let number = self.situations.number((node, member, letters));
        if number as usize == self.facts.len() {
            let named = match unsafe_leaders::<P>(self.election, state.belief.into_iter().flatten())
            {
                Some(_) => SUSPECT,
                None => self
                    .election
                    .ids()
                    .iter()
                    .position(|&id| Some(id) == state.belief[0])
                    .map_or(0, |leader| 1 << leader),
            };
            self.facts.push(Facts {
                awake: state.awake,
                belief: state.belief,
                named,
                links,
                moves: None,
            });
        }
        number
    }

    #[inline]
    fn add_letter(&mut self, situation: u32, letter: u32) -> u32 {
        let known = self.with_letter.get(situation, letter);
        known.unwrap_or_else(|| self.work_out_letter(situation, letter))
    }

    #[cold]
    fn work_out_letter(&mut self, situation: u32, letter: u32) -> u32 {
        let (node, member, mut letters) = self.situations.get(situation).clone();
        letters.insert(letters.partition_point(|&other| other < letter), letter);
        let after = self.situation(node, member, letters);
        self.with_letter.insert(situation, letter, after);
        after
    }

    #[cold]
    fn work_out_moves(&mut self, situation: u32) -> Result<Range<u32>, Error> {
        let (node, member, letters) = self.situations.get(situation).clone();
        let wake = (!self.members.get(member).awake).then_some(None);
        let distinct =
            (0..letters.len()).filter(|&place| place == 0 || letters[place - 1] != letters[place]);
        let (first, mut outbox) = (self.moves.len() as u32, Outbox::new(self.election.nodes()));
        for place in wake.into_iter().chain(distinct.map(Some)) {
            let mut left = letters.clone();
            let letter = place.map(|place| left.remove(place));
            let input = letter
                .map(|letter| self.letters.get(letter))
                .map(|it| (it.port, it.message.clone()));
            let mut stepped = self.members.get(member).clone();
            stepped.step(input, &mut outbox);

            let (first_send, mut forwards) = (self.sends.len(), 0);
            for (port, message) in outbox.drain() {
                let (to, port) =
                    self.election.across(node, port).ok_or(Error::NoSuchPort { node, port })?;
                forwards += u32::from(message.is_forward());
                let envelope =
                    Envelope { from: node as u16, to: to as u16, port, depth: 0, message };
                self.sends.push((to, self.letters.number(envelope)));
            }
            let stepped = self.members.number(stepped);
            let after = self.situation(node, stepped, left);
            self.moves.push(Move {
                node,
                letter,
                after,
                sends: first_send..self.sends.len(),
                forwards,
            });
        }
        let moves = first..self.moves.len() as u32;
        self.facts[situation as usize].moves = Some(moves.clone());
        Ok(moves)
    }
}

fn link_bit(a: usize, b: usize) -> u64 {
    u64::from(a != b) << (8 * a.min(b) + a.max(b))
}

#[inline]
fn pack(state: u128) -> State {
    [state as u64, (state >> 64) as u64]
}

#[inline]
fn unpack([low, high]: State) -> u128 {
    u128::from(high) << 64 | u128::from(low)
}
