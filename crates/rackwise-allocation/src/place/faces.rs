//! Breaks the tie that a torus leaves in a split.
//!
//! Half of a ring touches the other half at both ends, so a vertex with neighbours there is pulled to
//! neither quarter. The graph could then be cut along any of its axes, of which only one fits. So the
//! border with that neighbour is pulled to one of the two faces, or to both if it comes in two pieces.

use std::cmp::Reverse;

use foldhash::HashSet;

use super::regions::Region;

/// How far each face that two `halves` turn to a `neighbor` lies in the first of them, from -1 to 1.
/// `None` unless there are two faces. `nearest` has the hosts next to each.
pub(super) fn leanings(
    halves: [&Region; 2],
    neighbor: &Region,
    nearest: &[Vec<u32>],
) -> Option<[f64; 2]> {
    let next_to = |host: u32| nearest[host as usize].iter().copied();
    let hosts = halves.iter().flat_map(|half| half.hosts.iter().copied());
    let touching: Vec<u32> =
        hosts.filter(|&host| next_to(host).any(|it| neighbor.holds(it))).collect();
    let leaning = |face: Vec<u32>| {
        face.iter().map(|&host| if halves[0].holds(host) { 1.0 } else { -1.0 }).sum::<f64>()
            / face.len() as f64
    };
    <[_; 2]>::try_from(pieces(&touching, next_to)).ok().map(|faces| faces.map(leaning))
}

/// The connected pieces of some `items`, largest first.
pub(super) fn pieces<I: Iterator<Item = u32>>(
    items: &[u32],
    next_to: impl Fn(u32) -> I,
) -> Vec<Vec<u32>> {
    let (mut left, mut pieces): (HashSet<u32>, Vec<Vec<u32>>) =
        (items.iter().copied().collect(), Vec::new());
    for &first in items {
        let (mut piece, mut done) = (Vec::from_iter(left.take(&first)), 0);
        while let Some(&item) = piece.get(done) {
            piece.extend(next_to(item).filter(|other| left.remove(other)));
            done += 1;
        }
        pieces.extend((done > 0).then_some(piece));
    }
    pieces.sort_by_key(|piece| Reverse(piece.len()));
    pieces
}
