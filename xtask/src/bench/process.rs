//! Times whole processes.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::io::Read;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use wait4::Wait4;

/// A finished process.
pub(super) struct Run {
    pub(super) seconds: f64,
    pub(super) peak_bytes: u64,
    pub(super) output: String,
}

impl Run {
    pub(super) fn once(program: impl AsRef<OsStr>, arguments: &[&str]) -> Result<Self> {
        // On Linux a child's peak memory starts from that of this process, which this resets.
        let _ = std::fs::write("/proc/self/clear_refs", "5");
        let started = Instant::now();
        let mut child = Command::new(&program)
            .args(arguments)
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        let mut output = String::new();
        child.stdout.take().context("the process has no output")?.read_to_string(&mut output)?;
        let end = child.wait4()?;
        ensure!(end.status.success(), "{} {arguments:?} failed", program.as_ref().display());
        Ok(Self { seconds: started.elapsed().as_secs_f64(), peak_bytes: end.rusage.maxrss, output })
    }

    /// The median of as many runs as fit into two seconds, and at most 21.
    pub(super) fn median(program: impl AsRef<OsStr>, arguments: &[&str]) -> Result<Self> {
        let mut runs: Vec<Self> = Vec::new();
        while runs.len() < 21 && runs.iter().map(|run| run.seconds).sum::<f64>() < 2.0 {
            runs.push(Self::once(&program, arguments)?);
        }
        runs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        Ok(runs.swap_remove(runs.len() / 2))
    }

    /// A whole column of the CSV that the process printed.
    pub(super) fn numbers(&self, column: &str) -> Result<Vec<f64>> {
        let number = |row: csv::Result<HashMap<String, String>>| -> Result<f64> {
            Ok(row?
                .get(column)
                .with_context(|| format!("the output has no column {column}"))?
                .parse()?)
        };
        csv::Reader::from_reader(self.output.as_bytes()).deserialize().map(number).collect()
    }

    /// A number in the first row of the CSV that the process printed.
    pub(super) fn number(&self, column: &str) -> Result<f64> {
        self.numbers(column)?.first().copied().context("the output has no row")
    }
}

/// Fails unless two results agree to nine digits.
pub(super) fn ensure_agreement(what: &str, ours: f64, theirs: f64) -> Result<()> {
    ensure!(
        (ours - theirs).abs() <= 1e-9 * theirs.abs(),
        "{what}: rackwise gives {ours}, the peer {theirs}"
    );
    Ok(())
}
