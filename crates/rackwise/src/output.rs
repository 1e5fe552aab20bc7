//! Writes a run's files: whole or not at all, and never over a file of the user's.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::RwLock;

use rayon::prelude::*;
use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;

use crate::Error;

/// Lists the digest and the name of each file that rackwise wrote into a folder.
const LEDGER: &str = ".rackwise";
/// A file that is being written has this before its name.
const PARTIAL: &str = ".rackwise-partial-";

/// Shared by all who are writing files. Whoever holds it alone knows that none is half written.
pub(crate) static WRITING: RwLock<()> = RwLock::new(());

/// A folder for results.
///
/// A file in it is replaced only if rackwise wrote it, nobody has changed it since, and the run
/// does not read it. Such a file that the run does not write is removed, as it belongs to other results.
#[derive(Debug)]
pub(crate) struct OutputFolder {
    path: PathBuf,
    inputs: Vec<PathBuf>,
}

impl OutputFolder {
    /// The folder at `path`, for a run that reads `inputs`. Nothing is created yet.
    pub(crate) fn new(path: &Path, inputs: &[&Path]) -> Result<Self, Error> {
        if path.exists() && !path.is_dir() {
            return Err(Error::file(path, "this is a file, not a folder", "give --out a folder"));
        }
        let inputs = inputs.iter().filter_map(|input| input.canonicalize().ok()).collect();
        Ok(Self { path: path.to_owned(), inputs })
    }

    /// Whether the run reads the file of this name.
    pub(crate) fn holds_input(&self, name: &str) -> bool {
        self.path.join(name).canonicalize().is_ok_and(|path| self.inputs.contains(&path))
    }

    /// Fails unless all these files may be written. Call it before long work.
    pub(crate) fn check<'a>(&self, names: impl IntoIterator<Item = &'a str>) -> Result<(), Error> {
        let ledger = self.ledger();
        for name in names {
            let path = self.path.join(name);
            let cause = match path.symlink_metadata() {
                Err(_) => continue,
                Ok(_) if self.holds_input(name) => "the results would overwrite this input",
                Ok(_) if self.is_ours(name, &ledger) => continue,
                Ok(_) => {
                    "the results would overwrite this file, which rackwise did not write or which was changed since"
                }
            };
            return Err(Error::file(&path, cause, "move it away, or give --out another folder"));
        }
        Ok(())
    }

    /// Writes files by name. None is replaced until all are safely on disk.
    pub(crate) fn write(&self, files: &[(String, String)]) -> Result<(), Error> {
        self.check(files.iter().map(|(name, _)| name.as_str()))?;
        self.replace(files)
            .map_err(|source| Error::Write { what: self.path.display().to_string(), source })
    }

    /// Writes a file that says itself whose it is. The ledger stays as it is, so many processes may do this at once.
    pub(crate) fn write_unlisted(&self, name: &str, text: &str) -> Result<(), Error> {
        let _writing = WRITING.read();
        let write = || {
            fs::create_dir_all(&self.path)?;
            self.stage(name, text)?.persist(self.path.join(name))?;
            self.remove_partial(name);
            Ok(())
        };
        write().map_err(|source| Error::Write {
            what: self.path.join(name).display().to_string(),
            source,
        })
    }

    /// The files whose names start like this, in order. A folder that is not there has none.
    pub(crate) fn starting_with(&self, prefix: &str) -> Vec<PathBuf> {
        let entries = fs::read_dir(&self.path).into_iter().flatten().flatten();
        let mut paths: Vec<PathBuf> = entries
            .filter(|it| it.file_name().to_string_lossy().starts_with(prefix))
            .map(|it| it.path())
            .collect();
        paths.sort();
        paths
    }

    fn replace(&self, files: &[(String, String)]) -> io::Result<()> {
        let _writing = WRITING.read();
        fs::create_dir_all(&self.path)?;
        let staged: Vec<_> =
            files.iter().map(|(name, text)| self.stage(name, text)).collect::<Result<_, _>>()?;
        let old = self.ledger();
        let new: Vec<_> = files
            .par_iter()
            .map(|(name, text)| entry(&format!("{:x}", Sha256::digest(text)), name))
            .collect();

        // While old and new files are mixed, the ledger vouches for both.
        self.write_ledger(old.iter().chain(&new))?;
        for (file, (name, _)) in staged.into_iter().zip(files) {
            file.persist(self.path.join(name))?;
        }
        let mut kept = Vec::new();
        for (line, name) in old.iter().filter_map(|line| Some((line, line.split_once(' ')?.1))) {
            if files.iter().any(|(written, _)| written == name) {
                continue;
            } else if self.is_ours(name, &old) && !self.holds_input(name) {
                fs::remove_file(self.path.join(name))?;
            } else {
                kept.push(line);
            }
        }
        self.write_ledger(kept.into_iter().chain(&new))?;
        files.iter().map(|(name, _)| name.as_str()).for_each(|name| self.remove_partial(name));
        Ok(())
    }

    /// Removes what a killed run left of files whose names start like this. What cannot be removed does no harm.
    pub(crate) fn remove_partial(&self, prefix: &str) {
        self.starting_with(&format!("{PARTIAL}{prefix}"))
            .into_iter()
            .for_each(|path| _ = fs::remove_file(path));
    }

    /// Whether a name is that of a file directly in the folder, unchanged since rackwise wrote it.
    fn is_ours(&self, name: &str, ledger: &[String]) -> bool {
        let path = self.path.join(name);
        path.file_name().is_some_and(|file| file == name)
            && path.symlink_metadata().is_ok_and(|found| found.is_file())
            && digest_of(&path).is_ok_and(|digest| ledger.contains(&entry(&digest, name)))
    }

    fn stage(&self, name: &str, text: &str) -> io::Result<NamedTempFile> {
        // The usual temporary file is private, which a result should not be.
        let mut file = tempfile::Builder::new()
            .prefix(&format!("{PARTIAL}{name}-"))
            .make_in(&self.path, |path| File::create_new(path))?;
        file.write_all(text.as_bytes())?;
        Ok(file)
    }

    fn ledger(&self) -> Vec<String> {
        let text = fs::read_to_string(self.path.join(LEDGER)).unwrap_or_default();
        text.lines().map(str::to_owned).collect()
    }

    fn write_ledger<'a>(&self, entries: impl Iterator<Item = &'a String>) -> io::Result<()> {
        let text: String = entries.flat_map(|line| [line, "\n"]).collect();
        self.stage(LEDGER, &text)?.persist(self.path.join(LEDGER))?;
        Ok(())
    }
}

/// A file's SHA-256, in hexadecimal.
pub(crate) fn digest_of(path: &Path) -> io::Result<String> {
    let mut hasher = Sha256::new();
    io::copy(&mut File::open(path)?, &mut hasher)?;
    Ok(format!("{:x}", hasher.finalize()))
}

fn entry(digest: &str, name: &str) -> String {
    format!("{digest} {name}")
}
