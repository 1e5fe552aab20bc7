//! A price or a carbon intensity that changes over time.

use rackwise_core::Refuse;

use crate::Error;

const JOULES_IN_A_KWH: f64 = 3.6e6;

/// An amount for each kilowatt-hour, which holds from each of some times to the next. The last
/// holds for ever.
#[derive(Debug, Clone, PartialEq)]
pub struct Rates {
    steps: Vec<Step>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
struct Step {
    from: f64,
    rate: f64,
    /// The integral of the rate from 0 to `from`.
    before: f64,
}

impl Rates {
    /// From pairs of a time and a rate, whose times rise from 0. A rate may be negative.
    pub fn new(points: &[(f64, f64)]) -> Result<Self, Error> {
        Error::unless(
            points.first().is_some_and(|first| first.0 == 0.0),
            "the series does not start at time 0",
            "count its seconds from the start of the run, or give dates",
        )?;
        Error::unless(
            points.is_sorted_by(|a, b| a.0 < b.0)
                && points.iter().all(|it| (it.0 + it.1).is_finite()),
            "the times of the series do not rise",
            "give one finite value for each time",
        )?;
        let mut last = Step { from: 0.0, rate: 0.0, before: 0.0 };
        let step = |&(from, rate): &(f64, f64)| {
            last = Step { from, rate, before: last.before + last.rate * (from - last.from) };
            last
        };
        Ok(Self { steps: points.iter().map(step).collect() })
    }

    /// What so many joules come to, if they are spread evenly from one time to another.
    pub fn of(&self, joules: f64, from: f64, to: f64) -> f64 {
        let step = |time| self.steps[self.steps.partition_point(|it| it.from <= time).max(1) - 1];
        let (first, last) = (step(from), step(to));
        let integral = |step: Step, time: f64| step.before + step.rate * (time - step.from);
        let mean = match first.from == last.from {
            true => first.rate,
            false => (integral(last, to) - integral(first, from)) / (to - from),
        };
        mean * joules / JOULES_IN_A_KWH
    }
}
