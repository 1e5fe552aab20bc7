//! Tables as programs write them, and as people type them or save them from a spreadsheet.
//!
//! Cells are separated by blanks, or throughout by tabs, semicolons, commas or bars. A header names
//! the columns in any order and letter case, and may give a unit, as in `latency (us)`. Comments
//! that start with `#` and empty rows are skipped; a title above the header and unknown columns are
//! left out with a note.
//!
//! ```
//! use rackwise_core::Seconds;
//! use rackwise_core::sheet::{Field, Sheet};
//!
//! const FIELDS: [Field; 2] = [Field::required(&["name"]), Field::optional(&["delay"]).with_unit()];
//! let mut delays = Vec::new();
//! let sheet = Sheet::new("Rack 4;\nDelay (ms);Name\n1,5;a\n", &FIELDS)?;
//! sheet.each_row(|row| {
//!     delays.push((row.text(0)?, row.optional::<Seconds>(1)?.map(Seconds::seconds)));
//!     Ok(())
//! })?;
//! assert_eq!(delays, [("a", Some(0.0015))]);
//! # Ok::<(), rackwise_core::ParseError>(())
//! ```

mod cells;
mod date;
mod field;
mod header;
mod row;
mod text;
mod totals;

use std::collections::BTreeMap;

use self::cells::{LINE_BREAKS, Separator};
pub use self::date::Moment;
pub use self::field::Field;
use self::field::{Column, is_read};
use self::header::Header;
pub use self::row::Row;
pub use self::text::{cells_of_rows, is_filler, lines, looks_like_a_formula, only_cell, unguarded};
use self::text::{
    is_comment, is_failed_formula, offset_in, records, rows, unwrapped, without_comment,
};
pub use self::totals::is_total;
use crate::{ParseError, Reading};

/// A table whose columns have been found.
#[derive(Debug)]
pub struct Sheet<'a> {
    text: &'a str,
    /// The text without the rows of totals at its end.
    body: &'a str,
    fields: &'a [Field],
    separator: Separator,
    /// Whether `1.500` may mean 1500.
    points_may_group: bool,
    /// Cells with doubled quotes, and what they stand for.
    unescaped: BTreeMap<&'a str, String>,
    header: Option<&'a str>,
    title_rows: usize,
    /// Rows of title and header.
    rows_above: usize,
    width: usize,
    /// Where each field is.
    columns: Vec<Option<Column>>,
    notes: Vec<String>,
}

impl<'a> Sheet<'a> {
    /// A table with a header that has all required `fields`.
    pub fn new(text: &'a str, fields: &'a [Field]) -> Result<Self, ParseError> {
        Self::find_header(text, fields)?.ok_or_else(|| header::missing(text, fields))
    }

    /// The table, if one of its first rows is a header with all required `fields`.
    pub fn find_header(text: &'a str, fields: &'a [Field]) -> Result<Option<Self>, ParseError> {
        let Some(Header { line, separator, headings, columns, above }) =
            Header::find(text, fields)?
        else {
            return Ok(None);
        };
        let unread = headings
            .iter()
            .enumerate()
            .filter(|(place, name)| !is_read(&columns, *place) && !name.is_empty());
        let titles = rows(text)
            .take(above)
            .map(|title| format!("Skipped the title `{}`.", unwrapped(title)));
        let (body, totals) = totals::split_off(text, separator);
        let notes = titles
            .chain(totals.iter().map(|label| {
                format!(
                    "Skipped the row `{label}` at the end as totals. If it is data, move it up."
                )
            }))
            .chain(unread.map(|(_, name)| format!("Ignored the column `{}`.", unwrapped(name))))
            .chain(commented_rows(text, line, separator, headings.len()))
            .collect();
        Ok(Some(Self {
            body,
            header: Some(line),
            title_rows: above,
            // A header that looks like a comment is no row.
            rows_above: above
                + usize::from(rows(text).nth(above).is_some_and(|row| std::ptr::eq(row, line))),
            width: headings.len(),
            columns,
            notes,
            ..Self::split_by(separator, text, fields)
        }))
    }

    /// A table with no header, whose columns are the `fields` in order. The first two hold names.
    pub fn without_header(text: &'a str, fields: &'a [Field]) -> Result<Self, ParseError> {
        let separator =
            rows(text).next().map_or(Ok(Separator::Blanks), |row| separator_of(text, row))?;
        Ok(Self::split_by(separator, text, fields))
    }

    fn split_by(separator: Separator, text: &'a str, fields: &'a [Field]) -> Self {
        let (mut unescaped, mut cells) = (BTreeMap::new(), Vec::new());
        for line in
            rows(if text.contains('"') { text } else { "" }).filter(|line| line.contains("\"\""))
        {
            separator.split(line, &mut cells);
            let is_escaped =
                |cell: &&str| cell.contains("\"\"") && line[..offset_in(line, cell)].ends_with('"');
            unescaped.extend(
                cells.drain(..).filter(is_escaped).map(|cell| (cell, cell.replace("\"\"", "\""))),
            );
        }
        Self {
            text,
            body: text,
            fields,
            separator,
            points_may_group: points_may_group(text, separator),
            unescaped,
            header: None,
            title_rows: 0,
            rows_above: 0,
            width: fields.len(),
            columns: (0..fields.len())
                .map(|place| Some(Column { place, unit: String::new() }))
                .collect(),
            notes: Vec::new(),
        }
    }

    /// What was made of the table, with its notes.
    pub fn reading<T>(&self, value: T) -> Reading<T> {
        Reading { value, notes: self.notes.clone() }
    }

    /// The rows above the header.
    pub fn title(&self) -> impl Iterator<Item = &'a str> {
        rows(self.text).take(self.title_rows)
    }

    /// The header as it is written.
    pub fn header(&self) -> Option<&'a str> {
        self.header
    }

    /// The heading of a field as it is written.
    pub fn heading(&self, field: usize) -> Option<&'a str> {
        let mut headings = Vec::new();
        self.separator.split(self.header?, &mut headings);
        headings.get(self.columns.get(field)?.as_ref()?.place).copied()
    }

    /// Calls `read` with each row under the header. The header may come again, as in joined files.
    #[inline]
    pub fn each_row<'s>(
        &'s self,
        mut read: impl FnMut(&Row<'s>) -> Result<(), ParseError>,
    ) -> Result<(), ParseError> {
        let mut row = Row::new(self);
        for line in rows(self.body)
            .skip(self.rows_above)
            .filter(|line| !self.header.is_some_and(|header| header.eq_ignore_ascii_case(line)))
        {
            row.fill(line)?;
            read(&row)?;
        }
        Ok(())
    }
}

/// A table with decimal commas groups thousands with points. Semicolons hint at such a table, unless
/// some number has a point that can only mark decimals.
fn points_may_group(text: &str, separator: Separator) -> bool {
    let bytes = text.as_bytes();
    let digits_after =
        |at: usize| bytes[at + 1..].iter().take_while(|it| it.is_ascii_digit()).count();
    let in_numbers = |mark| {
        memchr::memchr_iter(mark, bytes)
            .filter(|&at| at > 0 && bytes[at - 1].is_ascii_digit() && digits_after(at) > 0)
    };
    let is_quoted_decimal = |at: usize| {
        let comma = at + 1 + digits_after(at);
        comma > at + 1 && bytes.get(comma) == Some(&b',') && ![0, 3].contains(&digits_after(comma))
    };
    let only_marks_decimals = |at: usize| {
        digits_after(at) != 3
            || !row::may_group_thousands(
                &text[text[..at].trim_end_matches(|it: char| it.is_ascii_digit()).len()..],
            )
    };
    match separator {
        Separator::Blanks => false,
        Separator::Mark(',') => memchr::memchr_iter(b'"', bytes).any(is_quoted_decimal),
        Separator::Mark(mark) => {
            in_numbers(b',').next().is_some()
                || (mark == ';' && !in_numbers(b'.').any(only_marks_decimals))
        }
    }
}

/// A note on comments under the header that would fit as rows, as their first cell may just start with #.
fn commented_rows(text: &str, header: &str, separator: Separator, width: usize) -> Option<String> {
    let below = &text[offset_in(text, header) + header.len()..];
    let mut cells = Vec::new();
    let mut fits = |line| {
        separator != Separator::Blanks && separator.split(line, &mut cells) && cells.len() == width
    };
    let mut rows = records(if below.contains('#') { below } else { "" })
        .filter(|&line| is_comment(line) && fits(line));
    let first = rows.next()?;
    Some(format!("Skipped `{first}` and {} more like it as comments. To keep such a row, put its first cell in quotes.", rows.count()).replace(" and 0 more like it as comments", " as a comment"))
}

/// The separator that makes two names of the first cells of a row. Names may hold commas, as in
/// `0,0 0,1`, so blanks win unless a mark leaves names without blanks.
fn separator_of(text: &str, row: &str) -> Result<Separator, ParseError> {
    let (row, mut words, mut cells) = (without_comment(row), Vec::new(), Vec::new());
    Separator::Blanks.split(row, &mut words);
    for separator in Separator::MARKS {
        separator.split(row, &mut cells);
        let (Separator::Mark(mark), [a, b, ..]) = (separator, &cells[..]) else { continue };
        if ![a, b].iter().any(|name| name.contains(char::is_whitespace)) {
            // Tabs are mere blanks if they only align the cells, or mix with spaces.
            let aligning = mark == '\t'
                && (a.is_empty() || b.is_empty() || !rows(text).all(|row| row.contains('\t')));
            return Ok(if aligning { Separator::Blanks } else { separator });
        }
        let &[first, second, _, ..] = &words[..] else { continue };
        if first.contains(mark) != second.contains(mark) || (a.contains(' ') && b.contains(' ')) {
            let cause = format!("this line reads one way split at blanks and another at {mark:?}");
            return Err(ParseError::at(
                text,
                row,
                cause,
                "write names without white space; if it is a header, call its first columns source and target",
            ));
        }
    }
    Ok(Separator::Blanks)
}
