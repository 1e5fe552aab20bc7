//! Every study, small and large, through each way of running it.

use std::time::Instant;

use anyhow::Result;
use rackwise::Scenario;
use rackwise::core::Silent;
use rackwise::table::words::rounded;
use rackwise::table::{Format, Table};

use super::Workshop;
use super::process::Run;

/// Each study's flags for a small question, which should take under 20 ms, and for a large one.
const QUESTIONS: [[&str; 2]; 13] = [
    [
        "job fat-tree:4 --bandwidth 100Gbit/s --size 1GB",
        "job rail:servers=2048,rails=8,group=32 --bandwidth 400Gbit/s --size 1GB --rails",
    ],
    ["topology fat-tree:4 --routing shortest", "topology fat-tree:48 --routing shortest"],
    ["topology torus:8x8 --export graphml", "topology torus:48x48x48 --export graphml"],
    ["topology torus:8x8 --table links", "topology dragonfly:p=8,a=16,h=8 --table links"],
    [
        "election --nodes 9 --protocol ballot",
        "election --nodes 129 --protocol ballot --adversary random --trials 200",
    ],
    ["delay many-to-one --capacity 1250 --rate 500 --background 100,200 --messages 1000", ""],
    [
        "flows star:16 --bandwidth 100Gbit/s --load 30% --count 200",
        "flows fat-tree:16 --bandwidth 100Gbit/s --load 30% --count 200000",
    ],
    [
        "energy --peers 9 --load 10% --count 200 --policy irpclb --replicas 2",
        "energy --peers 1000 --load 20% --count 1000000 --policy round-robin --replicas 2",
    ],
    ["fit --watts 96,131,142,155,164,178,187", ""],
    [
        "allocate --policy sender --hosts 16 --jobs 2000",
        "allocate --policy sender --hosts 10000 --jobs 3000000",
    ],
    ["orphans --processes 100 --trials 3", "orphans --processes 200000 --hosts 10000 --trials 4"],
    ["partition stencil:16x16 --parts 4", "partition stencil:128x128x128 --parts 256"],
    ["place stencil:8x8 --on fat-tree:4", "place stencil:64x64x32 --on fat-tree:16"],
];

struct Row {
    flags: &'static str,
    /// Through the library, the command, a scenario, and the command with a report.
    seconds: [f64; 4],
    report_bytes: f64,
    peak_bytes: u64,
}

pub(super) fn run(workshop: &Workshop) -> Result<()> {
    let questions =
        (0..2).flat_map(|size| QUESTIONS.map(|pair| pair[size])).filter(|flags| !flags.is_empty());
    let rows: Vec<Row> = questions.map(|flags| time(workshop, flags)).collect::<Result<_>>()?;
    let millis = |way: usize| move |row: &Row| rounded(1e3 * row.seconds[way], 3);
    let table = Table::of(&rows)
        .column("study", |row| row.flags.split(" --bandwidth").next())
        .column("library_ms", millis(0))
        .column("command_ms", millis(1))
        .column("scenario_ms", millis(2))
        .column("with_report_ms", millis(3))
        .column("report_kB", |row| (row.report_bytes / 1e3).round())
        .column("peak_MiB", |row| row.peak_bytes >> 20);
    Ok(table.finish().write(Format::Text, &mut std::io::stdout())?)
}

fn time(workshop: &Workshop, flags: &'static str) -> Result<Row> {
    let (arguments, out) = (flags.split(' ').collect::<Vec<_>>(), workshop.folder.join("study"));
    let (file, folder) = (out.join("scenario.toml"), out.display().to_string());
    let with_report =
        Run::median(&workshop.rackwise, &[&arguments[..], &["--out", &folder]].concat())?;
    let command = Run::median(&workshop.rackwise, &arguments)?;
    let from_file = Run::median(&workshop.rackwise, &["run", &file.display().to_string()])?;
    let (scenario, mut library) = (Scenario::read(&file)?, f64::MAX);
    for _ in 0..3 {
        let started = Instant::now();
        scenario.run(&Silent)?;
        library = library.min(started.elapsed().as_secs_f64());
    }
    Ok(Row {
        flags,
        seconds: [library, command.seconds, from_file.seconds, with_report.seconds],
        report_bytes: out.join("report.html").metadata()?.len() as f64,
        peak_bytes: with_report.peak_bytes,
    })
}
