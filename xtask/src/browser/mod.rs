//! Opens reports in Chromium, wide and narrow, and measures what a reader would see.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

/// A page with one of each fault, which shows that the checks can fail.
const BROKEN: &str = r#"<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<img src="https://outside.invalid/a.png"><p style="width: 2000px">wide</p>
<figure><svg width="300" height="99"><text y="20">one</text><text y="22">two</text><text x="-90" y="50">lost</text><text y="80" font-size="3">tiny</text></svg></figure>"#;
const FAULTS: [&str; 6] =
    ["console:", "refers to", "scrolls sideways", "overlaps", "is clipped", "is too small"];

/// Open every example's report, and the reproduction's, in Chromium: no error, no outside request, and no
/// label that is clipped, covered or tiny
#[derive(clap::Args)]
pub(crate) struct Browser {
    /// Open these reports instead
    reports: Vec<PathBuf>,
    /// The browser's command
    #[arg(long, default_value = "chromium")]
    chromium: PathBuf,
}

impl Browser {
    pub(crate) fn run(self) -> Result<()> {
        let shell = Shell::new()?;
        let scratch = shell.create_temp_dir()?;
        let broken = scratch.path().join("broken.html");
        shell.write_file(&broken, BROKEN)?;
        let found = self.faults(&shell, scratch.path(), &broken)?.join("\n");
        ensure!(
            FAULTS.iter().all(|fault| found.contains(fault)),
            "the checks miss a fault of a broken page:\n{found}"
        );

        let mut reports = self.reports.clone();
        if reports.is_empty() {
            reports = crate::example_reports(
                &shell,
                &crate::build_command(&shell)?,
                &crate::root().join("target/examples"),
            )?;
            reports.extend(
                Some(crate::root().join("target/reproduce/report.html"))
                    .filter(|report| report.exists()),
            );
        }
        let mut faults = Vec::new();
        for report in &reports {
            faults.extend(
                self.faults(&shell, scratch.path(), report)?
                    .iter()
                    .map(|fault| format!("{}: {fault}", report.display())),
            );
        }
        ensure!(faults.is_empty(), "\n{}", faults.join("\n"));
        println!("Chromium found no fault in {} reports.", reports.len());
        Ok(())
    }

    fn faults(&self, shell: &Shell, scratch: &Path, report: &Path) -> Result<Vec<String>> {
        // A report runs no script, so a page around it does the measuring.
        shell.copy_file(report, scratch.join("report.html"))?;
        shell.write_file(scratch.join("inspect.html"), include_str!("inspect.html"))?;
        let (chromium, profile) = (&self.chromium, scratch.join("profile"));
        let page = format!("file://{}", scratch.join("inspect.html").display());
        let as_root = crate::is_root(shell).then_some("--no-sandbox");
        let offline = [
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-sync",
            "--disable-quic",
            "--host-resolver-rules=MAP * ~NOTFOUND",
        ];
        let output = cmd!(
            shell,
            "{chromium} --headless --disable-gpu --no-first-run {as_root...} {offline...} --user-data-dir={profile}
            --allow-file-access-from-files --enable-logging=stderr --dump-dom {page}"
        )
        .quiet()
        .output()
        .context("this task needs Chromium")?;
        let (page, log) =
            (String::from_utf8(output.stdout)?, String::from_utf8_lossy(&output.stderr));
        let found = page
            .split_once("<pre>")
            .and_then(|(_, rest)| rest.split_once("done</pre>"))
            .context("the report was not measured")?
            .0;
        let console = log
            .lines()
            .filter_map(|line| Some(format!("console:{}", line.split_once(":CONSOLE")?.1)));
        Ok(found.lines().map(str::to_owned).chain(console).collect())
    }
}
