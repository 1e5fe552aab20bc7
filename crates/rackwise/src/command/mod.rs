//! The `rackwise` command: flags or a scenario in, a table and a report out.

mod terminal;

use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Args, Parser, Subcommand, value_parser};

pub use self::terminal::Terminal;
use crate::report::{Block, Report};
use crate::studies::AnyStudy;
use crate::study::check_table;
use crate::table::Format;
use crate::{Context, EXAMPLES, Error, Findings, Observer, OutputFolder, Scenario};

/// Answers what-if questions about a cluster.
#[derive(Debug, Parser)]
#[command(name = "rackwise", version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    options: Options,
}

#[derive(Debug, Subcommand)]
enum Action {
    #[command(flatten)]
    Study(Box<AnyStudy>),
    /// Run a TOML scenario
    ///
    /// Example: rackwise example sweep > sweep.toml && rackwise run sweep.toml --out results
    Run {
        /// The scenario. Paths in it are relative to this file
        file: PathBuf,
    },
    /// List the built-in scenarios, or print one
    ///
    /// Example: rackwise example sweep > sweep.toml
    Example {
        /// The scenario to print
        name: Option<String>,
    },
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Options of every study", next_display_order = 100)]
struct Options {
    /// The table to print [default: summary]
    #[arg(long, global = true, value_name = "NAME")]
    table: Option<String>,
    /// How to print it
    #[arg(long, global = true, value_enum, default_value_t, ignore_case = true)]
    format: Format,
    /// Also write report.html, the tables as CSV, and scenario.toml, which repeats the run
    #[arg(long, global = true, value_name = "DIR")]
    out: Option<PathBuf>,
    /// The root of all random choices [default: 1]
    #[arg(long, global = true, value_name = "N")]
    seed: Option<u64>,
    /// Threads to use; results never depend on this [default: all cores]
    #[arg(long, global = true, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

const REPORT: &str = "report.html";
const SCENARIO: &str = "scenario.toml";

/// Runs the command with the process's arguments. Bad input exits with 2, other failures with 1.
pub fn main() -> ExitCode {
    match Cli::parse().run() {
        Ok(()) => ExitCode::SUCCESS,
        // Whoever closed the pipe has all that they wanted.
        Err(Error::Write { source, .. }) if source.kind() == io::ErrorKind::BrokenPipe => {
            ExitCode::SUCCESS
        }
        Err(error) => {
            let colored = io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
            // If standard error is gone too, the exit code is all that is left to tell.
            let _ = writeln!(io::stderr(), "{}", error.render(colored));
            ExitCode::from(if error.is_bad_input() { 2 } else { 1 })
        }
    }
}

impl Cli {
    fn run(self) -> Result<(), Error> {
        let options = self.options;
        let mut scenario = match self.action {
            Action::Example { .. } if options.out.is_some() => {
                return Err(Error::setting(
                    "out",
                    "`example` only prints a scenario",
                    "save it with >, and give --out to `rackwise run`",
                ));
            }
            Action::Example { name } => return print_example(name.as_deref()),
            Action::Study(study) => Scenario::new(*study),
            Action::Run { file } => Scenario::read(&file)?,
        };
        options.table.iter().try_for_each(|name| check_table(scenario.study.tables(), name))?;
        scenario.seed = options.seed.unwrap_or(scenario.seed);
        scenario.table = options.table.clone().or(scenario.table);

        let pool =
            rayon::ThreadPoolBuilder::new().num_threads(options.threads.map_or(0, usize::from));
        pool.use_current_thread().build_global().map_err(|error| {
            Error::setting("threads", format!("cannot start threads: {error}"), "lower --threads")
        })?;
        run_scenario(&scenario, &options).map_err(|error| scenario.locate(error))
    }
}

fn run_scenario(scenario: &Scenario, options: &Options) -> Result<(), Error> {
    let (study, terminal) = (&scenario.study, Terminal::new());
    let shown = scenario.table.as_deref().unwrap_or("summary");
    check_table(study.tables(), shown)?;
    let mut context =
        Context { observer: &terminal, ..Context::new(scenario.seed) }.with_tables(&[shown]);

    let findings = match &options.out {
        None => study.run(&context)?,
        Some(path) => {
            let names = study.tables().iter().map(|table| table.name);
            context = context.with_tables(
                &names.filter(|name| study.is_default_table(name)).collect::<Vec<_>>(),
            );
            context.report = true;
            let findings = run_into_folder(scenario, &context, path)?;
            terminal.note(&format!("Wrote {}", path.join(REPORT).display()));
            findings
        }
    };
    drop(terminal);
    match &findings.exports[..] {
        [] => print(|out| findings.tables[0].write(options.format, out)),
        [(_, text)] => print(|out| out.write_all(text.as_bytes())),
        _ => Err(Error::setting(
            "out",
            "only one file can be printed",
            "give --out a folder for them",
        )),
    }
}

fn run_into_folder(scenario: &Scenario, context: &Context, path: &Path) -> Result<Findings, Error> {
    let mut study = scenario.study.clone();
    let inputs = study.files().into_iter().map(|file| file.as_path()).chain(scenario.path());
    let folder = OutputFolder::new(path, &inputs.collect::<Vec<_>>())?;
    let table_files: Vec<String> =
        context.tables.iter().map(|name| format!("{name}.csv")).collect();
    let mut files = Vec::new();
    // A scenario that is run in its own folder stays as its user wrote it.
    if scenario.path().is_none() || !folder.holds_input(SCENARIO) {
        files.push((SCENARIO.to_owned(), scenario.to_toml()?.into_bytes()));
    }
    let names = table_files.iter().chain(files.iter().map(|(name, _)| name));
    folder.check(names.map(String::as_str).chain([REPORT]))?;

    let mut findings = study.run(context)?;
    for (name, table) in table_files.into_iter().zip(&findings.tables) {
        let mut csv = Vec::new();
        table
            .write(Format::Csv, &mut csv)
            .map_err(|source| Error::Write { what: name.clone(), source })?;
        files.push((name, csv));
    }
    files.extend(findings.exports.drain(..).map(|(name, text)| (name, text.into_bytes())));
    let mut blocks = std::mem::take(&mut findings.report);
    let settings = Block::Code(scenario.to_toml_without_folders()?);
    blocks.push(Block::Details("The scenario of this run".to_owned(), vec![settings]));
    let report = Report { title: scenario.title.clone().unwrap_or_else(|| study.title()), blocks };
    files.push((REPORT.to_owned(), report.to_html().into_bytes()));
    folder.write(&files)?;
    Ok(findings)
}

fn print_example(name: Option<&str>) -> Result<(), Error> {
    let Some(name) = name else {
        let question =
            |text: &'static str| text.lines().next().unwrap_or_default().trim_start_matches("# ");
        return print(|out| {
            EXAMPLES
                .iter()
                .try_for_each(|(name, text)| writeln!(out, "{name:<12}{}", question(text)))
        });
    };
    match EXAMPLES.iter().find(|(known, _)| *known == name) {
        Some((_, text)) => print(|out| out.write_all(text.as_bytes())),
        None => {
            let names: Vec<_> = EXAMPLES.iter().map(|(name, _)| *name).collect();
            let remedy = format!("choose one of {}", names.join(", "));
            Err(Error::setting("example", format!("there is no example `{name}`"), remedy))
        }
    }
}

fn print(
    write: impl FnOnce(&mut BufWriter<io::StdoutLock>) -> io::Result<()>,
) -> Result<(), Error> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    let written = write(&mut out).and_then(|()| out.flush());
    written.map_err(|source| Error::Write { what: "the results".to_owned(), source })
}
