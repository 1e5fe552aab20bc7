//! Tasks for working on rackwise: `cargo xtask reproduce` and `cargo xtask bench`.

mod bench;
mod reproduce;

use std::path::{Path, PathBuf};

use clap::Parser;

/// Tasks for working on rackwise.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    Reproduce(reproduce::Reproduce),
    Bench(bench::Bench),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Reproduce(task) => task.run(),
        Task::Bench(task) => task.run(),
    }
}

/// The root of the workspace.
fn root() -> PathBuf {
    let xtask = Path::new(env!("CARGO_MANIFEST_DIR"));
    xtask.parent().unwrap_or(xtask).to_owned()
}
