//! How a simulator of traffic asks a network for paths, without either knowing the other.

/// One direction of a full-duplex link. Link l has the channels 2l and 2l+1.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Channel(pub u32);

impl Channel {
    /// From the link's first end to its second.
    pub fn forward(link: u32) -> Self {
        Self(link << 1)
    }

    /// From its second end to its first.
    pub fn backward(link: u32) -> Self {
        Self(link << 1 | 1)
    }

    /// The link.
    #[inline]
    pub fn link(self) -> u32 {
        self.0 >> 1
    }

    /// The other direction of the same link.
    #[must_use]
    pub fn reversed(self) -> Self {
        Self(self.0 ^ 1)
    }

    /// The channel's place in a list with an entry for each channel.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A channel, and the share of a flow that crosses it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Hop {
    /// The channel.
    pub channel: Channel,
    /// 1, unless the flow is split over several ways.
    pub share: f64,
}

/// The channels that a flow crosses.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Path {
    /// All of them.
    pub hops: Vec<Hop>,
    /// The first so many lead from sender to receiver in order, along the way with the greatest shares.
    pub widest: usize,
    /// The seconds that the slowest way takes.
    pub latency: f64,
}

impl Path {
    /// Makes this a single way.
    pub fn set(&mut self, channels: impl IntoIterator<Item = Channel>, latency: f64) {
        self.hops.clear();
        self.hops.extend(channels.into_iter().map(|channel| Hop { channel, share: 1.0 }));
        (self.widest, self.latency) = (self.hops.len(), latency);
    }
}

/// A network with a routing. Nodes and links are numbered from 0.
pub trait Paths {
    /// Each link's bandwidth in each direction, in bytes a second.
    fn bandwidths(&self) -> Vec<f64>;

    /// Whether flows can start and end at this node.
    fn is_host(&self, node: u32) -> bool;

    /// Overwrites `path` with that from one host to another, or returns false if there is none.
    /// While no link changes, the same arguments give the same path.
    fn find(&mut self, from: u32, to: u32, label: u64, path: &mut Path) -> bool;

    /// A link fails or returns.
    fn set_link(&mut self, link: u32, up: bool);

    /// Whether a failure is sure to change only the paths that cross it. Others then need not be found again.
    fn keeps_paths(&self) -> bool {
        false
    }
}
