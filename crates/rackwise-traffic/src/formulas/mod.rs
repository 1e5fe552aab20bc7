//! The delay formulas of Hu, Zhao and Deng (2007), corrected and as printed.
//!
//! Rates are in messages a second. A delay ratio D is the extra time over the ideal time.
//!
//! ```
//! use rackwise_traffic::formulas::{Pattern, Setup};
//!
//! let setup = Setup::new(Pattern::OneToMany, 1250.0, 1000.0, vec![250.0, 500.0, 750.0], 1000.0);
//! let delay = setup.delay()?;
//! assert_eq!(delay.ideal, 3.0);
//! assert!((delay.ratio() - 0.2).abs() < 1e-12 && (delay.ratio_as_printed - 0.4).abs() < 1e-12);
//! # Ok::<(), rackwise_traffic::Error>(())
//! ```

pub(crate) mod factors;
mod simulated;

pub use self::factors::{Availability, Efficiency};
use rackwise_core::Refuse;

use crate::Error;

/// The ideal message rate of a network (phi), from bytes a second and bytes a message.
pub fn ideal_message_rate(bandwidth: f64, message_size: f64) -> f64 {
    bandwidth / message_size
}

/// How the job's nodes communicate.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Pattern {
    /// All nodes send to one host at once.
    ManyToOne,
    /// One host sends to each node in turn.
    OneToMany,
    /// Each node sends to this many peers (c) in turn: the next ones, round a ring.
    ManyToMany(usize),
}

/// A job that shares its nodes' links with their owners' traffic.
#[derive(Debug, Clone, PartialEq)]
pub struct Setup {
    /// How it communicates.
    pub pattern: Pattern,
    /// A link's ideal message rate (phi).
    pub capacity: f64,
    /// The rate at which the job offers messages (R).
    pub rate: f64,
    /// The rate at which each node's owner does (S).
    pub background: Vec<f64>,
    /// The messages of each transfer (M).
    pub messages: f64,
    /// The share of the network that outside traffic leaves (xi).
    pub availability: Availability,
    /// The efficiency of competing streams (delta).
    pub efficiency: Efficiency,
}

/// How long a job's communication takes, in seconds.
#[derive(Debug, Clone, PartialEq)]
pub struct Delay {
    /// On an idle network (TN).
    pub ideal: f64,
    /// With all other traffic (TD), by the corrected formula.
    pub actual: f64,
    /// D by the formula as printed, which for two patterns is negative on an idle network.
    pub ratio_as_printed: f64,
    /// The effective ratio, eta = xi delta, with xi's mean over the actual time.
    pub effective_ratio: f64,
    /// The ideal and the actual time of each node's part.
    pub nodes: Vec<(f64, f64)>,
}

impl Delay {
    /// The delay ratio D.
    pub fn ratio(&self) -> f64 {
        (self.actual - self.ideal) / self.ideal
    }
}

const MAX_NODES: usize = 100_000;

impl Setup {
    /// A setup with no outside traffic and no loss of efficiency.
    pub fn new(
        pattern: Pattern,
        capacity: f64,
        rate: f64,
        background: Vec<f64>,
        messages: f64,
    ) -> Self {
        Self {
            pattern,
            capacity,
            rate,
            background,
            messages,
            availability: Availability::default(),
            efficiency: Efficiency::default(),
        }
    }

    /// Works the formula out.
    pub fn delay(&self) -> Result<Delay, Error> {
        self.check()?;
        let &Self { capacity: phi, rate, messages, ref background, availability: ref xi, .. } =
            self;
        let (n, delta) = (background.len() as f64, self.delta());
        let (total, greatest) =
            (background.iter().sum::<f64>(), background.iter().copied().fold(0.0, f64::max));
        let crowding = |local: f64| 1.0 + local / rate;
        // How long something takes that would take `seconds` with no outside traffic.
        let stretched = |seconds: f64| xi.time_for(0.0, seconds, |xi| xi);

        let (ideal, actual, nodes, printed) = match self.pattern {
            Pattern::ManyToOne => {
                let (ideal, factor) = (messages * n / phi, crowding(total / n) / delta);
                let actual = stretched(ideal * factor);
                (ideal, actual, vec![(ideal, actual); background.len()], factor)
            }
            Pattern::OneToMany => {
                let mut now = 0.0;
                let send = |&local: &f64| {
                    let time = xi
                        .time_for(now, messages, |xi| rate.min(xi * delta * phi / crowding(local)));
                    now += time;
                    (messages / rate, time)
                };
                let nodes = background.iter().map(send).collect();
                (n * messages / rate, now, nodes, (rate + greatest) / (phi * delta))
            }
            Pattern::ManyToMany(peers) => {
                let (c, factor) = (peers as f64, (crowding(greatest) / delta).powi(2));
                let node = |(index, &local): (usize, &f64)| {
                    let receivers: f64 = (1..=peers)
                        .map(|by| crowding(background[(index + by) % background.len()]))
                        .sum();
                    (
                        messages * c * c / phi,
                        stretched(messages * c / phi * crowding(local) * receivers / delta.powi(2)),
                    )
                };
                let ideal = messages * c * c / phi;
                (
                    ideal,
                    stretched(ideal * factor),
                    background.iter().enumerate().map(node).collect(),
                    factor / c,
                )
            }
        };
        let mean_xi = xi.mean_until(actual);
        Ok(Delay {
            ideal,
            actual,
            ratio_as_printed: printed / mean_xi - 1.0,
            effective_ratio: mean_xi * delta,
            nodes,
        })
    }

    /// The inverse: the greatest background rate, the same at every node, at which the delay ratio
    /// is at most `ratio`. `None` if it is more even with no background.
    pub fn background_allowed(&self, ratio: f64) -> Result<Option<f64>, Error> {
        Error::in_range((0.0..=1e9).contains(&ratio), "the allowed delay", "0 or more")?;
        let allows = |rate: f64| {
            let setup = Self { background: vec![rate; self.background.len()], ..self.clone() };
            setup.delay().map(|delay| delay.ratio() <= ratio + 1e-14)
        };
        // At this rate, every pattern is delayed by more.
        let (mut low, mut high) = (0.0, (self.capacity + self.rate) * (ratio + 2.0));
        if !allows(low)? {
            return Ok(None);
        }
        for _ in 0..64 {
            let middle = f64::midpoint(low, high);
            *if allows(middle)? { &mut low } else { &mut high } = middle;
        }
        Ok(Some(low))
    }

    /// Delta for the streams that compete in this pattern.
    fn delta(&self) -> f64 {
        self.efficiency.of(if self.pattern == Pattern::ManyToOne {
            self.background.len()
        } else {
            2
        })
    }

    fn check(&self) -> Result<(), Error> {
        for (value, what) in [
            (self.capacity, "the capacity"),
            (self.rate, "the job's rate"),
            (self.messages, "the number of messages"),
        ] {
            Error::in_range((1e-9..=1e15).contains(&value), what, "a positive number up to 1e15")?;
        }
        let nodes = self.background.len();
        Error::in_range(
            (1..=MAX_NODES).contains(&nodes),
            "the number of nodes",
            "1 to 100,000 background rates",
        )?;
        Error::in_range(
            self.background.iter().all(|rate| (0.0..=1e30).contains(rate)),
            "a background rate",
            "0 or more",
        )?;
        let peers = if let Pattern::ManyToMany(peers) = self.pattern { peers } else { 1 };
        Error::in_range(
            peers >= 1 && peers.saturating_mul(nodes) <= 10 * MAX_NODES,
            "the number of peers",
            "at least 1, and at most 1,000,000 over all nodes",
        )
    }
}
