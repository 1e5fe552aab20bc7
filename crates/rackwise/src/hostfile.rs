//! Lists of hosts, as users give them and as launchers take them.

use std::fmt::Write;
use std::path::Path;

use foldhash::{HashMap, HashSet};
use rackwise_core::sheet::lines;
use rackwise_core::{ParseError, closest};
use rackwise_topology::{Network, NodeId};

use crate::Error;
use crate::input::parse_file;

/// The name under which a launcher knows a host: that of its server, if it has one.
fn machine(network: &Network, host: NodeId) -> &str {
    network.server(host).unwrap_or(network.name(host))
}

/// The hosts that a file names, one on each line, in order and once each. A server stands for all its
/// adapters. As in `mpirun`'s hostfile, what follows the name is ignored.
pub(crate) fn read(network: &Network, file: &Path) -> Result<Vec<NodeId>, Error> {
    let mut by_name: HashMap<&str, Vec<NodeId>> = HashMap::default();
    for host in network.hosts() {
        [network.name(host)]
            .into_iter()
            .chain(network.server(host))
            .for_each(|name| by_name.entry(name).or_default().push(host));
    }
    parse_file(file, |text| {
        let (mut hosts, mut seen) = (Vec::new(), HashSet::default());
        for name in lines(text)
            .filter_map(|line| line.split_whitespace().next())
            .filter(|name| !name.starts_with('#'))
        {
            let named = by_name.get(name).ok_or_else(|| {
                let names =
                    network.hosts().flat_map(|host| [network.name(host), machine(network, host)]);
                let remedy = closest(name, names).map_or_else(
                    || "name one host or server on each line".to_owned(),
                    |it| format!("the closest is `{it}`"),
                );
                ParseError::at(
                    text,
                    name,
                    format!("the network has no working host `{name}`"),
                    remedy,
                )
            })?;
            hosts.extend(named.iter().filter(|&&host| seen.insert(host)));
        }
        Ok(hosts)
    })
}

/// Each rank's machine as Slurm's `SLURM_HOSTFILE`, and as Open MPI's rankfile.
pub(crate) fn launcher_files(
    network: &Network,
    hosts_by_rank: impl Iterator<Item = NodeId>,
) -> Vec<(String, String)> {
    let (mut hostfile, mut rankfile, mut slots) =
        (String::new(), String::new(), HashMap::<&str, usize>::default());
    for (rank, name) in hosts_by_rank.map(|host| machine(network, host)).enumerate() {
        let slot = slots.entry(name).or_default();
        // Writing to a string cannot fail.
        let _ =
            (writeln!(hostfile, "{name}"), writeln!(rankfile, "rank {rank}={name} slot={slot}"));
        *slot += 1;
    }
    vec![("hostfile".to_owned(), hostfile), ("rankfile".to_owned(), rankfile)]
}
