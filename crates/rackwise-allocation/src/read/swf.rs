//! The Standard Workload Format of the Parallel Workloads Archive.

use rackwise_core::sheet::{is_filler, lines};
use rackwise_core::{ParseError, split_number};

use super::Trace;
use crate::{Job, MAX_HOSTS};

const COLUMNS: usize = 18;
const ID: usize = 0;
const SUBMIT: usize = 1;
const RUN_TIME: usize = 3;
const ALLOCATED: usize = 4;
const REQUESTED: usize = 7;
const ESTIMATE: usize = 8;
const USER: usize = 11;

fn is_comment(line: &str) -> bool {
    line.trim_ascii_start().starts_with([';', '#'])
}

/// Whether the text starts with one of its comments, or has no header and only numbers.
pub(super) fn is_one(text: &str) -> bool {
    let has_comment = lines(text).next().is_some_and(|line| line.rfind(';') == Some(0));
    let is_numbers = |line: &str| {
        line.split_ascii_whitespace().nth(3).is_some()
            && line.split_ascii_whitespace().all(|it| it.parse::<f64>().is_ok())
    };
    // With its 18 columns, a row is known even under a title or with other separators, which then get their own message.
    let is_row = |line: &str| {
        line.split([' ', '\t', ',', ';']).filter(|it| it.parse::<f64>().is_ok()).count() >= COLUMNS
            && line.contains("-1")
    };
    let mut rows = lines(text).filter(|line| !is_comment(line));
    has_comment
        || rows.clone().next().is_some_and(|line| is_numbers(line) || is_row(line))
        || rows.nth(1).is_some_and(|line| is_numbers(line) && is_row(line))
}

pub(super) fn read(text: &str) -> Result<Trace, ParseError> {
    let (mut trace, mut nodes) = (Trace::default(), None);
    for line in lines(text).filter(|line| !is_filler(line)) {
        if is_comment(line) {
            let (key, value) =
                line.trim_start_matches([';', ' ', '\t']).split_once(':').unwrap_or_default();
            let count = value
                .split_whitespace()
                .next()
                .and_then(|count| count.parse().ok())
                .filter(|&count| count > 0);
            match &*key.trim().to_lowercase() {
                "maxprocs" => trace.processors = count,
                "maxnodes" => nodes = count,
                _ => {}
            }
            continue;
        }
        let mut cells = [""; COLUMNS];
        let found = split(line, &mut cells);
        if found != COLUMNS {
            let cause = format!("this row has {found} columns, and SWF has {COLUMNS}");
            return Err(ParseError::at(
                text,
                line,
                cause,
                "put blanks between them, write -1 for what is unknown, and start a comment with ;",
            ));
        }
        let number = |column: usize| {
            number(cells[column]).ok_or_else(|| {
                ParseError::at(
                    text,
                    cells[column],
                    format!("`{}` is not a number", cells[column]),
                    "write -1 for what is unknown",
                )
            })
        };
        let (arrival, work, allocated, estimate) =
            (number(SUBMIT)?, number(RUN_TIME)?, number(ALLOCATED)?, number(ESTIMATE)?);
        let width = if allocated > 0.0 { allocated } else { number(REQUESTED)? };
        match () {
            () if arrival < 0.0 => trace.skip("with no submit time"),
            () if work < 0.0 => trace.skip("whose run time is unknown"),
            () if width <= 0.0 => trace.skip("with no processors"),
            () if width.fract() != 0.0 || width > MAX_HOSTS as f64 => {
                return Err(ParseError::at(
                    text,
                    line,
                    format!("this job has {width} processors"),
                    format!("give a whole number up to {MAX_HOSTS}"),
                ));
            }
            () => {
                let estimate = if estimate > 0.0 { estimate } else { work };
                trace.push(
                    cells[ID],
                    cells[USER],
                    None,
                    Job { estimate, width: width as u32, ..Job::new(arrival, work) },
                );
            }
        }
    }
    trace.processors = trace.processors.or(nodes);
    Ok(trace)
}

/// Fills `cells` with the words of a line, and returns how many it has. Their edges come from a mask
/// of the blanks in 64 bytes at a time, as a branch on each byte would take most of a replay's time.
#[inline]
fn split<'a>(line: &'a str, cells: &mut [&'a str; COLUMNS]) -> usize {
    let (mut edges, mut count, mut was_word) = ([line.len(); 2 * COLUMNS + 1], 0, 0);
    for (first, chunk) in (0..).step_by(64).zip(line.as_bytes().chunks(64)) {
        let mut flags = [0u8; 64];
        flags.iter_mut().zip(chunk).for_each(|(flag, &byte)| *flag = u8::from(byte > b' '));
        let gather =
            |bytes: &[u8; 8]| u64::from_le_bytes(*bytes).wrapping_mul(0x0102_0408_1020_4080) >> 56;
        let words = flags.as_chunks().0.iter().rfold(0, |mask, bytes| mask << 8 | gather(bytes));
        let mut changes = words ^ (words << 1 | was_word);
        was_word = words >> 63;
        while changes != 0 {
            edges[count.min(2 * COLUMNS)] = first + changes.trailing_zeros() as usize;
            (count, changes) = (count + 1, changes & (changes - 1));
        }
    }
    for column in [ID, SUBMIT, RUN_TIME, ALLOCATED, REQUESTED, ESTIMATE, USER] {
        cells[column] = &line[edges[2 * column]..edges[2 * column + 1]];
    }
    count.div_ceil(2)
}

#[inline]
fn number(cell: &str) -> Option<f64> {
    let whole = cell.parse::<i64>().ok().map(|whole| whole as f64);
    whole.or_else(|| {
        split_number(cell)
            .ok()
            .filter(|(number, unit)| unit.is_empty() && number.abs() <= 1e18)
            .map(|it| it.0)
    })
}
