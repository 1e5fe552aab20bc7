//! What an edge between two parts costs, and what moving a vertex would gain.

use super::level::Level;

/// The cost of a unit of edge weight between two parts, which is 0 within one.
pub(crate) trait Metric: Sync {
    /// Whether it is 1 between any two parts.
    const IS_CUT: bool;

    fn between(&self, a: u32, b: u32) -> u32;

    fn cost(&self, level: &Level, parts: &[u32]) -> u64 {
        let of_vertex = |(vertex, &part): (usize, &u32)| {
            level
                .edges(vertex)
                .iter()
                .map(|&[other, weight]| {
                    u64::from(weight) * u64::from(self.between(part, parts[other as usize]))
                })
                .sum::<u64>()
        };
        parts.iter().enumerate().map(of_vertex).sum::<u64>() / 2
    }
}

pub(crate) struct Cut;

impl Metric for Cut {
    const IS_CUT: bool = true;

    #[inline]
    fn between(&self, a: u32, b: u32) -> u32 {
        u32::from(a != b)
    }
}

/// How strongly one vertex is tied to each part.
pub(crate) struct Ties {
    /// For each part, one more than the weight, or 0.
    sums: Vec<u32>,
    /// The other parts that it has neighbours in, with the weights.
    others: Vec<[u32; 2]>,
    count: usize,
    own: [u32; 2],
}

impl Ties {
    pub(crate) fn new(parts: usize) -> Self {
        Self { sums: vec![0; parts], others: vec![[0; 2]; parts + 1], count: 0, own: [0; 2] }
    }

    #[inline]
    pub(crate) fn gather(&mut self, level: &Level, vertex: usize, part_of: impl Fn(usize) -> u32) {
        let (own, mut count) = (part_of(vertex), 0);
        let (sums, others) = (&mut self.sums[..], &mut self.others[..]);
        // Each part is written, but kept only if it is new, which its own never is. That takes no branch.
        sums[own as usize] = 1;
        for &[other, weight] in level.edges(vertex) {
            let part = part_of(other as usize);
            let sum = sums[part as usize];
            others[count][0] = part;
            count += usize::from(sum == 0);
            sums[part as usize] = sum.max(1) + weight;
        }
        let inside = std::mem::take(&mut sums[own as usize]) - 1;
        others[..count]
            .iter_mut()
            .for_each(|it| it[1] = std::mem::take(&mut sums[it[0] as usize]) - 1);
        (self.count, self.own) = (count, [own, inside]);
    }

    #[inline]
    pub(crate) fn others(&self) -> &[[u32; 2]] {
        &self.others[..self.count]
    }

    #[inline]
    pub(crate) fn inside(&self) -> u32 {
        self.own[1]
    }

    /// What the cost would fall by if the vertex moved to a part to which it has some tie.
    #[inline]
    pub(crate) fn gains<M: Metric>(&self, metric: &M) -> impl Fn([u32; 2]) -> i64 {
        let cost_in = move |part: u32| {
            let cost = |&[other, weight]: &[u32; 2]| {
                i64::from(weight) * i64::from(metric.between(part, other))
            };
            self.others().iter().map(cost).sum::<i64>() + cost(&self.own)
        };
        let present = if M::IS_CUT { 0 } else { cost_in(self.own[0]) };
        move |[part, tie]| {
            if M::IS_CUT {
                i64::from(tie) - i64::from(self.own[1])
            } else {
                present - cost_in(part)
            }
        }
    }

    /// The parts that are worth weighing up. With distances each takes time for all, so only strong ties are.
    #[inline]
    pub(crate) fn candidates<M: Metric>(&self) -> impl Iterator<Item = [u32; 2]> {
        let strongest =
            if M::IS_CUT { 0 } else { self.others().iter().map(|tie| tie[1]).max().unwrap_or(0) };
        self.others()
            .iter()
            .copied()
            .filter(move |tie| tie[1] >= strongest.div_ceil(2))
            .take(if M::IS_CUT { usize::MAX } else { 6 })
    }
}
