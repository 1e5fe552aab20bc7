use serde_json::json;

use crate::folder::{Folder, column};

#[test]
fn the_worst_case_gives_the_papers_forwards() {
    let rows =
        Folder::new().rows("election --nodes 1,2,5,9,33 --protocol forwarding --adversary worst");
    assert_eq!(column(&rows, "forwards"), [0, 0, 9, 74, 4776]);
    assert_eq!(column(&rows, "violations"), [0; 5]);
}

#[test]
fn a_counterexample_is_drawn_saved_and_replayed() {
    let folder = Folder::new();
    let found = &folder
        .rows("election --ids 30,10,20 --protocol no-forwarding --adversary exhaustive --out out")
        [0];
    assert_eq!(
        (&found["violations"], &found["result"]),
        (&json!(1), &json!("violated (shortest run)"))
    );
    assert!(folder.read("out/report.html").contains("Hello(30) lost"));

    let again = "election --ids 30,10,20 --protocol no-forwarding --replay out/trace.csv";
    assert_eq!(folder.rows(again)[0]["violation"], "deadlock with no leader");
    assert_eq!(
        folder.run(&format!("{again} --table trace --format csv")),
        folder.read("out/trace.csv")
    );
    folder
        .refuses("election --nodes 3 --protocol ballot --replay out/trace.csv", &["not in flight"]);
}

#[test]
fn an_unfinished_check_is_no_pass() {
    let row = &Folder::new().rows(
        "election --nodes 4 --protocol ballot --adversary exhaustive --state-limit 100 --out out",
    )[0];
    assert!(row["result"] == "unfinished" && row["violations"].is_null());
}

#[test]
fn the_tables_describe_one_run() {
    let (folder, run) = (Folder::new(), "election --nodes 7 --protocol ballot-max --trials 20");
    let table = |name| folder.rows(&format!("{run} --table {name}"));
    let sends = table("trace").iter().filter(|row| row["event"] == "send").count();
    assert_eq!(table("summary")[0]["messages_max"], sends);
    assert_eq!(
        table("kinds").iter().map(|row| row["messages"].as_u64().unwrap()).sum::<u64>(),
        sends as u64
    );
    assert_eq!(table("tree").iter().filter(|row| row["parent"].is_null()).count(), 1);
    assert_eq!(column(&table("theory"), "value")[..4], [42, 31, 15, 21]);

    let growth = &folder
        .rows("election --nodes 100,200,400 --protocol flooding --adversary worst --table growth")
        [0];
    assert!((growth["messages_exponent"].as_f64().unwrap() - 2.0).abs() < 0.01);
}

#[test]
fn too_many_faults_are_refused_unless_asked_for() {
    let (folder, run) =
        (Folder::new(), "election --nodes 4 --protocol ballot --adversary exhaustive --faults 2");
    folder.refuses(run, &["cut the network", "at most 1", "beyond-model"]);
    assert_eq!(folder.rows(&format!("{run} --beyond-model"))[0]["violations"], 1);
    for (arguments, cause) in [
        ("--ids 1,2,1", "the id 1"),
        ("--nodes 0", "1 to 4096"),
        ("--nodes 3,1000000", "1 to 4096"),
        ("--nodes 3 --ids 1,2", "as many nodes"),
        ("--nodes 40 --adversary exhaustive", "too many runs"),
        ("--nodes 3 --trials 0", "`trials`"),
    ] {
        folder.refuses(&format!("election --protocol ballot {arguments}"), &[cause]);
    }
}
