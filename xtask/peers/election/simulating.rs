//! One workload on both simulators: all nodes wake at once, nothing is lost, and delays are
//! exponential, which makes every message in flight equally likely to arrive next.

use std::cell::RefCell;
use std::rc::Rc;

use anyhow::Result;
use rackwise::election::protocols::Ballot;
use rackwise::election::protocols::ballot::Vote;
use rackwise::election::{Election, Faults, Outbox, Plan, Port, Protocol, Schedule, Seed, run};
use simcore::{Event, EventHandler, Simulation, SimulationContext};

pub(super) fn on_rackwise(nodes: usize, runs: u64) -> Result<u64> {
    let election = Election::new(nodes)?;
    let plain =
        Plan { faults: Faults::none(nodes), schedule: Schedule::Uniform, ..Plan::worst(&election) };
    (0..runs)
        .map(|seed| {
            Ok(run::<Ballot>(&election, &Plan { seed: Seed(seed), ..plain.clone() })?.messages)
        })
        .sum()
}

pub(super) fn on_simcore(nodes: usize, runs: u64) -> u64 {
    let one_run = |seed| {
        let mut simulation = Simulation::new(seed);
        let mut all = Vec::new();
        for id in 0..nodes as u32 {
            let context = simulation.create_context(id.to_string());
            let node = Rc::new(RefCell::new(Node {
                ballot: Ballot::new(id, nodes),
                outbox: Outbox::new(nodes),
                context,
            }));
            simulation.add_handler(id.to_string(), node.clone());
            all.push(node);
        }
        for node in &all {
            node.borrow_mut().step(Ballot::wake);
        }
        simulation.step_until_no_events();
        simulation.event_count()
    };
    (0..runs).map(one_run).sum()
}

/// simcore wants its events serialisable for logs, which are off here.
#[derive(Clone, serde::Serialize)]
struct Letter(#[serde(skip)] Vote, Port);

struct Node {
    ballot: Ballot,
    outbox: Outbox<Vote>,
    context: SimulationContext,
}

impl Node {
    fn step(&mut self, step: impl FnOnce(&mut Ballot, &mut Outbox<Vote>)) {
        step(&mut self.ballot, &mut self.outbox);
        let me = self.context.id();
        for (port, vote) in self.outbox.drain() {
            let to = u32::from(port) + u32::from(u32::from(port) >= me);
            let delay = -(1.0 - self.context.rand()).ln();
            self.context.emit(Letter(vote, (me - u32::from(me > to)) as Port), to, delay);
        }
    }
}

impl EventHandler for Node {
    fn on(&mut self, event: Event) {
        if let Some(&Letter(vote, port)) = event.data.downcast_ref() {
            self.step(|ballot, outbox| ballot.receive(port, vote, outbox));
        }
    }
}
