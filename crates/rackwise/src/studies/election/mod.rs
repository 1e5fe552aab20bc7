//! How many messages an election costs, and whether it is safe and live.

mod chart;
mod outcome;
mod report;
mod tables;

use std::path::PathBuf;

use rackwise_election::{FaultShape, Id, Order, theory};
use serde::{Deserialize, Serialize};

pub use self::chart::sequence_chart;
pub use self::outcome::{Case, Conclusion, growth_exponent};
use crate::report::Block;
use crate::study::{check_ranges, check_relevance, name_of};
use crate::table::Table;
use crate::table::words::listed;
use crate::{Context, Error, Study, TableInfo};

/// Count the messages of a leader election over faulty links, and check that it is safe and live
///
/// Example: rackwise election --nodes 5,9,17,33 --protocol forwarding,ballot --adversary worst --out results
#[derive(Debug, Clone, PartialEq, Default, clap::Args, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Election {
    /// The number of nodes, all linked to each other. A list such as 5,9,17 shows the growth
    #[arg(long, value_name = "N", value_delimiter = ',', required_unless_present = "ids")]
    #[serde(with = "crate::list", skip_serializing_if = "Vec::is_empty")]
    pub nodes: Vec<usize>,
    /// Each node's id, such as 30,10,20 [default: its number, from 0]
    #[arg(long, value_delimiter = ',')]
    #[serde(with = "crate::list", skip_serializing_if = "Vec::is_empty")]
    pub ids: Vec<Id>,
    /// The protocol, or several to compare
    #[arg(long, value_delimiter = ',', required = true, ignore_case = true)]
    #[serde(with = "crate::list")]
    pub protocol: Vec<ProtocolName>,
    /// The most faulty links at each node [default: (N-1)/2, and 0 for afek-gafni and flooding]
    #[arg(long, value_name = "F")]
    pub faults: Option<usize>,
    /// Allow more than (N-1)/2 faults, under which every protocol can fail
    #[arg(long)]
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub beyond_model: bool,

    /// Who decides what wakes, what is lost and in which order the rest arrives [default: random]
    #[arg(long, ignore_case = true, help_heading = "Adversary")]
    pub adversary: Option<AdversaryName>,
    /// The runs of the random and the costliest adversary [default: 100 and 1000]
    #[arg(long, value_name = "N", help_heading = "Adversary")]
    pub trials: Option<usize>,
    /// Which links the random adversary makes faulty [default: any of these in each run]
    #[arg(long, value_name = "SHAPE", ignore_case = true, help_heading = "Adversary")]
    pub fault_shape: Option<ShapeName>,
    /// Which message the random adversary delivers next [default: any of these in each run]
    #[arg(long, ignore_case = true, help_heading = "Adversary")]
    pub schedule: Option<ScheduleName>,
    /// The states after which the exhaustive adversary gives up [default: 10000000]
    #[arg(long, value_name = "N", help_heading = "Adversary")]
    pub state_limit: Option<usize>,
    /// In place of an adversary, repeat the run in a saved trace table
    #[arg(long, value_name = "FILE", help_heading = "Adversary")]
    pub replay: Option<PathBuf>,
}

/// A built-in protocol.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ProtocolName {
    /// Kim's protocol: elects the greatest id, in a cubic number of messages
    Forwarding,
    /// Paxos with ids as ballots: at most 3.5 N(N-1) messages
    Ballot,
    /// Ballot, then the greatest id: at most 5.5 N(N-1) messages
    BallotMax,
    /// For reliable links: about N log N messages
    AfekGafni,
    /// For reliable links: everyone tells everyone
    Flooding,
    /// Broken on purpose: forwarding without its forwards
    NoForwarding,
    /// Broken on purpose: forwarding that tells only the last suppressor
    SuppressorOnly,
}

/// A built-in adversary.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum AdversaryName {
    /// The one run that Kim's paper calls the worst case
    Worst,
    /// Random wake-ups, faults and schedules
    #[default]
    Random,
    /// A search for the run with the most messages
    Costliest,
    /// Every possible run, for up to about 5 nodes
    Exhaustive,
}

/// A pattern of faulty links.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ShapeName {
    /// No link
    None,
    /// Those among the F+1 greatest ids
    Clique,
    /// Those between two groups of F nodes
    Split,
    /// F links of the greatest id
    Star,
    /// Random links all over the network
    Scattered,
}

/// An order of delivery.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ScheduleName {
    /// Any message in flight, with equal chance
    Uniform,
    /// The oldest
    OldestFirst,
    /// The newest
    NewestFirst,
    /// That of the least id
    GreatestLast,
    /// Each node is slow or fast at random
    Uneven,
}

const MAX_TRIALS: usize = 10_000_000;
const MAX_STATES: usize = 1_000_000_000;
/// A trace of more nodes than this is too long to be written unasked.
const MOST_TRACED_NODES: usize = 17;

impl Study for Election {
    const TABLES: &[TableInfo] = &[
        TableInfo {
            name: "summary",
            about: "Violations and costs, for each protocol and number of nodes",
        },
        TableInfo {
            name: "trace",
            about: "The events of the notable run: one that fails, or else the costliest",
        },
        TableInfo { name: "kinds", about: "Its messages by kind" },
        TableInfo { name: "tree", about: "Each node's parent in the tree that it builds" },
        TableInfo {
            name: "growth",
            about: "The exponent with which messages grow; needs several --nodes",
        },
        TableInfo {
            name: "theory",
            about: "Closed forms and known bounds at each number of nodes",
        },
    ];
    const HEADLINES: &[&str] = &["messages_max", "messages_mean", "violations"];

    type Outcome = Vec<Case>;

    fn run(&self, context: &Context) -> Result<Self::Outcome, Error> {
        self.check(context)?;
        outcome::run_all(self, context)
    }

    fn table(&self, outcome: &Self::Outcome, name: &str) -> Result<Table, Error> {
        tables::by_name(self, outcome, name)
    }

    fn title(&self) -> String {
        format!("Election by {}", listed(&self.protocol.iter().map(name_of).collect::<Vec<_>>()))
    }

    fn report(&self, outcome: &Self::Outcome) -> Vec<Block> {
        report::blocks(self, outcome)
    }

    fn effort(&self) -> f64 {
        let nodes = self.nodes.iter().copied().chain([self.ids.len()]).map(|nodes| nodes as f64);
        let one = |nodes: f64| {
            if self.adversary == Some(AdversaryName::Exhaustive) {
                nodes.powf(2.0 * nodes)
            } else {
                nodes * nodes
            }
        };
        nodes.map(one).sum::<f64>() * self.protocol.len() as f64 * self.trials.unwrap_or(1) as f64
    }

    fn is_default_table(&self, name: &str) -> bool {
        match name {
            "trace" => self.sizes().iter().all(|&nodes| nodes <= MOST_TRACED_NODES),
            "growth" => self.sizes().len() > 1,
            _ => true,
        }
    }

    fn files(&mut self) -> Vec<&mut PathBuf> {
        self.replay.iter_mut().collect()
    }
}

impl Election {
    fn check(&self, context: &Context) -> Result<(), Error> {
        let is =
            |adversary| self.replay.is_none() && self.adversary.unwrap_or_default() == adversary;
        if self.trials.is_some() && !is(AdversaryName::Random) && !is(AdversaryName::Costliest) {
            context.observer.note("`trials` has no effect here, as nothing is left to chance.");
        }
        if context.wants(&["growth"]) && self.sizes().len() < 2 {
            return Err(Error::setting(
                "table",
                "one size shows no growth",
                "give several `nodes`, such as 9,17,33",
            ));
        }
        check_relevance(&[
            ("beyond-model", self.beyond_model, self.faults.is_some(), "`faults`"),
            ("adversary", self.adversary.is_some(), self.replay.is_none(), "no `replay`"),
            (
                "fault-shape",
                self.fault_shape.is_some(),
                is(AdversaryName::Random),
                "`adversary` to random",
            ),
            (
                "schedule",
                self.schedule.is_some(),
                is(AdversaryName::Random),
                "`adversary` to random",
            ),
            (
                "state-limit",
                self.state_limit.is_some(),
                is(AdversaryName::Exhaustive),
                "`adversary` to exhaustive",
            ),
        ])?;
        check_ranges(&[
            ("nodes", !self.sizes().is_empty(), "a number of nodes, such as 9"),
            (
                "nodes",
                self.ids.is_empty() || self.sizes() == [self.ids.len()],
                "as many nodes as there are ids",
            ),
            ("protocol", !self.protocol.is_empty(), "a protocol, such as ballot"),
            (
                "trials",
                self.trials.is_none_or(|trials| (1..=MAX_TRIALS).contains(&trials)),
                "1 to 10,000,000",
            ),
            (
                "state-limit",
                self.state_limit.is_none_or(|limit| (1..=MAX_STATES).contains(&limit)),
                "1 to 1,000,000,000",
            ),
        ])
    }

    /// The numbers of nodes to study.
    fn sizes(&self) -> Vec<usize> {
        if self.nodes.is_empty() && !self.ids.is_empty() {
            vec![self.ids.len()]
        } else {
            self.nodes.clone()
        }
    }

    fn fault_shape(&self) -> Option<FaultShape> {
        Some(match self.fault_shape? {
            ShapeName::None => FaultShape::None,
            ShapeName::Clique => FaultShape::Clique,
            ShapeName::Split => FaultShape::Split,
            ShapeName::Star => FaultShape::Star,
            ShapeName::Scattered => FaultShape::Scattered,
        })
    }

    fn order(&self) -> Option<Order> {
        Some(match self.schedule? {
            ScheduleName::Uniform => Order::Uniform,
            ScheduleName::OldestFirst => Order::OldestFirst,
            ScheduleName::NewestFirst => Order::NewestFirst,
            ScheduleName::GreatestLast => Order::GreatestLast,
            ScheduleName::Uneven => Order::Uneven,
        })
    }
}

impl ProtocolName {
    /// The name that flags and tables use.
    pub fn name(self) -> String {
        name_of(&self)
    }

    /// The most messages that the protocol can send among `nodes` nodes.
    pub fn bound(self, nodes: usize) -> u64 {
        let bound = match self {
            Self::Forwarding | Self::NoForwarding | Self::SuppressorOnly => {
                theory::forwarding_bound
            }
            Self::Ballot => theory::ballot_bound,
            Self::BallotMax => theory::ballot_max_bound,
            Self::AfekGafni => theory::afek_gafni_bound,
            Self::Flooding => theory::broadcasts,
        };
        bound(nodes as u64)
    }

    fn needs_reliable_links(self) -> bool {
        matches!(self, Self::AfekGafni | Self::Flooding)
    }
}
