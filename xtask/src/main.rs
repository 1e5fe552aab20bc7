//! Tasks for working on rackwise, which `cargo xtask` lists.

mod bench;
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
    Slurm(slurm::Slurm),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Reproduce(task) => task.run(),
        Task::Bench(task) => task.run(),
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
