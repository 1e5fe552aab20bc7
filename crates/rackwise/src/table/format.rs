//! A table as text, CSV or JSON.

use std::borrow::Cow;
use std::io::{self, Write};
use std::ops::Range;

use rackwise_core::sheet::looks_like_a_formula;
use rayon::prelude::*;
use unicode_width::UnicodeWidthStr;

use super::{Cell, Column, Table};

const TEXT_WIDTH: usize = 120;

/// How a table is written.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, clap::ValueEnum)]
pub enum Format {
    /// Aligned and rounded, for people
    #[default]
    Text,
    /// With a header, in full precision
    Csv,
    /// An array of objects, in full precision
    Json,
}

impl Table {
    /// Writes the table. `out` should be buffered.
    pub fn write(&self, format: Format, out: &mut impl Write) -> io::Result<()> {
        match format {
            Format::Text => self.write_text(out),
            Format::Csv => self.write_csv(out),
            Format::Json => self.write_json(out),
        }
    }

    fn write_text(&self, out: &mut impl Write) -> io::Result<()> {
        let shown =
            |column: &Column, row| column.display(row).replace(char::is_control, "\u{fffd}");
        // One wide row reads better as a list.
        if self.row_count() == 1 {
            let names = self.columns.iter().map(|column| column.name.to_string()).collect();
            let values = self.columns.iter().map(|column| shown(column, 0)).collect();
            return write_aligned(&[(true, names), (true, values)], out);
        }
        let lines = |column: &Column| {
            let cells = (0..self.row_count())
                .into_par_iter()
                .with_min_len(1024)
                .map(|row| shown(column, row));
            (column.is_text(), rayon::iter::once(column.name.to_string()).chain(cells).collect())
        };
        for (index, panel) in self.panels(TEXT_WIDTH).into_iter().enumerate() {
            out.write_all(if index > 0 { b"\n" } else { b"" })?;
            write_aligned(&panel.into_iter().map(lines).collect::<Vec<_>>(), out)?;
        }
        Ok(())
    }

    /// The table as CSV.
    pub fn to_csv(&self) -> String {
        let mut bytes = Vec::new();
        // Writing to memory cannot fail, and all cells are text.
        let _ = self.write_csv(&mut bytes);
        String::from_utf8(bytes).unwrap_or_default()
    }

    /// Writes what `render` makes of each stretch of rows. All threads render, a bounded number of rows ahead.
    fn write_rows(
        &self,
        out: &mut impl Write,
        render: impl Fn(Range<usize>) -> io::Result<Vec<u8>> + Sync,
    ) -> io::Result<()> {
        const STRETCH: usize = 1024;
        let starts: Vec<usize> = (0..self.row_count()).step_by(STRETCH).collect();
        for starts in starts.chunks(64) {
            let texts: Vec<_> = starts
                .par_iter()
                .map(|&start| render(start..self.row_count().min(start + STRETCH)))
                .collect();
            texts.into_iter().try_for_each(|text| out.write_all(&text?))?;
        }
        Ok(())
    }

    fn write_csv(&self, out: &mut impl Write) -> io::Result<()> {
        let fields = self.fields();
        let finish = |writer: csv::Writer<Vec<u8>>| {
            writer.into_inner().map_err(csv::IntoInnerError::into_error)
        };
        let mut header = csv::Writer::from_writer(Vec::new());
        header.write_record(fields.iter().map(|field| &field.name))?;
        out.write_all(&finish(header)?)?;
        self.write_rows(out, |rows| {
            let (mut writer, mut buffer) = (csv::Writer::from_writer(Vec::new()), Vec::new());
            for row in rows {
                for field in &fields {
                    buffer.clear();
                    match &*field.cell(row) {
                        Cell::Empty => {}
                        Cell::Text(text) if looks_like_a_formula(text) => {
                            write!(buffer, "'{text}")?
                        }
                        Cell::Text(text) => buffer.extend_from_slice(text.as_bytes()),
                        other => write_json_value(other, &mut buffer)?,
                    }
                    writer.write_field(&buffer)?;
                }
                writer.write_record(None::<&[u8]>)?;
            }
            finish(writer)
        })
    }

    fn write_json(&self, out: &mut impl Write) -> io::Result<()> {
        let fields = self.fields();
        let keys: Vec<String> =
            fields.iter().map(|field| format!("\"{}\": ", field.name)).collect();
        out.write_all(b"[")?;
        self.write_rows(out, |rows| {
            let mut text = Vec::new();
            for row in rows {
                text.extend_from_slice(if row == 0 { b"\n  {" } else { b",\n  {" });
                for (place, (field, key)) in fields.iter().zip(&keys).enumerate() {
                    text.extend_from_slice(if place == 0 { b"" } else { b", " });
                    text.extend_from_slice(key.as_bytes());
                    write_json_value(&field.cell(row), &mut text)?;
                }
                text.push(b'}');
            }
            Ok(text)
        })?;
        out.write_all(b"\n]\n")
    }

    /// The columns that programs see: those with estimates are followed by their margins.
    fn fields(&self) -> Vec<Field<'_>> {
        let mut fields = Vec::new();
        for column in &self.columns {
            fields.push(Field { name: column.name.to_string(), column, margins: false });
            if column.cells.iter().any(|cell| matches!(cell, Cell::Estimate(..))) {
                fields.push(Field { name: format!("ci95_{}", column.name), column, margins: true });
            }
        }
        fields
    }
}

/// Writes columns of text, each marked with whether it goes on the left.
fn write_aligned(columns: &[(bool, Vec<String>)], out: &mut impl Write) -> io::Result<()> {
    let widest =
        |(_, cells): &(bool, Vec<String>)| cells.iter().map(|cell| cell.width()).max().unwrap_or(0);
    let widths: Vec<usize> = columns.iter().map(widest).collect();
    let mut line = String::new();
    for row in 0..columns.first().map_or(0, |(_, cells)| cells.len()) {
        line.clear();
        for ((on_the_left, cells), width) in columns.iter().zip(&widths) {
            let padding = width - cells[row].width();
            let (before, after) = if *on_the_left { (0, padding) } else { (padding, 0) };
            line.extend(std::iter::repeat_n(' ', before));
            line.push_str(&cells[row]);
            line.extend(std::iter::repeat_n(' ', after + 2));
        }
        writeln!(out, "{}", line.trim_end())?;
    }
    Ok(())
}

struct Field<'a> {
    name: String,
    column: &'a Column,
    margins: bool,
}

impl Field<'_> {
    fn cell(&self, row: usize) -> Cow<'_, Cell> {
        match (&self.column.cells[row], self.margins) {
            (cell, false) => Cow::Borrowed(cell),
            (&Cell::Estimate(_, margin), true) => Cow::Owned(margin.into()),
            (_, true) => Cow::Owned(Cell::Empty),
        }
    }
}

fn write_json_value(cell: &Cell, out: &mut impl Write) -> io::Result<()> {
    Ok(match *cell {
        Cell::Empty => serde_json::to_writer(out, &()),
        Cell::Flag(flag) => serde_json::to_writer(out, &flag),
        Cell::Count(count) => serde_json::to_writer(out, &count),
        // A mean of equal counts should read as that count.
        Cell::Number(value) | Cell::Estimate(value, _)
            if value.fract() == 0.0 && value.abs() < 1e15 =>
        {
            serde_json::to_writer(out, &(value as i64))
        }
        Cell::Number(value) | Cell::Estimate(value, _) => serde_json::to_writer(out, &value),
        Cell::Text(ref text) => serde_json::to_writer(out, text),
    }?)
}
