//! Runs a scenario: for its table, into a folder, or as one shard of several.

mod checkpoint;
mod merge;
mod shard;
mod stored;

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use self::checkpoint::Checkpoint;
pub use self::merge::merge;
use self::stored::Header;
use crate::report::{Block, Report};
use crate::sweep::{Batch, RUNS, Shard, Sweep};
use crate::table::Table;
use crate::{Context, Error, Findings, Observer, OutputFolder, Scenario};

/// The name of the report in a folder of results.
pub(crate) const REPORT: &str = "report.html";
const SCENARIO: &str = "scenario.toml";

/// Files by name.
type Files = Vec<(String, String)>;

impl Scenario {
    /// Runs it for its table alone, and for any files that its study exports.
    pub fn run(&self, observer: &dyn Observer) -> Result<Findings, Error> {
        self.check_table()?;
        if !self.is_sweep() {
            return self.study.run(
                &Context::new(self.seed).with_observer(observer).with_tables(&[self.shown()]),
            );
        }
        let (sweep, batches) = (Sweep::new(self, false)?, Mutex::new(Vec::new()));
        let keep = |batch| {
            batches.lock().unwrap_or_else(PoisonError::into_inner).push(batch);
            Ok(())
        };
        sweep.execute(&sweep.runs_of(Shard::WHOLE)?, observer, &keep)?;
        let table = sweep
            .table(&batches.into_inner().unwrap_or_else(PoisonError::into_inner), self.shown());
        Ok(Findings { tables: vec![table], report: Vec::new(), exports: Vec::new() })
    }

    /// Writes its report, its tables and the scenario itself into a folder, and returns its table.
    /// A sweep that was stopped goes on from where it was.
    pub fn run_into(&self, folder: &Path, observer: &dyn Observer) -> Result<Table, Error> {
        let results = Results::prepare(self, folder, self.path())?;
        if !self.is_sweep() {
            let (table, files) = self.run_once(observer)?;
            return results.write(files).map(|()| table);
        }
        let (sweep, header) = (Sweep::new(self, true)?, Header::of(self, Shard::WHOLE)?);
        let checkpoint = Checkpoint::new(&results.folder, &header);
        let (table, files) = self.files_of_sweep(&sweep, &checkpoint.finish(&sweep, observer)?);
        results.write(files)?;
        checkpoint.remove();
        Ok(table)
    }

    /// The tables that go into a folder, with the one to print first.
    fn tables_to_write(&self) -> Vec<&str> {
        let is_default = |name: &&str| match self.is_sweep() {
            true => *name == "summary" || (*name == RUNS.name && self.trials > Some(1)),
            false => self.study.is_default_table(name),
        };
        let others = self.tables().into_iter().map(|table| table.name).filter(is_default);
        [self.shown()].into_iter().chain(others.filter(|&name| name != self.shown())).collect()
    }

    /// The table to print, and the files of a scenario that is no sweep.
    fn run_once(&self, observer: &dyn Observer) -> Result<(Table, Files), Error> {
        let context = Context { report: true, ..Context::new(self.seed) }
            .with_observer(observer)
            .with_tables(&self.tables_to_write());
        Ok(self.files_of(self.study.run(&context)?))
    }

    fn files_of_sweep(&self, sweep: &Sweep, batches: &[Batch]) -> (Table, Files) {
        let (mut summary, report) = sweep.report(batches);
        let table = |name| {
            if name == "summary" {
                std::mem::take(&mut summary)
            } else {
                sweep.table(batches, name)
            }
        };
        self.files_of(Findings {
            tables: self.tables_to_write().into_iter().map(table).collect(),
            report,
            exports: Vec::new(),
        })
    }

    fn files_of(
        &self,
        Findings { tables, report: mut blocks, exports }: Findings,
    ) -> (Table, Files) {
        // `Results::prepare` has shown that the scenario can be written.
        let settings = Block::Code(self.to_toml_without_folders().unwrap_or_default());
        blocks.push(Block::Details("The scenario of this run".to_owned(), vec![settings]));
        let csv = |(name, table): (&str, &Table)| (format!("{name}.csv"), table.to_csv());
        let (report, mut files): (String, Files) = rayon::join(
            || Report { title: self.title(), blocks }.to_html(),
            || self.tables_to_write().into_iter().zip(&tables).map(csv).collect(),
        );
        files.extend(exports.into_iter().chain([(REPORT.to_owned(), report)]));
        (tables.into_iter().next().unwrap_or_default(), files)
    }
}

/// A folder that can take a scenario's results.
struct Results {
    folder: OutputFolder,
    /// `None` where the scenario is run in its own folder, and stays as its user wrote it.
    scenario: Option<String>,
}

impl Results {
    /// Fails before any long work if the results could not be written. `origin` is the scenario's file.
    fn prepare(scenario: &Scenario, path: &Path, origin: Option<&Path>) -> Result<Self, Error> {
        scenario.check_table()?;
        let inputs = scenario.inputs();
        let folder = OutputFolder::new(
            path,
            &inputs.iter().map(PathBuf::as_path).chain(origin).collect::<Vec<_>>(),
        )?;
        let is_at_home = origin.is_some() && folder.holds_input(SCENARIO);
        let tables: Vec<String> =
            scenario.tables_to_write().iter().map(|name| format!("{name}.csv")).collect();
        folder.check(
            tables
                .iter()
                .map(String::as_str)
                .chain([REPORT])
                .chain((!is_at_home).then_some(SCENARIO)),
        )?;
        Ok(Self { folder, scenario: Some(scenario.to_toml()?).filter(|_| !is_at_home) })
    }

    fn write(&self, files: Files) -> Result<(), Error> {
        let scenario = self.scenario.clone().map(|text| (SCENARIO.to_owned(), text));
        self.folder.write(&scenario.into_iter().chain(files).collect::<Files>())
    }
}
