//! EASY on long traces, the dynamic policies beside simcore, and all policies on a large cluster.

use std::fmt::Write;
use std::{fs, io};

use anyhow::{Result, ensure};
use rackwise::allocation::{Cluster, Poisson, Seed};
use rackwise::table::words::rounded;
use rackwise::table::{Format, Table};

use super::process::Run;
use super::{Comparison, Workshop, print_comparisons};

const JOBS: usize = 1_000_000;
/// Processors, the widest job and the load. Above 1, the queue grows to the end.
const TRACES: [(usize, usize, f64); 4] =
    [(128, 128, 0.8), (4096, 2048, 0.8), (4096, 2048, 2.0), (100_000, 50_000, 2.0)];

pub(super) fn run(workshop: &Workshop) -> Result<()> {
    let peer = workshop.rust_peer("allocation-peer")?;
    let allocate = |arguments: &[&str]| {
        Run::median(
            &workshop.rackwise,
            &[&["allocate", "--format", "csv", "--threads", "1"], arguments].concat(),
        )
    };

    let mut rows = Vec::new();
    for (hosts, jobs) in [("100", "2000000"), ("10000", "2000000")] {
        for policy in ["random", "shortest-of", "sender", "receiver"] {
            let ours =
                allocate(&["--policy", policy, "--hosts", hosts, "--load", "0.7", "--jobs", jobs])?;
            let theirs = Run::median(&peer, &[policy, hosts, "0.7", jobs])?;
            // The two draw other random numbers, so only their means agree.
            let means = [ours.number("mean_response_s")?, theirs.number("mean_response_s")?];
            ensure!(
                (means[0] / means[1] - 1.0).abs() < 0.03,
                "the mean response times differ: {means:?}"
            );
            let input = format!("{jobs} jobs, {hosts} hosts");
            rows.push(Comparison {
                task: policy,
                input,
                peer: "simcore",
                peer_s: theirs.seconds,
                rackwise_s: ours.seconds,
                target: 2.0,
            });
        }
    }
    print_comparisons(&rows)?;

    println!("\nMicroseconds for a job at load 0.7, and the memory at 100,000 hosts:");
    let mut rows = Vec::new();
    for policy in [
        "random",
        "shortest-of",
        "sender",
        "receiver",
        "up-down",
        "bidding",
        "hierarchical",
        "coscheduling",
        "fcfs",
        "easy",
    ] {
        let on = |hosts, jobs| {
            allocate(&["--policy", policy, "--hosts", hosts, "--jobs", jobs, "--warm-up", "0"])
        };
        rows.push((
            policy,
            on("100", "1000000")?,
            on("100000", "1000000")?,
            on("100000", "3000000")?,
        ));
    }
    let table = Table::of(&rows)
        .column("policy", |row| row.0)
        .column("100 hosts", |row| rounded(row.1.seconds, 2))
        .column("100,000 hosts", |row| rounded(row.3.seconds / 3.0, 2))
        .column("MiB for 1 million jobs", |row| row.2.peak_bytes >> 20)
        .column("for 3 million", |row| row.3.peak_bytes >> 20);
    table.finish().write(Format::Text, &mut io::stdout())?;

    let file = workshop.folder.join("jobs.swf").display().to_string();
    for (processors, widest, load) in TRACES {
        fs::write(&file, swf(processors, widest, load)?)?;
        let speed = JOBS as f64 / allocate(&["--policy", "easy", "--trace", &file])?.seconds / 1e6;
        println!(
            "EASY on {processors} processors at load {load}: {speed:.2} million jobs a second (target: 1)"
        );
    }

    Ok(())
}

/// Widths and run times are log-uniform, and estimates up to five times too long.
fn swf(processors: usize, widest: usize, load: f64) -> Result<String> {
    let (work, width) =
        ("log-uniform:10-100000".parse()?, Some(format!("log-uniform:1-{widest}").parse()?));
    let poisson = Poisson { work, width, owners: Some(100), ..Poisson::new(load, JOBS) };
    let mut text = format!("; MaxProcs: {processors}\n");
    for (id, job) in poisson.draw(&Cluster::uniform(processors)?, Seed(1))?.enumerate() {
        let (arrival, work, width, user) =
            (job.arrival.round(), job.work.round(), job.width, job.owner);
        let estimate = work * (1 + id * 7 % 5) as f64;
        writeln!(
            text,
            "{id:7} {arrival:10} -1 {work:6} {width:5} -1 -1 {width:5} {estimate:6} -1 1 {user:3} 1 -1 1 -1 -1 -1"
        )?;
    }
    Ok(text)
}
