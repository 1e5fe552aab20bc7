//! The servers that a job may use, and which rank sits on which.

use std::cmp::Reverse;

use alphanumeric_sort::compare_str;
use foldhash::HashMap;
use rackwise_topology::{MAX_NODES, Network, NodeId, hostlist};

use super::Job;
use crate::hostfile::{self, Mention, machine};
use crate::input::parse_file;
use crate::table::words::counted;
use crate::{Context, Error};

/// A server, or a host that belongs to none.
#[derive(Debug, Clone)]
pub(super) struct Server {
    pub(super) adapters: Vec<NodeId>,
    /// The ranks that it takes.
    pub(super) slots: usize,
    /// The ranks that its adapters are shared among, which are no fewer.
    seats: usize,
}

/// The servers that a job may use, and its ranks on them in order.
#[derive(Debug)]
pub(super) struct Pool {
    pub(super) servers: Vec<Server>,
    /// Each rank's place in `servers`.
    pub(super) in_order: Vec<u32>,
}

impl Pool {
    /// `ranks` is how many the job has, if that is settled.
    pub(super) fn new(
        study: &Job,
        network: &Network,
        ranks: Option<usize>,
        context: &Context,
    ) -> Result<Self, Error> {
        let mentions = match (&study.hosts, &study.hostfile) {
            (Some(list), _) => {
                let lines = hostlist::entries(list).collect::<Vec<_>>().join("\n");
                Some(
                    hostfile::mentions(&lines, network)
                        .map_err(|fault| Error::setting("hosts", fault.cause, fault.remedy))?
                        .value,
                )
            }
            (_, Some(file)) => {
                let mut mentions =
                    parse_file(file, context, |text| hostfile::mentions(text, network))?;
                // A file with a name for each rank means just that, even if no name comes twice.
                if ranks == Some(mentions.len()) && study.ranks_per_server.is_none() {
                    mentions.iter_mut().for_each(|mention| _ = mention.ranks.get_or_insert(1));
                }
                Some(mentions)
            }
            _ => None,
        };
        let slots = |adapters: &[NodeId]| study.ranks_per_server.unwrap_or(adapters.len());
        let (servers, turns, usual) = match mentions {
            Some(mentions) => {
                let is_bare = mentions.iter().all(|mention| mention.ranks.is_none());
                let (servers, turns) =
                    named(network, mentions, slots, study.ranks_per_server.is_some())?;
                let is_unsaid = is_bare && ranks.or(study.ranks_per_server).is_none();
                if study.hostfile.is_some() && is_unsaid && turns.iter().any(|turn| turn.1 > 1) {
                    context.observer.note("The hostfile names each server once, so each gets a rank for every adapter. For one rank a name, as Slurm reads it, set `ranks-per-server` to 1.");
                }
                if context.report && leaves_adapters_out(network, &servers) {
                    context.observer.note("The `hostfile` and `rankfile` beside the report name only servers. The job must choose its adapters itself.");
                }
                let all = turns.len();
                (servers, turns, all)
            }
            None => {
                let all = in_default_order(network);
                let usual = all
                    .iter()
                    .take_while(|it| shape(network, it) == shape(network, &all[0]))
                    .count();
                let turns =
                    (0..).zip(&all).map(|(place, adapters)| (place, slots(adapters))).collect();
                (
                    all.into_iter()
                        .map(|adapters| Server {
                            slots: slots(&adapters),
                            seats: slots(&adapters),
                            adapters,
                        })
                        .collect(),
                    turns,
                    usual,
                )
            }
        };
        let room = |turns: &[(u32, usize)]| turns.iter().map(|turn| turn.1).sum::<usize>();
        let ranks = ranks.unwrap_or_else(|| room(&turns[..usual]));
        if ranks > room(&turns) || ranks == 0 {
            let cause = format!(
                "there is room for {} and the job has {ranks}",
                counted(room(&turns), "rank")
            );
            return Err(Error::setting(
                "ranks",
                cause,
                "use fewer ranks or more hosts, or raise `ranks-per-server`",
            ));
        } else if ranks > MAX_NODES {
            return Err(Error::setting(
                "ranks",
                format!("the job passes the limit of {MAX_NODES} ranks"),
                "use fewer",
            ));
        }
        let in_order =
            turns.into_iter().flat_map(|(server, ranks)| std::iter::repeat_n(server, ranks));
        Ok(Self { in_order: in_order.take(ranks).collect(), servers })
    }

    /// Each rank's host, given its server. A launcher cannot pick adapters, so ranks take them in order.
    pub(super) fn hosts(&self, servers_by_rank: &[u32]) -> Vec<NodeId> {
        let mut seated = vec![0; self.servers.len()];
        let host = |&place: &u32| {
            let (Server { adapters, seats, .. }, seated) =
                (&self.servers[place as usize], &mut seated[place as usize]);
            *seated += 1;
            adapters[(*seated - 1) * adapters.len() / seats]
        };
        servers_by_rank.iter().map(host).collect()
    }
}

/// Servers, and turns in which one of them takes so many ranks.
type Turns = (Vec<Server>, Vec<(u32, usize)>);

/// A list that repeats a name has one for each rank, as Slurm's hostfile does. Otherwise a name fills its server.
fn named(
    network: &Network,
    mentions: Vec<Mention>,
    slots: impl Fn(&[NodeId]) -> usize,
    are_slots_set: bool,
) -> Result<Turns, Error> {
    let (mut servers, mut places, mut turns) = (Vec::new(), HashMap::default(), Vec::new());
    for Mention { mut hosts, ranks } in mentions {
        let place = *places.entry((hosts[0], hosts.len())).or_insert_with(|| {
            hosts.sort_by(|&a, &b| compare_str(network.name(a), network.name(b)));
            servers.push(Server { slots: slots(&hosts), seats: slots(&hosts), adapters: hosts });
            servers.len() as u32 - 1
        });
        turns.push((place, ranks));
    }
    let (repeats, mut taken) = (servers.len() < turns.len(), vec![0; servers.len()]);
    let turns: Vec<(u32, usize)> = turns
        .into_iter()
        .map(|(place, ranks)| {
            (place, ranks.unwrap_or(if repeats { 1 } else { servers[place as usize].slots }))
        })
        .collect();
    turns.iter().for_each(|&(place, ranks)| taken[place as usize] += ranks);
    for (server, taken) in servers.iter_mut().zip(taken) {
        if are_slots_set && taken > server.slots {
            let cause =
                format!("the hosts put {taken} ranks on {}", machine(network, server.adapters[0]));
            return Err(Error::setting(
                "ranks-per-server",
                cause,
                "raise `ranks-per-server`, or leave it out",
            ));
        }
        (server.slots, server.seats) = (taken, server.seats.max(taken));
    }
    Ok((servers, turns))
}

/// Whether some of these are single adapters of a server that has more.
fn leaves_adapters_out(network: &Network, servers: &[Server]) -> bool {
    let mut adapters = HashMap::<&str, usize>::default();
    network.hosts().for_each(|host| *adapters.entry(machine(network, host)).or_default() += 1);
    servers.iter().any(|it| it.adapters.len() < adapters[machine(network, it.adapters[0])])
}

/// Whether a server has a name, and its number of adapters.
fn shape(network: &Network, adapters: &[NodeId]) -> (bool, usize) {
    (network.server(adapters[0]).is_some(), adapters.len())
}

/// Each server's adapters. Named servers of the commonest shape come first, then the others from large to
/// small, and last the adapters that name no server. Names decide the rest, with `node2` before `node10`.
pub(super) fn in_default_order(network: &Network) -> Vec<Vec<NodeId>> {
    let mut hosts: Vec<NodeId> = network.hosts().collect();
    let by_server = |&host: &NodeId| (network.server(host).is_none(), machine(network, host));
    hosts.sort_by(|a, b| {
        let (first, second) = (by_server(a), by_server(b));
        first
            .0
            .cmp(&second.0)
            .then_with(|| compare_str(first.1, second.1))
            .then_with(|| first.1.cmp(second.1))
            .then_with(|| compare_str(network.name(*a), network.name(*b)))
    });
    let mut servers: Vec<Vec<NodeId>> =
        hosts.chunk_by(|a, b| by_server(a) == by_server(b)).map(<[_]>::to_vec).collect();
    let mut counts = HashMap::<_, usize>::default();
    servers.iter().for_each(|it| *counts.entry(shape(network, it)).or_default() += 1);
    let usual = counts
        .into_iter()
        .max_by_key(|&((is_named, adapters), count)| (is_named, count, adapters))
        .map(|it| it.0);
    servers.sort_by_key(|it| (Some(shape(network, it)) != usual, Reverse(shape(network, it))));
    servers
}
