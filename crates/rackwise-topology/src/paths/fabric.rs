//! Which links lead along shortest paths to a target.
//!
//! Neighbouring relays differ in distance by at most 1, so distance modulo 3 tells which is closer.
//! That is two bits, which a search finds for 64 targets at once, when one of them is first needed.

use foldhash::HashMap;
use rackwise_core::paths::Channel;

use super::channel_from;
use crate::{Network, NodeId};

/// The distances kept take at most about this many bytes. Beyond it they are found again.
const MEMORY: usize = 1 << 29;
const NO_RELAY: u32 = u32::MAX;

/// A link as one of its ends sees it.
#[derive(Debug, Clone, Copy)]
pub(super) struct Step {
    pub(super) node: NodeId,
    pub(super) channel: Channel,
}

/// The links that are up.
#[derive(Debug)]
pub(super) struct Fabric {
    /// Each node's place among the relays.
    relays: Vec<u32>,
    relay_nodes: Vec<NodeId>,
    /// Each node's steps, with the relay that each leads to. A relay has only those to relays.
    starts: Vec<u32>,
    steps: Vec<(Step, u32)>,
    /// Hosts that hang on the same relays are one goal. This is each node's, and one node of each.
    goals: Vec<u32>,
    goal_nodes: Vec<NodeId>,
    /// For each 64 goals and each relay: 1 + the distance modulo 3, or 0 for no path, in two words.
    blocks: Vec<Vec<[u64; 2]>>,
    bytes: usize,
}

impl Fabric {
    pub(super) fn new(network: &Network, down: &[bool]) -> Self {
        let relay_nodes: Vec<NodeId> =
            network.nodes().filter(|&node| network.relays(node)).collect();
        let mut relays = vec![NO_RELAY; network.node_count()];
        (0..).zip(&relay_nodes).for_each(|(relay, node)| relays[node.index()] = relay);
        let (mut starts, mut steps) = (vec![0], Vec::new());
        let (mut goals, mut goal_nodes) = (Vec::new(), Vec::new());
        let mut by_relay: HashMap<u32, u32> = HashMap::default();
        for node in network.nodes() {
            let up = network.ports(node).iter().filter(|port| !down[port.link.index()]);
            let all = up.map(|port| {
                (
                    Step { node: port.neighbor, channel: channel_from(network, node, port.link) },
                    relays[port.neighbor.index()],
                )
            });
            let first = steps.len();
            steps.extend(all.filter(|&(_, relay)| relay != NO_RELAY || !network.relays(node)));
            starts.push(steps.len() as u32);
            let new = goal_nodes.len() as u32;
            let goal = match steps[first..] {
                _ if network.is_switched() && network.relays(node) => 0,
                [(_, relay)] if !network.relays(node) => *by_relay.entry(relay).or_insert(new),
                _ => new,
            };
            if goal == new && !(network.is_switched() && network.relays(node)) {
                goal_nodes.push(node);
            }
            goals.push(goal);
        }
        Self {
            blocks: vec![Vec::new(); goal_nodes.len().div_ceil(64)],
            relays,
            relay_nodes,
            starts,
            steps,
            goals,
            goal_nodes,
            bytes: 0,
        }
    }

    pub(super) fn relay_nodes(&self) -> &[NodeId] {
        &self.relay_nodes
    }

    #[inline]
    pub(super) fn relay(&self, node: NodeId) -> Option<usize> {
        Some(self.relays[node.index()])
            .filter(|&relay| relay != NO_RELAY)
            .map(|relay| relay as usize)
    }

    #[inline]
    pub(super) fn steps(&self, node: NodeId) -> &[(Step, u32)] {
        &self.steps[self.starts[node.index()] as usize..self.starts[node.index() + 1] as usize]
    }

    /// The ways to a host.
    #[inline]
    pub(super) fn toward(&mut self, target: NodeId) -> Toward<'_> {
        let goal = self.goals[target.index()] as usize;
        if self.blocks[goal / 64].is_empty() {
            self.search(goal / 64);
        }
        Toward { fabric: self, target, codes: &self.blocks[goal / 64], lane: goal % 64 }
    }

    #[cold]
    fn search(&mut self, block: usize) {
        let count = self.relay_nodes.len();
        self.bytes += 16 * count;
        if self.bytes > MEMORY {
            self.blocks.fill(Vec::new());
            self.bytes = 16 * count;
        }
        // One more entry stands for all that is no relay, and counts as reached.
        let (mut codes, mut arriving) = (vec![[0; 2]; count + 1], vec![0u64; count + 1]);
        let (mut reached, mut touched, mut found) = (vec![0u64; count], vec![0; count + 1], 0);
        reached.push(u64::MAX);
        let arrive = |arriving: &mut [u64],
                      reached: &[u64],
                      touched: &mut [u32],
                      found: &mut usize,
                      relay: u32,
                      lanes: u64| {
            let relay = (relay as usize).min(count);
            let new = lanes & !reached[relay];
            touched[*found] = relay as u32;
            *found += usize::from((arriving[relay] == 0) & (new != 0));
            arriving[relay] |= new;
        };
        for (lane, &goal) in self.goal_nodes.iter().skip(64 * block).take(64).enumerate() {
            match self.relay(goal) {
                Some(relay) => arrive(
                    &mut arriving,
                    &reached,
                    &mut touched,
                    &mut found,
                    relay as u32,
                    1 << lane,
                ),
                None => self.steps(goal).iter().for_each(|&(_, relay)| {
                    arrive(&mut arriving, &reached, &mut touched, &mut found, relay, 1 << lane)
                }),
            }
        }
        let (mut front, mut code) = (Vec::new(), 1);
        while found > 0 {
            front.clear();
            for &relay in &touched[..std::mem::take(&mut found)] {
                let (lanes, [low, high]) =
                    (std::mem::take(&mut arriving[relay as usize]), &mut codes[relay as usize]);
                reached[relay as usize] |= lanes;
                (*low, *high) = (*low | (lanes * (code & 1)), *high | (lanes * (code >> 1)));
                front.push((self.relay_nodes[relay as usize], lanes));
            }
            for &(node, lanes) in &front {
                self.steps(node).iter().for_each(|&(_, relay)| {
                    arrive(&mut arriving, &reached, &mut touched, &mut found, relay, lanes)
                });
            }
            code = code % 3 + 1;
        }
        self.blocks[block] = codes;
    }
}

/// The shortest paths to one host.
pub(super) struct Toward<'a> {
    pub(super) fabric: &'a Fabric,
    pub(super) target: NodeId,
    codes: &'a [[u64; 2]],
    lane: usize,
}

impl Toward<'_> {
    #[inline]
    fn code(&self, relay: u32) -> u64 {
        self.codes
            .get(relay as usize)
            .map_or(0, |[low, high]| (low >> self.lane & 1) | (high >> self.lane & 1) << 1)
    }

    /// Calls `visit` with each step from `here` that lies on a shortest path.
    #[inline]
    pub(super) fn each_next(&self, here: NodeId, mut visit: impl FnMut(Step)) {
        let (fabric, mut arrives) = (self.fabric, false);
        if fabric.relay(self.target).is_none() {
            for (step, _) in fabric.steps(self.target).iter().filter(|(step, _)| step.node == here)
            {
                visit(Step { node: self.target, channel: step.channel.reversed() });
                arrives = true;
            }
        }
        match (fabric.relay(here), fabric.steps(here)) {
            _ if arrives => {}
            (Some(relay), steps) => {
                let closer = [u64::MAX, 3, 1, 2][self.code(relay as u32) as usize];
                steps
                    .iter()
                    .filter(|&&(_, next)| self.code(next) == closer)
                    .for_each(|&(step, _)| visit(step));
            }
            (None, &[(step, relay)]) => {
                (self.code(relay) != 0).then_some(step).into_iter().for_each(visit)
            }
            // The switches of a host with several cables can differ by more than 1.
            (None, steps) => {
                let distances: Vec<_> = steps
                    .iter()
                    .map(|&(step, relay)| (self.code(relay) != 0).then(|| self.distance(step.node)))
                    .collect();
                let least = distances.iter().flatten().min();
                let nearest = steps
                    .iter()
                    .zip(&distances)
                    .filter(|(_, distance)| least.is_some() && distance.as_ref() == least);
                nearest.for_each(|(&(step, _), _)| visit(step));
            }
        }
    }

    /// The links from a relay that has a path to the target.
    fn distance(&self, relay: NodeId) -> usize {
        let onward = |&here: &NodeId| {
            let mut next = None;
            self.each_next(
                here,
                &mut (|step: Step| next = Some(step.node)) as &mut dyn FnMut(Step),
            );
            next.filter(|&next| next != self.target)
        };
        std::iter::successors(Some(relay), onward).count()
    }
}
