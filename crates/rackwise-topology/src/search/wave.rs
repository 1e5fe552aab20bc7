//! The vertices that a search from a whole batch of sources is working on.

use super::Skeleton;
use super::bit_set::BitSet;

/// Opens each vertex, at the latest, on the level at which the nearest source of a batch reaches
/// it, and keeps it open until the search closes it.
///
/// Level 1 holds the sources' neighbours. A source is not at level 0: the search comes back to it
/// like to any other vertex, which is how its twins are found.
///
/// Vertices open and close in blocks of `BLOCK`, which spares a cheap search some bookkeeping.
pub(crate) struct Wave<'a, const BLOCK: u32> {
    skeleton: &'a Skeleton<'a>,
    group: usize,
    level: usize,
    seen: Vec<bool>,
    /// The vertices seen so far, then room for one more.
    order: Vec<u32>,
    front_start: usize,
    front_end: usize,
    /// The sides of the component that have been opened whole.
    floods: usize,
    /// Sweeping in index order is more than twice as fast as in the order of discovery.
    open: [BitSet; 2],
}

impl<'a, const BLOCK: u32> Wave<'a, BLOCK> {
    pub(crate) fn new(skeleton: &'a Skeleton<'a>) -> Self {
        let count = skeleton.vertex_count();
        let mut seen = vec![false; count];
        seen.resize(skeleton.outward.blank() as usize + 1, true);
        Self {
            skeleton,
            group: 0,
            level: 0,
            seen,
            order: vec![0; count + 1],
            front_start: 0,
            front_end: 0,
            floods: 0,
            open: std::array::from_fn(|_| BitSet::new(count.div_ceil(BLOCK as usize))),
        }
    }

    /// Forgets the last search, and moves to level 1 of one from `sources`, all of one group.
    pub(crate) fn start(&mut self, sources: &[u32]) {
        self.open.iter_mut().for_each(BitSet::clear);
        self.restart_front(sources);
        (self.group, self.level, self.floods) = (self.skeleton.group(sources[0]), 1, 0);
        self.open_front();
    }

    /// Moves on by one level.
    pub(crate) fn advance(&mut self) {
        self.level += 1;
        let within_reach = self.skeleton.within_reach(self.group, self.level);
        // A front this wide is about to meet most vertices, and opening all is cheaper than looking.
        if self.floods == 0 && self.front_end - self.front_start <= within_reach.len() / 4 {
            self.push_front();
            self.open_front();
        } else if self.floods < self.skeleton.period {
            self.floods += 1;
            let (seen, order) = (&mut self.seen[..], &mut self.order[..]);
            let end = within_reach.fold(self.front_end, |end, v| reach(seen, order, end, v));
            (self.front_start, self.front_end) = (self.front_end, end);
            self.open_front();
        }
    }

    /// The open blocks of this level, in index order.
    #[inline(always)]
    pub(crate) fn open<'b>(&mut self, room: &'b mut Vec<u32>) -> &'b mut [u32] {
        room.resize(self.seen.len() + 72, 0);
        let count = self.open[self.level % self.skeleton.period].list(room);
        &mut room[..count]
    }

    /// Closes open blocks of this level for the rest of the search.
    #[inline(always)]
    pub(crate) fn close(&mut self, blocks: &[u32]) {
        self.open[self.level % self.skeleton.period].remove(blocks);
    }

    /// The vertices opened so far.
    pub(crate) fn opened(&self) -> &[u32] {
        &self.order[..self.front_end]
    }

    /// Resets `values` to `blank` at every vertex opened so far, and perhaps at others.
    #[inline(always)]
    pub(crate) fn clear<T: Copy>(&self, values: &mut [T], blank: T) {
        reset(values, self.opened(), blank);
    }

    /// Takes `center` and the vertices nearest to it out of `pool`, up to `count` in all.
    pub(super) fn nearest(&mut self, center: u32, count: usize, pool: &mut [bool]) -> Vec<u32> {
        let mut taken = vec![center];
        pool[center as usize] = false;
        self.restart_front(&taken);
        while self.front_start < self.front_end {
            let front = self.order[self.front_start..self.front_end].iter();
            let found = front.filter(|&&vertex| std::mem::take(&mut pool[vertex as usize]));
            taken.extend(found.take(count - taken.len()));
            if taken.len() == count {
                break;
            }
            self.push_front();
        }
        taken
    }

    fn restart_front(&mut self, sources: &[u32]) {
        let (seen, order) = (&mut self.seen[..], &mut self.order[..]);
        reset(&mut seen[..self.skeleton.vertex_count()], &order[..self.front_end], false);
        let mut end = 0;
        for &source in sources {
            // A relay's row has all its neighbours, and is quicker to get at than its ports.
            if self.skeleton.network.relays(self.skeleton.node(source)) {
                self.skeleton
                    .outward
                    .padded(source)
                    .iter()
                    .for_each(|&next| end = reach(seen, order, end, next));
            } else {
                self.skeleton
                    .neighbors(source)
                    .for_each(|next| end = reach(seen, order, end, next));
            }
        }
        (self.front_start, self.front_end) = (0, end);
    }

    fn push_front(&mut self) {
        let (seen, order) = (&mut self.seen[..], &mut self.order[..]);
        let (old, new) = order.split_at_mut(self.front_end);
        let mut found = 0;
        self.skeleton.outward.each(
            old[self.front_start..].iter().copied(),
            #[inline(always)]
            |_, row| {
                found = row.iter().fold(found, |found, &next| reach(seen, new, found, next));
            },
        );
        let end = self.front_end + found;
        (self.front_start, self.front_end) = (self.front_end, end);
    }

    fn open_front(&mut self) {
        let front = &self.order[self.front_start..self.front_end];
        self.open[self.level % self.skeleton.period]
            .extend(front.iter().map(|vertex| vertex / BLOCK));
    }
}

/// Appends `vertex` at `end` unless it was seen, without a branch. Returns the new end.
#[inline(always)]
fn reach(seen: &mut [bool], order: &mut [u32], end: usize, vertex: u32) -> usize {
    order[end] = vertex;
    end + usize::from(!std::mem::replace(&mut seen[vertex as usize], true))
}

#[inline(always)]
fn reset<T: Copy>(values: &mut [T], vertices: &[u32], blank: T) {
    if vertices.len() > values.len() / 4 {
        values.fill(blank);
    } else {
        vertices.iter().for_each(|&vertex| values[vertex as usize] = blank);
    }
}
