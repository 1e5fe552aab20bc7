//! Two simple networks, for using this crate alone.

use foldhash::{HashMap, HashSet};

use crate::{Channel, Hop, Path, Paths};

/// Hosts around one switch that is never the bottleneck. Host i has link i, whose forward channel
/// carries what it sends.
#[derive(Debug, Clone)]
pub struct Star {
    /// Each link's bandwidth and latency.
    links: Vec<(f64, f64)>,
    up: Vec<bool>,
}

impl Star {
    /// Links of `bandwidth` bytes a second each way, and of `latency` seconds.
    pub fn new(hosts: usize, bandwidth: f64, latency: f64) -> Self {
        Self::with_links(vec![(bandwidth, latency); hosts])
    }

    /// The same with each link's own bandwidth and latency.
    pub fn with_links(links: Vec<(f64, f64)>) -> Self {
        Self { up: vec![true; links.len()], links }
    }
}

impl Paths for Star {
    fn bandwidths(&self) -> Vec<f64> {
        self.links.iter().map(|link| link.0).collect()
    }

    fn is_host(&self, node: u32) -> bool {
        (node as usize) < self.up.len()
    }

    fn find(&mut self, from: u32, to: u32, _label: u64, path: &mut Path) -> bool {
        let latency = |host| self.links.get(host as usize).map_or(0.0, |link: &(f64, f64)| link.1);
        path.set([Channel::forward(from), Channel::backward(to)], latency(from) + latency(to));
        [from, to].iter().all(|&host| self.up.get(host as usize) == Some(&true))
    }

    fn set_link(&mut self, link: u32, up: bool) {
        self.up.get_mut(link as usize).into_iter().for_each(|state| *state = up);
    }

    fn keeps_paths(&self) -> bool {
        true
    }
}

/// Links, and a fixed path for each pair of hosts that needs one. Any number names a host.
///
/// ```
/// use rackwise_traffic::{Explicit, Flow, Options, Silent, Workload, simulate};
///
/// let mut network = Explicit::default();
/// let [fast, slow] = [10.0, 4.0].map(|bandwidth| network.link(bandwidth, 0.5));
/// network.route(0, 1, [fast, slow]);
///
/// let mut workload = Workload::new();
/// workload.flow(Flow::new(0, 1, 20.0), 0.0);
/// assert_eq!(simulate(&mut network, &workload, &Options::default(), &Silent)?.makespan(), Some(6.0));
/// # Ok::<(), rackwise_traffic::Error>(())
/// ```
#[derive(Debug, Clone, Default)]
pub struct Explicit {
    bandwidths: Vec<f64>,
    latencies: Vec<f64>,
    routes: HashMap<(u32, u32), Vec<Channel>>,
    down: HashSet<u32>,
}

impl Explicit {
    /// Adds a link, and returns its forward channel.
    pub fn link(&mut self, bandwidth: f64, latency: f64) -> Channel {
        self.bandwidths.push(bandwidth);
        self.latencies.push(latency);
        Channel::forward(self.bandwidths.len() as u32 - 1)
    }

    /// Sets the channels that flows from one host to another cross.
    pub fn route(&mut self, from: u32, to: u32, channels: impl IntoIterator<Item = Channel>) {
        self.routes.insert((from, to), channels.into_iter().collect());
    }
}

impl Paths for Explicit {
    fn bandwidths(&self) -> Vec<f64> {
        self.bandwidths.clone()
    }

    fn is_host(&self, _node: u32) -> bool {
        true
    }

    fn find(&mut self, from: u32, to: u32, _label: u64, path: &mut Path) -> bool {
        let Some(channels) = self.routes.get(&(from, to)) else { return false };
        let latency =
            channels.iter().filter_map(|channel| self.latencies.get(channel.link() as usize)).sum();
        path.set(channels.iter().copied(), latency);
        !path.hops.iter().any(|Hop { channel, .. }| self.down.contains(&channel.link()))
    }

    fn set_link(&mut self, link: u32, up: bool) {
        if up {
            self.down.remove(&link)
        } else {
            self.down.insert(link)
        };
    }

    fn keeps_paths(&self) -> bool {
        true
    }
}
