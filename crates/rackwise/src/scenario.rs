//! A study with its settings as a TOML file.

use std::path::{Path, PathBuf};

use rackwise_core::{ParseError, cause_and_remedy, closest};
use toml::de::{DeTable, DeValue};

use crate::Error;
use crate::input::read_text;
use crate::studies::{AnyStudy, ScenarioFile};

/// The version of the scenario format that this release writes.
pub const FORMAT_VERSION: u32 = 1;

/// The built-in scenarios, by name. The first line of each is a comment that says what it asks.
pub const EXAMPLES: &[(&str, &str)] = &[
    ("topology", include_str!("../scenarios/topology.toml")),
    ("sweep", include_str!("../scenarios/sweep.toml")),
    ("cascade", include_str!("../scenarios/cascade.toml")),
    ("election", include_str!("../scenarios/election.toml")),
    ("delay", include_str!("../scenarios/delay.toml")),
    ("flows", include_str!("../scenarios/flows.toml")),
    ("energy", include_str!("../scenarios/energy.toml")),
    ("allocate", include_str!("../scenarios/allocate.toml")),
    ("orphans", include_str!("../scenarios/orphans.toml")),
    ("partition", include_str!("../scenarios/partition.toml")),
    ("place", include_str!("../scenarios/place.toml")),
];

/// Everything that decides a run's results.
#[derive(Debug, Clone, PartialEq)]
pub struct Scenario {
    /// The report's title, in place of the study's own.
    pub title: Option<String>,
    /// The root of all random choices.
    pub seed: u64,
    /// The table to print, in place of `summary`.
    pub table: Option<String>,
    /// The question.
    pub study: AnyStudy,
    /// The file and the text that this was parsed from.
    origin: Option<(PathBuf, String)>,
}

impl Scenario {
    /// A study with seed 1.
    pub fn new(study: AnyStudy) -> Self {
        Self { title: None, seed: 1, table: None, study, origin: None }
    }

    /// Reads a scenario file.
    pub fn read(path: &Path) -> Result<Self, Error> {
        Self::parse(&read_text(path)?, path)
    }

    /// Parses the text of the scenario at `path`. The paths in it are relative to that file.
    pub fn parse(text: &str, path: &Path) -> Result<Self, Error> {
        let mut scenario =
            Self::from_toml(text).map_err(|fault| Error::in_file(path, text, fault))?;
        for file in scenario.study.files() {
            *file = path.parent().unwrap_or(path).join(&file);
        }
        scenario.origin = Some((path.to_owned(), text.to_owned()));
        Ok(scenario)
    }

    fn from_toml(text: &str) -> Result<Self, ParseError> {
        // The version comes first, as a later format may have keys that this one would blame.
        let top = DeTable::parse(text).map_err(|error| toml_fault(text, &error))?;
        if let Some(version) = top.get_ref().get("version")
            && version
                .get_ref()
                .as_integer()
                .is_some_and(|n| n.as_str() != FORMAT_VERSION.to_string())
        {
            let cause = format!("this rackwise reads scenarios of version {FORMAT_VERSION} only");
            return Err(ParseError::in_span(text, version.span(), cause, "use a newer rackwise"));
        }
        let mut file: ScenarioFile =
            toml::from_str(text).map_err(|error| toml_fault(text, &error))?;
        let Ok([study]) = <[AnyStudy; 1]>::try_from(file.take_studies()) else {
            let remedy = format!("give it one of the tables [{}]", AnyStudy::NAMES.join("], ["));
            return Err(ParseError::in_span(
                text,
                0..0,
                "a scenario holds exactly one study",
                remedy,
            ));
        };
        Ok(Self {
            title: file.title,
            seed: file.seed.unwrap_or(1),
            table: file.table,
            ..Self::new(study)
        })
    }

    /// The scenario as TOML. Its paths are absolute, so it runs from any folder.
    pub fn to_toml(&self) -> Result<String, Error> {
        self.toml_with(|path| std::path::absolute(path).unwrap_or_else(|_| path.to_owned()))
    }

    /// The same for showing to others: files go by their names, without the user's folders.
    pub fn to_toml_without_folders(&self) -> Result<String, Error> {
        self.toml_with(|path| path.file_name().unwrap_or_default().into())
    }

    fn toml_with(&self, rewrite: impl Fn(&Path) -> PathBuf) -> Result<String, Error> {
        let mut study = self.study.clone();
        study.files().into_iter().for_each(|path| *path = rewrite(path));
        let mut file = ScenarioFile::of(study);
        (file.version, file.seed) = (Some(FORMAT_VERSION), Some(self.seed));
        (file.title, file.table) = (self.title.clone(), self.table.clone());
        toml::to_string(&file).map_err(|error| Error::Write {
            what: "the scenario".into(),
            source: std::io::Error::other(error),
        })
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

fn toml_fault(text: &str, error: &toml::de::Error) -> ParseError {
    let (message, span) = (error.message().trim(), error.span().unwrap_or(0..0));
    let quoted: Vec<&str> = message.split('`').skip(1).step_by(2).collect();
    let kind = [("unknown field", "key"), ("unknown variant", "value")];
    match (kind.iter().find(|(start, _)| message.starts_with(start)), quoted.split_first()) {
        (Some((_, what)), Some((typed, known))) => {
            let remedy = match closest(typed, known.iter().copied()) {
                _ if ["version", "title", "seed", "table"].contains(typed) => {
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
