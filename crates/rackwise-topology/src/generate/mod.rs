//! Networks from a few parameters, as functions and as texts such as `ibt:128x128,bypass=8+32`.

mod designs;
mod grid;
mod jellyfish;
mod slim_fly;
mod small_world;
mod spec;
mod switched;

pub use designs::{Design, hypercube};
pub use grid::{grid, ibt};
pub use small_world::{Shortcuts, SmallWorld};
pub use spec::Generator;
pub use switched::{fat_tree, star};
