//! Which nodes and links fail: named ones, random ones, or the busiest.

use foldhash::HashMap;
use rackwise_core::sheet::{lines, unguarded};
use rackwise_core::{ParseError, Seed, Share, closest};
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

impl Failures {
    /// The nodes and links named in `text`, one on each line. Empty lines are skipped, and
    /// everything else is a name, even if it starts with `#`.
    ///
    /// ```
    /// use rackwise_topology::{Failures, generate};
    ///
    /// let star = generate::star(4)?;
    /// let left = star.without(&Failures::named(&star, "h0\nh1--switch\n")?);
    /// assert_eq!((left.host_count(), left.link_count()), (3, 2));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn named(network: &Network, text: &str) -> Result<Self, ParseError> {
        let nodes: HashMap<&str, NodeId> = network.nodes().map(|n| (network.name(n), n)).collect();
        let mut links: Option<HashMap<&str, LinkId>> = None;
        let mut failures = Self::default();
        for name in lines(text).map(str::trim) {
            if let Some(&node) = nodes.get(name).or_else(|| nodes.get(unguarded(name))) {
                failures.nodes.push(node);
                continue;
            }
            let by_name = || network.links().map(|link| (network.link_name(link), link)).collect();
            let links = links.get_or_insert_with(by_name);
            match links.get(name).or_else(|| links.get(unguarded(name))) {
                Some(&link) => failures.links.push(link),
                None => {
                    let cause = format!("the network has no node or link named `{name}`");
                    return Err(ParseError::at(text, name, cause, suggest(network, name)));
                }
            }
        }
        Ok(failures)
    }
}

fn suggest(network: &Network, typed: &str) -> String {
    let nodes = network.nodes().map(|node| network.name(node));
    let names = nodes.chain(network.links().map(|link| network.link_name(link)));
    let reversed = typed.split_once("--").map(|(a, b)| format!("{b}--{a}"));
    let rule = "write one name on each line, as the `nodes` and `links` tables spell it";
    match names
        .clone()
        .find(|&name| Some(name) == reversed.as_deref())
        .or_else(|| closest(typed, names))
    {
        Some(name) => format!("{rule}; the closest is `{name}`"),
        None => rule.to_owned(),
    }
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
