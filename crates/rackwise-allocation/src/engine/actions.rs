//! The engine as the site that a policy acts on.

use rackwise_core::Stream;
use rand::RngExt;

use super::{Engine, Event};
use crate::policy::{Decider, JobId, LoadReport, Site};
use crate::{Cluster, Job};

impl Site for Engine<'_> {
    fn now(&self) -> f64 {
        self.now
    }

    fn cluster(&self) -> &Cluster {
        self.cluster
    }

    fn job(&self, job: JobId) -> &Job {
        &self.jobs[job.0].job
    }

    fn pool_for(&self, job: JobId) -> usize {
        self.jobs[job.0].pool as usize
    }

    fn random(&mut self) -> &mut Stream {
        &mut self.random
    }

    fn processes(&self, host: u32) -> usize {
        self.hosts.count(host)
    }

    fn all_processes(&self) -> usize {
        self.hosts.total
    }

    fn reading(&mut self, host: u32) -> LoadReport {
        let (mut reading, noise) = (self.hosts.published(host, self.now), self.options.costs.noise);
        if noise > 0.0 {
            let error = self.random.random_range(-noise..noise);
            reading = LoadReport {
                processes: (reading.processes + error).max(0.0),
                backlog: (reading.backlog + error).max(0.0),
            };
        }
        reading
    }

    fn transfer_time(&self, job: JobId) -> f64 {
        self.options.costs.transfer_time(self.job(job))
    }

    fn send(&mut self, messages: u64, rounds: u32) {
        self.tally.run.messages += messages;
        self.effective += f64::from(rounds) * self.options.costs.delay;
    }

    fn decide(&mut self, decider: Decider, figures: usize) {
        let seconds = figures as f64 * self.options.costs.decision;
        if seconds > 0.0 || (decider.0 as usize) < self.deciders.len() {
            let from = self.effective;
            let (free_at, worked) = self.decider(decider);
            (*free_at, *worked) = (free_at.max(from) + seconds, *worked + seconds);
            self.effective = *free_at;
        }
    }

    fn suspend(&mut self, decider: Decider, seconds: f64, rounds: u32) {
        let until = self.now + seconds + f64::from(rounds) * self.options.costs.delay;
        let (free_at, _) = self.decider(decider);
        *free_at = free_at.max(until);
    }

    fn remind(&mut self, after: f64, token: u32) {
        // Time must pass, or a policy that always asks again would stop the clock.
        self.events.push((self.now + after).max(self.now.next_up()), Event::Reminder { token });
    }

    fn place(&mut self, job: JobId, host: u32) {
        let process = self.spawn(job);
        let leaves = host != self.job(job).home;
        self.tally.run.transfers += u64::from(leaves);
        self.dispatch(process, job, host, leaves);
    }

    fn move_process(&mut self, from: u32, to: u32, started_too: bool) -> bool {
        let Some((process, job, has_run)) = self.evict(from, started_too) else { return false };
        self.tally.run.transfers += 1;
        self.tally.run.migrations += u64::from(has_run);
        self.dispatch(process, job, to, true);
        true
    }

    fn start_gang(&mut self, job: JobId, hosts: &[u32]) {
        self.launch(job, hosts);
    }

    fn set_running(&mut self, job: JobId, running: bool) {
        if running { self.resume(job) } else { self.pause(job) }
    }
}

impl Engine<'_> {
    fn decider(&mut self, Decider(number): Decider) -> &mut (f64, f64) {
        if self.deciders.len() <= number as usize {
            self.deciders.resize(number as usize + 1, (0.0, 0.0));
        }
        &mut self.deciders[number as usize]
    }

    #[inline]
    fn dispatch(&mut self, process: u32, job: JobId, host: u32, travels: bool) {
        self.tally.run.messages += u64::from(travels);
        match self.effective + if travels { self.transfer_time(job) } else { 0.0 } {
            at if at > self.now => self.events.push(at, Event::Landing { process, host }),
            _ => self.land(process, host),
        }
    }
}
