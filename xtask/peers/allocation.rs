//! simcore's side of `cargo xtask bench allocation`: Poisson jobs of exponential work on hosts that serve
//! in order. One component holds all hosts and probes are plain reads, which is the fastest way there.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use anyhow::{Result, bail};
use simcore::{Event, EventHandler, Simulation, SimulationContext};

const THRESHOLD: usize = 2;
const PROBES: usize = 3;

#[derive(Clone, Copy, PartialEq)]
enum Policy {
    Random,
    ShortestOfTwo,
    Sender,
    Receiver,
}

#[derive(Clone, serde::Serialize)]
enum Happening {
    Arrival,
    End(usize),
}

struct Cluster {
    context: SimulationContext,
    policy: Policy,
    /// Each host's jobs as their numbers and arrival times. The first is running.
    queues: Vec<VecDeque<(usize, f64)>>,
    rate: f64,
    jobs: usize,
    arrived: usize,
    /// The sum of the response times after the first fifth of the jobs.
    responses: f64,
}

impl Cluster {
    fn after(&self, rate: f64, happening: Happening) {
        self.context.emit_self(happening, -(1.0 - self.context.rand()).ln() / rate);
    }

    fn any_host(&self) -> usize {
        self.context.gen_range(0..self.queues.len())
    }

    fn probe(&self, is_wanted: impl Fn(usize) -> bool) -> Option<usize> {
        (0..PROBES).map(|_| self.any_host()).find(|&host| is_wanted(self.queues[host].len()))
    }

    fn enqueue(&mut self, host: usize, job: (usize, f64)) {
        self.queues[host].push_back(job);
        if self.queues[host].len() == 1 {
            self.after(1.0, Happening::End(host));
        }
    }

    fn arrive(&mut self) {
        let (home, length) = (self.any_host(), |host: &usize| self.queues[*host].len());
        let host = match self.policy {
            Policy::ShortestOfTwo => std::cmp::min_by_key(home, self.any_host(), length),
            Policy::Sender if length(&home) >= THRESHOLD => {
                self.probe(|length| length < THRESHOLD).unwrap_or(home)
            }
            _ => home,
        };
        self.enqueue(host, (self.arrived, self.context.time()));
        self.arrived += 1;
        if self.arrived < self.jobs {
            self.after(self.rate, Happening::Arrival);
        }
    }

    fn end(&mut self, host: usize) {
        if let Some((_, arrival)) =
            self.queues[host].pop_front().filter(|job| job.0 >= self.jobs / 5)
        {
            self.responses += self.context.time() - arrival;
        }
        if !self.queues[host].is_empty() {
            self.after(1.0, Happening::End(host));
        } else if self.policy == Policy::Receiver
            && let Some(job) = self
                .probe(|length| length >= THRESHOLD)
                .and_then(|other| self.queues[other].pop_back())
        {
            self.enqueue(host, job);
        }
    }
}

impl EventHandler for Cluster {
    fn on(&mut self, event: Event) {
        match event.data.downcast_ref() {
            Some(&Happening::End(host)) => self.end(host),
            _ => self.arrive(),
        }
    }
}

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [policy, hosts, load, jobs] = &arguments[..] else {
        bail!("usage: allocation-peer POLICY HOSTS LOAD JOBS")
    };
    let policy = match policy.as_str() {
        "random" => Policy::Random,
        "shortest-of" => Policy::ShortestOfTwo,
        "sender" => Policy::Sender,
        "receiver" => Policy::Receiver,
        _ => bail!("the policies are random, shortest-of, sender and receiver"),
    };
    let (hosts, jobs, mut simulation) = (hosts.parse()?, jobs.parse()?, Simulation::new(1));
    let (context, rate) =
        (simulation.create_context("cluster"), load.parse::<f64>()? * hosts as f64);
    let cluster = Cluster {
        context,
        policy,
        queues: vec![VecDeque::new(); hosts],
        rate,
        jobs,
        arrived: 0,
        responses: 0.0,
    };
    let cluster = Rc::new(RefCell::new(cluster));
    simulation.add_handler("cluster", cluster.clone());
    cluster.borrow().after(rate, Happening::Arrival);
    simulation.step_until_no_events();
    println!("mean_response_s\n{}", cluster.borrow().responses / (jobs - jobs / 5) as f64);
    Ok(())
}
