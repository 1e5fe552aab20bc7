//! Partitioning beside METIS, and placing beside Scotch, as whole processes.

use std::path::Path;
use std::{fs, io};

use anyhow::{Context, Result};
use rackwise::table::words::rounded;
use rackwise::table::{Format, Table};
use xshell::cmd;

use super::process::Run;
use super::{Workshop, graphs};

const NEEDS: &str = "this benchmark needs Debian's metis, scotch and libmetis-doc";
const MESHES: &str = "/usr/share/doc/libmetis-dev/examples/graphs";
/// A network, and Scotch's target with the same distances.
const NETWORKS: [(&str, &str); 3] = [
    ("torus:8x8x8", "torus3D 8 8 8"),
    ("torus:16x8", "torus2D 16 8"),
    ("fat-tree:8", "tleaf 3 8 2 4 2 4 2"),
];

pub(super) fn run(workshop: &Workshop) -> Result<()> {
    let path = |name: &str| workshop.folder.join(format!("{name}.graph")).display().to_string();
    let made = [
        ("grid-3d", graphs::grid("70x60x50")?),
        ("grid-2d", graphs::grid("500x350")?),
        ("geometric", graphs::geometric(150_000, 10.0)?),
        ("power-law", graphs::power_law(60_000, 3)?),
    ];
    let names: Vec<&str> =
        ["copter2", "mdual"].into_iter().chain(made.iter().map(|it| it.0)).collect();
    names[..2]
        .iter()
        .try_for_each(|name| {
            fs::copy(Path::new(MESHES).join(format!("{name}.graph")), path(name)).map(drop)
        })
        .context(NEEDS)?;
    made.into_iter().try_for_each(|(name, graph)| graphs::save(&graph, &path(name)))?;
    let ours = |arguments: &[&str]| {
        best_of(3, || Run::once(&workshop.rackwise, &[arguments, &["--format", "csv"]].concat()))
    };

    let mut rows = Vec::new();
    for (name, parts) in names.iter().flat_map(|name| ["8", "64", "512"].map(|parts| (name, parts)))
    {
        let (file, arguments) = (path(name), ["partition", "--parts", parts]);
        let metis = best_of(2, || Run::once("gpmetis", &[&file, parts])).context(NEEDS)?;
        let cut = number_after(&metis.output, "Edgecut: ")?;
        let [fast, alone] = ["2", "1"]
            .map(|threads| ours(&[&arguments[..], &[&file, "--threads", threads]].concat()));
        let strong = Run::once(
            &workshop.rackwise,
            &[&arguments[..], &[&file, "--threads", "2", "--effort", "strong", "--format", "csv"]]
                .concat(),
        )?;
        let (fast, speed) = (fast?, |run: &Run| metis.seconds / run.seconds);
        rows.push((
            format!("{name}, {parts}"),
            vec![
                fast.number("cut")? / cut,
                speed(&fast),
                speed(&alone?),
                strong.number("cut")? / cut,
                1.0 / speed(&strong),
            ],
        ));
    }
    print(&["fast cut", "speed", "on one thread", "strong cut", "time"], rows)?;
    println!(
        "All against gpmetis. Targets: fast 1 (no case over 1.1) at speed 2; strong 0.95 at time 10.\n"
    );

    let [source, target, mapping] = ["graph.grf", "network.tgt", "graph.map"]
        .map(|name| workshop.folder.join(name).display().to_string());
    let mut rows = Vec::new();
    for name in &names {
        let file = path(name);
        cmd!(workshop.shell, "gcv -ic {file} {source}").quiet().run().context(NEEDS)?;
        for (network, architecture) in NETWORKS {
            fs::write(&target, architecture)?;
            let scotch = Run::once("scotch_gmap", &["-b0.03", "-Cd", &source, &target, &mapping])?;
            let measured = Run::once("gmtst", &[&source, &target, &mapping])?.output;
            let hop_bytes = number_after(
                measured.split_once("CommExpan").context("gmtst gave no expansion")?.1,
                "(",
            )?;
            let placed = Run::once(
                &workshop.rackwise,
                &["place", &file, "--on", network, "--threads", "2", "--format", "csv"],
            )?;
            rows.push((
                format!("{name}, {network}"),
                vec![placed.number("hop_bytes")? / hop_bytes, scotch.seconds / placed.seconds],
            ));
        }
    }
    print(&["hop-bytes", "speed"], rows)?;
    println!("Both against scotch_gmap. Target: 0.9 at speed 2.\n");

    let large = path("large");
    graphs::save(&graphs::grid("150x150x150")?, &large)?;
    let [metis, fast] = [
        Run::once("gpmetis", &[&large, "64"])?,
        Run::once(&workshop.rackwise, &["partition", &large, "--parts", "64"])?,
    ];
    println!(
        "Ten million edges: {} MiB and {:.1} s, against gpmetis's {} MiB and {:.1} s",
        fast.peak_bytes >> 20,
        fast.seconds,
        metis.peak_bytes >> 20,
        metis.seconds
    );
    Ok(())
}

fn best_of(times: usize, run: impl Fn() -> Result<Run>) -> Result<Run> {
    (1..times).try_fold(run()?, |best, _| {
        Ok(std::cmp::min_by(best, run()?, |a, b| a.seconds.total_cmp(&b.seconds)))
    })
}

fn number_after(text: &str, label: &str) -> Result<f64> {
    let rest = text.split_once(label).with_context(|| format!("the peer printed no `{label}`"))?.1;
    Ok(rest.split(|it: char| !it.is_ascii_digit()).next().unwrap_or_default().parse()?)
}

/// Ratios, with their geometric means underneath.
fn print(columns: &[&'static str], mut rows: Vec<(String, Vec<f64>)>) -> Result<()> {
    let mean = |column: usize| {
        (rows.iter().map(|row| row.1[column].ln()).sum::<f64>() / rows.len() as f64).exp()
    };
    rows.push(("geometric mean".to_owned(), (0..columns.len()).map(mean).collect()));
    let table = columns
        .iter()
        .enumerate()
        .fold(Table::of(&rows).column("case", |row| row.0.as_str()), |table, (place, name)| {
            table.column(name, |row| rounded(row.1[place], 3))
        });
    Ok(table.finish().write(Format::Text, &mut io::stdout())?)
}
