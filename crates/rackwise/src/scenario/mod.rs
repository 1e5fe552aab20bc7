//! A study with its settings as a TOML file.

mod axis;
mod examples;
mod range;
mod schema;
mod setting;
mod write;

use std::path::{Path, PathBuf};

use rackwise_core::{ParseError, cause_and_remedy, closest};
use serde::Deserialize;
use serde_json::Value;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

pub(crate) use self::axis::Axis;
use self::axis::Written;
pub use self::examples::EXAMPLES;
pub use self::schema::schema;
use self::setting::Setting;
use crate::input::read_text;
use crate::studies::{AnyStudy, ScenarioFile};
use crate::study::check_table;
use crate::{Error, TableInfo, sweep};

/// The most runs of a sweep: its points times its trials.
const MAX_RUNS: usize = 2_000_000;

/// The version of the scenario format that this release writes.
pub const FORMAT_VERSION: u32 = 1;

/// Everything that decides a run's results.
#[derive(Debug, Clone)]
pub struct Scenario {
    /// The report's title, in place of the study's own.
    pub title: Option<String>,
    /// The root of all random choices.
    pub seed: u64,
    /// The table to print, in place of `summary`.
    pub table: Option<String>,
    /// The question. In a sweep, it is that of the first point.
    pub study: AnyStudy,
    /// How often each point is run, if the scenario says.
    pub(crate) trials: Option<usize>,
    axes: Vec<Axis>,
    /// The file and the text that this was parsed from.
    origin: Option<(PathBuf, String)>,
}

impl Scenario {
    /// A study with seed 1.
    pub fn new(study: AnyStudy) -> Self {
        Self {
            title: None,
            seed: 1,
            table: None,
            study,
            trials: None,
            axes: Vec::new(),
            origin: None,
        }
    }

    /// Reads a scenario file.
    pub fn read(path: &Path) -> Result<Self, Error> {
        Self::parse(&read_text(path)?, path)
    }

    /// Parses the text of the scenario at `path`. The paths in it are relative to that file.
    pub fn parse(text: &str, path: &Path) -> Result<Self, Error> {
        let mut scenario =
            Self::from_toml(text).map_err(|fault| Error::in_file(path, text, fault))?;
        let folder = path.parent().unwrap_or(path);
        scenario.study.files().into_iter().for_each(|file| *file = folder.join(&file));
        for axis in &mut scenario.axes {
            axis.change_files(&scenario.study, &mut |file| *file = absolute(&folder.join(&file)));
        }
        scenario.origin = Some((path.to_owned(), text.to_owned()));
        Ok(scenario)
    }

    fn from_toml(text: &str) -> Result<Self, ParseError> {
        // The version comes first, as a later format may have keys that this one would blame.
        let mut top = DeTable::parse(text).map_err(|error| toml_fault(text, &error))?;
        if let Some(version) = top.get_ref().get("version")
            && version
                .get_ref()
                .as_integer()
                .is_some_and(|n| n.as_str() != FORMAT_VERSION.to_string())
        {
            let cause = format!("this rackwise reads scenarios of version {FORMAT_VERSION} only");
            return Err(ParseError::in_span(text, version.span(), cause, "use a newer rackwise"));
        }
        if let Some(seeds) = top
            .get_ref()
            .get("seed")
            .filter(|it| it.get_ref().is_array() || it.get_ref().is_table())
        {
            return Err(ParseError::in_span(
                text,
                seeds.span(),
                "a scenario has one seed",
                "to run with many, set `trials`",
            ));
        }
        let swept = take_axes(text, top.get_mut())?;
        let trials_at = top.get_ref().get("trials").map_or(0..0, Spanned::span);
        let mut file = ScenarioFile::deserialize(toml::de::Deserializer::from(top))
            .map_err(|error| toml_fault(text, &error))?;
        let Ok([study]) = <[AnyStudy; 1]>::try_from(file.take_studies()) else {
            let remedy = format!("give it one of the tables [{}]", AnyStudy::NAMES.join("], ["));
            return Err(ParseError::in_span(
                text,
                0..0,
                "a scenario holds exactly one study",
                remedy,
            ));
        };
        let last_at = swept.last().map_or(trials_at.clone(), |axis| axis.key.span());
        match swept
            .iter()
            .fold(file.trials.unwrap_or(1), |runs, axis| runs.saturating_mul(axis.count()))
        {
            0 => {
                return Err(ParseError::in_span(
                    text,
                    trials_at,
                    "`trials` is 0",
                    "give 1 or more",
                ));
            }
            1..=MAX_RUNS => {}
            _ => {
                return Err(ParseError::in_span(
                    text,
                    last_at,
                    format!("the sweep passes the limit of {MAX_RUNS} runs"),
                    "use fewer values or trials",
                ));
            }
        }
        let axes =
            swept.into_iter().map(|axis| axis.into_axis(text, &study)).collect::<Result<_, _>>()?;
        Ok(Self {
            title: file.title,
            seed: file.seed.unwrap_or(1),
            table: file.table,
            trials: file.trials,
            axes,
            ..Self::new(study)
        })
    }

    /// Whether it runs its study more than once, or says that it could.
    pub fn is_sweep(&self) -> bool {
        self.trials.is_some() || !self.axes.is_empty()
    }

    pub(crate) fn points(&self) -> usize {
        self.axes.iter().map(|axis| axis.values.len()).product()
    }

    pub(crate) fn runs(&self) -> usize {
        self.points() * self.trials.unwrap_or(1)
    }

    pub(crate) fn axes(&self) -> &[Axis] {
        &self.axes
    }

    /// The tables that it can give.
    pub fn tables(&self) -> Vec<TableInfo> {
        self.study.tables().iter().copied().chain(self.is_sweep().then_some(sweep::RUNS)).collect()
    }

    /// The name of the table to print.
    pub(crate) fn shown(&self) -> &str {
        self.table.as_deref().unwrap_or("summary")
    }

    pub(crate) fn check_table(&self) -> Result<(), Error> {
        check_table(&self.tables(), self.shown())
    }

    pub(crate) fn title(&self) -> String {
        let own = || {
            if self.is_sweep() {
                format!("A sweep of the {} study", self.study.name())
            } else {
                self.study.title()
            }
        };
        self.title.clone().unwrap_or_else(own)
    }

    /// The files that it reads, at any point.
    pub(crate) fn inputs(&self) -> Vec<PathBuf> {
        let mut files = Vec::new();
        self.clone().change_files(|file| files.push(file.clone()));
        files
    }

    fn change_files(&mut self, mut change: impl FnMut(&mut PathBuf)) {
        self.study.files().into_iter().for_each(&mut change);
        self.axes.iter_mut().for_each(|axis| axis.change_files(&self.study, &mut change));
    }

    /// The settings that are given and are not swept.
    pub(crate) fn fixed_settings(&self) -> Result<Vec<(String, Value)>, Error> {
        let Value::Object(all) = self.study.to_json().map_err(unwritable)? else {
            return Ok(Vec::new());
        };
        Ok(all
            .into_iter()
            .filter(|(key, value)| {
                !value.is_null() && self.axes.iter().all(|axis| axis.key() != key)
            })
            .collect())
    }

    /// The file that the scenario came from.
    pub fn path(&self) -> Option<&Path> {
        self.origin.as_ref().map(|(path, _)| path.as_path())
    }

    /// Points an error about a setting at its line, if the scenario came from a file.
    pub fn locate(&self, error: Error) -> Error {
        let (Some((path, text)), Error::Setting { key, cause, remedy }) = (&self.origin, &error)
        else {
            return error;
        };
        let Ok(top) = DeTable::parse(text) else { return error };
        let study = top.get_ref().get(self.study.name());
        let in_study = study.and_then(|study| match study.get_ref() {
            DeValue::Table(settings) => settings.get(*key),
            _ => None,
        });
        // A table named on the command line has no line in the file.
        match in_study.or(top.get_ref().get(*key)).or(study.filter(|_| *key != "table")) {
            Some(value) => {
                Error::in_file(path, text, ParseError::in_span(text, value.span(), cause, remedy))
            }
            None => error,
        }
    }
}

/// Puts the first value of each list or range that is swept in its place, and returns those in the file's order.
fn take_axes<'a>(text: &str, top: &mut DeTable<'a>) -> Result<Vec<Written<'a>>, ParseError> {
    let mut axes = Vec::new();
    for (name, study) in top.iter_mut() {
        let DeValue::Table(study) = study.get_mut() else { continue };
        let settings = settings_of(name.get_ref());
        for (key, value) in study.iter_mut() {
            if value
                .get_ref()
                .as_float()
                .is_some_and(|number| !number.as_str().parse().is_ok_and(f64::is_finite))
            {
                return Err(ParseError::in_span(
                    text,
                    value.span(),
                    "this is no finite number",
                    "give one",
                ));
            }
            let Some(setting) =
                settings.iter().find(|it| it.keys.iter().any(|known| known == key.get_ref()))
            else {
                continue;
            };
            if let Some(axis) = Written::of(text, setting, key, value)? {
                *value = axis.samples[0].clone();
                axes.push(axis);
            }
        }
    }
    axes.sort_by_key(|axis| axis.key.span().start);
    Ok(axes)
}

fn settings_of(study: &str) -> Vec<Setting> {
    setting::commands().find_subcommand(study).map(Setting::all_of).unwrap_or_default()
}

fn absolute(path: &Path) -> PathBuf {
    std::path::absolute(path).unwrap_or_else(|_| path.to_owned())
}

fn unwritable(error: impl std::error::Error + Send + Sync + 'static) -> Error {
    Error::Write { what: "the scenario".into(), source: std::io::Error::other(error) }
}

fn toml_fault(text: &str, error: &toml::de::Error) -> ParseError {
    let (message, span) = (error.message().trim(), error.span().unwrap_or(0..0));
    let quoted: Vec<&str> = message.split('`').skip(1).step_by(2).collect();
    let kind = [("unknown field", "key"), ("unknown variant", "value")];
    match (kind.iter().find(|(start, _)| message.starts_with(start)), quoted.split_first()) {
        (Some((_, what)), Some((typed, known))) => {
            let remedy = match closest(typed, known.iter().copied()) {
                _ if ["version", "title", "seed", "table", "trials"].contains(typed) => {
                    "move it to the top, above the study's table".to_owned()
                }
                Some(name) => format!("did you mean `{name}`?"),
                None => format!("here it can be one of {}", known.join(", ")),
            };
            ParseError::in_span(text, span, format!("unknown {what} `{typed}`"), remedy)
        }
        _ => {
            let (cause, remedy) = cause_and_remedy(message);
            let remedy = if remedy.is_empty() {
                "`rackwise example` shows how scenarios are written"
            } else {
                &remedy
            };
            ParseError::in_span(text, span, cause, remedy)
        }
    }
}
