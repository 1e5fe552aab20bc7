//! What is wrong with a network, and what it can carry.

use rackwise_allocation::{Caps, Effort, Graph, partition};
use rackwise_core::{Bandwidth, Seed, Silent};
use rackwise_topology::routing::{Loads, Rule, Traffic};
use rackwise_topology::weakness::{Part, Strain, capacities, cut_offs, slow_links};
use rackwise_topology::{
    Error, LinkId, Network, Role, leaves, median_shortest_paths, usual_uplinks,
};

use crate::table::words::{counted, percent};

/// Unless a routing is asked for, loads are worked out only up to this product of relays and links.
const AFFORDABLE: f64 = 3e9;
const BUSIEST: usize = 10;

/// A network's weak spots and capacity.
#[derive(Debug, Clone)]
pub struct Health {
    /// The loads under the study's routing, or else over shortest paths if that is quick.
    pub loads: Option<Loads>,
    /// What those do to the links.
    pub strain: Option<Strain>,
    /// The weak spots, the gravest first.
    pub weak_spots: Vec<WeakSpot>,
    /// The figures for comparing designs, if they were asked for.
    pub design: Option<Design>,
}

/// Something that an operator should know of one part.
#[derive(Debug, Clone)]
pub struct WeakSpot {
    /// The part.
    pub part: Part,
    /// What is weak about it.
    pub weakness: Weakness,
}

/// What is weak about a part.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Weakness {
    /// Its loss cuts off so many hosts.
    CutsOff(usize),
    /// It is a leaf with so many uplinks, where most have so many.
    FewUplinks(usize, usize),
    /// It is a link of this rate, where most between its tiers have that one.
    Slow(Bandwidth, Bandwidth),
    /// It is among the busiest links for their bandwidth, with this share in use.
    Busy(f64),
}

/// Figures that tell designs apart.
#[derive(Debug, Clone, Copy)]
pub struct Design {
    /// The worst leaf's bandwidth to its hosts over that to other switches.
    pub oversubscription: Option<f64>,
    /// See [`median_shortest_paths`].
    pub shortest_paths: Option<f64>,
    /// What each host can send to all others at once, as a share of the mean link of a host.
    pub throughput_share: Option<f64>,
    /// The same in bytes a second, if all bandwidths are known.
    pub throughput: Option<f64>,
    /// The links of the narrowest cut between two halves of the hosts that was found.
    pub bisection_links: Option<usize>,
    /// Their bytes a second, if known. The true bisection bandwidth is no greater.
    pub bisection: Option<f64>,
}

impl Health {
    pub(super) fn of(
        network: &Network,
        routed: Option<&Loads>,
        with_design: bool,
        seed: Seed,
    ) -> Result<Self, Error> {
        let relays = network.nodes().filter(|&node| network.relays(node)).count();
        let traffic = Traffic { sample: None, link_loads: true };
        let own = || {
            (relays as f64 * network.link_count() as f64 <= AFFORDABLE)
                .then(|| Rule::Shortest.route(network, traffic, &Silent))
        };
        let loads = routed.cloned().map(Ok).or_else(own).transpose()?;
        let strain = loads.as_ref().and_then(|loads| Strain::of(network, loads));
        let design = with_design.then(|| design(network, strain.as_ref(), seed));
        Ok(Self { weak_spots: weak_spots(network, strain.as_ref()), loads, strain, design })
    }
}

impl WeakSpot {
    pub(super) fn name<'a>(&self, network: &'a Network) -> &'a str {
        match self.part {
            Part::Node(node) => network.name(node),
            Part::Link(link) => network.link_name(link),
        }
    }

    pub(super) fn kind(&self, network: &Network) -> &'static str {
        if let Part::Node(node) = self.part { network.role(node).name() } else { "link" }
    }
}

impl Weakness {
    /// Its name in a table.
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::CutsOff(_) => "cuts-off",
            Self::FewUplinks(..) => "few-uplinks",
            Self::Slow(..) => "slow",
            Self::Busy(_) => "busy",
        }
    }

    /// What it means for this part.
    pub(super) fn detail(self) -> String {
        match self {
            Self::CutsOff(hosts) => format!("its loss cuts off {}", counted(hosts, "host")),
            Self::FewUplinks(has, usual) => {
                format!("{}, where most leaves have {usual}", counted(has, "uplink"))
            }
            Self::Slow(rate, usual) => {
                format!("{rate}, where most between the same tiers have {usual}")
            }
            Self::Busy(share) => format!("{} in use when all send to all", percent(share)),
        }
    }
}

/// A host's own link comes last, as nearly every host has only one.
fn weak_spots(network: &Network, strain: Option<&Strain>) -> Vec<WeakSpot> {
    let spot = |part, weakness| WeakSpot { part, weakness };
    let (many, one): (Vec<_>, Vec<_>) = cut_offs(network).into_iter().partition(|it| it.1 > 1);
    let cutting = |parts: Vec<(Part, usize)>| {
        parts.into_iter().map(|(part, hosts)| spot(part, Weakness::CutsOff(hosts)))
    };
    let mut leaves = leaves(network);
    let usual = usual_uplinks(&leaves).unwrap_or(0);
    leaves.sort_by_key(|leaf| leaf.uplinks);
    let short = leaves
        .iter()
        .take_while(|leaf| leaf.uplinks < usual)
        .map(|leaf| spot(Part::Node(leaf.switch), Weakness::FewUplinks(leaf.uplinks, usual)));
    let slow = slow_links(network).into_iter().filter_map(|(link, usual)| {
        Some(spot(Part::Link(link), Weakness::Slow(network.link_spec(link).bandwidth?, usual)))
    });

    let is_inner = |link: &LinkId| network.ends(*link).iter().all(|&end| network.relays(end));
    let mut busy: Vec<(f64, LinkId)> = strain
        .iter()
        .flat_map(|it| network.links().filter(is_inner).map(|link| (it.shares[link.index()], link)))
        .collect();
    busy.sort_by_key(|&(share, link)| (std::cmp::Reverse((share * 1e9).round() as u64), link));
    let busy = busy
        .into_iter()
        .take(BUSIEST)
        .map(|(share, link)| spot(Part::Link(link), Weakness::Busy(share)));
    cutting(many).chain(short).chain(slow).chain(busy).chain(cutting(one)).collect()
}

fn design(network: &Network, strain: Option<&Strain>, seed: Seed) -> Design {
    let (capacities, are_known) = capacities(network);
    let of_hosts: Vec<f64> = network
        .hosts()
        .flat_map(|host| network.ports(host))
        .map(|port| capacities[port.link.index()])
        .collect();
    let cut = bisection(network, &capacities, seed);
    Design {
        oversubscription: leaves(network)
            .iter()
            .filter_map(|leaf| leaf.oversubscription)
            .reduce(f64::max),
        shortest_paths: median_shortest_paths(network),
        throughput_share: strain
            .map(|it| it.throughput * of_hosts.len() as f64 / of_hosts.iter().sum::<f64>()),
        throughput: strain.filter(|_| are_known).map(|it| it.throughput),
        bisection_links: cut.as_ref().map(Vec::len),
        bisection: cut
            .filter(|_| are_known)
            .map(|links| links.iter().map(|link| capacities[link.index()]).sum()),
    }
}

/// The links of a narrow cut with half the hosts on each side. Switches may be on either.
fn bisection(network: &Network, capacities: &[f64], seed: Seed) -> Option<Vec<LinkId>> {
    let unit =
        capacities.iter().copied().reduce(f64::max).filter(|_| network.host_count() > 1)? / 1000.0;
    let edges = network.links().map(|link| {
        (
            network.ends(link)[0].0,
            network.ends(link)[1].0,
            (capacities[link.index()] / unit).ceil() as u64,
        )
    });
    let weights = network.nodes().map(|node| u64::from(network.role(node) == Role::Host)).collect();
    let graph = Graph::from_traffic(network.node_count(), edges)
        .and_then(|graph| graph.with_vertex_weights(weights))
        .ok()?;
    let found = partition(
        &graph,
        &Caps::equal(network.host_count() as u64, 2, 0.0).ok()?,
        Effort::Strong,
        seed,
        &Silent,
    )
    .ok()?;
    // Cutting half the hosts from everything else is a bisection too, and the narrowest in a full fat tree.
    let mut alone = vec![0; network.node_count()];
    network.hosts().take(network.host_count() / 2).for_each(|host| alone[host.index()] = 1);
    let sides = std::cmp::min_by_key(found.parts, alone, |sides| graph.cut(sides));
    let crosses = |link: &LinkId| {
        let [a, b] = network.ends(*link);
        sides[a.index()] != sides[b.index()]
    };
    Some(network.links().filter(crosses).collect())
}
