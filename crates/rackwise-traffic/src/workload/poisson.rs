//! Random background traffic.

use std::str::FromStr;

use rackwise_core::sheet::{Field, Sheet};
use rackwise_core::{Bytes, Distribution, Number, ParseError, Seed, exponential};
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
            let size = self.sizes.0.draw(&mut random).round().max(1.0);
            workload.flow(Flow { label, ..Flow::new(hosts[from], hosts[to], size) }, time);
        }
        Ok(())
    }
}

/// A [`Distribution`] of sizes, such as `1MB`, `exponential:1MB` or `log-uniform:100kB-100MB`, or
/// one that is read from a table.
#[derive(Debug, Clone, PartialEq)]
pub struct Sizes(Distribution);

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
        let last = points.last().filter(|&&(size, all)| size >= 1.0 && [1.0, 100.0].contains(&all));
        let shares = |&(_, all): &(f64, f64)| {
            points.iter().map(|&(size, share)| (size, share / all)).collect()
        };
        last.map(shares).and_then(Distribution::cumulative).map(Self).ok_or_else(|| {
            ParseError::at(
                text,
                last_line,
                "the table does not cover all flows",
                "end it with a positive size at 1 or 100%",
            )
        })
    }

    /// The mean size in bytes.
    pub fn mean(&self) -> f64 {
        self.0.mean()
    }
}

impl FromStr for Sizes {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let size = |text: &str| text.parse().ok().map(Bytes::bytes).filter(|&bytes| bytes >= 1.0);
        Distribution::parse_with(text, size).map(Self).ok_or_else(|| {
            Error::parameters(
                format!("`{text}` is no distribution of sizes"),
                "write it like 1MB, exponential:1MB or log-uniform:100kB-100MB",
            )
        })
    }
}
