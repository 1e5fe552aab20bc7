//! The deterministic algorithm, which assigns processes for the least traffic between processors.

use anyhow::Result;
use rackwise::allocation::{Effort, Graph, Seed, Silent, partition};
use rackwise::studies::Partition;

use super::Finding;
use crate::reproduce::Lab;
use crate::reproduce::claim::Claim;

pub(super) fn nine_processes(lab: &Lab) -> Result<Finding> {
    let runs = lab
        .vary("nine-processes", [3, 4], |study: &mut Partition, slots| study.slots = Some(slots))?;
    let reading = &runs[0].1.processes;
    let cut_of = |groups: &str| {
        let part = |name: &String| {
            groups.split('/').position(|group| group.contains(name)).unwrap_or(0) as u32
        };
        reading.graph.cut(&reading.names.iter().map(part).collect::<Vec<_>>())
    };
    let printed = [("AEG/BFH/CDI", 30), ("AEG/BCFH/DI", 28)];
    let cuts = Claim::new(
        "The two assignments of nine processes leave traffic of 30 and 28 between processors.",
    )
    .check_each(printed, |(groups, traffic)| {
        (
            cut_of(groups) == traffic,
            format!("{groups} should cut {traffic}; it cuts {}", cut_of(groups)),
        )
    });
    let best = Claim::new("Those assignments minimise that traffic.").check_each(
        printed.iter().zip(&runs),
        |((groups, _), (_, it))| {
            let how = if it.partition.is_optimal { "the optimum" } else { "the best found" };
            (
                cut_of(groups) <= it.partition.cut,
                format!(
                    "with at most {} processes on each, nothing should beat {groups}; {how} is {}",
                    it.caps.each()[0],
                    it.partition.cut
                ),
            )
        },
    );
    let assumption = "the graph in Tanenbaum's textbook, as our copy of the slides has no figure.";
    Ok((vec![cuts.assuming(assumption), best.assuming(assumption)], Vec::new()))
}

pub(super) fn phases(lab: &Lab) -> Result<Finding> {
    let both = lab.run("phases", |_: &mut Partition| {})?;
    let whole = &both.processes.graph;
    let phase = |along_rows: bool| {
        let edges = (0..whole.vertex_count() as u32)
            .flat_map(|from| whole.neighbors(from as usize).iter().map(move |&to| (from, to, 1)));
        Graph::from_traffic(
            whole.vertex_count(),
            edges.filter(|&(from, to, _)| from < to && (to - from == 1) == along_rows),
        )
    };
    let (rows, columns) = (phase(true)?, phase(false)?);
    let [for_rows, for_columns] = [&rows, &columns]
        .map(|graph| partition(graph, &both.caps, Effort::Strong, Seed(1), &Silent));
    let (for_rows, for_columns) = (for_rows?, for_columns?);
    let (kept, compromise) = (columns.cut(&for_rows.parts), both.partition.cut);
    let evidence = format!(
        "one made for the first phase, where it cuts {}, should cut more in the second than one made for both does in all; it cuts {kept} against {compromise}, and one made for the second cuts {}",
        for_rows.cut, for_columns.cut
    );
    let claim =
        Claim::new("The best assignment for one phase of a computation can be poor for the next.")
            .check(kept > compromise, evidence);
    Ok((vec![claim.assuming("a 32 by 32 grid on four processors, which talks along its rows and then along its columns.")], Vec::new()))
}
