//! Times rackwise beside its peers in one run.

mod allocation;
mod election;
mod fabrics;
mod graphs;
mod job;
mod partition;
mod power;
mod process;
mod studies;
mod topology;
mod traffic;

use std::io;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::ValueEnum;
use rackwise::table::words::rounded;
use rackwise::table::{Format, Table};
use xshell::{Shell, cmd};

/// Time rackwise beside its peers, and print the ratios. Run it on an otherwise idle machine
#[derive(clap::Args)]
pub(crate) struct Bench {
    /// Only this area
    area: Option<Area>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Area {
    Topology,
    /// Only the last part of topology
    Fabrics,
    Election,
    Traffic,
    Power,
    Allocation,
    Partition,
    Job,
    /// Every study through the library, the command and a scenario, with no peer
    Studies,
}

/// What every area's benchmark works with.
struct Workshop {
    shell: Shell,
    /// The release build of the command.
    rackwise: PathBuf,
    /// For inputs and for peers that have to be installed.
    folder: PathBuf,
}

/// One line of results. Each benchmark also checks that both sides give the same answer.
struct Comparison {
    task: &'static str,
    input: String,
    peer: &'static str,
    peer_s: f64,
    rackwise_s: f64,
    /// The ratio that the project aims for.
    target: f64,
}

impl Bench {
    pub(crate) fn run(self) -> Result<()> {
        let shell = Shell::new()?;
        shell.change_dir(crate::root());

        let rackwise = crate::build_command(&shell)?;
        let workshop = Workshop { folder: shell.create_dir("target/bench")?, rackwise, shell };
        let areas = match &self.area {
            Some(Area::Topology) => &[Area::Topology, Area::Fabrics],
            Some(area) => std::slice::from_ref(area),
            None => Area::value_variants(),
        };
        for area in areas {
            match area {
                Area::Topology => topology::run(&workshop)?,
                Area::Fabrics => fabrics::run(&workshop)?,
                Area::Election => election::run(&workshop)?,
                Area::Traffic => traffic::run(&workshop)?,
                Area::Power => power::run(&workshop)?,
                Area::Allocation => allocation::run(&workshop)?,
                Area::Partition => partition::run(&workshop)?,
                Area::Job => job::run(&workshop)?,
                Area::Studies => studies::run(&workshop)?,
            }
        }
        Ok(())
    }
}

impl Workshop {
    /// Builds one of the peers that are written in Rust.
    fn rust_peer(&self, name: &str) -> Result<PathBuf> {
        cmd!(
            self.shell,
            "cargo build --release --quiet --package xtask --features peers --bin {name}"
        )
        .quiet()
        .run()?;
        Ok(self.rackwise.with_file_name(format!("{name}{}", std::env::consts::EXE_SUFFIX)))
    }

    /// Compiles `xtask/peers/NAME.cpp`.
    fn simgrid_driver(&self, name: &str) -> Result<PathBuf> {
        let (source, driver) =
            (crate::root().join(format!("xtask/peers/{name}.cpp")), self.folder.join(name));
        cmd!(self.shell, "g++ -O2 -std=c++17 {source} -o {driver} -lsimgrid")
            .quiet()
            .run()
            .context("this benchmark needs g++ and SimGrid 3.32 (Debian's libsimgrid-dev)")?;
        Ok(driver)
    }
}

fn print_comparisons(rows: &[Comparison]) -> Result<()> {
    let short = |value: f64| rounded(value, 3);
    let table = Table::of(rows)
        .column("task", |row| row.task)
        .column("input", |row| row.input.as_str())
        .column("peer", |row| row.peer)
        .column("peer_s", |row| short(row.peer_s))
        .column("rackwise_s", |row| short(row.rackwise_s))
        .column("ratio", |row| short(row.peer_s / row.rackwise_s))
        .column("target", |row| row.target)
        .column("met", |row| row.peer_s / row.rackwise_s >= row.target);
    Ok(table.finish().write(Format::Text, &mut io::stdout())?)
}
