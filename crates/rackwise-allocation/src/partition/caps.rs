//! The most that each part may weigh.

use rackwise_core::Refuse;

use crate::graph::MAX_TOTAL_WEIGHT;
use crate::{Error, Graph, MAX_HOSTS};

/// The most that each part may weigh.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Caps(pub(crate) Vec<u64>);

impl Caps {
    /// These very caps.
    pub fn exactly(caps: Vec<u64>) -> Result<Self, Error> {
        check_count(caps.len())?;
        Ok(Self(caps.into_iter().map(|cap| cap.min(MAX_TOTAL_WEIGHT)).collect()))
    }

    /// `floor((1 + imbalance) * ceil(total / parts))` for each of so many parts.
    pub fn equal(total: u64, parts: usize, imbalance: f64) -> Result<Self, Error> {
        check_count(parts)?;
        Self::exactly(vec![widened(total.div_ceil(parts as u64), imbalance)?; parts])
    }

    /// The same for parts that should share the total in proportion to their `capacities`.
    pub fn in_proportion(total: u64, capacities: &[f64], imbalance: f64) -> Result<Self, Error> {
        let sum: f64 = capacities.iter().sum();
        Error::unless(
            sum.is_finite() && capacities.iter().all(|&it| it > 0.0),
            "a capacity is out of range",
            "give each above 0",
        )?;
        let share = |capacity: &f64| total as f64 * capacity / sum;
        Self::exactly(
            capacities
                .iter()
                .map(|it| widened((share(it) - 1e-9).ceil() as u64, imbalance))
                .collect::<Result<_, _>>()?,
        )
    }

    /// Each part's cap.
    pub fn each(&self) -> &[u64] {
        &self.0
    }

    /// Refuses caps that plainly cannot hold.
    pub(crate) fn check(&self, graph: &Graph) -> Result<(), Error> {
        let (room, widest) = (
            self.0.iter().map(|&cap| u128::from(cap)).sum::<u128>(),
            self.0.iter().max().copied().unwrap_or(0),
        );
        let cause = match (0..graph.vertex_count()).find(|&vertex| graph.weight(vertex) > widest) {
            Some(vertex) => format!(
                "process {vertex} (counting from 0) weighs {}, and no part may weigh more than {widest}",
                graph.weight(vertex)
            ),
            None if room < graph.total_weight().into() => format!(
                "the processes weigh {}, and there is room for {room}",
                graph.total_weight()
            ),
            None => return Ok(()),
        };
        Err(Error::parameters(cause, REMEDY))
    }
}

const REMEDY: &str = "allow more imbalance, or more in each part";

pub(crate) fn no_packing(is_proven: bool) -> Error {
    let cause = if is_proven {
        "the processes' weights cannot be packed under the cap"
    } else {
        "no way was found to pack the processes' weights under the cap"
    };
    Error::parameters(cause, REMEDY)
}

fn check_count(parts: usize) -> Result<(), Error> {
    Error::unless(
        (1..=MAX_HOSTS).contains(&parts),
        "the number of parts is out of range",
        &format!("give 1 to {MAX_HOSTS}"),
    )
}

/// In billionths, as 15% of 20 is a hair under 3 in binary.
fn widened(weight: u64, imbalance: f64) -> Result<u64, Error> {
    Error::unless(
        (0.0..=1e6).contains(&imbalance),
        "the imbalance is out of range",
        "give 0 or more, such as 3%",
    )?;
    let extra = u128::from(weight) * (imbalance * 1e9).round() as u128 / 1_000_000_000;
    Ok((u128::from(weight) + extra).min(MAX_TOTAL_WEIGHT.into()) as u64)
}
