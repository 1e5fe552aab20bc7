//! The slides' classification of policies.

/// A policy's place among the slides' six distinctions.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct Taxonomy {
    /// It knows how long jobs will run. Otherwise it is heuristic.
    pub deterministic: bool,
    /// It moves processes that have started.
    pub migratory: bool,
    /// One machine decides. Otherwise it is distributed.
    pub centralised: bool,
    /// No other choice has a lower mean response time.
    pub optimal: bool,
    /// Whether a job leaves its host depends on the load of others. Otherwise the transfer rule is local.
    pub global: bool,
    /// Who starts a transfer.
    pub initiative: Initiative,
    /// Not the slides': it starts jobs as gangs, on whole hosts.
    pub gangs: bool,
}

/// Who starts a transfer.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Initiative {
    /// The host that has the job.
    #[default]
    Sender,
    /// A host that is free.
    Receiver,
}

impl Taxonomy {
    /// That of a central queue from which free hosts get gangs.
    pub(super) const BATCH: Self = Self {
        deterministic: false,
        migratory: false,
        centralised: true,
        optimal: false,
        global: true,
        initiative: Initiative::Receiver,
        gangs: true,
    };
}
