//! How far apart hosts are, who carries the traffic, and how that changes as parts fail.

mod diagnosis;
mod health;
mod outcome;
mod picture;
mod plots;
mod portrait;
mod report;
mod tables;

use std::path::PathBuf;

use rackwise_core::{Bandwidth, Seconds, Share};
use rackwise_topology::routing::{LookAhead, Rule};
use rackwise_topology::{Element, write};
use serde::{Deserialize, Serialize};

pub use self::health::{Design, Health, WeakSpot, Weakness};
pub use self::outcome::{Figure, Measured, NetworkOutcome, Snapshot};
pub use self::plots::{decay_plot, load_distribution_plot};
use crate::report::Block;
use crate::study::{check_ranges, check_relevance, name_of};
use crate::table::Table;
use crate::{Context, Error, NetworkSource, Study, TableInfo};

/// Measure a network's distances and loads, intact or as parts fail
///
/// Example: rackwise topology ibt:64x64,bypass=4+16 --routing greedy --failed 0,10%,20% --out results
#[derive(Debug, Clone, PartialEq, Default, clap::Args, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Topology {
    /// A file: an edge list, ibnetdiscover's output, Slurm's topology.conf, GraphML, GML or a SimGrid
    /// cluster. Or a generator: torus:16x16x16, mesh:32x32, ibt:128x128,bypass=8+32,
    /// small-world:128x128,p=1,alpha=2, star:1024, fat-tree:16, leaf-spine:leaves=16,hosts=32,oversubscription=2,
    /// rail:servers=128,rails=8, dragonfly:p=4,a=8,h=4, hyperx:8x8,hosts=4, hypercube:10, slim-fly:q=5,hosts=1
    /// or jellyfish:switches=100,degree=8,hosts=4. Give several to compare them
    #[arg(required = true)]
    #[serde(with = "crate::list")]
    pub network: Vec<NetworkSource>,
    /// The bandwidth of links that the network leaves unsaid, such as 100Gbit/s
    #[arg(long, value_name = "RATE")]
    pub bandwidth: Option<Bandwidth>,
    /// The latency of links that the network leaves unsaid, such as 2us
    #[arg(long, value_name = "TIME")]
    pub latency: Option<Seconds>,
    /// Print the network in this format in place of a table. With --out, write each as a file
    #[arg(long, value_name = "FORMAT", value_delimiter = ',', ignore_case = true)]
    #[serde(with = "crate::list", skip_serializing_if = "Vec::is_empty")]
    pub export: Vec<Export>,

    /// Send a message from every host to every other by this rule, and count the loads
    #[arg(long, value_name = "RULE", ignore_case = true, help_heading = "Routing")]
    pub routing: Option<RoutingRule>,
    /// How many links ahead a greedy rule sees, 1 or 2 [default: 2]
    #[arg(long, value_name = "LEVELS", help_heading = "Routing")]
    pub look_ahead: Option<u8>,
    /// Hops after which greedy-no-return loses a message [default: twice the lattice's diameter]
    #[arg(long, value_name = "HOPS", help_heading = "Routing")]
    pub hop_limit: Option<u32>,
    /// Route only this many random pairs. That overstates the greatest load [default: all pairs]
    #[arg(long, value_name = "N", help_heading = "Routing")]
    pub pairs: Option<u64>,

    /// Remove the nodes and links named in this file, one on each line
    #[arg(long, value_name = "FILE", help_heading = "Failures")]
    pub without: Option<PathBuf>,
    /// The share of parts that fail, such as 5%. A list such as 0,5%,10% makes a sweep
    #[arg(long, value_name = "SHARES", value_delimiter = ',', help_heading = "Failures")]
    #[serde(with = "crate::list", skip_serializing_if = "Vec::is_empty")]
    pub failed: Vec<Share>,
    /// The kind of part that fails [default: nodes]
    #[arg(long, ignore_case = true, help_heading = "Failures")]
    pub parts: Option<Parts>,
    /// Which of them fail [default: random]
    #[arg(long, ignore_case = true, help_heading = "Failures")]
    pub pick: Option<Picking>,
    /// Random trials at each share [default: 10 in a sweep, else 1]
    #[arg(long, value_name = "N", help_heading = "Failures")]
    pub trials: Option<usize>,
    /// Let overloads cascade: a node fails above FACTOR times the greatest load of the first
    /// network when intact
    #[arg(long, value_name = "FACTOR", help_heading = "Failures")]
    pub cascade: Option<f64>,
    /// Stop a cascade after this many rounds, and mark it unfinished [default: no limit]
    #[arg(long, value_name = "N", help_heading = "Failures")]
    pub cascade_rounds: Option<usize>,
}

/// A format that a network can be written in.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Export {
    /// An edge list, network.edges
    Edges,
    /// network.graphml, which reads back as the same network
    Graphml,
    /// network.dot, for Graphviz
    Dot,
    /// topology.conf, for Slurm's tree plugin
    Slurm,
}

/// A built-in routing rule.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum RoutingRule {
    /// Split each message evenly over all shortest paths
    Shortest,
    /// Steer by lattice coordinates, and detour round dead ends
    Greedy,
    /// Steer by lattice coordinates, never straight back, up to a hop limit
    GreedyNoReturn,
}

/// The kind of part that fails.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Parts {
    /// Hosts and switches alike
    #[default]
    Nodes,
    /// Switches only
    Switches,
    /// Links only
    Links,
}

/// Which parts fail.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Picking {
    /// Others in each trial
    #[default]
    Random,
    /// Those with the greatest load before any fails, under the routing or else shortest paths
    Busiest,
}

const MAX_TRIALS: usize = 1_000_000;
const MAX_HOP_LIMIT: u32 = 10_000_000;

impl Study for Topology {
    const TABLES: &[TableInfo] = &[
        TableInfo {
            name: "summary",
            about: "Counts, distances and loads, for each network and failed share",
        },
        TableInfo {
            name: "critical",
            about: "Weak spots: parts that cut hosts off, lack uplinks, are slow or are busiest",
        },
        TableInfo {
            name: "design",
            about: "Cost, oversubscription, path diversity, throughput and a bound on the bisection",
        },
        TableInfo { name: "trials", about: "The same for each trial" },
        TableInfo { name: "distances", about: "The number of host pairs at each distance" },
        TableInfo {
            name: "loads",
            about: "The number of nodes in each range of load; needs --routing",
        },
        TableInfo { name: "nodes", about: "Each node's name, role, server, degree and load" },
        TableInfo { name: "links", about: "Each link's name, ends, bandwidth, latency and load" },
    ];
    const HEADLINES: &[&str] = &["lost_share", "max_load", "mean_distance", "unreachable_pairs"];

    type Outcome = Vec<NetworkOutcome>;

    fn run(&self, context: &Context) -> Result<Self::Outcome, Error> {
        self.check(context)?;
        outcome::measure_all(self, context)
    }

    fn table(&self, outcome: &Self::Outcome, name: &str) -> Result<Table, Error> {
        tables::by_name(self, outcome, name)
    }

    fn title(&self) -> String {
        match &self.network[..] {
            [one] => format!("Topology of {}", one.label()),
            many => format!("{} networks compared", many.len()),
        }
    }

    fn report(&self, outcome: &Self::Outcome) -> Vec<Block> {
        report::blocks(self, outcome)
    }

    fn exports(
        &self,
        outcomes: &Self::Outcome,
        context: &Context,
    ) -> Result<Vec<(String, String)>, Error> {
        let networks = outcomes
            .iter()
            .flat_map(NetworkOutcome::snapshots)
            .map(|(_, snapshot)| &snapshot.network);
        let file = |(format, network): (&Export, _)| {
            let (name, writing) = match format {
                Export::Edges => ("network.edges", write::edge_list(network)),
                Export::Graphml => ("network.graphml", write::graphml(network)),
                Export::Dot => ("network.dot", write::dot(network)),
                Export::Slurm => (
                    "topology.conf",
                    write::slurm_topology(network)
                        .map_err(|error| Error::from_model("export", error))?,
                ),
            };
            writing.notes.iter().for_each(|note| context.observer.note(note));
            Ok((name.to_owned(), writing.text))
        };
        networks
            .flat_map(|network| self.export.iter().map(move |format| (format, network)))
            .map(file)
            .collect()
    }

    fn effort(&self) -> f64 {
        let nodes = self.network.iter().map(|network| network.size().powi(2)).sum::<f64>();
        let passes = if self.cascade.is_some() {
            200.0
        } else if self.routing.is_some() {
            20.0
        } else {
            1.0
        };
        nodes * passes * (self.failed.len().max(1) * self.trial_count().min(MAX_TRIALS)) as f64
    }

    fn is_default_table(&self, name: &str) -> bool {
        match name {
            "trials" => self.trial_count() > 1,
            "loads" => self.routing.is_some(),
            // A sweep would repeat the whole network at every share.
            "nodes" | "links" | "critical" => self.failed.len() <= 1,
            "design" => self.failed.len() <= 1 || self.network.len() > 1,
            _ => true,
        }
    }

    fn files(&mut self) -> Vec<&mut PathBuf> {
        self.network.iter_mut().filter_map(NetworkSource::file).chain(&mut self.without).collect()
    }
}

impl Topology {
    /// Refuses settings that are out of range, or that would silently have no effect.
    fn check(&self, context: &Context) -> Result<(), Error> {
        let (routed, failing) = (self.routing.is_some(), !self.failed.is_empty());
        let greedy = routed && self.routing != Some(RoutingRule::Shortest);
        let limited = self.routing == Some(RoutingRule::GreedyNoReturn);
        let random = failing && self.pick != Some(Picking::Busiest);
        check_relevance(&[
            (
                "look-ahead",
                self.look_ahead.is_some(),
                greedy,
                "`routing` to greedy or greedy-no-return",
            ),
            ("hop-limit", self.hop_limit.is_some(), limited, "`routing` to greedy-no-return"),
            ("pairs", self.pairs.is_some(), routed, "`routing`"),
            ("cascade", self.cascade.is_some(), routed, "`routing`"),
            ("cascade-rounds", self.cascade_rounds.is_some(), self.cascade.is_some(), "`cascade`"),
            ("parts", self.parts.is_some(), failing, "`failed` to a share such as 5%"),
            ("pick", self.pick.is_some(), failing, "`failed` to a share such as 5%"),
            (
                "trials",
                self.trials.is_some(),
                random,
                "`failed` to a share such as 5%, picked at random",
            ),
        ])?;
        let all_trials = self.trial_count().saturating_mul(self.failed.len() * self.network.len());
        check_ranges(&[
            ("network", !self.network.is_empty(), "a file, or a generator such as torus:8x8"),
            (
                "look-ahead",
                self.look_ahead.is_none_or(|levels| (1..=2).contains(&levels)),
                "1 or 2",
            ),
            (
                "hop-limit",
                self.hop_limit.is_none_or(|hops| (1..=MAX_HOP_LIMIT).contains(&hops)),
                "1 to 10,000,000",
            ),
            (
                "failed",
                self.failed.is_sorted_by(|a, b| a < b),
                "shares that rise, each with its % sign: a bare 1 is 100%",
            ),
            (
                "export",
                self.export.is_empty() || (self.network.len() == 1 && self.failed.len() <= 1),
                "it one network, and at most one failed share",
            ),
            ("pairs", self.pairs != Some(0), "1 or more"),
            ("cascade-rounds", self.cascade_rounds != Some(0), "1 or more"),
            (
                "trials",
                self.trials != Some(0) && all_trials <= MAX_TRIALS,
                "at least 1, and at most 1,000,000 over all shares and networks",
            ),
            (
                "cascade",
                self.cascade.is_none_or(|factor| factor > 0.0 && factor.is_finite()),
                "a positive factor, such as 3",
            ),
        ])?;
        if context.wants(&["loads"]) && !routed {
            return Err(Error::setting(
                "table",
                "without routing there are no loads",
                "set `routing`, for example to shortest",
            ));
        }
        Ok(())
    }

    fn rule(&self) -> Option<Rule> {
        let levels = if self.look_ahead == Some(1) { LookAhead::One } else { LookAhead::Two };
        Some(match self.routing? {
            RoutingRule::Shortest => Rule::Shortest,
            RoutingRule::Greedy => Rule::Greedy(levels),
            RoutingRule::GreedyNoReturn => Rule::GreedyNoReturn(levels, self.hop_limit),
        })
    }

    fn element(&self) -> Element {
        match self.parts.unwrap_or_default() {
            Parts::Nodes => Element::Nodes,
            Parts::Switches => Element::Switches,
            Parts::Links => Element::Links,
        }
    }

    fn trial_count(&self) -> usize {
        let sweeping = self.failed.len() > 1 && self.pick != Some(Picking::Busiest);
        self.trials.unwrap_or(if sweeping { 10 } else { 1 })
    }

    /// What fails, as a plural noun.
    fn parts_name(&self) -> String {
        name_of(&self.parts.unwrap_or_default())
    }
}
