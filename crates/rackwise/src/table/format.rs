//! A table as text, CSV or JSON.

use std::borrow::Cow;
use std::io::{self, Write};

use rackwise_core::sheet::looks_like_a_formula;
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
            let names = self.columns.iter().map(|column| column.name.to_owned()).collect();
            let values = self.columns.iter().map(|column| shown(column, 0)).collect();
            return write_aligned(&[(true, names), (true, values)], out);
        }
        let lines = |column: &Column| {
            let cells = (0..self.row_count()).map(|row| shown(column, row));
            (column.is_text(), [column.name.to_owned()].into_iter().chain(cells).collect())
        };
        for (index, panel) in self.panels(TEXT_WIDTH).into_iter().enumerate() {
            out.write_all(if index > 0 { b"\n" } else { b"" })?;
            write_aligned(&panel.into_iter().map(lines).collect::<Vec<_>>(), out)?;
        }
        Ok(())
    }

    fn write_csv(&self, out: &mut impl Write) -> io::Result<()> {
        let fields = self.fields();
        let mut writer = csv::Writer::from_writer(out);
        // The csv crate's own conversion hides the kind of error, such as a closed pipe.
        let io_error = |error: csv::Error| match error.into_kind() {
            csv::ErrorKind::Io(error) => error,
            other => io::Error::other(format!("{other:?}")),
        };
        writer.write_record(fields.iter().map(|field| field.name.as_bytes())).map_err(io_error)?;
        let mut buffer = Vec::new();
        for row in 0..self.row_count() {
            for field in &fields {
                buffer.clear();
                match &*field.cell(row) {
                    Cell::Empty => {}
                    Cell::Text(text) if looks_like_a_formula(text) => write!(buffer, "'{text}")?,
                    Cell::Text(text) => buffer.extend_from_slice(text.as_bytes()),
                    other => write_json_value(other, &mut buffer)?,
                }
                writer.write_field(&buffer).map_err(io_error)?;
            }
            writer.write_record(None::<&[u8]>).map_err(io_error)?;
        }
        writer.flush()
    }

    fn write_json(&self, out: &mut impl Write) -> io::Result<()> {
        let fields = self.fields();
        let keys: Vec<String> =
            fields.iter().map(|field| format!("\"{}\": ", field.name)).collect();
        out.write_all(b"[")?;
        for row in 0..self.row_count() {
            out.write_all(if row == 0 { b"\n  {" } else { b",\n  {" })?;
            for (place, (field, key)) in fields.iter().zip(&keys).enumerate() {
                out.write_all(if place == 0 { b"" } else { b", " })?;
                out.write_all(key.as_bytes())?;
                write_json_value(&field.cell(row), out)?;
            }
            out.write_all(b"}")?;
        }
        out.write_all(b"\n]\n")
    }

    /// The columns that programs see: those with estimates are followed by their margins.
    fn fields(&self) -> Vec<Field<'_>> {
        let mut fields = Vec::new();
        for column in &self.columns {
            fields.push(Field { name: column.name.to_owned(), column, margins: false });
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
