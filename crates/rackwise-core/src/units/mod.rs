//! Quantities as people type them: `100Gbit/s`, `2us`, `5%`.

mod parse;
mod show;

use std::fmt;
use std::str::FromStr;

pub use self::parse::split_number;
use self::parse::{as_fraction, in_bytes, in_bytes_per_second, in_joules, in_seconds, in_watts};
pub(crate) use self::parse::{is_quantity, is_unit};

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
