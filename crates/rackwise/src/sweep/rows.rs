//! The rows that runs gave, and how they become one table whatever order they came in.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::table::{Cell, Column, Table};

/// Rows of one table with the same columns, from any runs.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Rows {
    pub(crate) name: String,
    /// The run that gave each row. The rows of a run are neighbours.
    pub(crate) runs: Vec<u32>,
    pub(crate) table: Table,
}

impl Rows {
    /// Adds a run's table to those rows that have its columns.
    pub(crate) fn add(all: &mut Vec<Self>, name: &str, run: u32, table: Table) {
        let runs = std::iter::repeat_n(run, table.row_count());
        match all.iter_mut().find(|rows| rows.name == name && rows.table.has_columns_of(&table)) {
            Some(rows) => {
                rows.runs.extend(runs);
                rows.table.append(table);
            }
            None => all.push(Self { name: name.to_owned(), runs: runs.collect(), table }),
        }
    }
}

pub(super) struct Joined {
    /// The run of each row, rising.
    pub(super) runs: Vec<u32>,
    pub(super) table: Table,
}

/// A column that only some runs have is empty for the others. Keys stay in front.
pub(super) fn join<'a>(parts: impl Iterator<Item = &'a Rows>) -> Joined {
    let mut parts: Vec<&Rows> = parts.filter(|rows| !rows.runs.is_empty()).collect();
    parts.sort_by_cached_key(|rows| rows.runs.iter().copied().min());
    let mut names = Vec::new();
    for rows in &parts {
        for (place, column) in rows.table.columns().iter().enumerate() {
            if names.iter().all(|&(name, _)| name != &column.name) {
                names.push((&column.name, place < rows.table.key_count()));
            }
        }
    }
    names.sort_by_key(|&(_, is_key)| !is_key);
    let mut order: Vec<(u32, u32, u32)> =
        Vec::with_capacity(parts.iter().map(|rows| rows.runs.len()).sum());
    for (part, rows) in (0..).zip(&parts) {
        order.extend((0..).zip(&rows.runs).map(|(row, &run)| (run, part, row)));
    }
    // The parts are sorted already, which a stable sort makes use of.
    order.sort();
    let column = |&(name, _): &(&std::borrow::Cow<'static, str>, bool)| {
        let sources: Vec<Option<&Column>> = parts
            .iter()
            .map(|rows| rows.table.columns().iter().find(|it| it.name == *name))
            .collect();
        let cell = |&(_, part, row): &(u32, u32, u32)| {
            sources[part as usize].map_or(Cell::Empty, |it| it.cells[row as usize].clone())
        };
        Column { name: name.clone(), cells: order.iter().map(cell).collect() }
    };
    let table = Table::from_columns(
        names.par_iter().map(column).collect(),
        names.iter().filter(|it| it.1).count(),
    );
    Joined { runs: order.into_iter().map(|it| it.0).collect(), table }
}
