//! What replication costs in energy under each policy.

mod inputs;
mod outcome;
mod report;
mod tables;

use std::path::PathBuf;

use rackwise_core::{Distribution, Joules, Number, Seconds, Watts};
use rackwise_power::policy::Rule;
use serde::{Deserialize, Serialize};

pub use self::outcome::{Case, Detail, EnergyOutcome, Figures};
pub use self::report::over_replicas;
use crate::report::Block;
use crate::study::{check_ranges, check_relevance};
use crate::table::Table;
use crate::{Context, Error, Study, TableInfo, input};

/// Simulate what replicated tasks cost in energy, under one policy or several
///
/// Example: rackwise energy --peers 9 --load 5% --deadline-factor 2 --replicas 1,2,3 --out results
#[derive(Debug, Clone, PartialEq, Default, clap::Args, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Energy {
    /// The policies to compare, with commas between [default: all that apply]
    #[arg(long, value_delimiter = ',', ignore_case = true)]
    #[serde(with = "crate::list", skip_serializing_if = "Vec::is_empty")]
    pub policy: Vec<EnergyPolicy>,
    /// The replicas of each task, or several numbers to compare [default: 1]
    #[arg(long, value_name = "N", value_delimiter = ',')]
    #[serde(with = "crate::list", skip_serializing_if = "Vec::is_empty")]
    pub replicas: Vec<usize>,
    /// Count energy up to this time [default: the latest makespan of those compared]
    #[arg(long, value_name = "TIME")]
    pub horizon: Option<Seconds>,
    /// A file with the columns time and price, for each kWh
    #[arg(long, value_name = "FILE")]
    pub price: Option<PathBuf>,
    /// A file with the columns time and carbon, in grams for each kWh
    #[arg(long, value_name = "FILE")]
    pub carbon: Option<PathBuf>,
    /// Repeat with other random peers and tasks, and give 95% intervals [default: 1]
    #[arg(long, value_name = "N")]
    pub trials: Option<usize>,

    /// A file with the columns name, cores, speed, idle_w, first_w and max_w
    #[arg(long, value_name = "FILE", help_heading = "Hosts")]
    pub hosts: Option<PathBuf>,
    /// A table of SPECpower results, for hosts that name a curve in place of watts
    #[arg(long, value_name = "FILE", help_heading = "Hosts")]
    pub curves: Option<PathBuf>,
    /// In place of a file: so many random hosts, with one draw when idle and one when busy
    #[arg(long, value_name = "N", help_heading = "Hosts")]
    pub peers: Option<usize>,
    /// Their cores [default: 1]
    #[arg(long, value_name = "N", help_heading = "Hosts")]
    pub cores: Option<usize>,
    /// Their cores' speed [default: 0.7-1.3]
    #[arg(long, value_name = "RANGE", help_heading = "Hosts")]
    pub speed: Option<Distribution>,
    /// Their watts when idle [default: 80-130]
    #[arg(long, value_name = "RANGE", help_heading = "Hosts")]
    pub idle: Option<Distribution>,
    /// The watts that being busy adds [default: 30-90]
    #[arg(long, value_name = "RANGE", help_heading = "Hosts")]
    pub extra: Option<Distribution>,

    /// A file with the columns arrival_s and work, and optionally host, deadline_s and client
    #[arg(long, value_name = "FILE", help_heading = "Tasks")]
    pub tasks: Option<PathBuf>,
    /// In place of a file: random tasks that offer this share of the capacity with one replica
    #[arg(long, value_name = "SHARE", help_heading = "Tasks")]
    pub load: Option<Number>,
    /// Their number [default: 10000]
    #[arg(long, value_name = "N", help_heading = "Tasks")]
    pub count: Option<usize>,
    /// Their work: 2, 1-3, exponential:2, log-uniform:1-1000 or pareto:2,shape=2.5 [default: exponential:1]
    #[arg(long, value_name = "AMOUNT", help_heading = "Tasks")]
    pub work: Option<Distribution>,
    /// Deal the tasks to so many clients in turn [default: as in the file, or 1]
    #[arg(long, value_name = "N", help_heading = "Tasks")]
    pub clients: Option<u32>,
    /// Allow each task that has no deadline this many times its time on the slowest host
    #[arg(long, value_name = "X", help_heading = "Tasks")]
    pub deadline_factor: Option<Number>,

    /// The time that a message takes, one way [default: 0]
    #[arg(long, value_name = "TIME", help_heading = "Network and faults")]
    pub delay: Option<Seconds>,
    /// Let probes see the peers as they are when the replicas start, whatever the delay
    #[arg(long, help_heading = "Network and faults")]
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub perfect_probes: bool,
    /// A host stops for good at this time. Repeat it for several
    #[arg(long, value_name = "HOST@TIME", help_heading = "Network and faults")]
    #[serde(with = "crate::list", skip_serializing_if = "Vec::is_empty")]
    pub crash: Vec<String>,
    /// The time until the clients learn of a crash [default: 0]
    #[arg(long, value_name = "TIME", help_heading = "Network and faults")]
    pub detection: Option<Seconds>,

    /// Let hosts sleep once they have been idle this long [default: never]
    #[arg(long, value_name = "TIME", help_heading = "Sleep")]
    pub sleep_after: Option<Seconds>,
    /// Their draw while asleep, unless their file has sleep_w
    #[arg(long, value_name = "POWER", help_heading = "Sleep")]
    pub sleep_power: Option<Watts>,
    /// The time that waking takes, unless their file has wake_s
    #[arg(long, value_name = "TIME", help_heading = "Sleep")]
    pub wake_time: Option<Seconds>,
    /// All the energy that it takes, unless their file has wake_j [default: at peak draw]
    #[arg(long, value_name = "ENERGY", help_heading = "Sleep")]
    pub wake_energy: Option<Joules>,
}

/// A built-in way to choose hosts for a task's replicas.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum EnergyPolicy {
    /// The host in the task's row
    Pinned,
    /// The hosts in turn
    RoundRobin,
    /// Probe all, and take those that finish their work with the least energy
    Rpclb,
    /// The same, and the first replica to finish stops the others
    Irpclb,
    /// The same, with staggered starts
    Eirpclb,
    /// Probe nobody, and judge hosts by their last answers
    Rdtb,
    /// The same as the paper has it, which can shun a host for ever
    RdtbLiteral,
    /// Run one replica, and start backups only when the deadline can wait no longer
    Hedged,
}

impl From<EnergyPolicy> for Rule {
    fn from(policy: EnergyPolicy) -> Self {
        match policy {
            EnergyPolicy::Pinned => Self::Pinned,
            EnergyPolicy::RoundRobin => Self::RoundRobin,
            EnergyPolicy::Rpclb => Self::Rpclb,
            EnergyPolicy::Irpclb => Self::Irpclb,
            EnergyPolicy::Eirpclb => Self::Eirpclb,
            EnergyPolicy::Rdtb => Self::Rdtb,
            EnergyPolicy::RdtbLiteral => Self::RdtbLiteral,
            EnergyPolicy::Hedged => Self::Hedged,
        }
    }
}

impl Study for Energy {
    const TABLES: &[TableInfo] = &[
        TableInfo {
            name: "summary",
            about: "Energy, response times, misses and messages of each policy",
        },
        TableInfo { name: "tasks", about: "Each task's answer, in the first trial" },
        TableInfo { name: "hosts", about: "Each host's energy and work, in the first trial" },
        TableInfo {
            name: "timeline",
            about: "The cluster's mean draw in up to 128 intervals, in the first trial",
        },
        TableInfo { name: "trials", about: "The summary of each trial" },
        TableInfo {
            name: "bound",
            about: "Energy above idle beside the least that deadlines and replicas allow",
        },
    ];
    const HEADLINES: &[&str] =
        &["energy_j", "active_energy_j", "mean_response_s", "missed_deadlines"];

    type Outcome = EnergyOutcome;

    fn run(&self, context: &Context) -> Result<EnergyOutcome, Error> {
        let (peers, load, sleep) =
            (self.peers.is_some(), self.load.is_some(), self.sleep_after.is_some());
        check_ranges(&[
            (
                "hosts",
                self.hosts.is_some() != peers,
                "either `hosts`, a file, or a number of random `peers`",
            ),
            (
                "tasks",
                self.tasks.is_some() != load,
                "either `tasks`, a file, or a `load` of random ones",
            ),
            ("trials", self.trials.is_none_or(|n| (1..=100_000).contains(&n)), "1 to 100,000"),
            ("clients", self.clients != Some(0), "at least 1"),
        ])?;
        check_relevance(&[
            ("curves", self.curves.is_some(), !peers, "`hosts`"),
            ("cores", self.cores.is_some(), peers, "`peers`"),
            ("speed", self.speed.is_some(), peers, "`peers`"),
            ("idle", self.idle.is_some(), peers, "`peers`"),
            ("extra", self.extra.is_some(), peers, "`peers`"),
            ("count", self.count.is_some(), load, "`load`"),
            ("work", self.work.is_some(), load, "`load`"),
            ("trials", self.trials > Some(1), peers || load, "`peers` or `load`"),
            ("detection", self.detection.is_some(), !self.crash.is_empty(), "a `crash`"),
            ("sleep-power", self.sleep_power.is_some(), sleep, "`sleep-after`"),
            ("wake-time", self.wake_time.is_some(), sleep, "`sleep-after`"),
            ("wake-energy", self.wake_energy.is_some(), sleep, "`sleep-after`"),
        ])?;
        outcome::simulate(self, context)
    }

    fn table(&self, outcome: &EnergyOutcome, name: &str) -> Result<Table, Error> {
        tables::by_name(self, outcome, name)
    }

    fn title(&self) -> String {
        "What the tasks cost in energy".to_owned()
    }

    fn report(&self, outcome: &EnergyOutcome) -> Vec<Block> {
        report::blocks(self, outcome)
    }

    fn effort(&self) -> f64 {
        let tasks =
            self.tasks.as_deref().map_or(self.count.unwrap_or(1000) as f64, input::lines_about);
        let hosts =
            self.hosts.as_deref().map_or(self.peers.unwrap_or(10) as f64, input::lines_about);
        let replicas = self.replicas.iter().map(|&it| it as f64).sum::<f64>().max(1.0);
        tasks
            * hosts.sqrt()
            * replicas
            * self.policy.len().max(1) as f64
            * self.trials.unwrap_or(1) as f64
    }

    fn is_default_table(&self, name: &str) -> bool {
        name != "bound" && (name != "trials" || self.trials > Some(1))
    }

    fn files(&mut self) -> Vec<&mut PathBuf> {
        [&mut self.hosts, &mut self.curves, &mut self.tasks, &mut self.price, &mut self.carbon]
            .into_iter()
            .flatten()
            .collect()
    }
}
