//! What every study is given and gives back.

use std::path::PathBuf;

use rackwise_core::{Progress, Seed, Silent};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Error;
use crate::minutes::Minutes;
use crate::network::RecentNetworks;
use crate::report::Block;
use crate::table::Table;

/// One kind of question. The implementing struct is the study's flags, its table in a scenario
/// and its help, all at once.
pub trait Study: clap::Args + Serialize + DeserializeOwned {
    /// The tables that the study can give, `summary` first.
    const TABLES: &[TableInfo];

    /// The columns of the summary that a sweep plots first, where they vary.
    const HEADLINES: &[&str];

    /// The typed result that tables and report are made from.
    type Outcome;

    /// Computes what `context` asks for, and no more.
    fn run(&self, context: &Context) -> Result<Self::Outcome, Error>;

    /// One of the [`TABLES`](Self::TABLES) that the run's context asked for.
    fn table(&self, outcome: &Self::Outcome, name: &str) -> Result<Table, Error>;

    /// A title for the report, where the scenario gives none.
    fn title(&self) -> String;

    /// The body of the report, if the run's context asked for one.
    fn report(&self, outcome: &Self::Outcome) -> Vec<Block>;

    /// Files for other programs, by name. They go with a report; without one, they stand in for the table.
    fn exports(
        &self,
        _outcome: &Self::Outcome,
        _context: &Context,
    ) -> Result<Vec<(String, String)>, Error> {
        Ok(Vec::new())
    }

    /// Whether a report comes with this table although nobody asked for it by name.
    fn is_default_table(&self, name: &str) -> bool;

    /// The paths of the files that the study reads.
    fn files(&mut self) -> Vec<&mut PathBuf>;

    /// A rough measure of the work, by which a sweep balances its shards. Only ratios matter.
    fn effort(&self) -> f64 {
        1.0
    }
}

/// A table that a study can give.
#[derive(Debug, Clone, Copy)]
pub struct TableInfo {
    /// Its name for `--table`.
    pub name: &'static str,
    /// What it holds, for the help.
    pub about: &'static str,
}

/// What one run of a study is asked for.
#[derive(Clone)]
pub struct Context<'a> {
    /// The root of all random choices.
    pub seed: Seed,
    /// The names of the tables wanted.
    pub tables: Vec<&'a str>,
    /// Whether a report is wanted.
    pub report: bool,
    /// Who hears how the run is going.
    pub observer: &'a dyn Observer,
    /// The networks that earlier runs of a sweep have loaded.
    pub(crate) networks: Option<&'a RecentNetworks>,
}

impl<'a> Context<'a> {
    /// Asks for nothing yet, silently.
    pub fn new(seed: u64) -> Self {
        Self {
            seed: Seed(seed),
            tables: Vec::new(),
            report: false,
            observer: &Silent,
            networks: None,
        }
    }

    /// Lets `observer` hear how the run is going.
    #[must_use]
    pub fn with_observer(self, observer: &'a dyn Observer) -> Self {
        Self { observer, ..self }
    }

    /// Also asks for these tables.
    #[must_use]
    pub fn with_tables(mut self, names: &[&'a str]) -> Self {
        for name in names {
            if !self.tables.contains(name) {
                self.tables.push(name);
            }
        }
        self
    }

    /// Whether a report or any of these tables is wanted.
    pub(crate) fn wants_report_or(&self, tables: &[&str]) -> bool {
        self.report || self.wants(tables)
    }

    /// Whether any of these tables is wanted.
    pub(crate) fn wants(&self, tables: &[&str]) -> bool {
        tables.iter().any(|name| self.tables.contains(name))
    }
}

/// Hears how a run is going. Progress counts from 0 to 1 within each stage.
pub trait Observer: Progress {
    /// A stage of the work begins.
    fn stage(&self, name: &str);

    /// A sentence for the user that is no result.
    fn note(&self, text: &str);
}

impl Observer for Silent {
    fn stage(&self, _name: &str) {}
    fn note(&self, _text: &str) {}
}

/// What a run gives.
#[derive(Debug, Clone)]
pub struct Findings {
    /// The tables that were asked for, in that order.
    pub tables: Vec<Table>,
    /// The body of the report; empty unless one was asked for.
    pub report: Vec<Block>,
    /// See [`Study::exports`].
    pub exports: Vec<(String, String)>,
}

pub(crate) fn findings<S: Study>(study: &S, context: &Context) -> Result<Findings, Error> {
    context.tables.iter().try_for_each(|name| check_table(S::TABLES, name))?;
    let minutes = Minutes::new(context.observer);
    let recording = context.report.then(|| context.clone().with_observer(&minutes));
    let context = recording.as_ref().unwrap_or(context);
    let outcome = study.run(context)?;
    let tables =
        context.tables.iter().map(|name| study.table(&outcome, name)).collect::<Result<_, _>>()?;
    let exports = study.exports(&outcome, context)?;
    let report = if context.report { minutes.added_to(study.report(&outcome)) } else { Vec::new() };
    Ok(Findings { tables, report, exports })
}

pub(crate) fn check_table(tables: &[TableInfo], name: &str) -> Result<(), Error> {
    if tables.iter().any(|table| table.name == name) {
        Ok(())
    } else {
        Err(no_such_table(tables, name))
    }
}

pub(crate) fn no_such_table(tables: &[TableInfo], name: &str) -> Error {
    let names: Vec<_> = tables.iter().map(|table| table.name).collect();
    let cause = format!("this study has no table `{name}`");
    Error::setting("table", cause, format!("choose one of {}", names.join(", ")))
}

/// The list of a study's tables, for the end of its help.
pub(crate) fn tables_help(tables: &[TableInfo]) -> String {
    let rows = tables.iter().map(|table| format!("\n  {:<11}{}", table.name, table.about));
    format!("Tables:{}", rows.collect::<String>())
}

/// Refuses a setting that would silently have no effect. Each entry has its key, whether it is
/// given, whether it applies, and what else would have to be set.
pub(crate) fn check_relevance(settings: &[(&'static str, bool, bool, &str)]) -> Result<(), Error> {
    match settings.iter().find(|(_, given, applies, _)| *given && !applies) {
        Some((key, .., needs)) => Err(Error::setting(
            key,
            format!("`{key}` has no effect here"),
            format!("leave it out, or set {needs}"),
        )),
        None => Ok(()),
    }
}

/// Refuses a bad value. Each entry has its key, whether it is valid, and what would be.
pub(crate) fn check_ranges(settings: &[(&'static str, bool, &str)]) -> Result<(), Error> {
    match settings.iter().find(|(_, valid, _)| !valid) {
        Some((key, _, range)) => Err(Error::setting(
            key,
            format!("`{key}` is missing or out of range"),
            format!("give {range}"),
        )),
        None => Ok(()),
    }
}

/// A choice as flags, scenarios and tables spell it.
pub(crate) fn name_of(choice: &impl clap::ValueEnum) -> String {
    choice.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
}
