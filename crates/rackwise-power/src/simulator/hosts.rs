//! What happens on a host: replicas start, finish, are cancelled, or die with it.

use super::{Event, Finish, Simulation};
use crate::peer::State;
use crate::policy::Canceller;

impl Simulation<'_> {
    pub(super) fn catch_up_all(&mut self, time: f64) {
        (0..self.peers.len() as u32).for_each(|host| self.catch_up(host, time));
        self.enter_finishes();
    }

    /// Brings a host that has an inbox up to `time`.
    pub(super) fn catch_up(&mut self, host: u32, time: f64) {
        let Some(inboxes) = &mut self.inboxes else { return };
        let mut inbox = std::mem::take(&mut inboxes[host as usize]);
        let due = inbox.partition_point(|&(at, ..)| at < time);
        for (at, request) in inbox
            .drain(..due)
            .map(|(at, task, work)| (at, Some((task, work))))
            .chain([(time, None)])
        {
            while let next = self.peers[host as usize].next_change()
                && next <= at
            {
                self.now = next;
                self.change(host);
            }
            self.now = at;
            request.into_iter().for_each(|(task, work)| self.start(task, work, host));
        }
        self.inboxes
            .iter_mut()
            .for_each(|inboxes| inboxes[host as usize] = std::mem::take(&mut inbox));
    }

    #[inline]
    pub(super) fn start(&mut self, task: u32, work: f64, host: u32) {
        let is_cancelled = self.manner.canceller.is_some() && !self.replicas.contains_key(&task);
        if is_cancelled || self.peers[host as usize].has_crashed() {
            return;
        }
        self.charge(host);
        self.run.meter.count_work(host, work);
        let peer = &mut self.peers[host as usize];
        self.run.meter.count_start(host, self.now, peer.state == State::Asleep);
        let ticket = peer.start(self.now, task, work);
        if self.manner.canceller.is_some() {
            let mut replicas = self.replicas.get_mut(&task).into_iter().flatten();
            if let Some(replica) = replicas.find(|replica| **replica == (host, None)) {
                replica.1 = ticket;
            }
        }
        self.publish(host);
    }

    #[inline]
    pub(super) fn change(&mut self, host: u32) {
        // The meter works out by itself when an idle host fell asleep.
        if !matches!(self.peers[host as usize].state, State::Idle { .. }) {
            self.charge(host);
        }
        let finished = self.peers[host as usize].change(self.now);
        self.publish(host);
        let Some(task) = finished else { return };

        let arrives = self.now + self.delay;
        self.run.messages += 1;
        self.finished.push((task, Finish { time: arrives, host }));
        if let Some(canceller) = self.manner.canceller {
            let relay = if canceller == Canceller::Client { self.delay } else { 0.0 };
            self.events.push(arrives + relay, Event::Cancellation { task });
        }
        if self.manner.listens && arrives > self.now {
            self.events.push(arrives, Event::Answer { task, host });
        } else if self.manner.listens {
            self.answer(task, host);
        }
    }

    fn enter_finishes(&mut self) {
        for (task, finish) in self.finished.drain(..) {
            let first = &mut self.run.finishes[task as usize];
            if first.is_some() {
                self.run.wasted_work += self.tasks[task as usize].work;
            }
            if first.is_none_or(|first| finish.time < first.time) {
                *first = Some(finish);
            }
        }
    }

    pub(super) fn answer(&mut self, task: u32, host: u32) {
        self.policy.answered(self.now, task, &self.tasks[task as usize], host);
    }

    pub(super) fn cancel(&mut self, task: u32) {
        let replicas = self.replicas.remove(&task).unwrap_or_default();
        self.run.messages += replicas.len().saturating_sub(1) as u64;
        for (host, ticket) in replicas {
            if let Some(ticket) = ticket.filter(|&it| self.peers[host as usize].processes.holds(it))
            {
                self.charge(host);
                let left = self.peers[host as usize].stop(self.now, ticket);
                self.waste(task, host, left.unwrap_or(0.0));
                self.publish(host);
            }
        }
    }

    pub(super) fn crash(&mut self, host: u32) {
        if matches!(self.peers[host as usize].state, State::Busy | State::Waking { .. }) {
            self.charge(host);
        }
        for (task, left) in self.peers[host as usize].crash().remaining(self.now) {
            self.waste(task, host, left);
        }
        self.probe_messages -= 1;
        self.publish(host);
    }

    fn waste(&mut self, task: u32, host: u32, left: f64) {
        let work = self.tasks[task as usize].work;
        self.run.wasted_work += (work - left).max(0.0);
        self.run.meter.count_work(host, -left.min(work));
    }

    /// Meters a host up to now, before its draw changes.
    #[inline]
    fn charge(&mut self, host: u32) {
        let peer = &self.peers[host as usize];
        match peer.state {
            State::Busy | State::Waking { .. } => {
                self.run.meter.work_until(host, self.now, peer.watts())
            }
            _ => self.run.meter.rest_until(host, self.now),
        }
        self.run.makespan = self.run.makespan.max(self.now);
    }

    #[inline]
    fn publish(&mut self, host: u32) {
        let peer = &self.peers[host as usize];
        if self.inboxes.is_none() {
            self.changes.set(host, peer.next_change());
        }
        if self.manner.probes.is_some() {
            self.policy.peer_changed(self.now, host, peer);
        }
    }
}
