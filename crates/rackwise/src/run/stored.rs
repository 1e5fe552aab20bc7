//! The file of a shard, or of a part of one.
//!
//! It has three lines of JSON: a header, the results, and the SHA-256 of the first two.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::Files;
use crate::output::digest_of;
use crate::sweep::{Batch, Shard};
use crate::{Error, Scenario, input};

/// The version of this format.
const VERSION: u32 = 1;
/// How every such file starts, in every version.
const START: &str = r#"{"format":"rackwise shard","version":"#;

/// What a shard is a part of.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Header {
    format: String,
    version: u32,
    /// The release that ran it. Another may give other results.
    program: String,
    pub(super) shard: Shard,
    /// The SHA-256 of the scenario without its folders, which differ between machines.
    settings: String,
    /// The SHA-256 of each file that the scenario reads.
    inputs: Vec<String>,
    pub(super) scenario: String,
    /// The scenario's file.
    pub(super) origin: Option<PathBuf>,
}

/// What a shard has worked out.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Body<B = Vec<Batch>> {
    pub(super) batches: B,
    /// All the results of a scenario that is no sweep.
    pub(super) files: Files,
}

impl Header {
    pub(super) fn of(scenario: &Scenario, shard: Shard) -> Result<Self, Error> {
        let digest = |path: &PathBuf| match path.metadata() {
            Ok(found) if !found.is_file() => Err(Error::file(
                path,
                "this is no plain file, and is read more than once here",
                "save it as one",
            )),
            _ => digest_of(path).map_err(|error| input::unreadable(path, error)),
        };
        Ok(Self {
            format: "rackwise shard".to_owned(),
            version: VERSION,
            program: env!("CARGO_PKG_VERSION").to_owned(),
            shard,
            settings: format!("{:x}", Sha256::digest(scenario.to_toml_without_folders()?)),
            inputs: scenario.inputs().iter().map(digest).collect::<Result<_, _>>()?,
            scenario: scenario.to_toml()?,
            origin: scenario
                .path()
                .and_then(|path| path.canonicalize().ok())
                .filter(|path| path.to_str().is_some()),
        })
    }

    /// Why another shard cannot be joined with this one, as the end of a sentence about it.
    pub(super) fn difference(&self, other: &Self) -> Option<String> {
        Some(match () {
            () if self.shard.count != other.shard.count => {
                format!("is one of {}, not of {}", other.shard.count, self.shard.count)
            }
            () if self.settings != other.settings => {
                "is from another scenario, seed or table".to_owned()
            }
            () if self.inputs != other.inputs => "was run on other input files".to_owned(),
            () if self.program != other.program => {
                format!("is from rackwise {}, not {}", other.program, self.program)
            }
            () => return None,
        })
    }
}

/// The name of a finished shard's file.
pub(super) fn name_of(shard: Shard) -> String {
    format!("shard-{}-of-{}.jsonl", shard.number, shard.count)
}

/// The shard that a file's name stands for.
pub(super) fn named(name: &str) -> Option<Shard> {
    let shard =
        name.strip_prefix("shard-")?.strip_suffix(".jsonl")?.replace("-of-", "/").parse().ok()?;
    (name_of(shard) == name).then_some(shard)
}

pub(super) fn to_text(header: &Header, batches: &[Batch], files: Files) -> Result<String, Error> {
    let lines = serde_json::to_string(header).and_then(|header| {
        Ok(format!("{header}\n{}\n", serde_json::to_string(&Body { batches, files })?))
    });
    let lines = lines
        .map_err(|error| Error::Write { what: "the shard".to_owned(), source: error.into() })?;
    let digest = Sha256::digest(&lines);
    Ok(lines + &format!("\"{digest:x}\"\n"))
}

/// Why a file cannot be used.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Flaw {
    Unreadable,
    /// It does not even start like a shard, and may be a user's.
    NoShard,
    Newer,
    Damaged,
}

impl Flaw {
    /// The end of a sentence about the file.
    pub(super) fn describe(self) -> &'static str {
        match self {
            Self::Unreadable => "cannot be read",
            Self::NoShard => "is no shard of rackwise",
            Self::Newer => "is from a newer rackwise",
            Self::Damaged => "is truncated or damaged",
        }
    }
}

pub(super) fn read(path: &Path) -> Result<(Header, Body), Flaw> {
    let bytes = fs::read(path).map_err(|_| Flaw::Unreadable)?;
    if bytes.iter().zip(START.as_bytes()).any(|(found, wanted)| found != wanted) {
        return Err(Flaw::NoShard);
    }
    let text = str::from_utf8(&bytes).map_err(|_| Flaw::Damaged)?;
    let version = text.get(START.len()..).and_then(|rest| rest.split_once(',')?.0.parse().ok());
    if version > Some(VERSION) {
        return Err(Flaw::Newer);
    }
    let parse = || {
        let [header, body, digest] = text.split_inclusive('\n').take(4).collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let is_whole =
            digest == format!("\"{:x}\"\n", Sha256::digest(&text[..header.len() + body.len()]));
        is_whole.then(|| serde_json::from_str(header).ok().zip(serde_json::from_str(body).ok()))?
    };
    parse().ok_or(Flaw::Damaged)
}
