//! The grid that gives a network's nodes their coordinates.

use rackwise_core::Refuse;

use crate::{Error, MAX_NODES};

/// The most dimensions that a lattice may have.
pub const MAX_DIMENSIONS: usize = 22;

/// A box of cells in any number of dimensions, with or without wrap-around.
///
/// Cells are numbered in row-major order, last coordinate fastest.
///
/// ```
/// use rackwise_topology::Lattice;
///
/// let torus = Lattice::torus(&[4, 10])?;
/// assert_eq!(torus.coordinates(19).collect::<Vec<_>>(), [1, 9]);
/// assert_eq!(torus.distance(0, 19), 2);
/// assert_eq!(Lattice::mesh(&[4, 10])?.distance(0, 19), 10);
/// # Ok::<(), rackwise_topology::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Lattice {
    sides: Vec<u32>,
    strides: Vec<u32>,
    wraps: bool,
}

impl Lattice {
    /// A lattice whose opposite faces meet.
    pub fn torus(sides: &[u32]) -> Result<Self, Error> {
        Self::new(sides, true)
    }

    /// A lattice that ends at its faces.
    pub fn mesh(sides: &[u32]) -> Result<Self, Error> {
        Self::new(sides, false)
    }

    fn new(sides: &[u32], wraps: bool) -> Result<Self, Error> {
        if !(1..=MAX_DIMENSIONS).contains(&sides.len()) || sides.contains(&0) {
            return Err(Error::parameters(
                format!("a lattice needs 1 to {MAX_DIMENSIONS} sides, each of 1 or more"),
                "write them like 16x16x16",
            ));
        }
        let mut strides = vec![0; sides.len()];
        let mut cells = 1u32;
        for (stride, &side) in strides.iter_mut().zip(sides).rev() {
            *stride = cells;
            cells = cells.saturating_mul(side);
        }
        if cells as usize > MAX_NODES {
            return Err(Error::TooManyNodes);
        }
        Ok(Self { sides: sides.to_vec(), strides, wraps })
    }

    /// The number of cells along each dimension.
    pub fn sides(&self) -> &[u32] {
        &self.sides
    }

    /// Whether this is a torus.
    pub fn wraps(&self) -> bool {
        self.wraps
    }

    /// The number of cells.
    pub fn cell_count(&self) -> u32 {
        self.sides[0] * self.strides[0]
    }

    /// The coordinates of a cell, x first.
    pub fn coordinates(&self, cell: u32) -> impl Iterator<Item = u32> {
        self.sides.iter().zip(&self.strides).map(move |(side, stride)| cell / stride % side)
    }

    /// The Manhattan distance between two cells, the short way round on a torus.
    pub fn distance(&self, a: u32, b: u32) -> u32 {
        let pairs = self.coordinates(a).zip(self.coordinates(b));
        pairs.zip(self.circumferences()).map(|((a, b), around)| gap(around, a, b)).sum()
    }

    /// The greatest distance between two cells.
    pub fn diameter(&self) -> u32 {
        self.sides.iter().map(|side| if self.wraps { side / 2 } else { side - 1 }).sum()
    }

    /// The length of the way round along each dimension, which on a mesh is endless.
    #[inline]
    pub(crate) fn circumferences(&self) -> impl Iterator<Item = u32> {
        self.sides.iter().map(|&side| if self.wraps { side } else { u32::MAX })
    }

    /// The cell `steps` further along `dimension`, unless that is off the edge of a mesh.
    pub(crate) fn step(&self, cell: u32, dimension: usize, steps: u32) -> Option<u32> {
        let (side, stride) = (self.sides[dimension], self.strides[dimension]);
        let from = cell / stride % side;
        let to = from + steps;
        (self.wraps || to < side).then(|| cell - from * stride + to % side * stride)
    }

    /// The next cell towards `to` along the first dimension in which they differ, the short way
    /// round and forwards on a tie.
    pub(crate) fn step_toward(&self, from: u32, to: u32) -> Option<u32> {
        let (dimension, (here, there)) = self
            .coordinates(from)
            .zip(self.coordinates(to))
            .enumerate()
            .find(|(_, (a, b))| a != b)?;
        let (side, stride) = (self.sides[dimension], self.strides[dimension]);
        let forwards =
            if self.wraps { 2 * ((there + side - here) % side) <= side } else { there > here };
        Some(from - here * stride + (here + if forwards { 1 } else { side - 1 }) % side * stride)
    }

    /// The cell of a torus that lies from `cell` as `offset` lies from cell 0.
    pub(crate) fn translate(&self, cell: u32, offset: u32) -> u32 {
        let sums = self.coordinates(cell).zip(self.coordinates(offset)).map(|(a, b)| a + b);
        sums.zip(&self.sides).fold(0, |cell, (sum, side)| cell * side + sum % side)
    }
}

/// The distance between two coordinates on a circle of this `circumference`.
#[inline(always)]
pub(crate) fn gap(circumference: u32, a: u32, b: u32) -> u32 {
    let straight = a.abs_diff(b);
    straight.min(circumference - straight)
}

/// The classes of nodes that translations of an intact lattice network map onto each other.
///
/// A node's class is the sum of its first `dimensions` coordinates modulo `count`. The network
/// looks the same from all nodes of a class, port for port, so one search serves them all.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Orbits {
    pub(crate) dimensions: usize,
    pub(crate) count: u32,
}

impl Orbits {
    pub(crate) fn of(self, lattice: &Lattice, cell: u32) -> u32 {
        lattice.coordinates(cell).take(self.dimensions).sum::<u32>() % self.count
    }

    /// One cell of each class.
    pub(crate) fn representatives(self, lattice: &Lattice) -> impl Iterator<Item = u32> {
        (0..self.count).map(|x| x * lattice.strides[0])
    }
}
