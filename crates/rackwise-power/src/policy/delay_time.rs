//! RDTB, which judges peers by their answers and probes nobody.

use foldhash::HashMap;
use rackwise_core::KeyedQueue;

use super::{Manner, Order, Policy, Rule, Setup};
use crate::{Peer, Task};

/// A host that is passed over looks half as costly after this many requests for each host.
const HALF_LIFE: f64 = 16.0;

pub(super) struct DelayTime<'a> {
    judge: Judge<'a>,
    clients: HashMap<u32, Client>,
    crashed: Vec<bool>,
}

#[derive(Clone, Copy)]
struct Judge<'a> {
    setup: Setup<'a>,
    literal: bool,
}

/// What one client knows.
struct Client {
    records: Vec<Record>,
    by_cost: KeyedQueue,
    requests: u64,
}

#[derive(Clone, Copy)]
struct Record {
    /// The last response time less the round trip. Unless the rule is literal, for a unit of work.
    backlog: f64,
    unanswered: u32,
    /// The number of the client's last request to this host.
    last_asked: u64,
}

impl<'a> DelayTime<'a> {
    pub(super) fn new(setup: Setup<'a>, rule: Rule) -> Self {
        let judge = Judge { setup, literal: rule == Rule::RdtbLiteral };
        Self { judge, clients: HashMap::default(), crashed: vec![false; setup.hosts.len()] }
    }
}

impl Judge<'_> {
    fn new_client(self) -> Client {
        let hosts = self.setup.hosts;
        let by_cost = KeyedQueue::with_room(hosts.len());
        let mut client = Client { records: Vec::new(), by_cost, requests: 0 };
        for (number, host) in (0..).zip(hosts) {
            let backlog = if self.literal { 0.0 } else { 1.0 / host.compute().speed };
            client.records.push(Record { backlog, unanswered: 0, last_asked: 0 });
            self.rank(&mut client, number);
        }
        client
    }

    fn rank(self, client: &mut Client, number: u32) {
        let (host, record) = (&self.setup.hosts[number as usize], client.records[number as usize]);
        let mut key = record.backlog * host.peak_watts();
        if !self.literal {
            let crowding = 1.0 + f64::from(record.unanswered) / host.compute().cores as f64;
            // All costs fade at one rate, so in logarithms their order holds without any update.
            let youth = record.last_asked as f64 / (HALF_LIFE * self.setup.hosts.len() as f64);
            key = ((key * crowding).log2() + 256.0).max(0.0) + youth;
        }
        client.by_cost.set(number, key);
    }
}

impl Policy for DelayTime<'_> {
    fn manner(&self) -> Manner {
        Manner { listens: true, ..Manner::default() }
    }

    fn dispatch(&mut self, now: f64, id: u32, task: &Task, _: &[Peer], orders: &mut Vec<Order>) {
        let client = self.clients.entry(task.client).or_insert_with(|| self.judge.new_client());
        let first = orders.len();
        let hosts = std::iter::from_fn(|| client.by_cost.pop()).map(|(_, host)| host);
        let live =
            hosts.filter(|&host| !self.crashed[host as usize]).take(self.judge.setup.replicas);
        orders.extend(live.map(|host| Order::Start { task: id, host, at: now }));
        for order in &orders[first..] {
            if let &Order::Start { host, .. } = order {
                client.requests += 1;
                let record = &mut client.records[host as usize];
                (record.unanswered, record.last_asked) = (record.unanswered + 1, client.requests);
                self.judge.rank(client, host);
            }
        }
    }

    fn answered(&mut self, now: f64, _: u32, task: &Task, host: u32) {
        let Some(client) = self.clients.get_mut(&task.client) else { return };
        let Some(record) = client.records.get_mut(host as usize) else { return };
        let taken = (now - task.arrival - 2.0 * self.judge.setup.delay).max(0.0);
        record.unanswered = record.unanswered.saturating_sub(1);
        if self.judge.literal {
            record.backlog = taken;
        } else if task.work > 0.0 {
            let at_best = 1.0 / self.judge.setup.hosts[host as usize].compute().speed;
            record.backlog = (taken / task.work).clamp(at_best, 1e6 * at_best);
        }
        self.judge.rank(client, host);
    }

    fn lost(&mut self, _: f64, host: u32, _: &mut Vec<Order>) {
        if let Some(crashed) = self.crashed.get_mut(host as usize) {
            *crashed = true;
        }
    }
}
