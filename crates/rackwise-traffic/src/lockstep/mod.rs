//! Ranks that move in step: each step begins when the slowest transfer of the one before has arrived.
//!
//! Beside steady background traffic, equal steps then take equal times. So a ring of n ranks costs
//! one step to work out and not 2n, and any number of rounds costs one round.
//!
//! ```
//! use rackwise_traffic::lockstep::Round;
//! use rackwise_traffic::{Phase, Silent, Star};
//!
//! let steps = "all-reduce,size=1GB".parse::<Phase>()?.steps(4)?;
//! let (round, mut star) = (Round { steps: &steps, background: &[] }, Star::new(5, 1e9, 0.0));
//! assert_eq!(round.pace(&mut star)?.map(|pace| pace.seconds), Some(1.5));
//! // Link 0 is a rank's own, and link 4 that of a spare host.
//! assert_eq!(round.seconds_without(&star, &[vec![0], vec![4]], &Silent)?, [None, Some(1.5)]);
//! # Ok::<(), rackwise_traffic::Error>(())
//! ```

mod loads;
mod outages;
mod timer;

use std::collections::BTreeMap;

use rackwise_core::Refuse;

use self::timer::Timer;
use crate::{Channel, Error, Flow, Hop, Paths, Step, Transfer};

/// The communication of one round of a job.
#[derive(Debug, Clone, Copy)]
pub struct Round<'a> {
    /// Its steps, whose ranks are hosts of the network.
    pub steps: &'a [Step],
    /// Flows that go on throughout, whatever their size. One that has no path is silent.
    pub background: &'a [Flow],
}

/// How long a [`Round`] takes, and why.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Pace {
    /// The time of the whole round.
    pub seconds: f64,
    /// The time of one repeat of each step.
    pub steps: Vec<f64>,
    /// The channels that the round's own transfers cross, in order.
    pub channels: Vec<ChannelUse>,
    /// A measure of the work of [`Round::seconds_without`] for each outage that matters, in hops of paths.
    pub effort: f64,
}

/// What a round does on one channel.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ChannelUse {
    /// The channel.
    pub channel: Channel,
    /// The bytes that the round sends over it.
    pub bytes: f64,
    /// The seconds of the steps whose slowest transfer it held back.
    pub limiting: f64,
}

/// Simulating a hop costs about this many times as much as adding it to a load.
const SIMULATION_EFFORT: f64 = 20.0;

impl Round<'_> {
    /// `None` if a transfer has no path.
    pub fn pace(&self, network: &mut impl Paths) -> Result<Option<Pace>, Error> {
        self.check(network)?;
        let mut timer = Timer::new(network)?;
        timer.route_background(self, network, |_, _| {})?;
        let mut pace = Pace::default();
        let mut uses: Vec<Option<ChannelUse>> = vec![None; timer.loads.channels()];
        for step in self.steps {
            let timed = timer.time(self, step, network, |transfer, path| {
                let sent = step.transfers[transfer].bytes * step.repeats as f64;
                for &Hop { channel, share } in &path.hops {
                    uses[channel.index()]
                        .get_or_insert(ChannelUse { channel, bytes: 0.0, limiting: 0.0 })
                        .bytes += sent * share;
                }
            })?;
            let Some(timed) = timed else { return Ok(None) };
            let seconds = timed.seconds * step.repeats as f64;
            for channel in &timed.limits {
                uses[channel.index()].iter_mut().for_each(|used| used.limiting += seconds);
            }
            let hops = timed.hops as f64;
            let hops_each = hops / step.transfers.len().max(1) as f64;
            pace.effort += match (timed.is_simulated, network.keeps_paths()) {
                (true, _) => SIMULATION_EFFORT * (hops + hops_each * self.background.len() as f64),
                (false, true) => {
                    4.0 * (timed.loads.len() as f64
                        + hops * hops_each / timed.loads.len().max(1) as f64)
                }
                (false, false) => hops,
            };
            pace.seconds += seconds;
            pace.steps.push(timed.seconds);
        }
        pace.channels = uses.into_iter().flatten().collect();
        Ok(Some(pace))
    }

    /// What the round offers the network on average, if it is repeated at this pace with so many seconds
    /// of computation between: for each pair, a steady flow that weighs the share of the time that it sends.
    pub fn as_background(&self, pace: &Pace, computation: f64) -> Vec<Flow> {
        let mut pairs = BTreeMap::<(u32, u32), (f64, f64)>::new();
        for (step, seconds) in self.steps.iter().zip(&pace.steps) {
            for Transfer { from, to, bytes } in step.transfers.iter().filter(|it| it.bytes > 0.0) {
                let (sent, sending) = pairs.entry((*from, *to)).or_default();
                *sent += bytes * step.repeats as f64;
                *sending += seconds * step.repeats as f64;
            }
        }
        let period = pace.seconds + computation;
        let flow = |((from, to), (sent, sending)): (_, (f64, f64))| Flow {
            cap: (sent / period).max(1e-18),
            weight: (sending / period).max(1e-18),
            ..Flow::new(from, to, f64::INFINITY)
        };
        pairs.into_iter().map(flow).collect()
    }

    fn check(&self, network: &impl Paths) -> Result<(), Error> {
        let is_valid = |it: &Transfer| {
            network.is_host(it.from) && network.is_host(it.to) && (0.0..=1e30).contains(&it.bytes)
        };
        Error::in_range(
            self.steps.iter().flat_map(|step| &step.transfers).all(is_valid),
            "a transfer's rank or size",
            "hosts of the network and a size of 0 or more",
        )?;
        let is_steady = |it: &Flow| {
            network.is_host(it.from) && network.is_host(it.to) && it.has_sound_weight_and_cap()
        };
        Error::in_range(
            self.background.iter().all(is_steady),
            "a background flow's host, weight or cap",
            "hosts of the network, and positive weights and caps",
        )
    }
}
