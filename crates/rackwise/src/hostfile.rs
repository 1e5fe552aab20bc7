//! Lists of hosts, as users give them and as launchers take them.

use std::fmt::Write;
use std::path::Path;

use foldhash::{HashMap, HashSet};
use rackwise_core::sheet::lines;
use rackwise_core::{ParseError, closest};
use rackwise_topology::{MAX_NODES, Network, NodeId, hostlist};

use crate::input::parse_file;
use crate::table::words::counted;
use crate::{Context, Error};

/// The name under which a launcher knows a host: that of its server, if it has one.
pub(crate) fn machine(network: &Network, host: NodeId) -> &str {
    network.server(host).unwrap_or(network.name(host))
}

/// One name in a hostfile.
pub(crate) struct Mention {
    /// The host, or all adapters of the server.
    pub(crate) hosts: Vec<NodeId>,
    /// The ranks that it is said to take.
    pub(crate) ranks: Option<usize>,
}

/// The names in a hostfile, in order. A line holds a name or a list such as `node[01-16]`, and may give
/// ranks as Open MPI does (`slots=4`), as Slurm does (`node*4`) or as MPICH does (`node:4`).
pub(crate) fn mentions(network: &Network, text: &str) -> Result<Vec<Mention>, ParseError> {
    let mut by_name: HashMap<&str, Vec<NodeId>> = HashMap::default();
    for host in network.hosts() {
        let server = network.server(host).filter(|&server| server != network.name(host));
        [network.name(host)]
            .into_iter()
            .chain(server)
            .for_each(|name| by_name.entry(name).or_default().push(host));
    }
    let (mut mentions, mut all_ranks) = (Vec::new(), 0usize);
    for line in lines(text) {
        let mut words = line.split_whitespace().take_while(|word| !word.starts_with('#'));
        let Some(first) = words.next() else { continue };
        let count = |word: &str| {
            let fault = || {
                ParseError::at(
                    text,
                    word,
                    format!("`{word}` is no number of ranks"),
                    "give 1 or more",
                )
            };
            word.parse().ok().filter(|&ranks: &usize| ranks > 0).ok_or_else(fault)
        };
        let is_name = by_name.contains_key(first);
        let (list, mut ranks) = match first.rsplit_once(['*', ':']).filter(|_| !is_name) {
            Some((list, ranks)) if ranks.bytes().all(|it| it.is_ascii_digit()) => {
                (list, Some(count(ranks)?))
            }
            _ => (first, None),
        };
        for word in words {
            match word.split_once('=') {
                Some((key, slots)) if key.eq_ignore_ascii_case("slots") => {
                    ranks = Some(count(slots)?)
                }
                Some(_) => {}
                None => {
                    return Err(ParseError::at(
                        text,
                        word,
                        "this follows a host's name",
                        "put each host on its own line, with its ranks like slots=4",
                    ));
                }
            }
        }
        let names = if by_name.contains_key(list) {
            Ok(vec![list.to_owned()])
        } else {
            hostlist::expand(list)
        };
        for name in names.map_err(|error| ParseError::caused_by(text, list, error))? {
            let hosts = by_name.get(&*name).ok_or_else(|| {
                let names =
                    network.hosts().flat_map(|host| [network.name(host), machine(network, host)]);
                let remedy = closest(&name, names).map_or_else(
                    || {
                        "name hosts or servers as the `nodes` table of `rackwise topology` does"
                            .to_owned()
                    },
                    |it| format!("the closest is `{it}`"),
                );
                ParseError::at(
                    text,
                    list,
                    format!("the network has no working host `{name}`"),
                    remedy,
                )
            })?;
            all_ranks = all_ranks.saturating_add(ranks.unwrap_or(1));
            if all_ranks > MAX_NODES {
                return Err(ParseError::at(
                    text,
                    line,
                    format!("this passes the limit of {MAX_NODES} ranks"),
                    "use fewer",
                ));
            }
            mentions.push(Mention { hosts: hosts.clone(), ranks });
        }
    }
    if mentions.is_empty() {
        return Err(ParseError::in_span(text, 0..0, "no host is named", "name one on each line"));
    }
    Ok(mentions)
}

/// The hosts that a file names, in order and once each.
pub(crate) fn read(network: &Network, file: &Path) -> Result<Vec<NodeId>, Error> {
    let (mentions, mut seen) =
        (parse_file(file, |text| mentions(network, text))?, HashSet::default());
    Ok(mentions
        .into_iter()
        .flat_map(|mention| mention.hosts)
        .filter(|&host| seen.insert(host))
        .collect())
}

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
