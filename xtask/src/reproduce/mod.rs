//! Runs the papers' experiments, and judges each of their claims.

mod allocation;
mod claim;
mod election;
mod power;
mod topology;
mod traffic;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context as _, Result};
use clap::ValueEnum;
use rackwise::command::Terminal;
use rackwise::report::{Block, Report, Tone};
use rackwise::studies::AnyStudy;
use rackwise::table::{Format, Table};
use rackwise::{Context, Observer, Scenario, Study};

use self::claim::{Claim, Verdict};

/// Redraw the papers' figures and judge their claims, into target/reproduce
#[derive(clap::Args)]
pub(crate) struct Reproduce {
    /// Only this paper
    paper: Option<Paper>,
    /// Route all pairs, run more trials and follow cascades to their end, which can take hours
    #[arg(long)]
    full: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Paper {
    Topology,
    Election,
    Traffic,
    Power,
    Allocation,
}

/// One paper's part of the report.
struct Chapter {
    /// Authors, title and year.
    source: &'static str,
    claims: Vec<Claim>,
    /// Our reading of the paper, and the figures.
    body: Vec<Block>,
}

/// Runs one paper's scenarios.
struct Lab<'a> {
    paper: &'a str,
    full: bool,
    out: &'a Path,
    terminal: &'a Terminal,
}

impl Reproduce {
    pub(crate) fn run(self) -> Result<()> {
        let (out, terminal) = (crate::root().join("target/reproduce"), Terminal::new());
        fs::create_dir_all(&out)?;
        let mut chapters = Vec::new();
        for paper in self.paper.as_ref().map_or(Paper::value_variants(), std::slice::from_ref) {
            let name = paper
                .to_possible_value()
                .map(|value| value.get_name().to_owned())
                .unwrap_or_default();
            let lab = Lab { paper: &name, full: self.full, out: &out, terminal: &terminal };
            let chapter = match paper {
                Paper::Topology => topology::reproduce(&lab)?,
                Paper::Election => election::reproduce(&lab)?,
                Paper::Traffic => traffic::reproduce(&lab)?,
                Paper::Power => power::reproduce(&lab)?,
                Paper::Allocation => allocation::reproduce(&lab)?,
            };
            chapters.push((name, chapter));
        }
        drop(terminal);

        let claims: Vec<(&str, &Claim)> = chapters
            .iter()
            .flat_map(|(name, chapter)| chapter.claims.iter().map(move |claim| (&**name, claim)))
            .collect();
        let verdicts = || {
            Table::of(&claims)
                .column("paper", |(paper, _)| *paper)
                .column("claim", |(_, claim)| claim.text)
                .column("verdict", |(_, claim)| claim.verdict().name())
        };
        let in_full = verdicts()
            .column("evidence", |(_, claim)| claim.evidence())
            .column("assumptions", |(_, claim)| claim.assumptions.as_str());
        save(&in_full.finish(), &out.join("claims.csv"))?;
        fs::write(
            out.join("report.html"),
            report(&claims, verdicts().finish(), &chapters).to_html(),
        )?;

        for (paper, claim) in &claims {
            println!("{paper:<11}{:<8}{}", claim.verdict().name(), claim.text);
        }
        eprintln!("Wrote {}", out.join("report.html").display());
        Ok(())
    }
}

fn report(claims: &[(&str, &Claim)], verdicts: Table, chapters: &[(String, Chapter)]) -> Report {
    let tally =
        |verdict| claims.iter().filter(|(_, claim)| claim.verdict() == verdict).count().to_string();
    let counts = [
        (Verdict::Holds, "claims hold"),
        (Verdict::Partly, "hold in part"),
        (Verdict::Fails, "fail"),
    ];
    let mut blocks = vec![
        Block::Figures(counts.map(|(verdict, label)| (tally(verdict), label.to_owned())).to_vec()),
        Block::text(
            "Each claim is put into our words and turned into one or more checks on computed results. \
             It holds if all its checks pass, fails if none does, and otherwise holds in part. \
             Each paper's section gives the figures, and every check with its numbers.",
        ),
        Block::Table(verdicts),
    ];
    for (name, chapter) in chapters {
        blocks.push(Block::heading(format!("The {name} paper")));
        blocks.push(Block::text(chapter.source));
        blocks.extend(chapter.body.iter().cloned());
        blocks.push(Block::heading(format!("The evidence on the {name} paper")));
        for claim in &chapter.claims {
            let tone = |passed| if passed { Tone::Good } else { Tone::Warning };
            let checks =
                claim.checks.iter().map(|check| tone(check.passed).says(check.to_string()));
            let assumptions = (!claim.assumptions.is_empty())
                .then(|| Tone::Plain.says(format!("Assumes: {}", claim.assumptions)));
            blocks.push(Block::Subheading(format!(
                "{} Verdict: {}.",
                claim.text,
                claim.verdict().name()
            )));
            blocks.push(Block::Findings(checks.chain(assumptions).collect()));
        }
    }
    Report { title: "Which of the papers' claims hold?".to_owned(), blocks }
}

fn save(table: &Table, path: &Path) -> Result<()> {
    let mut csv = Vec::new();
    table.write(Format::Csv, &mut csv)?;
    Ok(fs::write(path, csv)?)
}

impl Lab<'_> {
    /// Runs `papers/PAPER/NAME.toml` for its table, and saves its summary. Under `--full`, `deepen` first
    /// changes its settings.
    fn run<S: Study + TryFrom<AnyStudy>>(
        &self,
        name: &str,
        deepen: impl FnOnce(&mut S),
    ) -> Result<S::Outcome> {
        Ok(self.run_with_settings(name, deepen)?.1)
    }

    fn run_with_settings<S: Study + TryFrom<AnyStudy>>(
        &self,
        name: &str,
        deepen: impl FnOnce(&mut S),
    ) -> Result<(S, S::Outcome)> {
        let started = Instant::now();
        let outcomes = self.vary(name, [deepen], |study: &mut S, deepen| {
            if self.full {
                deepen(study)
            }
        })?;
        let (study, outcome) = outcomes.into_iter().next().context("the scenario did not run")?;
        save(
            &study.table(&outcome, "summary")?,
            &self.out.join(format!("{}-{name}.csv", self.paper)),
        )?;
        self.terminal.note(&format!(
            "{} {name}: {:.1} s",
            self.paper,
            started.elapsed().as_secs_f64()
        ));
        Ok((study, outcome))
    }

    /// Runs a scenario once for each of some values, which `set` puts into it.
    fn vary<S: Study + TryFrom<AnyStudy>, T>(
        &self,
        name: &str,
        values: impl IntoIterator<Item = T>,
        set: impl Fn(&mut S, T),
    ) -> Result<Vec<(S, S::Outcome)>> {
        let scenario = Scenario::read(&scenario_folder(self.paper).join(format!("{name}.toml")))?;
        let (observer, table) =
            (&Quiet(self.terminal), scenario.table.as_deref().unwrap_or("summary"));
        let context =
            Context::new(scenario.seed).with_observer(observer).with_tables(&["summary", table]);
        let run = |value| {
            let mut study = S::try_from(scenario.study.clone())
                .ok()
                .context("the scenario holds another kind of study")?;
            set(&mut study, value);
            let outcome = study.run(&context)?;
            Ok((study, outcome))
        };
        values.into_iter().map(run).collect()
    }
}

fn scenario_folder(paper: &str) -> PathBuf {
    crate::root().join("xtask/papers").join(paper)
}

/// Shows progress, but leaves a study's notes to the report.
struct Quiet<'a>(&'a Terminal);

impl rackwise::core::Progress for Quiet<'_> {
    fn advance(&self, share: f64) {
        self.0.advance(share);
    }
}

impl Observer for Quiet<'_> {
    fn stage(&self, name: &str) {
        self.0.stage(name);
    }

    fn note(&self, _text: &str) {}
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_paper_is_made_of_valid_scenarios() {
        let papers = fs::read_dir(scenario_folder("")).unwrap();
        let files: Vec<_> = papers
            .flat_map(|paper| fs::read_dir(paper.unwrap().path()).unwrap())
            .map(|file| file.unwrap().path())
            .collect();
        assert!(!files.is_empty());
        for file in files.iter().filter(|file| file.extension().is_some_and(|end| end == "toml")) {
            Scenario::read(file).unwrap();
        }
    }
}
