use serde_json::{Value, json};

use crate::folder::{Folder, column};

const KITE: &str = "a b 100Gbit/s 2us\nb c\nc a\nc d\n";

#[test]
fn a_summary_comes_in_three_formats() {
    let folder = Folder::new().with("kite.edges", KITE);
    let run = |format| folder.run(&format!("topology kite.edges --format {format}"));
    assert_eq!(
        run("csv"),
        "hosts,switches,links,diameter,mean_distance,unreachable_pairs\n4,0,4,2,1.3333333333333333,0\n"
    );
    assert!(run("text").contains("mean_distance      1.333333\n"));
    assert_eq!(folder.rows("topology kite.edges")[0]["mean_distance"], json!(4.0 / 3.0));
}

#[test]
fn nodes_and_links_carry_their_loads_and_defaults() {
    let folder = Folder::new().with("kite.edges", KITE);
    let nodes = folder.rows("topology kite.edges --routing shortest --table nodes");
    assert_eq!(
        nodes[2],
        json!({"name": "c", "role": "host", "server": null, "degree": 3, "load": 4})
    );

    let links =
        folder.rows("topology kite.edges --routing shortest --table links --bandwidth 8Gbit/s");
    assert_eq!(column(&links, "load"), [2, 4, 4, 6]);
    assert_eq!(column(&links, "bandwidth_bytes_per_s"), [12.5e9, 1e9, 1e9, 1e9]);
    assert_eq!(column(&links, "latency_s")[..2], [&json!(2e-6), &Value::Null]);
}

#[test]
fn named_parts_are_removed_and_names_survive() {
    let folder = Folder::new().with("dead.txt", "4\n0--1\n");
    let nodes = folder.rows("topology torus:3x3 --without dead.txt --table nodes");
    assert_eq!(column(&nodes, "name"), ["0", "1", "2", "3", "5", "6", "7", "8"]);
    assert_eq!(column(&nodes, "degree")[..3], [3, 2, 4]);
}

#[test]
fn a_network_with_nothing_left_has_empty_figures() {
    let folder = Folder::new();
    for routing in ["shortest", "greedy", "greedy-no-return"] {
        let rows = folder.rows(&format!(
            "topology torus:4x4 --failed 100% --routing {routing} --cascade 2 --out {routing}"
        ));
        assert_eq!((&rows[0]["hosts"], &rows[0]["max_load"]), (&json!(0), &json!(0)));
        assert!(
            ["diameter", "mean_distance", "lost_share", "mean_hops"]
                .iter()
                .all(|name| rows[0][name].is_null())
        );
        assert!(!folder.read(&format!("{routing}/report.html")).contains("NaN"));
    }
}

#[test]
fn a_sweep_gives_the_mean_and_interval_of_its_trials() {
    let (folder, sweep) =
        (Folder::new(), "topology torus:12x12 --failed 0,20% --parts links --trials 4");
    let (summary, trials) = (folder.rows(sweep), folder.rows(&format!("{sweep} --table trials")));
    assert_eq!(column(&summary, "links"), [288, 230]);
    assert_eq!(column(&trials, "trial"), [1, 1, 2, 3, 4]);

    let values: Vec<f64> =
        trials[1..].iter().map(|row| row["mean_distance"].as_f64().unwrap()).collect();
    let mean = values.iter().sum::<f64>() / 4.0;
    let deviation = (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / 3.0).sqrt();
    assert!((summary[1]["mean_distance"].as_f64().unwrap() - mean).abs() < 1e-12);
    // Student's t for three degrees of freedom is 3.182446.
    assert!(
        (summary[1]["ci95_mean_distance"].as_f64().unwrap() / (deviation / 2.0) - 3.182446).abs()
            < 1e-5
    );
    assert!(summary[0]["ci95_mean_distance"].is_null());
}

#[test]
fn the_busiest_parts_hurt_most_and_overloads_cascade() {
    let folder = Folder::new().with("dead.txt", "0");
    // The middle of a line of 9 leaves two lines of 4.
    assert_eq!(
        folder.rows("topology mesh:9 --failed 11% --pick busiest")[0]["unreachable_pairs"],
        32
    );
    // A ring of 9 has loads of 12. Without a node, four of the 8 left carry 20 or more.
    let end =
        &folder.rows("topology torus:9 --without dead.txt --routing shortest --cascade 1.5")[0];
    assert_eq!((&end["overloaded_share"], &end["cascade_rounds"]), (&json!(0.5), &json!(1)));
}

#[test]
fn sampled_loads_are_marked() {
    let folder = Folder::new();
    assert_eq!(
        folder.rows("topology torus:20x20 --routing greedy --pairs 500 --out few")[0]["sampled_pairs"],
        500
    );
    assert!(folder.read("few/report.html").contains("a sample of"));
    assert!(
        folder.rows("topology torus:3x3 --routing greedy --pairs 500")[0]["sampled_pairs"]
            .is_null()
    );
}

#[test]
fn files_may_be_utf16() {
    let bytes: Vec<u8> =
        "\u{feff}é b\r\nb c\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let nodes = Folder::new().with("wide.txt", bytes).rows("topology wide.txt --table nodes");
    assert_eq!(column(&nodes, "name"), ["é", "b", "c"]);
}

#[test]
fn bad_input_is_refused_with_its_place_cause_and_remedy() {
    let folder = Folder::new()
        .with("bad.edges", "a b\nb c fast\n")
        .with("latin.edges", b"\xe9 b")
        .with("dead.txt", "h1\nh9\n");
    for (arguments, parts) in [
        ("bad.edges", &["bad.edges:2:5", "b c fast", "not a bandwidth", "100Gbit/s"][..]),
        ("latin.edges", &["latin.edges", "UTF-8"]),
        ("tours:4x4", &["neither a file nor a generator", "torus:16x16x16"]),
        (".", &["directory"]),
        ("ibt:30x30,bypass=8+32", &["multiple of 4", "use 28 or 32"]),
        ("torus:9999x9999", &["limit of 4194304 nodes"]),
        ("star:4 --without dead.txt", &["dead.txt:2", "`h9`"]),
        ("star:4 --routing greedy", &["coordinates", "use shortest"]),
        ("star:4 --failed 5", &["not a share", "5%"]),
        ("star:4 --failed 0,1,5%", &["a bare 1 is 100%"]),
        ("star:4 --hop-limit 9", &["no effect", "greedy-no-return"]),
        ("star:4 --failed 5% --trials 0", &["`trials`", "at least 1"]),
        ("star:4 --routing shortest --cascade NaN", &["positive factor"]),
        ("torus:4 --failed 5% --parts switches", &["has no switches"]),
        ("star:4 --table loads", &["no loads", "`routing`"]),
        ("star:4 --table node", &["no table `node`", "nodes"]),
    ] {
        folder.refuses(&format!("topology {arguments}"), parts);
    }
}

const TREE: &str =
    "SwitchName=a Nodes=n[1-3]\nSwitchName=b Nodes=n[4-5]\nSwitchName=top Switches=a,b\n";

#[test]
fn the_weak_spots_of_a_slurm_tree_start_with_its_fullest_leaf() {
    let rows =
        Folder::new().with("topology.conf", TREE).rows("topology topology.conf --table critical");
    assert_eq!((&rows[0]["element"], &rows[0]["hosts_cut_off"]), (&json!("a"), &json!(3)));
    let top = rows.iter().find(|row| row["element"] == "top").unwrap();
    assert_eq!(top["hosts_cut_off"], 2);
}

#[test]
fn oversubscription_halves_the_bisection() {
    let design = |ratio| {
        let network = format!("leaf-spine:leaves=8,hosts=8,oversubscription={ratio}");
        Folder::new().rows(&format!("topology {network} --table design")).remove(0)
    };
    let (full, half) = (design(1), design(2));
    assert_eq!(
        (&full["bisection_at_most_links"], &half["bisection_at_most_links"]),
        (&json!(32), &json!(16))
    );
    // A leaf's 8 hosts send 56 of each 63 bytes through its 4 uplinks.
    assert!((half["all_to_all_share"].as_f64().unwrap() - 4.0 / 8.0 * 63.0 / 56.0).abs() < 1e-12);
    assert_eq!(half["median_shortest_paths"], 4);
}

#[test]
fn an_exported_network_reads_back_with_the_same_figures() {
    let folder = Folder::new().with("tree.txt", TREE);
    for format in ["graphml", "slurm"] {
        let copy =
            Folder::new().with("copy", folder.run(&format!("topology tree.txt --export {format}")));
        assert_eq!(copy.run("topology copy"), folder.run("topology tree.txt"));
    }
}
