//! The two factors by which a network falls short of its ideal rate.

use rackwise_core::Refuse;

use crate::Error;

pub(crate) fn is_factor(value: f64) -> bool {
    (1e-9..=1.0).contains(&value)
}

/// The share of the network that outside traffic leaves over time: xi(t). It is 1 by default.
#[derive(Debug, Clone, PartialEq)]
pub struct Availability(pub(super) Vec<(f64, f64)>);

impl Default for Availability {
    fn default() -> Self {
        Self(vec![(0.0, 1.0)])
    }
}

impl Availability {
    /// Each share holds from its time in seconds until the next. The first time is 0.
    pub fn steps(steps: Vec<(f64, f64)>) -> Result<Self, Error> {
        let in_order = steps.first().is_some_and(|first| first.0 == 0.0)
            && steps.is_sorted_by(|a, b| a.0 < b.0);
        Error::in_range(in_order, "a time of xi", "rising times from 0")?;
        Error::in_range(
            steps.iter().all(|step| is_factor(step.1)),
            "xi",
            "more than 0 and at most 1",
        )?;
        Ok(Self(steps))
    }

    /// Each step as its start, its end and its share.
    fn spans(&self, from: f64) -> impl Iterator<Item = (f64, f64, f64)> {
        let steps = &self.0[self.0.partition_point(|step| step.0 <= from).saturating_sub(1)..];
        let ends = steps.iter().skip(1).map(|step| step.0).chain([f64::INFINITY]);
        steps.iter().zip(ends).map(move |(&(start, share), end)| (start.max(from), end, share))
    }

    /// How long it takes, starting at `from`, to do `amount` at a rate that depends on xi.
    pub(super) fn time_for(&self, from: f64, mut amount: f64, rate: impl Fn(f64) -> f64) -> f64 {
        for (start, end, share) in self.spans(from) {
            if amount <= rate(share) * (end - start) {
                return start - from + amount / rate(share);
            }
            amount -= rate(share) * (end - start);
        }
        f64::INFINITY
    }

    pub(super) fn mean_until(&self, time: f64) -> f64 {
        self.spans(0.0)
            .map(|(start, end, share)| share * ((end.min(time) - start).max(0.0) / time))
            .sum()
    }
}

/// The efficiency of m streams that compete for a link: delta(m). It is 1 by default, as the paper
/// gives no values.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Efficiency {
    slope: f64,
    table: Vec<(f64, f64)>,
}

impl Efficiency {
    /// The same for any m.
    pub fn constant(delta: f64) -> Result<Self, Error> {
        Self::table(vec![(1.0, delta)])
    }

    /// `1 / (1 + a (m - 1))`.
    pub fn curve(a: f64) -> Result<Self, Error> {
        Error::in_range((0.0..=1e3).contains(&a), "the slope of delta", "0 to 1000")?;
        Ok(Self { slope: a, table: Vec::new() })
    }

    /// Measured at rising m. It is linear in between, and constant beyond either end.
    pub fn table(table: Vec<(f64, f64)>) -> Result<Self, Error> {
        Error::in_range(
            !table.is_empty() && table.is_sorted_by(|a, b| a.0 < b.0),
            "a number of streams",
            "rising numbers",
        )?;
        Error::in_range(
            table.iter().all(|point| is_factor(point.1)),
            "delta",
            "more than 0 and at most 1",
        )?;
        Ok(Self { slope: 0.0, table })
    }

    /// Delta for this many streams.
    pub fn of(&self, streams: usize) -> f64 {
        let m = streams as f64;
        let (below, above) = self.table.split_at(self.table.partition_point(|point| point.0 <= m));
        match (below.last(), above.first()) {
            (Some(&(from, low)), Some(&(to, high))) => {
                low + (high - low) * (m - from) / (to - from)
            }
            (Some(&(_, delta)), None) | (None, Some(&(_, delta))) => delta,
            (None, None) => 1.0 / (1.0 + self.slope * (m - 1.0).max(0.0)),
        }
    }
}
