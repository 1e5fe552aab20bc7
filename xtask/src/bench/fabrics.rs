//! Switched fabrics of 100,000 hosts beside igraph, and their weak spots.

use anyhow::Result;
use rackwise::topology::generate::Generator;
use rackwise::topology::{Seed, Silent};

use super::process::{Run, ensure_agreement};
use super::topology::{IGRAPH_SCRIPT, python_with_igraph, write_edges};
use super::{Comparison, Workshop, print_comparisons};

/// All hosts of one of these have the same distances, so a few sources stand for all.
const FABRICS: [&str; 3] = ["fat-tree:74", "hyperx:16x16x16,hosts=25", "slim-fly:q=43,hosts=27"];

pub(super) fn run(workshop: &Workshop) -> Result<()> {
    let python = python_with_igraph(workshop)?;
    let script = crate::root().join(IGRAPH_SCRIPT).display().to_string();
    let file = workshop.folder.join("network.edges").display().to_string();
    let mut rows = Vec::new();
    for fabric in FABRICS {
        let rackwise = |flags: &[&str]| {
            let arguments = ["topology", fabric, "--format", "csv", "--threads", "1"];
            Run::median(&workshop.rackwise, &[&arguments, flags].concat())
        };
        let (distances, loads, critical) = (
            rackwise(&[])?,
            rackwise(&["--routing", "shortest"])?,
            rackwise(&["--table", "critical"])?,
        );
        println!(
            "{fabric}: weak spots in {:.2} s, and at most {} MiB (target: 1,024)",
            critical.seconds,
            distances.peak_bytes.max(loads.peak_bytes).max(critical.peak_bytes) >> 20
        );

        let network = fabric.parse::<Generator>()?.build(Seed(1), &Silent)?;
        write_edges(&network, &file)?;
        for (task, ours, column, target) in [
            ("distances", distances, "mean_distance", 200.0),
            ("shortest", loads, "mean_hops", 10.0),
        ] {
            let theirs = Run::once(&python, &[&script, &format!("fabric-{task}"), &file])?;
            ensure_agreement(column, ours.number(column)?, theirs.number(column)?)?;
            rows.push(Comparison {
                task,
                input: fabric.to_owned(),
                peer: "igraph",
                peer_s: theirs.number("seconds")?,
                rackwise_s: ours.seconds,
                target,
            });
        }
    }
    print_comparisons(&rows)
}
