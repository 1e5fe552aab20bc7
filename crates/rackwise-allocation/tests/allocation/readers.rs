//! Traces and machines.

use rackwise_allocation::Reading;
use rackwise_allocation::read::{self, Trace};

fn rows(trace: &Trace) -> Vec<(&str, f64, f64, f64, u32)> {
    trace
        .jobs
        .iter()
        .enumerate()
        .map(|(place, job)| (trace.id(place), job.arrival, job.work, job.estimate, job.width))
        .collect()
}

fn swf(rows: &[&str]) -> String {
    rows.iter().map(|row| format!("{row} -1 1 7 1 -1 -1 -1 -1 -1\n")).collect()
}

#[test]
fn swf_keeps_what_can_run_and_counts_the_rest() {
    let wide = format!("4{}9 0 0 -1 -1 -1 3 5", " ".repeat(70));
    let body = swf(&[
        "1 10.5 0 20 4 -1 -1 8 60",
        "2 5 0 -1 4 -1 -1 -1 -1",
        "3 7 0 9 0 -1 -1 -1 -1",
        &wide,
        "5\t9 0 8 1 -1 -1 1 2",
    ]);
    for header in ["", "; MaxNodes: 4\n; MaxProcs: 16\n"] {
        let Reading { value: trace, notes } =
            read::trace(&format!("{header}{body}"), None).unwrap();
        assert_eq!(
            rows(&trace),
            [("1", 10.5, 20.0, 60.0, 4), ("4", 9.0, 0.0, 5.0, 3), ("5", 9.0, 8.0, 2.0, 1)]
        );
        assert_eq!(trace.processors, (!header.is_empty()).then_some(16));
        assert_eq!(
            notes[..2],
            ["Skipped 1 row whose run time is unknown.", "Skipped 1 row with no processors."]
        );
        assert!(notes[2].contains("above the estimate"));
    }
    for (bad, part) in [
        ("6 1 0 1\n".to_owned(), "4 columns"),
        (swf(&["6 1 0 nan 1 -1 -1 1 1"]), "`nan`"),
        (swf(&["6 1 0 1 1 1 1 1 1 1"]), "19 columns"),
    ] {
        let error = read::trace(&format!("{body}{bad}"), None).unwrap_err();
        assert!(error.line == 6 && error.cause.contains(part), "{error}");
    }
}

#[test]
fn sacct_has_jobs_among_its_steps() {
    let text = "JobID|User|Submit|Start|End|AllocCPUS|Timelimit|State
7_1|ann|2026-03-01T10:00:30|2026-03-01T10:01:00|2026-03-01T10:03:00|2K|1-02:00:00|COMPLETED
7_1.batch||2026-03-01T10:01:00|2026-03-01T10:01:00|2026-03-01T10:03:00|4||COMPLETED
8|bo|2026-03-01T10:00:00|2026-03-01T10:00:00|2026-03-01T10:00:05|1|UNLIMITED|CANCELLED by 9
9|bo|2026-03-01T10:00:00|None|2026-03-01T10:00:05|0|05:00|CANCELLED by 9
10|bo|2026-03-01T10:00:00|2026-03-01T10:00:00|Unknown|1|05:00|RUNNING
";
    for text in [text.to_owned(), text.replace('\n', "|\n")] {
        let Reading { value: trace, notes } = read::trace(&text, None).unwrap();
        assert_eq!(rows(&trace), [("7_1", 30.0, 120.0, 93_600.0, 2048), ("8", 0.0, 5.0, 5.0, 1)]);
        assert_eq!((trace.owners.len(), notes.len()), (2, 3));
    }
    let raw =
        read::trace("JobIDRaw|Submit|Elapsed|NCPUS|TimelimitRaw\n3|1772359200|01:10|2|5", None)
            .unwrap()
            .value;
    assert_eq!(rows(&raw), [("3", 0.0, 70.0, 300.0, 2)]);
    assert!(
        read::trace("JobID|JobName|AllocCPUS|State\n1|a|1|FAILED", None)
            .unwrap_err()
            .remedy
            .contains("--format=")
    );
}

#[test]
fn a_table_of_jobs_names_machines_and_features() {
    let roster = read::machines(
        "name,speed,count,memory,features\ngpu,2,1,64GB,GPU+avx\nslow,1,3,,\nfast,3,1,,",
    )
    .unwrap()
    .value;
    assert_eq!(
        (roster.cluster.speeds(), roster.cluster.pools().len()),
        (&[3.0, 1.0, 1.0, 1.0, 2.0][..], 2)
    );
    let trace = read::trace(
        "arrival_s,work,host,features,memory\n0,2min,slow,gpu,65GB\n1,1,gpu,avx gpu,",
        Some(&roster),
    )
    .unwrap()
    .value;
    assert_eq!(rows(&trace), [("1", 0.0, 120.0, 120.0, 1), ("2", 1.0, 1.0, 1.0, 1)]);
    assert_eq!(
        trace
            .jobs
            .iter()
            .map(|job| (job.home, roster.cluster.has_room_for(job)))
            .collect::<Vec<_>>(),
        [(1, false), (4, true)]
    );
    assert!(
        read::trace("arrival_s,work,features\n0,1,fpga", Some(&roster))
            .unwrap_err()
            .cause
            .contains("fpga")
    );
}
