//! How long jobs take under each way of allocating processors.

mod chart;
mod choices;
mod outcome;
mod policies;
mod report;
mod tables;
mod workload;

use std::path::PathBuf;

use rackwise_core::{Bandwidth, Bytes, Distribution, Number, Seconds, Share};
use serde::{Deserialize, Serialize};

pub use self::choices::{AllocationPolicy, ChargeBy, LocalRule, Successor};
pub use self::outcome::{AllocateOutcome, Case};
pub use self::report::over_load;
use crate::report::Block;
use crate::study::{check_ranges, check_relevance};
use crate::table::Table;
use crate::{Context, Error, Study, TableInfo, input};

/// Compare ways to allocate processors, on random jobs or on a trace
///
/// Example: rackwise allocate --policy random,shortest-of,sender --hosts 100 --load 90% --out results
///
/// Example: rackwise allocate --policy fcfs,easy --trace jobs.swf.gz --out results
#[derive(Debug, Clone, PartialEq, Default, clap::Args, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Allocate {
    /// The policies to compare, with commas between [default: fcfs and easy for a trace, else the common ones]
    #[arg(long, value_delimiter = ',', ignore_case = true)]
    #[serde(with = "crate::list", skip_serializing_if = "Vec::is_empty")]
    pub policy: Vec<AllocationPolicy>,

    /// The number of hosts [default: as the trace says, or 100 for random jobs]
    #[arg(long, visible_alias = "processors", value_name = "N", help_heading = "Hosts")]
    #[serde(alias = "processors")]
    pub hosts: Option<usize>,
    /// Their speeds, such as 0.5-1.5 [default: 1]
    #[arg(long, value_name = "RANGE", help_heading = "Hosts")]
    pub speed: Option<Distribution>,
    /// In place of those: a file with the columns name and speed, and optionally count, memory and features
    #[arg(long, value_name = "FILE", help_heading = "Hosts")]
    pub machines: Option<PathBuf>,
    /// The cores of each host [default: 1]
    #[arg(long, value_name = "N", help_heading = "Hosts")]
    pub cores: Option<usize>,
    /// How a host shares its cores [default: in-order]
    #[arg(long, value_name = "RULE", ignore_case = true, help_heading = "Hosts")]
    pub local: Option<LocalRule>,
    /// The length of a turn or a time slot [default: a tenth of the mean work]
    #[arg(long, value_name = "TIME", help_heading = "Hosts")]
    pub quantum: Option<Seconds>,

    /// A trace: SWF, the output of `sacct -P`, or a table with the columns arrival_s and work
    #[arg(long, value_name = "FILE", help_heading = "Jobs")]
    pub trace: Option<PathBuf>,
    /// The share of the capacity that jobs offer, or several. It scales a trace's arrival times [default: 70%, or as traced]
    #[arg(long, value_name = "SHARE", value_delimiter = ',', help_heading = "Jobs")]
    #[serde(with = "crate::list", skip_serializing_if = "Vec::is_empty")]
    pub load: Vec<Number>,
    /// The number of random jobs [default: 1000 for each host, from 100,000 to 5 million]
    #[arg(long, value_name = "N", help_heading = "Jobs")]
    pub jobs: Option<usize>,
    /// The seconds of each process: 2, 1-3, exponential:2, log-uniform:1-1000 or pareto:2,shape=2.5 [default: exponential:1]
    #[arg(long, value_name = "AMOUNT", help_heading = "Jobs")]
    pub work: Option<Distribution>,
    /// The processes of each job, written in the same way [default: 1]
    #[arg(long, value_name = "AMOUNT", help_heading = "Jobs")]
    pub width: Option<Distribution>,
    /// The processes of a job wait for one another after each so much work [default: never]
    #[arg(long, value_name = "TIME", help_heading = "Jobs")]
    pub grain: Option<Seconds>,
    /// Owner i submits on host i [default: one for each host]
    #[arg(long, value_name = "N", help_heading = "Jobs")]
    pub owners: Option<u32>,
    /// The first owner submits this share of all jobs
    #[arg(long, value_name = "SHARE", help_heading = "Jobs")]
    pub heavy_share: Option<Share>,
    /// A job's priority is its owner's number modulo this, and higher is more urgent [default: 1]
    #[arg(long, value_name = "N", help_heading = "Jobs")]
    pub priorities: Option<u8>,
    /// A feature or memory that a share of the jobs needs, such as gpu:10% or 64GiB:5%. Repeat it for several
    #[arg(long, value_name = "WHAT:SHARE", help_heading = "Jobs")]
    #[serde(with = "crate::list", skip_serializing_if = "Vec::is_empty")]
    pub needs: Vec<String>,
    /// The first jobs, which count for no statistic [default: 20%, or none of a trace]
    #[arg(long, value_name = "SHARE", help_heading = "Jobs")]
    pub warm_up: Option<Share>,

    /// The hosts that shortest-of, bidding and earliest ask [default: 2, 3 and all]
    #[arg(long, value_name = "D", help_heading = "Policies")]
    pub choices: Option<usize>,
    /// For sender and receiver: a host with this many processes is overloaded [default: 2]
    #[arg(long, value_name = "T", help_heading = "Policies")]
    pub threshold: Option<usize>,
    /// In place of that: one with more than the mean of all hosts is
    #[arg(long, help_heading = "Policies")]
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub global: bool,
    /// The most hosts that they probe at a time [default: 3]
    #[arg(long, value_name = "N", help_heading = "Policies")]
    pub probes: Option<usize>,
    /// Let them move processes that have started
    #[arg(long, help_heading = "Policies")]
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub migration: bool,
    /// What up-down gives a point for [default: job]
    #[arg(long, value_name = "UNIT", ignore_case = true, help_heading = "Policies")]
    pub charge: Option<ChargeBy>,
    /// What each owner has for bidding; a second on an idle host of speed 1 costs 1 [default: no limit]
    #[arg(long, value_name = "AMOUNT", help_heading = "Policies")]
    pub budget: Option<Number>,
    /// What it gets each second, besides what its own host earns [default: 0]
    #[arg(long, value_name = "AMOUNT", help_heading = "Policies")]
    pub income: Option<Number>,
    /// The subordinates of each supervisor of the hierarchy [default: 8]
    #[arg(long, value_name = "N", help_heading = "Policies")]
    pub fanout: Option<usize>,
    /// So many supervisors fail, at even intervals
    #[arg(long, value_name = "N", help_heading = "Policies")]
    pub failures: Option<usize>,
    /// Among whom a successor is elected [default: subordinate]
    #[arg(long, value_name = "WHO", ignore_case = true, help_heading = "Policies")]
    pub successor: Option<Successor>,
    /// The time until a failure is noticed [default: 0]
    #[arg(long, value_name = "TIME", help_heading = "Policies")]
    pub detection: Option<Seconds>,
    /// The rows of coscheduling's matrix [default: 8]
    #[arg(long, value_name = "N", help_heading = "Policies")]
    pub slots: Option<usize>,

    /// The time that a message takes [default: 0]
    #[arg(long, value_name = "TIME", help_heading = "Costs")]
    pub delay: Option<Seconds>,
    /// The size of each process, unless a table of jobs gives one
    #[arg(long, value_name = "BYTES", help_heading = "Costs")]
    pub size: Option<Bytes>,
    /// The rate at which processes are sent
    #[arg(long, value_name = "RATE", help_heading = "Costs")]
    pub bandwidth: Option<Bandwidth>,
    /// The time that a machine takes over each request or load figure [default: 0]
    #[arg(long, value_name = "TIME", help_heading = "Costs")]
    pub decision: Option<Seconds>,
    /// Hosts publish their load only this often [default: always]
    #[arg(long, value_name = "TIME", help_heading = "Costs")]
    pub staleness: Option<Seconds>,
    /// A published load is off by up to this many processes [default: 0]
    #[arg(long, value_name = "X", help_heading = "Costs")]
    pub noise: Option<Number>,
    /// The time that a process loses when it changes core [default: 0]
    #[arg(long, value_name = "TIME", help_heading = "Costs")]
    pub refill: Option<Seconds>,
}

impl Allocate {
    fn policies(&self) -> Vec<AllocationPolicy> {
        use AllocationPolicy::{Easy, Fcfs, Random, Receiver, Sender, ShortestOf};
        match (&self.policy[..], &self.trace) {
            ([], Some(_)) => vec![Fcfs, Easy],
            ([], None) => vec![Random, ShortestOf, Sender, Receiver],
            (given, _) => given.to_vec(),
        }
    }

    fn check(&self) -> Result<(), Error> {
        use AllocationPolicy::*;
        let policies = self.policies();
        let has = |any: &[AllocationPolicy]| policies.iter().any(|policy| any.contains(policy));
        let (random, probing, failing) =
            (self.trace.is_none(), has(&[Sender, Receiver]), self.failures.is_some());
        let (shares_hosts, reads_loads) = (
            policies.iter().any(|it| !it.takes_whole_hosts()),
            probing || has(&[ShortestOf, Earliest, Bidding]),
        );
        let takes_turns = self.local.is_some_and(LocalRule::takes_turns);
        let (no_trace, with_probes, with_loads) = (
            "no `trace`",
            "the policy `sender` or `receiver`",
            "a policy that asks hosts for their load",
        );
        check_relevance(&[
            ("hosts", self.hosts.is_some(), self.machines.is_none(), "no `machines`"),
            ("speed", self.speed.is_some(), self.machines.is_none(), "no `machines`"),
            (
                "local",
                self.local.is_some(),
                shares_hosts,
                "a policy that can put several processes on a host",
            ),
            (
                "quantum",
                self.quantum.is_some(),
                takes_turns || has(&[Coscheduling]),
                "a `local` rule with turns, or `coscheduling`",
            ),
            (
                "refill",
                self.refill.is_some(),
                takes_turns && self.cores > Some(1),
                "a `local` rule with turns, and several `cores`",
            ),
            ("jobs", self.jobs.is_some(), random, no_trace),
            ("work", self.work.is_some(), random, no_trace),
            ("width", self.width.is_some(), random, no_trace),
            ("owners", self.owners.is_some(), random, no_trace),
            ("heavy-share", self.heavy_share.is_some(), random, no_trace),
            ("priorities", self.priorities.is_some(), random, no_trace),
            (
                "needs",
                !self.needs.is_empty(),
                random && self.machines.is_some(),
                "`machines`, and no `trace`",
            ),
            ("grain", self.grain.is_some(), !random || self.width.is_some(), "a `width`"),
            (
                "choices",
                self.choices.is_some(),
                has(&[ShortestOf, Bidding, Earliest]),
                "the policy `shortest-of`, `bidding` or `earliest`",
            ),
            ("threshold", self.threshold.is_some(), probing && !self.global, with_probes),
            ("global", self.global, probing, with_probes),
            ("probes", self.probes.is_some(), probing, with_probes),
            ("migration", self.migration, probing, with_probes),
            ("charge", self.charge.is_some(), has(&[UpDown]), "the policy `up-down`"),
            ("budget", self.budget.is_some(), has(&[Bidding]), "the policy `bidding`"),
            ("income", self.income.is_some(), self.budget.is_some(), "a `budget`"),
            ("fanout", self.fanout.is_some(), has(&[Hierarchical]), "the policy `hierarchical`"),
            ("failures", failing, has(&[Hierarchical]), "the policy `hierarchical`"),
            ("successor", self.successor.is_some(), failing, "`failures`"),
            ("detection", self.detection.is_some(), failing, "`failures`"),
            ("slots", self.slots.is_some(), has(&[Coscheduling]), "the policy `coscheduling`"),
            ("size", self.size.is_some(), self.bandwidth.is_some(), "a `bandwidth`"),
            ("bandwidth", self.bandwidth.is_some(), !random || self.size.is_some(), "a `size`"),
            ("staleness", self.staleness.is_some(), reads_loads, with_loads),
            ("noise", self.noise.is_some(), reads_loads, with_loads),
        ])?;
        let is_plain = self.cores.is_none_or(|cores| cores == 1)
            && self.local.is_none_or(|rule| rule == LocalRule::InOrder);
        check_ranges(&[
            (
                "load",
                self.load.iter().all(|load| (1e-6..=10.0).contains(&load.value())),
                "a share such as 90% or 0.9, up to 1000%",
            ),
            (
                "jobs",
                self.jobs.is_none_or(|jobs| (1..=10_000_000_000).contains(&jobs)),
                "1 to 10 billion",
            ),
            ("warm-up", self.warm_up != Some(Share::ALL), "less than 100%"),
            ("owners", self.owners <= Some(10_000_000), "at most 10 million"),
            ("choices", self.choices != Some(0), "at least 1"),
            ("threshold", self.threshold != Some(0), "at least 1"),
            ("fanout", self.fanout.is_none_or(|fanout| (2..=1024).contains(&fanout)), "2 to 1,024"),
            ("failures", self.failures <= Some(100_000), "at most 100,000"),
            ("slots", self.slots.is_none_or(|slots| (1..=100).contains(&slots)), "1 to 100"),
            (
                "cores",
                self.cores <= Some(1) || !policies.iter().any(|it| it.takes_whole_hosts()),
                "1, or a `policy` that does not take whole hosts, as a trace's defaults fcfs and easy do",
            ),
            (
                "grain",
                self.grain.is_none() || !has(&[UpDown]),
                "none for `up-down`, which starts a job's processes one by one",
            ),
            (
                "local",
                is_plain || !has(&[Optimal]),
                "`optimal` hosts of one core that serve in order",
            ),
        ])
    }
}

impl Study for Allocate {
    const TABLES: &[TableInfo] = &[
        TableInfo {
            name: "summary",
            about: "Response time, wait, slowdown, utilisation, fairness and costs",
        },
        TableInfo { name: "jobs", about: "Each job's start and finish" },
        TableInfo { name: "owners", about: "Each owner's jobs, wait and stretch" },
        TableInfo { name: "loads", about: "The summary at several loads" },
        TableInfo { name: "taxonomy", about: "Each policy's place in the slides' classification" },
    ];
    const HEADLINES: &[&str] = &["mean_response_s", "mean_wait_s", "mean_slowdown", "messages"];

    type Outcome = AllocateOutcome;

    fn run(&self, context: &Context) -> Result<AllocateOutcome, Error> {
        self.check()?;
        outcome::simulate(self, context)
    }

    fn table(&self, outcome: &AllocateOutcome, name: &str) -> Result<Table, Error> {
        tables::by_name(self, outcome, name)
    }

    fn title(&self) -> String {
        let file = self.trace.as_ref().and_then(|path| path.file_name());
        file.map_or_else(
            || "Allocating processors".to_owned(),
            |name| format!("A replay of {}", name.display()),
        )
    }

    fn report(&self, outcome: &AllocateOutcome) -> Vec<Block> {
        report::blocks(self, outcome)
    }

    fn effort(&self) -> f64 {
        let usual = (1000.0 * self.hosts.unwrap_or(100) as f64).clamp(1e5, 5e6);
        let jobs = self
            .trace
            .as_deref()
            .map_or(self.jobs.map_or(usual, |jobs| jobs as f64), input::lines_about);
        jobs * (self.policy.len().max(1) * self.load.len().max(1)) as f64
    }

    fn is_default_table(&self, name: &str) -> bool {
        name != "jobs" || self.trace.is_some()
    }

    fn files(&mut self) -> Vec<&mut PathBuf> {
        [&mut self.trace, &mut self.machines].into_iter().flatten().collect()
    }
}
