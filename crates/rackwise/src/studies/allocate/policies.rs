//! Makes the policy that a study names, and runs it.

use rackwise_allocation::local::Discipline;
use rackwise_allocation::policy::{
    AtHome, Batch, Bidding, Budget, Charge, Coscheduling, Earliest, Failures, Hierarchy, Optimal,
    Policy, Pooled, Probing, Receiver, Sender, ShortestOf, Succession, Taxonomy, Threshold, UpDown,
};
use rackwise_allocation::{self as model, Costs, Elect, Elected, Options, Run};
use rackwise_core::{Bandwidth, Number, Progress, Seconds, Seed};
use rackwise_election::protocols::Ballot;
use rackwise_election::{Election, Faults, Plan, Schedule};

use super::workload::Workload;
use super::{Allocate, AllocationPolicy, ChargeBy, LocalRule, Successor};

/// Supervisors choose a successor by the `ballot` protocol, over links that lose nothing.
struct ByBallot(Seed);

impl Elect for ByBallot {
    fn elect(&mut self, candidates: usize) -> Elected {
        self.0 = self.0.child(0);
        let outcome = Election::new(candidates).and_then(|election| {
            let plan = Plan {
                faults: Faults::none(candidates),
                schedule: Schedule::Uniform,
                seed: self.0,
                ..Plan::worst(&election)
            };
            rackwise_election::run::<Ballot>(&election, &plan)
        });
        // A lone candidate needs no election, and is the only case that has none.
        outcome.map_or(Elected::default(), |it| Elected {
            winner: it.leader.unwrap_or(0) as usize,
            messages: it.messages,
            rounds: it.causal_depth,
        })
    }
}

pub(super) fn quantum(study: &Allocate, workload: &Workload) -> f64 {
    study.quantum.map_or((workload.mean_work / 10.0).max(1e-9), Seconds::seconds)
}

/// The options that all runs of a study share.
pub(super) fn options(study: &Allocate, workload: &Workload, seed: Seed) -> Options {
    let (quantum, seconds) =
        (quantum(study, workload), |time: Option<Seconds>| time.map_or(0.0, Seconds::seconds));
    let discipline = match study.local.unwrap_or_default() {
        LocalRule::InOrder => Discipline::InOrder,
        LocalRule::RoundRobin => Discipline::RoundRobin { quantum },
        LocalRule::Priority => Discipline::Priority { quantum },
        LocalRule::ShortestFirst => Discipline::ShortestFirst,
        LocalRule::Guaranteed => Discipline::Guaranteed { quantum },
        LocalRule::Sharing => Discipline::Sharing,
        rule => Discipline::Goodness { quantum, affinity: rule == LocalRule::Goodness },
    };
    let costs = Costs {
        delay: seconds(study.delay),
        bandwidth: study.bandwidth.map(Bandwidth::bytes_per_second),
        decision: seconds(study.decision),
        staleness: seconds(study.staleness),
        noise: study.noise.map_or(0.0, Number::value),
        refill: seconds(study.refill),
    };
    let slowdown_floor = (workload.mean_work / 10.0).clamp(1e-9, 10.0);
    Options {
        discipline,
        costs,
        grain: study.grain.map(Seconds::seconds),
        slowdown_floor,
        seed,
        ..Options::default()
    }
}

/// One simulation to be run.
pub(super) struct Trial<'a> {
    pub(super) study: &'a Allocate,
    pub(super) workload: &'a Workload,
    pub(super) load: Option<f64>,
    pub(super) count: usize,
    pub(super) options: Options,
}

impl Trial<'_> {
    /// Returns the run, the policy's taxonomy, and the messages of elections.
    pub(super) fn run(
        &self,
        policy: AllocationPolicy,
        progress: &dyn Progress,
    ) -> Result<(Run, Taxonomy, u64), model::Error> {
        let (study, cluster) = (self.study, &self.workload.cluster);
        let jobs = || self.workload.jobs(self.load, self.count);
        let run = |policy: &mut dyn Policy| {
            Ok((
                model::simulate(cluster, jobs()?, policy, &self.options, progress)?,
                policy.taxonomy(),
                0,
            ))
        };
        let probing = Probing {
            threshold: if study.global {
                Threshold::Global
            } else {
                Threshold::Local(study.threshold.unwrap_or(2))
            },
            probes: study.probes.unwrap_or(3),
            migration: study.migration.then_some(self.workload.mean_work.max(1e-9) / 2.0),
        };
        match policy {
            AllocationPolicy::Home => run(&mut AtHome::default()),
            AllocationPolicy::Random => run(&mut ShortestOf::new(1)),
            AllocationPolicy::ShortestOf => run(&mut ShortestOf::new(study.choices.unwrap_or(2))),
            AllocationPolicy::Earliest => run(&mut Earliest::new(study.choices)),
            AllocationPolicy::Optimal => run(&mut Optimal::new(
                cluster,
                &jobs()?.take(100).collect::<Vec<_>>(),
                &self.options.costs,
            )?),
            AllocationPolicy::Sender => run(&mut Sender::new(probing)),
            AllocationPolicy::Receiver => run(&mut Receiver::new(probing)),
            AllocationPolicy::UpDown => {
                let charge = if study.charge == Some(ChargeBy::Second) {
                    Charge::Second
                } else {
                    Charge::Job
                };
                run(&mut Pooled::new(cluster, |pool| UpDown::new(cluster, pool, charge)))
            }
            AllocationPolicy::Bidding => {
                let budget = |initial: Number| Budget {
                    initial: initial.value(),
                    income: study.income.map_or(0.0, Number::value),
                };
                run(&mut Bidding::new(study.choices.unwrap_or(3), study.budget.map(budget)))
            }
            AllocationPolicy::Hierarchical => {
                let mut pools = Pooled::new(cluster, |pool| {
                    Hierarchy::new(cluster, pool, study.fanout.unwrap_or(8), self.failures(pool))
                });
                let (run, taxonomy, _) = run(&mut pools)?;
                Ok((run, taxonomy, pools.policies().iter().map(Hierarchy::election_messages).sum()))
            }
            AllocationPolicy::Coscheduling => run(&mut Pooled::new(cluster, |pool| {
                Coscheduling::new(
                    cluster,
                    pool,
                    study.slots.unwrap_or(8),
                    quantum(study, self.workload),
                )
            })),
            AllocationPolicy::Fcfs => {
                run(&mut Pooled::new(cluster, |pool| Batch::in_order(cluster, pool)))
            }
            AllocationPolicy::Easy => {
                run(&mut Pooled::new(cluster, |pool| Batch::easy(cluster, pool)))
            }
        }
    }

    /// A pool's part of the failures.
    fn failures(&self, pool: usize) -> Option<Failures<'static>> {
        let count =
            self.study.failures?.saturating_sub(pool).div_ceil(self.workload.cluster.pools().len());
        let [first, last] = [0, self.count].map(|place| self.workload.arrival(self.load, place));
        Some(Failures {
            count,
            interval: (last - first) / (count + 1) as f64,
            detection: self.study.detection.map_or(0.0, Seconds::seconds),
            succession: match self.study.successor.unwrap_or_default() {
                Successor::Peer => Succession::Peer,
                Successor::Superior => Succession::Superior,
                Successor::Subordinate => Succession::Promotion,
            },
            election: Box::new(ByBallot(self.options.seed.child(pool as u64))),
        })
    }
}
