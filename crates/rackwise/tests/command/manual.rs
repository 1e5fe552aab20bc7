//! The transcripts and scenarios in the README and the docs are true.

use std::fs;
use std::path::{Path, PathBuf};

use crate::folder::Folder;

fn pages() -> Vec<PathBuf> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let pages = fs::read_dir(root.join("docs")).unwrap().map(|page| page.unwrap().path());
    pages
        .chain([root.join("README.md")])
        .filter(|page| page.extension().is_some_and(|end| end == "md"))
        .collect()
}

/// The contents of every fenced block of a language.
fn blocks(language: &str) -> Vec<String> {
    let mut blocks = Vec::new();
    for text in pages().into_iter().map(|page| fs::read_to_string(page).unwrap()) {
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

#[test]
fn each_help_has_an_example_and_those_of_the_studies_run() {
    let help = Folder::new().run("--help");
    let commands = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .take_while(|line| !line.is_empty());
    let names: Vec<&str> = commands
        .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
        .filter(|name| !["", "help"].contains(name))
        .collect();
    assert!(names.contains(&"job") && names.contains(&"completions"));
    for name in names {
        let help = Folder::new().run(&format!("{name} --help"));
        let example = help
            .split_once("Example: rackwise ")
            .unwrap_or_else(|| panic!("{name} has no example"))
            .1;
        if rackwise::studies::AnyStudy::NAMES.contains(&name) {
            assert!(!Folder::new().run(example.split("\n\n").next().unwrap()).is_empty());
        }
    }
    assert!(Folder::new().run("completions bash").contains("--ranks-per-server"));
}

#[test]
fn links_between_pages_lead_somewhere() {
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        for link in text
            .split("](")
            .skip(1)
            .filter_map(|rest| rest.split(')').next())
            .filter(|it| !it.contains("://"))
        {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target =
                fs::read(if file.is_empty() { page.clone() } else { page.with_file_name(file) })
                    .expect(link);
            let headings = String::from_utf8_lossy(&target).to_lowercase().replace(' ', "-");
            assert!(
                anchor.is_empty() || headings.contains(&format!("#-{anchor}\n")),
                "{link} in {}",
                page.display()
            );
        }
    }
}
