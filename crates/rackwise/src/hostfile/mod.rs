//! Lists of hosts, as users give them and as launchers take them.

mod read;
mod write;

use rackwise_topology::{Network, NodeId};

pub(crate) use self::read::{Mention, mentions, read};
pub(crate) use self::write::{HOW_TO_LAUNCH, launcher_files, nameless};

/// The name under which a launcher knows a host: that of its server, if it has one.
pub(crate) fn machine(network: &Network, host: NodeId) -> &str {
    network.server(host).unwrap_or(network.name(host))
}
