//! Random background traffic.

use std::str::FromStr;

use rackwise_core::sheet::{Field, Sheet};
use rackwise_core::{Bytes, Number, ParseError, Seed, Stream};
use rand::RngExt;

use super::{Flow, Workload};
use crate::Error;

/// Flows that arrive as a Poisson process, each between two different random hosts.
#[derive(Debug, Clone, PartialEq)]
pub struct Poisson {
    /// The bytes a second that all hosts together offer, on average.
    pub offered: f64,
    /// The number of flows.
    pub count: usize,
    /// Their sizes.
    pub sizes: Sizes,
}

impl Poisson {
    /// Adds the flows to the workload's current job. Sizes are whole bytes.
    pub fn add_to(&self, workload: &mut Workload, hosts: &[u32], seed: Seed) -> Result<(), Error> {
        Error::unless(hosts.len() >= 2, "the number of hosts", "random traffic at least two")?;
        Error::unless(
            self.offered > 0.0 && self.offered.is_finite(),
            "the load",
            "a positive one",
        )?;
        workload.reserve(self.count as f64)?;
        let (mut random, mut time, gap) = (seed.stream(), 0.0, self.sizes.mean() / self.offered);
        for label in 0..self.count as u64 {
            time += gap * exponential(&mut random);
            let from = random.random_range(0..hosts.len());
            let to = (from + random.random_range(1..hosts.len())) % hosts.len();
            let size = self.sizes.draw(&mut random).round().max(1.0);
            workload.flow(Flow { label, ..Flow::new(hosts[from], hosts[to], size) }, time);
        }
        Ok(())
    }
}

fn exponential(random: &mut Stream) -> f64 {
    -(1.0 - random.random::<f64>()).ln()
}

/// A distribution of sizes. It parses from `1MB`, `exponential:1MB` (the mean) or
/// `log-uniform:100kB-100MB`, or is read from a table.
#[derive(Debug, Clone, PartialEq)]
pub struct Sizes(Shape);

#[derive(Debug, Clone, PartialEq)]
enum Shape {
    Exponential(f64),
    LogUniform(f64, f64),
    /// Sizes with the share of flows up to each, from 0 to 1. Sizes are uniform in between.
    Cumulative(Vec<(f64, f64)>),
}

impl Sizes {
    /// Reads a sheet with rising columns `size` and `cumulative`, which ends at 1 or at 100.
    pub fn read_table(text: &str) -> Result<Self, ParseError> {
        const FIELDS: [Field; 2] = [
            Field::required(&["size", "bytes"]).with_unit(),
            Field::required(&["cumulative", "cdf", "share", "probability"]),
        ];
        let sheet = Sheet::find_header(text, &FIELDS)?
            .map_or_else(|| Sheet::without_header(text, &FIELDS), Ok)?;
        let (mut points, mut last_line): (Vec<(f64, f64)>, _) = (Vec::new(), &text[..0]);
        sheet.each_row(|row| {
            let point = (row.required::<Bytes>(0)?.bytes(), row.required::<Number>(1)?.value());
            if points.last().is_some_and(|last| point.0 < last.0 || point.1 < last.1) {
                return Err(row.fault_in_line(
                    "this row is below the one before",
                    "sort the rows by size, and add the shares up",
                ));
            }
            points.extend(points.is_empty().then_some((point.0, 0.0)).into_iter().chain([point]));
            last_line = row.line();
            Ok(())
        })?;
        let Some(&(_, all)) =
            points.last().filter(|&&(size, all)| size >= 1.0 && [1.0, 100.0].contains(&all))
        else {
            return Err(ParseError::at(
                text,
                last_line,
                "the table does not cover all flows",
                "end it with a positive size at 1 or 100%",
            ));
        };
        Ok(Self(Shape::Cumulative(
            points.into_iter().map(|(size, share)| (size, share / all)).collect(),
        )))
    }

    /// The mean size in bytes.
    pub fn mean(&self) -> f64 {
        match self.0 {
            Shape::Exponential(mean) => mean,
            Shape::LogUniform(least, most) => (most - least) / (most / least).ln(),
            Shape::Cumulative(ref points) => points
                .windows(2)
                .map(|pair| pair[0].0.midpoint(pair[1].0) * (pair[1].1 - pair[0].1))
                .sum(),
        }
    }

    fn draw(&self, random: &mut Stream) -> f64 {
        match self.0 {
            Shape::Exponential(mean) => mean * exponential(random),
            Shape::LogUniform(least, most) => least * (most / least).powf(random.random()),
            Shape::Cumulative(ref points) => {
                let share: f64 = random.random();
                let above = points.partition_point(|point| point.1 <= share);
                let ((low, from), (high, to)) = (points[above - 1], points[above]);
                low + (high - low) * (share - from) / (to - from)
            }
        }
    }
}

impl FromStr for Sizes {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let size = |text: &str| text.parse().ok().map(Bytes::bytes).filter(|&bytes| bytes >= 1.0);
        let shape = match text.split_once(':') {
            None => size(text).map(|size| Shape::Cumulative(vec![(size, 0.0), (size, 1.0)])),
            Some(("exponential", mean)) => size(mean).map(Shape::Exponential),
            Some(("log-uniform", range)) => {
                let ends =
                    range.split_once('-').and_then(|(least, most)| size(least).zip(size(most)));
                ends.filter(|(least, most)| least < most)
                    .map(|(least, most)| Shape::LogUniform(least, most))
            }
            Some(_) => None,
        };
        shape.map(Self).ok_or_else(|| {
            Error::parameters(
                format!("`{text}` is no distribution of sizes"),
                "write it like 1MB, exponential:1MB or log-uniform:100kB-100MB",
            )
        })
    }
}
