use serde_json::Value;

use crate::folder::{Folder, column};

const POD: &str = "job pod.ibnetdiscover --size 1GB";

fn pod() -> Folder {
    Folder::new().with_docs()
}

fn number(row: &Value, name: &str) -> f64 {
    row[name].as_f64().unwrap_or_else(|| panic!("no {name} in {row}"))
}

#[track_caller]
fn assert_close(found: f64, expected: f64) {
    assert!((found - expected).abs() <= 1e-9 * expected.abs(), "{found}, not {expected}");
}

#[test]
fn a_ring_takes_what_the_textbook_says() {
    let flags = "--bandwidth 1GB/s --latency 1ms --collective all-reduce --algorithm ring --ranks 8 --size 8GB";
    let row = &Folder::new().rows(&format!(
        "job star:9 {flags} --compute 2s --rounds 1000000 --busy-power 3W --idle-power 1W"
    ))[0];
    // 14 steps, each of an eighth of the buffer over two links.
    assert_close(number(row, "communication_s"), 1e6 * 14.0 * 1.002);
    assert_close(number(row, "time_s"), 1e6 * (2.0 + 14.0 * 1.002));
    assert_close(number(row, "energy_j"), 8e6 * (3.0 * 2.0 + 14.0 * 1.002));
    assert_eq!(row["slowdown"], 1);
}

#[test]
fn an_oversubscribed_uplink_is_the_bottleneck() {
    let job = "job leaf-spine:leaves=2,hosts=4,oversubscription=4 --bandwidth 1GB/s --collective all-to-all --size 8GB";
    let row = &Folder::new().rows(job)[0];
    // 16 transfers of 1 GB cross one uplink, where an adapter has 7.
    assert_close(number(row, "time_s"), 16.0);
    assert_close(number(row, "slowdown"), 16.0 / 7.0);
    assert!(row["bottleneck"].as_str().unwrap().contains("spine"));
    let row = &Folder::new().rows("job star:4 --bandwidth 1GB/s --size 1GB --background 50%")[0];
    assert_close(number(row, "slowdown"), 1.5);
}

#[test]
fn each_failure_equals_a_run_without_that_part() {
    let ring = "a b 1GB/s 1ms\nb c 2GB/s\nc d 1GB/s\nd a 1GB/s 5ms\na c 1GB/s\nd e 1GB/s\n";
    let tree = "job leaf-spine:leaves=3,hosts=2,oversubscription=1 --bandwidth 1GB/s --size 1GB";
    for job in [
        format!("{tree} --ranks 5 --latency 1us"),
        format!("{tree} --collective all-to-all --routing ecmp --seed 3"),
        format!("{tree} --algorithm tree --routing destination --placement scattered --ranks 4"),
        format!("{tree} --ranks 3 --beside all-to-all,size=1GB,compute=1s --background 30%"),
        "job ring.edges --size 1MB --collective all-to-all --ranks 4 --compute 1ms".to_owned(),
        "job mesh:3x3 --bandwidth 1GB/s --graph stencil:2x2,diagonals --latency 1ms --size 1GB --routing greedy --placement placed".to_owned(),
    ] {
        let folder = Folder::new().with("ring.edges", ring);
        let ranking = folder.rows(&format!("{job} --table failures"));
        let times: Vec<f64> = ranking.iter().map(|row| row["time_s"].as_f64().unwrap_or(f64::INFINITY)).collect();
        assert!(times.is_sorted_by(|a, b| a >= b) && times[0] > times[times.len() - 1], "{job}");
        for row in ranking {
            std::fs::write(folder.path("dead"), row["element"].as_str().unwrap()).unwrap();
            let alone = &folder.rows(&format!("{job} --without dead"))[0];
            assert_eq!(alone["time_s"].is_null(), row["fatal"], "{job} {row}");
            assert_close(row["time_s"].as_f64().unwrap_or(0.0), alone["time_s"].as_f64().unwrap_or(0.0));
        }
    }
}

#[test]
fn ranks_fill_the_usual_servers_by_name_and_stay_there_when_parts_fail() {
    let folder = pod().with("dead", "gpu01/mlx5_1");
    let rows = folder.rows(&format!("{POD} --ranks 33 --without dead --table ranks"));
    let hosts = column(&rows, "host");
    assert_eq!(
        [hosts[0], hosts[1], hosts[2], hosts[32]],
        ["gpu01/mlx5_0", "gpu01/mlx5_1", "gpu02/mlx5_0", "admin/mlx5_0"]
    );
    assert!(folder.rows(&format!("{POD} --without dead"))[0]["time_s"].is_null());
    assert_eq!(folder.rows(POD)[0]["ranks"], 32);
    let rows = folder.rows(&format!("{POD} --hosts gpu[03-04] --ranks-per-server 4 --table ranks"));
    assert_eq!(
        column(&rows, "host")[..5],
        ["gpu03/mlx5_0", "gpu03/mlx5_0", "gpu03/mlx5_1", "gpu03/mlx5_1", "gpu04/mlx5_0"]
    );
    let rows = Folder::new().rows("job star:12 --bandwidth 1 --size 1 --table ranks");
    assert_eq!(rows[2]["host"], "h2");
}

#[test]
fn a_job_inside_one_server_needs_no_fabric() {
    let job = format!("{POD} --ranks 2 --server-bandwidth 10GB/s");
    assert_close(number(&pod().rows(&job)[0], "time_s"), 0.1);
    assert!(
        pod().rows(&format!("{job} --table failures")).iter().all(|row| row["extra_share"] == 0)
    );
}

#[test]
fn the_recommended_hostfile_gives_the_promised_time() {
    let folder = pod();
    let placements = folder.rows(&format!("{POD} --rails --table placements --out out"));
    assert!(number(&placements[0], "saved_share") > 0.4);
    assert!(
        folder.read("out/hostfile").lines().all(|line| line.len() == 5 && line.starts_with("gpu"))
    );
    assert_eq!(
        folder.rows(&format!("{POD} --rails --hostfile out/hostfile"))[0]["time_s"],
        placements[0]["time_s"]
    );
    assert!(folder.read("out/failures.csv").starts_with("element,kind,fatal,time_s"));
}

#[test]
fn another_job_stays_put_when_the_hostfile_is_run() {
    for job in [
        "torus:4x4 --ranks 8 --algorithm halving-doubling --beside all-to-all,size=1MB,ranks=4",
        "leaf-spine:leaves=4,hosts=4,oversubscription=4 --ranks 6 --collective halo --beside all-to-all,size=1MB,ranks=8",
        "torus:6x6 --ranks 8 --algorithm halving-doubling --beside halo,size=9MB,ranks=4,stride=3",
    ] {
        let (folder, job) = (Folder::new(), format!("job {job} --bandwidth 1GB/s --size 1MB"));
        let best = &folder.rows(&format!("{job} --table placements --out out"))[0];
        assert!(number(best, "saved_share") > 0.0, "{job}");
        let again = format!("{job} --hostfile out/hostfile");
        assert_eq!(folder.rows(&again)[0]["time_s"], best["time_s"], "{job}");
        assert_eq!(folder.notes(&again), folder.notes(&job));
    }
    let moved = format!("{POD} --hosts gpu[03-04] --beside halo,size=1MB,ranks=4");
    assert!(pod().notes(&moved).contains("runs on gpu05, gpu06."));
}

#[test]
fn what_could_mislead_is_noted() {
    let folder = pod().with("once", "gpu01\ngpu02").with("g.txt", "src dst bytes\n0 1 5\n1 2 1\n");
    for (flags, note) in [
        ("--bandwidth 1GB/s", "`bandwidth` has no effect"),
        ("--ranks-per-server 1 --server-bandwidth 1GB/s", "no two ranks"),
        ("--hostfile once", "one rank a name"),
        ("--hosts gpu[01-04]/mlx5_1 --out out", "name only servers"),
        ("--graph g.txt", "largest transfer 5 GB"),
        ("--link-failure-rate 1000 --rounds 1000000", "are rough"),
    ] {
        assert!(folder.notes(&format!("{POD} {flags}")).contains(note), "{flags}");
    }
    assert_eq!(
        folder.notes(&format!("{POD} --latency 1us --hosts gpu[01-04] --out out")).lines().count(),
        1
    );
    folder
        .with("g.txt", "0 1 5\n1 2 1\n")
        .refuses(&format!("{POD} --graph g.txt"), &["METIS", "header"]);
}

#[test]
fn hostfiles_of_all_launchers_give_their_ranks() {
    for text in [
        "gpu02\ngpu02\ngpu05\n",
        "# mine\ngpu02 slots=2 max_slots=8\r\n\r\ngpu05 slots=1 # last",
        "gpu02*2\ngpu05*1",
        "gpu02:2\ngpu05:1",
        "gpu02,gpu02,gpu05",
    ] {
        let rows = pod().with("h", text).rows(&format!("{POD} --hostfile h --table ranks"));
        assert_eq!(
            column(&rows, "host"),
            ["gpu02/mlx5_0", "gpu02/mlx5_1", "gpu05/mlx5_0"],
            "{text}"
        );
    }
    pod().with("h", "gpu02\ngpu5").refuses(&format!("{POD} --hostfile h"), &["h:2", "closest"]);
    pod().with("h", "gpu02 gpu03").refuses(&format!("{POD} --hostfile h"), &["its own line"]);
}

#[test]
fn no_placement_gives_a_server_more_ranks_than_its_hostfile() {
    for (text, flags) in [
        ("gpu01 slots=1\ngpu02 cpu=1", ""),
        ("gpu01*1,gpu02*1", ""),
        ("\"gpu01\";\n;\ngpu02;", "--ranks 2"),
    ] {
        for placement in ["in-order", "placed", "reordered", "scattered"] {
            let rows = pod()
                .with("h", text)
                .rows(&format!("{POD} --hostfile h {flags} --placement {placement}"));
            assert_eq!([&rows[0]["ranks"], &rows[0]["servers"]], [2, 2], "{text} {placement}");
        }
    }
}

#[test]
fn a_graph_keeps_the_direction_of_its_traffic() {
    let folder = Folder::new().with("g.csv", "src,dst,bytes\n0,1,3GB\n1,0,1GB\n2,1,1GB\n");
    assert_close(
        number(&folder.rows("job star:3 --bandwidth 1GB/s --graph g.csv")[0], "time_s"),
        4.0,
    );
    folder.refuses("job star:4 --bandwidth 1GB/s --graph stencil:2x2", &["`size`"]);
}

#[test]
fn rates_of_failure_give_the_chances_of_a_poisson_process() {
    // One leaf sends to another for a year. Losing a leaf is fatal, and losing a spine doubles the time.
    let job = "job leaf-spine:leaves=2,hosts=2,oversubscription=1 --bandwidth 1 --collective pipeline --spacing 2 --size 31557600";
    let row = &Folder::new().rows(&format!("{job} --switch-failure-rate 10%"))[0];
    assert_close(number(row, "cut_off_share"), 1.0 - (-0.2f64).exp());
    // Each spine is down for 1 - (1 - e^-r) / r of the year on average.
    assert_close(
        number(row, "expected_slowdown"),
        1.0 + 2.0 * (1.0 - (1.0 - (-0.1f64).exp()) / 0.1),
    );
}

#[test]
fn each_seed_of_the_spread_can_be_run_alone() {
    let job = "job fat-tree:4 --bandwidth 1GB/s --size 1GB --collective all-to-all --routing ecmp";
    let (folder, seeds) =
        (Folder::new(), Folder::new().rows(&format!("{job} --seeds 6 --table seeds")));
    assert!(seeds.iter().any(|row| row["time_s"] != seeds[0]["time_s"]));
    assert_eq!(folder.rows(&format!("{job} --seed 4"))[0]["time_s"], seeds[3]["time_s"]);
}

#[test]
fn a_hosts_file_gives_each_server_its_draw() {
    let hosts = "name,cores,speed,idle_w,first_w,max_w\ngpu01,2,1,10,50,90\ngpu02,4,1,20,30,60\n";
    let (folder, job) = (pod().with("p.csv", hosts), format!("{POD} --compute 1s --power p.csv"));
    let row = &folder.rows(&format!("{job} --ranks 4"))[0];
    assert_close(number(row, "energy_j"), 90.0 + 40.0 + 30.0 * number(row, "communication_s"));
    folder.refuses(&job, &["no row is named `gpu03`"]);
}

#[test]
fn a_job_that_cannot_be_is_refused_with_its_cause() {
    for (flags, cause) in [
        ("--ranks 34", "room for 33"),
        ("--ranks 0", "`ranks`"),
        ("--group 5", "groups of 5"),
        ("--rails --ranks 33", "equal servers"),
        ("--rails --collective all-to-all", "follow rails"),
        ("--seeds 3", "ecmp"),
        ("--hosts gpu[15-17]", "`gpu17`"),
        ("--then all-reduce,size=1GB,grup=2", "no `grup`"),
        ("--ranks 33 --beside all-reduce,size=1GB", "no server is left"),
        ("--ranks 2 --beside halo,size=1GB,first=99", "`first`"),
        ("--busy-power 1kW", "idle-power"),
    ] {
        pod().refuses(&format!("{POD} {flags}"), &[cause]);
    }
}
