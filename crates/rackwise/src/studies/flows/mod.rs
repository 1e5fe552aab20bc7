//! When flows and jobs finish on a shared network, and which links hold them back.

mod outcome;
mod report;
mod tables;

use std::path::PathBuf;

use rackwise_core::{Bandwidth, Number, Seconds, Seed, Share};
use rackwise_topology::paths::PathRule;
use serde::{Deserialize, Serialize};

pub use self::outcome::{FlowsOutcome, JobResult};
use crate::report::Block;
use crate::study::{check_ranges, check_relevance};
use crate::table::Table;
use crate::{Context, Error, NetworkSource, Study, TableInfo, input};

/// Simulate flows and jobs that share a network, exactly
///
/// Example: rackwise flows fat-tree:8 --bandwidth 100Gbit/s --job all-reduce,size=1GiB,ranks=32 --load 30% --out results
#[derive(Debug, Clone, PartialEq, Default, clap::Args, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Flows {
    /// A file or a generator, as for `rackwise topology`
    #[arg(required = true)]
    pub network: Option<NetworkSource>,
    /// The bandwidth of links that the network leaves unsaid, such as 100Gbit/s
    #[arg(long, value_name = "RATE")]
    pub bandwidth: Option<Bandwidth>,
    /// The latency of links that the network leaves unsaid [default: 0]
    #[arg(long, value_name = "TIME")]
    pub latency: Option<Seconds>,
    /// Remove the nodes and links named in this file, one on each line
    #[arg(long, value_name = "FILE")]
    pub without: Option<PathBuf>,
    /// Fail, repair or slow links on the way, by a file with the columns time, link and state
    #[arg(long, value_name = "FILE")]
    pub changes: Option<PathBuf>,
    /// How flows find their paths [default: ecmp]
    #[arg(long, value_name = "RULE", ignore_case = true)]
    pub routing: Option<FlowRouting>,

    /// A file with the columns src, dst, size and start
    #[arg(long, value_name = "FILE", help_heading = "Work")]
    pub flows: Option<PathBuf>,
    /// A job such as all-reduce,size=1GiB,ranks=64,rounds=3,compute=20ms. Repeat it for several.
    /// The collectives are all-reduce, all-gather, reduce-scatter, broadcast, all-to-all, halo, pipeline,
    /// many-to-one, one-to-many and many-to-many
    #[arg(long, help_heading = "Work")]
    #[serde(with = "crate::list", skip_serializing_if = "Vec::is_empty")]
    pub job: Vec<String>,
    /// Add random flows that offer this share of the hosts' bandwidth, such as 30%
    #[arg(long, value_name = "SHARE", help_heading = "Work")]
    pub load: Option<Number>,
    /// The number of those flows [default: 10000]
    #[arg(long, value_name = "N", help_heading = "Work")]
    pub count: Option<usize>,
    /// Their sizes: 1MB, exponential:1MB or log-uniform:100kB-100MB [default: the last]
    #[arg(long, help_heading = "Work")]
    pub sizes: Option<String>,
    /// Their sizes from a file with the columns size and cumulative
    #[arg(long, value_name = "FILE", help_heading = "Work")]
    pub size_table: Option<PathBuf>,
    /// Let each host's owner stream to the next host at this rate throughout
    #[arg(long, value_name = "RATE", help_heading = "Work")]
    pub owner_traffic: Option<Bandwidth>,
    /// Let each host's owner take this share of its processor from a job
    #[arg(long, value_name = "SHARE", help_heading = "Work")]
    pub owner_work: Option<Share>,
}

/// A built-in routing of flows.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FlowRouting {
    /// Each flow is hashed onto one shortest path
    #[default]
    Ecmp,
    /// Balanced tables by target, as InfiniBand's static routing has
    Destination,
    /// Each flow is split over all shortest paths, as adaptive routing would at best
    Spread,
    /// On a lattice: along x, then y and so on
    DimensionOrder,
    /// On a lattice: steer by coordinates, and detour round dead ends
    Greedy,
}

impl FlowRouting {
    /// The rule. Only ECMP uses the seed.
    pub fn rule(self, seed: Seed) -> PathRule {
        match self {
            Self::Ecmp => PathRule::Ecmp(seed),
            Self::Destination => PathRule::Destination,
            Self::Spread => PathRule::Spread,
            Self::DimensionOrder => PathRule::DimensionOrder,
            Self::Greedy => PathRule::Greedy,
        }
    }
}

impl Study for Flows {
    const TABLES: &[TableInfo] = &[
        TableInfo { name: "summary", about: "The makespan, and the flows' times and slowdowns" },
        TableInfo { name: "flows", about: "Each flow's finish, slowdown, path and bottleneck" },
        TableInfo {
            name: "jobs",
            about: "Each job's finish, and its slowdown against running alone",
        },
        TableInfo {
            name: "links",
            about: "What each link carried, and how many flows it held back",
        },
        TableInfo { name: "timeline", about: "Each used link's mean use in up to 64 intervals" },
    ];
    const HEADLINES: &[&str] = &["makespan_s", "mean_slowdown", "p99_slowdown", "mean_time_s"];

    type Outcome = FlowsOutcome;

    fn run(&self, context: &Context) -> Result<FlowsOutcome, Error> {
        let random = self.load.is_some();
        check_relevance(&[
            ("count", self.count.is_some(), random, "`load`"),
            (
                "sizes",
                self.sizes.is_some(),
                random && self.size_table.is_none(),
                "`load`, and no `size-table`",
            ),
            ("size-table", self.size_table.is_some(), random, "`load`"),
        ])?;
        check_ranges(&[
            (
                "flows",
                self.flows.is_some() || !self.job.is_empty() || random,
                "some work: `flows`, a `job` or a `load`",
            ),
            (
                "load",
                self.load.is_none_or(|load| (1e-9..=10.0).contains(&load.value())),
                "a share such as 30%, up to 1000%",
            ),
            ("owner-work", self.owner_work != Some(Share::ALL), "less than 100%"),
        ])?;
        outcome::simulate(self, context)
    }

    fn table(&self, outcome: &FlowsOutcome, name: &str) -> Result<Table, Error> {
        tables::by_name(self, outcome, name)
    }

    fn title(&self) -> String {
        format!(
            "Traffic on {}",
            self.network.as_ref().map(NetworkSource::label).unwrap_or_default()
        )
    }

    fn report(&self, outcome: &FlowsOutcome) -> Vec<Block> {
        report::blocks(self, outcome)
    }

    fn effort(&self) -> f64 {
        let random = self
            .load
            .map_or(0.0, |load| self.count.unwrap_or(10_000) as f64 * (1.0 + 10.0 * load.value()));
        self.network.as_ref().map_or(1.0, NetworkSource::size)
            + random
            + self.flows.as_deref().map_or(0.0, input::lines_about)
    }

    fn is_default_table(&self, name: &str) -> bool {
        name != "timeline"
    }

    fn files(&mut self) -> Vec<&mut PathBuf> {
        let network = self.network.as_mut().and_then(NetworkSource::file);
        [&mut self.without, &mut self.changes, &mut self.flows, &mut self.size_table]
            .into_iter()
            .flatten()
            .chain(network)
            .collect()
    }
}
