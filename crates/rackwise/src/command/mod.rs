//! The `rackwise` command: flags or a scenario in, a table and a report out.

mod sbatch;
mod signals;
mod terminal;

use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Args, CommandFactory, Parser, Subcommand, value_parser};

pub use self::terminal::Terminal;
use crate::run::REPORT;
use crate::studies::AnyStudy;
use crate::study::check_table;
use crate::table::{Format, Table};
use crate::{EXAMPLES, Error, Observer, Scenario, Shard};

/// Answers what-if questions about a cluster
///
/// Example: rackwise job fat-tree:8 --bandwidth 100Gbit/s --size 1GiB --out results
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
    /// Run a TOML scenario, or one shard of it
    ///
    /// Example: rackwise example sweep > sweep.toml && rackwise run sweep.toml --out results
    Run {
        /// The scenario. Paths in it are relative to this file
        file: PathBuf,
        /// Run only part I of N, counted from 1, into the folder of --out
        #[arg(long, value_name = "I/N")]
        shard: Option<Shard>,
    },
    /// Join the shards in a folder into the files that one run writes
    ///
    /// Example: rackwise merge results
    Merge {
        /// The folder
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
    /// Print a script that runs a scenario's shards as a Slurm job array, and then merges them
    ///
    /// Example: rackwise sbatch sweep.toml --shards 32 --out results > submit.sh && sh submit.sh --time=30
    Sbatch {
        /// The scenario
        file: PathBuf,
        /// The number of shards
        #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=i64::from(Shard::MAX_COUNT)))]
        shards: u32,
    },
    /// List the built-in scenarios, or print one
    ///
    /// Example: rackwise example sweep > sweep.toml
    Example {
        /// The scenario to print
        name: Option<String>,
    },
    /// Print the JSON schema of scenarios
    ///
    /// Example: rackwise schema > scenario.schema.json
    Schema,
    /// Print a script that completes commands and flags in a shell
    ///
    /// Example: rackwise completions bash > ~/.local/share/bash-completion/completions/rackwise
    Completions {
        /// The shell
        shell: clap_complete::Shell,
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
        let Self { action, options } = self;
        let pool =
            rayon::ThreadPoolBuilder::new().num_threads(options.threads.map_or(0, usize::from));
        pool.use_current_thread().build_global().map_err(|error| {
            Error::setting("threads", format!("cannot start threads: {error}"), "lower --threads")
        })?;
        if options.out.is_some() || matches!(action, Action::Merge { .. }) {
            signals::finish_writes_first();
        }
        match action {
            Action::Study(study) => options.run(&options.apply(Scenario::new(*study))?),
            Action::Run { file, shard: None } => {
                options.run(&options.apply(Scenario::read(&file)?)?)
            }
            Action::Run { file, shard: Some(shard) } => {
                let scenario = options.apply(Scenario::read(&file)?)?;
                scenario
                    .run_shard(shard, options.folder()?, &Terminal::new())
                    .map_err(|error| scenario.locate(error))
            }
            Action::Sbatch { file, shards } => {
                let scenario = options.apply(Scenario::read(&file)?)?;
                let script = sbatch::script(&scenario, &file, shards, options.folder()?)?;
                scenario.note_if_unsplit(shards, &Terminal::new());
                print_text(&script)
            }
            Action::Merge { .. }
                if options.out.is_some() || options.table.is_some() || options.seed.is_some() =>
            {
                Err(Error::setting(
                    "merge",
                    "`merge` takes its seed and its table from the shards, and writes beside them",
                    "give --out, --seed and --table to `rackwise run`",
                ))
            }
            Action::Merge { folder } => options.print_results(&crate::merge(&folder)?, &folder),
            _ if options.out.is_some() => {
                Err(Error::setting("out", "this command only prints", "save what it prints with >"))
            }
            Action::Example { name } => print_example(name.as_deref()),
            Action::Schema => print_text(&format!("{:#}\n", crate::schema())),
            Action::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Self::command(), "rackwise", &mut script);
                print(|out| out.write_all(&script))
            }
        }
    }
}

impl Options {
    /// The command line wins over the scenario.
    fn apply(&self, mut scenario: Scenario) -> Result<Scenario, Error> {
        self.table.iter().try_for_each(|name| check_table(&scenario.tables(), name))?;
        scenario.seed = self.seed.unwrap_or(scenario.seed);
        scenario.table = self.table.clone().or(scenario.table);
        Ok(scenario)
    }

    fn folder(&self) -> Result<&Path, Error> {
        self.out.as_deref().ok_or_else(|| {
            Error::setting("out", "shards need a folder", "give --out one that they all share")
        })
    }

    fn run(&self, scenario: &Scenario) -> Result<(), Error> {
        let locate = |error| scenario.locate(error);
        if let Some(folder) = &self.out {
            let table = scenario.run_into(folder, &Terminal::new()).map_err(locate)?;
            return self.print_results(&table, folder);
        }
        let findings = scenario.run(&Terminal::new()).map_err(locate)?;
        match &findings.exports[..] {
            [] => print(|out| findings.tables[0].write(self.format, out)),
            [(_, text)] => print_text(text),
            _ => Err(Error::setting(
                "out",
                "only one file can be printed",
                "give --out a folder for them",
            )),
        }
    }

    fn print_results(&self, table: &Table, folder: &Path) -> Result<(), Error> {
        Terminal::new().note(&format!("Wrote {}", folder.join(REPORT).display()));
        print(|out| table.write(self.format, out))
    }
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
        Some((_, text)) => print_text(text),
        None => {
            let names: Vec<_> = EXAMPLES.iter().map(|(name, _)| *name).collect();
            let remedy = format!("choose one of {}", names.join(", "));
            Err(Error::setting("example", format!("there is no example `{name}`"), remedy))
        }
    }
}

fn print_text(text: &str) -> Result<(), Error> {
    print(|out| out.write_all(text.as_bytes()))
}

fn print(
    write: impl FnOnce(&mut BufWriter<io::StdoutLock>) -> io::Result<()>,
) -> Result<(), Error> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    let written = write(&mut out).and_then(|()| out.flush());
    written.map_err(|source| Error::Write { what: "the results".to_owned(), source })
}
