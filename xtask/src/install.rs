//! Installs and uses the project as a stranger would, outside the checkout.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

/// Check that the command installs from git and from its packages, and that each crate works alone
#[derive(clap::Args)]
pub(crate) struct Install {}

impl Install {
    pub(crate) fn run(self) -> Result<()> {
        let shell = Shell::new()?;
        let scratch = shell.create_temp_dir()?;
        // Sharing the checkout's folder and its settings saves building every outside library again.
        shell.set_var("CARGO_TARGET_DIR", crate::root().join("target"));
        shell.set_var("CARGO_PROFILE_DEV_OPT_LEVEL", "1");
        shell.set_var("CARGO_PROFILE_DEV_DEBUG", "line-tables-only");
        shell.set_var("CARGO_INCREMENTAL", "0");
        shell.change_dir(scratch.path());

        let from_git = install_from_git(&shell)?;
        run_examples(&shell, &from_git)?;
        println!("Installed from git, the command runs every example.");

        let packages = unpack_packages(&shell)?;
        let (_, command) = packages
            .iter()
            .find(|(name, _)| name == "rackwise")
            .context("the command was not packaged")?;
        patch_registry(&shell, &packages)?;
        cmd!(shell, "cargo install --quiet --debug --path {command} --root packaged")
            .quiet()
            .run()?;
        run_examples(&shell, &shell.current_dir().join("packaged/bin/rackwise"))?;
        println!("Built from its packages, the command runs every example.");

        for (name, package) in &packages {
            run_readme(&shell, name, package)
                .with_context(|| format!("the README of {name} does not work alone"))?;
        }
        println!(
            "Each of the {} crates runs its README's example as the only dependency.",
            packages.len()
        );
        Ok(())
    }
}

/// It installs what is committed.
fn install_from_git(shell: &Shell) -> Result<PathBuf> {
    let root = crate::root();
    // A clone has a branch to install, even where the checkout is on none.
    cmd!(shell, "git clone --quiet --no-local {root} clone").quiet().ignore_stderr().run()?;
    cmd!(shell, "git -C clone checkout --quiet -B main").quiet().run()?;
    let url = format!("file://{}", shell.current_dir().join("clone").display());
    cmd!(shell, "cargo install --quiet --debug --locked --git {url} --root cloned rackwise")
        .quiet()
        .run()?;
    Ok(shell.current_dir().join("cloned/bin/rackwise"))
}

/// Each package's name and folder.
fn unpack_packages(shell: &Shell) -> Result<Vec<(String, PathBuf)>> {
    // In a folder that is not fresh, cargo would use a stale copy of a sibling crate.
    let (manifest, fresh) =
        (crate::root().join("Cargo.toml"), shell.current_dir().join("packaging"));
    cmd!(shell, "cargo package --quiet --workspace --exclude xtask --no-verify --allow-dirty --manifest-path {manifest} --target-dir {fresh}").quiet().run()?;
    let mut packages = Vec::new();
    for archive in shell
        .read_dir(fresh.join("package"))?
        .into_iter()
        .filter(|file| file.extension().is_some_and(|end| end == "crate"))
    {
        cmd!(shell, "tar --extract --gzip --touch --file {archive}").quiet().run()?;
        let folder = archive.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let (name, _) = folder.rsplit_once('-').context("a package has no version")?;
        ensure!(
            shell.read_file(format!("{folder}/LICENSE"))?.contains("MIT"),
            "{name} has no licence"
        );
        packages.push((name.to_owned(), shell.current_dir().join(&folder)));
    }
    Ok(packages)
}

/// Makes the unpacked packages stand in for published ones, for every build below this folder.
fn patch_registry(shell: &Shell, packages: &[(String, PathBuf)]) -> Result<()> {
    let line = |(name, folder): &(String, PathBuf)| {
        format!("{name} = {{ path = '{}' }}\n", folder.display())
    };
    Ok(shell.write_file(
        ".cargo/config.toml",
        format!("[patch.crates-io]\n{}", packages.iter().map(line).collect::<String>()),
    )?)
}

fn run_examples(shell: &Shell, rackwise: &Path) -> Result<()> {
    let reports = crate::example_reports(shell, rackwise, &rackwise.with_file_name("examples"))?;
    ensure!(
        !reports.is_empty() && reports.iter().all(|report| report.is_file()),
        "an example wrote no report"
    );
    Ok(())
}

fn run_readme(shell: &Shell, name: &str, package: &Path) -> Result<()> {
    let readme = shell.read_file(package.join("README.md"))?;
    let example = readme
        .split("```rust\n")
        .nth(1)
        .and_then(|rest| rest.split("```").next())
        .context("it has no example")?;
    let _project = shell.push_dir(shell.create_dir(format!("user-of-{name}"))?);
    shell.write_file(
        "Cargo.toml",
        format!(
            "[package]\nname = 'user-of-{name}'\nedition = '2024'\n\n[dependencies]\n{name} = '*'\n"
        ),
    )?;
    shell.copy_file(crate::root().join("Cargo.lock"), "Cargo.lock")?;
    // The example is a whole program, just as a reader would copy it.
    shell.write_file("src/main.rs", example)?;
    cmd!(shell, "cargo run --quiet").quiet().ignore_stdout().run()?;
    Ok(())
}
