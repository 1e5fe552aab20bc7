//! Which links lead along shortest paths to a target.
//!
//! Neighbouring relays differ in distance by at most 1, so distance modulo 3 tells which is closer.
//! That is two bits, which a search finds for 512 targets at once, when one of them is first needed.

use foldhash::HashMap;
use rackwise_core::paths::Channel;

use super::channel_from;
use crate::{Network, NodeId};

/// The distances kept take at most about this many bytes. Beyond it they are found again.
const MEMORY: usize = 1 << 29;
const NO_RELAY: u32 = u32::MAX;
/// One search fills this many blocks of 64 goals.
const WORDS: usize = 8;

/// One bit for each goal of a search.
type Lanes = [u64; WORDS];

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
        let (mut starts, mut steps) =
            (Vec::with_capacity(relays.len() + 1), Vec::with_capacity(2 * network.link_count()));
        starts.push(0);
        let (mut goals, mut goal_nodes) =
            (Vec::with_capacity(relays.len()), Vec::with_capacity(relays.len()));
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
            self.fill_blocks(goal / 64 / WORDS * WORDS);
        }
        Toward { fabric: self, target, codes: &self.blocks[goal / 64], lane: goal % 64 }
    }

    #[cold]
    fn fill_blocks(&mut self, first: usize) {
        let bytes = 16 * WORDS * self.relay_nodes.len();
        self.bytes += bytes;
        if self.bytes > MEMORY {
            self.blocks.fill(Vec::new());
            self.bytes = bytes;
        }
        let codes = self.search(&self.goal_nodes[64 * first..]);
        for (word, block) in self.blocks[first..].iter_mut().take(WORDS).enumerate() {
            *block = codes.iter().map(|[low, high]| [low[word], high[word]]).collect();
        }
    }

    /// Each relay's codes for as many of the goals as there are lanes.
    fn search(&self, goals: &[NodeId]) -> Vec<[Lanes; 2]> {
        let count = self.relay_nodes.len();
        // One more entry keeps a block from being empty, which means that it is not yet filled.
        let mut codes = vec![[[0; WORDS]; 2]; count + 1];
        let (mut front, mut next) = (Front::new(count), Front::new(count));
        for (lane, &goal) in goals.iter().take(64 * WORDS).enumerate() {
            let mut lanes = [0; WORDS];
            lanes[lane / 64] = 1 << (lane % 64);
            match self.relay(goal) {
                Some(relay) => front.add(relay, &lanes),
                None => {
                    let relays = self.steps(goal).iter().filter(|&&(_, relay)| relay != NO_RELAY);
                    relays.for_each(|&(_, relay)| front.add(relay as usize, &lanes));
                }
            }
        }
        let mut code = 1u64;
        while front.len > 0 {
            let [low_mask, high_mask] = [code & 1, code >> 1].map(u64::wrapping_neg);
            front.drain(|relay, mut lanes| {
                let [low, high] = &mut codes[relay];
                for word in 0..WORDS {
                    lanes[word] &= !(low[word] | high[word]);
                    low[word] |= lanes[word] & low_mask;
                    high[word] |= lanes[word] & high_mask;
                }
                if lanes.iter().fold(0, |any, word| any | word) != 0 {
                    for &(_, neighbor) in self.steps(self.relay_nodes[relay]) {
                        next.add(neighbor as usize, &lanes);
                    }
                }
            });
            std::mem::swap(&mut front, &mut next);
            code = code % 3 + 1;
        }
        codes
    }
}

/// The relays at which one level of a search arrives, and from which goals.
struct Front {
    arriving: Vec<Lanes>,
    listed: Vec<bool>,
    relays: Vec<u32>,
    len: usize,
}

impl Front {
    fn new(count: usize) -> Self {
        Self {
            arriving: vec![[0; WORDS]; count],
            listed: vec![false; count],
            relays: vec![0; count + 1],
            len: 0,
        }
    }

    #[inline]
    fn add(&mut self, relay: usize, lanes: &Lanes) {
        // Always writing, and counting only what is new, saves a branch that is taken at random.
        self.relays[self.len] = relay as u32;
        self.len += usize::from(!std::mem::replace(&mut self.listed[relay], true));
        self.arriving[relay].iter_mut().zip(lanes).for_each(|(word, more)| *word |= more);
    }

    #[inline]
    fn drain(&mut self, mut visit: impl FnMut(usize, Lanes)) {
        for &relay in &self.relays[..std::mem::take(&mut self.len)] {
            self.listed[relay as usize] = false;
            visit(relay as usize, std::mem::take(&mut self.arriving[relay as usize]));
        }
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
