//! Tasks for working on rackwise, which `cargo xtask` lists.

mod bench;
mod browser;
mod install;
mod reproduce;
mod slurm;

use std::path::{Path, PathBuf};

use clap::Parser;
use xshell::{Shell, cmd};

/// Tasks for working on rackwise.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    Reproduce(reproduce::Reproduce),
    Bench(bench::Bench),
    Browser(browser::Browser),
    Install(install::Install),
    Slurm(slurm::Slurm),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Reproduce(task) => task.run(),
        Task::Bench(task) => task.run(),
        Task::Browser(task) => task.run(),
        Task::Install(task) => task.run(),
        Task::Slurm(task) => task.run(),
    }
}

/// The root of the workspace.
fn root() -> PathBuf {
    let xtask = Path::new(env!("CARGO_MANIFEST_DIR"));
    xtask.parent().unwrap_or(xtask).to_owned()
}

/// Builds the command for release, and returns its path.
fn build_command(shell: &Shell) -> anyhow::Result<PathBuf> {
    let _root = shell.push_dir(root());
    // With this package too, the libraries keep the features that they were just built with.
    cmd!(shell, "cargo build --release --quiet --package rackwise --package xtask --bin rackwise")
        .quiet()
        .run()?;
    // This program is a release build too, so the command lies beside it.
    Ok(std::env::current_exe()?.with_file_name(format!("rackwise{}", std::env::consts::EXE_SUFFIX)))
}

/// Runs each built-in scenario into a folder of its own, and returns their reports.
fn example_reports(shell: &Shell, rackwise: &Path, folder: &Path) -> anyhow::Result<Vec<PathBuf>> {
    let report = |name: &str| {
        let (file, out) = (folder.join(format!("{name}.toml")), folder.join(name));
        shell.write_file(&file, cmd!(shell, "{rackwise} example {name}").quiet().read()?)?;
        cmd!(shell, "{rackwise} run {file} --out {out}").quiet().output()?;
        Ok(out.join("report.html"))
    };
    let list = cmd!(shell, "{rackwise} example").quiet().read()?;
    list.lines().filter_map(|line| line.split(' ').next()).map(report).collect()
}

fn is_root(shell: &Shell) -> bool {
    cmd!(shell, "id -u").quiet().read().is_ok_and(|id| id == "0")
}
