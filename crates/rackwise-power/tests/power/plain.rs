//! A slow simulator that looks at every replica at every event. It replays a policy's orders.

use proptest::prelude::*;
use rackwise_power::policy::{Canceller, Manner, Order, Policy};
use rackwise_power::{Peer, Silent, Task, simulate};

use crate::cases::{Case, RULES, any_case, finishes};
use crate::{assert_close, seeded};

#[derive(Clone, Copy)]
struct Replica {
    task: usize,
    host: usize,
    start: f64,
    left: f64,
    running: bool,
    over: bool,
}

struct Recorder<'a> {
    policy: Box<dyn Policy + 'a>,
    case: &'a Case,
    replicas: Vec<Replica>,
}

impl Recorder<'_> {
    fn record(&mut self, now: f64, orders: &[Order]) {
        let trips = if self.policy.manner().probes.is_some() { 2.0 } else { 1.0 };
        for order in orders {
            if let &Order::Start { task, host, at } = order {
                let (task, start) = (task as usize, at.max(now + trips * self.case.options.delay));
                let left = self.case.tasks[task].work;
                self.replicas.push(Replica {
                    task,
                    host: host as usize,
                    start,
                    left,
                    running: false,
                    over: false,
                });
            }
        }
    }
}

impl Policy for Recorder<'_> {
    fn manner(&self) -> Manner {
        self.policy.manner()
    }

    fn dispatch(
        &mut self,
        now: f64,
        id: u32,
        task: &Task,
        peers: &[Peer],
        orders: &mut Vec<Order>,
    ) {
        self.policy.dispatch(now, id, task, peers, orders);
        self.record(now, orders);
    }

    fn peer_changed(&mut self, now: f64, host: u32, peer: &Peer) {
        self.policy.peer_changed(now, host, peer);
    }

    fn answered(&mut self, now: f64, id: u32, task: &Task, host: u32) {
        self.policy.answered(now, id, task, host);
    }

    fn lost(&mut self, now: f64, host: u32, orders: &mut Vec<Order>) {
        self.policy.lost(now, host, orders);
        self.record(now, orders);
    }

    fn reminded(&mut self, now: f64, id: u32, orders: &mut Vec<Order>) {
        self.policy.reminded(now, id, orders);
        self.record(now, orders);
    }
}

/// Each task's first finish, and each host's joules, joules above idle and work.
fn replay(
    case: &Case,
    mut replicas: Vec<Replica>,
    cancel_after: f64,
    horizon: f64,
) -> (Vec<Option<f64>>, Vec<[f64; 3]>) {
    let Case { hosts, tasks, options, .. } = case;
    let crash = |host| {
        options
            .crashes
            .iter()
            .filter(|it| it.host as usize == host)
            .fold(f64::INFINITY, |first, it| first.min(it.time))
    };
    let (mut done, mut used) = (vec![None; tasks.len()], vec![[0.0; 3]; hosts.len()]);
    let (mut now, mut idle_since, mut awake_at) =
        (0.0, vec![0.0; hosts.len()], vec![0.0; hosts.len()]);
    let count = |replicas: &[Replica], host| {
        replicas.iter().filter(|it| it.running && it.host == host).count()
    };
    loop {
        let asleep_at = |host: usize, idle_since: &[f64]| {
            hosts[host].sleep().map_or(f64::INFINITY, |it| idle_since[host] + it.after)
        };
        for it in replicas
            .iter_mut()
            .filter(|it| it.running && it.left < 1e-12 && now >= awake_at[it.host])
        {
            (it.running, it.over) = (false, true);
            done[it.task].get_or_insert(now);
        }
        let cancelled =
            |task: usize| done[task].map_or(f64::INFINITY, |time: f64| time + cancel_after);
        for it in replicas.iter_mut().filter(|it| now >= cancelled(it.task).min(crash(it.host))) {
            (it.running, it.over) = (false, true);
        }
        for place in 0..replicas.len() {
            let Replica { host, start, running, over, .. } = replicas[place];
            if !running && !over && start <= now {
                if let Some(sleep) = hosts[host]
                    .sleep()
                    .filter(|_| count(&replicas, host) == 0 && now >= asleep_at(host, &idle_since))
                {
                    awake_at[host] = now + sleep.wake_time;
                    let at_once = if sleep.wake_time == 0.0 { sleep.wake_energy } else { 0.0 };
                    used[host] = [used[host][0] + at_once, used[host][1] + at_once, used[host][2]];
                }
                replicas[place].running = true;
            }
        }
        if now >= horizon {
            return (done.iter().map(|time| time.map(|time| time + options.delay)).collect(), used);
        }

        let counts: Vec<usize> = (0..hosts.len()).map(|host| count(&replicas, host)).collect();
        let rate = |it: &Replica| {
            let compute = hosts[it.host].compute();
            let is_on = it.running && now >= awake_at[it.host];
            if is_on {
                compute.speed * f64::min(1.0, compute.cores as f64 / counts[it.host] as f64)
            } else {
                0.0
            }
        };
        let of_replicas =
            replicas.iter().flat_map(|it| [it.start, now + it.left / rate(it), cancelled(it.task)]);
        let of_hosts = (0..hosts.len())
            .flat_map(|host| [crash(host), awake_at[host], asleep_at(host, &idle_since)]);
        let next = of_replicas.chain(of_hosts).filter(|&time| time > now).fold(horizon, f64::min);
        for (number, host) in hosts.iter().enumerate() {
            let is_active = counts[number] > 0 || now < awake_at[number];
            let watts = match host.sleep() {
                _ if now >= crash(number) => 0.0,
                Some(sleep) if now < awake_at[number] => sleep.wake_energy / sleep.wake_time,
                Some(sleep) if !is_active && now >= asleep_at(number, &idle_since) => sleep.watts,
                _ => host.watts(counts[number]),
            };
            used[number][0] += watts * (next - now);
            used[number][1] += (watts - host.idle_watts()).max(0.0) * (next - now);
            if is_active {
                idle_since[number] = next;
            }
        }
        for it in &mut replicas {
            let work = rate(it) * (next - now);
            it.left -= work;
            used[it.host][2] += work;
        }
        now = next;
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn every_policy_runs_as_in_the_plain_simulator(case in any_case()) {
        for rule in RULES {
            let mut recorder = Recorder { policy: rule.policy(case.setup()), case: &case, replicas: Vec::new() };
            let run = simulate(&case.hosts, &case.tasks, &mut recorder, &case.options, &Silent).unwrap();
            let cancel_after = match recorder.manner().canceller {
                None => f64::INFINITY,
                Some(Canceller::Winner) => case.options.delay,
                Some(Canceller::Client) => 2.0 * case.options.delay,
            };
            let energy = run.energy(run.makespan + 3.0);
            let (expected, used) = replay(&case, recorder.replicas, cancel_after, energy.horizon);
            for (found, expected) in finishes(&run).into_iter().zip(expected) {
                assert_close(found.unwrap_or(-1.0), expected.unwrap_or(-1.0));
            }
            for (usage, [joules, active, work]) in energy.hosts.iter().zip(used) {
                assert_close(usage.joules, joules);
                assert_close(usage.active, active);
                assert_close(usage.work, work);
            }
        }
    }
}
