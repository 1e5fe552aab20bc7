//! The loads that equal transfers put on channels, which often give their time with no simulation.
//!
//! Let a channel need `t` to carry all its load. Max-min sharing gives each transfer at least the even
//! share of each of its channels, so it is sent within the greatest `t` on its path. And a channel with the
//! greatest `t` of all is full throughout, so its transfers take exactly that. The last arrival is thus at
//! most the greatest sum of a channel's `t` and its longest latency, and equals it if such a channel has that sum.
//! Background flows count by their weight, which holds as long as no cap is below that even share.

use crate::{Channel, Flow, Path};

/// Times that agree to this share are equal.
pub(super) const TIE: f64 = 1e-12;
/// Shares are summed as multiples of one over this, so that taking one out again is exact.
const WHOLE: f64 = (1u64 << 60) as f64;
const MOST_SHARE: f64 = 4.0;

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Load {
    shares: i128,
    /// No transfer here has a longer latency, and `slowest` of them have this one.
    latency: f64,
    slowest: u32,
    is_listed: bool,
}

/// The load of the flows that go on throughout.
#[derive(Debug, Clone, Default)]
pub(super) struct Background {
    /// For each channel; empty if there are no such flows.
    weights: Vec<i128>,
    /// The greatest weight on a channel over its bandwidth.
    busiest: f64,
    /// The greatest weight of a flow over its cap. Infinite if a weight is too great to sum.
    tightest_cap: f64,
}

impl Background {
    /// Adds a flow on its path, or with a `sign` of -1 takes it out again.
    pub(super) fn add(&mut self, flow: &Flow, path: &Path, sign: i128, channels: usize) {
        self.weights.resize(channels, 0);
        for hop in &path.hops {
            self.weights[hop.channel.index()] += sign * fixed(hop.share * flow.weight);
            let is_summed = hop.share * flow.weight <= MOST_SHARE;
            self.tightest_cap = self.tightest_cap.max(if is_summed {
                flow.weight / flow.cap
            } else {
                f64::INFINITY
            });
        }
    }

    /// Call it after the last change.
    pub(super) fn settle(&mut self, loads: &Loads) {
        let pressure =
            |(channel, &weight): (usize, &i128)| real(weight) / loads.bandwidths[channel / 2];
        self.busiest = self.weights.iter().enumerate().map(pressure).fold(0.0, f64::max);
    }
}

#[inline]
fn fixed(share: f64) -> i128 {
    i128::from((share * WHOLE) as i64)
}

/// Two halves convert far faster than the whole.
#[inline]
fn real(shares: i128) -> f64 {
    ((shares >> 60) as i64) as f64 + (shares as i64 & ((1 << 60) - 1)) as f64 / WHOLE
}

pub(super) struct Loads {
    bandwidths: Vec<f64>,
    loads: Vec<Load>,
    used: Vec<Channel>,
    /// Whether a path has had a share that is too great to sum.
    has_overflown: bool,
}

impl Loads {
    pub(super) fn new(bandwidths: Vec<f64>) -> Self {
        let loads = vec![Load::default(); 2 * bandwidths.len()];
        Self { bandwidths, loads, used: Vec::new(), has_overflown: false }
    }

    #[inline]
    pub(super) fn channels(&self) -> usize {
        self.loads.len()
    }

    #[inline]
    pub(super) fn add(&mut self, path: &Path) {
        for hop in &path.hops {
            let load = &mut self.loads[hop.channel.index()];
            if !std::mem::replace(&mut load.is_listed, true) {
                self.used.push(hop.channel);
            }
            if path.latency > load.latency {
                (load.latency, load.slowest) = (path.latency, 0);
            }
            load.shares += fixed(hop.share);
            load.slowest += u32::from(path.latency == load.latency);
            self.has_overflown |= hop.share > MOST_SHARE;
        }
    }

    /// Takes out a path that was added.
    #[inline]
    pub(super) fn remove(&mut self, path: &Path) {
        for hop in &path.hops {
            let load = &mut self.loads[hop.channel.index()];
            load.shares -= fixed(hop.share);
            load.slowest = load.slowest.saturating_sub(u32::from(path.latency == load.latency));
        }
    }

    /// Hands over the loads, and leaves none.
    pub(super) fn take(&mut self) -> Vec<(Channel, Load)> {
        self.used
            .drain(..)
            .map(|channel| (channel, std::mem::take(&mut self.loads[channel.index()])))
            .collect()
    }

    /// Puts back what was taken.
    pub(super) fn restore(&mut self, loads: &[(Channel, Load)]) {
        for &(channel, load) in loads {
            self.loads[channel.index()] = load;
            self.used.push(channel);
        }
    }

    /// When the last transfer arrives if each has so many bytes, and the channels that decide it.
    pub(super) fn proven_time(
        &self,
        bytes: f64,
        background: &Background,
    ) -> Option<(f64, Vec<Channel>)> {
        let needed = |&channel: &Channel| {
            let (load, others) = (
                &self.loads[channel.index()],
                background.weights.get(channel.index()).unwrap_or(&0),
            );
            (load.shares > 0).then(|| {
                (
                    channel,
                    real(load.shares + others) * bytes / self.bandwidths[channel.link() as usize],
                    load,
                )
            })
        };
        let needs: Vec<_> = self.used.iter().filter_map(needed).collect();
        let (busiest, latest) = needs.iter().fold(
            (background.busiest * bytes, 0.0f64),
            |(busiest, latest), &(_, time, load)| {
                (busiest.max(time), latest.max(time + load.latency))
            },
        );
        let decides = |&&(_, time, load): &&(_, f64, &Load)| {
            time >= busiest * (1.0 - TIE)
                && time + load.latency >= latest * (1.0 - TIE)
                && load.slowest > 0
        };
        let limits: Vec<Channel> = needs.iter().filter(decides).map(|need| need.0).collect();
        let no_cap_binds = background.tightest_cap * bytes <= busiest * (1.0 + TIE);
        (!limits.is_empty() && no_cap_binds && !self.has_overflown).then_some((latest, limits))
    }
}
