//! The script that runs a scenario as a Slurm job array.

use std::path::Path;

use crate::{Error, Scenario};

/// The script, which runs this very program on `file`. Users' text appears only in quoted assignments.
pub(super) fn script(
    scenario: &Scenario,
    file: &Path,
    shards: u32,
    out: &Path,
) -> Result<String, Error> {
    // A missing input should show now, and not in every job's log.
    for input in scenario.inputs() {
        input.metadata().map_err(|error| crate::input::unreadable(&input, error))?;
    }
    let program = std::env::current_exe().unwrap_or_else(|_| "rackwise".into());
    let out = absolute(out)?;
    if out.contains('\\') {
        return Err(Error::setting(
            "out",
            "Slurm cannot write logs into a folder with a backslash in its path",
            "use another",
        ));
    }
    let values = [
        ("rackwise", absolute(&program)?),
        ("scenario", absolute(file)?),
        // Slurm reads % as the start of a pattern.
        ("logs", out.replace('%', "%%")),
        ("out", out),
        ("shards", shards.to_string()),
        ("seed", scenario.seed.to_string()),
        ("table", scenario.shown().to_owned()),
    ];
    let assignments: String =
        values.iter().map(|(name, value)| format!("{name}={}\n", quoted(value))).collect();
    Ok(include_str!("sbatch.sh").replacen("# settings\n", &assignments, 1))
}

fn absolute(path: &Path) -> Result<String, Error> {
    let whole =
        std::path::absolute(path).ok().and_then(|path| path.into_os_string().into_string().ok());
    whole.ok_or_else(|| {
        Error::file(path, "this path cannot be written into a script", "use one in UTF-8")
    })
}

/// One word of the POSIX shell, in which nothing is expanded.
fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}
