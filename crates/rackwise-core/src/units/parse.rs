//! From a number and a unit, as people type them, to a bare number.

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
    let fault = match text.starts_with(|c: char| c.is_ascii_digit()) {
        true => "its digits do not make one plain number",
        false => "it does not start with a number",
    };
    Ok((number.map_err(|_| fault)?, unit.trim_start()))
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

pub(super) fn in_bytes_per_second(number: f64, unit: &str) -> Result<f64, &'static str> {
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

pub(super) fn in_bytes(number: f64, unit: &str) -> Result<f64, &'static str> {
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

pub(super) fn in_seconds(number: f64, unit: &str) -> Result<f64, &'static str> {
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

pub(super) fn in_watts(number: f64, unit: &str) -> Result<f64, &'static str> {
    Ok(match unit.to_lowercase().as_str() {
        "" | "w" | "watt" | "watts" => number,
        "kw" => number * 1e3,
        "mw" if unit == "mW" => number / 1e3,
        "mw" if unit == "MW" => number * 1e6,
        _ => return Err(UNKNOWN_UNIT),
    })
}

pub(super) fn in_joules(number: f64, unit: &str) -> Result<f64, &'static str> {
    Ok(match unit.to_lowercase().as_str() {
        "" | "j" | "joule" | "joules" | "ws" => number,
        "kj" => number * 1e3,
        "mj" if unit == "MJ" => number * 1e6,
        "wh" => number * 3600.0,
        "kwh" => number * 3.6e6,
        _ => return Err(UNKNOWN_UNIT),
    })
}

pub(super) fn as_fraction(number: f64, unit: &str) -> Result<f64, &'static str> {
    match unit {
        "" => Ok(number),
        "%" => Ok(number / 100.0),
        _ => Err(UNKNOWN_UNIT),
    }
}
