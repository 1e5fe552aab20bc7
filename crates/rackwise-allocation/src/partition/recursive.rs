//! A first partition, by splitting the graph and the parts in two again and again.

use rackwise_core::Seed;

use super::bisect::{Split, bisect};
use super::level::Level;

/// Each vertex's part. The first split gets the most `tries`, as it matters most.
pub(super) fn partition(level: &Level, caps: &[u64], tries: usize, seed: Seed) -> Vec<u32> {
    if caps.len() == 1 || level.size() == 0 {
        return vec![0; level.size()];
    }
    let halves = caps.split_at(caps.len() / 2);
    let rooms = [halves.0, halves.1].map(|caps| caps.iter().map(|&cap| cap as f64).sum());
    let split = share_out(level.total_weight(), rooms, caps.len().next_power_of_two().ilog2());
    let sides = bisect(level, split, tries, None, &mut seed.stream());

    let (mut members, mut places) = ([Vec::new(), Vec::new()], Vec::with_capacity(sides.len()));
    for (vertex, &side) in (0..).zip(&sides) {
        places.push(members[usize::from(side)].len() as u32);
        members[usize::from(side)].push(vertex);
    }
    let half = |side: bool, caps: &[u64]| {
        let members = &members[usize::from(side)];
        if caps.len() == 1 {
            return vec![0; members.len()];
        }
        let level = level.among(members, |vertex| {
            (sides[vertex as usize] == side).then(|| places[vertex as usize])
        });
        partition(&level, caps, (tries * 4 / 5).max(1), seed.child(side.into()))
    };
    let (first, second) = rayon::join(|| half(false, halves.0), || half(true, halves.1));
    let part = |(&side, place): (&bool, u32)| {
        if side { halves.0.len() as u32 + second[place as usize] } else { first[place as usize] }
    };
    sides.iter().zip(places).map(part).collect()
}

/// Divides a weight in proportion to two rooms, and lets each side use its part of the spare room for
/// one of the splits that are left.
pub(crate) fn share_out(weight: u64, rooms: [f64; 2], splits_left: u32) -> Split<'static> {
    let target = (weight as f64 * rooms[0] / (rooms[0] + rooms[1]).max(1.0)).round() as u64;
    let targets = [target.min(weight), weight.saturating_sub(target)];
    let spare =
        |side: usize| (rooms[side] - targets[side] as f64).max(0.0) / f64::from(splits_left.max(1));
    Split {
        target,
        caps: [0, 1].map(|side| targets[side] + spare(side).min(weight as f64) as u64),
        pulls: &[],
    }
}
