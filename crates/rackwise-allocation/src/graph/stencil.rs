//! The traffic of a computation on a regular grid.

use std::str::FromStr;

use rackwise_core::{Bytes, Refuse};

use super::{Graph, check_size};
use crate::Error;

/// A grid of processes that each talk to their neighbours, numbered with the last coordinate fastest.
///
/// It parses from `stencil:64x64x64`, with the options `,wrap`, `,diagonals` and `,bytes=1MB`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Stencil {
    /// One to six sides.
    pub sides: Vec<u32>,
    /// Whether the last process of each line talks to the first.
    pub wraps: bool,
    /// Whether a process also talks to those that share only an edge or a corner with it.
    pub diagonals: bool,
    /// The weight of each edge.
    pub bytes: u64,
}

impl Stencil {
    /// How the text of a stencil starts.
    pub const PREFIX: &str = "stencil:";

    /// Its graph.
    pub fn graph(&self) -> Result<Graph, Error> {
        Error::unless(
            (1..=6).contains(&self.sides.len()),
            "a stencil has 1 to 6 sides",
            "write them like 64x64x64",
        )?;
        let count =
            self.sides.iter().fold(1usize, |count, &side| count.saturating_mul(side as usize));
        // Each step is -1, 0 or 1 along each side.
        let steps = (0..3i64.pow(self.sides.len() as u32)).map(|digits| {
            (0..self.sides.len() as u32)
                .map(|axis| digits / 3i64.pow(axis) % 3 - 1)
                .collect::<Vec<_>>()
        });
        let changes = |step: &Vec<i64>| step.iter().filter(|&&change| change != 0).count();
        let steps: Vec<_> = steps
            .filter(|step| changes(step) == 1 || (self.diagonals && changes(step) > 1))
            .collect();
        check_size(count, count.saturating_mul(steps.len()) / 2)?;

        let (mut offsets, mut neighbors, mut place, mut found) =
            (vec![0], Vec::new(), vec![0; self.sides.len()], Vec::new());
        for vertex in 0..count as u32 {
            let moved = |step: &Vec<i64>| {
                place.iter().zip(step).zip(&self.sides).try_fold(
                    0,
                    |index, ((at, change), &side)| match at + change {
                        to if (0..side.into()).contains(&to) => Some(index * side + to as u32),
                        to => self.wraps.then(|| index * side + to.rem_euclid(side.into()) as u32),
                    },
                )
            };
            found.extend(steps.iter().filter_map(moved).filter(|&other| other != vertex));
            found.sort_unstable();
            found.dedup();
            neighbors.append(&mut found);
            offsets.push(neighbors.len() as u32);
            for (at, &side) in place.iter_mut().zip(&self.sides).rev() {
                *at = (*at + 1) % i64::from(side);
                if *at != 0 {
                    break;
                }
            }
        }
        let weights = vec![self.bytes; if self.bytes == 1 { 0 } else { neighbors.len() }];
        Graph::new(offsets, neighbors, weights, Vec::new())
    }
}

impl FromStr for Stencil {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let parse = || {
            let mut fields = text.strip_prefix(Self::PREFIX)?.split(',');
            let sides = fields
                .next()?
                .split(['x', 'X'])
                .map(|side| side.parse().ok())
                .collect::<Option<_>>()?;
            fields.try_fold(
                Self { sides, wraps: false, diagonals: false, bytes: 1 },
                |it, field| match field.split_once('=') {
                    None if field == "wrap" => Some(Self { wraps: true, ..it }),
                    None if field == "diagonals" => Some(Self { diagonals: true, ..it }),
                    Some(("bytes", size)) => Some(Self {
                        bytes: size.parse::<Bytes>().ok()?.bytes().round() as u64,
                        ..it
                    }),
                    _ => None,
                },
            )
        };
        parse().ok_or_else(|| {
            Error::parameters(
                format!("`{text}` is no stencil"),
                "write it like stencil:64x64x64 or stencil:32x32,wrap,diagonals,bytes=1MB",
            )
        })
    }
}
