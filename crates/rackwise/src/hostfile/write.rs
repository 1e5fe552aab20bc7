//! Files that start each rank on its machine.

use std::fmt::Write;

use foldhash::HashMap;
use rackwise_topology::{Network, NodeId};

use super::machine;
use crate::Context;
use crate::table::words::counted;

/// Each rank's machine as Slurm's `SLURM_HOSTFILE`, and as Open MPI's rankfile.
pub(crate) fn launcher_files(
    network: &Network,
    hosts_by_rank: &[NodeId],
    context: &Context,
) -> Vec<(String, String)> {
    let (mut hostfile, mut rankfile, mut slots) =
        (String::new(), String::new(), HashMap::<&str, usize>::default());
    for (rank, name) in hosts_by_rank.iter().map(|&host| machine(network, host)).enumerate() {
        let slot = slots.entry(name).or_default();
        // Writing to a string cannot fail.
        let _ =
            (writeln!(hostfile, "{name}"), writeln!(rankfile, "rank {rank}={name} slot={slot}"));
        *slot += 1;
    }
    nameless(network, hosts_by_rank).iter().for_each(|warning| context.observer.note(warning));
    vec![("hostfile".to_owned(), hostfile), ("rankfile".to_owned(), rankfile)]
}

/// A warning, if ranks are on adapters whose server is unknown.
pub(crate) fn nameless(network: &Network, hosts_by_rank: &[NodeId]) -> Option<String> {
    let nameless = hosts_by_rank.iter().filter(|&&host| network.server(host).is_none()).count();
    (nameless > 0 && network.hosts().any(|host| network.server(host).is_some())).then(|| {
        format!("Adapters that name no server got {}, which no launcher can start. Use fewer ranks, or list the servers in `hosts`.", counted(nameless, "rank"))
    })
}

/// How to use the [`launcher_files`].
pub(crate) const HOW_TO_LAUNCH: &str = "To use it, run `SLURM_HOSTFILE=hostfile srun --distribution=arbitrary` or `mpirun --rankfile rankfile`, with the files beside this report.";
