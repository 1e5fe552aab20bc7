//! Makes a graph smaller by merging vertices that are strongly joined.

use foldhash::HashMap;
use rackwise_core::Stream;
use rand::RngExt;

use super::level::Level;

const FREE: u32 = u32::MAX;
/// How much a cluster is preferred to a free neighbour. This keeps dense spots together.
const PREFERENCE: f32 = 1.5;
/// Random choices raise a rating by up to this share.
const JITTER: f32 = 0.1;

/// A coarser graph, and the vertex there of each vertex one level down.
pub(crate) struct Coarser {
    pub(crate) level: Level,
    pub(crate) map: Vec<u32>,
}

impl Coarser {
    /// Gives each finer vertex the value of its coarser one.
    pub(crate) fn project<T: Copy>(&self, values: &[T]) -> Vec<T> {
        self.map.iter().map(|&vertex| values[vertex as usize]).collect()
    }

    /// Gives each coarser vertex the value of one of its finer ones.
    pub(crate) fn restrict<T: Copy + Default>(&self, values: &[T]) -> Vec<T> {
        let mut coarse = vec![T::default(); self.level.size()];
        self.map.iter().zip(values).for_each(|(&vertex, &value)| coarse[vertex as usize] = value);
        coarse
    }
}

/// Ever coarser graphs, until one has at most `goal` vertices or hardly shrinks. Only vertices of one
/// of the `groups` are merged, if there are any. `random` varies the choices.
pub(crate) fn coarsen(
    finest: &Level,
    goal: usize,
    groups: &[u64],
    mut random: Option<&mut Stream>,
) -> Vec<Coarser> {
    let heaviest = (2 * finest.total_weight()).div_ceil(goal as u64);
    let (mut levels, mut groups): (Vec<Coarser>, _) = (Vec::new(), groups.to_vec());
    loop {
        let level = levels.last().map_or(finest, |coarser| &coarser.level);
        if level.size() <= goal {
            return levels;
        }
        let salt = random.as_mut().map_or(0, |random| random.random::<u32>() | 1);
        let (map, weights) = match groups[..] {
            [] => cluster(level, heaviest, salt, |_, _| true),
            _ => cluster(level, heaviest, salt, |a, b| groups[a] == groups[b]),
        };
        if weights.len() * 10 > level.size() * 9 {
            return levels;
        }
        let coarser = contract(level, map, weights);
        if !groups.is_empty() {
            groups = coarser.restrict(&groups);
        }
        levels.push(coarser);
    }
}

/// Each vertex in turn pairs with the free neighbour that has the heaviest edge for its own weight. One
/// that has none, or only a poor one, joins a neighbour's cluster; failing that, it joins others that
/// wanted the same cluster, as the leaves of a hub do. Returns each vertex's cluster and their weights.
#[inline]
fn cluster(
    level: &Level,
    heaviest: u64,
    salt: u32,
    may_merge: impl Fn(usize, usize) -> bool,
) -> (Vec<u32>, Vec<u64>) {
    let (mut map, mut weights) = (vec![FREE; level.size()], Vec::with_capacity(level.size()));
    // One over each vertex's weight, which is negative once the vertex is taken.
    let lightness = |weight: u64| 1.0 / (weight as i64 as f32).max(1.0);
    let mut appeal: Vec<f32> = level.weights.iter().map(|&weight| lightness(weight)).collect();
    let mut rejected: HashMap<u32, (u32, usize)> = HashMap::default();
    for vertex in 0..level.size() {
        if map[vertex] != FREE {
            continue;
        }
        let weight = level.weights[vertex];
        let (mut free, mut taken) = ((0.0, FREE), (0.0, FREE));
        for &[other, strength] in
            level.edges(vertex).iter().filter(|edge| may_merge(vertex, edge[0] as usize))
        {
            let noise =
                1.0 + JITTER / 65536.0 * ((other ^ vertex as u32).wrapping_mul(salt) >> 16) as f32;
            let rating = strength as f32 * appeal[other as usize] * noise;
            free = std::hint::select_unpredictable(rating > free.0, (rating, other), free);
            taken = std::hint::select_unpredictable(rating < taken.0, (rating, other), taken);
        }
        let partner = Some(free.1 as usize)
            .filter(|&other| free.1 != FREE && weight + level.weights[other] <= heaviest);
        let wanted = if taken.1 == FREE { FREE } else { map[taken.1 as usize] };
        let fits = |cluster: u32| cluster != FREE && weights[cluster as usize] + weight <= heaviest;
        let mut cluster = weights.len() as u32;
        if fits(wanted) && (partner.is_none() || -taken.0 * PREFERENCE > free.0) {
            cluster = wanted;
        } else if let Some(other) = partner {
            weights.push(level.weights[other]);
            (map[other], appeal[other]) = (cluster, -lightness(weight + level.weights[other]));
        } else {
            // A free neighbour that is too heavy has no cluster yet, and goes by a number that none has.
            let key = if wanted == FREE && free.1 != FREE { !free.1 - 1 } else { wanted };
            match rejected
                .remove(&key)
                .filter(|&(cluster, first)| fits(cluster) && may_merge(vertex, first))
            {
                Some((other, _)) => cluster = other,
                None => {
                    rejected.insert(key, (cluster, vertex));
                    weights.push(0);
                }
            }
        }
        weights[cluster as usize] += weight;
        (map[vertex], appeal[vertex]) = (cluster, -lightness(weights[cluster as usize]));
        if cluster == wanted {
            appeal[taken.1 as usize] = appeal[vertex];
        }
    }
    (map, weights)
}

/// The graph of clusters, given each vertex's cluster and their weights.
pub(crate) fn contract(level: &Level, map: Vec<u32>, weights: Vec<u64>) -> Coarser {
    let count = weights.len();
    let (mut firsts, mut nexts) = (vec![FREE; count], vec![0; level.size()]);
    for (vertex, &cluster) in map.iter().enumerate().rev() {
        nexts[vertex] = std::mem::replace(&mut firsts[cluster as usize], vertex as u32);
    }
    let members = |cluster: usize| {
        let (nexts, known) = (&nexts, |vertex: u32| (vertex != FREE).then_some(vertex as usize));
        std::iter::successors(known(firsts[cluster]), move |&vertex| known(nexts[vertex]))
    };
    let room = |cluster| members(cluster).map(|vertex| level.edges(vertex).len()).sum();
    let coarse = Level::build(
        weights,
        level.arcs,
        room,
        || vec![0u32; count],
        |sums, cluster, edges| {
            // Each neighbour is written, but kept only if it is new. A sum is never 0 once it has begun.
            let mut found = 0;
            sums[cluster] = 1;
            for vertex in members(cluster) {
                for &[other, strength] in level.edges(vertex) {
                    let other = map[other as usize];
                    let sum = sums[other as usize];
                    edges[found][0] = other;
                    found += usize::from(sum == 0);
                    sums[other as usize] = sum.max(1) + strength;
                }
            }
            sums[cluster] = 0;
            edges[..found]
                .iter_mut()
                .for_each(|edge| edge[1] = std::mem::take(&mut sums[edge[0] as usize]) - 1);
            found
        },
    );
    Coarser { level: coarse, map }
}
