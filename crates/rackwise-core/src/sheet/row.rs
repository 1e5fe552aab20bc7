//! One row of a table, read field by field.

use std::fmt::Display;
use std::str::FromStr;

use super::{
    LINE_BREAKS, Separator, Sheet, is_read, offset_in, unguarded, unwrapped, without_comment,
};
use crate::units::{is_quantity, is_unit};
use crate::{ParseError, UnitError};

const STRAY_QUOTE: &str = "keep the row on one line, or remove a stray quote";

/// A row of a [`Sheet`]. A `field` is a place in the list that the sheet was opened with.
#[derive(Debug)]
pub struct Row<'a> {
    sheet: &'a Sheet<'a>,
    line: &'a str,
    cells: Vec<&'a str>,
    /// The cells up to the last required one, which are never a comment.
    required: usize,
}

impl<'a> Row<'a> {
    pub(super) fn new(sheet: &'a Sheet<'a>) -> Self {
        let required = sheet.fields.iter().zip(&sheet.columns).filter(|(field, _)| field.required);
        let required = required.filter_map(|(_, column)| Some(column.as_ref()?.place + 1)).max();
        Self { sheet, line: "", cells: Vec::new(), required: required.unwrap_or(0) }
    }

    #[inline]
    pub(super) fn fill(&mut self, line: &'a str) -> Result<(), ParseError> {
        self.line = line;
        let is_tidy = self.sheet.separator.split_tidy(line, &mut self.cells);
        if is_tidy && self.cells.len() <= self.sheet.width {
            Ok(())
        } else {
            self.fill_with_care(line)
        }
    }

    fn fill_with_care(&mut self, line: &'a str) -> Result<(), ParseError> {
        if !self.sheet.separator.split(line, &mut self.cells) {
            return Err(self.fault_in_line("a quoted cell does not end", STRAY_QUOTE));
        } else if memchr::memchr2(b'\n', b'\r', line.as_bytes()).is_some()
            && !self.only_notes_wrap()
        {
            return Err(self.fault_in_line(
                "a quoted cell runs over several lines, and is no mere note",
                STRAY_QUOTE,
            ));
        } else if let Some(cell) = self.cells.iter().find(|cell| super::is_failed_formula(cell)) {
            return Err(ParseError::at(
                self.sheet.text,
                cell,
                format!("`{cell}` is a spreadsheet's failed formula"),
                "give the cell a value, or delete the row",
            ));
        } else if self.sheet.separator == Separator::Blanks && self.cells.len() > self.required {
            self.tidy_typed_cells();
        } else if self.sheet.separator != Separator::Blanks
            && let Some(last) = self.cells.last_mut()
            && last.contains('#')
        {
            *last = without_comment(last);
        }
        for cell in &mut self.cells {
            *cell = self.sheet.unescaped.get(cell).map_or(*cell, String::as_str);
        }
        if self.sheet.header.is_some() {
            self.cells.iter_mut().for_each(|cell| *cell = unguarded(cell));
        }
        match self.cells.iter().skip(self.sheet.width).find(|cell| !cell.is_empty()) {
            Some(extra) => Err(ParseError::at(
                self.sheet.text,
                extra,
                format!("`{extra}` is one cell too many"),
                self.form(),
            )),
            None => Ok(()),
        }
    }

    /// Whether all line breaks are in cells that are not read and cannot hide a row, as a cell
    /// between two ditto marks would.
    fn only_notes_wrap(&self) -> bool {
        let Separator::Mark(mark) = self.sheet.separator else { return false };
        let columns = &self.sheet.columns;
        // A hidden row has its required cells, and those before the column of its stray quote.
        let first_unread = (0..).take_while(|&place| is_read(columns, place)).count();
        let marks_in_a_row = first_unread.max(self.required.saturating_sub(1));
        let mut wrapped =
            self.cells.iter().enumerate().filter(|(_, cell)| cell.contains(LINE_BREAKS));
        wrapped.all(|(place, cell)| {
            let before = &self.line[..offset_in(self.line, cell)];
            !is_read(columns, place)
                && before.trim_end().ends_with('"')
                && cell.matches(mark).count() < marks_in_a_row
        })
    }

    /// Joins each quantity with a unit that follows it after a blank, and drops a comment or
    /// NetworkX's empty attributes from the end.
    fn tidy_typed_cells(&mut self) {
        let (sheet, line, cells) = (self.sheet, self.line, &mut self.cells);
        let quantities =
            sheet.fields.iter().zip(&sheet.columns).filter(|(field, _)| field.has_unit);
        let holds_quantity = |place| {
            quantities.clone().any(|(_, column)| column.as_ref().is_some_and(|c| c.place == place))
        };
        let mut place = 0;
        while let Some(&[number, unit]) = cells.get(place..place + 2) {
            if number.ends_with(|c: char| c.is_ascii_digit())
                && holds_quantity(place)
                && is_unit(unit)
            {
                cells[place] = &line[offset_in(line, number)..offset_in(line, unit) + unit.len()];
                cells.remove(place + 1);
            }
            place += 1;
        }
        let end = cells
            .iter()
            .skip(self.required)
            .position(|cell| cell.starts_with('#') || *cell == "{}");
        cells.truncate(end.map_or(cells.len(), |end| end + self.required));
    }

    /// The whole row as it is written.
    pub fn line(&self) -> &'a str {
        self.line
    }

    /// A cell, unless it is empty or its column is missing.
    #[inline]
    pub fn optional_text(&self, field: usize) -> Option<&'a str> {
        let column = self.sheet.columns.get(field)?.as_ref()?;
        self.cells.get(column.place).copied().filter(|cell| !cell.is_empty())
    }

    /// A cell that must not be empty.
    #[inline]
    pub fn text(&self, field: usize) -> Result<&'a str, ParseError> {
        self.optional_text(field).ok_or_else(|| self.missing(field))
    }

    /// Whether a cell holds a number with a unit.
    pub fn holds_quantity(&self, field: usize) -> bool {
        self.optional_text(field).is_some_and(is_quantity)
    }

    /// A whole number of 0 or more. A spreadsheet's `3.0` is one too.
    pub fn whole_number(&self, field: usize) -> Result<usize, ParseError> {
        let cell = self.text(field)?;
        let digits = cell
            .split_once(['.', ','])
            .filter(|(_, rest)| ["0", "00"].contains(rest))
            .map_or(cell, |(whole, _)| whole);
        digits.parse().map_err(|_| {
            self.fault(field, format!("`{cell}` is not a whole number"), "write one of 0 or more")
        })
    }

    /// The same, unless the cell is empty or `-`.
    pub fn optional_whole_number(&self, field: usize) -> Result<Option<usize>, ParseError> {
        let cell = self.optional_text(field).filter(|&cell| cell != "-");
        cell.map(|_| self.whole_number(field)).transpose()
    }

    /// A quantity, unless the cell is empty or `-`.
    #[inline]
    pub fn optional<T: FromStr<Err = UnitError>>(
        &self,
        field: usize,
    ) -> Result<Option<T>, ParseError> {
        let Some(cell) = self.optional_text(field).filter(|&cell| cell != "-") else {
            return Ok(None);
        };
        if self.sheet.points_may_group && may_group_thousands(cell) {
            let cause = format!(
                "in a table with semicolons or decimal commas, the point in `{cell}` may group thousands"
            );
            return Err(self.fault(field, cause, "leave it out, or make it a comma"));
        }
        let unit = self.sheet.columns[field].as_ref().map_or("", |column| &column.unit);
        let is_bare = !unit.is_empty() && cell.ends_with(|c: char| c.is_ascii_digit());
        let parsed: Result<T, UnitError> =
            if is_bare { format!("{cell} {unit}").parse() } else { cell.parse() };
        parsed.map(Some).map_err(|error| self.fault(field, error.cause, error.remedy))
    }

    /// A quantity that must be there.
    #[inline]
    pub fn required<T: FromStr<Err = UnitError>>(&self, field: usize) -> Result<T, ParseError> {
        self.optional(field)?.ok_or_else(|| self.missing(field))
    }

    /// An error at a cell, or at the row if the cell is empty.
    pub fn fault(&self, field: usize, cause: impl Display, remedy: impl Display) -> ParseError {
        // A cell whose quotes were undone is no part of the text.
        let cell = self
            .optional_text(field)
            .filter(|cell| self.line.as_bytes().as_ptr_range().contains(&cell.as_ptr()));
        ParseError::at(self.sheet.text, cell.unwrap_or(self.line), cause, remedy)
    }

    /// An error at the whole row.
    pub fn fault_in_line(&self, cause: impl Display, remedy: impl Display) -> ParseError {
        ParseError::at(self.sheet.text, self.line, cause, remedy)
    }

    fn missing(&self, field: usize) -> ParseError {
        let name = self.sheet.fields.get(field).map_or("", |field| field.name());
        self.fault_in_line(format!("this row has no {name}"), self.form())
    }

    fn form(&self) -> String {
        if let Some(header) = self.sheet.header {
            return format!(
                "give each row the columns of the header, `{}`",
                unwrapped(header.trim())
            );
        }
        let names = self.sheet.fields.iter().map(|field| {
            if field.required { field.name().to_owned() } else { format!("[{}]", field.name()) }
        });
        format!(
            "write each row as `{}`, with the same separator throughout, and start a title with #",
            names.collect::<Vec<_>>().join(" ")
        )
    }
}

/// Whether a cell starts with a number like `1.500`.
pub(super) fn may_group_thousands(cell: &str) -> bool {
    let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
    cell.split_once('.')
        .is_some_and(|(whole, rest)| matches!(whole.parse(), Ok(1..=999u32)) && digits(rest) == 3)
}
