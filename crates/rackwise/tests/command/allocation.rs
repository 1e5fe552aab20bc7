use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;

use crate::folder::{Folder, column};

const SWF: &str = "; MaxProcs: 4
3 2 -1 8 1 -1 -1 1 8 -1 1 1 1 -1 -1 -1 -1 -1
1 0 -1 10 3 -1 -1 3 10 -1 1 1 1 -1 -1 -1 -1 -1
9 0 -1 10 5 -1 -1 5 10 -1 1 1 1 -1 -1 -1 -1 -1
2 1 -1 5 4 -1 -1 4 5 -1 1 2 1 -1 -1 -1 -1 -1
";

#[test]
fn a_gzipped_trace_is_replayed_in_its_own_order() {
    let mut packer = GzEncoder::new(Vec::new(), Compression::fast());
    packer.write_all(SWF.as_bytes()).unwrap();
    let packed = packer.finish().unwrap();
    let folder =
        Folder::new().with("t.swf.gz", &packed).with("cut.swf.gz", &packed[..packed.len() - 12]);
    let jobs = folder.rows("allocate --policy easy --trace t.swf.gz --table jobs --out out");
    assert_eq!(column(&jobs, "id"), ["3", "1", "2"]);
    assert_eq!(column(&jobs, "start_s"), [2, 0, 10]);
    assert!(
        folder.read("out/report.html").contains("Skipped 1 row of jobs that need more processors")
    );
    assert_eq!(
        folder.rows("allocate --policy fcfs --trace t.swf.gz --processors 20")[0]["mean_wait_s"],
        0
    );
    folder.refuses("allocate --trace cut.swf.gz", &["damaged"]);
}

#[test]
fn supervisors_are_replaced_by_a_real_election() {
    let row = &Folder::new().rows(
        "allocate --policy hierarchical --hosts 64 --jobs 1000 --failures 3 --successor peer",
    )[0];
    assert!((3 * 7..3 * 3 * 7 * 7).contains(&row["election_messages"].as_u64().unwrap()), "{row}");
}

#[test]
fn settings_that_cannot_work_are_refused() {
    let folder = Folder::new();
    folder.refuses("allocate --policy random --probes 2", &["`probes` has no effect"]);
    folder.refuses("allocate --load 90", &["90% or 0.9"]);
    folder.refuses("allocate --policy easy --hosts 4 --width 5", &["fits no pool"]);
    folder.refuses("allocate --policy optimal", &["too large for the exact search"]);
    folder.refuses("allocate --local round-robin --quantum 1ns", &["20 billion"]);
    folder.refuses("partition stencil:4x4", &["`parts` is missing"]);
    folder.refuses("place stencil:4x4 --on star:3 --slots 5", &["room for 15"]);
}

#[test]
fn a_placement_keeps_to_the_given_hosts_and_comes_with_files_for_launchers() {
    let folder = Folder::new()
        .with("net.edges", "a b\nb c\nc d\nd a\n")
        .with("hosts", "a slots=2\nc\nd\n")
        .with("dead", "c--d\n")
        .with("g.csv", "src,dst,bytes\n0,2,9\n1,3,9\n0,1,1\n");
    let rows = folder.rows("place g.csv --on net.edges --hosts hosts --without dead --slots 2 --table assignment --out out");
    let hosts: Vec<&str> =
        column(&rows, "host").into_iter().map(|host| host.as_str().unwrap()).collect();
    assert!(hosts == ["a", "d", "a", "d"] || hosts == ["d", "a", "d", "a"], "{hosts:?}");
    assert_eq!(folder.read("out/hostfile"), hosts.join("\n") + "\n");
    assert_eq!(
        folder.read("out/rankfile").lines().nth(2),
        Some(&*format!("rank 2={} slot=1", hosts[0]))
    );

    let parts = folder.rows("partition g.csv --capacities 1,1 --table assignment --out parts");
    assert_eq!(
        folder.read("parts/partition.txt"),
        parts.iter().map(|row| format!("{}\n", row["part"])).collect::<String>()
    );
}

#[test]
fn a_rankfile_keeps_the_ranks_that_the_names_give() {
    let pairs =
        |[a, b, c, d]: [&str; 4]| format!("src,dst,bytes\n{a},{c},900\n{b},{d},700\n{a},{b},5\n");
    let shuffled = ",2,0,1,3\n0,900,0,5,0\n2,0,0,0,0\n1,0,0,0,700\n3,0,0,0,0\n".to_owned();
    for text in
        [pairs(["rank0", "rank1", "rank2", "rank3"]), pairs(["0.0", "1.0", "2.0", "3.0"]), shuffled]
    {
        let folder = Folder::new().with("a.csv", &text);
        assert_eq!(folder.rows("place a.csv --on star:2 --out o")[0]["hop_bytes"], 10, "{text}");
        let hostfile = folder.read("o/hostfile");
        let hosts: Vec<&str> = hostfile.lines().collect();
        assert!(hosts[0] == hosts[2] && hosts[1] == hosts[3] && hosts[0] != hosts[1], "{text}");
    }
    let folder = Folder::new().with("a.csv", pairs(["0", "1", "4", "5"]));
    folder.run("place a.csv --on star:2 --out o");
    assert!(!folder.path("o/rankfile").exists());
}

#[test]
fn an_empty_diagonal_is_no_row_of_names() {
    let folder = Folder::new().with("a.csv", ",5,900,0\n5,,0,700\n900,0,,0\n0,700,0,\n");
    assert_eq!(folder.rows("partition a.csv --parts 2")[0]["cut"], 10);
    let folder = folder.with("b.csv", ",1,2,3\n0,0,5,9\n1,5,0,0\n2,9,0,0\n");
    folder.refuses("partition b.csv --parts 2", &["the row `0` has no column"]);
}

#[test]
fn a_backfill_may_end_exactly_at_the_reservation() {
    let jobs = "arrival_s,work,processors\n0,0.3,3\n0.1,5,4\n0.1,0.2,1\nTotal,5.5,8\n";
    let rows = Folder::new()
        .with("j.csv", jobs)
        .rows("allocate --trace j.csv --processors 4 --policy easy --table jobs");
    assert_eq!((rows.len(), &rows[2]["start_s"]), (3, &0.1.into()));
}

#[test]
fn a_job_that_was_cancelled_in_the_queue_blocks_nothing() {
    let jobs = "JobID|Submit|Elapsed|NCPUS|State\n1|2026-03-01T10:00:00|00:10:00|3|COMPLETED\n\
        2|2026-03-01T10:00:01|00:00:00|4|CANCELLED by 1\n3|2026-03-01T10:00:02|00:01:00|1|COMPLETED\n";
    let rows = Folder::new()
        .with("s.txt", jobs)
        .rows("allocate --trace s.txt --processors 4 --policy fcfs --table jobs");
    assert_eq!(column(&rows, "start_s"), [0, 2]);
}

#[test]
fn a_point_among_decimal_commas_and_too_short_an_allowance_are_refused() {
    let folder = Folder::new().with("j.csv", "arrival_s;work\n0;10,5\n1;1.500\n");
    folder.refuses("allocate --trace j.csv --processors 1", &["`1.500` may group thousands"]);
    folder.refuses("orphans --allowance 1ms --delay 1s", &["twice the delay"]);
}

#[test]
fn a_stencil_lands_on_a_torus_in_tiles() {
    // Each cut between two tiles is one hop: so many planes, of so many edges each.
    for (stencil, torus, hop_bytes) in [
        ("32x32", "8x8", 2 * 7 * 32),
        ("32x32,wrap", "8x8", 2 * 8 * 32),
        ("16x16x16", "8x8x8", 3 * 7 * 256),
        ("16x16x16,wrap", "8x8x8", 3 * 8 * 256),
    ] {
        let row = &Folder::new().rows(&format!("place stencil:{stencil} --on torus:{torus}"))[0];
        assert_eq!(row["hop_bytes"], hop_bytes, "{stencil}");
    }
}
