use std::collections::BTreeMap;
use std::fs;

use serde_json::{Value, json};

use crate::folder::{Folder, column};

const SWEEP: &str = "trials = 3
[job]
network = ['a/net.edges', 'b/net.edges', 'fat-tree:4']
routing = ['spread', 'ecmp']
collective = 'all-to-all'
bandwidth = '1GB/s'
size = { from = '1MB', to = '100MB', times = 10 }
";

fn sweep() -> Folder {
    Folder::new()
        .with("s.toml", SWEEP)
        .with("a/net.edges", "a b\nb c\nc d\nd a")
        .with("b/net.edges", "a b\nb c")
}

fn files(folder: &Folder, name: &str) -> BTreeMap<String, String> {
    let names = fs::read_dir(folder.path(name))
        .unwrap()
        .map(|file| file.unwrap().file_name().into_string().unwrap());
    names
        .filter(|file| !file.starts_with("shard-"))
        .map(|file| (file.clone(), folder.read(&format!("{name}/{file}"))))
        .collect()
}

fn rows(scenario: &str) -> Vec<Value> {
    Folder::new().with("s.toml", scenario).rows("run s.toml")
}

#[test]
fn ranges_include_both_ends_and_read_as_typed() {
    let values = |setting: &str, name| {
        let rows = rows(&format!("[job]\nnetwork = 'star:40'\nbandwidth = 1\nsize = 1\n{setting}"));
        json!(column(&rows, name))
    };
    assert_eq!(
        values("ranks = { from = 2, to = 33, times = 2 }", "ranks"),
        json!([2, 4, 8, 16, 32])
    );
    assert_eq!(values("ranks = { from = 2, to = 4, count = 9 }", "ranks"), json!([2, 3, 4]));
    assert_eq!(
        values("background = { from = 0, to = '30%', step = 0.1 }", "background_share"),
        json!([0, 0.1, 0.2, 0.3])
    );
    assert_eq!(
        values("compute = { from = '1ms', to = '2ms', count = 3 }", "compute_s"),
        json!([0.001, 0.0015, 0.002])
    );
    assert_eq!(values("rails = [false, true]", "rails"), json!([false, true]));
    assert_eq!(values("then = [[], ['halo,size=1']]", "then"), json!(["[]", "halo,size=1"]));
}

#[test]
fn a_list_that_the_study_takes_is_swept_only_on_request() {
    let delay = |background| {
        rows(&format!(
            "[delay]\npattern = 'many-to-one'\ncapacity = 9\nrate = 9\nmessages = 9\nbackground = {background}"
        ))
    };
    assert_eq!(
        ["[1, 2]", "{ each = [1, 2] }", "[[1, 2], [3, 4], [5]]"].map(|it| delay(it).len()),
        [1, 2, 3]
    );
}

#[test]
fn without_trials_points_differ_only_by_their_settings() {
    let job =
        "[job]\nnetwork = 'jellyfish:switches=10,degree=3,hosts=2'\nbandwidth = 1e9\nsize = 1e9";
    let folder = Folder::new()
        .with("s.toml", format!("{job}\nidle-power = 1\nbusy-power = [2, 3, 4, 5]"))
        .with("one.toml", job);
    let alone = &folder.rows("run one.toml")[0];
    assert!(folder.rows("run s.toml").iter().all(|row| row["time_s"] == alone["time_s"]));
}

#[test]
fn each_run_is_the_study_with_its_seed_and_the_summary_their_mean() {
    let folder = sweep();
    let (summary, runs) = (folder.rows("run s.toml"), folder.rows("run s.toml --table runs"));
    assert_eq!((summary.len(), runs.len()), (18, 54));
    assert_eq!([&summary[0]["network"], &summary[6]["network"]], ["a/net.edges", "b/net.edges"]);
    let time = |run: &Value| {
        let flags = format!(
            "--routing ecmp --collective all-to-all --bandwidth 1GB/s --size 100MB --seed {}",
            run["seed"]
        );
        assert_eq!(folder.rows(&format!("job fat-tree:4 {flags}"))[0]["time_s"], run["time_s"]);
        run["time_s"].as_f64().unwrap()
    };
    let times: Vec<f64> = runs[51..].iter().map(time).collect();
    let mean = times.iter().sum::<f64>() / 3.0;
    let error = (times.iter().map(|time| (time - mean).powi(2)).sum::<f64>() / 6.0).sqrt();
    assert!(error > 0.0 && (summary[17]["time_s"].as_f64().unwrap() - mean).abs() < 1e-12);
    // Student's t for two degrees of freedom.
    assert!((summary[17]["ci95_time_s"].as_f64().unwrap() / error - 4.302_653).abs() < 1e-5);
}

#[test]
fn shards_merge_into_the_bytes_of_one_run() {
    let single = "table = 'links'\n[topology]\nnetwork = 'a/net.edges'\nrouting = 'shortest'\nexport = 'dot'";
    let uneven = "table = 'trials'\n[topology]\nnetwork = ['torus:3x3', 'star:3']\ntrials = [1, 2]\nfailed = [['10%'], ['0%', '20%']]";
    let shares = "[flows]\nnetwork = 'star:3'\nbandwidth = 1e9\ncount = 9\nload = ['10%', '20%']";
    for (scenario, shards) in [(shares, 2), (SWEEP, 1), (SWEEP, 5), (single, 2), (uneven, 7)] {
        let folder = sweep().with("s.toml", scenario);
        let printed = folder.run("run s.toml --out whole --threads 1 --seed 5");
        (1..=shards).rev().for_each(|shard| {
            assert_eq!(
                folder.run(&format!("run s.toml --out parts --seed 5 --shard {shard}/{shards}")),
                ""
            )
        });
        assert_eq!(folder.run("run whole/scenario.toml --out again --threads 3"), printed);
        fs::remove_dir_all(folder.path("a")).unwrap();
        assert_eq!(folder.run("merge parts"), printed);
        assert_eq!(files(&folder, "parts"), files(&folder, "whole"));
        assert_eq!(files(&folder, "again"), files(&folder, "whole"));
    }
}

#[test]
fn merge_says_which_shards_to_run_again() {
    let folder = sweep();
    let run = |shard: u32, flags: &str| {
        folder.run(&format!("run s.toml --out out --shard {shard}/5 {flags}"))
    };
    folder.refuses("merge out", &["no shard"]);
    run(1, "");
    run(4, "");
    folder.refuses("merge out", &["shards 2-3,5 of 5 are missing", "run shards 2-3,5 again"]);
    [2, 3, 5].into_iter().for_each(|shard| _ = run(shard, ""));

    let (path, whole) =
        (folder.path("out/shard-2-of-5.jsonl"), folder.read("out/shard-2-of-5.jsonl"));
    for (text, cause) in [
        (&whole[..whole.len() - 1], "truncated"),
        (&whole[..whole.len() / 2], "truncated"),
        ("", "truncated"),
        (&whole.replacen("time_s", "tame_s", 1), "damaged"),
        (&folder.read("out/shard-3-of-5.jsonl"), "holds shard 3/5"),
    ] {
        fs::write(&path, text).unwrap();
        folder.refuses("merge out", &["shard-2-of-5.jsonl", cause, "--shard 2/5"]);
        run(2, "");
    }
    run(1, "--seed 2");
    folder.refuses("merge out", &["another scenario", "--shard 1/5"]);
    fs::write(folder.path("b/net.edges"), "a b\nb c\nc a").unwrap();
    run(1, "");
    folder.refuses("merge out", &["other input files", "--shard 1/5"]);
    assert!(!folder.path("out/summary.csv").exists());

    (2..=5).for_each(|shard| _ = run(shard, ""));
    folder.run("merge out");
    folder.run("run s.toml --out out --shard 1/2");
    folder.refuses("merge out", &["move shard-*-of-2.jsonl away"]);
    fs::write(&path, "my notes").unwrap();
    folder.refuses("run s.toml --out out --shard 2/5", &["would overwrite"]);
}

#[test]
fn a_shard_of_format_1_still_merges() {
    let folder = Folder::new().with("out/shard-1-of-1.jsonl", include_str!("shard-format-1.jsonl"));
    assert_eq!(json!(column(&folder.rows("merge out"), "time_s")), json!([1, 1.5]));
}

#[test]
fn a_killed_sweep_goes_on_from_where_it_was() {
    let scenario = "trials = 600\n[job]\nnetwork = 'fat-tree:8'\nbandwidth = 1\nsize = 1\ncollective = 'all-to-all'\nrouting = 'ecmp'";
    let folder = Folder::new().with("s.toml", scenario);
    let mut child = folder.spawn("run s.toml --out out --threads 1");
    let names = || {
        fs::read_dir(folder.path("out"))
            .into_iter()
            .flatten()
            .map(|file| file.unwrap().file_name().into_string().unwrap())
    };
    while !names().any(|name| name.starts_with(".rackwise-progress")) {
        assert!(child.try_wait().unwrap().is_none(), "the sweep kept no progress");
        std::thread::sleep(std::time::Duration::from_millis(2));
    }
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(names().all(|name| name.starts_with('.')));

    assert!(folder.notes("run s.toml --out out").contains("of 600 runs are left"));
    folder.run("run s.toml --out whole");
    assert_eq!(files(&folder, "out"), files(&folder, "whole"));
    folder.run("run s.toml --out out --shard 1/100");
    assert!(folder.notes("run s.toml --out out --shard 1/100").contains("done already"));
}

#[test]
fn a_fault_in_a_sweep_is_shown_on_its_line() {
    for (setting, parts) in [
        ("ranks = [2,\n'x']", &["s.toml:6:1"][..]),
        ("ranks = [2, 9]", &["s.toml:5", "at ranks = 9", "room for 4"]),
        ("ranks = []", &["no value"]),
        ("ranks = { from = 1, to = 4, stp = 1 }", &["did you mean `step`?"]),
        ("ranks = { from = 1, to = 4 }", &["one of `step`"]),
        ("ranks = { from = 4, to = 1, step = 1 }", &["backwards"]),
        ("ranks = { from = 1, to = 4, step = 0 }", &["nowhere"]),
        ("ranks = { from = 1.5, to = 4, step = 1 }", &["s.toml:5:18"]),
        ("routing = { from = 1, to = 4, step = 1 }", &["only numbers"]),
        ("compute = { from = 0, to = 1, step = '1ns' }", &["limit"]),
        (
            "compute = { from = 0, to = 1, count = 9999 }\nlatency = { from = 0, to = 1, count = 9999 }",
            &["s.toml:6", "limit"],
        ),
        ("rank = [1, 2]", &["did you mean `ranks`?"]),
        ("trials = 3", &["move it to the top"]),
    ] {
        Folder::new()
            .with(
                "s.toml",
                format!("[job]\nnetwork = 'star:4'\nbandwidth = 1\nsize = 1\n{setting}"),
            )
            .refuses("run s.toml", parts);
    }
}

#[test]
fn the_schema_has_exactly_the_keys_that_scenarios_take() {
    let schema: Value = serde_json::from_str(&Folder::new().run("schema")).unwrap();
    for study in rackwise::studies::AnyStudy::NAMES {
        let text = format!("[{study}]\nqqq = 1");
        let error = rackwise::Scenario::parse(&text, "s.toml".as_ref()).unwrap_err().to_string();
        let mut taken: Vec<&str> = error.split_once("one of ").unwrap().1.split(", ").collect();
        taken.sort_unstable();
        assert_eq!(
            schema["properties"][study]["properties"]
                .as_object()
                .unwrap()
                .keys()
                .collect::<Vec<_>>(),
            taken
        );
    }
}

#[cfg(unix)]
#[test]
fn the_script_hands_paths_to_sbatch_as_they_are() {
    use std::os::unix::fs::PermissionsExt;

    let out = "it's$(touch${IFS}oops)`id`";
    let folder =
        sweep().with("bin/sbatch", "#!/bin/sh\nprintf '%s\\n' \"$@\" >> calls\necho '7;cluster'");
    fs::set_permissions(folder.path("bin/sbatch"), fs::Permissions::from_mode(0o755)).unwrap();
    let script = folder.run(&format!("sbatch s.toml --shards 3 --out {out}"));
    let mut shell = assert_cmd::Command::new("sh");
    shell
        .args(["-c", &format!("PATH=bin:$PATH\n{script}")])
        .current_dir(folder.path(""))
        .assert()
        .success();
    let calls = folder.read("calls");
    assert!(
        ["--array=1-3\n", "--dependency=afterany:7\n", &format!("/{out}\n")]
            .iter()
            .all(|part| calls.contains(part)),
        "{calls}"
    );
    assert!(folder.path(out).is_dir() && !folder.path("oops").exists());
}
