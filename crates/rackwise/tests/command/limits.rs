//! Input past a limit is refused, and a run that is cut short spoils nothing.

use crate::folder::Folder;

#[test]
fn a_few_bytes_cannot_ask_for_gigabytes() {
    let long = "x".repeat(200);
    for (command, text) in [
        ("topology f", format!("SwitchName=s Nodes={long}[1-2000]{long}[1-2000]")),
        (
            "topology f",
            format!(
                "<platform><cluster prefix='{long}{long}' radical='0-4000000' bw='1' lat='0'/></platform>"
            ),
        ),
        ("topology f", "SwitchName=s Nodes=n[1-99999999]".to_owned()),
        (
            "energy --load 1% --hosts f",
            format!("name,cores,speed,idle_w,first_w,max_w,count\n{long}{long},1,1,1,2,2,1000000"),
        ),
        ("topology torus:4096x4096", String::new()),
        ("job star:9999 --bandwidth 1 --size 1 --collective all-to-all", String::new()),
        ("flows star:9 --bandwidth 1 --load 1% --count 999999999", String::new()),
    ] {
        Folder::new().with("f", text).refuses(command, &["limit"]);
    }
}

#[test]
fn deep_nesting_is_refused() {
    for (command, text) in [
        ("topology f", format!("<graphml>{}", "<a>".repeat(99_999))),
        ("topology f", format!("graph [ {}", "a [ ".repeat(99_999))),
        ("run f", format!("[job]\nranks = {}", "[".repeat(99_999))),
    ] {
        Folder::new().with("f", text).refuses(command, &["f:"]);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error_that_keeps_the_earlier_results() {
    let folder = Folder::new();
    folder.run("topology star:4 --out out");
    let before =
        (folder.read("out/summary.csv"), std::fs::read_dir(folder.path("out")).unwrap().count());
    // A limit on the size of files fails a write as a full disk does.
    for script in [
        "trap '' XFSZ; ulimit -f 8; \"$0\" topology star:999 --out out",
        "\"$0\" topology star:4 > /dev/full",
    ] {
        let mut shell = assert_cmd::Command::new("sh");
        let end = shell
            .args(["-c", script, env!("CARGO_BIN_EXE_rackwise")])
            .current_dir(folder.path(""))
            .assert()
            .code(1);
        assert!(String::from_utf8_lossy(&end.get_output().stderr).contains("cannot write"));
    }
    assert_eq!(
        (folder.read("out/summary.csv"), std::fs::read_dir(folder.path("out")).unwrap().count()),
        before
    );
}

#[cfg(unix)]
#[test]
fn a_signal_waits_for_the_files_that_are_being_written() {
    use std::os::unix::process::ExitStatusExt;

    let folder = Folder::new();
    // Nobody reads the long table, so the process is still there however late the signal comes.
    let mut child = folder.spawn("topology torus:250x250 --table links --out out");
    while !folder.path("out").exists() {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::yield_now();
    }
    assert_cmd::Command::new("sh")
        .args(["-c", &format!("kill -INT {}", child.id())])
        .assert()
        .success();
    assert_eq!(child.wait().unwrap().signal(), Some(2));
    assert_eq!(folder.read("out/links.csv").lines().count(), 125_001);
    assert!(folder.read("out/.rackwise").contains("report.html"));
    assert!(
        std::fs::read_dir(folder.path("out")).unwrap().all(|file| !file
            .unwrap()
            .file_name()
            .to_string_lossy()
            .contains("partial"))
    );
}
