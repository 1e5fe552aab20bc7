//! How a placement asks a network for distances, without either knowing the other.

/// The distances between some hosts, which are numbered from 0.
pub trait Hops: Sync {
    /// What stands for two hosts with no path between them.
    const UNREACHABLE: u32 = u32::MAX;

    /// The number of hosts.
    fn host_count(&self) -> usize;

    /// The links on a shortest path from one host to each, in order. They are the same both ways.
    fn hops_from(&self, host: usize) -> Vec<u32>;
}

/// A square matrix of distances.
impl Hops for [Vec<u32>] {
    fn host_count(&self) -> usize {
        self.len()
    }

    fn hops_from(&self, host: usize) -> Vec<u32> {
        self[host].clone()
    }
}
