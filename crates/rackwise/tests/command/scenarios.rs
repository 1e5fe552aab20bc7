use crate::folder::Folder;

#[test]
fn every_example_runs_and_has_a_plot() {
    let folder = Folder::new();
    let list = folder.run("example");
    assert!(list.lines().any(|line| line.starts_with("sweep ")));
    for name in list.lines().filter_map(|line| line.split(' ').next()) {
        let folder = Folder::new().with("example.toml", folder.run(&format!("example {name}")));
        assert!(!folder.rows("run example.toml --out out").is_empty());
        assert!(folder.read("out/report.html").contains("<svg viewBox"), "{name}");
    }
    folder.refuses("example sweeps", &["no example `sweeps`", "sweep"]);
}

#[test]
fn a_saved_scenario_repeats_the_run_byte_for_byte_on_any_thread_count() {
    let folder = Folder::new().with("in/ring.edges", "a b\nb c\nc d\nd e\ne a\n");
    let flags = "--routing shortest --failed 0,0.1234567,40% --trials 3 --latency 1.2345678us --cascade 1.5 --table trials";
    let printed = folder.run(&format!("topology in/ring.edges small-world:20x20 {flags} --seed 18446744073709551615 --threads 1 --out first"));
    assert_eq!(folder.run("run first/scenario.toml --threads 3 --out deep/second"), printed);
    for file in std::fs::read_dir(folder.path("first")).unwrap() {
        let name = file.unwrap().file_name().into_string().unwrap();
        assert_eq!(
            folder.read(&format!("first/{name}")),
            folder.read(&format!("deep/second/{name}")),
            "{name}"
        );
    }
    assert_ne!(folder.run("run first/scenario.toml --seed 2"), printed);
}

#[test]
fn paths_are_relative_to_the_scenario() {
    let scenario = "[topology]\nnetwork = 'line.edges'\nwithout = '../dead.txt'\nfailed = 0\n";
    let folder = Folder::new()
        .with("a/s.toml", scenario)
        .with("a/line.edges", "x y\ny z")
        .with("dead.txt", "z");
    assert_eq!(folder.rows("run a/s.toml")[0]["hosts"], 2);
}

#[test]
fn a_fault_in_a_scenario_is_shown_on_its_line() {
    for (text, parts) in [
        (
            "[topology]\nnetwork = 'star:4'\nhop_limit = 3",
            &["s.toml:3:1", "did you mean `hop-limit`?"][..],
        ),
        (
            "[topology]\nnetwork = 'star:4'\nrouting = 'Shortest'",
            &["s.toml:3:11", "did you mean `shortest`?"],
        ),
        ("[topology]\nnetwork = 'star:4'\nrouting = 'greedy'", &["s.toml:3:11", "coordinates"]),
        ("[topology]\nnetwork = 'fat-tree:5'", &["s.toml:2:11", "use 4 or 6"]),
        ("[topology]\nnetwork = 'gone.edges'", &["s.toml:2:11", "gone.edges"]),
        ("[topology]\nnetwork = 'star:4'\nfailed = [\n'1%',\n150]", &["s.toml:5:1", "not a share"]),
        ("[topology]\nnetwork = 'star:4'\nfailed = '0,5%'", &["s.toml:3", "list or decimals"]),
        ("[topology]\nseed = 2", &["s.toml:2", "move it to the top"]),
        ("[topology]\nnetwork = star", &["s.toml:2"]),
        ("[topology]\n", &["s.toml:1", "`network` is missing"]),
        ("[topologie]\n", &["s.toml:1", "did you mean `topology`?"]),
        ("seed = 3\n", &["exactly one study"]),
        ("version = 2\nfuture = true", &["s.toml:1:11", "newer rackwise"]),
    ] {
        Folder::new().with("s.toml", text).refuses("run s.toml", parts);
    }
}
