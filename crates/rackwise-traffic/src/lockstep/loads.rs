//! The loads that equal transfers put on channels, which often give their time with no simulation.
//!
//! Let a channel need `t` to carry all its load. Max-min sharing gives each transfer at least the even
//! share of each of its channels, so it is sent within the greatest `t` on its path. And a channel with the
//! greatest `t` of all is full throughout, so its transfers take exactly that. The last arrival is thus at
//! most the greatest sum of a channel's `t` and its longest latency, and equals it if such a channel has that sum.

use crate::{Channel, Path};

/// Times that agree to this share are equal.
pub(super) const TIE: f64 = 1e-12;
/// Shares are summed as multiples of one over this, so that taking one out again is exact.
const WHOLE: f64 = (1u64 << 60) as f64;

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Load {
    shares: i128,
    /// No transfer here has a longer latency, and `slowest` of them have this one.
    latency: f64,
    slowest: u32,
    is_listed: bool,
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
            load.shares += i128::from((hop.share * WHOLE) as i64);
            load.slowest += u32::from(path.latency == load.latency);
            self.has_overflown |= hop.share > 4.0;
        }
    }

    /// Takes out a path that was added.
    #[inline]
    pub(super) fn remove(&mut self, path: &Path) {
        for hop in &path.hops {
            let load = &mut self.loads[hop.channel.index()];
            load.shares -= i128::from((hop.share * WHOLE) as i64);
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
    pub(super) fn proven_time(&self, bytes: f64) -> Option<(f64, Vec<Channel>)> {
        let needed = |&channel: &Channel| {
            let load = &self.loads[channel.index()];
            // Two halves convert far faster than the whole.
            let shares = ((load.shares >> 60) as i64) as f64
                + (load.shares as i64 & ((1 << 60) - 1)) as f64 / WHOLE;
            (load.shares > 0)
                .then(|| (channel, shares * bytes / self.bandwidths[channel.link() as usize], load))
        };
        let needs: Vec<_> = self.used.iter().filter_map(needed).collect();
        let (busiest, latest) =
            needs.iter().fold((0.0f64, 0.0f64), |(busiest, latest), &(_, time, load)| {
                (busiest.max(time), latest.max(time + load.latency))
            });
        let decides = |&&(_, time, load): &&(_, f64, &Load)| {
            time >= busiest * (1.0 - TIE)
                && time + load.latency >= latest * (1.0 - TIE)
                && load.slowest > 0
        };
        let limits: Vec<Channel> = needs.iter().filter(decides).map(|need| need.0).collect();
        (!limits.is_empty() && !self.has_overflown).then_some((latest, limits))
    }
}
