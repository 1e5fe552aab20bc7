//! The best assignment of a tiny graph, by branch and bound.

use super::metric::Metric;
use crate::Graph;

const MOST_VERTICES: usize = 24;
const MOST_PARTS: usize = 64;
/// A search gets the first if it is small enough to nearly always end, and otherwise the second.
const STEPS: [usize; 2] = [20_000_000, 1_000_000];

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
    let parts_alike = |a: u32, b: u32| {
        let mut others = (0..caps.len() as u32).filter(|other| ![a, b].contains(other));
        caps[a as usize] == caps[b as usize]
            && others.all(|other| metric.between(a, other) == metric.between(b, other))
    };
    let twins = (0..caps.len() as u32)
        .map(|part| (0..part).rfind(|&other| parts_alike(part, other)).map(|other| other as usize))
        .collect();
    let floors = floors(graph, metric, caps, &order);
    let is_small = if M::IS_CUT {
        count <= 16
    } else {
        (caps.len() as u64).checked_pow(count as u32).is_some_and(|ways| ways <= 1 << 32)
    };
    let most_steps = STEPS[usize::from(!is_small)];
    let mut search = Search {
        twins,
        floors,
        most_steps,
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
    (search.best.map(|best| best.1), search.steps <= most_steps)
}

/// For each depth, the least cost of the edges among the vertices still to come: those whose ends fit no part together.
fn floors(graph: &Graph, metric: &impl Metric, caps: &[u64], order: &[usize]) -> Vec<u128> {
    let pairs = (0..caps.len() as u32).flat_map(|a| (0..a).map(move |b| metric.between(a, b)));
    let (nearest, largest) = (pairs.min().unwrap_or(0), caps.iter().copied().max().unwrap_or(0));
    let among = |rest: &[usize]| {
        let apart = |&vertex: &usize| {
            let edges = graph.edges(vertex).filter(move |edge| {
                (edge.0 as usize) < vertex && rest.contains(&(edge.0 as usize))
            });
            edges
                .filter(move |edge| graph.weight(vertex) + graph.weight(edge.0 as usize) > largest)
                .map(|edge| u128::from(edge.1))
                .sum::<u128>()
        };
        rest.iter().map(apart).sum::<u128>() * u128::from(nearest)
    };
    (0..=order.len()).map(|depth| among(&order[depth..])).collect()
}

struct Search<'a, M> {
    graph: &'a Graph,
    metric: &'a M,
    caps: &'a [u64],
    order: Vec<usize>,
    /// For each part, the last before it that could stand in for it.
    twins: Vec<Option<usize>>,
    floors: Vec<u128>,
    most_steps: usize,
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
            || self.steps > self.most_steps
            || self.best.as_ref().is_some_and(|best| cost + bound + self.floors[depth] >= best.0)
        {
            return;
        }
        let Some(&vertex) = self.order.get(depth) else {
            self.best = Some((cost, self.parts.clone()));
            return;
        };
        let is_twin = |part: usize| {
            self.twins[part].is_some_and(|other| self.sizes[part] + self.sizes[other] == 0)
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
