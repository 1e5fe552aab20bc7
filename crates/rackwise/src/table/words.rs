//! Numbers as people read them, in tables and in sentences.

use rackwise_core::{Bandwidth, Bytes, Joules, Seconds, Watts};

/// `16,384`.
pub fn count(count: u64) -> String {
    let digits = count.to_string();
    let mut grouped = String::new();
    for (place, digit) in digits.chars().enumerate() {
        if place > 0 && (digits.len() - place).is_multiple_of(3) {
            grouped.push(',');
        }
        grouped.push(digit);
    }
    grouped
}

/// `1 host`, `2 hosts`, `40 switches`, `12 leaves`.
pub fn counted(number: usize, noun: &str) -> String {
    let number = number as u64;
    match noun {
        _ if number == 1 => format!("1 {noun}"),
        "leaf" => format!("{} leaves", count(number)),
        _ if noun.ends_with("ch") || noun.ends_with("ss") => format!("{} {noun}es", count(number)),
        _ => format!("{} {noun}s", count(number)),
    }
}

/// A number with at most `digits` significant digits, but with all of its whole part.
pub fn rounded(value: f64, digits: i32) -> String {
    let size = value.abs();
    if size != 0.0 && !(1e-6..1e15).contains(&size) {
        return format!("{value:.*e}", (digits - 1).clamp(0, 3) as usize);
    }
    let decimals = (digits - 1 - size.max(1e-6).log10().floor() as i32).max(0) as usize;
    let plain = format!("{size:.decimals$}");
    let (whole, fraction) = plain.split_once('.').unwrap_or((&plain, ""));
    let fraction = fraction.trim_end_matches('0');
    let (sign, point) =
        (if value < 0.0 { "-" } else { "" }, if fraction.is_empty() { "" } else { "." });
    format!("{sign}{}{point}{fraction}", count(whole.parse().unwrap_or(0)))
}

/// A fraction as a percentage with three significant digits. Only 1 becomes `100%`.
pub fn percent(share: f64) -> String {
    let nearly_all = (0.9995..1.0).contains(&share);
    format!("{}%", rounded(share * 100.0, if nearly_all { 7 } else { 3 }))
}

/// A time in the unit that suits it, with four significant digits.
pub fn duration(seconds: f64) -> String {
    let long = [(86_400.0, "days"), (3600.0, "h"), (60.0, "min")];
    match long.into_iter().find(|(unit, _)| seconds >= 3.0 * unit) {
        Some((unit, name)) => format!("{} {name}", rounded(seconds / unit, 4)),
        None => quantity("_s", format!("{seconds:.3e}").parse().unwrap_or(seconds)),
    }
}

/// An energy in the unit that suits it, with four significant digits.
pub fn energy(joules: f64) -> String {
    quantity("_j", format!("{joules:.3e}").parse().unwrap_or(joules))
}

/// `a`, `a and b`, `a, b and c`.
pub fn listed(items: &[String]) -> String {
    match items {
        [rest @ .., last] if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

/// A column's name in words. Cells carry their units, so it need not.
pub(crate) fn heading(column: &str) -> String {
    let bare = ["_bytes_per_s", "_s", "_j", "_w"].iter().find_map(|unit| column.strip_suffix(unit));
    bare.unwrap_or(column)
        .replace("size_bytes", "size")
        .replace("carried_bytes", "carried")
        .replace('_', " ")
}

/// A value in the unit that ends its column's name.
pub(crate) fn quantity(column: &str, value: f64) -> String {
    let with_unit = if column.ends_with("_share") {
        Some(format!("{}%", rounded(value * 100.0, 5)))
    } else if column.ends_with("_bytes_per_s") {
        Bandwidth::new(value).ok().map(|rate| rate.to_string())
    } else if column.ends_with("_bytes") {
        Bytes::new(value).ok().map(|size| size.to_string())
    } else if column.ends_with("_j") {
        Joules::new(value).ok().map(|energy| energy.to_string())
    } else if column.ends_with("_w") {
        Watts::new(value).ok().map(|power| power.to_string())
    } else if column.ends_with("_s") {
        Seconds::new(value).ok().map(|time| time.to_string())
    } else {
        None
    };
    with_unit.unwrap_or_else(|| rounded(value, 7))
}

/// A value and its margin, both rounded at the margin's second significant digit.
pub(super) fn to_precision_of(value: f64, margin: f64) -> [f64; 2] {
    let step = 10f64.powf(margin.log10().floor() - 1.0);
    [value, margin].map(|number| (number / step).round() * step)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_keep_their_whole_part_and_drop_idle_zeros() {
        let cases = [
            (0.0, "0"),
            (1032193.4, "1,032,193"),
            (-3.93893, "-3.94"),
            (999.96, "1,000"),
            (0.00012, "0.00012"),
            (2e-9, "2.00e-9"),
        ];
        assert_eq!(cases.map(|(value, _)| rounded(value, 3)), cases.map(|(_, text)| text));
        assert_eq!([0.99999, 1.0, 0.1234].map(percent), ["99.999%", "100%", "12.3%"]);
    }
}
