//! Quantities as text, in the unit that suits each.

use std::fmt;

use super::{Bandwidth, Bytes, Joules, Number, Seconds, Share, Watts};

const PREFIXES: [&str; 6] = ["", "k", "M", "G", "T", "P"];

/// Drops the digits that only binary arithmetic put there.
fn tidy(value: f64) -> f64 {
    format!("{value:.5e}").parse().unwrap_or(value)
}

fn with_prefix(value: f64) -> (f64, &'static str) {
    let power = (1..PREFIXES.len()).rfind(|&n| value >= 1000f64.powi(n as i32)).unwrap_or(0);
    (tidy(value / 1000f64.powi(power as i32)), PREFIXES[power])
}

impl fmt::Display for Bandwidth {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (number, prefix) = with_prefix(self.0 * 8.0);
        write!(out, "{number} {prefix}bit/s")
    }
}

impl fmt::Display for Bytes {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (number, prefix) = with_prefix(self.0);
        write!(out, "{number} {prefix}B")
    }
}

impl fmt::Display for Watts {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (number, prefix) = with_prefix(self.0);
        write!(out, "{number} {prefix}W")
    }
}

impl fmt::Display for Joules {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (number, prefix) = with_prefix(self.0);
        write!(out, "{number} {prefix}J")
    }
}

impl fmt::Display for Number {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(out)
    }
}

impl fmt::Display for Seconds {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (per_second, unit) = [(1.0, "s"), (1e3, "ms"), (1e6, "us"), (1e9, "ns")]
            .into_iter()
            .find(|(per_second, _)| self.0 * per_second >= 1.0)
            .unwrap_or((1.0, "s"));
        write!(out, "{} {unit}", tidy(self.0 * per_second))
    }
}

impl fmt::Display for Share {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}%", tidy(self.0 * 100.0))
    }
}
