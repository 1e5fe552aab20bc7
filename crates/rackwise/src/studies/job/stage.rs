//! What a job runs on and among: the network, what has failed in it, and the other traffic.

use foldhash::{HashMap, HashSet};
use rackwise_core::{Seconds, Seed};
use rackwise_topology::paths::Router;
use rackwise_topology::{Failures, LinkId, LinkSpec, Network, NodeId};
use rackwise_traffic::lockstep::{Pace, Round};
use rackwise_traffic::{self as traffic, Flow, Paths, Seat, Servers, Star, Step};
use rand::seq::SliceRandom;

use super::{Job, seating};
use crate::hostfile::machine;
use crate::table::words::counted;
use crate::{Context, Error, network};

pub(super) struct Stage<'a> {
    study: &'a Job,
    /// Nothing is taken out of this, so that ids and placements do not depend on failures.
    pub(super) network: Network,
    pub(super) failed_nodes: HashSet<NodeId>,
    /// With those of the failed nodes.
    pub(super) failed_links: HashSet<LinkId>,
    /// For each node, a number that only the adapters of its server share.
    servers: Vec<u32>,
    /// The hosts of other jobs.
    pub(super) taken: HashSet<NodeId>,
    /// The seats of all other traffic, and its flows between them.
    other_seats: Vec<Seat>,
    other_flows: Vec<Flow>,
}

/// A stage with a job's ranks on it. They are the first hosts of `paths`.
pub(super) struct Scene {
    pub(super) paths: Servers<Router>,
    pub(super) background: Vec<Flow>,
}

impl<'a> Stage<'a> {
    pub(super) fn new(study: &'a Job, context: &Context) -> Result<Self, Error> {
        let defaults = LinkSpec { bandwidth: study.bandwidth, latency: study.latency };
        let network = network::required(study.network.as_ref(), "network", context)?;
        let network = network::with_defaults(network, defaults, context);
        let Failures { nodes, links } =
            network::failures(&network, study.without.as_deref(), context)?;
        let orphans = nodes.iter().flat_map(|&node| network.ports(node)).map(|port| port.link);
        let mut first_adapters = HashMap::default();
        let server = |node: NodeId| {
            network
                .server(node)
                .map_or(node.0, |name| *first_adapters.entry(name).or_insert(node.0))
        };
        Ok(Self {
            study,
            failed_links: orphans.chain(links).collect(),
            failed_nodes: nodes.into_iter().collect(),
            servers: network.nodes().map(server).collect(),
            network,
            taken: HashSet::default(),
            other_seats: Vec::new(),
            other_flows: Vec::new(),
        })
    }

    pub(super) fn seat(&self, host: NodeId) -> Seat {
        Seat { host: host.0, server: self.servers[host.index()] }
    }

    /// Adds the other jobs, on servers that have none of `ours`, and the background.
    pub(super) fn add_other_traffic(
        &mut self,
        ours: &[NodeId],
        context: &Context,
    ) -> Result<(), Error> {
        for text in &self.study.beside {
            let blame =
                |error| Error::from_model("beside", format!("in the job `{text}`, {error}"));
            let job: traffic::Job = text.parse().map_err(blame)?;
            if job.start > 0.0 || job.rounds > 1 {
                context.observer.note(&format!("The job `{text}` runs throughout, whatever its start and rounds. `rackwise flows` follows those."));
            }
            let hosts = self.hosts_beside(&job, ours).map_err(blame)?;
            let hosts = hosts.ok_or_else(|| {
                Error::setting(
                    "beside",
                    format!("no server is left for the job `{text}`"),
                    "give the jobs before it fewer `ranks`",
                )
            })?;
            let machines = hosts.iter().map(|&host| machine(&self.network, host));
            let mut machines: Vec<&str> = machines.collect();
            machines.dedup();
            let place = match machines[..] {
                [first, _, _, _, .., last] => {
                    format!("{}, from {first} to {last}", counted(machines.len(), "server"))
                }
                _ => machines.join(", "),
            };
            context.observer.note(&format!("The job `{text}` runs on {place}."));
            let steps = job.phase.steps(hosts.len()).map_err(blame)?;
            let alone = Round { steps: &steps, background: &[] };
            let computation =
                (0..hosts.len()).map(|rank| job.computation(rank)).fold(0.0, f64::max);
            // Its pace on the intact network is what it asks for, whatever fails later.
            let pace =
                alone.pace(&mut self.paths(self.seats(&hosts), context.seed)?).map_err(blame)?;
            let flows = pace.map_or_else(Vec::new, |pace| alone.as_background(&pace, computation));
            self.add_flows(
                &hosts,
                flows.into_iter().map(|flow| Flow {
                    cap: flow.cap.min(job.cap),
                    weight: flow.weight * job.weight,
                    ..flow
                }),
            );
            self.taken.extend(hosts);
        }
        if let Some(share) =
            self.study.background.map(|share| share.fraction()).filter(|&share| share > 0.0)
        {
            let mut hosts: Vec<NodeId> = self.network.hosts().collect();
            hosts.shuffle(&mut context.seed.child(2).stream());
            let stream = |(from, &host): (u32, _)| {
                let cap = (share * network::fastest_link(&self.network, host)).max(1e-18);
                Flow {
                    cap,
                    weight: share.max(1e-18),
                    label: 1,
                    ..Flow::new(from, (from + 1) % hosts.len() as u32, f64::INFINITY)
                }
            };
            let streams: Vec<Flow> = (0..).zip(&hosts).map(stream).collect();
            self.add_flows(&hosts, streams.into_iter());
        }
        Ok(())
    }

    /// Another job counts the hosts that follow the servers which `ours` would fill by default. So it stays
    /// where it is when a run is repeated with its hostfile, unless that takes its place.
    fn hosts_beside(
        &self,
        job: &traffic::Job,
        ours: &[NodeId],
    ) -> Result<Option<Vec<NodeId>>, traffic::Error> {
        let (mut servers, mut room) = (seating::in_default_order(&self.network), 0);
        let is_filled = |adapters: &&Vec<NodeId>| {
            let before = room;
            room += self.study.ranks_per_server.unwrap_or(adapters.len());
            before < ours.len()
        };
        let filled = servers.iter().take_while(is_filled).count();
        let untaken = |servers: &[Vec<NodeId>]| -> Vec<NodeId> {
            servers.iter().flatten().copied().filter(|host| !self.taken.contains(host)).collect()
        };
        let our_servers: HashSet<u32> = ours.iter().map(|&host| self.seat(host).server).collect();
        let is_free = |host: &NodeId| !our_servers.contains(&self.seat(*host).server);
        let usual = job.hosts(&untaken(&servers[filled..])).ok();
        if let Some(hosts) = usual.filter(|hosts| hosts.iter().all(is_free)) {
            return Ok(Some(hosts));
        }
        servers.rotate_left(filled);
        let free: Vec<NodeId> = untaken(&servers).into_iter().filter(is_free).collect();
        (!free.is_empty()).then(|| job.hosts(&free)).transpose()
    }

    /// The flows are between places in `hosts`.
    fn add_flows(&mut self, hosts: &[NodeId], flows: impl Iterator<Item = Flow>) {
        let before = self.other_seats.len();
        self.other_flows.extend(flows.map(|flow| shifted(flow, before)));
        self.other_seats.extend(self.seats(hosts));
    }

    fn seats(&self, hosts: &[NodeId]) -> Vec<Seat> {
        hosts.iter().map(|&host| self.seat(host)).collect()
    }

    fn paths(&self, seats: Vec<Seat>, seed: Seed) -> Result<Servers<Router>, Error> {
        let router = Router::new(&self.network, self.study.routing().rule(seed))
            .map_err(|error| Error::from_model("network", error))?;
        Ok(Servers::new(router, seats, self.study.server_bytes_per_second()))
    }

    /// `seed` is that of the routing.
    pub(super) fn scene(&self, hosts: &[NodeId], seed: Seed) -> Result<Scene, Error> {
        let mut seats = self.seats(hosts);
        seats.extend(&self.other_seats);
        let mut paths = self.paths(seats, seed)?;
        self.failed_links.iter().for_each(|link| paths.set_link(link.0, false));
        Ok(Scene {
            paths,
            background: self.other_flows.iter().map(|&flow| shifted(flow, hosts.len())).collect(),
        })
    }

    /// `None` if a rank's host has failed, or a transfer has no path.
    pub(super) fn pace(
        &self,
        steps: &[Step],
        hosts: &[NodeId],
        seed: Seed,
    ) -> Result<Option<Pace>, Error> {
        let Scene { mut paths, background } = self.scene(hosts, seed)?;
        if hosts.iter().any(|host| self.failed_nodes.contains(host)) {
            return Ok(None);
        }
        Round { steps, background: &background }
            .pace(&mut paths)
            .map_err(|error| Error::from_model("network", error))
    }

    /// The seconds of a round if all cables of each host led to one switch that is never the bottleneck,
    /// with no failure and no other traffic. `None` if a host that needs a cable has none.
    pub(super) fn ideal_seconds(
        &self,
        steps: &[Step],
        hosts: &[NodeId],
    ) -> Result<Option<f64>, Error> {
        let mut distinct = hosts.to_vec();
        distinct.sort_unstable();
        distinct.dedup();
        // Without switches, neighbours are one cable apart and not two.
        let length = if self.network.is_switched() { 1.0 } else { 0.5 };
        let cables = |&host: &NodeId| {
            let specs =
                self.network.ports(host).iter().map(|port| self.network.link_spec(port.link));
            let bandwidth = specs
                .clone()
                .filter_map(|spec| spec.bandwidth)
                .map(|rate| rate.bytes_per_second())
                .reduce(|a, b| a + b);
            let latency =
                specs.map(|spec| spec.latency.map_or(0.0, Seconds::seconds)).reduce(f64::min);
            (bandwidth.unwrap_or(1.0), length * latency.unwrap_or(0.0))
        };
        let mut star = Star::with_links(distinct.iter().map(cables).collect());
        (0..)
            .zip(&distinct)
            .for_each(|(link, &host)| star.set_link(link, self.network.degree(host) > 0));
        let seat = |&host: &NodeId| Seat {
            host: distinct.partition_point(|&other| other < host) as u32,
            ..self.seat(host)
        };
        let mut paths = Servers::new(
            star,
            hosts.iter().map(seat).collect::<Vec<_>>(),
            self.study.server_bytes_per_second(),
        );
        let pace = Round { steps, background: &[] }
            .pace(&mut paths)
            .map_err(|error| Error::from_model("network", error))?;
        Ok(pace.map(|pace| pace.seconds))
    }
}

/// The flow once so many seats are put before its own.
fn shifted(flow: Flow, seats: usize) -> Flow {
    Flow { from: flow.from + seats as u32, to: flow.to + seats as u32, ..flow }
}
