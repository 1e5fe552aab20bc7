use std::io::Read;
use std::process::{Command, Stdio};

use crate::folder::Folder;

#[test]
fn a_folder_gets_the_report_the_tables_and_the_scenario() {
    let folder = Folder::new();
    for _ in 0..2 {
        let printed = folder.run("topology fat-tree:4 --routing shortest --format csv --out out");
        assert_eq!(folder.read("out/summary.csv"), printed);
    }
    let mut names: Vec<_> = std::fs::read_dir(folder.path("out"))
        .unwrap()
        .map(|file| file.unwrap().file_name())
        .collect();
    names.sort();
    assert_eq!(
        names,
        [
            ".rackwise",
            "critical.csv",
            "design.csv",
            "distances.csv",
            "links.csv",
            "loads.csv",
            "nodes.csv",
            "report.html",
            "scenario.toml",
            "summary.csv"
        ]
    );

    folder.run("topology fat-tree:4 --out out");
    assert!(!folder.path("out/loads.csv").exists());

    let report = folder.read("out/report.html");
    assert!(report.contains("Every host can reach every other."));
    assert!(
        ["http:", "https:", "<script", " src="].iter().all(|outside| !report.contains(outside))
    );
}

#[test]
fn no_file_of_the_users_is_overwritten() {
    let folder = Folder::new().with("mine/summary.csv", "precious");
    folder.refuses("topology star:4 --out mine", &["summary.csv", "did not write"]);
    assert_eq!(folder.read("mine/summary.csv"), "precious");
    assert!(!folder.path("mine/report.html").exists());
    folder.refuses("topology star:4 --out mine/summary.csv", &["not a folder"]);

    folder.run("topology torus:4 --out out");
    folder.refuses("topology out/links.csv --out out", &["links.csv", "this input"]);
    let edited = folder.read("out/scenario.toml").replace("torus:4", "torus:5") + "# my note\n";
    let folder = folder.with("out/scenario.toml", &edited);
    folder.refuses("topology torus:4 --out out", &["scenario.toml", "changed since"]);
    assert_eq!(folder.rows("run out/scenario.toml --out out")[0]["hosts"], 5);
    assert_eq!(folder.read("out/scenario.toml"), edited);
}

#[test]
fn names_stay_text() {
    let folder = Folder::new().with("<i>.edges", "<b> =1+1\n=1+1 -5\n");
    folder.run("topology <i>.edges --routing shortest --out out");
    let report = folder.read("out/report.html");
    assert!(report.contains("&lt;b&gt;") && !report.contains("<b>") && !report.contains("<i>"));
    assert!(!report.contains(folder.path("").to_str().unwrap()));
    assert_eq!(
        folder.read("out/nodes.csv"),
        "name,role,server,degree,load\n<b>,host,,1,0\n'=1+1,host,,2,2\n-5,host,,1,0\n"
    );
    assert_eq!(folder.rows("topology <i>.edges --table nodes")[1]["name"], "=1+1");
}

#[test]
fn a_closed_pipe_ends_quietly() {
    for format in ["text", "csv", "json"] {
        let mut child = Command::new(env!("CARGO_BIN_EXE_rackwise"))
            .args(["topology", "torus:200x200", "--table", "links", "--format", format])
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
        let end = child.wait_with_output().unwrap();
        assert!(end.status.success() && end.stderr.is_empty(), "{format}: {end:?}");
    }
}
