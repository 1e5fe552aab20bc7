//! Random regular graphs, as Jellyfish has between its switches.

use foldhash::HashSet;
use petgraph::unionfind::UnionFind;
use rackwise_core::Seed;
use rand::RngExt;

pub(super) fn is_possible(switches: usize, degree: usize) -> bool {
    degree < switches
        && (switches * degree).is_multiple_of(2)
        && (degree > 1 || (switches, degree) == (2, 1))
}

/// A ring with chords, whose links then trade ends at random until it is mixed and connected.
pub(super) fn links(switches: usize, degree: usize, seed: Seed) -> Vec<[usize; 2]> {
    let chords =
        (1..=degree / 2).flat_map(|step| (0..switches).map(move |it| [it, (it + step) % switches]));
    let across = (0..switches / 2 * (degree % 2)).map(|it| [it, it + switches / 2]);
    let mut links: Vec<[usize; 2]> = chords.chain(across).collect();
    let sorted = |[a, b]: [usize; 2]| [a.min(b), a.max(b)];
    let (mut present, mut random): (HashSet<_>, _) =
        (links.iter().copied().map(sorted).collect(), seed.stream());
    // With two links each, only the ring is connected.
    let mut is_done = degree <= 2;
    while !is_done {
        for first in (0..links.len()).cycle().take(5 * links.len()) {
            let second = random.random_range(0..links.len() as u32) as usize;
            let (side, [a, b]) = (usize::from(random.random::<bool>()), links[first]);
            let traded = [[a, links[second][side]], [b, links[second][1 - side]]];
            if first != second
                && traded.iter().all(|&link| link[0] != link[1] && !present.contains(&sorted(link)))
            {
                for (place, link) in [first, second].into_iter().zip(traded) {
                    present.remove(&sorted(std::mem::replace(&mut links[place], link)));
                    present.insert(sorted(link));
                }
            }
        }
        let mut groups = UnionFind::new(switches);
        is_done = links.iter().filter(|&&[a, b]| groups.union(a, b)).count() + 1 == switches;
    }
    links
}
