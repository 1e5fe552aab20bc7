//! Paths for flows through any network, for a simulator of traffic.
//!
//! ```
//! use rackwise_core::paths::{Path, Paths};
//! use rackwise_topology::paths::{PathRule, Router};
//! use rackwise_topology::{LinkSpec, Seed, generate};
//!
//! let spec = LinkSpec { bandwidth: Some("100Gbit/s".parse()?), latency: None };
//! let network = generate::fat_tree(4)?.with_link_defaults(spec);
//! let mut path = Path::default();
//! assert!(Router::new(&network, PathRule::Ecmp(Seed(1)))?.find(0, 15, 0, &mut path));
//! assert_eq!(path.hops.len(), 6);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod fabric;
mod spread;
mod tables;

use rackwise_core::paths::{Channel, Hop, Path, Paths};
use rackwise_core::{Refuse, Seconds, Seed};

use self::fabric::{Fabric, Step};
use self::spread::Spreader;
use self::tables::Tables;
use crate::routing::{Detour, Greedy, LookAhead, Message, Routing};
use crate::{Error, Failures, LinkId, Network, NodeId, Role};

/// How flows are routed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PathRule {
    /// One shortest path: each node hashes the flow onto one of its next links, parallel ones too.
    /// A flow keeps its path when a link fails that is not on it.
    Ecmp(Seed),
    /// One shortest path by tables: each node has one next link for each target, and uses its links
    /// for equally many, as InfiniBand's static routing does. A failure rebuilds all tables.
    Destination,
    /// All shortest paths at once, in proportion to their bandwidth. It stands for adaptive routing.
    Spread,
    /// Along x, then along y and so on, the short way round. It goes round no failure.
    DimensionOrder,
    /// See [`Greedy`].
    Greedy,
}

/// A network and a rule, as [`Paths`]. Node and link numbers are the network's ids, and a link's
/// forward channel leaves its first end.
#[derive(Debug)]
pub struct Router {
    network: Network,
    rule: PathRule,
    bandwidths: Vec<f64>,
    latencies: Vec<f64>,
    down: Vec<bool>,
    /// What the rule has worked out for the links that are up.
    state: Option<State>,
}

#[derive(Debug)]
enum State {
    Ecmp(Fabric, u64),
    Destination(Fabric, Tables),
    Spread(Fabric, Spreader),
    DimensionOrder,
    Greedy(Box<Greedy>),
}

impl Router {
    /// Fails if a link has no bandwidth, or the rule does not suit the network. An unknown latency is 0.
    pub fn new(network: &Network, rule: PathRule) -> Result<Self, Error> {
        let bandwidth = |link| match network.link_spec(link).bandwidth {
            Some(rate) => Ok(rate.bytes_per_second()),
            None => Err(Error::parameters(
                format!("the link {} has no bandwidth", network.link_name(link)),
                "set `bandwidth`, such as to 100Gbit/s",
            )),
        };
        match rule {
            PathRule::DimensionOrder | PathRule::Greedy if network.lattice().is_none() => {
                return Err(Error::parameters(
                    "this routing steers by lattice coordinates, and the network has none",
                    "use ecmp, destination or spread",
                ));
            }
            PathRule::Destination => tables::check_size(network)?,
            _ => {}
        }
        Ok(Self {
            network: network.clone(),
            rule,
            bandwidths: network.links().map(bandwidth).collect::<Result<_, _>>()?,
            latencies: network
                .links()
                .map(|link| network.link_spec(link).latency.map_or(0.0, Seconds::seconds))
                .collect(),
            down: vec![false; network.link_count()],
            state: None,
        })
    }

    fn prepare(&self) -> Option<State> {
        let fabric = || Fabric::new(&self.network, &self.down);
        Some(match self.rule {
            PathRule::Ecmp(seed) => State::Ecmp(fabric(), seed.child(0).0),
            PathRule::Spread => State::Spread(fabric(), Spreader::default()),
            PathRule::DimensionOrder => State::DimensionOrder,
            PathRule::Destination => {
                let mut fabric = fabric();
                let tables = Tables::new(&self.network, &mut fabric);
                State::Destination(fabric, tables)
            }
            PathRule::Greedy => {
                let links = self.network.links().filter(|link| self.down[link.index()]).collect();
                let left = self.network.without(&Failures { nodes: Vec::new(), links });
                State::Greedy(Box::new(Greedy::new(&left, LookAhead::Two).ok()?))
            }
        })
    }

    fn walk(&mut self, from: NodeId, to: NodeId, label: u64, path: &mut Path) -> Option<()> {
        if self.state.is_none() {
            self.state = self.prepare();
        }
        let Self { network, down, bandwidths, latencies, .. } = self;
        let (mut here, hops) = (from, &mut path.hops);
        let mut go = |step: Step| {
            hops.push(Hop { channel: step.channel, share: 1.0 });
            step.node
        };
        let step_to = |here, wanted: &dyn Fn(NodeId) -> bool| {
            let port = network
                .ports(here)
                .iter()
                .find(|port| !down[port.link.index()] && wanted(port.neighbor))?;
            Some(Step { node: port.neighbor, channel: channel_from(network, here, port.link) })
        };
        match self.state.as_mut()? {
            State::Spread(fabric, spreader) => {
                return spreader.split(&fabric.toward(to), from, bandwidths, latencies, path);
            }
            State::Ecmp(fabric, seed) => {
                // Ids from before any failure keep the hashes the same whatever else is gone.
                let pair = (network.origin(from) as u64) << 32 | network.origin(to) as u64;
                let (toward, flow) = (fabric.toward(to), mix(mix(*seed ^ pair) ^ label));
                while here != to {
                    let mut best: Option<(u64, Step)> = None;
                    toward.each_next(here, |step| {
                        let hash =
                            mix(flow ^ network.link_origin(LinkId(step.channel.link())) as u64);
                        best = best.filter(|best| best.0 > hash).or(Some((hash, step)));
                    });
                    here = go(best?.1);
                }
            }
            State::Destination(fabric, tables) => {
                let toward = fabric.toward(to);
                while here != to {
                    here = go(tables.next(&toward, here)?);
                }
            }
            State::DimensionOrder => {
                let lattice = network.lattice()?;
                while here != to {
                    let cell = lattice
                        .step_toward(network.origin(here) as u32, network.origin(to) as u32)?;
                    here = go(step_to(here, &|next| network.origin(next) == cell as usize)?);
                }
            }
            State::Greedy(rule) => {
                let mut detour = Detour::default();
                while here != to {
                    let chosen = rule.next_hop(
                        &Message { source: from, target: to, here, previous: None, hops: 0 },
                        &mut detour,
                    )?;
                    here = go(step_to(here, &|next| next == chosen)?);
                }
            }
        }
        path.widest = path.hops.len();
        path.latency = path.hops.iter().map(|hop| latencies[hop.channel.link() as usize]).sum();
        Some(())
    }
}

impl Paths for Router {
    fn bandwidths(&self) -> Vec<f64> {
        self.bandwidths.clone()
    }

    fn is_host(&self, node: u32) -> bool {
        (node as usize) < self.network.node_count() && self.network.role(NodeId(node)) == Role::Host
    }

    fn find(&mut self, from: u32, to: u32, label: u64, path: &mut Path) -> bool {
        path.hops.clear();
        self.is_host(from)
            && self.is_host(to)
            && self.walk(NodeId(from), NodeId(to), label, path).is_some()
    }

    fn set_link(&mut self, link: u32, up: bool) {
        if let Some(down) = self.down.get_mut(link as usize).filter(|down| **down == up) {
            (*down, self.state) = (!up, None);
        }
    }

    fn keeps_paths(&self) -> bool {
        matches!(self.rule, PathRule::Ecmp(_) | PathRule::Spread | PathRule::DimensionOrder)
    }
}

/// A clone works its paths out afresh.
impl Clone for Router {
    fn clone(&self) -> Self {
        Self {
            network: self.network.clone(),
            rule: self.rule,
            bandwidths: self.bandwidths.clone(),
            latencies: self.latencies.clone(),
            down: self.down.clone(),
            state: None,
        }
    }
}

/// The node that a channel leaves, and the one that it enters.
pub fn channel_ends(network: &Network, channel: Channel) -> [NodeId; 2] {
    let [a, b] = network.ends(LinkId(channel.link()));
    if channel == Channel::forward(channel.link()) { [a, b] } else { [b, a] }
}

fn channel_from(network: &Network, node: NodeId, link: LinkId) -> Channel {
    if network.ends(link)[0] == node { Channel::forward(link.0) } else { Channel::backward(link.0) }
}

/// Scrambles a number, the same way on every platform: the finaliser of SplitMix64.
#[inline]
fn mix(mut value: u64) -> u64 {
    value = (value ^ value >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    value = (value ^ value >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ value >> 31
}
