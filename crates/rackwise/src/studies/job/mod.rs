//! How long a job takes on a network, where its ranks should go, which failure hurts most, and what it costs.

mod energy;
mod failures;
mod outcome;
mod placement;
mod report;
mod seating;
mod stage;
mod tables;
mod work;

use std::path::PathBuf;

use rackwise_core::{Bandwidth, Bytes, Number, Seconds, Share, Watts};
use serde::{Deserialize, Serialize};

pub use self::failures::{Failure, Risk};
pub use self::outcome::{JobOutcome, Timing};
use super::flows::FlowRouting;
use crate::report::Block;
use crate::study::{check_ranges, check_relevance, name_of};
use crate::table::Table;
use crate::{Context, Error, GraphSource, NetworkSource, Study, TableInfo, graph, hostfile};

/// Time a parallel job on a network, place its ranks, and rank the failures that would hurt it
///
/// With --out it also writes the fastest placement as a hostfile for Slurm and a rankfile for Open MPI.
///
/// Example: rackwise job rail:servers=32,rails=8 --bandwidth 400Gbit/s --collective all-reduce --size 1GiB --rails --compute 20ms --rounds 1000 --out results
#[derive(Debug, Clone, PartialEq, Default, clap::Args, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Job {
    /// A file or a generator, as for `rackwise topology`
    #[arg(required = true)]
    pub network: Option<NetworkSource>,
    /// The bandwidth of links that the network leaves unsaid, such as 100Gbit/s
    #[arg(long, value_name = "RATE")]
    pub bandwidth: Option<Bandwidth>,
    /// The latency of links that the network leaves unsaid [default: 0]
    #[arg(long, value_name = "TIME")]
    pub latency: Option<Seconds>,
    /// What each rank sends and receives inside its server [default: 450GB/s]
    #[arg(long, value_name = "RATE")]
    pub server_bandwidth: Option<Bandwidth>,
    /// How transfers find their paths [default: spread]
    #[arg(long, value_name = "RULE", ignore_case = true)]
    pub routing: Option<FlowRouting>,
    /// With ecmp, also give the spread of the time over so many seeds
    #[arg(long, value_name = "N")]
    pub seeds: Option<usize>,

    /// What the ranks do in each round [default: all-reduce]
    #[arg(long, value_name = "NAME", ignore_case = true, help_heading = "The job")]
    pub collective: Option<CollectiveName>,
    /// How they do it [default: tree for a broadcast, else ring]
    #[arg(long, value_name = "NAME", ignore_case = true, help_heading = "The job")]
    pub algorithm: Option<AlgorithmName>,
    /// Each rank's whole buffer, such as 1GiB. With a graph, what a weight of 1 stands for
    #[arg(long, help_heading = "The job")]
    pub size: Option<Bytes>,
    /// Split each ring into one for each adapter of a server, which keeps to its rail
    #[arg(long, help_heading = "The job")]
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub rails: bool,
    /// Run the collective in groups of so many ranks, all at once [default: one group]
    #[arg(long, value_name = "N", help_heading = "The job")]
    pub group: Option<usize>,
    /// How far apart the ranks of a group are [default: 1]
    #[arg(long, value_name = "N", help_heading = "The job")]
    pub spacing: Option<usize>,
    /// In place of a collective, each round's traffic: a graph, as for `rackwise partition`
    #[arg(long, num_args = 1.., help_heading = "The job")]
    #[serde(with = "crate::list", skip_serializing_if = "Vec::is_empty")]
    pub graph: Vec<GraphSource>,
    /// A further collective in each round, such as all-reduce,size=2GB,group=16,spacing=8. Repeat it for several
    #[arg(long, value_name = "COLLECTIVE", help_heading = "The job")]
    #[serde(with = "crate::list", skip_serializing_if = "Vec::is_empty")]
    pub then: Vec<String>,
    /// The computation in each round, such as 20ms [default: 0]
    #[arg(long, value_name = "TIME", help_heading = "The job")]
    pub compute: Option<Seconds>,
    /// The number of rounds [default: 1]
    #[arg(long, value_name = "N", help_heading = "The job")]
    pub rounds: Option<u64>,

    /// The number of ranks [default: as many as fit on the usual servers]
    #[arg(long, value_name = "N", help_heading = "Ranks")]
    pub ranks: Option<usize>,
    /// The ranks on each server [default: one for each adapter]
    #[arg(long, value_name = "N", help_heading = "Ranks")]
    pub ranks_per_server: Option<usize>,
    /// Use these servers or hosts, such as 'node[01-16,20]' [default: the commonest kind of server, by name]
    #[arg(long, value_name = "LIST", help_heading = "Ranks")]
    pub hosts: Option<String>,
    /// The same from a hostfile of Slurm or MPI
    #[arg(long, value_name = "FILE", help_heading = "Ranks")]
    pub hostfile: Option<PathBuf>,
    /// How the ranks go on them [default: in-order]
    #[arg(long, value_name = "HOW", ignore_case = true, help_heading = "Ranks")]
    pub placement: Option<Placement>,

    /// Another job that runs throughout on free hosts, such as all-to-all,size=1GiB,ranks=16,compute=5ms.
    /// Repeat it for several
    #[arg(long, value_name = "JOB", help_heading = "Other traffic")]
    #[serde(with = "crate::list", skip_serializing_if = "Vec::is_empty")]
    pub beside: Vec<String>,
    /// Let every host offer this share of its bandwidth to a random other, such as 20%. The stream yields
    /// on a full link, where it weighs that share of a transfer
    #[arg(long, value_name = "SHARE", help_heading = "Other traffic")]
    pub background: Option<Share>,

    /// Fail the nodes and links named in this file, one on each line, after the ranks are placed
    #[arg(long, value_name = "FILE", help_heading = "Failures")]
    pub without: Option<PathBuf>,
    /// The failures of each link in a year, such as 2%
    #[arg(long, value_name = "RATE", help_heading = "Failures")]
    pub link_failure_rate: Option<Number>,
    /// The failures of each switch in a year
    #[arg(long, value_name = "RATE", help_heading = "Failures")]
    pub switch_failure_rate: Option<Number>,

    /// What a server draws while its ranks compute, such as 10kW
    #[arg(long, value_name = "POWER", help_heading = "Energy")]
    pub busy_power: Option<Watts>,
    /// What it draws while they communicate
    #[arg(long, value_name = "POWER", help_heading = "Energy")]
    pub idle_power: Option<Watts>,
    /// In place of those, a hosts file as for `rackwise energy`, with a row for each server or one for all
    #[arg(long, value_name = "FILE", help_heading = "Energy")]
    pub power: Option<PathBuf>,
    /// The measured curves that this file names
    #[arg(long, value_name = "FILE", help_heading = "Energy")]
    pub curves: Option<PathBuf>,
}

/// A collective.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum CollectiveName {
    /// Every rank ends with the sum of all buffers
    #[default]
    AllReduce,
    /// Every rank ends with all parts of the buffer
    AllGather,
    /// Every rank ends with the sum of one part
    ReduceScatter,
    /// Every rank ends with the first one's buffer
    Broadcast,
    /// Every rank sends a different part to each other
    AllToAll,
    /// Every rank sends the whole size to each neighbour on a torus of ranks
    Halo,
    /// Every rank sends the whole size to the next
    Pipeline,
    /// All others send the whole size to the first at once
    ManyToOne,
    /// The first sends the whole size to each other in turn
    OneToMany,
    /// Every rank sends the whole size to each other in turn
    ManyToMany,
}

/// How a reduction or a broadcast is carried out.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum AlgorithmName {
    /// Parts of the buffer travel round a ring
    Ring,
    /// Whole buffers travel along a binomial tree
    Tree,
    /// Pairs at halving distances swap halving parts, and then the reverse
    HalvingDoubling,
}

/// How ranks go on the servers that they may use.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Placement {
    /// Fill one server after another
    #[default]
    InOrder,
    /// Where `rackwise place` puts them
    Placed,
    /// Keep together the ranks that would share a server, and let `place` choose their servers
    Reordered,
    /// Fill random servers, as a scheduler does that knows no topology
    Scattered,
}

const MAX_SEEDS: usize = 100_000;

impl Study for Job {
    const TABLES: &[TableInfo] = &[
        TableInfo {
            name: "summary",
            about: "The time, the slowdown against an ideal network, and the bottleneck",
        },
        TableInfo {
            name: "failures",
            about: "The time with each switch or link failed, worst first",
        },
        TableInfo { name: "placements", about: "The time under each placement, fastest first" },
        TableInfo {
            name: "links",
            about: "The links that the job uses, those that hold it back first",
        },
        TableInfo { name: "ranks", about: "Each rank's server and host" },
        TableInfo { name: "seeds", about: "The time with each seed; needs --seeds" },
    ];
    const HEADLINES: &[&str] =
        &["time_s", "slowdown", "energy_j", "expected_slowdown", "cut_off_share"];

    type Outcome = JobOutcome;

    fn run(&self, context: &Context) -> Result<JobOutcome, Error> {
        self.check(context)?;
        outcome::work_out(self, context)
    }

    fn table(&self, outcome: &JobOutcome, name: &str) -> Result<Table, Error> {
        tables::by_name(self, outcome, name)
    }

    fn title(&self) -> String {
        let what = match self.graph[..] {
            [] => name_of(&self.collective.unwrap_or_default()),
            _ => graph::label(&self.graph),
        };
        format!("{what} on {}", self.network.as_ref().map(NetworkSource::label).unwrap_or_default())
    }

    fn report(&self, outcome: &JobOutcome) -> Vec<Block> {
        report::blocks(self, outcome)
    }

    fn exports(
        &self,
        outcome: &JobOutcome,
        context: &Context,
    ) -> Result<Vec<(String, String)>, Error> {
        let fastest =
            outcome.placements.first().filter(|it| context.report && it.seconds.is_some());
        let mut files = fastest.map_or_else(Vec::new, |it| {
            hostfile::launcher_files(&outcome.network, &it.hosts, context)
        });
        // Only the run can tell whether this table is quick enough to come unasked.
        if context.report && !context.wants(&["failures"]) && outcome.failures.is_some() {
            files.push(("failures.csv".to_owned(), tables::failures(outcome, |_| true).to_csv()));
        }
        Ok(files)
    }

    fn is_default_table(&self, name: &str) -> bool {
        name != "failures" && (name != "seeds" || self.seeds.is_some())
    }

    fn files(&mut self) -> Vec<&mut PathBuf> {
        let sources = self
            .graph
            .iter_mut()
            .map(GraphSource::file)
            .chain([self.network.as_mut().and_then(NetworkSource::file)]);
        let files = [&mut self.hostfile, &mut self.without, &mut self.power, &mut self.curves];
        sources.chain(files.map(Option::as_mut)).flatten().collect()
    }

    fn effort(&self) -> f64 {
        let size = self.network.as_ref().map_or(1.0, NetworkSource::size);
        let ranks = self.ranks.map_or(size, |ranks| ranks as f64);
        let is_dense =
            matches!(self.collective, Some(CollectiveName::AllToAll | CollectiveName::ManyToMany));
        (size + if is_dense { ranks * ranks } else { ranks }) * self.seeds.unwrap_or(1) as f64
    }
}

impl Job {
    fn check(&self, context: &Context) -> Result<(), Error> {
        let (collective, no_file) = (self.graph.is_empty(), self.power.is_none());
        check_relevance(&[
            ("collective", self.collective.is_some(), collective, "no `graph`"),
            ("algorithm", self.algorithm.is_some(), collective, "no `graph`"),
            ("rails", self.rails, collective, "no `graph`"),
            ("group", self.group.is_some(), collective, "no `graph`"),
            ("spacing", self.spacing.is_some(), collective, "no `graph`"),
            ("hosts", self.hosts.is_some(), self.hostfile.is_none(), "no `hostfile`"),
            (
                "seeds",
                self.seeds.is_some(),
                self.routing == Some(FlowRouting::Ecmp),
                "`routing` to ecmp",
            ),
            ("busy-power", self.busy_power.is_some(), no_file, "no `power`"),
            ("idle-power", self.idle_power.is_some(), no_file, "no `power`"),
            ("curves", self.curves.is_some(), !no_file, "`power`"),
        ])?;
        let is_count = |count: Option<usize>| {
            count.is_none_or(|it| (1..=rackwise_topology::MAX_NODES).contains(&it))
        };
        check_ranges(&[
            (
                "size",
                self.size.is_some() || !collective,
                "each rank's buffer, such as 1GiB, or a `graph`",
            ),
            ("rounds", self.rounds != Some(0), "1 or more"),
            ("compute", self.compute.is_none_or(|time| time.seconds() <= 1e18), "at most 1e18 s"),
            ("ranks", is_count(self.ranks), "1 to 4,194,304"),
            ("ranks-per-server", is_count(self.ranks_per_server), "1 to 4,194,304"),
            (
                "seeds",
                self.seeds.map_or(!context.wants(&["seeds"]), |it| (1..=MAX_SEEDS).contains(&it)),
                "1 to 100,000, and set `routing` to ecmp",
            ),
            (
                "busy-power",
                self.busy_power.is_some() || self.idle_power.is_none(),
                "what a server draws while it computes",
            ),
            (
                "idle-power",
                self.idle_power.is_some() == self.busy_power.is_some()
                    && self.idle_power <= self.busy_power,
                "what a server draws while it communicates, up to `busy-power`",
            ),
        ])
    }

    fn routing(&self) -> FlowRouting {
        self.routing.unwrap_or(FlowRouting::Spread)
    }

    /// NVLink 4 gives each GPU of a DGX H100 this in each direction.
    fn server_bytes_per_second(&self) -> f64 {
        self.server_bandwidth.map_or(450e9, Bandwidth::bytes_per_second)
    }

    fn round_count(&self) -> f64 {
        self.rounds.unwrap_or(1) as f64
    }

    /// The seconds of computation in all rounds.
    fn computation(&self) -> f64 {
        self.round_count() * self.compute.map_or(0.0, Seconds::seconds)
    }

    /// The job's time, if the communication of a round takes so many seconds.
    fn total(&self, round: f64) -> f64 {
        self.computation() + self.round_count() * round
    }
}
