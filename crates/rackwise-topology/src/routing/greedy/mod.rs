//! Greedy routing by lattice coordinates.
//!
//! `d(v)` is the lattice distance from v to the target, and the outlook `g(v)` is the least `d`
//! that v can see. Both rules move to the neighbour with the least `(g, d)`, the first port on a
//! tie. They differ only once no neighbour is better than the node itself.

mod compass;
mod detour;
mod forest;
mod no_return;
mod tree;

pub use self::detour::{Detour, Greedy};
pub use self::no_return::GreedyNoReturn;

/// How far a node sees when it rates a neighbour.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum LookAhead {
    /// Only the neighbour: `g = d`.
    One,
    /// The neighbour and its own live neighbours.
    #[default]
    Two,
}
