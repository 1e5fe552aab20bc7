//! Runs tasks on hosts under a policy, from event to event.

mod hosts;
mod meter;
mod results;

use foldhash::HashMap;
use rackwise_core::{EventQueue, KeyedQueue, Progress, Refuse, Task as Steps, Ticket};

use self::meter::Meter;
pub use self::results::{Energy, Finish, Interval, Run, Usage};
use crate::policy::{Manner, Order, Policy};
use crate::{Error, Host, MAX_HOSTS, MAX_TASKS, Peer, Rates, Task};

/// The network, the faults, and what to record.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Options {
    /// The seconds that any message takes, one way.
    pub delay: f64,
    /// The hosts that crash.
    pub crashes: Vec<Crash>,
    /// The seconds until the clients learn of a crash.
    pub detection: f64,
    /// Whether to record power over time.
    pub timeline: bool,
    /// The price of a kilowatt-hour.
    pub prices: Option<Rates>,
    /// The kilograms of CO2 for a kilowatt-hour.
    pub carbon: Option<Rates>,
}

/// A host stops for good: it loses its processes, answers nothing and draws nothing.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Crash {
    /// Its place in the list of hosts.
    pub host: u32,
    /// When, in seconds.
    pub time: f64,
}

/// Runs the tasks, which may be in any order. There is no time step, so the results are exact up to
/// rounding. At one instant, processes finish first, then hosts crash, messages arrive, and tasks do.
///
/// An event takes O(log hosts + log queue), besides the policy's own work.
pub fn simulate(
    hosts: &[Host],
    tasks: &[Task],
    policy: &mut dyn Policy,
    options: &Options,
    progress: &dyn Progress,
) -> Result<Run, Error> {
    check(hosts, tasks, options)?;
    let mut order = Vec::new();
    if !tasks.is_sorted_by(|a, b| a.arrival <= b.arrival) {
        order.extend(0..tasks.len() as u32);
        order.sort_by_cached_key(|&id| (tasks[id as usize].arrival + 0.0).to_bits());
    }
    let mut simulation = Simulation::new(hosts, tasks, policy, options);
    let step = (32 * hosts.len()).max(1 << 14);
    let steps = Steps::new(progress, tasks.len().div_ceil(step));
    for first in (0..tasks.len()).step_by(step) {
        for place in first..tasks.len().min(first + step) {
            simulation.dispatch(order.get(place).copied().unwrap_or(place as u32))?;
        }
        simulation.catch_up_all(simulation.now);
        steps.finish_step();
    }
    simulation.run_until(f64::MAX)?;
    simulation.catch_up_all(f64::MAX);
    let mut run = simulation.run;
    if options.delay > 0.0 {
        run.makespan =
            run.finishes.iter().flatten().fold(run.makespan, |latest, it| latest.max(it.time));
    }
    Ok(run)
}

fn check(hosts: &[Host], tasks: &[Task], options: &Options) -> Result<(), Error> {
    Error::unless(
        (1..=MAX_HOSTS).contains(&hosts.len()) && tasks.len() <= MAX_TASKS,
        "the number of hosts or tasks is out of range",
        &format!("give 1 to {MAX_HOSTS} hosts and at most {MAX_TASKS} tasks"),
    )?;
    let crashes = options.crashes.iter();
    let mut times =
        crashes.clone().map(|crash| crash.time).chain([options.delay, options.detection]);
    let in_range = times.all(|time| (0.0..=1e15).contains(&time));
    Error::unless(in_range, "a delay or the time of a crash is out of range", "give 0 or more")?;
    let exists = |host: u32| (host as usize) < hosts.len();
    let all_exist = crashes.clone().all(|crash| exists(crash.host));
    Error::unless(all_exist, "a crash names no host", "number the hosts from 0")?;
    let (cause, remedy) =
        ("is out of range", "give times and work of 0 or more, and a host that exists");
    let bad = tasks.iter().position(|task| !(task.is_in_range() && task.host.is_none_or(exists)));
    bad.map_or(Ok(()), |task| Err(Error::Task { task, cause, remedy }))
}

#[derive(Debug, Clone, Copy)]
enum Event {
    Crash { host: u32 },
    Detection { host: u32 },
    Start { task: u32, host: u32 },
    Answer { task: u32, host: u32 },
    Cancellation { task: u32 },
    Reminder { task: u32 },
}

struct Simulation<'a> {
    tasks: &'a [Task],
    policy: &'a mut dyn Policy,
    manner: Manner,
    delay: f64,
    now: f64,
    peers: Vec<Peer<'a>>,
    /// Each peer's next change, if anything else depends on it.
    changes: KeyedQueue,
    /// If nothing does, each host instead catches up now and then with the requests that wait here, as
    /// their times, tasks and work. That needs no queue of all hosts, and keeps one host in the cache.
    inboxes: Option<Vec<Vec<(f64, u32, f64)>>>,
    /// Replicas that have finished, and are not yet in the results. Entering many at once is faster.
    finished: Vec<(u32, Finish)>,
    events: EventQueue<Event>,
    orders: Vec<Order>,
    /// If replicas get cancelled: the hosts of each task that has not been, with its tickets there.
    replicas: HashMap<u32, Vec<(u32, Option<Ticket>)>>,
    /// One probe for each host that is thought alive, and one answer for each that is.
    probe_messages: u64,
    run: Run,
}

impl<'a> Simulation<'a> {
    fn new(
        hosts: &'a [Host],
        tasks: &'a [Task],
        policy: &'a mut dyn Policy,
        options: &Options,
    ) -> Self {
        let mut crash_times = vec![f64::INFINITY; hosts.len()];
        for crash in &options.crashes {
            let time = &mut crash_times[crash.host as usize];
            *time = time.min(crash.time);
        }
        let mut events = EventQueue::default();
        let crashes = || (0..).zip(&crash_times).filter(|(_, time)| time.is_finite());
        crashes().for_each(|(host, &time)| events.push(time, Event::Crash { host }));
        crashes().for_each(|(host, time)| {
            events.push(time + options.detection, Event::Detection { host })
        });
        let peers: Vec<_> = hosts.iter().map(Peer::new).collect();
        let (manner, mut changes) = (policy.manner(), KeyedQueue::with_room(hosts.len()));
        let inboxes = (manner == Manner::default()).then(|| vec![Vec::new(); hosts.len()]);
        if inboxes.is_none() {
            (0..).zip(&peers).for_each(|(host, peer)| changes.set(host, peer.next_change()));
        }
        Self {
            tasks,
            manner,
            policy,
            delay: options.delay,
            now: 0.0,
            peers,
            changes,
            inboxes,
            events,
            finished: Vec::new(),
            orders: Vec::new(),
            replicas: HashMap::default(),
            probe_messages: 2 * hosts.len() as u64,
            run: Run::new(tasks.len(), Meter::new(hosts, &crash_times, options)),
        }
    }

    fn dispatch(&mut self, id: u32) -> Result<(), Error> {
        let task = &self.tasks[id as usize];
        let (decision, travel) = match self.manner.probes {
            Some(probes) => (task.arrival + self.delay, probes.lag(self.delay)),
            None => (task.arrival, self.delay),
        };
        self.run_until(decision)?;
        let peers = self.manner.probes.map_or(&[][..], |_| &self.peers);
        self.run.messages += self.manner.probes.map_or(0, |_| self.probe_messages);
        self.policy.dispatch(self.now, id, task, peers, &mut self.orders);
        self.obey(travel)
    }

    /// Handles all that happens up to and at `time`.
    fn run_until(&mut self, time: f64) -> Result<(), Error> {
        loop {
            let next_event = self.events.next_time();
            if let Some((at, host)) =
                self.changes.first().filter(|first| first.0 <= next_event.min(time))
            {
                self.now = at;
                self.change(host);
            } else if next_event <= time
                && let Some((at, event)) = self.events.pop()
            {
                self.now = at;
                self.handle(event)?;
            } else {
                self.now = time;
                return Ok(());
            }
        }
    }

    fn handle(&mut self, event: Event) -> Result<(), Error> {
        if let Event::Crash { host } | Event::Start { host, .. } = event {
            self.catch_up(host, self.now);
        }
        match event {
            Event::Crash { host } => self.crash(host),
            Event::Start { task, host } => self.start(task, self.tasks[task as usize].work, host),
            Event::Answer { task, host } => self.answer(task, host),
            Event::Cancellation { task } => self.cancel(task),
            Event::Reminder { task } => self.policy.reminded(self.now, task, &mut self.orders),
            Event::Detection { host } => {
                self.probe_messages -= 1;
                self.policy.lost(self.now, host, &mut self.orders);
            }
        }
        self.obey(self.delay)
    }

    /// Carries out the policy's orders, which take `travel` seconds to reach a host.
    fn obey(&mut self, travel: f64) -> Result<(), Error> {
        for place in 0..self.orders.len() {
            match self.orders[place] {
                Order::Start { task, host, at }
                    if (task as usize) < self.tasks.len() && (host as usize) < self.peers.len() =>
                {
                    self.run.messages += 1;
                    if self.manner.canceller.is_some() {
                        self.replicas.entry(task).or_default().push((host, None));
                    }
                    let (arrives, work) = (self.now + travel, self.tasks[task as usize].work);
                    match &mut self.inboxes {
                        Some(inboxes) if at <= arrives => {
                            inboxes[host as usize].push((arrives, task, work))
                        }
                        _ if at.max(arrives) > self.now => {
                            self.events.push(at.max(arrives), Event::Start { task, host })
                        }
                        _ => self.start(task, work, host),
                    }
                }
                Order::Remind { task, at } => {
                    self.events.push(at.max(self.now), Event::Reminder { task })
                }
                order => {
                    let cause = format!("the policy's order {order:?} names no task or no host");
                    return Err(Error::parameters(cause, "number them from 0"));
                }
            }
        }
        self.orders.clear();
        Ok(())
    }
}
