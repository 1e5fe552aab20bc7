//! The one table type behind text, CSV, JSON and HTML.

mod format;
pub mod words;

use std::borrow::Cow;

use rackwise_core::stats::Estimate;
use serde::{Deserialize, Serialize};

pub use self::format::Format;

/// Named columns of equal length.
///
/// A column's name ends in its unit, which decides how it is shown to people: `_share` as a
/// percentage, `_s` as a time, `_j` and `_w` as energy and power, `_bytes` as a size and `_bytes_per_s` as a rate.
///
/// ```
/// use rackwise::table::{Format, Table};
///
/// let table = Table::of(&[("a", 0.25), ("b", 0.5)])
///     .column("name", |row| row.0)
///     .column("lost_share", |row| row.1)
///     .finish();
/// let mut text = Vec::new();
/// table.write(Format::Text, &mut text)?;
/// assert_eq!(text, b"name  lost_share\na            25%\nb            50%\n");
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
pub struct Table {
    columns: Vec<Column>,
    /// How many of the first columns say what a row is about.
    keys: usize,
}

/// One column of a [`Table`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Column {
    /// Its name, in lower case with underscores.
    pub name: Cow<'static, str>,
    /// Its cells, from the top.
    pub cells: Vec<Cell>,
}

/// One value in a [`Table`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Cell {
    /// Unknown or undefined.
    Empty,
    /// Yes or no.
    Flag(bool),
    /// A count.
    Count(u64),
    /// A finite number.
    Number(f64),
    /// A mean, and half the width of its 95% confidence interval. CSV and JSON give the latter a
    /// column of its own, whose name starts with `ci95_`.
    Estimate(f64, f64),
    /// Text.
    Text(String),
}

/// Makes a [`Table`] from rows of any type, one column at a time.
#[derive(Debug)]
pub struct TableBuilder<'a, R> {
    rows: &'a [R],
    table: Table,
}

impl Table {
    /// Starts a table with one row for each of `rows`.
    pub fn of<R>(rows: &[R]) -> TableBuilder<'_, R> {
        TableBuilder { rows, table: Self { columns: Vec::with_capacity(16), keys: 0 } }
    }

    /// The columns, from the left.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// The number of rows.
    pub fn row_count(&self) -> usize {
        self.columns.first().map_or(0, |column| column.cells.len())
    }

    /// The first so many `columns` are keys. All must be equally long.
    pub(crate) fn from_columns(columns: Vec<Column>, keys: usize) -> Self {
        Self { columns, keys }
    }

    /// A copy of the first so many rows.
    pub(crate) fn head(&self, rows: usize) -> Self {
        let column = |it: &Column| Column {
            name: it.name.clone(),
            cells: it.cells.iter().take(rows).cloned().collect(),
        };
        Self { columns: self.columns.iter().map(column).collect(), keys: self.keys }
    }

    /// How many of the first columns say what a row is about.
    pub(crate) fn key_count(&self) -> usize {
        self.keys
    }

    /// Whether a table that was read from a file has this many rows throughout.
    pub(crate) fn is_sound(&self, rows: usize) -> bool {
        self.keys <= self.columns.len()
            && self.columns.iter().all(|column| column.cells.len() == rows)
    }

    pub(crate) fn has_columns_of(&self, other: &Self) -> bool {
        self.keys == other.keys
            && self.columns.iter().map(|it| &it.name).eq(other.columns.iter().map(|it| &it.name))
    }

    /// Adds the rows of a table with the same columns.
    pub(crate) fn append(&mut self, other: Self) {
        self.columns
            .iter_mut()
            .zip(other.columns)
            .for_each(|(column, more)| column.cells.extend(more.cells));
    }

    /// The table behind more keys. A column that only repeats its namesake among them goes, and if it
    /// differs, that key's name starts with `given_`.
    pub(crate) fn behind(mut self, mut keys: Vec<Column>) -> Self {
        for key in &mut keys {
            let Some(place) = self.columns.iter().position(|column| column.name == key.name) else {
                continue;
            };
            if self.columns[place]
                .cells
                .iter()
                .zip(&key.cells)
                .all(|(a, b)| a == b || (a.number().is_some() && a.number() == b.number()))
            {
                self.columns.remove(place);
                self.keys -= usize::from(place < self.keys);
            } else {
                key.name = format!("given_{}", key.name).into();
            }
        }
        self.keys += keys.len();
        self.columns.splice(..0, keys);
        self
    }

    /// The columns in groups of at most about `characters` in width.
    pub(crate) fn panels(&self, characters: usize) -> Vec<Vec<&Column>> {
        // Long tables are for searching, which needs each row on one line.
        if self.keys == 0 || self.row_count() > 100 {
            return vec![self.columns.iter().collect()];
        }
        let width = |column: &&Column| {
            let cells = (0..self.row_count()).map(|row| column.display(row).chars().count());
            2 + cells.fold(column.name.len(), usize::max)
        };
        let (keys, values) = self.columns.split_at(self.keys);
        let mut panels: Vec<Vec<&Column>> = Vec::new();
        for column in values {
            match panels.last_mut() {
                Some(panel)
                    if panel.iter().chain([&column]).map(width).sum::<usize>() <= characters =>
                {
                    panel.push(column)
                }
                _ => panels.push(keys.iter().chain([column]).collect()),
            }
        }
        panels
    }
}

impl<'a, R> TableBuilder<'a, R> {
    /// Adds a column.
    #[must_use]
    pub fn column<C: Into<Cell>>(mut self, name: &'static str, cell: impl Fn(&'a R) -> C) -> Self {
        let cells = self.rows.iter().map(|row| cell(row).into()).collect();
        self.table.columns.push(Column { name: name.into(), cells });
        self
    }

    /// Adds a column only where it is `wanted`.
    #[must_use]
    pub fn column_if<C: Into<Cell>>(
        self,
        wanted: bool,
        name: &'static str,
        cell: impl Fn(&'a R) -> C,
    ) -> Self {
        if wanted { self.column(name, cell) } else { self }
    }

    /// Marks the columns so far as those that say what a row is about. A table that is too wide
    /// for people is then split into parts that each repeat them.
    #[must_use]
    pub fn keys_so_far(mut self) -> Self {
        self.table.keys = self.table.columns.len();
        self
    }

    /// The table.
    pub fn finish(self) -> Table {
        self.table
    }
}

impl Column {
    /// Whether the column holds text, which people expect on the left.
    pub(crate) fn is_text(&self) -> bool {
        self.cells.iter().any(|cell| matches!(cell, Cell::Text(_)))
    }

    /// A cell as people read it: rounded, and with its unit.
    pub fn display(&self, row: usize) -> String {
        let quantity = |value| words::quantity(&self.name, value);
        match &self.cells[row] {
            Cell::Empty => "-".to_owned(),
            Cell::Flag(flag) => if *flag { "yes" } else { "no" }.to_owned(),
            Cell::Count(count) => words::count(*count),
            Cell::Number(value) => quantity(*value),
            Cell::Estimate(value, margin) if *margin <= 1e-12 * value.abs() => quantity(*value),
            Cell::Estimate(value, margin) => {
                let [value, margin] = words::to_precision_of(*value, *margin).map(quantity);
                format!("{value} ± {margin}")
            }
            Cell::Text(text) => text.clone(),
        }
    }
}

impl Cell {
    /// The count, the number or the mean, if it is one.
    pub fn number(&self) -> Option<f64> {
        match *self {
            Self::Count(count) => Some(count as f64),
            Self::Number(value) | Self::Estimate(value, _) => Some(value),
            Self::Empty | Self::Flag(_) | Self::Text(_) => None,
        }
    }
}

impl From<bool> for Cell {
    fn from(flag: bool) -> Self {
        Self::Flag(flag)
    }
}

impl From<u64> for Cell {
    fn from(count: u64) -> Self {
        Self::Count(count)
    }
}

impl From<u128> for Cell {
    fn from(count: u128) -> Self {
        u64::try_from(count).map_or(Self::Number(count as f64), Self::Count)
    }
}

impl From<usize> for Cell {
    fn from(count: usize) -> Self {
        Self::Count(count as u64)
    }
}

impl From<u32> for Cell {
    fn from(count: u32) -> Self {
        Self::Count(count.into())
    }
}

impl From<f64> for Cell {
    fn from(value: f64) -> Self {
        // Adding zero turns -0 into 0.
        if value.is_finite() { Self::Number(value + 0.0) } else { Self::Empty }
    }
}

impl From<Estimate> for Cell {
    fn from(Estimate { value, margin }: Estimate) -> Self {
        margin
            .filter(|margin| (value + margin).is_finite())
            .map_or(value.into(), |margin| Self::Estimate(value, margin))
    }
}

impl From<&str> for Cell {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<String> for Cell {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl<T: Into<Cell>> From<Option<T>> for Cell {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Empty, Into::into)
    }
}
