//! A built-in adversary as plain data, which decides a run completely.

use rackwise_core::{Seed, Share, Stream};
use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};

use super::pool::Follower;
use crate::{Adversary, Election, FaultShape, Faults, Message};

/// Everything that the adversary does in one run.
#[derive(Debug, Clone, PartialEq)]
pub struct Plan {
    /// Who wakes by itself, in order: after how many messages have been handled, and which node.
    /// A wake-up comes early if nothing is in flight.
    pub wakes: Vec<(u64, usize)>,
    /// The links that may lose messages.
    pub faults: Faults,
    /// The share of their messages that those lose.
    pub loss: Share,
    /// The order of delivery.
    pub schedule: Schedule,
    /// For whatever is left to chance.
    pub seed: Seed,
}

/// Which message in flight is handled next.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Schedule {
    /// The oldest.
    OldestFirst,
    /// The newest.
    NewestFirst,
    /// Any, with equal chance: the order that exponential delays give.
    Uniform,
    /// That with the least rank, and the oldest of those.
    Ranked(Ranks),
}

/// A message's rank is the sum of those of its kind, its sender and its receiver. Missing ones are 0.
#[derive(Debug, Clone, PartialEq, Eq, Default)]
pub struct Ranks {
    /// By place in [`Message::KINDS`].
    pub kinds: Vec<u16>,
    /// By node.
    pub senders: Vec<u16>,
    /// By node.
    pub receivers: Vec<u16>,
}

/// A kind of [`Schedule`] for random plans.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Order {
    /// [`Schedule::Uniform`].
    Uniform,
    /// [`Schedule::OldestFirst`].
    OldestFirst,
    /// [`Schedule::NewestFirst`].
    NewestFirst,
    /// The greater a sender's id, the slower its messages.
    GreatestLast,
    /// Each node is slow or fast at random, as a sender and as a receiver.
    Uneven,
}

impl Order {
    /// Every order.
    pub const ALL: [Self; 5] =
        [Self::Uniform, Self::OldestFirst, Self::NewestFirst, Self::GreatestLast, Self::Uneven];
}

impl Plan {
    /// The paper's worst case. All nodes wake, everything on the links among the f+1 greatest ids
    /// is lost, and first messages arrive in ascending order of id, before any other.
    pub fn worst(election: &Election) -> Self {
        Self {
            wakes: election.by_id().into_iter().map(|node| (0, node)).collect(),
            faults: Faults::shaped(election, FaultShape::Clique, &mut Seed(0).stream()),
            loss: Share::ALL,
            schedule: Schedule::OldestFirst,
            seed: Seed(0),
        }
    }

    /// A random plan, with the given shape of faults and order of delivery or else random ones.
    ///
    /// All nodes wake in half the plans, and a random number of them in the rest; at the start in
    /// half, and over time in the rest. Faulty links lose everything in half, and else a random share.
    pub fn random(
        election: &Election,
        shape: Option<FaultShape>,
        order: Option<Order>,
        seed: Seed,
    ) -> Self {
        let (nodes, random) = (election.nodes(), &mut seed.stream());
        let mut wakers = election.by_id();
        wakers.shuffle(random);
        wakers.truncate(if random.random() { nodes } else { random.random_range(1..=nodes) });
        let spread = if random.random() { 0 } else { (nodes * nodes) as u64 };
        let mut wakes: Vec<_> =
            wakers.into_iter().map(|node| (random.random_range(0..=spread), node)).collect();
        wakes.sort_by_key(|&(time, _)| time);

        let shape =
            shape.or_else(|| FaultShape::ALL.choose(random).copied()).unwrap_or(FaultShape::None);
        let schedule =
            match order.or_else(|| Order::ALL.choose(random).copied()).unwrap_or(Order::Uniform) {
                Order::Uniform => Schedule::Uniform,
                Order::OldestFirst => Schedule::OldestFirst,
                Order::NewestFirst => Schedule::NewestFirst,
                Order::GreatestLast => {
                    Schedule::Ranked(Ranks { senders: ranks_by_id(election), ..Ranks::default() })
                }
                Order::Uneven => {
                    let [senders, receivers] =
                        [(); 2].map(|()| (0..nodes).map(|_| random.random()).collect());
                    Schedule::Ranked(Ranks { senders, receivers, ..Ranks::default() })
                }
            };
        let loss =
            Share::new(random.random()).ok().filter(|_| random.random()).unwrap_or(Share::ALL);
        Self {
            wakes,
            faults: Faults::shaped(election, shape, random),
            loss,
            schedule,
            seed: seed.child(0),
        }
    }

    /// The adversary that carries this plan out.
    pub fn adversary<M: Message>(&self) -> impl Adversary<M> {
        Follower::new(self)
    }

    /// A plan that differs from this one in one choice, for a protocol with `kinds` kinds of message.
    pub(crate) fn mutated(&self, election: &Election, kinds: usize, random: &mut Stream) -> Self {
        let (mut plan, nodes) = (self.clone(), election.nodes());
        let [node, other] = [(); 2].map(|()| random.random_range(0..nodes));
        let mut ranks = if let Schedule::Ranked(ranks) = &self.schedule {
            ranks.clone()
        } else {
            Ranks::default()
        };
        let redraw = |ranks: &mut Vec<u16>, count: usize, random: &mut Stream| {
            ranks.resize(count.max(1), 0);
            ranks[random.random_range(0..count.max(1))] = random.random();
        };
        match random.random_range(0..10) {
            0 => plan.faults.toggle([node, other], election.faults()),
            1 => {
                plan.faults = Faults::shaped(
                    election,
                    FaultShape::ALL[random.random_range(0..FaultShape::ALL.len())],
                    random,
                )
            }
            2 => match plan.wakes.iter().position(|&(_, waker)| waker == node) {
                Some(place) if plan.wakes.len() > 1 => drop(plan.wakes.remove(place)),
                _ => plan.wakes.insert(0, (0, node)),
            },
            3 => {
                let [a, b] = [node, other].map(|place| place % plan.wakes.len());
                (plan.wakes[a].1, plan.wakes[b].1) = (plan.wakes[b].1, plan.wakes[a].1);
            }
            choice => {
                match choice {
                    4 => ranks.senders = ranks_by_id(election),
                    5 => ranks.receivers = ranks_by_id(election),
                    6 => redraw(&mut ranks.senders, nodes, random),
                    7 => redraw(&mut ranks.receivers, nodes, random),
                    _ => redraw(&mut ranks.kinds, kinds, random),
                }
                plan.schedule = Schedule::Ranked(ranks);
            }
        }
        plan
    }
}

/// Each node's place in the order of ids.
fn ranks_by_id(election: &Election) -> Vec<u16> {
    let mut ranks = vec![0; election.nodes()];
    (0..).zip(election.by_id()).for_each(|(rank, node)| ranks[node] = rank);
    ranks
}
