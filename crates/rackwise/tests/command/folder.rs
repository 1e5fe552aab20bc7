//! A scratch folder to run the command in.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};

use assert_cmd::Command;
use serde_json::Value;
use tempfile::TempDir;

pub(crate) struct Folder(TempDir);

impl Folder {
    pub(crate) fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub(crate) fn with(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
        self
    }

    /// Adds the fabric that the docs use.
    pub(crate) fn with_docs(self) -> Self {
        let pod =
            fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/pod.ibnetdiscover"))
                .unwrap();
        self.with("pod.ibnetdiscover", &pod).with("docs/pod.ibnetdiscover", pod)
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_rackwise"));
        command.current_dir(self.0.path()).args(line.split_whitespace());
        command
    }

    pub(crate) fn spawn(&self, line: &str) -> Child {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_rackwise"));
        command
            .current_dir(self.0.path())
            .args(line.split_whitespace())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap()
    }

    /// What a command that succeeds says beside its results.
    #[track_caller]
    pub(crate) fn notes(&self, line: &str) -> String {
        String::from_utf8(self.command(line).assert().success().get_output().stderr.clone())
            .unwrap()
    }

    /// What a command that succeeds prints.
    #[track_caller]
    pub(crate) fn run(&self, line: &str) -> String {
        String::from_utf8(self.command(line).assert().success().get_output().stdout.clone())
            .unwrap()
    }

    #[track_caller]
    pub(crate) fn rows(&self, line: &str) -> Vec<Value> {
        serde_json::from_str(&self.run(&format!("{line} --format json"))).unwrap()
    }

    /// Checks that bad input gives exit code 2, no results, and a message with all these `parts`.
    #[track_caller]
    pub(crate) fn refuses(&self, line: &str, parts: &[&str]) {
        let output = self.command(line).assert().code(2).stdout("").get_output().stderr.clone();
        let message = String::from_utf8(output).unwrap();
        for part in parts {
            assert!(message.contains(part), "`{line}` should say {part:?}:\n{message}");
        }
    }
}

pub(crate) fn column<'a>(rows: &'a [Value], name: &str) -> Vec<&'a Value> {
    rows.iter().map(|row| &row[name]).collect()
}
