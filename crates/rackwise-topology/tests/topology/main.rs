//! The crate against slow, obvious twins, against theory and against published values.

mod distances;
mod edge_lists;
mod fabrics;
mod failures;
mod generators;
mod greedy;
mod infiniband;
mod networks;
mod paths;
mod petgraph_interop;
mod shortest;
mod traffic;
