//! What it costs to stop the descendants of a process whose host has crashed.

use rackwise_allocation::orphans::{Cleanup, Crash, Method};
use rackwise_core::Seconds;
use rackwise_core::stats::Estimate;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::report::{Axis, Block, Plot, Tone};
use crate::study::{check_ranges, no_such_table};
use crate::table::Table;
use crate::table::words::{duration, rounded};
use crate::{Context, Error, Study, TableInfo};

/// Compare family trees and allowances as ways to stop the orphans of a crashed process
///
/// Example: rackwise orphans --processes 1000 --hosts 100 --allowance 1s,10s
#[derive(Debug, Clone, PartialEq, Default, clap::Args, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Orphans {
    /// The processes of the family, each a child of a random earlier one [default: 1000]
    #[arg(long, value_name = "N")]
    pub processes: Option<usize>,
    /// The hosts that they are spread over at random [default: 100]
    #[arg(long, value_name = "N")]
    pub hosts: Option<usize>,
    /// The hosts that crash, with the root's [default: 1]
    #[arg(long, value_name = "N")]
    pub crashed: Option<usize>,
    /// How long the family had been running [default: 1h]
    #[arg(long, value_name = "TIME")]
    pub lifetime: Option<Seconds>,
    /// How long a crashed host is away [default: 60s]
    #[arg(long, value_name = "TIME")]
    pub reboot: Option<Seconds>,
    /// The time that a message takes [default: 1ms]
    #[arg(long, value_name = "TIME")]
    pub delay: Option<Seconds>,
    /// The time that a host takes to send one [default: 100us]
    #[arg(long, value_name = "TIME")]
    pub sending: Option<Seconds>,
    /// The length of an allowance, or several to compare [default: 10s]
    #[arg(long, value_name = "TIME", value_delimiter = ',')]
    #[serde(with = "crate::list", skip_serializing_if = "Vec::is_empty")]
    pub allowance: Vec<Seconds>,
    /// The number of random families [default: 20]
    #[arg(long, value_name = "N")]
    pub trials: Option<usize>,
}

/// One method's result in each trial.
#[derive(Debug, Clone)]
pub struct Cleanups {
    /// The method.
    pub method: Method,
    /// Each trial.
    pub trials: Vec<Cleanup>,
}

impl Cleanups {
    /// The mean of a figure over the trials.
    pub fn mean(&self, figure: fn(&Cleanup) -> f64) -> Option<Estimate> {
        Estimate::of(&self.trials.iter().map(figure).collect::<Vec<_>>())
    }

    fn name(&self) -> String {
        match self.method {
            Method::CentralTree => "central tree".to_owned(),
            Method::DistributedTree => "distributed tree".to_owned(),
            Method::Allowance(period) => format!("allow {}", duration(period)),
        }
    }
}

impl Study for Orphans {
    const TABLES: &[TableInfo] =
        &[TableInfo { name: "summary", about: "Each method's time, wasted work and messages" }];
    const HEADLINES: &[&str] = &["cleanup_s", "wasted_work_s", "messages"];

    type Outcome = Vec<Cleanups>;

    fn run(&self, context: &Context) -> Result<Vec<Cleanups>, Error> {
        let trials = self.trials.unwrap_or(20);
        check_ranges(&[("trials", (1..=100_000).contains(&trials), "1 to 100,000")])?;
        let seconds = |time: Option<Seconds>, default| time.map_or(default, Seconds::seconds);
        let crash = Crash {
            processes: self.processes.unwrap_or(1000),
            hosts: self.hosts.unwrap_or(100),
            crashed_hosts: self.crashed.unwrap_or(1),
            lifetime: seconds(self.lifetime, 3600.0),
            reboot: seconds(self.reboot, 60.0),
            delay: seconds(self.delay, 1e-3),
            sending: seconds(self.sending, 1e-4),
        };
        let periods = self
            .allowance
            .iter()
            .map(|period| period.seconds())
            .chain(self.allowance.is_empty().then_some(10.0));
        let run = |method| {
            let trials = (0..trials)
                .into_par_iter()
                .map(|trial| crash.clean_up(method, context.seed.child(trial as u64)));
            Ok(Cleanups {
                method,
                trials: trials
                    .collect::<Result<_, _>>()
                    .map_err(|error| Error::from_model("processes", error))?,
            })
        };
        [Method::CentralTree, Method::DistributedTree]
            .into_iter()
            .chain(periods.map(Method::Allowance))
            .map(run)
            .collect()
    }

    fn table(&self, methods: &Vec<Cleanups>, name: &str) -> Result<Table, Error> {
        if name == "summary" {
            Ok(summary(methods))
        } else {
            Err(no_such_table(Self::TABLES, name))
        }
    }

    fn title(&self) -> String {
        "Cleaning up orphans".to_owned()
    }

    fn report(&self, methods: &Vec<Cleanups>) -> Vec<Block> {
        let values = |figure| {
            methods
                .iter()
                .map(|it| (it.name(), it.mean(figure).map_or(0.0, |it| it.value)))
                .collect::<Vec<_>>()
        };
        let (waste, messages) =
            (values(|it| it.wasted_work), values(|it| (it.messages + it.upkeep_messages) as f64));
        let least = |what: &str, values: &[(String, f64)]| {
            let (name, value) = values.iter().min_by(|a, b| a.1.total_cmp(&b.1))?;
            Some(Tone::Plain.says(format!(
                "The fewest {what} are {}, with the method \"{name}\".",
                rounded(*value, 3)
            )))
        };
        vec![
            Block::Findings(
                [least("seconds of wasted work", &waste), least("messages", &messages)]
                    .into_iter()
                    .flatten()
                    .collect(),
            ),
            Block::Plots(vec![
                Plot::bars("Wasted work", "Method", Axis::new("Seconds"), waste),
                Plot::bars(
                    "Messages before and after the crash",
                    "Method",
                    Axis::new("Messages"),
                    messages,
                ),
            ]),
            Block::Table(summary(methods)),
        ]
    }

    fn effort(&self) -> f64 {
        self.processes.unwrap_or(1000) as f64 * self.trials.unwrap_or(1) as f64
    }

    fn is_default_table(&self, _name: &str) -> bool {
        true
    }

    fn files(&mut self) -> Vec<&mut std::path::PathBuf> {
        Vec::new()
    }
}

fn summary(methods: &[Cleanups]) -> Table {
    Table::of(methods)
        .column("method", Cleanups::name)
        .keys_so_far()
        .column("orphans", |it| it.mean(|it| it.orphans as f64))
        .column("cleanup_s", |it| it.mean(|it| it.time))
        .column("wasted_work_s", |it| it.mean(|it| it.wasted_work))
        .column("messages", |it| it.mean(|it| it.messages as f64))
        .column("upkeep_messages", |it| it.mean(|it| it.upkeep_messages as f64))
        .finish()
}
