//! The simulator beside simcore, and the checker beside stateright.

use anyhow::{Result, ensure};

use super::process::{Run, ensure_agreement};
use super::{Comparison, Workshop, print_comparisons};

/// Nodes, and enough runs to take a while.
const SIMULATIONS: [(&str, &str); 2] = [("33", "4000"), ("129", "200")];

pub(super) fn run(workshop: &Workshop) -> Result<()> {
    let peers = workshop.rust_peer("election-peers")?;
    let rackwise = |arguments: &[&str]| {
        Run::median(
            &workshop.rackwise,
            &[
                &["election", "--protocol", "ballot", "--format", "csv", "--threads", "1"],
                arguments,
            ]
            .concat(),
        )
    };

    let mut rows = Vec::new();
    for (nodes, runs) in SIMULATIONS {
        let (ours, theirs) = (
            Run::median(&peers, &["rackwise", nodes, runs])?,
            Run::median(&peers, &["simcore", nodes, runs])?,
        );
        let (delivered, by_peer) = (ours.number("delivered")?, theirs.number("delivered")?);
        // The two draw other random numbers, so only their means agree.
        ensure!(
            (delivered / by_peer - 1.0).abs() < 0.01,
            "rackwise delivers {delivered} messages, simcore {by_peer}"
        );
        let input = format!("ballot, {nodes} nodes, {:.1} million messages", delivered / 1e6);
        rows.push(Comparison {
            task: "simulate",
            input,
            peer: "simcore",
            peer_s: theirs.seconds,
            rackwise_s: ours.seconds,
            target: 3.0,
        });
    }

    let ours = rackwise(&["--nodes", "5", "--adversary", "exhaustive"])?;
    let mut peer_s = f64::MAX;
    for order in ["stateright-bfs", "stateright-dfs"] {
        let theirs = Run::median(&peers, &[order, "5"])?;
        ensure_agreement("states", ours.number("states")?, theirs.number("states")?)?;
        peer_s = peer_s.min(theirs.seconds);
    }
    let input = format!("ballot, 5 nodes, {} states", ours.number("states")?);
    rows.push(Comparison {
        task: "check",
        input,
        peer: "stateright",
        peer_s,
        rackwise_s: ours.seconds,
        target: 3.0,
    });
    print_comparisons(&rows)?;

    let large = rackwise(&["--nodes", "2001", "--adversary", "worst"])?;
    println!(
        "One run on 2,001 nodes: {:.2} s and {} MiB (target: 1,024)",
        large.seconds,
        large.peak_bytes >> 20
    );
    Ok(())
}
