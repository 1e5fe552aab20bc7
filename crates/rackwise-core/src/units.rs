//! Quantities as people type them: `100Gbit/s`, `2us`, `5%`.

use std::fmt;
use std::str::FromStr;

/// A text that is no valid quantity.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{cause}; {remedy}")]
pub struct UnitError {
    /// What is wrong.
    pub cause: String,
    /// What to write instead.
    pub remedy: &'static str,
}

/// Declares a checked `f64` that parses from text, and from a string or a number with serde.
macro_rules! quantity {
    (
        $(#[$doc:meta])* $name:ident, $getter:ident,
        what: $what:literal, valid: $valid:expr, unit: $unit:expr, remedy: $remedy:literal
    ) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
        pub struct $name(f64);

        impl $name {
            /// Checks a bare number.
            pub fn new(value: f64) -> Result<Self, UnitError> {
                Self::checked(value).map_err(|reason| Self::error(&value.to_string(), reason))
            }

            /// The bare number.
            pub fn $getter(self) -> f64 {
                self.0
            }

            fn checked(value: f64) -> Result<Self, &'static str> {
                // Adding zero turns -0 into 0.
                let valid = value.is_finite() && $valid(value);
                valid.then_some(Self(value + 0.0)).ok_or("it is out of range")
            }

            fn error(text: &str, reason: &str) -> UnitError {
                UnitError { cause: format!("`{text}` is not {}: {reason}", $what), remedy: $remedy }
            }
        }

        impl FromStr for $name {
            type Err = UnitError;

            fn from_str(text: &str) -> Result<Self, UnitError> {
                split_number(text)
                    .and_then(|(number, unit)| $unit(number, unit))
                    .and_then(Self::checked)
                    .map_err(|reason| Self::error(text, reason))
            }
        }

        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                // The readable form is rounded, so it serves only where it loses nothing.
                let readable = self.to_string();
                if readable.parse() == Ok(*self) {
                    serializer.serialize_str(&readable)
                } else {
                    serializer.serialize_f64(self.0)
                }
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
                input.deserialize_any(NumberOrText::new($what))
            }
        }
    };
}

quantity! {
    /// A positive data rate. A bare number is in bytes a second.
    Bandwidth, bytes_per_second,
    what: "a bandwidth", valid: |rate| rate > 0.0, unit: in_bytes_per_second,
    remedy: "write a positive rate such as 100Gbit/s or 12.5GB/s"
}

quantity! {
    /// A length of time that is not negative. A bare number is in seconds.
    Seconds, seconds,
    what: "a time", valid: |time| time >= 0.0, unit: in_seconds,
    remedy: "write a time of 0 or more, such as 2us, 1.5ms or 3s"
}

quantity! {
    /// A part of a whole, from 0 to 1. A bare number is a fraction.
    Share, fraction,
    what: "a share", valid: |share| (0.0..=1.0).contains(&share), unit: as_fraction,
    remedy: "write a percentage up to 100%, such as 5%, or a fraction up to 1, such as 0.05"
}

quantity! {
    /// An amount of data that is not negative. A bare number is in bytes.
    Bytes, bytes,
    what: "a size", valid: |size| (0.0..=1e30).contains(&size), unit: in_bytes,
    remedy: "write a size of 0 or more, such as 1500, 64kB or 1.5GiB"
}

quantity! {
    /// A plain number that is not negative, or a percentage.
    Number, value,
    what: "a number", valid: |number| number >= 0.0, unit: as_fraction,
    remedy: "write a number of 0 or more"
}

quantity! {
    /// A power that is not negative. A bare number is in watts.
    Watts, watts,
    what: "a power", valid: |power| (0.0..=1e15).contains(&power), unit: in_watts,
    remedy: "write a power of 0 or more, such as 250W or 1.2kW"
}

quantity! {
    /// An energy that is not negative. A bare number is in joules.
    Joules, joules,
    what: "an energy", valid: |energy| (0.0..=1e30).contains(&energy), unit: in_joules,
    remedy: "write an energy of 0 or more, such as 500J or 2Wh"
}

impl Seconds {
    /// No time.
    pub const ZERO: Self = Self(0.0);
}

impl Share {
    /// Nothing.
    pub const NONE: Self = Self(0.0);
    /// Everything.
    pub const ALL: Self = Self(1.0);

    /// This share of `count` things, to the nearest whole number.
    pub fn of(self, count: usize) -> usize {
        (self.0 * count as f64).round() as usize
    }
}

const PREFIXES: [&str; 6] = ["", "k", "M", "G", "T", "P"];
const UNKNOWN_UNIT: &str = "its unit is unknown";

/// Splits `1.5 GiB` into 1.5 and `GiB`. A decimal comma is fine where it cannot mark thousands.
///
/// The error is the reason, as the end of a sentence about the text.
#[inline]
pub fn split_number(text: &str) -> Result<(f64, &str), &'static str> {
    // Most numbers in large files are bare.
    if let Ok(number) = text.parse()
        && !text.starts_with(char::is_alphabetic)
    {
        return Ok((number, ""));
    }
    let text = text.trim();
    let end = text.find(|c: char| !c.is_ascii_digit() && !".,+-eE".contains(c));
    let (digits, unit) = text.split_at(end.unwrap_or(text.len()));
    let number = match digits.split_once(',') {
        None => digits.parse(),
        Some((whole, rest)) if rest.len() == 3 && whole != "0" => {
            return Err("its comma could mark decimals or thousands");
        }
        Some((whole, rest)) => format!("{whole}.{rest}").parse(),
    };
    Ok((number.map_err(|_| "it does not start with a number")?, unit.trim_start()))
}

/// Whether a text is a number with a unit.
pub(crate) fn is_quantity(text: &str) -> bool {
    split_number(text).is_ok_and(|(_, unit)| !unit.is_empty() && is_unit(unit))
}

/// Whether a word is the unit of some quantity, even an unclear one.
pub(crate) fn is_unit(word: &str) -> bool {
    [in_bytes_per_second, in_bytes, in_seconds, in_watts, in_joules, as_fraction]
        .iter()
        .any(|convert| convert(1.0, word) != Err(UNKNOWN_UNIT))
}

fn in_bytes_per_second(number: f64, unit: &str) -> Result<f64, &'static str> {
    const BITS_OR_BYTES: &str = "its unit could mean bits or bytes";
    if unit.is_empty() {
        return Ok(number);
    }
    let lower = unit.to_ascii_lowercase();
    let (factor, rest) = split_prefix(&lower);
    let (base, per) = ["/s", "/sec", "ps"]
        .iter()
        .find_map(|per| Some((rest.strip_suffix(per)?, *per)))
        .unwrap_or((rest, ""));
    let in_bits = match base {
        "bit" | "bits" => true,
        "byte" | "bytes" if !per.is_empty() => false,
        // Only its case tells `b` from `B`, and a unit typed all in one case has lost that.
        "b" if !per.is_empty() && !unit.ends_with(per) => return Err(BITS_OR_BYTES),
        "b" if per.starts_with('/') && unit == lower && factor > 1024.0 => {
            return Err(BITS_OR_BYTES);
        }
        "b" if !per.is_empty() => !unit.contains('B'),
        "" => return Err(BITS_OR_BYTES),
        _ => return Err(UNKNOWN_UNIT),
    };
    Ok(number * factor / if in_bits { 8.0 } else { 1.0 })
}

fn in_bytes(number: f64, unit: &str) -> Result<f64, &'static str> {
    if unit.is_empty() {
        return Ok(number);
    }
    let lower = unit.to_ascii_lowercase();
    match split_prefix(&lower) {
        (_, "b") if unit.ends_with('b') && unit != lower => {
            Err("its unit could mean bits or bytes")
        }
        (factor, "b" | "byte" | "bytes") => Ok(number * factor),
        (factor, "bit" | "bits") => Ok(number * factor / 8.0),
        (_, "") => Err("its unit could be decimal or binary"),
        _ => Err(UNKNOWN_UNIT),
    }
}

/// Splits a decimal or binary prefix off a lower-case unit.
fn split_prefix(unit: &str) -> (f64, &str) {
    let found = (1..).zip("kmgtp".chars()).find_map(|(n, c)| Some((n, unit.strip_prefix(c)?)));
    match found {
        None => (1.0, unit),
        Some((power, rest)) => match rest.strip_prefix('i') {
            Some(rest) => (1024f64.powi(power), rest),
            None => (1000f64.powi(power), rest),
        },
    }
}

fn in_seconds(number: f64, unit: &str) -> Result<f64, &'static str> {
    if unit.is_empty() {
        return Ok(number);
    }
    // Dividing by an exact power of ten rounds once; multiplying by 1e-6 would round twice.
    Ok(match unit.to_lowercase().as_str() {
        "ps" => number / 1e12,
        "ns" | "nsec" => number / 1e9,
        "us" | "usec" | "\u{b5}s" | "\u{3bc}s" => number / 1e6,
        "ms" | "msec" => number / 1e3,
        "s" | "sec" | "second" | "seconds" => number,
        "min" | "minute" | "minutes" => number * 60.0,
        "h" | "hour" | "hours" => number * 3600.0,
        "d" | "day" | "days" => number * 86_400.0,
        _ => return Err(UNKNOWN_UNIT),
    })
}

fn in_watts(number: f64, unit: &str) -> Result<f64, &'static str> {
    Ok(match unit.to_lowercase().as_str() {
        "" | "w" | "watt" | "watts" => number,
        "kw" => number * 1e3,
        "mw" if unit == "mW" => number / 1e3,
        "mw" if unit == "MW" => number * 1e6,
        _ => return Err(UNKNOWN_UNIT),
    })
}

fn in_joules(number: f64, unit: &str) -> Result<f64, &'static str> {
    Ok(match unit.to_lowercase().as_str() {
        "" | "j" | "joule" | "joules" | "ws" => number,
        "kj" => number * 1e3,
        "mj" if unit == "MJ" => number * 1e6,
        "wh" => number * 3600.0,
        "kwh" => number * 3.6e6,
        _ => return Err(UNKNOWN_UNIT),
    })
}

fn as_fraction(number: f64, unit: &str) -> Result<f64, &'static str> {
    match unit {
        "" => Ok(number),
        "%" => Ok(number / 100.0),
        _ => Err(UNKNOWN_UNIT),
    }
}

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

/// Reads a quantity from a string or a bare number, through its text.
pub(crate) struct NumberOrText<T>(&'static str, std::marker::PhantomData<T>);

impl<T> NumberOrText<T> {
    pub(crate) fn new(what: &'static str) -> Self {
        Self(what, std::marker::PhantomData)
    }
}

impl<T: FromStr<Err = UnitError>> serde::de::Visitor<'_> for NumberOrText<T> {
    type Value = T;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.0)
    }

    fn visit_str<E: serde::de::Error>(self, text: &str) -> Result<T, E> {
        if text.contains(',') && !text.contains('=') {
            let remedy = r#"write several values like ["1%", "5%"], and decimals with a point"#;
            return Err(E::custom(format!(
                "the comma in `{text}` could mark a list or decimals; {remedy}"
            )));
        }
        text.parse().map_err(E::custom)
    }

    fn visit_f64<E: serde::de::Error>(self, number: f64) -> Result<T, E> {
        self.visit_str(&number.to_string())
    }

    fn visit_i64<E: serde::de::Error>(self, number: i64) -> Result<T, E> {
        self.visit_str(&number.to_string())
    }

    fn visit_u64<E: serde::de::Error>(self, number: u64) -> Result<T, E> {
        self.visit_str(&number.to_string())
    }
}
