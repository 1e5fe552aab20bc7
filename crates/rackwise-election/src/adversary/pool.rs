//! Carries out a plan: keeps the messages in flight in the order of its schedule.

use std::collections::{BTreeMap, VecDeque};

use rackwise_core::{Share, Stream};
use rand::RngExt;

use crate::{Action, Adversary, Envelope, Message, Plan, Schedule};

pub(super) struct Follower<'a, M> {
    plan: &'a Plan,
    wakes: &'a [(u64, usize)],
    handled: u64,
    random: Stream,
    /// The messages in flight, by age; under a ranked schedule, by rank and then by age.
    queue: VecDeque<Envelope<M>>,
    ranked: BTreeMap<u32, VecDeque<Envelope<M>>>,
}

impl<'a, M: Message> Follower<'a, M> {
    pub(super) fn new(plan: &'a Plan) -> Self {
        Self {
            plan,
            wakes: &plan.wakes,
            handled: 0,
            random: plan.seed.stream(),
            queue: VecDeque::new(),
            ranked: BTreeMap::new(),
        }
    }

    #[inline]
    fn take(&mut self) -> Option<Envelope<M>> {
        match self.plan.schedule {
            Schedule::OldestFirst => self.queue.pop_front(),
            Schedule::NewestFirst => self.queue.pop_back(),
            Schedule::Uniform => {
                let place = self.random.random_range(0..self.queue.len().max(1) as u32);
                self.queue.swap_remove_back(place as usize)
            }
            Schedule::Ranked(_) => {
                let mut least = self.ranked.first_entry()?;
                let envelope = least.get_mut().pop_front();
                if least.get().is_empty() {
                    least.remove();
                }
                envelope
            }
        }
    }

    fn wake(&mut self) -> Option<Action<M>> {
        self.wakes.split_off_first().map(|&(_, node)| Action::Wake(node))
    }
}

impl<M: Message> Adversary<M> for Follower<'_, M> {
    #[inline]
    fn post(&mut self, envelope: Envelope<M>) {
        let Schedule::Ranked(ranks) = &self.plan.schedule else {
            return self.queue.push_back(envelope);
        };
        let of = |ranks: &[u16], place: usize| ranks.get(place).copied().map_or(0, u32::from);
        let rank = of(&ranks.kinds, envelope.message.kind())
            + of(&ranks.senders, envelope.from())
            + of(&ranks.receivers, envelope.to());
        self.ranked.entry(rank).or_insert_with(|| VecDeque::with_capacity(1)).push_back(envelope);
    }

    #[inline]
    fn next(&mut self) -> Option<Action<M>> {
        if self.wakes.first().is_some_and(|&(time, _)| time <= self.handled) {
            return self.wake();
        }
        let Some(envelope) = self.take() else { return self.wake() };
        self.handled += 1;
        let (faulty, loss) =
            (self.plan.faults.contains([envelope.from(), envelope.to()]), self.plan.loss);
        let lost = faulty && (loss == Share::ALL || self.random.random::<f64>() < loss.fraction());
        Some(if lost { Action::Drop(envelope) } else { Action::Deliver(envelope) })
    }
}
