//! The best assignment of a tiny graph, by branch and bound.

use super::metric::Metric;
use crate::Graph;

/// The search is tried up to this size. It nearly always ends in time up to about 16 vertices.
const MOST_VERTICES: usize = 24;
const MOST_PARTS: usize = 64;
const MOST_STEPS: usize = 20_000_000;

/// Improves on `known`, if it can, and says whether nothing better exists.
pub(crate) fn improve<M: Metric>(
    graph: &Graph,
    metric: &M,
    caps: &[u64],
    known: Option<Vec<u32>>,
) -> (Option<Vec<u32>>, bool) {
    let count = graph.vertex_count();
    if count > MOST_VERTICES || caps.len() > MOST_PARTS {
        return (known, false);
    }
    // Next comes the vertex with the most weight to those before it, so that costs show early.
    let mut order: Vec<usize> = Vec::new();
    let weight_to = |vertex: usize, order: &[usize]| {
        graph
            .edges(vertex)
            .filter(|it| order.contains(&(it.0 as usize)))
            .map(|it| it.1)
            .sum::<u64>()
    };
    while let Some(next) = (0..count)
        .filter(|it| !order.contains(it))
        .max_by_key(|&it| (weight_to(it, &order), graph.weight(it)))
    {
        order.push(next);
    }
    let best = known.map(|parts| (graph.cost(&parts, |a, b| metric.between(a, b)), parts));
    let (costs, parts) = (vec![vec![0; caps.len()]; count], vec![0; count]);
    let mut search = Search {
        graph,
        metric,
        caps,
        order,
        costs,
        parts,
        loads: vec![0; caps.len()],
        sizes: vec![0; caps.len()],
        best,
        steps: 0,
    };
    search.extend(0, 0);
    (search.best.map(|best| best.1), search.steps <= MOST_STEPS)
}

struct Search<'a, M> {
    graph: &'a Graph,
    metric: &'a M,
    caps: &'a [u64],
    order: Vec<usize>,
    /// What each vertex would add in each part, through its edges to those that have one.
    costs: Vec<Vec<u128>>,
    parts: Vec<u32>,
    loads: Vec<u64>,
    sizes: Vec<usize>,
    best: Option<(u128, Vec<u32>)>,
    steps: usize,
}

impl<M: Metric> Search<'_, M> {
    fn extend(&mut self, depth: usize, cost: u128) {
        let (left, count) = (self.order.len() - depth, self.caps.len());
        self.steps += left * count;
        let fits = |vertex: usize, part: &usize| {
            self.loads[*part] + self.graph.weight(vertex) <= self.caps[*part]
        };
        let least = |&vertex: &usize| {
            (0..count).filter(|part| fits(vertex, part)).map(|part| self.costs[vertex][part]).min()
        };
        let Some(bound) = self.order[depth..].iter().map(least).sum::<Option<u128>>() else {
            return;
        };
        // A partition leaves no part empty while there are enough vertices; a placement may.
        let must_fill = if M::IS_CUT {
            count
                .min(self.order.len())
                .saturating_sub(self.sizes.iter().filter(|&&size| size > 0).count())
        } else {
            0
        };
        if must_fill > left
            || self.steps > MOST_STEPS
            || self.best.as_ref().is_some_and(|best| cost + bound >= best.0)
        {
            return;
        }
        let Some(&vertex) = self.order.get(depth) else {
            self.best = Some((cost, self.parts.clone()));
            return;
        };
        let is_twin = |part: usize| {
            M::IS_CUT
                && (0..part).any(|other| {
                    self.sizes[part] + self.sizes[other] == 0 && self.caps[other] == self.caps[part]
                })
        };
        let mut choices: Vec<usize> =
            (0..count).filter(|part| fits(vertex, part) && !is_twin(*part)).collect();
        choices.sort_by_key(|&part| self.costs[vertex][part]);
        for part in choices {
            self.parts[vertex] = part as u32;
            self.shift(vertex, part, 1);
            self.extend(depth + 1, cost + self.costs[vertex][part]);
            self.shift(vertex, part, -1);
        }
    }

    /// Puts a vertex into a part, or with a negative sign takes it out again.
    fn shift(&mut self, vertex: usize, part: usize, sign: i64) {
        self.loads[part] =
            self.loads[part].wrapping_add_signed(sign * self.graph.weight(vertex) as i64);
        self.sizes[part] = self.sizes[part].wrapping_add_signed(sign as isize);
        for (other, weight) in self.graph.edges(vertex) {
            for (there, cost) in (0..).zip(&mut self.costs[other as usize]) {
                *cost = cost.wrapping_add_signed(
                    i128::from(sign)
                        * i128::from(weight)
                        * i128::from(self.metric.between(part as u32, there)),
                );
            }
        }
    }
}
