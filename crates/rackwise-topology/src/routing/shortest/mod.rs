//! Routing that splits each message evenly over all shortest paths.

mod brandes;

use fearless_simd::{Level, dispatch};

use self::brandes::{LANES, Lane, Totals, accumulate};
use super::{Message, Routing, Tally};
use crate::search::Skeleton;
use crate::{Error, LinkId, Network, NodeId, hops_to};

/// Splits each message evenly over all shortest paths, where parallel links make separate paths.
///
/// On a plain graph a node's load is twice its betweenness. Only messages with no path are lost,
/// and they load nothing. A message that is [walked](Routing::walk) alone cannot split, and takes
/// the first port that lies on a shortest path.
///
/// All pairs take about `n * m` vector operations for n nodes and m links, and 400 bytes a node
/// for each thread. Hosts that hang on the same switches count as one node.
#[derive(Debug)]
pub struct Shortest<'a> {
    skeleton: Skeleton<'a>,
}

impl<'a> Shortest<'a> {
    /// The rule for `network`.
    pub fn new(network: &'a Network) -> Self {
        Self { skeleton: Skeleton::new(network) }
    }

    /// Gives the loads of each vertex's first node to that node, and shares those of its links
    /// among its twins' links.
    fn record(&self, totals: &Totals, tally: &mut Tally) {
        let (skeleton, network) = (&self.skeleton, self.skeleton.network);
        for (vertex, load) in (0..skeleton.vertex_count() as u32).zip(&totals.vertices) {
            tally.nodes[skeleton.node(vertex).index()] += load;
        }
        let (Some(sums), Some(links)) = (&mut tally.links, &totals.links) else { return };
        for link in network.links() {
            let ends = network.ends(link);
            let twin = ends.into_iter().find(|&end| skeleton.weight(end) > 1);
            sums[link.index()] += twin.map_or(links[link.index()], |host| {
                let switch = if ends[0] == host { ends[1] } else { ends[0] };
                let first = skeleton.node(skeleton.vertex(host));
                let same: Option<LinkId> = network.link_between(first, switch);
                links[same.unwrap_or(link).index()] / f64::from(skeleton.weight(host))
            });
        }
    }
}

impl Routing for Shortest<'_> {
    /// Each node's distance to the target.
    type Memory = Vec<Option<u32>>;

    fn network(&self) -> &Network {
        self.skeleton.network
    }

    fn next_hop(&self, message: &Message, hops: &mut Self::Memory) -> Option<NodeId> {
        let network = self.network();
        if hops.is_empty() {
            *hops = hops_to(network, message.target);
        }
        let closer = hops[message.here.index()]?.checked_sub(1);
        network.neighbors(message.here).find(|&next| {
            hops[next.index()] == closer && (next == message.target || network.relays(next))
        })
    }

    fn batches(&self) -> Vec<Vec<NodeId>> {
        let skeleton = &self.skeleton;
        let mut hosts_at = vec![Vec::new(); skeleton.vertex_count()];
        self.network().hosts().for_each(|h| hosts_at[skeleton.vertex(h) as usize].push(h));
        let close = skeleton.batches(LANES, |_| 0);
        let hosts_of = |some: &[Vec<u32>]| {
            some.iter().flatten().flat_map(|&vertex| &hosts_at[vertex as usize]).copied().collect()
        };
        close.chunks((close.len() / 64).clamp(4, 32)).map(hosts_of).collect()
    }

    fn route_to(&self, targets: &[NodeId], tally: &mut Tally) -> Result<(), Error> {
        let skeleton = &self.skeleton;
        let lanes: Vec<Lane> = targets
            .chunk_by(|&a, &b| skeleton.vertex(a) == skeleton.vertex(b))
            .map(|twins| Lane { vertex: skeleton.vertex(twins[0]), targets: twins.len() as u32 })
            .collect();
        let link_loads = tally.links.is_some();
        let totals =
            dispatch!(Level::new(), simd => accumulate(simd, skeleton, &lanes, link_loads));
        if !totals.vertices.iter().all(|load| load.is_finite()) {
            return Err(Error::TooManyPaths);
        }
        self.record(&totals, tally);
        let sent = targets.len() as f64 * self.network().host_count().saturating_sub(1) as f64;
        let delivered = totals.delivered as f64;
        // Each hop but a message's last adds 1 to the loads, so their sum is a whole number.
        let hops = totals.vertices.iter().sum::<f64>().round() + delivered;
        tally.deliver(delivered, hops);
        tally.add_hops(hops);
        tally.lose(sent - delivered);
        Ok(())
    }

    fn samples_by_target(&self) -> bool {
        true
    }

    fn is_translation_invariant(&self) -> bool {
        true
    }
}
