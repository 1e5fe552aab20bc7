//! A range of values, such as `{ from = 8, to = 512, times = 2 }`.

use rackwise_core::{Number, ParseError, UnitError, closest};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::MAX_RUNS;
use super::setting::Kind;

pub(super) const HOW: &str = "write a range like { from = 8, to = 64, step = 8 }, with `times = 2` or `count = 5` in place of the step, or a list like { each = [8, 64] }";

/// The range's numbers, in the unit of the key's column. `whole` is where it stands in `text`.
pub(super) fn numbers(
    text: &str,
    whole: &Spanned<DeValue>,
    range: &DeTable,
    kind: Kind,
) -> Result<Vec<f64>, ParseError> {
    const KEYS: [&str; 6] = ["from", "to", "step", "times", "count", "each"];
    let fault = |value: &Spanned<DeValue>, cause: &str, remedy: &str| {
        ParseError::in_span(text, value.span(), cause, remedy)
    };
    if let Some(key) = range.keys().find(|key| !KEYS[..5].contains(&key.get_ref().as_ref())) {
        let remedy = closest(key.get_ref(), KEYS)
            .filter(|&it| it != key.get_ref())
            .map_or_else(|| HOW.to_owned(), |it| format!("did you mean `{it}`?"));
        return Err(ParseError::in_span(
            text,
            key.span(),
            format!("a range has no key `{}`", key.get_ref()),
            remedy,
        ));
    }
    let plain = |text: &str| text.parse().map(Number::value);
    let parse = match kind {
        Kind::Quantity(_, parse) => parse,
        Kind::Count | Kind::Real => plain,
        _ => {
            return Err(fault(whole, "only numbers can run over a range", "give a list of values"));
        }
    };
    let number = |value: &Spanned<DeValue>, parse: fn(&str) -> Result<f64, UnitError>| {
        let written = match value.get_ref() {
            DeValue::String(text) => text.to_string(),
            DeValue::Integer(number) => number.to_string(),
            DeValue::Float(number) => number.to_string(),
            _ => return Err(fault(value, "this is no number", HOW)),
        };
        parse(&written).map_err(|error| fault(value, &error.cause, error.remedy))
    };
    let (Some(from), Some(to), 3) = (range.get("from"), range.get("to"), range.len()) else {
        return Err(fault(
            whole,
            "a range needs `from`, `to`, and one of `step`, `times` and `count`",
            HOW,
        ));
    };
    let (first, last) = (number(from, parse)?, number(to, parse)?);
    if last < first {
        return Err(fault(to, "the range runs backwards", "swap `from` and `to`"));
    }

    // The steps that fit, and the value after so many. An end that rounding just misses still counts.
    let (steps, value): (f64, Box<dyn Fn(f64) -> f64>) = match ["step", "times", "count"]
        .map(|key| range.get(key))
    {
        [Some(step), ..] => match number(step, parse)? {
            0.0 => return Err(fault(step, "a step of 0 gets nowhere", "give a positive one")),
            size if matches!(kind, Kind::Count) && size.fract() != 0.0 => {
                return Err(fault(step, "this key takes only whole numbers", "give a whole step"));
            }
            step => (
                ((last - first) / step + 1e-9).floor(),
                Box::new(move |steps| first + steps * step),
            ),
        },
        [_, Some(times), _] => match number(times, plain)? {
            factor if factor > 1.0 && first > 0.0 => (
                ((last / first).ln() / factor.ln() + 1e-9).floor(),
                Box::new(move |steps| first * factor.powf(steps)),
            ),
            _ => {
                return Err(fault(
                    times,
                    "multiplying by this gets nowhere",
                    "give a factor above 1, and start above 0",
                ));
            }
        },
        [.., count] => match number(count.unwrap_or(whole), plain)? {
            count if count >= 2.0 && count.fract() == 0.0 => {
                (count - 1.0, Box::new(move |steps| first + (last - first) * steps / (count - 1.0)))
            }
            _ => {
                return Err(fault(
                    count.unwrap_or(whole),
                    "this is no count of values",
                    "give a whole number of 2 or more",
                ));
            }
        },
    };
    if steps >= MAX_RUNS as f64 {
        return Err(fault(
            whole,
            &format!("this range passes the limit of {MAX_RUNS} runs"),
            "take larger steps",
        ));
    }
    let tidy = |value: f64| match kind {
        Kind::Count => value.round(),
        _ if value.fract() == 0.0 => value,
        // Three steps of 0.1 should read 0.3.
        _ => format!("{value:.13e}").parse().unwrap_or(value),
    };
    let mut numbers: Vec<f64> =
        (0..=steps as u32).map(|steps| tidy(value(steps.into())).min(last)).collect();
    numbers.dedup();
    Ok(numbers)
}
