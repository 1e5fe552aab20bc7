//! The event loop: starts tasks, changes links and ends tasks, and has the rates balanced between.

mod changes;
mod results;
mod sharing;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::HashMap;
use rackwise_core::{Progress, Refuse};

pub use self::changes::{Change, LinkState};
pub use self::results::{Bottleneck, Run, Status, TaskResult, Timeline};
use self::sharing::Sharing;
use crate::workload::Waits;
use crate::{Channel, Error, Flow, Path, Paths, Task, Work, Workload, checked};

/// What happens to the network during a run, and what to record.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Options {
    /// In any order; those at the same time apply in this order.
    pub changes: Vec<Change>,
    /// Keep each flow's path.
    pub paths: bool,
    /// Keep each channel's use over time.
    pub timeline: bool,
}

/// Runs a workload on a network until nothing more can finish.
///
/// At every moment the flows share each channel by weighted max-min fairness. A flow finishes one
/// path latency after its last byte is sent. An event costs time in proportion to the flows whose
/// rates it changes. Links that are down at the end are brought up again, so `network` can be reused.
pub fn simulate(
    network: &mut impl Paths,
    workload: &Workload,
    options: &Options,
    progress: &dyn Progress,
) -> Result<Run, Error> {
    let waits = workload.check(|node| network.is_host(node))?;
    let bandwidths = checked::bandwidths(network)?;
    let is_valid = |change: &Change| {
        let rate = if let LinkState::Bandwidth(rate) | LinkState::Share(rate) = change.state {
            rate
        } else {
            1.0
        };
        (change.link as usize) < bandwidths.len()
            && (0.0..=1e18).contains(&change.time)
            && checked::is_rate(rate)
    };
    Error::in_range(
        options.changes.iter().all(is_valid),
        "a change's link, time or bandwidth",
        "a link of the network, a time of 0 or more and a positive bandwidth",
    )?;
    let mut changes = options.changes.clone();
    changes.sort_by(|a, b| a.time.total_cmp(&b.time));

    let mut simulation = Simulation::new(network, workload.tasks(), waits, bandwidths, options);
    let outcome = simulation.run(&changes, progress);
    let Simulation { network, run, .. } = simulation;
    changes
        .iter()
        .filter(|change| change.state == LinkState::Down)
        .for_each(|change| network.set_link(change.link, true));
    outcome.map(|()| run)
}

struct Simulation<'a, N> {
    network: &'a mut N,
    tasks: &'a [Task],
    waits: Waits,
    /// Each link's first bandwidth.
    bandwidths: Vec<f64>,
    /// Its resources are the channels, and then processors and caps as they are needed.
    sharing: Sharing,
    processors: HashMap<u32, u32>,
    spare_caps: Vec<u32>,
    /// For each activity of `sharing`, what the loop knows of it while it runs.
    running: Vec<Option<Running>>,
    /// Flows that wait for a path, with the bytes that they have left.
    stalled: Vec<(u32, f64)>,
    /// For flows that have changed paths, how long their bottleneck so far held them.
    longest_held: HashMap<u32, f64>,
    /// The bits of a time, whether the task finishes or starts then, and the task.
    timers: BinaryHeap<Reverse<(u64, bool, u32)>>,
    now: f64,
    unfinished: usize,
    path: Path,
    run: Run,
}

#[derive(Clone, Copy)]
struct Running {
    latency: f64,
    cap: Option<u32>,
}

impl<'a, N: Paths> Simulation<'a, N> {
    fn new(
        network: &'a mut N,
        tasks: &'a [Task],
        waits: Waits,
        bandwidths: Vec<f64>,
        options: &Options,
    ) -> Self {
        let (mut sharing, channels) = (Sharing::default(), 2 * bandwidths.len());
        for channel in 0..channels {
            sharing.add_resource(bandwidths[channel / 2]);
        }
        let waiting = |task: &Task| {
            let status = if task.is_endless() { Status::Endless } else { Status::Blocked };
            TaskResult { status, start: None, finish: None, alone: f64::NAN, bottleneck: None }
        };
        let run = Run {
            tasks: tasks.iter().map(waiting).collect(),
            end: 0.0,
            carried: vec![0.0; channels],
            timeline: options.timeline.then(|| Timeline::new(channels)),
            channels: Vec::new(),
            paths: vec![0..0; if options.paths { tasks.len() } else { 0 }],
        };
        let unfinished = tasks.iter().filter(|task| !task.is_endless()).count();
        Self {
            network,
            tasks,
            waits,
            bandwidths,
            sharing,
            processors: HashMap::default(),
            spare_caps: Vec::new(),
            running: Vec::new(),
            stalled: Vec::new(),
            longest_held: HashMap::default(),
            timers: BinaryHeap::new(),
            now: 0.0,
            unfinished,
            path: Path::default(),
            run,
        }
    }

    fn run(&mut self, mut changes: &[Change], progress: &dyn Progress) -> Result<(), Error> {
        let start_of = |task: u32| self.tasks[task as usize].start;
        let mut arrivals: Vec<u32> =
            (0..self.tasks.len() as u32).filter(|&task| self.waits.is_free(task)).collect();
        arrivals.sort_by(|&a, &b| start_of(a).total_cmp(&start_of(b)));
        let (tasks, mut arrivals, mut ended) = (self.tasks, &arrivals[..], Vec::new());
        let (total, mut reported) = (self.unfinished, self.unfinished);

        while self.unfinished > 0 {
            let next_arrival =
                arrivals.first().map_or(f64::INFINITY, |&task| tasks[task as usize].start);
            let next_timer =
                self.timers.peek().map_or(f64::INFINITY, |timer| f64::from_bits(timer.0.0));
            let next_change = changes.first().map_or(f64::INFINITY, |change| change.time);
            let time = self.sharing.next_end().min(next_arrival).min(next_timer).min(next_change);
            if time == f64::INFINITY {
                break;
            }
            self.advance_to(time + 0.0);

            self.sharing.ending(&mut ended);
            for activity in ended.drain(..) {
                let (task, running) = self.stop(activity, self.sharing.activity(activity).amount);
                self.finish_after(task, running.latency);
            }
            let (due, later) =
                changes.split_at(changes.iter().take_while(|change| change.time <= time).count());
            self.change_links(due)?;
            changes = later;
            while let [task, rest @ ..] = arrivals
                && tasks[*task as usize].start <= time
            {
                self.start(*task)?;
                arrivals = rest;
            }
            while let Some(&Reverse((at, finishes, task))) = self.timers.peek()
                && f64::from_bits(at) <= time
            {
                self.timers.pop();
                if finishes { self.finish(task) } else { self.start(task)? }
            }
            self.sharing.balance();

            if reported - self.unfinished >= 4096 {
                progress.advance((reported - self.unfinished) as f64 / total as f64);
                reported = self.unfinished;
            }
        }
        progress.advance(reported as f64 / total.max(1) as f64);
        (self.run.end, self.run.carried) = (self.now, self.carried_at(self.now));
        if let Some(timeline) = &mut self.run.timeline {
            timeline.close(self.now, self.run.carried.clone());
        }
        Ok(())
    }

    fn advance_to(&mut self, time: f64) {
        if let Some(mut timeline) = self.run.timeline.take() {
            timeline.cover(time, |time| self.carried_at(time));
            self.run.timeline = Some(timeline);
        }
        self.now = time;
        self.sharing.advance_to(time);
    }

    /// The bytes that each channel has carried by a time before the next event.
    fn carried_at(&self, time: f64) -> Vec<f64> {
        let mut carried = self.run.carried.clone();
        for id in self.running_ids() {
            count_bytes(&mut carried, self.sharing.activity(id), self.sharing.done(id, time));
        }
        carried
    }

    fn running_ids(&self) -> impl Iterator<Item = u32> {
        (0..).zip(&self.running).filter(|(_, running)| running.is_some()).map(|(id, _)| id)
    }

    fn start(&mut self, task: u32) -> Result<(), Error> {
        let result = &mut self.run.tasks[task as usize];
        result.start = Some(self.now);
        match self.tasks[task as usize].work {
            Work::Flow(flow) => return self.send(task, &flow, flow.size),
            Work::Wait(seconds) => {
                result.alone = seconds;
                self.finish_after(task, seconds);
            }
            Work::Compute { host, seconds, weight } => {
                result.alone = seconds;
                let processor =
                    *self.processors.entry(host).or_insert_with(|| self.sharing.add_resource(1.0));
                let id = self.sharing.start(task, seconds, weight, [(processor, 1.0)].into_iter());
                self.remember(id, Running { latency: 0.0, cap: None });
            }
        }
        Ok(())
    }

    /// Looks a flow's path up, into `self.path`.
    fn route(&mut self, flow: &Flow) -> Result<bool, Error> {
        checked::find(self.network, flow, self.run.carried.len(), &mut self.path)
    }

    /// Puts the `bytes` that a flow has left on its path, or makes it wait for one.
    fn send(&mut self, task: u32, flow: &Flow, bytes: f64) -> Result<(), Error> {
        if !self.route(flow)? {
            self.stalled.push((task, bytes));
            let status = &mut self.run.tasks[task as usize].status;
            *status = if flow.size.is_finite() { Status::NoPath } else { Status::Endless };
            return Ok(());
        }
        let (Path { hops, latency, widest }, run) = (&self.path, &mut self.run);
        let result = &mut run.tasks[task as usize];
        if result.alone.is_nan() {
            let slowest = hops
                .iter()
                .map(|hop| hop.share / self.bandwidths[hop.channel.link() as usize])
                .fold(1.0 / flow.cap, f64::max);
            result.alone = latency + if slowest > 0.0 { flow.size * slowest } else { 0.0 };
        }
        if let Some(span) = run.paths.get_mut(task as usize) {
            span.start = run.channels.len() as u32;
            run.channels.extend(hops.iter().take(*widest).map(|hop| hop.channel));
            span.end = run.channels.len() as u32;
        }
        let (latency, capped) = (*latency, flow.cap < f64::INFINITY);
        if bytes == 0.0 || (hops.is_empty() && !capped) {
            if bytes.is_finite() {
                self.finish_after(task, latency);
            }
            return Ok(());
        }
        // A cap is a resource of the flow's own.
        let cap = capped
            .then(|| self.spare_caps.pop().unwrap_or_else(|| self.sharing.add_resource(flow.cap)));
        cap.into_iter().for_each(|cap| self.sharing.set_capacity(cap, flow.cap));
        let uses =
            hops.iter().map(|hop| (hop.channel.0, hop.share)).chain(cap.map(|cap| (cap, 1.0)));
        let id = self.sharing.start(task, bytes, flow.weight, uses);
        self.remember(id, Running { latency, cap });
        Ok(())
    }

    fn remember(&mut self, id: u32, running: Running) {
        self.running.resize(self.running.len().max(id as usize + 1), None);
        self.running[id as usize] = Some(running);
    }

    /// Takes an activity off its resources, and notes what it carried and what held it back.
    fn stop(&mut self, id: u32, done: f64) -> (u32, Running) {
        let running =
            self.running[id as usize].take().unwrap_or(Running { latency: 0.0, cap: None });
        let activity = self.sharing.stop(id);
        let task = activity.task;
        count_bytes(&mut self.run.carried, activity, done);
        let longest = activity
            .uses
            .iter()
            .reduce(|best, next| if next.held > best.held { next } else { best });
        if let Some(longest) =
            longest.filter(|it| self.longest_held.get(&task).is_none_or(|&before| it.held > before))
        {
            self.run.tasks[task as usize].bottleneck = Some(match longest.resource {
                channel if (channel as usize) < self.run.carried.len() => {
                    Bottleneck::Channel(Channel(channel))
                }
                cap if Some(cap) == running.cap => Bottleneck::Cap,
                _ => Bottleneck::Processor,
            });
            if done < activity.amount {
                self.longest_held.insert(task, longest.held);
            }
        }
        self.spare_caps.extend(running.cap);
        (task, running)
    }

    fn finish_after(&mut self, task: u32, seconds: f64) {
        if seconds > 0.0 {
            self.timers.push(Reverse(((self.now + seconds).to_bits(), true, task)))
        } else {
            self.finish(task)
        }
    }

    fn finish(&mut self, task: u32) {
        let result = &mut self.run.tasks[task as usize];
        (result.status, result.finish) = (Status::Done, Some(self.now));
        self.unfinished -= 1;
        self.waits.finish(task, |follower| {
            let start = self.tasks[follower as usize].start.max(self.now) + 0.0;
            self.timers.push(Reverse((start.to_bits(), false, follower)));
        });
    }

    fn change_links(&mut self, changes: &[Change]) -> Result<(), Error> {
        let mut reroute = false;
        for &Change { link, state, .. } in changes {
            let capacity = match state {
                LinkState::Bandwidth(rate) => rate,
                LinkState::Share(share) => share * self.bandwidths[link as usize],
                LinkState::Down | LinkState::Up => {
                    self.network.set_link(link, state == LinkState::Up);
                    reroute = true;
                    continue;
                }
            };
            [Channel::forward(link), Channel::backward(link)]
                .into_iter()
                .for_each(|channel| self.sharing.set_capacity(channel.0, capacity));
        }
        if reroute { self.reroute() } else { Ok(()) }
    }

    fn reroute(&mut self) -> Result<(), Error> {
        let mut moving = std::mem::take(&mut self.stalled);
        for id in self.running_ids().collect::<Vec<_>>() {
            let Work::Flow(flow) = self.tasks[self.sharing.activity(id).task as usize].work else {
                continue;
            };
            let (found, activity) = (self.route(&flow)?, self.sharing.activity(id));
            let on_channels =
                activity.uses.iter().filter(|on| (on.resource as usize) < self.run.carried.len());
            let wanted = self.path.hops.iter().map(|hop| (hop.channel.0, hop.share * flow.weight));
            if !found || !on_channels.map(|on| (on.resource, on.weight)).eq(wanted) {
                let done = self.sharing.done(id, self.now);
                let remaining = activity.amount - done;
                moving.push((self.stop(id, done).0, remaining));
            }
        }
        for (task, bytes) in moving {
            if let Work::Flow(flow) = self.tasks[task as usize].work {
                self.send(task, &flow, bytes)?;
            }
        }
        Ok(())
    }
}

/// Adds an activity's `bytes` to each channel that it uses.
fn count_bytes(carried: &mut [f64], activity: &sharing::Activity, bytes: f64) {
    for on in &activity.uses {
        carried
            .get_mut(on.resource as usize)
            .into_iter()
            .for_each(|sum| *sum += bytes * activity.share(on));
    }
}
