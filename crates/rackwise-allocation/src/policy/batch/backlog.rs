//! The waiting jobs, indexed so that backfilling need not look at each.
//!
//! Jobs of one width form a lane, with a tree of least estimates over its order. A trie over the widths
//! knows each range's least estimate and oldest job. A search thus enters only lanes that have a
//! candidate, and takes logarithmic time in each.

use crate::policy::JobId;

#[derive(Debug, Clone, Copy)]
pub(super) struct Waiting {
    pub(super) id: JobId,
    pub(super) width: u32,
    pub(super) estimate: f64,
}

pub(super) struct Backlog {
    /// Node 0 stands for every empty range, and node 1 is the root.
    nodes: Vec<Node>,
    levels: u32,
    lanes: Vec<Lane>,
    pushed: u64,
}

#[derive(Clone, Copy)]
struct Node {
    least_estimate: f64,
    /// The order and the width of the oldest job.
    oldest: (u64, u32),
    /// In a leaf, the first is the number of its lane plus one.
    children: [u32; 2],
}

const EMPTY: Node = Node { least_estimate: f64::INFINITY, oldest: (u64::MAX, 0), children: [0; 2] };

/// The first job so far that may start: its order, its width, and its lane and place there.
type Found = (u64, u32, usize, usize);

impl Backlog {
    pub(super) fn new(widest: u32) -> Self {
        Self {
            nodes: vec![EMPTY; 2],
            levels: u32::BITS - widest.leading_zeros(),
            lanes: Vec::new(),
            pushed: 0,
        }
    }

    #[inline]
    pub(super) fn head_width(&self) -> Option<u32> {
        Some(self.nodes[1].oldest.1).filter(|&width| width > 0)
    }

    pub(super) fn push(&mut self, job: Waiting) {
        self.pushed += 1;
        let mut node = 1;
        for level in (0..=self.levels).rev() {
            let fresh = if level == 0 { self.lanes.len() + 1 } else { self.nodes.len() };
            let it = &mut self.nodes[node];
            (it.least_estimate, it.oldest) =
                (it.least_estimate.min(job.estimate), it.oldest.min((self.pushed, job.width)));
            let child = &mut it.children[side(job.width, level)];
            if *child == 0 {
                *child = fresh as u32;
            }
            node = *child as usize;
            match (node == fresh, level) {
                (true, 0) => self.lanes.push(Lane::default()),
                (true, _) => self.nodes.push(EMPTY),
                (false, _) => {}
            }
        }
        self.lanes[node - 1].push(self.pushed, job);
    }

    /// Takes the oldest job that is no wider than `free`, and either no wider than `spare` or short enough.
    #[inline]
    pub(super) fn take_first(
        &mut self,
        free: u32,
        spare: u32,
        is_short: impl Fn(f64) -> bool,
    ) -> Option<Waiting> {
        let admits = |width: u32, estimate: f64| {
            width <= free && estimate.is_finite() && (width <= spare || is_short(estimate))
        };
        let mut found = (u64::MAX, 0, 0, 0);
        self.search(1, self.levels, 0, &admits, &mut found);
        let (_, width, lane, place) = Some(found).filter(|found| found.0 < u64::MAX)?;
        let job = self.lanes[lane].take(place);
        self.refresh(1, self.levels, width);
        Some(job)
    }

    fn search(
        &self,
        node: usize,
        level: u32,
        narrowest: u32,
        admits: &impl Fn(u32, f64) -> bool,
        found: &mut Found,
    ) {
        let Node { least_estimate, oldest, children } = self.nodes[node];
        if oldest.0 >= found.0 || !admits(narrowest, least_estimate) {
            return;
        }
        if level == 0 {
            let lane = children[0] as usize - 1;
            let (order, place) = self.lanes[lane].first(|estimate| admits(narrowest, estimate));
            *found = (order, narrowest, lane, place).min(*found);
            return;
        }
        let older = side(oldest.1, level);
        for side in [older, 1 - older] {
            self.search(
                children[side] as usize,
                level - 1,
                narrowest | (side as u32) << (level - 1),
                admits,
                found,
            );
        }
    }

    fn refresh(&mut self, node: usize, level: u32, width: u32) {
        let children = self.nodes[node].children.map(|child| child as usize);
        let (least_estimate, oldest) = if level == 0 {
            self.lanes[children[0] - 1].summary()
        } else {
            self.refresh(children[side(width, level)], level - 1, width);
            let [a, b] = children.map(|child| &self.nodes[child]);
            (a.least_estimate.min(b.least_estimate), a.oldest.min(b.oldest))
        };
        self.nodes[node] = Node { least_estimate, oldest, ..self.nodes[node] };
    }
}

/// The child that leads to a width, from a node so many levels above the leaves.
#[inline]
fn side(width: u32, level: u32) -> usize {
    ((u64::from(width) << 1) >> level & 1) as usize
}

#[derive(Default)]
struct Lane {
    /// In order, with gaps where jobs were taken.
    jobs: Vec<(u64, Waiting)>,
    /// A binary tree whose second half is each job's estimate, or infinite for a gap.
    least: Vec<f64>,
    /// The place of the oldest job.
    head: usize,
}

impl Lane {
    fn push(&mut self, order: u64, job: Waiting) {
        if self.jobs.len() == self.least.len() / 2 {
            self.compact();
        }
        self.jobs.push((order, job));
        self.set(self.jobs.len() - 1, job.estimate);
    }

    fn take(&mut self, place: usize) -> Waiting {
        let job = self.jobs[place].1;
        self.jobs[place].1.estimate = f64::INFINITY;
        self.set(place, f64::INFINITY);
        self.head +=
            self.jobs[self.head..].iter().take_while(|it| it.1.estimate.is_infinite()).count();
        if self.head == self.jobs.len() {
            self.jobs.clear();
            self.head = 0;
        }
        job
    }

    /// The order and the place of the first job whose estimate is admitted. There is one.
    fn first(&self, admits: impl Fn(f64) -> bool) -> (u64, usize) {
        let (half, mut node) = (self.least.len() / 2, 1);
        if admits(self.jobs[self.head].1.estimate) {
            node = half + self.head;
        }
        while node < half {
            node = 2 * node + usize::from(!admits(self.least[2 * node]));
        }
        (self.jobs[node - half].0, node - half)
    }

    fn summary(&self) -> (f64, (u64, u32)) {
        (
            self.least[1],
            self.jobs.get(self.head).map_or(EMPTY.oldest, |(order, job)| (*order, job.width)),
        )
    }

    fn set(&mut self, place: usize, mut least: f64) {
        let mut node = self.least.len() / 2 + place;
        while node > 0 && std::mem::replace(&mut self.least[node], least) != least {
            (least, node) = (least.min(self.least[node ^ 1]), node / 2);
        }
    }

    /// Closes the gaps, and leaves room for at least as many jobs again.
    fn compact(&mut self) {
        self.jobs.retain(|it| it.1.estimate.is_finite());
        let half = (2 * self.jobs.len()).next_power_of_two().max(8);
        (self.least, self.head) = (vec![f64::INFINITY; 2 * half], 0);
        self.least[half..].iter_mut().zip(&self.jobs).for_each(|(leaf, it)| *leaf = it.1.estimate);
        (1..half)
            .rev()
            .for_each(|node| self.least[node] = self.least[2 * node].min(self.least[2 * node + 1]));
    }
}
