//! Which nodes and links fail: random ones or the busiest.

use rackwise_core::{Refuse, Seed, Share};
use rand::seq::SliceRandom;

use crate::routing::Loads;
use crate::{Error, LinkId, Network, NodeId};

/// Nodes and links to take out of a network with [`Network::without`].
#[derive(Debug, Clone, PartialEq, Eq, Default)]
pub struct Failures {
    /// These fail together with their links.
    pub nodes: Vec<NodeId>,
    /// These fail alone.
    pub links: Vec<LinkId>,
}

/// The kind of part that fails.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Element {
    /// Hosts and switches alike.
    Nodes,
    /// Switches only.
    Switches,
    /// Links only.
    Links,
}

/// All parts of one kind, in the order in which they fail.
///
/// ```
/// use rackwise_topology::{Element, FailureOrder, Lattice, Seed, generate};
///
/// let torus = generate::grid(Lattice::torus(&[10, 10])?)?;
/// let failures = FailureOrder::random(&torus, Element::Nodes, Seed(1)).first("5%".parse()?);
/// assert_eq!(torus.without(&failures).node_count(), 95);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FailureOrder(Failures);

impl FailureOrder {
    /// Every order is equally likely.
    pub fn random(network: &Network, element: Element, seed: Seed) -> Self {
        let (mut all, mut random) = (every(network, element), seed.stream());
        all.nodes.shuffle(&mut random);
        all.links.shuffle(&mut random);
        Self(all)
    }

    /// The most loaded part fails first, and the earlier one on a tie. The ranking is made once:
    /// it does not follow the load as failures move it. Fails for links if `loads` has none.
    pub fn by_load(network: &Network, element: Element, loads: &Loads) -> Result<Self, Error> {
        let fits = loads.nodes().len() == network.node_count()
            && loads.links().is_none_or(|it| it.len() == network.link_count());
        Error::unless(fits, "these are the loads of another network", "route on this one")?;
        // Rounding keeps the last bits of equal loads from deciding a tie.
        let rank = |load: f64| std::cmp::Reverse((load.to_bits() + (1 << 15)) >> 16);
        let mut all = every(network, element);
        all.nodes.sort_by_key(|node| rank(loads.nodes()[node.index()]));
        if element == Element::Links {
            let loads = loads.links().ok_or_else(|| {
                Error::parameters(
                    "links cannot be ranked without their loads",
                    "set `link_loads` in the traffic",
                )
            })?;
            all.links.sort_by_key(|link| rank(loads[link.index()]));
        }
        Ok(Self(all))
    }

    /// The first `share` of the parts, to the nearest whole number.
    pub fn first(&self, share: Share) -> Failures {
        let Failures { nodes, links } = &self.0;
        Failures {
            nodes: nodes[..share.of(nodes.len())].to_vec(),
            links: links[..share.of(links.len())].to_vec(),
        }
    }
}

fn every(network: &Network, element: Element) -> Failures {
    match element {
        Element::Nodes => Failures { nodes: network.nodes().collect(), links: Vec::new() },
        Element::Switches => Failures { nodes: network.switches().collect(), links: Vec::new() },
        Element::Links => Failures { nodes: Vec::new(), links: network.links().collect() },
    }
}
