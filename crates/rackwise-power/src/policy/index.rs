//! Finds the cheapest hosts for a task without looking at them all.

use crate::Host;

/// What is known of a group of hosts: enough to bound their cost for any task from below.
pub(super) trait Summary: Copy {
    /// Of no host, or of crashed ones.
    const NOBODY: Self;
    /// Whether its bounds slacken with time, so that a search should renew those that it passes.
    const AGES: bool;

    /// Of two groups together.
    fn join(&self, other: &Self, now: f64) -> Self;
}

/// A binary tree of summaries, searched by branch and bound. Hosts that are alike share subtrees,
/// which keeps the bounds tight.
pub(super) struct Index<S> {
    /// Node 1 is the root, node n has the children 2n and 2n+1, and the second half are the leaves.
    nodes: Vec<S>,
    hosts_by_leaf: Vec<u32>,
    leaves: Vec<u32>,
}

impl<S: Summary> Index<S> {
    /// `traits` gives the two figures of each host on which its costs depend most.
    pub(super) fn new(
        hosts: &[Host],
        traits: impl Fn(&Host) -> [f64; 2],
        summary: impl Fn(usize) -> S,
    ) -> Self {
        let width = hosts.len().next_power_of_two();
        let traits: Vec<_> = hosts.iter().map(|host| (host.profile.full, traits(host))).collect();
        let mut hosts_by_leaf: Vec<u32> = (0..hosts.len() as u32).collect();
        arrange(&mut hosts_by_leaf, width, 0, &traits);
        let (mut nodes, mut leaves) = (vec![S::NOBODY; 2 * width], vec![0; traits.len()]);
        for (leaf, &host) in (width..).zip(&hosts_by_leaf) {
            (nodes[leaf], leaves[host as usize]) = (summary(host as usize), leaf as u32);
        }
        let mut index = Self { nodes, hosts_by_leaf, leaves };
        (1..width).rev().for_each(|node| index.refresh(node, 0.0));
        index
    }

    #[inline]
    pub(super) fn set(&mut self, now: f64, host: u32, summary: S) {
        let mut node = self.leaves[host as usize] as usize;
        self.nodes[node] = summary;
        while node > 1 {
            node /= 2;
            self.refresh(node, now);
        }
    }

    /// Adds to `found`, which keeps the cheapest hosts so far with their costs, in order.
    #[inline]
    pub(super) fn search(
        &mut self,
        search: Search<impl Fn(&S) -> f64, impl Fn(u32) -> f64>,
        found: &mut Vec<(f64, u32)>,
    ) {
        let at_root = (search.bound)(&self.nodes[1]);
        let mut walk = Walk { index: self, search, found, to_beat: f64::INFINITY };
        walk.raise_the_bar();
        walk.visit(1, at_root);
    }

    #[inline]
    fn refresh(&mut self, node: usize, now: f64) {
        self.nodes[node] = self.nodes[2 * node].join(&self.nodes[2 * node + 1], now);
    }
}

/// Splits the hosts by size, and those of one size by each trait in turn, as a k-d tree does.
fn arrange(hosts: &mut [u32], width: usize, depth: usize, traits: &[(usize, [f64; 2])]) {
    if hosts.len() > 1 {
        hosts.sort_by(|&a, &b| {
            let [a, b] = [a, b].map(|host| traits[host as usize]);
            a.0.cmp(&b.0).then(a.1[depth % 2].total_cmp(&b.1[depth % 2]))
        });
        let (left, right) = hosts.split_at_mut(hosts.len().min(width / 2));
        arrange(left, width / 2, depth + 1, traits);
        arrange(right, width / 2, depth + 1, traits);
    }
}

/// What to look for.
pub(super) struct Search<B, C> {
    pub(super) now: f64,
    /// How many hosts.
    pub(super) count: usize,
    /// No host of a group costs less.
    pub(super) bound: B,
    /// What a host costs. An infinite cost rules it out.
    pub(super) cost: C,
}

struct Walk<'a, S, B, C> {
    index: &'a mut Index<S>,
    search: Search<B, C>,
    found: &'a mut Vec<(f64, u32)>,
    to_beat: f64,
}

impl<S: Summary, B: Fn(&S) -> f64, C: Fn(u32) -> f64> Walk<'_, S, B, C> {
    #[inline]
    fn visit(&mut self, node: usize, bound: f64) {
        if bound < self.to_beat {
            match node.checked_sub(self.index.nodes.len() / 2) {
                Some(leaf) => self.consider(self.index.hosts_by_leaf[leaf]),
                None => self.descend(node),
            }
        }
    }

    fn descend(&mut self, node: usize) {
        let (bound, nodes) = (&self.search.bound, &self.index.nodes);
        let bounds = [bound(&nodes[2 * node]), bound(&nodes[2 * node + 1])];
        let better = usize::from(bounds[1] < bounds[0]);
        self.visit(2 * node + better, bounds[better]);
        self.visit(2 * node + 1 - better, bounds[1 - better]);
        if S::AGES {
            self.index.refresh(node, self.search.now);
        }
    }

    fn consider(&mut self, host: u32) {
        let cost = (self.search.cost)(host);
        if cost < self.to_beat {
            self.found.insert(self.found.partition_point(|other| other.0 <= cost), (cost, host));
            self.found.truncate(self.search.count);
            self.raise_the_bar();
        }
    }

    fn raise_the_bar(&mut self) {
        if let Some(&(last, _)) = self.found.get(self.search.count - 1) {
            // Without this margin, rounding would have the search visit all hosts that tie.
            self.to_beat = last - last.abs() * 1e-13;
        }
    }
}

/// Unlike `f64::min`, which looks out for NaN, this is one instruction.
#[inline]
pub(super) fn lesser(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

#[inline]
pub(super) fn greater(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}
