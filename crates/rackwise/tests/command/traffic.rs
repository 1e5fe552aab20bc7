use serde_json::{Value, json};

use crate::folder::{Folder, column};

#[test]
fn a_delay_comes_corrected_as_printed_and_inverted() {
    let folder = Folder::new().with("xi.csv", "time,xi\n0,50%\n2s,1\n");
    let run = "delay one-to-many --bandwidth 100Mbit/s --message-size 10kB --rate 1000 --background 250,500,750 --messages 1000";
    let row = &folder.rows(&format!("{run} --max-delay 20%"))[0];
    for (name, expected) in [
        ("ideal_s", 3.0),
        ("delay_ratio", 0.2),
        ("delay_ratio_as_printed", 0.4),
        ("delay_ratio_simulated", 0.2),
        ("background_allowed", 500.0),
    ] {
        assert!((row[name].as_f64().unwrap() - expected).abs() < 1e-9, "{name}: {row}");
    }
    // At half the capacity the first node takes 2 s, and then xi is back at 1.
    assert_eq!(
        column(&folder.rows(&format!("{run} --xi-series xi.csv --table nodes")), "actual_s"),
        [2.0, 1.2, 1.4]
    );
    folder.refuses(&format!("{run} --xi 0"), &["xi is out of range"]);
    folder.refuses(&format!("{run} --delta 0.9 --delta-slope 1"), &["only one of"]);
}

fn diamond() -> Folder {
    Folder::new()
        .with("net.edges", "a b 30\nb d 30\na c 90\nc d 10\nx y 1\n")
        .with("f.csv", "src,dst,size,start\na,d,120,1\n")
}

#[test]
fn a_spread_flow_gets_the_bandwidth_of_all_its_paths() {
    let flow = &diamond()
        .rows("flows net.edges --flows f.csv --routing spread --table flows --latency 0.25")[0];
    assert_eq!((&flow["finish_s"], &flow["path"]), (&json!(4.5), &json!("a b d")));
}

#[test]
fn flows_go_round_a_failure_or_are_reported() {
    let folder = diamond()
        .with("changes.csv", "time,link,state\n0,c,down\n3,c,up\n3,a--b,down\n")
        .with("cut.csv", "src,dst,size\na,x,1\na,b,30\n");
    // 60 bytes go by b until 3, and the rest by c.
    let flow = &folder.rows("flows net.edges --flows f.csv --changes changes.csv --table flows")[0];
    assert_eq!(
        (&flow["finish_s"], &flow["path"], &flow["bottleneck"]),
        (&json!(9), &json!("a c d"), &json!("c--d"))
    );
    assert_eq!(
        column(
            &folder.rows("flows net.edges --flows f.csv --changes changes.csv --table links"),
            "forward_bytes"
        ),
        [60, 60, 60, 60, 0]
    );

    let flows = folder.rows("flows net.edges --flows cut.csv --table flows --out out");
    assert_eq!(column(&flows, "status"), ["no path", "done"]);
    assert_eq!(column(&flows, "finish_s"), [&Value::Null, &json!(1)]);
    assert!(folder.read("out/report.html").contains("1 never finish"));
}

#[test]
fn jobs_are_held_against_running_alone() {
    let run =
        "flows star:4 --bandwidth 1 --job all-reduce,size=4 --job all-reduce,size=4 --table jobs";
    let jobs = Folder::new().rows(run);
    assert_eq!(column(&jobs, "job"), ["all-reduce", "all-reduce#2"]);
    assert_eq!(column(&jobs, "slowdown"), [2, 2]);
}

#[test]
fn bad_traffic_is_refused() {
    let folder = diamond().with("bad.csv", "src,dst,size\nh0,h1,1\nh0,switch,1\n");
    folder
        .refuses("flows star:2 --bandwidth 1 --flows bad.csv", &["bad.csv:3", "no host `switch`"]);
    folder.refuses("flows star:2 --job halo,size=1", &["has no bandwidth"]);
    folder.refuses("flows net.edges", &["some work"]);
    folder.refuses("flows net.edges --flows f.csv --routing greedy", &["coordinates"]);
    folder.refuses("flows net.edges --job all-reduce,size=1,ranks=9", &["in the job", "1 to 6"]);
}
