//! The study's choices, as flags and scenarios spell them.

use serde::{Deserialize, Serialize};

/// A built-in way to allocate processors.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum AllocationPolicy {
    /// Each job stays where it is submitted
    Home,
    /// A random host
    Random,
    /// The shortest queue of a few random ones
    ShortestOf,
    /// The host that would finish first, counting the transfer
    Earliest,
    /// The best assignment of about a dozen jobs
    Optimal,
    /// An overloaded host probes for one that is not
    Sender,
    /// A host that falls idle probes for an overloaded one
    Receiver,
    /// A coordinator serves the owner that has borrowed least
    UpDown,
    /// The cheapest of a few hosts' prices
    Bidding,
    /// Supervisors of supervisors, with a committee at the top
    Hierarchical,
    /// All processes of a job run in the same time slots
    Coscheduling,
    /// One queue, first come first served
    Fcfs,
    /// The same, but later jobs go ahead where that does not delay the first
    Easy,
}

impl AllocationPolicy {
    /// Whether a host runs only what the policy says, so that its own rule does not matter.
    pub(super) fn takes_whole_hosts(self) -> bool {
        matches!(
            self,
            Self::UpDown | Self::Hierarchical | Self::Coscheduling | Self::Fcfs | Self::Easy
        )
    }
}

/// How a host shares its cores.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum LocalRule {
    /// Each process runs to its end, in order of arrival
    #[default]
    InOrder,
    /// Each runs for a quantum in turn
    RoundRobin,
    /// The same among those of the highest priority
    Priority,
    /// The shortest runs to its end
    ShortestFirst,
    /// The one furthest behind its equal share runs for a quantum
    Guaranteed,
    /// All advance at once
    Sharing,
    /// The rule of Linux 2.2, which prefers a process's last core
    Goodness,
    /// The same without that preference
    GoodnessNoAffinity,
}

impl LocalRule {
    pub(super) fn takes_turns(self) -> bool {
        !matches!(self, Self::InOrder | Self::ShortestFirst | Self::Sharing)
    }
}

/// What a point of up-down stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ChargeBy {
    /// Each process
    #[default]
    Job,
    /// Each second of a processor
    Second,
}

/// Who may succeed a failed supervisor.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Successor {
    /// One of the same level, which then holds two posts
    Peer,
    /// One of the level above, which then holds two posts
    Superior,
    /// One of the level below, whose post is filled in turn
    #[default]
    Subordinate,
}
