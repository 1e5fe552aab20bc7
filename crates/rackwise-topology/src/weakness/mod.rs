//! Weak spots: parts that all depends on, and parts that are slower or busier than their like.

mod cuts;

use std::collections::BTreeMap;

use rackwise_core::Bandwidth;

pub use self::cuts::{Part, cut_offs};
use crate::routing::Loads;
use crate::{LinkId, Network, tiers};

/// Each link that is slower than is commonest between the same two tiers, with that usual rate; the
/// furthest behind first. The faster rate wins a tie.
pub fn slow_links(network: &Network) -> Vec<(LinkId, Bandwidth)> {
    let tiers = tiers(network, |_| true);
    let mut siblings = BTreeMap::<_, Vec<(f64, LinkId)>>::new();
    for link in network.links() {
        let [a, b] = network.ends(link).map(|end| tiers[end.index()]);
        siblings
            .entry((a.min(b), a.max(b)))
            .or_default()
            .extend(rate(network, link).map(|rate| (rate, link)));
    }
    let mut slow = Vec::new();
    for mut links in siblings.into_values() {
        links.sort_by(|a, b| a.0.total_cmp(&b.0));
        let usual = links
            .chunk_by(|a, b| a.0 == b.0)
            .max_by_key(|alike| alike.len())
            .map_or(0.0, |alike| alike[0].0);
        slow.extend(
            links
                .iter()
                .take_while(|link| link.0 < usual)
                .map(|&(rate, link)| (rate / usual, link, usual)),
        );
    }
    slow.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    slow.into_iter()
        .filter_map(|(_, link, usual)| Some((link, Bandwidth::new(usual).ok()?)))
        .collect()
}

fn rate(network: &Network, link: LinkId) -> Option<f64> {
    network.link_spec(link).bandwidth.map(Bandwidth::bytes_per_second)
}

/// Each link's bytes a second, and true; or if any is unknown, 1 for each and false.
pub fn capacities(network: &Network) -> (Vec<f64>, bool) {
    let known: Option<Vec<f64>> = network.links().map(|link| rate(network, link)).collect();
    known.map_or_else(|| (vec![1.0; network.link_count()], false), |rates| (rates, true))
}

/// How busy each link is when all hosts send evenly to all others.
#[derive(Debug, Clone, PartialEq)]
pub struct Strain {
    /// What each host can send until some link is full, in the unit of [`capacities`].
    pub throughput: f64,
    /// The share of each link that is then in use.
    pub shares: Vec<f64>,
}

impl Strain {
    /// From loads on links, half of which counts for each direction. `None` if no link has any.
    pub fn of(network: &Network, loads: &Loads) -> Option<Self> {
        let seconds: Vec<f64> = loads
            .links()?
            .iter()
            .zip(capacities(network).0)
            .map(|(load, capacity)| load / 2.0 / capacity)
            .collect();
        let longest = seconds.iter().copied().reduce(f64::max).filter(|&longest| longest > 0.0)?;
        let delivered = (network.host_count() - 1) as f64 * (1.0 - loads.lost_share()?);
        Some(Self {
            throughput: delivered / longest,
            shares: seconds.iter().map(|it| it / longest).collect(),
        })
    }
}
