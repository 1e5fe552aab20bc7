//! Slurm's lists of names with ranges, such as `login,node[01-16,20]`.

use std::fmt::Write;

use rackwise_core::{MAX_NAME_BYTES, Refuse};

use crate::{Error, MAX_NODES};

/// The names in a list. One that would have more than [`MAX_NODES`] is refused before any is made.
pub fn expand(list: &str) -> Result<Vec<String>, Error> {
    let patterns: Vec<Pattern> = entries(list).map(pattern).collect::<Result<_, _>>()?;
    let count = |pattern: &Pattern| {
        pattern
            .iter()
            .map(|(_, ranges)| ranges.iter().map(Range::count).sum::<f64>().max(1.0))
            .product::<f64>()
    };
    if patterns.iter().map(count).sum::<f64>() > MAX_NODES as f64 {
        return Err(Error::TooManyNodes);
    }
    let names = |pattern: Pattern| {
        pattern.into_iter().fold(vec![String::new()], |names, (text, ranges)| {
            let numbers: Vec<String> = ranges
                .iter()
                .flat_map(Range::numbers)
                .chain(ranges.is_empty().then(String::new))
                .collect();
            names
                .iter()
                .flat_map(|name| numbers.iter().map(move |number| format!("{name}{text}{number}")))
                .collect()
        })
    };
    Ok(patterns.into_iter().flat_map(names).collect())
}

/// The parts of a list between its commas or blanks, each a name that may have ranges.
pub fn entries(list: &str) -> impl Iterator<Item = &str> {
    let mut in_brackets = false;
    let is_end = move |character| {
        in_brackets = (in_brackets || character == '[') && character != ']';
        !in_brackets && (character == ',' || character == ' ')
    };
    list.split(is_end).filter(|it| !it.is_empty())
}

/// Pieces of text, each with the ranges that follow it.
type Pattern<'a> = Vec<(&'a str, Vec<Range>)>;

#[derive(Clone, Copy)]
struct Range {
    first: u64,
    last: u64,
    digits: usize,
}

impl Range {
    fn count(&self) -> f64 {
        (self.last - self.first) as f64 + 1.0
    }

    fn numbers(&self) -> impl Iterator<Item = String> {
        (self.first..=self.last).map(|number| format!("{number:00$}", self.digits))
    }
}

fn pattern(name: &str) -> Result<Pattern<'_>, Error> {
    let malformed = || {
        Error::parameters(
            format!("`{name}` is no name with ranges"),
            "write it like node[01-16,20]",
        )
    };
    let range = |text: &str| {
        let (low, high) = text.split_once('-').unwrap_or((text, text));
        match low
            .parse()
            .ok()
            .zip(high.parse().ok())
            .filter(|_| low.len() <= 20)
            .ok_or_else(malformed)?
        {
            (first, last) if first > last => Err(Error::parameters(
                format!("the range `{text}` runs backwards"),
                format!("write {high}-{low}"),
            )),
            (first, last) => Ok(Range { first, last, digits: low.len() }),
        }
    };
    let piece = |piece| match str::strip_suffix(piece, ']').map(|it| it.split_once('[')) {
        _ if name.len() > 100_000 || name.matches('[').count() > 8 => Err(malformed()),
        Some(Some((text, ranges))) => {
            Ok((text, ranges.split(',').map(range).collect::<Result<_, _>>()?))
        }
        None if !piece.contains('[') => Ok((piece, Vec::new())),
        _ => Err(malformed()),
    };
    let pattern: Pattern = name.split_inclusive(']').map(piece).collect::<Result<_, _>>()?;
    let digits = |range: &Range| range.digits.max(range.last.to_string().len());
    let longest: usize = pattern
        .iter()
        .map(|(text, ranges)| text.len() + ranges.iter().map(digits).max().unwrap_or(0))
        .sum();
    Error::unless(
        longest <= MAX_NAME_BYTES,
        &format!("a name is past the limit of {MAX_NAME_BYTES} bytes"),
        "shorten it",
    )?;
    Ok(pattern)
}

/// The shortest list that ranges over the names' last numbers give.
pub fn compress<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let split = |name: &'a str| {
        let (prefix, digits) =
            name.split_at(name.trim_end_matches(|it: char| it.is_ascii_digit()).len());
        digits
            .parse::<u32>()
            .map_or((name, None), |number| (prefix, Some((digits.len(), u64::from(number)))))
    };
    let mut names: Vec<_> = names.into_iter().map(split).collect();
    names.sort_unstable();
    names.dedup();
    let mut list = String::new();
    for alike in names.chunk_by(|a, b| a.0 == b.0 && a.1.is_some() && b.1.is_some()) {
        let numbers: Vec<(usize, u64)> = alike.iter().filter_map(|it| it.1).collect();
        let range = |run: &[(usize, u64)]| match *run {
            [(digits, first), .., (_, last)] => format!("{first:0digits$}-{last:0digits$}"),
            _ => format!("{:01$}", run[0].1, run[0].0),
        };
        let ranges: Vec<String> =
            numbers.chunk_by(|a, b| (a.0, a.1 + 1) == *b).map(range).collect();
        let [open, close] = if numbers.len() > 1 { ["[", "]"] } else { ["", ""] };
        // Writing to a string cannot fail.
        let _ = write!(list, ",{}{open}{}{close}", alike[0].0, ranges.join(","));
    }
    list.split_off(list.len().min(1))
}
