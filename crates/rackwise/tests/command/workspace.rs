//! The shape that docs/architecture.md promises.

use std::fs;
use std::path::{Path, PathBuf};

/// The folders of core and the model crates.
fn lower_crates() -> Vec<PathBuf> {
    let crates = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()).unwrap();
    let lower: Vec<_> = crates
        .map(|entry| entry.unwrap().path())
        .filter(|path| !path.ends_with("rackwise"))
        .collect();
    assert!(lower.len() >= 2);
    lower
}

fn sources(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] }).collect()
}

#[test]
fn a_model_depends_on_core_alone_and_on_no_interface_library() {
    for folder in lower_crates() {
        let manifest: toml::Table =
            fs::read_to_string(folder.join("Cargo.toml")).unwrap().parse().unwrap();
        for name in manifest["dependencies"].as_table().unwrap().keys() {
            let sibling = name.starts_with("rackwise") && name != "rackwise-core";
            let interface = ["clap", "indicatif", "kuva", "maud"].contains(&name.as_str());
            assert!(!sibling && !interface, "{} depends on {name}", folder.display());
        }
    }
}

#[test]
fn a_model_opens_no_file_prints_nothing_and_reads_no_clock() {
    for file in lower_crates().iter().flat_map(|folder| sources(&folder.join("src"))) {
        let text = fs::read_to_string(&file).unwrap();
        for line in text.lines().filter(|line| !line.trim_start().starts_with("//")) {
            let forbidden =
                ["std::fs", "std::env", "std::net", "println!", "Instant", "SystemTime"];
            assert!(
                !forbidden.iter().any(|word| line.contains(word)),
                "{}: {line}",
                file.display()
            );
        }
    }
}
