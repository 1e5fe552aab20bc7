//! The paper's three patterns as workloads, to hold the formulas against.

use rackwise_core::{Refuse, Silent};

use super::{Pattern, Setup};
use crate::{
    Change, Channel, Error, Explicit, Flow, LinkState, Options, TaskId, Workload, simulate,
};

impl Setup {
    /// The delay ratio that the simulator gives, where each stream's weight is its offered rate and
    /// each link's capacity is xi delta phi.
    ///
    /// It equals the corrected formula for the first two patterns. For many-to-many the formula
    /// multiplies the sender's share by the receiver's where a network takes the smaller, so it is a
    /// bound. Each transfer then has its links to itself among the job's, and ideally takes M/phi.
    pub fn simulated_ratio(&self) -> Result<f64, Error> {
        let (formula, nodes) = (self.delay()?, self.background.len() as u32);
        let mut scene = Scene { network: Explicit::default(), workload: Workload::new(), pairs: 0 };
        let links = if self.pattern == Pattern::ManyToOne { 1 } else { nodes };
        let sending: Vec<Channel> =
            (0..links).map(|_| scene.network.link(self.delta() * self.capacity, 0.0)).collect();
        let (rate, unlimited) = (self.rate, f64::INFINITY);
        let mut ideal = formula.ideal;
        let mut last = None;
        for (node, &local) in (0..nodes).zip(&self.background) {
            match self.pattern {
                Pattern::ManyToOne => {
                    scene.stream(&[sending[0]], self.messages, rate, unlimited, None);
                    scene.stream(&[sending[0]], unlimited, local, unlimited, None);
                }
                // The rates of this pattern are what is offered, and a stream takes no more.
                Pattern::OneToMany => {
                    last =
                        scene.stream(&[Channel::backward(node)], self.messages, rate, rate, last);
                    scene.stream(&[Channel::backward(node)], unlimited, local, local, None);
                }
                Pattern::ManyToMany(_) => {
                    scene.stream(&[Channel::forward(node)], unlimited, local, unlimited, None);
                    scene.stream(&[Channel::backward(node)], unlimited, local, unlimited, None);
                }
            }
        }
        if let Pattern::ManyToMany(peers) = self.pattern {
            ideal = self.messages * peers as f64 / self.capacity;
            for by in 1..=peers as u32 {
                // All nodes move on together, so that no two send to the same peer at once.
                let barrier = scene.workload.add(crate::Work::Wait(0.0), 0.0);
                for node in 0..nodes {
                    let path = [Channel::forward(node), Channel::backward((node + by) % nodes)];
                    let sent = scene.stream(&path, self.messages, rate, unlimited, last);
                    sent.into_iter().for_each(|sent| scene.workload.after(sent, barrier));
                }
                last = Some(barrier);
            }
        }
        Error::in_range(
            self.availability.0.len() * links as usize <= 10_000_000,
            "the number of steps of xi",
            "at most 10,000,000 over all nodes",
        )?;
        let steps = self.availability.0.iter();
        let changes = steps.flat_map(|&(time, xi)| {
            (0..links).map(move |link| Change { time, link, state: LinkState::Share(xi) })
        });
        let options = Options { changes: changes.collect(), ..Options::default() };
        let run = simulate(&mut scene.network, &scene.workload, &options, &Silent)?;
        Ok(run.makespan().map_or(f64::INFINITY, |time| (time - ideal) / ideal))
    }
}

struct Scene {
    network: Explicit,
    workload: Workload,
    pairs: u32,
}

impl Scene {
    /// Adds a stream between two hosts of its own, unless it offers nothing.
    fn stream(
        &mut self,
        path: &[Channel],
        messages: f64,
        offered: f64,
        cap: f64,
        after: Option<TaskId>,
    ) -> Option<TaskId> {
        let (from, to) = (2 * self.pairs, 2 * self.pairs + 1);
        let flow = (offered > 0.0).then_some(Flow {
            weight: offered,
            cap,
            ..Flow::new(from, to, messages)
        })?;
        self.pairs += 1;
        self.network.route(from, to, path.iter().copied());
        let task = self.workload.flow(flow, 0.0);
        after.into_iter().for_each(|earlier| self.workload.after(earlier, task));
        Some(task)
    }
}
