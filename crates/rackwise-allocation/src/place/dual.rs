//! A first placement, by splitting the graph and the hosts in step.
//!
//! Each split knows where the rest of the graph has gone so far, so a vertex is pulled to the half
//! that is nearer to its neighbours outside.

use std::collections::BinaryHeap;

use foldhash::HashMap;
use rackwise_core::Stream;

use super::faces;
use super::matrix::Matrix;
use super::regions::Region;
use crate::partition::bisect::{Split, UNIT, bisect};
use crate::partition::level::Level;
use crate::partition::recursive::share_out;

/// Each vertex's host.
pub(super) fn place(
    level: &Level,
    matrix: &Matrix,
    all: &Region,
    nearest: &[Vec<u32>],
    cap: u64,
    random: &mut Stream,
) -> Vec<u32> {
    let mut it = Dual {
        level,
        matrix,
        nearest,
        cap,
        regions: vec![all],
        homes: vec![0; level.size()],
        places: vec![0; level.size()],
    };
    let (mut first, mut tries) = (0, 8);
    while first < it.regions.len() {
        let mut members = vec![Vec::new(); it.regions.len() - first];
        (0..)
            .zip(&it.homes)
            .filter(|it| *it.1 as usize >= first)
            .for_each(|(vertex, &home)| members[home as usize - first].push(vertex));
        let (mut waiting, mut ties): (BinaryHeap<_>, _) =
            ((0..members.len()).map(|job| (0, job)).collect(), vec![0; members.len()]);
        // Next comes the region most tied to those that are split, so that all line up with one another.
        let mut done = Vec::new();
        while let Some((_, job)) = waiting.pop() {
            let (vertices, region, halves) = (
                std::mem::take(&mut members[job]),
                it.regions[first + job],
                it.regions.len() as u32,
            );
            let Some(pair) = region.halves.as_deref().filter(|_| !vertices.is_empty()) else {
                continue;
            };
            it.regions.extend(pair);
            it.split(&vertices, halves, tries, random);
            for &[other, weight] in vertices.iter().flat_map(|&vertex| level.edges(vertex as usize))
            {
                if let Some(other) = (it.homes[other as usize] as usize)
                    .checked_sub(first)
                    .filter(|&job| job < members.len())
                {
                    ties[other] += weight;
                    waiting.push((ties[other], other));
                }
            }
            done.push((vertices, halves));
        }
        // The early splits knew little of their neighbours, and get a second chance.
        if done.len() > 1 {
            done.iter().for_each(|(vertices, halves)| it.split(vertices, *halves, 1, random));
        }
        (first, tries) = (first + members.len(), (tries * 3 / 4).max(1));
    }
    it.homes.iter().map(|&home| it.regions[home as usize].hosts[0]).collect()
}

struct Dual<'a> {
    level: &'a Level,
    matrix: &'a Matrix,
    nearest: &'a [Vec<u32>],
    cap: u64,
    regions: Vec<&'a Region>,
    /// Each vertex's region so far.
    homes: Vec<u32>,
    /// Each vertex's place among those that are being split.
    places: Vec<u32>,
}

impl Dual<'_> {
    /// Deals vertices to the region `first` and the next.
    fn split(&mut self, vertices: &[u32], first: u32, tries: usize, random: &mut Stream) {
        let [a, b] = [first, first + 1].map(|half| self.regions[half as usize]);
        let is_again = self.homes[vertices[0] as usize] >= first;
        let start: Vec<bool> =
            vertices.iter().map(|&vertex| self.homes[vertex as usize] != first).collect();
        (0..).zip(vertices).for_each(|(place, &vertex)| {
            (self.homes[vertex as usize], self.places[vertex as usize]) = (first, place)
        });
        let inside = self.level.among(vertices, |vertex| {
            (self.homes[vertex as usize] == first).then(|| self.places[vertex as usize])
        });

        // A region's own spread is no part of how far it is from another.
        let distance = |from: &Region, to: &Region| {
            self.matrix.mean(&from.hosts, &to.hosts) - from.spread.midpoint(to.spread)
        };
        let (apart, mut detours) = (distance(a, b).max(0.01), HashMap::default());
        let mut pull = |&[other, weight]: &[u32; 2]| {
            let home = self.homes[other as usize];
            let detour = || {
                (distance(b, self.regions[home as usize])
                    - distance(a, self.regions[home as usize]))
                    / apart
            };
            if home == first {
                0.0
            } else {
                f64::from(weight) * *detours.entry(home).or_insert_with(detour)
            }
        };
        let mut pulls: Vec<i64> = vertices
            .iter()
            .map(|&vertex| {
                (UNIT as f64 * self.level.edges(vertex as usize).iter().map(&mut pull).sum::<f64>())
                    .round() as i64
            })
            .collect();
        if pulls.iter().all(|&pull| pull == 0) {
            let mut neighbors: Vec<u32> = detours.into_keys().collect();
            neighbors.sort_unstable();
            neighbors
                .into_iter()
                .for_each(|home| self.pull_to_faces(vertices, &inside, [a, b], home, &mut pulls));
        }

        let (weight, rooms) = (
            inside.total_weight(),
            [a, b].map(|half| self.cap.saturating_mul(half.hosts.len() as u64)),
        );
        let mut split = share_out(
            weight,
            rooms.map(|room| room as f64),
            (a.hosts.len() + b.hosts.len()).next_power_of_two().ilog2(),
        );
        // With much room to spare, keeping together beats spreading out.
        if weight as f64 <= 0.85 * (rooms[0] as f64 + rooms[1] as f64) {
            let prefers_second = pulls.iter().sum::<i64>() < 0;
            (split.target, split.caps) = (
                if prefers_second { weight.saturating_sub(rooms[1]) } else { weight.min(rooms[0]) },
                rooms,
            );
        }
        let sides = bisect(
            &inside,
            Split { pulls: &pulls, ..split },
            tries,
            is_again.then_some(start),
            random,
        );
        vertices
            .iter()
            .zip(sides)
            .for_each(|(&vertex, side)| self.homes[vertex as usize] = first + u32::from(side));
    }

    /// Adds the pulls of [`faces`] for the border with the region `home`. `inside` is the graph among the `vertices`.
    fn pull_to_faces(
        &self,
        vertices: &[u32],
        inside: &Level,
        halves: [&Region; 2],
        home: u32,
        pulls: &mut [i64],
    ) {
        let Some([one, other]) = faces::leanings(halves, self.regions[home as usize], self.nearest)
        else {
            return;
        };
        let across = |place: u32| -> u64 {
            let edges = self.level.edges(vertices[place as usize] as usize).iter();
            edges
                .filter(|edge| self.homes[edge[0] as usize] == home)
                .map(|edge| u64::from(edge[1]))
                .sum()
        };
        let border: Vec<u32> =
            (0..vertices.len() as u32).filter(|&place| across(place) > 0).collect();
        let pieces =
            faces::pieces(&border, |place| inside.edges(place as usize).iter().map(|edge| edge[0]));
        for (rank, piece) in pieces.iter().enumerate() {
            let leaning = if rank == 1 && 2 * piece.len() >= pieces[0].len() { other } else { one };
            for &place in piece {
                pulls[place as usize] +=
                    (UNIT as f64 * leaning * across(place) as f64).round() as i64;
            }
        }
    }
}
