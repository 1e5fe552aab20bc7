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
//! Sheet::new("Rack 4;\nDelay (ms);Name\n1,5;a\n", &FIELDS)?.each_row(|row| {
//!     delays.push((row.text(0)?, row.optional::<Seconds>(1)?.map(Seconds::seconds)));
//!     Ok(())
//! })?;
//! assert_eq!(delays, [("a", Some(0.0015))]);
//! # Ok::<(), rackwise_core::ParseError>(())
//! ```

mod cells;
mod date;
mod row;

use self::cells::Separator;
pub use self::date::Moment;
pub use self::row::Row;
use crate::ParseError;
use crate::units::is_quantity;

/// A header further down than this is not looked for.
const MOST_TITLE_ROWS: usize = 10;

/// The lines that hold something, without the white space at their ends. A tab at the start stays,
/// as it may stand for an empty cell.
pub fn lines(text: &str) -> impl Iterator<Item = &str> + Clone {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    let mut start = 0;
    let ends = memchr::memchr2_iter(b'\n', b'\r', text.as_bytes()).chain([text.len()]);
    let lines = ends.map(move |end| &text[std::mem::replace(&mut start, end + 1)..end]);
    lines.map(|line| line.trim_end().trim_start_matches(' ')).filter(|line| !line.is_empty())
}

fn rows(text: &str) -> impl Iterator<Item = &str> + Clone {
    let is_filler = |line: &str| line.bytes().all(|byte| b",;|\" \t".contains(&byte));
    let is_comment =
        |line: &str| line.trim_ascii_start().starts_with('#') && !is_failed_formula(line);
    lines(text).filter(move |line| !is_comment(line) && !is_filler(line))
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
fn is_failed_formula(text: &str) -> bool {
    const ERRORS: [&str; 7] = ["N/A", "REF!", "DIV/0!", "VALUE!", "NAME?", "NUM!", "NULL!"];
    text.strip_prefix('#').is_some_and(|rest| ERRORS.iter().any(|error| rest.starts_with(error)))
}

/// A column that a reader looks for. Rows refer to it by its place in the reader's list.
#[derive(Debug, Clone, Copy)]
pub struct Field {
    names: &'static [&'static str],
    required: bool,
    has_unit: bool,
}

impl Field {
    /// A column that must be there, under one of these names in lower case. The first is the usual one.
    pub const fn required(names: &'static [&'static str]) -> Self {
        Self { names, required: true, has_unit: false }
    }

    /// A column that may be missing.
    pub const fn optional(names: &'static [&'static str]) -> Self {
        Self { names, required: false, has_unit: false }
    }

    /// Marks a column of quantities, whose heading may give the unit of bare numbers.
    #[must_use]
    pub const fn with_unit(self) -> Self {
        Self { has_unit: true, ..self }
    }

    fn name(self) -> &'static str {
        self.names.first().copied().unwrap_or_default()
    }

    fn is_called(self, heading: &str) -> bool {
        let letters = |text: &str| text.to_lowercase().replace([' ', '_', '-'], "");
        let heading = letters(heading);
        self.names.iter().any(|name| letters(name) == heading)
    }

    /// The columns that could be this field.
    fn find(self, headings: &[&str]) -> Vec<Column> {
        let column = |(place, heading): (usize, &&str)| {
            let mut breaks = heading.rmatch_indices(['(', '[', '_', ' ']).map(|(at, _)| at);
            let unit = match () {
                () if self.is_called(heading) => "",
                () if !self.has_unit => return None,
                () => &heading[1 + breaks.find(|&at| self.is_called(&heading[..at]))?..],
            };
            Some(Column {
                place,
                unit: unit.trim_matches(['(', ')', '[', ']', ' ']).replace("_per_", "/"),
            })
        };
        headings.iter().enumerate().filter_map(column).collect()
    }
}

#[derive(Debug, Clone)]
struct Column {
    place: usize,
    unit: String,
}

/// A table whose columns have been found.
#[derive(Debug)]
pub struct Sheet<'a> {
    text: &'a str,
    /// The text without a last row of totals.
    body: &'a str,
    fields: &'a [Field],
    separator: Separator,
    /// Whether a point may thus group thousands.
    has_decimal_commas: bool,
    header: Option<&'a str>,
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
        Self::find_header(text, fields)?.ok_or_else(|| {
            let required: Vec<_> =
                fields.iter().filter(|field| field.required).map(|field| field.name()).collect();
            let first = rows(text).next().unwrap_or(&text[..0]);
            let remedy = format!("start the file with a line such as `{}`", required.join(","));
            ParseError::at(
                text,
                first,
                format!("no header names all of the columns {}", required.join(", ")),
                remedy,
            )
        })
    }

    /// The table, if one of its first rows is a header with all required `fields`.
    pub fn find_header(text: &'a str, fields: &'a [Field]) -> Result<Option<Self>, ParseError> {
        let mut headings = Vec::new();
        for (above, line) in rows(text).take(MOST_TITLE_ROWS + 1).enumerate() {
            for separator in Separator::MARKS.into_iter().chain([Separator::Blanks]) {
                separator.split(line, &mut headings);
                let found: Vec<_> = fields.iter().map(|field| field.find(&headings)).collect();
                let lacks =
                    |(field, columns): (&Field, &Vec<Column>)| field.required && columns.is_empty();
                if fields.iter().zip(&found).any(lacks)
                    || headings.iter().any(|cell| is_quantity(cell))
                {
                    continue;
                } else if let Some([first, second, ..]) =
                    found.iter().map(Vec::as_slice).find(|columns| columns.len() > 1)
                {
                    let [first, second] = [first, second].map(|column| headings[column.place]);
                    let cause =
                        format!("the columns `{first}` and `{second}` seem to hold the same thing");
                    return Err(ParseError::at(text, second, cause, "rename or remove one"));
                }
                let columns: Vec<_> = found.into_iter().map(|mut columns| columns.pop()).collect();
                let is_read = |place| columns.iter().flatten().any(|column| column.place == place);
                let unread = headings
                    .iter()
                    .enumerate()
                    .filter(|(place, name)| !is_read(*place) && !name.is_empty());
                let titles =
                    rows(text).take(above).map(|title| format!("Skipped the title `{title}`."));
                let totals = totals(text, separator);
                let body = totals.map_or(text, |start| &text[..start]);
                let notes = titles
                    .chain(totals.map(|_| "Skipped the last row, which has totals.".to_owned()))
                    .chain(unread.map(|(_, name)| format!("Ignored the column `{name}`.")))
                    .collect();
                let (header, width) = (Some(line), headings.len());
                return Ok(Some(Self {
                    text,
                    body,
                    fields,
                    separator,
                    has_decimal_commas: separator == Separator::Mark(';')
                        && has_decimal_comma(text),
                    header,
                    rows_above: above + 1,
                    width,
                    columns,
                    notes,
                }));
            }
        }
        Ok(None)
    }

    /// A table with no header, whose columns are the `fields` in order. The first two hold names.
    pub fn without_header(text: &'a str, fields: &'a [Field]) -> Result<Self, ParseError> {
        let separator =
            rows(text).next().map_or(Ok(Separator::Blanks), |row| separator_of(text, row))?;
        let columns =
            (0..fields.len()).map(|place| Some(Column { place, unit: String::new() })).collect();
        Ok(Self {
            text,
            body: text,
            fields,
            separator,
            has_decimal_commas: false,
            header: None,
            rows_above: 0,
            width: fields.len(),
            columns,
            notes: Vec::new(),
        })
    }

    /// Sentences for the user about what is left out.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// The number of rows above the header.
    pub fn title_rows(&self) -> usize {
        self.rows_above.saturating_sub(1)
    }

    /// The heading of a field as it is written.
    pub fn heading(&self, field: usize) -> Option<&'a str> {
        let mut headings = Vec::new();
        self.separator.split(self.header?, &mut headings);
        headings.get(self.columns.get(field)?.as_ref()?.place).copied()
    }

    /// Calls `read` with each row under the header. The header may come again, as in joined files.
    #[inline]
    pub fn each_row(
        &self,
        mut read: impl FnMut(&Row<'_, 'a>) -> Result<(), ParseError>,
    ) -> Result<(), ParseError> {
        let mut row = Row::new(self);
        for line in rows(self.body).skip(self.rows_above).filter(|&line| Some(line) != self.header)
        {
            row.fill(line)?;
            read(&row)?;
        }
        Ok(())
    }
}

fn has_decimal_comma(text: &str) -> bool {
    text.as_bytes().windows(3).any(|it| matches!(it, [b'0'..=b'9', b',', b'0'..=b'9']))
}

/// Where the last row starts, if it is a spreadsheet's row of totals.
fn totals(text: &str, separator: Separator) -> Option<usize> {
    let filled = text.trim_end_matches(|it: char| it.is_whitespace() || ",;|".contains(it));
    let (start, mut cells) = (filled.rfind(['\n', '\r'])? + 1, Vec::new());
    separator.split(&filled[start..], &mut cells);
    let label = cells.first()?.trim_end_matches(':');
    ["total", "totals", "grand total"]
        .iter()
        .any(|it| it.eq_ignore_ascii_case(label))
        .then_some(start)
}

/// A text up to the first `#` that stands between blanks.
fn without_comment(text: &str) -> &str {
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
            return Err(ParseError::at(text, row, cause, "write names without white space"));
        }
    }
    Ok(Separator::Blanks)
}
