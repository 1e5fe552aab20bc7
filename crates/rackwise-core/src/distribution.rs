//! Distributions of sizes, times and other amounts, as people write them.

use std::fmt;
use std::str::FromStr;

use rand::RngExt;

use crate::{Number, Stream, UnitError};

/// A distribution of amounts that are not negative.
///
/// | Written | Means |
/// | --- | --- |
/// | `2` | Always 2 |
/// | `1-3` or `uniform:1-3` | Uniform between the two |
/// | `exponential:2` | Exponential with this mean |
/// | `log-uniform:1-1000` | Uniform in the logarithm |
/// | `pareto:2,shape=2.5` | A heavy tail with this mean. The shape is above 1 |
#[derive(Debug, Clone, PartialEq)]
pub struct Distribution(Shape);

#[derive(Debug, Clone, PartialEq)]
enum Shape {
    Constant(f64),
    Uniform(f64, f64),
    Exponential(f64),
    LogUniform(f64, f64),
    Pareto { mean: f64, shape: f64 },
    Cumulative(Vec<(f64, f64)>),
}

/// A draw from the exponential distribution with mean 1.
#[inline]
pub fn exponential(random: &mut Stream) -> f64 {
    random.sample(rand_distr::Exp1)
}

impl Distribution {
    /// The exponential distribution with mean 1.
    pub const UNIT_EXPONENTIAL: Self = Self(Shape::Exponential(1.0));

    /// Parses a text whose amounts `amount` reads, with whatever units they have.
    pub fn parse_with(text: &str, amount: impl Fn(&str) -> Option<f64>) -> Option<Self> {
        // A minus may also belong to an exponent.
        let range = |text: &str| {
            let ends = |(at, _)| amount(&text[..at]).zip(amount(&text[at + 1..]));
            text.match_indices('-').find_map(ends).filter(|(least, most)| least < most)
        };
        let uniform = |text| range(text).map(|(least, most)| Shape::Uniform(least, most));
        let shape = match text.split_once(':') {
            None => amount(text).map(Shape::Constant).or_else(|| uniform(text))?,
            Some(("uniform", ends)) => uniform(ends)?,
            Some(("exponential", mean)) => Shape::Exponential(amount(mean)?),
            Some(("log-uniform", ends)) => {
                let (least, most) = range(ends).filter(|&(least, _)| least > 0.0)?;
                Shape::LogUniform(least, most)
            }
            Some(("pareto", rest)) => {
                let (mean, shape) = rest.split_once(",shape=")?;
                let shape = shape.parse().ok().filter(|shape| (1.01..=1e3).contains(shape))?;
                Shape::Pareto { mean: amount(mean)?, shape }
            }
            Some(_) => return None,
        };
        Some(Self(shape))
    }

    /// From amounts with the share of draws up to each, which rises from 0 to 1. Amounts are uniform
    /// in between.
    pub fn cumulative(points: Vec<(f64, f64)>) -> Option<Self> {
        let rises = points.is_sorted_by(|a, b| a.0 <= b.0 && a.1 <= b.1);
        let (first, last) = (*points.first()?, *points.last()?);
        let valid =
            rises && first.0 >= 0.0 && last.0.is_finite() && (first.1, last.1) == (0.0, 1.0);
        valid.then_some(Self(Shape::Cumulative(points)))
    }

    /// The mean.
    pub fn mean(&self) -> f64 {
        match self.0 {
            Shape::Constant(mean) | Shape::Exponential(mean) | Shape::Pareto { mean, .. } => mean,
            Shape::Uniform(least, most) => least.midpoint(most),
            Shape::LogUniform(least, most) => (most - least) / (most / least).ln(),
            Shape::Cumulative(ref points) => points
                .windows(2)
                .map(|pair| pair[0].0.midpoint(pair[1].0) * (pair[1].1 - pair[0].1))
                .sum(),
        }
    }

    /// One amount.
    #[inline]
    pub fn draw(&self, random: &mut Stream) -> f64 {
        match self.0 {
            Shape::Constant(amount) => amount,
            Shape::Uniform(least, most) => least + (most - least) * random.random::<f64>(),
            Shape::Exponential(mean) => mean * exponential(random),
            Shape::LogUniform(least, most) => least * (most / least).powf(random.random()),
            Shape::Pareto { mean, shape } => {
                mean * (1.0 - 1.0 / shape) * (exponential(random) / shape).exp()
            }
            Shape::Cumulative(ref points) => {
                let share: f64 = random.random();
                let above = points.partition_point(|point| point.1 <= share);
                let ((low, from), (high, to)) = (points[above - 1], points[above]);
                low + (high - low) * (share - from) / (to - from)
            }
        }
    }
}

impl FromStr for Distribution {
    type Err = UnitError;

    /// Reads a distribution of plain numbers.
    fn from_str(text: &str) -> Result<Self, UnitError> {
        let number = |text: &str| text.parse().ok().map(Number::value);
        Self::parse_with(text, number).ok_or_else(|| UnitError {
            cause: format!("`{text}` is no distribution of plain numbers"),
            remedy: "write it like 2, 1-3, exponential:2, log-uniform:1-1000 or pareto:2,shape=2.5",
        })
    }
}

impl fmt::Display for Distribution {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Shape::Constant(amount) => write!(out, "{amount}"),
            Shape::Uniform(least, most) => write!(out, "{least}-{most}"),
            Shape::Exponential(mean) => write!(out, "exponential:{mean}"),
            Shape::LogUniform(least, most) => write!(out, "log-uniform:{least}-{most}"),
            Shape::Pareto { mean, shape } => write!(out, "pareto:{mean},shape={shape}"),
            Shape::Cumulative(points) => write!(out, "a table of {} points", points.len()),
        }
    }
}

impl serde::Serialize for Distribution {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> serde::Deserialize<'de> for Distribution {
    fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_any(crate::units::NumberOrText::new("a distribution"))
    }
}
