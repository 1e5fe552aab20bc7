//! Random hosts, tasks and faults.

use proptest::prelude::*;
use rackwise_power::models::{Curve, Espc, Sc, Sleep};
use rackwise_power::policy::{Rule, Setup};
use rackwise_power::{Crash, Host, Options, Run, Silent, Task, simulate};

pub(crate) const RULES: [Rule; 8] = [
    Rule::Pinned,
    Rule::RoundRobin,
    Rule::Rpclb,
    Rule::Irpclb,
    Rule::Eirpclb,
    Rule::Rdtb,
    Rule::RdtbLiteral,
    Rule::Hedged,
];

#[derive(Debug, Clone)]
pub(crate) struct Case {
    pub(crate) hosts: Vec<Host>,
    pub(crate) tasks: Vec<Task>,
    pub(crate) replicas: usize,
    pub(crate) options: Options,
}

impl Case {
    pub(crate) fn new(hosts: Vec<Host>, tasks: Vec<Task>) -> Self {
        Self { hosts, tasks, replicas: 1, options: Options::default() }
    }

    pub(crate) fn setup(&self) -> Setup<'_> {
        Setup::new(&self.hosts, self.replicas).unwrap().with_delay(self.options.delay)
    }

    pub(crate) fn run(&self, rule: Rule) -> Run {
        simulate(&self.hosts, &self.tasks, &mut *rule.policy(self.setup()), &self.options, &Silent)
            .unwrap()
    }
}

pub(crate) fn host(cores: usize, speed: f64, [idle, first, max]: [f64; 3]) -> Host {
    Host::new("h", Sc { cores, speed }, Espc { idle, first, max, saturation: cores }).unwrap()
}

pub(crate) fn pinned(arrival: f64, host: u32, work: f64) -> Task {
    Task { host: Some(host), ..Task::new(arrival, work) }
}

pub(crate) fn finishes(run: &Run) -> Vec<Option<f64>> {
    run.finishes.iter().map(|finish| finish.map(|finish| finish.time)).collect()
}

fn any_host() -> impl Strategy<Value = Host> {
    let sleep = (0.0..2.0, 0.0..20.0, prop_oneof![Just(0.0), 0.0..1.0], 0.0..300.0);
    let draws = (20.0..100.0, 0.0..50.0, 0.0..100.0);
    (1..5usize, 0.5..2.0, draws, 0..7usize, prop::option::weighted(0.3, sleep)).prop_map(
        |(cores, speed, (idle, step, rest), saturation, sleep)| {
            let (compute, first, max) = (Sc { cores, speed }, idle + step, idle + step + rest);
            // The measured curve dips, which the searches' bounds must allow for.
            let dipping = Curve::new(vec![(0.0, idle), (0.4, max), (1.0, first)], cores).unwrap();
            let host = match saturation {
                0 => Host::new("h", compute, dipping),
                _ => Host::new("h", compute, Espc { idle, first, max, saturation }),
            };
            sleep.into_iter().fold(host.unwrap(), |host, (after, watts, wake_time, wake_energy)| {
                host.with_sleep(Sleep { after, watts, wake_time, wake_energy }).unwrap()
            })
        },
    )
}

/// Arrivals are unsorted, and any hosts may crash.
pub(crate) fn any_case() -> impl Strategy<Value = Case> {
    (prop_oneof![1..3u32, 1..12u32], 1.0..30.0).prop_flat_map(|(hosts, span)| {
        let task =
            (0.0..span, 0.0..4.0, prop_oneof![Just(f64::INFINITY), 0.0..8.0], 0..hosts, 0..3u32)
                .prop_map(|(arrival, work, deadline, host, client)| Task {
                    deadline,
                    client,
                    ..pinned(arrival, host, work)
                });
        let crash = (0..hosts, 0.0..1.5 * span).prop_map(|(host, time)| Crash { host, time });
        let time = || prop_oneof![Just(0.0), 0.0..1.0];
        (
            prop::collection::vec(any_host(), hosts as usize),
            prop::collection::vec(task, 0..70),
            1..=hosts.min(4) as usize,
            (time(), time(), prop::collection::vec(crash, 0..4)),
        )
            .prop_map(|(hosts, tasks, replicas, (delay, detection, crashes))| Case {
                hosts,
                tasks,
                replicas,
                options: Options { delay, detection, crashes, ..Options::default() },
            })
    })
}
