//! Finds a table's header.

use super::cells::Separator;
use super::field::{Column, Field};
use super::text::{is_comment, is_filler, records, rows};
use crate::ParseError;
use crate::units::is_quantity;

/// A header further down than this is not looked for.
const MOST_TITLE_ROWS: usize = 10;
/// A longer line is no header.
const MOST_BYTES: usize = 1 << 16;

pub(super) struct Header<'a> {
    /// Without the # of one that is a comment.
    pub(super) line: &'a str,
    pub(super) separator: Separator,
    pub(super) headings: Vec<&'a str>,
    /// Where each field is.
    pub(super) columns: Vec<Option<Column>>,
    /// The rows of the title.
    pub(super) above: usize,
}

impl<'a> Header<'a> {
    pub(super) fn find(text: &'a str, fields: &[Field]) -> Result<Option<Self>, ParseError> {
        let candidates =
            first_rows(text).flat_map(|(above, line)| Self::each_way(line, above, fields));
        let found = candidates
            .chain(Self::numbered(text, fields))
            .chain(Self::commented(text, fields))
            .find(|it| it.lacks(fields).next().is_none());
        let twice = found
            .iter()
            .flat_map(|it| fields.iter().map(|field| field.find(&it.headings)))
            .find(|columns| columns.len() > 1);
        if let Some((header, columns)) = found.as_ref().zip(twice) {
            let [first, second] = [0, 1].map(|which| header.headings[columns[which].place]);
            return Err(ParseError::at(
                text,
                second,
                format!("the columns `{first}` and `{second}` seem to hold the same thing"),
                "rename or remove one",
            ));
        }
        Ok(found)
    }

    /// A line as a header, under each separator.
    fn each_way(line: &'a str, above: usize, fields: &[Field]) -> impl Iterator<Item = Self> {
        let separators = Separator::MARKS.into_iter().chain([Separator::Blanks]);
        separators.filter(move |_| line.len() <= MOST_BYTES).filter_map(move |separator| {
            let mut headings = Vec::new();
            separator.split(line, &mut headings);
            let columns = fields.iter().map(|field| field.find(&headings).pop()).collect();
            (!headings.iter().any(|cell| is_quantity(cell))).then_some(Self {
                line,
                separator,
                headings,
                columns,
                above,
            })
        })
    }

    /// A header whose first column is called `#`, above a row that has a number there.
    fn numbered(text: &'a str, fields: &[Field]) -> Option<Self> {
        let filled = records(text).filter(|line| !is_filler(line));
        let (pairs, mut above, mut cells) = (filled.clone().zip(filled.skip(1)), 0, Vec::new());
        for (line, next) in pairs {
            above += usize::from(!is_comment(line));
            if above > MOST_TITLE_ROWS {
                break;
            } else if !line.starts_with('#') || is_comment(next) || next.len() > MOST_BYTES {
                continue;
            }
            let found = Self::each_way(line, above, fields).find(|it| {
                it.separator.split(next, &mut cells);
                let mut required =
                    fields.iter().zip(&it.columns).filter(|(field, _)| field.required);
                it.separator != Separator::Blanks
                    && it.headings[0] == "#"
                    && cells.first().is_some_and(|cell| cell.parse::<u64>().is_ok())
                    && required
                        .all(|(_, column)| column.as_ref().is_some_and(|it| it.place < cells.len()))
            });
            if found.is_some() {
                return found;
            }
        }
        None
    }

    /// A comment just above the first row, if it holds nothing but headings, and as many as that row has cells.
    fn commented(text: &'a str, fields: &[Field]) -> Option<Self> {
        let comment = records(text)
            .filter(|line| !is_filler(line))
            .take_while(|line| is_comment(line))
            .last()?;
        let (first, mut cells) =
            (rows(text).next().filter(|row| row.len() <= MOST_BYTES)?, Vec::new());
        Self::each_way(comment.trim_start().trim_start_matches(['#', ' ']), 0, fields).find(|it| {
            it.separator.split(first, &mut cells);
            let named = it.headings.iter().filter(|name| !name.is_empty()).count();
            // Two names for two columns say nothing, and later rows may have more.
            cells.len() == it.headings.len()
                && it.columns.iter().flatten().count() == named
                && (named > 2 || fields.len() == 2)
        })
    }

    fn lacks<'f>(&self, fields: &'f [Field]) -> impl Iterator<Item = &'f Field> {
        fields
            .iter()
            .zip(&self.columns)
            .filter(|(field, column)| field.required && column.is_none())
            .map(|it| it.0)
    }
}

fn first_rows(text: &str) -> impl Iterator<Item = (usize, &str)> {
    rows(text).take(MOST_TITLE_ROWS + 1).enumerate()
}

/// Why no row is a header, as seen in the one that comes closest.
pub(super) fn missing(text: &str, fields: &[Field]) -> ParseError {
    let required: Vec<_> =
        fields.iter().filter(|field| field.required).map(|field| field.name()).collect();
    let form = format!("start the file with a line such as `{}`", required.join(","));
    let candidates = first_rows(text).flat_map(|(_, line)| Header::each_way(line, 0, fields));
    let closest = candidates
        .min_by_key(|it| it.lacks(fields).count())
        .filter(|it| it.lacks(fields).count() < required.len());
    let Some((header, field)) =
        closest.as_ref().and_then(|it| Some((it, it.lacks(fields).next()?)))
    else {
        let first = rows(text).next().unwrap_or(&text[..0]);
        return ParseError::at(
            text,
            first,
            format!("no header names all of the columns {}", required.join(", ")),
            format!("{form}, under a title of at most {MOST_TITLE_ROWS} rows"),
        );
    };
    match header.headings.iter().find(|heading| field.after_name(heading).is_some()) {
        Some(heading) => {
            let cause = format!(
                "`{heading}` is not the column {}, or has a unit that it does not take",
                field.name()
            );
            ParseError::at(
                text,
                heading,
                cause,
                format!("if it is that column, call it `{}`", field.name()),
            )
        }
        None => ParseError::at(
            text,
            header.line,
            format!("the header has no column {}", field.name()),
            form,
        ),
    }
}
