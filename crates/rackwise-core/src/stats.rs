//! Means and slopes with 95% confidence intervals, and the spread of a set of values.

use std::cell::Cell;

use statrs::distribution::{ContinuousCDF, StudentsT};
use statrs::statistics::Statistics;

/// A quantity estimated from samples.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Estimate {
    /// The best guess.
    pub value: f64,
    /// Half the width of the 95% confidence interval; `None` with too few samples to tell.
    pub margin: Option<f64>,
}

impl Estimate {
    /// The mean of independent trials, with Student's t interval. `None` for no trials.
    pub fn of(samples: &[f64]) -> Option<Self> {
        let count = samples.len();
        (count > 0).then(|| Self {
            value: mean(samples),
            margin: margin(samples.std_dev() / (count as f64).sqrt(), count - 1),
        })
    }

    /// The lower end of the interval, or the value where there is no interval.
    pub fn low(self) -> f64 {
        self.value - self.margin.unwrap_or(0.0)
    }

    /// The upper end of the interval, or the value where there is no interval.
    pub fn high(self) -> f64 {
        self.value + self.margin.unwrap_or(0.0)
    }
}

/// Unlike a running mean, this leaves no stray digits on whole or equal numbers.
fn mean(samples: &[f64]) -> f64 {
    let all_equal = samples.windows(2).all(|pair| pair[0] == pair[1]);
    if all_equal { samples[0] } else { samples.iter().sum::<f64>() / samples.len() as f64 }
}

fn margin(standard_error: f64, degrees_of_freedom: usize) -> Option<f64> {
    thread_local! {
        /// A quantile takes microseconds to find, and a table asks for the same one in every row.
        static LAST: Cell<(usize, Option<f64>)> = const { Cell::new((0, None)) };
    }
    if LAST.get().0 != degrees_of_freedom {
        let t = StudentsT::new(0.0, 1.0, degrees_of_freedom as f64).ok();
        LAST.set((degrees_of_freedom, t.map(|t| t.inverse_cdf(0.975))));
    }
    Some(LAST.get().1? * standard_error)
}

/// The middle and the tail of some values.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Spread {
    /// Their mean.
    pub mean: f64,
    /// The least value that half of them do not exceed.
    pub median: f64,
    /// The least value that 99% of them do not exceed.
    pub p99: f64,
}

impl Spread {
    /// `None` for no values.
    pub fn of(mut values: Vec<f64>) -> Option<Self> {
        let (count, mean) = (values.len(), values.first().map(|_| mean(&values))?);
        let mut at = |percent: usize| {
            *values.select_nth_unstable_by((count * percent).div_ceil(100) - 1, f64::total_cmp).1
        };
        Some(Self { mean, median: at(50), p99: at(99) })
    }
}

/// The least-squares line through some points.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Line {
    /// The change of y for a unit of x.
    pub slope: Estimate,
    /// y at x = 0.
    pub intercept: f64,
    /// The root mean square of the points' vertical distances from the line.
    pub residual: f64,
}

impl Line {
    /// Fits a line to `(x, y)` points. `None` unless they are finite and hold two different x.
    pub fn fit(points: &[(f64, f64)]) -> Option<Self> {
        let mean_x = points.iter().map(|point| point.0).mean();
        let mean_y = points.iter().map(|point| point.1).mean();
        let xx: f64 = points.iter().map(|(x, _)| (x - mean_x).powi(2)).sum();
        let xy: f64 = points.iter().map(|(x, y)| (x - mean_x) * (y - mean_y)).sum();
        let slope = Some(xy / xx).filter(|slope| slope.is_finite())?;
        let intercept = mean_y - slope * mean_x;
        let squares: f64 = points.iter().map(|(x, y)| (y - intercept - slope * x).powi(2)).sum();
        let freedom = points.len() - 2;
        let margin = margin((squares / freedom as f64 / xx).sqrt(), freedom);
        Some(Self {
            slope: Estimate { value: slope, margin },
            intercept,
            residual: (squares / points.len() as f64).sqrt(),
        })
    }

    /// Fits `y = c * x^k` as a line through the logarithms, so that the slope is the exponent k.
    pub fn fit_power_law(points: &[(f64, f64)]) -> Option<Self> {
        Self::fit(&points.iter().map(|(x, y)| (x.ln(), y.ln())).collect::<Vec<_>>())
    }
}

/// The standard deviation of a whole population over its mean. `None` if the mean is 0 or unknown.
pub fn variation(values: &[f64]) -> Option<f64> {
    Some(values.population_std_dev() / values.mean()).filter(|ratio| ratio.is_finite())
}

/// How many values fall into each of a run of equal bins.
#[derive(Debug, Clone, PartialEq)]
pub struct Histogram {
    /// The lower edge of the first bin, a multiple of the width.
    pub start: f64,
    /// The width of a bin: 1, 2 or 5 times a power of ten.
    pub width: f64,
    /// The number of values in each bin, from its lower edge up to but without its upper edge.
    pub counts: Vec<u64>,
}

impl Histogram {
    /// Counts the finite `values` in about `bins` bins with round edges. `None` if there are none.
    pub fn of(values: &[f64], bins: usize) -> Option<Self> {
        let finite = || values.iter().copied().filter(|value| value.is_finite());
        let (least, most) = (finite().reduce(f64::min)?, finite().reduce(f64::max)?);
        // Values that are all alike still get a bin that is visible beside their size.
        let range = (most - least).max(most.abs() / 10.0);
        let width = if range > 0.0 { round_step(range / bins.max(1) as f64) } else { 1.0 };
        let start = (least / width).floor() * width;
        let counts = vec![0; ((most - start) / width) as usize + 1];
        Some(Self { start, width, counts }.with_values(values))
    }

    /// Counts other `values` in the same bins. Those beyond either end count in the bin there.
    #[must_use]
    pub fn with_values(&self, values: &[f64]) -> Self {
        let mut counts = vec![0; self.counts.len().max(1)];
        let last = counts.len() - 1;
        for value in values.iter().filter(|value| value.is_finite()) {
            counts[(((value - self.start) / self.width) as usize).min(last)] += 1;
        }
        Self { counts, ..*self }
    }

    /// Each bin's lower edge, upper edge and count.
    pub fn bins(&self) -> impl Iterator<Item = (f64, f64, u64)> {
        let edge = |index: usize| self.start + index as f64 * self.width;
        self.counts.iter().enumerate().map(move |(bin, &count)| (edge(bin), edge(bin + 1), count))
    }
}

/// The least of 1, 2 or 5 times a power of ten that is no less than `step`.
fn round_step(step: f64) -> f64 {
    let power = 10f64.powi(step.log10().floor() as i32);
    [1.0, 2.0, 5.0].into_iter().find(|factor| factor * power >= step).unwrap_or(10.0) * power
}
