//! A parallel job: rounds of computation, each followed by a collective.

use std::str::FromStr;

use rackwise_core::{Bandwidth, Bytes, Number, Seconds};

use super::schedule::{self, Transfer};
use super::{Flow, TaskId, Work, Workload};
use crate::Error;

/// A pattern of communication among n ranks.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Collective {
    /// Every rank ends with the sum of all buffers.
    AllReduce,
    /// Every rank ends with all n parts of the buffer.
    AllGather,
    /// Every rank ends with the sum of one part.
    ReduceScatter,
    /// Every rank ends with rank 0's buffer.
    Broadcast,
    /// Every rank sends a different part to each other, all at once.
    AllToAll,
    /// Every rank sends the whole size to each neighbour on a torus of ranks.
    Halo,
    /// All others send the whole size to rank 0 at once.
    ManyToOne,
    /// Rank 0 sends the whole size to each other in turn.
    OneToMany,
    /// Every rank sends the whole size to each of its next few in turn.
    ManyToMany,
}

/// How a reduction or a broadcast is carried out.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Algorithm {
    /// Parts of the buffer travel round a ring.
    Ring,
    /// Whole buffers travel along a binomial tree.
    Tree,
    /// Pairs at halving distances swap halving parts, and then the reverse.
    HalvingDoubling,
}

const COLLECTIVES: [(&str, Collective); 9] = [
    ("all-reduce", Collective::AllReduce),
    ("all-gather", Collective::AllGather),
    ("reduce-scatter", Collective::ReduceScatter),
    ("broadcast", Collective::Broadcast),
    ("all-to-all", Collective::AllToAll),
    ("halo", Collective::Halo),
    ("many-to-one", Collective::ManyToOne),
    ("one-to-many", Collective::OneToMany),
    ("many-to-many", Collective::ManyToMany),
];
const ALGORITHMS: [(&str, Algorithm); 3] = [
    ("ring", Algorithm::Ring),
    ("tree", Algorithm::Tree),
    ("halving-doubling", Algorithm::HalvingDoubling),
];

/// A job. It parses from its collective and its fields, as in
/// `all-reduce,size=1GiB,ranks=64,algorithm=ring,rounds=3,compute=20ms,straggler=5:8ms`.
#[derive(Debug, Clone, PartialEq)]
pub struct Job {
    /// What tables call it.
    pub name: String,
    /// What the ranks do after computing.
    pub collective: Collective,
    /// By default a tree for a broadcast, and otherwise a ring.
    pub algorithm: Option<Algorithm>,
    /// Each rank's whole buffer, in bytes.
    pub size: f64,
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
    /// The sides of a halo's torus; by default two that are as equal as can be.
    pub grid: Vec<usize>,
    /// How many others each rank sends to in many-to-many; by default all.
    pub peers: Option<usize>,
    /// The [`cap`](Flow::cap) of its flows.
    pub cap: f64,
    /// The [`weight`](Flow::weight) of its flows.
    pub weight: f64,
}

impl Job {
    /// One round with no computation, on all hosts.
    pub fn new(collective: Collective, size: f64) -> Self {
        let name =
            COLLECTIVES.iter().find(|(_, it)| *it == collective).map_or("", |(name, _)| name);
        Self {
            name: name.to_owned(),
            collective,
            algorithm: None,
            size,
            ranks: None,
            first: 0,
            stride: 1,
            start: 0.0,
            rounds: 1,
            compute: 0.0,
            stragglers: Vec::new(),
            grid: Vec::new(),
            peers: None,
            cap: f64::INFINITY,
            weight: 1.0,
        }
    }

    /// Adds the job's tasks. A rank sends once all that it sent or received before has arrived.
    pub fn add_to(&self, workload: &mut Workload, hosts: &[u32]) -> Result<(), Error> {
        let available = hosts.iter().skip(self.first).step_by(self.stride.max(1));
        let ranks = self.ranks.unwrap_or(available.len());
        Error::unless(
            (1..=available.len()).contains(&ranks) && self.stride > 0,
            "the number of ranks",
            &format!("1 to {}, as many as there are hosts for", available.len()),
        )?;
        Error::unless(
            self.stragglers.iter().all(|&(rank, _)| rank < ranks),
            "a straggler's rank",
            &format!("0 to {}", ranks - 1),
        )?;
        let hosts: Vec<u32> = available.take(ranks).copied().collect();
        workload.reserve(
            self.rounds as f64 * (schedule::most_transfers(self, ranks) + 2.0 * ranks as f64),
        )?;
        let steps = schedule::steps(self, ranks)?;

        workload.enter_job(&self.name);
        let mut awaited: Vec<Vec<TaskId>> = vec![Vec::new(); ranks];
        for _ in 0..self.rounds {
            for (rank, (&host, awaited)) in hosts.iter().zip(&mut awaited).enumerate() {
                let late = self
                    .stragglers
                    .iter()
                    .filter(|straggler| straggler.0 == rank)
                    .map(|straggler| straggler.1);
                let seconds = late.fold(self.compute, |sum, more| sum + more);
                if seconds > 0.0 {
                    self.replace(workload, awaited, Work::Compute { host, seconds, weight: 1.0 });
                }
            }
            steps.iter().for_each(|step| self.add_step(workload, &hosts, step, &mut awaited));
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
        for &Transfer { from, to, share } in step {
            // One task in place of many keeps an all-to-all's dependencies from growing as the cube.
            if awaited[from].len() > 2 {
                self.replace(workload, &mut awaited[from], Work::Wait(0.0));
            }
            let flow = Flow {
                cap: self.cap,
                weight: self.weight,
                ..Flow::new(hosts[from], hosts[to], self.size * share)
            };
            let task = workload.flow(flow, self.start);
            awaited[from].iter().for_each(|&earlier| workload.after(earlier, task));
            sent.push(task);
        }
        step.iter().for_each(|transfer| awaited[transfer.from].clear());
        for (transfer, task) in step.iter().zip(sent) {
            awaited[transfer.from].push(task);
            awaited[transfer.to].push(task);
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
            "algorithm" => self.algorithm = Some(choose(value, &ALGORITHMS)?),
            "size" => self.size = parse::<Bytes>(value)?.bytes(),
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
            "grid" => self.grid = value.split('x').map(count).collect::<Result<_, _>>()?,
            "peers" => self.peers = Some(count(value)?),
            "cap" => self.cap = parse::<Bandwidth>(value)?.bytes_per_second(),
            "weight" => self.weight = parse::<Number>(value)?.value(),
            _ => {
                let known = "use size, ranks, algorithm, first, stride, start, rounds, compute, straggler, grid, peers, cap, weight or name, each as KEY=VALUE";
                return Err(Error::parameters(format!("a job has no `{key}`"), known));
            }
        }
        Ok(())
    }
}

impl FromStr for Job {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let mut fields = text.split(',').map(str::trim);
        let mut job = Self::new(choose(fields.next().unwrap_or_default(), &COLLECTIVES)?, f64::NAN);
        for (key, value) in fields.map(|field| field.split_once('=').unwrap_or((field, ""))) {
            job.set(&key.trim().to_lowercase(), value.trim())?;
        }
        if job.size.is_nan() {
            return Err(Error::parameters(
                "the job has no size",
                "write it like all-reduce,size=1GiB",
            ));
        }
        Error::unless(
            job.rounds > 0 && job.weight > 0.0,
            "the job's rounds or weight",
            "a positive number",
        )?;
        Ok(job)
    }
}

fn choose<T: Copy>(word: &str, choices: &[(&str, T)]) -> Result<T, Error> {
    let plain = |name: &str| name.to_lowercase().replace(['-', '_'], "");
    choices
        .iter()
        .find(|(name, _)| plain(name) == plain(word))
        .map(|&(_, choice)| choice)
        .ok_or_else(|| {
            let names: Vec<_> = choices.iter().map(|(name, _)| *name).collect();
            Error::parameters(
                format!("`{word}` is unknown here"),
                format!("use one of {}", names.join(", ")),
            )
        })
}

fn count(text: &str) -> Result<usize, Error> {
    text.parse()
        .map_err(|_| Error::parameters(format!("`{text}` is not a count"), "write a whole number"))
}

fn parse<T: FromStr<Err = rackwise_core::UnitError>>(text: &str) -> Result<T, Error> {
    text.parse()
        .map_err(|error: rackwise_core::UnitError| Error::parameters(error.cause, error.remedy))
}
