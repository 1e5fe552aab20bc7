//! How much the owners' traffic delays a job, by formula and by simulation.

mod report;

use rackwise_traffic::read;
use std::path::PathBuf;

use rackwise_core::{Bandwidth, Bytes, Number};
use rackwise_traffic::formulas::{
    self, Availability, Efficiency, Pattern, Setup, ideal_message_rate,
};
use serde::{Deserialize, Serialize};

pub use self::report::delay_plot;
use crate::input::parse_file;
use crate::report::Block;
use crate::study::{check_ranges, check_relevance, name_of, no_such_table};
use crate::table::Table;
use crate::{Context, Error, Study, TableInfo};

/// Work out how much background traffic delays a job, by the formulas of Hu, Zhao and Deng
///
/// Example: rackwise delay many-to-one --capacity 1250 --rate 500 --background 100,200,300 --messages 1000
#[derive(Debug, Clone, PartialEq, Default, clap::Args, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[command(allow_negative_numbers = true)]
pub struct Delay {
    /// How the job's nodes communicate
    #[arg(required = true, ignore_case = true)]
    pub pattern: Option<PatternName>,
    /// A link's ideal rate, in messages a second (phi)
    #[arg(long, value_name = "F", required_unless_present = "bandwidth")]
    pub capacity: Option<Number>,
    /// In place of the capacity: a link's bandwidth, such as 100Mbit/s
    #[arg(long, value_name = "RATE")]
    pub bandwidth: Option<Bandwidth>,
    /// With a bandwidth: the mean size of a message, such as 10kB
    #[arg(long, value_name = "SIZE")]
    pub message_size: Option<Bytes>,
    /// The messages a second that the job offers (R)
    #[arg(long, value_name = "R", required = true)]
    pub rate: Option<Number>,
    /// The messages a second that each node's owner offers, one value for each node (S)
    #[arg(long, value_name = "S1,S2,..", value_delimiter = ',', required = true)]
    #[serde(with = "crate::list")]
    pub background: Vec<Number>,
    /// The messages of each transfer (M)
    #[arg(long, value_name = "M", required = true)]
    pub messages: Option<Number>,
    /// In many-to-many, the nodes that each sends to (c) [default: all others]
    #[arg(long, value_name = "C")]
    pub peers: Option<usize>,
    /// Also find the background at each node that keeps the delay ratio within this, such as 50%
    #[arg(long, value_name = "D")]
    pub max_delay: Option<Number>,

    /// The share of the network that outside traffic leaves [default: 1]
    #[arg(long, value_name = "X", help_heading = "Losses")]
    pub xi: Option<Number>,
    /// The same over time, from a file with the columns time and xi
    #[arg(long, value_name = "FILE", help_heading = "Losses")]
    pub xi_series: Option<PathBuf>,
    /// The efficiency of competing streams [default: 1]
    #[arg(long, value_name = "D", help_heading = "Losses")]
    pub delta: Option<Number>,
    /// The same for m streams as 1/(1 + A(m-1))
    #[arg(long, value_name = "A", help_heading = "Losses")]
    pub delta_slope: Option<Number>,
    /// The same as measured, from a file with the columns streams and delta
    #[arg(long, value_name = "FILE", help_heading = "Losses")]
    pub delta_table: Option<PathBuf>,
}

/// A pattern of communication.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum PatternName {
    /// All nodes send to one host at once
    ManyToOne,
    /// One host sends to each node in turn
    OneToMany,
    /// Each node sends to its peers in turn
    ManyToMany,
}

/// A delay by formula and by simulation.
#[derive(Debug, Clone)]
pub struct DelayOutcome {
    /// What was asked.
    pub setup: Setup,
    /// What the formulas give.
    pub delay: formulas::Delay,
    /// The delay ratio that the simulator gives.
    pub simulated: f64,
    /// The background that `max_delay` allows, if any.
    pub background_allowed: Option<f64>,
}

impl DelayOutcome {
    fn of(setup: Setup) -> Result<Self, rackwise_traffic::Error> {
        Ok(Self {
            delay: setup.delay()?,
            simulated: setup.simulated_ratio()?,
            background_allowed: None,
            setup,
        })
    }
}

impl Study for Delay {
    const TABLES: &[TableInfo] = &[
        TableInfo {
            name: "summary",
            about: "The times, and the delay ratio: corrected, as printed and simulated",
        },
        TableInfo { name: "nodes", about: "The same for each node's part" },
    ];
    const HEADLINES: &[&str] = &["delay_ratio", "actual_s", "background_allowed"];

    type Outcome = DelayOutcome;

    fn run(&self, context: &Context) -> Result<DelayOutcome, Error> {
        let outcome = DelayOutcome::of(self.setup(context)?)
            .map_err(|error| Error::from_model("pattern", error))?;
        let allowed =
            self.max_delay.map(|most| outcome.setup.background_allowed(most.value())).transpose();
        Ok(DelayOutcome {
            background_allowed: allowed
                .map_err(|error| Error::from_model("max-delay", error))?
                .flatten(),
            ..outcome
        })
    }

    fn table(&self, outcome: &DelayOutcome, name: &str) -> Result<Table, Error> {
        let nodes: Vec<_> =
            outcome.setup.background.iter().zip(&outcome.delay.nodes).enumerate().collect();
        Ok(match name {
            "summary" => Table::of(std::slice::from_ref(outcome))
                .column("capacity", |it| it.setup.capacity)
                .column("effective_ratio", |it| it.delay.effective_ratio)
                .column("ideal_s", |it| it.delay.ideal)
                .column("actual_s", |it| it.delay.actual)
                .column("delay_ratio", |it| it.delay.ratio())
                .column("delay_ratio_as_printed", |it| it.delay.ratio_as_printed)
                .column("delay_ratio_simulated", |it| it.simulated)
                .column_if(self.max_delay.is_some(), "background_allowed", |it| {
                    it.background_allowed
                })
                .finish(),
            "nodes" => Table::of(&nodes)
                .column("node", |(node, _)| *node)
                .column("background", |(_, (rate, _))| **rate)
                .column("ideal_s", |(_, (_, (ideal, _)))| *ideal)
                .column("actual_s", |(_, (_, (_, actual)))| *actual)
                .column("delay_ratio", |(_, (_, (ideal, actual)))| (actual - ideal) / ideal)
                .finish(),
            _ => return Err(no_such_table(Self::TABLES, name)),
        })
    }

    fn title(&self) -> String {
        format!("Delay of {} communication", self.pattern.as_ref().map(name_of).unwrap_or_default())
    }

    fn report(&self, outcome: &DelayOutcome) -> Vec<Block> {
        report::blocks(self, outcome)
    }

    fn effort(&self) -> f64 {
        self.background.len() as f64
    }

    fn is_default_table(&self, _: &str) -> bool {
        true
    }

    fn files(&mut self) -> Vec<&mut PathBuf> {
        self.xi_series.iter_mut().chain(&mut self.delta_table).collect()
    }
}

impl Delay {
    fn setup(&self, context: &Context) -> Result<Setup, Error> {
        let from_bandwidth = self
            .bandwidth
            .zip(self.message_size)
            .map(|(rate, size)| ideal_message_rate(rate.bytes_per_second(), size.bytes()));
        let capacity = self.capacity.map(Number::value).or(from_bandwidth);
        let deltas = [self.delta.is_some(), self.delta_slope.is_some(), self.delta_table.is_some()];
        check_relevance(&[
            (
                "peers",
                self.peers.is_some(),
                self.pattern == Some(PatternName::ManyToMany),
                "`pattern` to many-to-many",
            ),
            ("bandwidth", self.bandwidth.is_some(), self.capacity.is_none(), "no `capacity`"),
            ("message-size", self.message_size.is_some(), self.bandwidth.is_some(), "`bandwidth`"),
            ("xi", self.xi.is_some(), self.xi_series.is_none(), "no `xi-series`"),
        ])?;
        check_ranges(&[
            ("pattern", self.pattern.is_some(), "many-to-one, one-to-many or many-to-many"),
            ("capacity", capacity.is_some(), "a `capacity`, or a `bandwidth` and a `message-size`"),
            (
                "delta",
                deltas.iter().filter(|&&given| given).count() <= 1,
                "only one of `delta`, `delta-slope` and `delta-table`",
            ),
        ])?;
        let pattern = match self.pattern {
            Some(PatternName::ManyToMany) => {
                Pattern::ManyToMany(self.peers.unwrap_or(self.background.len().max(2) - 1))
            }
            Some(PatternName::OneToMany) => Pattern::OneToMany,
            _ => Pattern::ManyToOne,
        };
        let value = |number: Option<Number>, default| number.map_or(default, Number::value);
        let availability = match &self.xi_series {
            Some(file) => parse_file(file, context, read::availability)?,
            None => Availability::steps(vec![(0.0, value(self.xi, 1.0))])
                .map_err(|error| Error::from_model("xi", error))?,
        };
        let efficiency = match (&self.delta_table, self.delta) {
            (Some(file), _) => parse_file(file, context, read::efficiency)?,
            (_, Some(delta)) => Efficiency::constant(delta.value())
                .map_err(|error| Error::from_model("delta", error))?,
            _ => Efficiency::curve(value(self.delta_slope, 0.0))
                .map_err(|error| Error::from_model("delta-slope", error))?,
        };
        let background = self.background.iter().map(|rate| rate.value()).collect();
        let plain = Setup::new(
            pattern,
            capacity.unwrap_or(0.0),
            value(self.rate, 0.0),
            background,
            value(self.messages, 0.0),
        );
        Ok(Setup { availability, efficiency, ..plain })
    }
}
