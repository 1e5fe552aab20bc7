//! The lines and cells of a text, before any column is known.

use super::cells::{LINE_BREAKS, Separator, closing_quote};

/// What may stand before a line's first cell. Files that were joined have a byte-order mark on any line.
const PADDING: [char; 2] = [' ', '\u{feff}'];

/// The lines that hold something, without the white space at their ends. A tab at the start stays,
/// as it may stand for an empty cell.
pub fn lines(text: &str) -> impl Iterator<Item = &str> + Clone {
    let mut start = 0;
    let ends = memchr::memchr2_iter(b'\n', b'\r', text.as_bytes()).chain([text.len()]);
    filled(ends.map(move |end| &text[std::mem::replace(&mut start, end + 1)..end]))
}

/// The same, but a line runs on to the end of a quoted cell that holds line breaks.
pub(super) fn records(text: &str) -> impl Iterator<Item = &str> + Clone {
    let mut rest = Some(text);
    filled(std::iter::from_fn(move || {
        let (record, after) = rest.map(|rest| rest.split_at(record_end(rest)))?;
        rest = after.get(1..);
        Some(record)
    }))
}

#[inline]
fn record_end(text: &str) -> usize {
    let bytes = text.as_bytes();
    let end = memchr::memchr2(b'\n', b'\r', bytes).unwrap_or(bytes.len());
    let leaves_a_quote_open = bytes[..end].iter().fold(false, |open, &byte| open ^ (byte == b'"'));
    if leaves_a_quote_open && !is_comment(text[..end].trim_start_matches(PADDING)) {
        end_past_quotes(text)
    } else {
        end
    }
}

/// The first line break outside a quoted cell. A quote within a cell, as in `19"`, opens none.
#[cold]
fn end_past_quotes(text: &str) -> usize {
    let is_edge =
        |it: char| LINE_BREAKS.contains(&it) || Separator::MARKS.contains(&Separator::Mark(it));
    let mut from = 0;
    while let Some(found) = memchr::memchr3(b'\n', b'\r', b'"', &text.as_bytes()[from..]) {
        let (before, after) = text.split_at(from + found);
        let Some(quoted) = after.strip_prefix('"') else { return before.len() };
        from = before.len() + 1;
        if before.trim_end_matches(PADDING).chars().next_back().is_none_or(is_edge)
            && let Some((cell, after)) = closing_quote(quoted)
            && after.trim_start_matches(' ').chars().next().is_none_or(is_edge)
        {
            from += cell.len() + 1;
        }
    }
    text.len()
}

fn filled<'a>(
    lines: impl Iterator<Item = &'a str> + Clone,
) -> impl Iterator<Item = &'a str> + Clone {
    lines.map(|line| line.trim_end().trim_start_matches(PADDING)).filter(|line| !line.is_empty())
}

/// The records that are neither comments nor filler.
pub(super) fn rows(text: &str) -> impl Iterator<Item = &str> + Clone {
    records(text).filter(|line| !is_comment(line) && !is_filler(line))
}

pub(super) fn is_comment(line: &str) -> bool {
    line.trim_ascii_start().starts_with('#') && !is_failed_formula(line)
}

/// Whether a line is a row of empty cells, or a rule such as `---|---`.
pub fn is_filler(line: &str) -> bool {
    let is_only = |marks: &[u8]| line.bytes().all(|byte| marks.contains(&byte));
    is_only(b",;|\" \t-=:+")
        && (is_only(b",;|\" \t") || ["---", "===", ":--"].iter().any(|rule| line.contains(rule)))
}

/// The one cell of a line in a list, without the quotes and empty cells that a spreadsheet adds.
pub fn only_cell(line: &str) -> &str {
    let cell = line.trim_matches([',', ';', '\t', ' ']);
    unguarded(cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(cell))
}

/// Each row with its cells, for a table that has no fixed columns. The separator is the first mark in
/// the last row.
pub fn cells_of_rows(text: &str) -> Vec<(&str, Vec<&str>)> {
    let split = |separator: Separator, line| {
        let mut cells = Vec::new();
        separator.split(line, &mut cells);
        cells
    };
    let last = rows(text).last().unwrap_or_default();
    let separator = Separator::MARKS
        .into_iter()
        .find(|mark| last.contains(|it| *mark == Separator::Mark(it)))
        .unwrap_or(Separator::Blanks);
    rows(text).map(|line| (line, split(separator, line))).filter(|row| !row.1.is_empty()).collect()
}

/// What a spreadsheet saves for a formula that failed. It looks like a comment, but is lost data.
pub(super) fn is_failed_formula(text: &str) -> bool {
    const ERRORS: [&str; 7] = ["N/A", "REF!", "DIV/0!", "VALUE!", "NAME?", "NUM!", "NULL!"];
    text.strip_prefix('#').is_some_and(|rest| ERRORS.iter().any(|error| rest.starts_with(error)))
}

/// Where a slice of a text starts in it.
pub(super) fn offset_in(text: &str, part: &str) -> usize {
    part.as_ptr().addr() - text.as_ptr().addr()
}

/// A text on one line, with a blank for each line break.
pub(super) fn unwrapped(text: &str) -> String {
    text.split(LINE_BREAKS).filter(|line| !line.is_empty()).collect::<Vec<_>>().join(" ")
}

/// A text up to the first `#` that stands between blanks.
pub(super) fn without_comment(text: &str) -> &str {
    text.split_once(" # ").map_or(text, |(before, _)| before.trim_end())
}

/// Whether a spreadsheet would run the text as a formula. A leading apostrophe stops that.
pub fn looks_like_a_formula(text: &str) -> bool {
    text.starts_with(['=', '+', '-', '@', '\t', '\r']) && !text.parse().is_ok_and(f64::is_finite)
}

/// A cell without the apostrophe that keeps it from being run as a formula.
pub fn unguarded(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|text| looks_like_a_formula(text)).unwrap_or(cell)
}
