//! Many runs of one protocol: random trials, and a search for the costliest.

use rackwise_core::stats::Estimate;
use rackwise_core::{Progress, Seed, Task};
use rayon::prelude::*;

use crate::{Election, Error, FaultShape, Faults, Message, Outcome, Plan, Protocol, run};

/// What many runs showed.
#[derive(Debug, Clone, PartialEq)]
pub struct Campaign {
    /// The messages of each run.
    pub messages: Vec<u64>,
    /// The number of runs that failed to elect.
    pub violations: usize,
    /// The most forwards of any run.
    pub forwards_max: u64,
    /// The most links that any run used.
    pub links_used_max: u64,
    /// The greatest causal depth of any run.
    pub causal_depth_max: u32,
    /// The run most worth a look: the cheapest that failed, or else the costliest.
    pub notable: Outcome,
    /// The plan of that run, which repeats it.
    pub plan: Plan,
}

impl Campaign {
    /// One run.
    pub fn single<P: Protocol>(election: &Election, plan: Plan) -> Result<Self, Error> {
        let notable = run::<P>(election, &plan)?;
        Ok(Self {
            messages: vec![notable.messages],
            violations: notable.violation.is_some().into(),
            forwards_max: notable.forwards,
            links_used_max: notable.links_used,
            causal_depth_max: notable.causal_depth,
            notable,
            plan,
        })
    }

    /// The messages of the costliest run.
    pub fn messages_max(&self) -> u64 {
        self.messages.iter().copied().max().unwrap_or(0)
    }

    /// The mean messages of a run.
    pub fn messages_mean(&self) -> Option<Estimate> {
        Estimate::of(&self.messages.iter().map(|&count| count as f64).collect::<Vec<_>>())
    }

    /// Adds later runs. The earlier run stays notable on a tie, so any grouping gives the same.
    fn then(mut self, later: Self) -> Self {
        let interest = |run: &Outcome| match run.violation {
            Some(_) => (true, u64::MAX - run.messages),
            None => (false, run.messages),
        };
        if interest(&later.notable) > interest(&self.notable) {
            (self.notable, self.plan) = (later.notable, later.plan);
        }
        self.messages.extend(later.messages);
        self.violations += later.violations;
        self.forwards_max = self.forwards_max.max(later.forwards_max);
        self.links_used_max = self.links_used_max.max(later.links_used_max);
        self.causal_depth_max = self.causal_depth_max.max(later.causal_depth_max);
        self
    }
}

/// Runs `count` plans, and at least one, on all threads.
///
/// ```
/// use rackwise_election::protocols::Ballot;
/// use rackwise_election::{Election, Plan, Seed, Silent, trials};
///
/// let election = Election::new(7)?;
/// let plan = |trial| Plan::random(&election, None, None, Seed(1).child(trial));
/// assert_eq!(trials::<Ballot>(&election, 200, plan, &Silent)?.violations, 0);
/// # Ok::<(), rackwise_election::Error>(())
/// ```
pub fn trials<P: Protocol>(
    election: &Election,
    count: usize,
    plan: impl Fn(u64) -> Plan + Sync,
    progress: &dyn Progress,
) -> Result<Campaign, Error> {
    let task = Task::new(progress, count);
    join_all(count, |trial| {
        task.finish_step();
        Campaign::single::<P>(election, plan(trial as u64))
    })
}

/// Searches for the costliest run within about `budget` runs. What it finds is a lower bound.
///
/// Several searches climb from the paper's worst case, from the same without faults, and from
/// random plans. Each changes one choice at a time, and keeps the change unless the cost falls.
pub fn costliest<P: Protocol>(
    election: &Election,
    budget: usize,
    seed: Seed,
    progress: &dyn Progress,
) -> Result<Campaign, Error> {
    const CLIMBS: usize = 4;
    let task = Task::new(progress, budget);
    join_all(CLIMBS, |climb| {
        let seed = seed.child(climb as u64);
        let mut best = match climb {
            0 => Plan::worst(election),
            1 => Plan { faults: Faults::none(election.nodes()), ..Plan::worst(election) },
            _ => Plan::random(election, Some(FaultShape::None), None, seed.child(0)),
        };
        let (mut all, mut random) = (Campaign::single::<P>(election, best.clone())?, seed.stream());
        let mut cost = all.notable.messages;
        for _ in 1..budget.div_ceil(CLIMBS) {
            let tried = Campaign::single::<P>(
                election,
                best.mutated(election, P::Message::KINDS.len(), &mut random),
            )?;
            if tried.notable.messages >= cost {
                (best, cost) = (tried.plan.clone(), tried.notable.messages);
            }
            all = all.then(tried);
            task.finish_step();
        }
        Ok(all)
    })
}

fn join_all(
    count: usize,
    campaign: impl Fn(usize) -> Result<Campaign, Error> + Sync + Send,
) -> Result<Campaign, Error> {
    let all = (0..count.max(1)).into_par_iter().map(campaign);
    all.try_reduce_with(|earlier, later| Ok(earlier.then(later))).unwrap_or(Err(Error::NobodyWakes))
}
