//! The record of a run, and running it again.

use std::collections::{BTreeMap, VecDeque};

use foldhash::HashMap;

use crate::{Action, Adversary, Election, Envelope, Error, Message, Outcome, Protocol, simulate};

/// One thing that happened in a run.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Event {
    /// What happened.
    pub event: EventKind,
    /// The message's sender, or the node that wakes or decides.
    pub from: usize,
    /// The message's receiver, or the node that is taken for the leader.
    pub to: Option<usize>,
    /// The kind of message, or nothing.
    pub kind: &'static str,
    /// The whole message, or nothing.
    pub content: String,
}

/// What can happen in a run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum EventKind {
    /// A node wakes by itself.
    Wake,
    /// A message is sent.
    Send,
    /// A message arrives.
    Deliver,
    /// A message is lost.
    Drop,
    /// A node learns who leads.
    Decide,
}

impl EventKind {
    pub(crate) const ALL: [Self; 5] =
        [Self::Wake, Self::Send, Self::Deliver, Self::Drop, Self::Decide];

    /// `wake`, `send`, `deliver`, `drop` or `decide`.
    pub fn name(self) -> &'static str {
        ["wake", "send", "deliver", "drop", "decide"][self as usize]
    }
}

impl Event {
    pub(crate) fn at(event: EventKind, from: usize, to: Option<usize>) -> Self {
        Self { event, from, to, kind: "", content: String::new() }
    }

    pub(crate) fn of<M: Message>(event: EventKind, envelope: &Envelope<M>) -> Self {
        let kind = M::KINDS.get(envelope.message.kind()).copied().unwrap_or_default();
        let content = format!("{:?}", envelope.message);
        Self { kind, content, ..Self::at(event, envelope.from(), Some(envelope.to())) }
    }
}

/// Runs protocol `P` with the wake-ups, deliveries and losses of a trace, and records it afresh.
/// An event whose content is only a kind takes the oldest such message on its link.
/// Messages that are still in flight at the trace's end are delivered, oldest first.
pub fn replay<P: Protocol>(election: &Election, events: &[Event]) -> Result<Outcome, Error> {
    let mut script = Script {
        events,
        next: 0,
        stuck: false,
        posted: 0,
        in_flight: BTreeMap::new(),
        by_link: HashMap::default(),
    };
    let outcome = simulate::<P>(election, &mut script, true);
    if script.stuck { Err(Error::NotInFlight { event: script.next }) } else { outcome }
}

struct Script<'a, M> {
    events: &'a [Event],
    next: usize,
    stuck: bool,
    posted: usize,
    in_flight: BTreeMap<usize, Envelope<M>>,
    /// For each sender and receiver, the keys of their messages in flight, oldest first.
    by_link: HashMap<(usize, Option<usize>), VecDeque<usize>>,
}

impl<M: Message> Adversary<M> for Script<'_, M> {
    fn post(&mut self, envelope: Envelope<M>) {
        self.by_link
            .entry((envelope.from(), Some(envelope.to())))
            .or_default()
            .push_back(self.posted);
        self.in_flight.insert(self.posted, envelope);
        self.posted += 1;
    }

    fn next(&mut self) -> Option<Action<M>> {
        while let Some(Event { event, from, to, content, .. }) = self.events.get(self.next) {
            self.next += 1;
            let action = match event {
                EventKind::Wake => return Some(Action::Wake(*from)),
                EventKind::Send | EventKind::Decide => continue,
                EventKind::Deliver => Action::Deliver,
                EventKind::Drop => Action::Drop,
            };
            let on_link = self.by_link.entry((*from, *to)).or_default();
            let place = on_link.iter().position(|key| {
                let sent = Event::of(EventKind::Send, &self.in_flight[key]);
                [&sent.content, sent.kind].iter().any(|text| text.eq_ignore_ascii_case(content))
            });
            let envelope = place.and_then(|place| self.in_flight.remove(&on_link.remove(place)?));
            self.stuck = envelope.is_none();
            return envelope.map(action);
        }
        self.in_flight.pop_first().map(|(_, envelope)| Action::Deliver(envelope))
    }
}
