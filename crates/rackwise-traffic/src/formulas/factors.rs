//! The two factors by which a network falls short of its ideal rate.

use rackwise_core::sheet::{Field, Sheet};
use rackwise_core::{ParseError, Seconds, Share};

use crate::Error;

fn is_factor(value: f64) -> bool {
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
        Error::unless(in_order, "a time of xi", "rising times from 0")?;
        Error::unless(
            steps.iter().all(|step| is_factor(step.1)),
            "xi",
            "more than 0 and at most 1",
        )?;
        Ok(Self(steps))
    }

    /// Reads such steps from a sheet with the columns `time` and `xi`.
    pub fn read(text: &str) -> Result<Self, ParseError> {
        const FIELDS: [Field; 2] =
            [Field::required(&["time"]).with_unit(), Field::required(&["xi", "availability"])];
        let steps = read_points(text, &FIELDS, |row| Ok(row.required::<Seconds>(0)?.seconds()))?;
        Self::steps(steps).map_err(|error| ParseError::caused_by(text, &text[..0], error))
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
        Error::unless((0.0..=1e3).contains(&a), "the slope of delta", "0 to 1000")?;
        Ok(Self { slope: a, table: Vec::new() })
    }

    /// Measured at rising m. It is linear in between, and constant beyond either end.
    pub fn table(table: Vec<(f64, f64)>) -> Result<Self, Error> {
        Error::unless(
            !table.is_empty() && table.is_sorted_by(|a, b| a.0 < b.0),
            "a number of streams",
            "rising numbers",
        )?;
        Error::unless(
            table.iter().all(|point| is_factor(point.1)),
            "delta",
            "more than 0 and at most 1",
        )?;
        Ok(Self { slope: 0.0, table })
    }

    /// Reads such a table from a sheet with the columns `streams` and `delta`.
    pub fn read(text: &str) -> Result<Self, ParseError> {
        const FIELDS: [Field; 2] =
            [Field::required(&["streams", "m"]), Field::required(&["delta", "efficiency"])];
        let table = read_points(text, &FIELDS, |row| Ok(row.whole_number(0)? as f64))?;
        Self::table(table).map_err(|error| ParseError::caused_by(text, &text[..0], error))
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

/// Rows of a key and a positive share, sorted by their keys.
fn read_points(
    text: &str,
    fields: &[Field; 2],
    key: impl Fn(&rackwise_core::sheet::Row) -> Result<f64, ParseError>,
) -> Result<Vec<(f64, f64)>, ParseError> {
    let mut points = Vec::new();
    Sheet::new(text, fields)?.each_row(|row| {
        let share = row.required::<Share>(1)?.fraction();
        points.push((key(row)?, share));
        if is_factor(share) {
            Ok(())
        } else {
            Err(row.fault(1, "nothing would get through", "give more than 0"))
        }
    })?;
    points.sort_by(|a: &(f64, f64), b| a.0.total_cmp(&b.0));
    Ok(points)
}
