//! The transcripts and scenarios in the README and the docs are true.

use std::fs;
use std::path::Path;

use crate::folder::Folder;

/// The contents of every fenced block of a language.
fn blocks(language: &str) -> Vec<String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let pages = fs::read_dir(root.join("docs")).unwrap().map(|page| page.unwrap().path());
    let pages = pages
        .chain([root.join("README.md")])
        .filter(|page| page.extension().is_some_and(|end| end == "md"));
    let mut blocks = Vec::new();
    for text in pages.map(|page| fs::read_to_string(page).unwrap()) {
        let fenced = text.split("```").skip(1).step_by(2);
        blocks.extend(fenced.filter_map(|block| {
            Some(block.strip_prefix(language)?.strip_prefix('\n')?.to_owned())
        }));
    }
    assert!(!blocks.is_empty());
    blocks
}

#[test]
fn transcripts_show_what_the_command_prints() {
    for block in blocks("console") {
        let mut folder = Folder::new().with_docs();
        for step in format!("\n{block}").split("\n$ ").skip(1) {
            let (line, shown) = step.split_once('\n').unwrap_or((step, ""));
            if let Some(name) = line.strip_prefix("cat ") {
                folder = folder.with(name, shown);
            } else {
                assert_eq!(
                    folder.run(line.strip_prefix("rackwise ").unwrap()).trim_end(),
                    shown.trim_end(),
                    "{line}"
                );
            }
        }
    }
}

#[test]
fn scenarios_run() {
    for block in blocks("toml") {
        assert!(!Folder::new().with("s.toml", block).rows("run s.toml").is_empty());
    }
}
