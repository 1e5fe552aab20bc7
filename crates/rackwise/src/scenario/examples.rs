//! The scenarios that `rackwise example` prints.

/// The built-in scenarios, by name. The first line of each is a comment that says what it asks.
pub const EXAMPLES: &[(&str, &str)] = &[
    ("job", include_str!("../../scenarios/job.toml")),
    ("sweep", include_str!("../../scenarios/sweep.toml")),
    ("topology", include_str!("../../scenarios/topology.toml")),
    ("decay", include_str!("../../scenarios/decay.toml")),
    ("cascade", include_str!("../../scenarios/cascade.toml")),
    ("election", include_str!("../../scenarios/election.toml")),
    ("delay", include_str!("../../scenarios/delay.toml")),
    ("flows", include_str!("../../scenarios/flows.toml")),
    ("energy", include_str!("../../scenarios/energy.toml")),
    ("fit", include_str!("../../scenarios/fit.toml")),
    ("allocate", include_str!("../../scenarios/allocate.toml")),
    ("orphans", include_str!("../../scenarios/orphans.toml")),
    ("partition", include_str!("../../scenarios/partition.toml")),
    ("place", include_str!("../../scenarios/place.toml")),
];
