//! The ranking of failures beside one run for each, and a sweep beside the same calls to the library.

use std::collections::HashMap;
use std::time::Instant;

use anyhow::{Result, ensure};
use rackwise::core::Bytes;
use rackwise::studies::{Delay, Job};
use rackwise::{Context, Scenario, Study};

use super::process::{Run, ensure_agreement};
use super::{Comparison, Workshop, print_comparisons};

const POD: &str = "rail:servers=128,rails=4,group=32";
const RANKINGS: [(&str, &str); 9] = [
    (POD, "--ranks 512"),
    (POD, "--ranks 512 --rails --routing ecmp"),
    (POD, "--ranks 512 --routing destination"),
    (POD, "--ranks 512 --collective all-to-all"),
    (POD, "--ranks 512 --background 20%"),
    ("fat-tree:16", "--ranks 1024 --algorithm halving-doubling"),
    ("fat-tree:8", "--ranks 128 --collective all-to-all --routing ecmp"),
    ("torus:8x8x8", "--ranks 512"),
    ("dragonfly:p=4,a=8,h=4", "--graph stencil:8x8x8,wrap"),
];
/// Separate runs are timed for about this many parts, and scaled up to all.
const SAMPLES: usize = 24;

pub(super) fn run(workshop: &Workshop) -> Result<()> {
    let rankings = RANKINGS.iter().map(|(network, flags)| ranking(workshop, network, flags));
    print_comparisons(&rankings.collect::<Result<Vec<_>>>()?)?;

    let job = "[job]\nnetwork = 'fat-tree:4'\nbandwidth = '100Gbit/s'\nrouting = 'ecmp'\nranks = { from = 7, to = 16, step = 1 }\nsize = { from = '1MB', to = '10GB', step = '1MB' }";
    let delay = "[delay]\npattern = 'many-to-one'\ncapacity = 1250\nbackground = [100, 200, 300]\nrate = { from = 100, to = 1000, step = 100 }\nmessages = { from = 1, to = 10000, step = 1 }";
    let rows = [
        sweep(workshop, job, "time_s", |study: &mut Job, outer, inner| {
            (study.ranks, study.size) =
                (Some(7 + outer as usize), Bytes::new(1e6 * f64::from(inner + 1)).ok());
        })?,
        sweep(workshop, delay, "actual_s", |study: &mut Delay, outer, inner| {
            let number = |value: u32| rackwise::core::Number::new(value.into()).ok();
            (study.rate, study.messages) = (number(100 * (outer + 1)), number(inner + 1));
        })?,
    ];
    print_comparisons(&rows.into_iter().flatten().collect::<Vec<_>>())
}

fn ranking(workshop: &Workshop, network: &str, flags: &str) -> Result<Comparison> {
    let mut arguments = vec![
        "job",
        network,
        "--bandwidth",
        "400Gbit/s",
        "--latency",
        "1us",
        "--size",
        "1GiB",
        "--format",
        "csv",
    ];
    arguments.extend(flags.split(' '));
    let all =
        Run::median(&workshop.rackwise, &[&arguments[..], &["--table", "failures"]].concat())?;
    let rows: Vec<HashMap<String, String>> =
        csv::Reader::from_reader(all.output.as_bytes()).deserialize().collect::<Result<_, _>>()?;
    let (file, mut seconds) =
        (workshop.folder.join("failed.txt").display().to_string(), Vec::new());
    // A run that is cut off stops early, so the sample has its share of those too.
    for row in rows.iter().step_by(rows.len().div_ceil(SAMPLES)) {
        workshop.shell.write_file(&file, &row["element"])?;
        let one = Run::once(&workshop.rackwise, &[&arguments[..], &["--without", &file]].concat())?;
        match row["time_s"].parse() {
            Ok(ranked) => ensure_agreement(&row["element"], ranked, one.number("time_s")?)?,
            Err(_) => ensure!(
                one.number("time_s").is_err(),
                "only the ranking finds {} fatal",
                row["element"]
            ),
        }
        seconds.push(one.seconds);
    }
    Ok(Comparison {
        task: "ranking",
        input: format!("{network} {flags}"),
        peer: "a run for each",
        peer_s: seconds.iter().sum::<f64>() / seconds.len() as f64 * rows.len() as f64,
        rackwise_s: all.seconds,
        target: 10.0,
    })
}

/// A scenario of 10 by 10,000 points, which `set` makes one by one. Both sides must agree in `column`.
fn sweep<S: Study + TryFrom<rackwise::studies::AnyStudy>>(
    workshop: &Workshop,
    text: &str,
    column: &str,
    set: impl Fn(&mut S, u32, u32),
) -> Result<[Comparison; 2]> {
    let file = workshop.folder.join("sweep.toml");
    workshop.shell.write_file(&file, text)?;
    let first = Scenario::read(&file)?.study;
    let name = first.name();
    let mut study =
        S::try_from(first).map_err(|_| anyhow::anyhow!("the scenario holds another study"))?;
    let (file, mut best) = (file.display().to_string(), [f64::MAX; 3]);
    for _ in 0..3 {
        let context = Context::new(1).with_tables(&["summary"]);
        let (started, mut sum) = (Instant::now(), 0.0);
        for point in 0..100_000 {
            set(&mut study, point / 10_000, point % 10_000);
            let summary = study.table(&study.run(&context)?, "summary")?;
            sum += summary
                .columns()
                .iter()
                .find(|it| it.name == column)
                .and_then(|it| it.cells[0].number())
                .unwrap_or(0.0);
        }
        let direct = started.elapsed().as_secs_f64();
        let [one, two] = ["1", "2"].map(|threads| {
            Run::once(&workshop.rackwise, &["run", &file, "--format", "csv", "--threads", threads])
        });
        let (one, two) = (one?, two?);
        ensure!(one.output == two.output, "the sweep depends on the threads");
        ensure_agreement(column, one.numbers(column)?.iter().sum(), sum)?;
        best = [best[0].min(direct), best[1].min(one.seconds), best[2].min(two.seconds)];
    }
    let [direct, one, two] = best;
    let row = |peer, peer_s, rackwise_s, target| Comparison {
        task: "sweep",
        input: format!("100,000 points of {name}"),
        peer,
        peer_s,
        rackwise_s,
        target,
    };
    Ok([row("library calls", direct, one, 0.909), row("1 thread of 2", one, two, 1.8)])
}
