//! Runs a study at every point of a scenario's lists and ranges, and joins the tables.

mod execute;
mod report;
mod rows;
mod split;
mod summary;

use rackwise_core::Seed;
use serde::de::value::MapDeserializer;
use serde_json::Value;

pub(crate) use self::execute::Batch;
use self::rows::Joined;
pub use self::split::Shard;
use crate::report::Block;
use crate::studies::AnyStudy;
use crate::table::{Cell, Column, Table};
use crate::{Error, Scenario, TableInfo};

/// The table that a sweep has beside those of its study.
pub(crate) const RUNS: TableInfo =
    TableInfo { name: "runs", about: "The summary of each trial, with its seed" };

/// A scenario as numbered runs. The trials of a point are neighbours, and the last axis changes fastest.
pub(crate) struct Sweep<'a> {
    scenario: &'a Scenario,
    /// The settings that all points share.
    fixed: Vec<(String, Value)>,
    /// For each axis, the points from one of its values to the next.
    strides: Vec<usize>,
    trials: usize,
    /// The study's tables that each run makes.
    tables: Vec<&'a str>,
}

impl<'a> Sweep<'a> {
    /// The runs make what the scenario's table needs and, `for_report`, what a report does.
    pub(crate) fn new(scenario: &'a Scenario, for_report: bool) -> Result<Self, Error> {
        let axes = scenario.axes();
        let mut tables =
            vec![Some(scenario.shown()).filter(|&name| name != RUNS.name).unwrap_or("summary")];
        tables.extend((for_report && tables[0] != "summary").then_some("summary"));
        Ok(Self {
            scenario,
            fixed: scenario.fixed_settings()?,
            strides: (1..=axes.len())
                .map(|next| axes[next..].iter().map(|axis| axis.values.len()).product())
                .collect(),
            trials: scenario.trials.unwrap_or(1),
            tables,
        })
    }

    pub(crate) fn runs(&self) -> usize {
        self.scenario.runs()
    }

    /// Which of an axis's values a point has.
    fn place(&self, point: usize, axis: usize) -> usize {
        point / self.strides[axis] % self.scenario.axes()[axis].values.len()
    }

    fn study(&self, point: usize) -> Result<AnyStudy, Error> {
        let swept = self
            .scenario
            .axes()
            .iter()
            .enumerate()
            .map(|(axis, it)| (it.key(), &it.values[self.place(point, axis)]));
        let settings = self.fixed.iter().map(|(key, value)| (key.as_str(), value)).chain(swept);
        self.scenario
            .study
            .with_settings(MapDeserializer::<_, serde_json::Error>::new(settings))
            .map_err(|error| Error::from_model("sweep", error))
    }

    /// With no trials, no interval shows what chance does. So all points then share the scenario's seed,
    /// and differ only by their settings.
    fn seed(&self, run: usize) -> Seed {
        let (root, point, trial) = (Seed(self.scenario.seed), run / self.trials, run % self.trials);
        if self.trials == 1 { root } else { root.child(point as u64).child(trial as u64) }
    }

    /// Says in an error which point it arose at.
    fn blame(&self, run: usize, mut error: Error) -> Error {
        let setting = |(axis, column): (usize, Column)| {
            format!("{} = {}", self.scenario.axes()[axis].key(), column.display(0))
        };
        let settings: Vec<String> = self
            .axis_columns(&[(run / self.trials) as u32])
            .into_iter()
            .enumerate()
            .map(setting)
            .collect();
        if let (Error::Setting { cause, .. }, false) = (&mut error, settings.is_empty()) {
            *cause = format!("at {}: {cause}", settings.join(", "));
        }
        error
    }

    /// Each axis's values at these points.
    fn axis_columns(&self, points: &[u32]) -> Vec<Column> {
        let column = |(axis, it): (usize, &crate::scenario::Axis)| {
            let cells = it.cells();
            Column {
                name: it.column().into(),
                cells: points
                    .iter()
                    .map(|&point| cells[self.place(point as usize, axis)].clone())
                    .collect(),
            }
        };
        self.scenario.axes().iter().enumerate().map(column).collect()
    }

    /// A table of the sweep, from the batches of all its runs.
    pub(crate) fn table(&self, batches: &[Batch], name: &str) -> Table {
        self.table_with_points(batches, name).0
    }

    fn table_with_points(&self, batches: &[Batch], name: &str) -> (Table, Vec<u32>) {
        let source = if name == RUNS.name { "summary" } else { name };
        let Joined { runs, table } = rows::join(
            batches.iter().flat_map(|batch| &batch.rows).filter(|rows| rows.name == source),
        );
        let points: Vec<u32> = runs.iter().map(|&run| run / self.trials as u32).collect();
        let (table, points) = if name == "summary" && self.trials > 1 {
            summary::over_trials(table, &runs, self.trials)
        } else {
            (table, points)
        };
        let mut keys = self.axis_columns(&points);
        let per_run = |name: &'static str, cell: &dyn Fn(usize) -> Cell| Column {
            name: name.into(),
            cells: runs.iter().map(|&run| cell(run as usize)).collect(),
        };
        keys.extend(
            (name != "summary" && self.trials > 1)
                .then(|| per_run("trial", &|run| (run % self.trials + 1).into())),
        );
        keys.extend((name == RUNS.name).then(|| per_run("seed", &|run| self.seed(run).0.into())));
        (table.behind(keys), points)
    }

    /// The summary, and the body of the report.
    pub(crate) fn report(&self, batches: &[Batch]) -> (Table, Vec<Block>) {
        let (summary, points) = self.table_with_points(batches, "summary");
        let blocks = report::blocks(self, &summary, &points);
        (summary, blocks)
    }
}
