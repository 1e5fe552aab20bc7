//! Policies that take no notice of load or power.

use foldhash::HashMap;

use super::{Order, Policy, Setup};
use crate::{Peer, Task};

pub(super) struct Pinned<'a>(pub(super) Setup<'a>);

impl Policy for Pinned<'_> {
    fn dispatch(&mut self, now: f64, id: u32, task: &Task, _: &[Peer], orders: &mut Vec<Order>) {
        let Some(first) = task.host else { return };
        let hosts = (first..self.0.hosts.len() as u32).chain(0..first).take(self.0.replicas);
        orders.extend(hosts.map(|host| Order::Start { task: id, host, at: now }));
    }
}

pub(super) struct RoundRobin {
    replicas: usize,
    live: Vec<u32>,
    /// Each client's next place among the live hosts.
    turns: HashMap<u32, usize>,
}

impl RoundRobin {
    pub(super) fn new(Setup { hosts, replicas, .. }: Setup) -> Self {
        Self { replicas, live: (0..hosts.len() as u32).collect(), turns: HashMap::default() }
    }
}

impl Policy for RoundRobin {
    fn dispatch(&mut self, now: f64, id: u32, task: &Task, _: &[Peer], orders: &mut Vec<Order>) {
        let turn = self.turns.entry(task.client).or_insert(task.client as usize * self.replicas);
        for _ in 0..self.replicas.min(self.live.len()) {
            *turn %= self.live.len();
            orders.push(Order::Start { task: id, host: self.live[*turn], at: now });
            *turn += 1;
        }
    }

    fn lost(&mut self, _: f64, host: u32, _: &mut Vec<Order>) {
        self.live.retain(|&other| other != host);
    }
}
