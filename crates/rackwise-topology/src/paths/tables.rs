//! Static routing tables: for each relay and target, one next link.

use rackwise_core::Refuse;

use super::fabric::{Fabric, Step, Toward};
use crate::{Error, Network, NodeId};

const MAX_ENTRIES: usize = 1 << 28;

pub(super) fn check_size(network: &Network) -> Result<(), Error> {
    let relays = network.nodes().filter(|&node| network.relays(node)).count();
    if relays * network.host_count() > MAX_ENTRIES {
        return Err(Error::parameters(
            format!("the routing tables would have more than the limit of {MAX_ENTRIES} entries"),
            "use ecmp",
        ));
    }
    Ok(())
}

#[derive(Debug)]
pub(super) struct Tables {
    /// For each host and then each relay, which of its next steps to take.
    choices: Vec<Vec<u16>>,
}

impl Tables {
    /// For each target in turn, every relay that gets traffic for it picks the next link that it
    /// has used least. Counting only the targets that really pass keeps the tiers of a tree from
    /// all making the same choice, and gives d-mod-k routing on a fat tree.
    pub(super) fn new(network: &Network, fabric: &mut Fabric) -> Self {
        let has_hosts = |&relay: &NodeId| {
            !network.is_switched() || network.neighbors(relay).any(|next| !network.relays(next))
        };
        let entries: Vec<NodeId> = fabric.relay_nodes().iter().copied().filter(has_hosts).collect();
        let mut uses = vec![0u32; 2 * network.link_count()];
        let mut choices = vec![Vec::new(); network.node_count()];
        for target in network.hosts() {
            let toward = fabric.toward(target);
            let mut table = vec![u16::MAX; toward.fabric.relay_nodes().len()];
            for mut here in entries.iter().copied() {
                while let Some(relay) = toward
                    .fabric
                    .relay(here)
                    .filter(|&relay| here != target && table[relay] == u16::MAX)
                {
                    let (mut best, mut place): (Option<(u32, u16, Step)>, u16) = (None, 0);
                    toward.each_next(here, |step| {
                        let used = uses[step.channel.index()];
                        best = best
                            .filter(|best| best.0 <= used || place == u16::MAX)
                            .or(Some((used, place, step)));
                        place = place.saturating_add(1);
                    });
                    let Some((_, place, step)) = best else { break };
                    uses[step.channel.index()] += 1;
                    (table[relay], here) = (place, step.node);
                }
            }
            choices[target.index()] = table;
        }
        Self { choices }
    }

    /// A host with several cables takes them in turn by target.
    pub(super) fn next(&self, toward: &Toward, here: NodeId) -> Option<Step> {
        let mut count = 0;
        let choice = match toward.fabric.relay(here) {
            Some(relay) => self.choices[toward.target.index()][relay].into(),
            None => {
                toward.each_next(here, |_| count += 1);
                toward.target.index() % std::mem::take(&mut count).max(1)
            }
        };
        let mut chosen = None;
        toward.each_next(here, |step| {
            chosen = chosen.or((count == choice).then_some(step));
            count += 1;
        });
        chosen
    }
}
