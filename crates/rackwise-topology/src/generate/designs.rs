//! The switched fabrics that a designer chooses among. Hosts are `h0` and so on, switch by switch.

use rackwise_core::{Refuse, Seed};

use super::{jellyfish, slim_fly};
use crate::{Error, LinkSpec, MAX_LINKS, MAX_NODES, Network, NetworkBuilder, NodeId, Role};

/// A fabric by its parameters, which are all at least 1.
#[derive(Debug, Clone, PartialEq, Eq)]
#[expect(missing_docs, reason = "each variant's text names its fields")]
pub enum Design {
    /// Each of the `leaves` has so many `hosts`, and `uplinks` that are spread evenly over the `spines`.
    LeafSpine { leaves: usize, hosts: usize, uplinks: usize, spines: usize },
    /// Each of the `servers` has an adapter on each of the `rails`. A leaf has one rail of a `group` of
    /// servers, and `uplinks` that are spread evenly over the `spines`.
    Rail { servers: usize, rails: usize, group: usize, uplinks: usize, spines: usize },
    /// `a * h + 1` groups of `a` routers, each with `p` hosts and `h` links to other groups. Any two
    /// routers of a group have a link, and so have any two groups.
    Dragonfly { p: usize, a: usize, h: usize },
    /// Switches on a grid of these `sides`, each with so many `hosts` and a link to all in line with it.
    HyperX { sides: Vec<usize>, hosts: usize },
    /// The 2q² switches of the McKay-Miller-Širáň graph, of diameter 2, each with so many `hosts`.
    SlimFly { q: usize, hosts: usize },
    /// So many `switches`, each with so many `hosts` and `degree` links to random others.
    Jellyfish { switches: usize, degree: usize, hosts: usize },
}

impl Design {
    /// Refuses parameters that describe no network, and says which nearby ones would.
    pub fn check(&self) -> Result<(), Error> {
        let fault = |cause: String, remedy: String| Err(Error::parameters(cause, remedy));
        let (switches, hosts, degree) = self.size();
        if !(switches >= 1.0 && hosts >= 1.0 && degree >= 0.0) {
            return fault("a count of this network is 0".into(), "give at least 1 of each".into());
        } else if switches + hosts > MAX_NODES as f64 {
            return Err(Error::TooManyNodes);
        } else if hosts + switches * degree / 2.0 > MAX_LINKS as f64 {
            return Err(Error::TooManyLinks);
        }
        match *self {
            Self::LeafSpine { uplinks, spines, .. } | Self::Rail { uplinks, spines, .. }
                if spines == 0 || uplinks == 0 || uplinks % spines != 0 =>
            {
                fault(
                    format!("{uplinks} uplinks cannot be spread evenly over {spines} spines"),
                    format!("use spines={}", nearest(spines, |it| uplinks % it == 0)),
                )
            }
            Self::Rail { servers, group, .. } if servers % group != 0 => fault(
                format!("{servers} servers make no whole groups of {group}"),
                format!("use servers={}", nearest(servers, |it| it % group == 0)),
            ),
            Self::SlimFly { q, .. } if !slim_fly::is_order(q) => fault(
                format!("q={q} is no power of a prime from 3 on"),
                format!("use q={}", nearest(q, slim_fly::is_order)),
            ),
            Self::Jellyfish { switches, degree, .. }
                if !jellyfish::is_possible(switches, degree) =>
            {
                let degrees =
                    nearest(degree.min(switches), |it| jellyfish::is_possible(switches.max(2), it));
                fault(
                    format!("{switches} switches cannot be connected with {degree} links each"),
                    format!("use degree={degrees}, with at least 2 switches"),
                )
            }
            _ => Ok(()),
        }
    }

    /// The switches, the hosts, and the mean links of a switch to others.
    pub(super) fn size(&self) -> (f64, f64, f64) {
        let real = |count: &usize| *count as f64;
        let two_tiers = |leaves: f64, hosts, uplinks, spines: f64| {
            (leaves + spines, hosts, 2.0 * leaves * real(uplinks) / (leaves + spines))
        };
        let even = |switches: f64, hosts, degree| (switches, switches * real(hosts), degree);
        match self {
            Self::LeafSpine { leaves, hosts, uplinks, spines } => {
                two_tiers(real(leaves), real(leaves) * real(hosts), uplinks, real(spines))
            }
            Self::Rail { servers, rails, group, uplinks, spines } => two_tiers(
                real(servers) / real(group) * real(rails),
                real(servers) * real(rails),
                uplinks,
                real(spines),
            ),
            Self::Dragonfly { p, a, h } => {
                even(real(a) * (real(a) * real(h) + 1.0), p, real(a) - 1.0 + real(h))
            }
            Self::HyperX { sides, hosts } => even(
                sides.iter().map(real).product(),
                hosts,
                sides.iter().map(|side| real(side) - 1.0).sum(),
            ),
            Self::SlimFly { q, hosts } => even(2.0 * real(q) * real(q), hosts, 1.5 * real(q)),
            Self::Jellyfish { switches, degree, hosts } => {
                even(real(switches), hosts, real(degree))
            }
        }
    }

    /// Builds it. Only a Jellyfish uses the `seed`.
    pub fn build(&self, seed: Seed) -> Result<Network, Error> {
        self.check()?;
        let count = self.size().0 as usize;
        match *self {
            Self::LeafSpine { leaves, hosts, uplinks, spines } => fabric(
                numbered_hosts(leaves * hosts, |host| host / hosts),
                &[("leaf", leaves), ("spine", spines)],
                two_tiers(leaves, uplinks, spines),
            ),
            Self::Rail { servers, rails, group, uplinks, spines } => {
                let leaves = servers / group * rails;
                let adapter = |(server, rail): (usize, usize)| {
                    (
                        Some(format!("server{server}")),
                        format!("server{server}/rail{rail}"),
                        server / group * rails + rail,
                    )
                };
                let adapters = (0..servers * rails)
                    .map(|number| (number / rails, number % rails))
                    .map(adapter);
                fabric(
                    adapters,
                    &[("leaf", leaves), ("spine", spines)],
                    two_tiers(leaves, uplinks, spines),
                )
            }
            Self::Dragonfly { p, a, h } => {
                let local = (0..count).flat_map(|router| {
                    (router + 1..(router / a + 1) * a).map(move |other| [router, other])
                });
                // A group's global ports lead to the other groups in order.
                let global = (0..count / a).flat_map(|group| {
                    (group + 1..count / a)
                        .map(move |other| [group * a + (other - 1) / h, other * a + group / h])
                });
                fabric(
                    numbered_hosts(count * p, |host| host / p),
                    &[("router", count)],
                    local.chain(global),
                )
            }
            Self::HyperX { ref sides, hosts } => {
                let axes = sides
                    .iter()
                    .rev()
                    .scan(1, |step, &side| Some((std::mem::replace(step, *step * side), side)));
                let links = axes.flat_map(|(step, side)| {
                    (0..count).flat_map(move |it| {
                        (1..side - it / step % side).map(move |ahead| [it, it + ahead * step])
                    })
                });
                fabric(
                    numbered_hosts(count * hosts, |host| host / hosts),
                    &[("switch", count)],
                    links,
                )
            }
            Self::SlimFly { q, hosts } => fabric(
                numbered_hosts(count * hosts, |host| host / hosts),
                &[("switch", count)],
                slim_fly::links(q),
            ),
            Self::Jellyfish { switches, degree, hosts } => fabric(
                numbered_hosts(count * hosts, |host| host / hosts),
                &[("switch", count)],
                jellyfish::links(switches, degree, seed),
            ),
        }
    }
}

/// 2 to the power of `dimensions` hosts that relay, each linked to those whose number differs in one bit.
pub fn hypercube(dimensions: usize) -> Result<Network, Error> {
    check_hypercube(dimensions)?;
    let (mut builder, count) = (NetworkBuilder::new(), 1u32 << dimensions);
    (0..count).try_for_each(|number| builder.node(number, Role::Host).map(drop))?;
    for (node, bit) in (0..count)
        .flat_map(|node| (0..dimensions).map(move |bit| (node, 1 << bit)))
        .filter(|(node, bit)| node & bit == 0)
    {
        builder.link(NodeId(node), NodeId(node | bit), LinkSpec::default())?;
    }
    builder.build()
}

pub(super) fn check_hypercube(dimensions: usize) -> Result<(), Error> {
    match dimensions {
        1..=21 => Ok(()),
        _ => Err(Error::parameters(
            format!("a hypercube cannot have {dimensions} dimensions"),
            match dimensions.is_power_of_two() && dimensions <= 1 << 21 {
                true => format!("use {} for so many nodes", dimensions.ilog2()),
                false => "use 1 to 21".to_owned(),
            },
        )),
    }
}

/// The valid values next below and next above one, as `4 or 6`.
fn nearest(value: usize, is_valid: impl Fn(usize) -> bool) -> String {
    let found = [
        (1..=value).rev().find(|&it| is_valid(it)),
        (value + 1..MAX_NODES).find(|&it| is_valid(it)),
    ];
    found.into_iter().flatten().map(|it| it.to_string()).collect::<Vec<_>>().join(" or ")
}

fn numbered_hosts(
    count: usize,
    switch: impl Fn(usize) -> usize,
) -> impl Iterator<Item = (Option<String>, String, usize)> {
    (0..count).map(move |host| (None, format!("h{host}"), switch(host)))
}

fn two_tiers(leaves: usize, uplinks: usize, spines: usize) -> impl Iterator<Item = [usize; 2]> {
    (0..leaves * uplinks).map(move |link| [link / uplinks, leaves + link % spines])
}

/// From each host's server, name and switch, each kind of switch with its count, and the links between switches.
fn fabric(
    hosts: impl Iterator<Item = (Option<String>, String, usize)>,
    kinds: &[(&str, usize)],
    links: impl IntoIterator<Item = [usize; 2]>,
) -> Result<Network, Error> {
    let (mut builder, mut homes) = (NetworkBuilder::new(), Vec::new());
    for (server, name, switch) in hosts {
        let host = match server {
            Some(server) => builder.host_in(&server, name)?,
            None => builder.node(name, Role::Host)?,
        };
        homes.push((host, switch));
    }
    let names = kinds
        .iter()
        .flat_map(|&(prefix, count)| (0..count).map(move |number| format!("{prefix}{number}")));
    let switches: Vec<NodeId> =
        names.map(|name| builder.node(name, Role::Switch)).collect::<Result<_, _>>()?;
    for (a, b) in homes.into_iter().chain(links.into_iter().map(|[a, b]| (switches[a], b))) {
        builder.link(a, switches[b], LinkSpec::default())?;
    }
    builder.build()
}
