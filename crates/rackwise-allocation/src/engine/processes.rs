//! Single processes on hosts: they land, take turns, wait for their partners and end.

use rackwise_core::ProcessorSharing;

use super::hosts::{Shared, State, Turn};
use super::{Engine, Span};
use crate::local::{Process, Scheduler};
use crate::policy::{JobId, Policy};

impl Engine<'_> {
    #[inline]
    fn speed(&self, host: u32) -> f64 {
        self.cluster.speeds()[host as usize]
    }

    #[inline]
    pub(super) fn spawn(&mut self, job: JobId) -> u32 {
        let it = &self.jobs[job.0].job;
        let left =
            self.options.grain.filter(|_| it.width > 1).map_or(it.work, |grain| it.work.min(grain));
        let state = State { job, host: 0, left, later: it.work - left, start: f64::INFINITY };
        self.hosts.processes.insert(state).0
    }

    /// The seconds of a whole host that a process still needs.
    #[inline]
    fn backlog_of(&self, id: u32, host: u32) -> f64 {
        let State { left, later, .. } = self.hosts.processes[id];
        (later + if left.is_finite() { left } else { 0.0 })
            / (self.speed(host) * self.hosts.cores as f64)
    }

    #[inline]
    pub(super) fn land(&mut self, id: u32, host: u32) {
        self.hosts.shift(host, self.now, 1, self.backlog_of(id, host));
        self.hosts.processes[id].host = host;
        self.make_ready(id, host);
    }

    #[inline]
    fn make_ready(&mut self, id: u32, host: u32) {
        let state = &mut self.hosts.processes[id];
        let live = &self.jobs[state.job.0];
        if let Some(scheduler) = self.hosts.schedulers.get_mut(host as usize) {
            let (estimate, priority) = (live.job.estimate, live.job.priority);
            // One that has run, but on no core that this scheduler knows of.
            let core = state.has_run().then_some(u16::MAX);
            let process =
                Process { id, family: state.job.0, estimate, priority, core, ..Process::default() };
            let first = host as usize * self.hosts.cores;
            match self.hosts.turns[first..first + self.hosts.cores].iter().position(Option::is_none)
            {
                Some(core) => {
                    let picked = scheduler.arrive_and_pick(self.now, process, core as u16);
                    self.begin_turn(host, core, picked);
                }
                None => scheduler.arrive(self.now, process),
            }
        } else {
            state.start = state.start.min(self.now);
            let (left, index) = (state.left, live.index);
            let ticket = self.share(host, index, |shared, now| shared.admit(now, id, left));
            let tickets = &mut self.hosts.tickets;
            tickets.resize(tickets.len().max(id as usize + 1), None);
            tickets[id as usize] = Some(ticket);
        }
    }

    /// Changes the processes of a host that shares its cores.
    #[inline]
    fn share<T>(
        &mut self,
        host: u32,
        job: usize,
        change: impl FnOnce(&mut ProcessorSharing, f64) -> T,
    ) -> T {
        let (speed, cores, now) = (self.speed(host), self.hosts.cores, self.now);
        let Shared { processes, since } = &mut self.hosts.shared[host as usize];
        let (first_core, width) = (host * cores as u32, processes.count().min(cores) as u32);
        self.tally.work(Span {
            job,
            core: Some(first_core),
            width,
            start: std::mem::replace(since, now),
            end: now,
        });
        let result = change(processes, now);
        processes.set_rate(now, speed * cores as f64 / processes.count().max(cores) as f64);
        self.ends.set(first_core, processes.next_finish());
        result
    }

    #[inline]
    fn begin_turn(&mut self, host: u32, core: usize, picked: Option<(Process, f64)>) {
        let (place, now, speed) =
            (host as usize * self.hosts.cores + core, self.now, self.speed(host));
        let Some((mut process, turn)) = picked else {
            self.hosts.turns[place] = None;
            return self.ends.remove(place as u32);
        };
        let state = &mut self.hosts.processes[process.id];
        if process
            .core
            .replace(core as u16)
            .is_some_and(|last| usize::from(last) != core && last != u16::MAX)
        {
            state.left += self.options.costs.refill * speed;
            self.tally.run.core_changes += 1;
        }
        state.start = state.start.min(now);
        let limit = if now + turn > now { now + turn } else { now.next_up() };
        self.hosts.turns[place] = Some(Turn { process, start: now, counted: now, limit });
        self.ends.set(place as u32, limit.min(now + state.left / speed));
    }

    #[inline]
    pub(super) fn end_turn(&mut self, policy: &mut dyn Policy, place: u32) {
        let cores = self.hosts.cores as u32;
        let (host, core) =
            if cores == 1 { (place, 0) } else { (place / cores, (place % cores) as usize) };
        let (now, speed) = (self.now, self.speed(host));
        let Some(&Some(Turn { mut process, start, counted, limit })) =
            self.hosts.turns.get(place as usize)
        else {
            let first = self.hosts.shared[host as usize].processes.remaining(now).next();
            let job = first.map_or(0, |(id, _)| self.jobs[self.hosts.processes[id].job.0].index);
            let ended = self.share(host, job, ProcessorSharing::finish_next);
            return ended.into_iter().for_each(|id| self.end_round(policy, id));
        };
        let state = &mut self.hosts.processes[process.id];
        let is_done = counted + state.left / speed <= now;
        if is_done && state.later > 0.0 && limit.is_finite() {
            state.left = f64::INFINITY;
            self.hosts.turns[place as usize] = Some(Turn { process, start, counted: now, limit });
            self.ends.set(place, limit);
            return self.end_round(policy, process.id);
        }
        state.left = if is_done { 0.0 } else { (state.left - (now - counted) * speed).max(0.0) };
        self.tally.work(Span {
            job: self.jobs[process.family].index,
            core: Some(place),
            width: 1,
            start,
            end: now,
        });
        process.used += now - start;
        let scheduler = &mut self.hosts.schedulers[host as usize];
        if is_done {
            scheduler.leave(now)
        } else {
            scheduler.put_back(now, process)
        }
        let picked = scheduler.pick(now, core as u16);
        self.begin_turn(host, core, picked);
        if is_done {
            self.end_round(policy, process.id);
        }
    }

    #[inline]
    fn end_round(&mut self, policy: &mut dyn Policy, id: u32) {
        let State { job, host, later, start, .. } = self.hosts.processes[id];
        if later > 0.0 {
            return self.reach_barrier(job, id);
        }
        self.hosts.shift(host, self.now, -1, 0.0);
        self.hosts.processes.release(id);
        policy.process_ended(self.afresh(), job, host);
        let live = &mut self.jobs[job.0];
        (live.start, live.unfinished) = (live.start.min(start), live.unfinished - 1);
        if live.unfinished == 0 {
            self.retire(job);
        }
    }

    fn reach_barrier(&mut self, job: JobId, id: u32) {
        let waiting = self.hosts.barriers.entry(job).or_default();
        waiting.push(id);
        if waiting.len() < self.jobs[job.0].job.width as usize {
            return;
        }
        let mut waiting = std::mem::take(waiting);
        for id in waiting.drain(..) {
            let state = &mut self.hosts.processes[id];
            let (host, is_spinning) = (state.host, state.left.is_infinite());
            let left = state.later.min(self.options.grain.unwrap_or(f64::INFINITY));
            (state.left, state.later) = (left, state.later - left);
            if !is_spinning {
                self.make_ready(id, host);
                continue;
            }
            let (first, end) =
                (host as usize * self.hosts.cores, self.now + left / self.speed(host));
            let turns = (first..).zip(&mut self.hosts.turns[first..first + self.hosts.cores]);
            if let Some((place, turn)) = turns
                .filter_map(|(place, turn)| Some((place, turn.as_mut()?)))
                .find(|it| it.1.process.id == id)
            {
                turn.counted = self.now;
                self.ends.set(place as u32, turn.limit.min(end));
            }
        }
        self.hosts.barriers.insert(job, waiting);
    }

    /// Takes a process off a host, and returns it, its job, and whether it has run. Where all share the
    /// cores, that is the one with the most work left, if there are more processes than cores.
    #[inline]
    pub(super) fn evict(&mut self, host: u32, started_too: bool) -> Option<(u32, JobId, bool)> {
        let id = if let Some(scheduler) = self.hosts.schedulers.get_mut(host as usize) {
            scheduler
                .give_up(self.now, if started_too { |_| true } else { |it| it.core.is_none() })?
                .id
        } else {
            let shared = &self.hosts.shared[host as usize].processes;
            let (id, _) = shared
                .remaining(self.now)
                .next_back()
                .filter(|_| started_too && shared.count() > self.hosts.cores)?;
            let (job, ticket) = (self.hosts.processes[id].job, self.hosts.tickets[id as usize]);
            self.hosts.processes[id].left =
                self.share(host, self.jobs[job.0].index, |shared, now| {
                    shared.remove(now, ticket?)
                })?;
            id
        };
        self.hosts.shift(host, self.now, -1, -self.backlog_of(id, host));
        let state = &self.hosts.processes[id];
        Some((id, state.job, state.has_run()))
    }
}
