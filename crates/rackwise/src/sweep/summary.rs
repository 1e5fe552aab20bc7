//! Means and intervals over the trials of each point.

use rackwise_core::stats::Estimate;
use rayon::prelude::*;

use crate::table::{Cell, Column, Table};

/// One row for each that a point's trials give, and the point of each. `runs` has the run of each row.
///
/// A figure that any trial lacks has no mean. A yes or no that differs becomes the share of yeses.
pub(super) fn over_trials(table: Table, runs: &[u32], trials: usize) -> (Table, Vec<u32>) {
    let (mut groups, mut points, mut start) = (Vec::<Vec<usize>>::new(), Vec::new(), 0);
    for point in runs.chunk_by(|a, b| a / trials as u32 == b / trials as u32) {
        let first = groups.len();
        for run in point.chunk_by(|a, b| a == b) {
            groups.resize(groups.len().max(first + run.len()), Vec::new());
            groups[first..]
                .iter_mut()
                .zip(start..start + run.len())
                .for_each(|(group, row)| group.push(row));
            start += run.len();
        }
        points.resize(groups.len(), point[0] / trials as u32);
    }
    let column = |column: &Column| {
        let is_constant =
            |rows: &Vec<usize>| rows.iter().all(|&row| column.cells[row] == column.cells[rows[0]]);
        let is_random = !groups.iter().all(is_constant);
        let cell = |rows: &Vec<usize>| {
            let cells = rows.iter().map(|&row| &column.cells[row]);
            let value = |cell: &Cell| {
                if let Cell::Flag(flag) = *cell {
                    Some(f64::from(u8::from(flag)))
                } else {
                    cell.number()
                }
            };
            match cells.clone().map(value).collect::<Option<Vec<f64>>>() {
                Some(values) if is_random => Estimate::of(&values).into(),
                _ if is_constant(rows) => column.cells[rows[0]].clone(),
                _ if cells.clone().any(|cell| matches!(cell, Cell::Text(_))) => "varies".into(),
                _ => Cell::Empty,
            }
        };
        Column { name: column.name.clone(), cells: groups.iter().map(cell).collect() }
    };
    (
        Table::from_columns(table.columns().par_iter().map(column).collect(), table.key_count()),
        points,
    )
}
