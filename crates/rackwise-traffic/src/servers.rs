//! Ranks in servers, whose traffic among themselves never enters the fabric.

use std::sync::Arc;

use crate::{Channel, Path, Paths};

/// Where a rank runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Seat {
    /// The host by which it reaches the fabric. Several ranks may share one.
    pub host: u32,
    /// Any number that only the ranks of its server have.
    pub server: u32,
}

/// A fabric as some ranks see it: they are the hosts here, numbered as their seats are listed.
///
/// Inside its server each rank has a link of its own to a switch that is never the bottleneck. These
/// links have no latency, never fail, and are numbered after the fabric's.
#[derive(Debug, Clone)]
pub struct Servers<N> {
    fabric: N,
    fabric_links: u32,
    seats: Arc<[Seat]>,
    bandwidth: f64,
}

impl<N: Paths> Servers<N> {
    /// Inside a server, each rank sends and receives up to `bandwidth` bytes a second.
    pub fn new(fabric: N, seats: impl Into<Arc<[Seat]>>, bandwidth: f64) -> Self {
        let fabric_links = fabric.bandwidths().len() as u32;
        Self { fabric, fabric_links, seats: seats.into(), bandwidth }
    }
}

impl<N: Paths> Paths for Servers<N> {
    fn bandwidths(&self) -> Vec<f64> {
        let mut all = self.fabric.bandwidths();
        all.resize(all.len() + self.seats.len(), self.bandwidth);
        all
    }

    fn is_host(&self, rank: u32) -> bool {
        self.seats.get(rank as usize).is_some_and(|seat| self.fabric.is_host(seat.host))
    }

    fn find(&mut self, from: u32, to: u32, label: u64, path: &mut Path) -> bool {
        match [from, to].map(|rank| self.seats.get(rank as usize)) {
            [Some(a), Some(b)] if a.server == b.server || a.host == b.host => {
                let [from, to] = [from, to].map(|rank| self.fabric_links + rank);
                path.set([Channel::forward(from), Channel::backward(to)], 0.0);
                true
            }
            [Some(a), Some(b)] => self.fabric.find(a.host, b.host, label, path),
            _ => false,
        }
    }

    fn set_link(&mut self, link: u32, up: bool) {
        if link < self.fabric_links {
            self.fabric.set_link(link, up);
        }
    }

    fn keeps_paths(&self) -> bool {
        self.fabric.keeps_paths()
    }
}
