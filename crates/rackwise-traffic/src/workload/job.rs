//! A parallel job: rounds of computation, each followed by a collective.

use std::str::FromStr;

use rackwise_core::{Bandwidth, Number, Refuse, Seconds};

use super::fields::{self, count, parse};
use super::{Collective, Flow, Phase, TaskId, Transfer, Work, Workload, phase};
use crate::Error;

/// A job. It parses from its collective and its fields, as in
/// `all-reduce,size=1GiB,ranks=64,algorithm=ring,rounds=3,compute=20ms,straggler=5:8ms`.
#[derive(Debug, Clone, PartialEq)]
pub struct Job {
    /// What tables call it.
    pub name: String,
    /// What the ranks do after computing.
    pub phase: Phase,
    /// The number of ranks; by default as many as fit.
    pub ranks: Option<usize>,
    /// Rank r runs on host number `first + r * stride`.
    pub first: usize,
    /// See `first`.
    pub stride: usize,
    /// When it starts, in seconds.
    pub start: f64,
    /// How often it computes and communicates.
    pub rounds: usize,
    /// Each rank's computation in each round, in seconds.
    pub compute: f64,
    /// Ranks that compute longer in each round, and by how many seconds.
    pub stragglers: Vec<(usize, f64)>,
    /// The [`cap`](Flow::cap) of its flows.
    pub cap: f64,
    /// The [`weight`](Flow::weight) of its flows.
    pub weight: f64,
}

impl Job {
    /// One round with no computation, on all hosts.
    pub fn new(collective: Collective, size: f64) -> Self {
        Self {
            name: collective.name().to_owned(),
            phase: Phase::new(collective, size),
            ranks: None,
            first: 0,
            stride: 1,
            start: 0.0,
            rounds: 1,
            compute: 0.0,
            stragglers: Vec::new(),

            cap: f64::INFINITY,
            weight: 1.0,
        }
    }

    /// Each rank's host, from among those that there are.
    pub fn hosts<T: Copy>(&self, hosts: &[T]) -> Result<Vec<T>, Error> {
        let last = hosts.len().saturating_sub(1);
        Error::in_range(
            self.first <= last,
            "`first`",
            &format!("0 to {last}, the number of one of the hosts"),
        )?;
        let available = hosts.iter().skip(self.first).step_by(self.stride.max(1));
        let ranks = self.ranks.unwrap_or(available.len());
        Error::in_range(
            (1..=available.len()).contains(&ranks) && self.stride > 0,
            "the number of ranks",
            &format!("1 to {}, as many as there are hosts for", available.len()),
        )?;
        Error::in_range(
            self.stragglers.iter().all(|&(rank, _)| rank < ranks),
            "a straggler's rank",
            &format!("0 to {}", ranks - 1),
        )?;
        Ok(available.take(ranks).copied().collect())
    }

    /// The seconds that a rank computes in each round.
    pub fn computation(&self, rank: usize) -> f64 {
        let late = self.stragglers.iter().filter(|straggler| straggler.0 == rank);
        late.fold(self.compute, |sum, straggler| sum + straggler.1)
    }

    /// Adds the job's tasks. A rank sends once all that it sent or received before has arrived.
    pub fn add_to(&self, workload: &mut Workload, hosts: &[u32]) -> Result<(), Error> {
        let hosts = self.hosts(hosts)?;
        let (ranks, steps) = (hosts.len(), self.phase.steps(hosts.len())?);
        let transfers: usize = steps.iter().map(|step| step.repeats * step.transfers.len()).sum();
        workload.reserve(self.rounds as f64 * (transfers + 2 * ranks) as f64)?;

        workload.enter_job(&self.name);
        let mut awaited: Vec<Vec<TaskId>> = vec![Vec::new(); ranks];
        for _ in 0..self.rounds {
            for (rank, (&host, awaited)) in hosts.iter().zip(&mut awaited).enumerate() {
                let seconds = self.computation(rank);
                if seconds > 0.0 {
                    self.replace(workload, awaited, Work::Compute { host, seconds, weight: 1.0 });
                }
            }
            for step in
                steps.iter().flat_map(|step| std::iter::repeat_n(&step.transfers, step.repeats))
            {
                self.add_step(workload, &hosts, step, &mut awaited);
            }
        }
        Ok(())
    }

    fn add_step(
        &self,
        workload: &mut Workload,
        hosts: &[u32],
        step: &[Transfer],
        awaited: &mut [Vec<TaskId>],
    ) {
        let mut sent = Vec::with_capacity(step.len());
        for &Transfer { from, to, bytes } in step {
            let (from, to) = (from as usize, to as usize);
            // One task in place of many keeps an all-to-all's dependencies from growing as the cube.
            if awaited[from].len() > 2 {
                self.replace(workload, &mut awaited[from], Work::Wait(0.0));
            }
            let flow = Flow {
                cap: self.cap,
                weight: self.weight,
                ..Flow::new(hosts[from], hosts[to], bytes)
            };
            let task = workload.flow(flow, self.start);
            awaited[from].iter().for_each(|&earlier| workload.after(earlier, task));
            sent.push(task);
        }
        step.iter().for_each(|transfer| awaited[transfer.from as usize].clear());
        for (transfer, task) in step.iter().zip(sent) {
            awaited[transfer.from as usize].push(task);
            awaited[transfer.to as usize].push(task);
        }
    }

    /// Adds a task that waits for all that a rank awaits, and which it then awaits instead.
    fn replace(&self, workload: &mut Workload, awaited: &mut Vec<TaskId>, work: Work) {
        let task = workload.add(work, self.start);
        awaited.drain(..).for_each(|earlier| workload.after(earlier, task));
        awaited.push(task);
    }

    fn set(&mut self, key: &str, value: &str) -> Result<(), Error> {
        let seconds = |text| parse::<Seconds>(text).map(Seconds::seconds);
        match key {
            "name" => value.clone_into(&mut self.name),
            "ranks" => self.ranks = Some(count(value)?),
            "first" => self.first = count(value)?,
            "stride" => self.stride = count(value)?,
            "start" => self.start = seconds(value)?,
            "rounds" => self.rounds = count(value)?,
            "compute" => self.compute = seconds(value)?,
            "straggler" => {
                let (rank, late) = value.split_once(':').ok_or_else(|| {
                    Error::parameters(
                        "a straggler needs a rank and a time",
                        "write it like straggler=5:8ms",
                    )
                })?;
                self.stragglers.push((count(rank)?, seconds(late)?));
            }
            "cap" => self.cap = parse::<Bandwidth>(value)?.bytes_per_second(),
            "weight" => self.weight = parse::<Number>(value)?.value(),
            _ if self.phase.set(key, value)? => {}
            _ => {
                let known = format!(
                    "use {}, ranks, first, stride, start, rounds, compute, straggler, cap, weight or name, each as KEY=VALUE",
                    phase::KEYS
                );
                return Err(Error::parameters(format!("a job has no `{key}`"), known));
            }
        }
        Ok(())
    }
}

impl FromStr for Job {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let (name, mut fields) = fields::split(text);
        let mut job = Self::new(name.parse()?, f64::NAN);
        fields.try_for_each(|(key, value)| job.set(&key, value))?;
        job.phase.require_size()?;
        Error::in_range(
            job.rounds > 0 && job.weight > 0.0,
            "the job's rounds or weight",
            "a positive number",
        )?;
        Ok(job)
    }
}
