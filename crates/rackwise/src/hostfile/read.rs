//! The hostfiles of Slurm, Open MPI and MPICH.

use std::path::Path;

use foldhash::{HashMap, HashSet};
use rackwise_core::sheet::{is_filler, lines, only_cell};
use rackwise_core::{ParseError, Reading, suggest};
use rackwise_topology::{MAX_NODES, Network, NodeId, hostlist};

use super::machine;
use crate::input::parse_file;
use crate::{Context, Error};

/// One name in a hostfile.
pub(crate) struct Mention {
    /// The host, or all adapters of the server.
    pub(crate) hosts: Vec<NodeId>,
    /// The ranks that it is said to take.
    pub(crate) ranks: Option<usize>,
}

/// The names in a hostfile, in order. A line holds a name or a list such as `node[01-16]`, and may give
/// ranks as Open MPI does (`slots=4`), as Slurm does (`node*4`) or as MPICH does (`node:4`).
pub(crate) fn mentions(text: &str, network: &Network) -> Result<Reading<Vec<Mention>>, ParseError> {
    let mut by_name: HashMap<&str, Vec<NodeId>> = HashMap::default();
    for host in network.hosts() {
        let server = network.server(host).filter(|&server| server != network.name(host));
        [network.name(host)]
            .into_iter()
            .chain(server)
            .for_each(|name| by_name.entry(name).or_default().push(host));
    }
    let (mut mentions, mut all_ranks) = (Vec::new(), 0usize);
    for line in lines(text).filter(|line| !is_filler(line)) {
        let mut words = line.split_whitespace().take_while(|word| !word.starts_with('#'));
        let Some(first) = words.next() else { continue };
        let (first, slots) = (
            if by_name.contains_key(first) { first } else { only_cell(first) },
            slots(text, words)?,
        );
        let entries = if by_name.contains_key(first) {
            vec![first]
        } else {
            hostlist::entries(first).collect()
        };
        for entry in entries {
            let (list, ranks) =
                match entry.rsplit_once(['*', ':']).filter(|_| !by_name.contains_key(entry)) {
                    Some((list, ranks)) if ranks.bytes().all(|it| it.is_ascii_digit()) => {
                        (list, Some(count(text, ranks)?))
                    }
                    _ => (entry, slots),
                };
            let names = if by_name.contains_key(list) {
                Ok(vec![list.to_owned()])
            } else {
                hostlist::expand(list)
            };
            for name in names.map_err(|error| ParseError::caused_by(text, list, error))? {
                let hosts = by_name.get(&*name).ok_or_else(|| {
                    let names = network.hosts().flat_map(|host| [network.name(host), machine(network, host)]);
                    let remedy = suggest(&name, names, "name hosts or servers as the `nodes` table of `rackwise topology` does, and start a title with #");
                    ParseError::at(text, list, format!("the network has no working host `{name}`"), remedy)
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
    }
    if mentions.is_empty() {
        return Err(ParseError::in_span(text, 0..0, "no host is named", "name one on each line"));
    }
    Ok(mentions.into())
}

/// The ranks that the words after a name give. As for Open MPI, the most that it may take stands in for them.
fn slots<'a>(
    text: &str,
    words: impl Iterator<Item = &'a str>,
) -> Result<Option<usize>, ParseError> {
    let (mut slots, mut most) = (None, None);
    for word in words {
        let (key, value) = word.split_once('=').unwrap_or_default();
        match &*key.to_lowercase().replace(['-', '_'], "") {
            "slots" | "cpu" | "count" => slots = Some(count(text, value)?),
            "maxslots" | "slotsmax" => most = Some(count(text, value)?),
            "username" | "port" => {}
            _ => {
                return Err(ParseError::at(
                    text,
                    word,
                    format!("`{word}` cannot follow a host's name"),
                    "put each host on its own line, with its ranks like slots=4",
                ));
            }
        }
    }
    Ok(slots.or(most))
}

fn count(text: &str, word: &str) -> Result<usize, ParseError> {
    let fault =
        || ParseError::at(text, word, format!("`{word}` is no number of ranks"), "give 1 or more");
    word.parse().ok().filter(|&ranks| ranks > 0).ok_or_else(fault)
}

/// The hosts that a file names, in order and once each.
pub(crate) fn read(
    network: &Network,
    file: &Path,
    context: &Context,
) -> Result<Vec<NodeId>, Error> {
    let (mentions, mut seen) =
        (parse_file(file, context, |text| mentions(text, network))?, HashSet::default());
    Ok(mentions
        .into_iter()
        .flat_map(|mention| mention.hosts)
        .filter(|&host| seen.insert(host))
        .collect())
}
