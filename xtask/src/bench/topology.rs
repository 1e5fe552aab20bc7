//! Distances and loads beside igraph, and greedy loads beside a plain walk of each message.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, ensure};
use rackwise::topology::generate::Generator;
use rackwise::topology::routing::{Greedy, LookAhead, Routing, Tally};
use rackwise::topology::{Element, Network, NodeId, Pick, Seed, Silent, Sweep};
use xshell::cmd;

use super::process::{Run, ensure_agreement};
use super::{Comparison, Workshop, print_comparisons};

pub(super) const IGRAPH_SCRIPT: &str = "xtask/peers/igraph_topology.py";
/// Random regular graphs, as nodes and degree.
const REGULAR: [(u32, u32); 2] = [(16_000, 6), (24_000, 10)];
const LATTICES: [&str; 4] =
    ["ibt:144x144,bypass=8+32", "small-world:132x132", "torus:26x26x26", "torus:128x128"];
const FAILED: &str = "5%";
const LARGE: &str = "ibt:256x512,bypass=8+32";
/// The plain walk takes every so many targets, and its time is scaled up to all.
const WALK_STRIDE: usize = 128;

pub(super) fn run(workshop: &Workshop) -> Result<()> {
    let python = python_with_igraph(workshop)?;
    let script = crate::root().join(IGRAPH_SCRIPT).display().to_string();
    let file = workshop.folder.join("network.edges").display().to_string();
    let rackwise = |arguments: &[&str], threads: &str| {
        Run::median(
            &workshop.rackwise,
            &[&["topology", "--format", "csv", "--threads", threads], arguments].concat(),
        )
    };

    let mut rows = Vec::new();
    let mut beside_igraph = |input: String| -> Result<()> {
        eprintln!("Timing {input}");
        for (task, flags, column, target) in [
            ("distances", &[][..], "mean_distance", 200.0),
            ("shortest", &["--routing", "shortest"][..], "max_load", 10.0),
        ] {
            let (ours, theirs) = (
                rackwise(&[&[&*file], flags].concat(), "1")?,
                Run::once(&python, &[&script, task, &file])?,
            );
            ensure_agreement(column, ours.number(column)?, theirs.number(column)?)?;
            let peer_s = theirs.number("seconds")?;
            rows.push(Comparison {
                task,
                input: input.clone(),
                peer: "igraph",
                peer_s,
                rackwise_s: ours.seconds,
                target,
            });
        }
        Ok(())
    };
    for (nodes, degree) in REGULAR {
        Run::once(&python, &[&script, "regular", &file, &nodes.to_string(), &degree.to_string()])?;
        beside_igraph(format!("random, {nodes} nodes of degree {degree}"))?;
    }
    for lattice in LATTICES {
        write_edges(&damaged(lattice)?, &file)?;
        beside_igraph(format!("{lattice} less {FAILED}"))?;
    }
    rows.sort_by_key(|row| row.task);

    for lattice in LATTICES {
        let rackwise_s =
            rackwise(&[lattice, "--failed", FAILED, "--routing", "greedy"], "1")?.seconds;
        let (input, peer_s) =
            (format!("{lattice} less {FAILED}"), plain_walk_seconds(&damaged(lattice)?)?);
        rows.push(Comparison {
            task: "greedy",
            input,
            peer: "plain walk",
            peer_s,
            rackwise_s,
            target: 100.0,
        });
    }

    let mut peak_bytes = 0;
    for (task, lattice, flags) in [
        ("distances", LATTICES[0], &[][..]),
        ("shortest", LATTICES[0], &["--routing", "shortest"][..]),
        ("greedy", LATTICES[0], &["--routing", "greedy"][..]),
        ("distances", LARGE, &[][..]),
        ("greedy", LARGE, &["--routing", "greedy"][..]),
    ] {
        let arguments = [&[lattice, "--failed", FAILED], flags].concat();
        let (one, two) = (rackwise(&arguments, "1")?, rackwise(&arguments, "2")?);
        ensure!(one.output == two.output, "one thread and two give different results");
        peak_bytes = peak_bytes.max(two.peak_bytes);
        let input = format!("{lattice} less {FAILED}");
        rows.push(Comparison {
            task,
            input,
            peer: "1 thread of 2",
            peer_s: one.seconds,
            rackwise_s: two.seconds,
            target: 1.8,
        });
    }
    print_comparisons(&rows)?;
    println!("Peak memory for {LARGE} on two threads: {} MiB (target: 1,024)", peak_bytes >> 20);
    Ok(())
}

/// An edge list of node numbers, as igraph reads it.
pub(super) fn write_edges(network: &Network, file: &str) -> std::io::Result<()> {
    let line = |link| network.ends(link).map(|end| end.0.to_string()).join(" ") + "\n";
    std::fs::write(file, network.links().map(line).collect::<String>())
}

/// A Python of the benchmark's own, with igraph in it.
pub(super) fn python_with_igraph(Workshop { shell, folder, .. }: &Workshop) -> Result<PathBuf> {
    let environment = folder.join("python");
    let python = environment.join("bin/python");
    if cmd!(shell, "{python} -c 'import igraph'").quiet().ignore_stderr().run().is_err() {
        cmd!(shell, "python3 -m venv {environment}").run()?;
        cmd!(shell, "{python} -m pip install --quiet --disable-pip-version-check igraph==1.0.0")
            .run()?;
    }
    Ok(python)
}

/// The network that the command makes of `LATTICE --failed FAILED`.
fn damaged(lattice: &str) -> Result<Network> {
    let intact = lattice.parse::<Generator>()?.build(Seed(1), &Silent)?;
    let sweep =
        Sweep { shares: Vec::new(), pick: Pick::Random(Element::Nodes), trials: 1, seed: Seed(1) };
    Ok(sweep.damage(&intact, FAILED.parse()?, 0))
}

fn plain_walk_seconds(network: &Network) -> Result<f64> {
    let rule = Greedy::new(network, LookAhead::Two)?;
    let targets: Vec<NodeId> = network.nodes().step_by(WALK_STRIDE).collect();
    let (mut walked, mut at_once) = (Tally::new(network, false), Tally::new(network, false));
    let started = Instant::now();
    for &target in &targets {
        for source in network.nodes().filter(|&source| source != target) {
            rule.walk(source, target, &mut walked)?;
        }
    }
    let seconds = started.elapsed().as_secs_f64();
    rule.route_to(&targets, &mut at_once)?;
    ensure!(walked == at_once, "the plain walk gives other loads");
    Ok(seconds * network.node_count() as f64 / targets.len() as f64)
}
