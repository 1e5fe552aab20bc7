//! How to split communicating processes into parts with the least traffic between them.

use std::path::PathBuf;

use rackwise_allocation::read::Processes;
use rackwise_allocation::{self as model, Caps};
use rackwise_core::Number;
use serde::{Deserialize, Serialize};

use crate::report::{Axis, Block, Plot, Series, Stroke, Tone};
use crate::study::{check_ranges, no_such_table};
use crate::table::Table;
use crate::table::words::{count, counted, percent};
use crate::{Context, Error, GraphSource, Study, TableInfo, graph};

/// Split communicating processes into parts with the least traffic between them
///
/// With --out it also writes partition.txt, which has each process's part as METIS does.
///
/// Example: rackwise partition stencil:64x64x64 --parts 24 --out results
#[derive(Debug, Clone, PartialEq, Default, clap::Args, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Partition {
    /// A METIS, Scotch, Matrix Market or CSV file, the Open MPI profiles of a run, or a stencil such as
    /// stencil:32x32,wrap,diagonals,bytes=1MB
    #[arg(required = true)]
    #[serde(with = "crate::list")]
    pub graph: Vec<GraphSource>,
    /// The number of parts
    #[arg(long, value_name = "K")]
    pub parts: Option<usize>,
    /// For unequal parts: their relative sizes, such as 2,1,1
    #[arg(long, value_name = "X", value_delimiter = ',')]
    #[serde(with = "crate::list", skip_serializing_if = "Vec::is_empty")]
    pub capacities: Vec<Number>,
    /// How much more than its share a part may weigh [default: 3%]
    #[arg(long, value_name = "SHARE")]
    pub imbalance: Option<Number>,
    /// In place of that: the most that a part may weigh
    #[arg(long, value_name = "N")]
    pub slots: Option<u64>,
    /// How much time to spend [default: fast]
    #[arg(long, ignore_case = true)]
    pub effort: Option<Effort>,
}

/// How much time to spend.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Effort {
    /// One pass
    Fast,
    /// About five times as long, for a cut that is a few percent smaller
    Strong,
}

/// A partition and what went into it.
#[derive(Debug, Clone)]
pub struct PartitionOutcome {
    /// The graph.
    pub processes: Processes,
    /// The most that each part may weigh.
    pub caps: Caps,
    /// The result.
    pub partition: model::Partition,
}

/// The imbalance of a study that may give `slots` in its place.
pub(super) fn imbalance(given: Option<Number>, slots: Option<u64>) -> Result<f64, Error> {
    check_ranges(&[(
        "slots",
        slots.is_none() || given.is_none(),
        "`slots` or `imbalance`, but not both",
    )])?;
    Ok(given.map_or(0.03, Number::value))
}

impl Study for Partition {
    const TABLES: &[TableInfo] = &[
        TableInfo { name: "summary", about: "The cut, and the heaviest part" },
        TableInfo { name: "assignment", about: "Each process's part, from 0" },
        TableInfo {
            name: "parts",
            about: "Each part's processes, weight, cap and traffic to the others",
        },
    ];
    const HEADLINES: &[&str] = &["cut", "heaviest_part"];

    type Outcome = PartitionOutcome;

    fn run(&self, context: &Context) -> Result<PartitionOutcome, Error> {
        let (imbalance, parts) =
            (imbalance(self.imbalance, self.slots)?, self.parts.unwrap_or(self.capacities.len()));
        check_ranges(&[
            (
                "parts",
                (1..=model::MAX_HOSTS).contains(&parts),
                "the number of parts, from 1 to 10 million",
            ),
            (
                "capacities",
                self.capacities.is_empty()
                    || (self.capacities.len() == parts && self.slots.is_none()),
                "one for each part, and no `slots`",
            ),
        ])?;
        let processes = graph::load(&self.graph, context)?;
        let (total, capacities) = (
            processes.graph.total_weight(),
            self.capacities.iter().map(|it| it.value()).collect::<Vec<_>>(),
        );
        let caps = match self.slots {
            Some(slots) => Caps::exactly(vec![slots; parts]),
            None if capacities.is_empty() => Caps::equal(total, parts, imbalance),
            None => Caps::in_proportion(total, &capacities, imbalance),
        };
        let caps = caps.map_err(|error| Error::from_model("imbalance", error))?;
        let effort = if self.effort == Some(Effort::Strong) {
            model::Effort::Strong
        } else {
            model::Effort::Fast
        };
        context.observer.stage("Partitioning");
        let partition =
            model::partition(&processes.graph, &caps, effort, context.seed, context.observer);
        Ok(PartitionOutcome {
            partition: partition.map_err(|error| Error::from_model("imbalance", error))?,
            processes,
            caps,
        })
    }

    fn table(&self, outcome: &PartitionOutcome, name: &str) -> Result<Table, Error> {
        let PartitionOutcome { processes, caps, partition } = outcome;
        Ok(match name {
            "summary" => Table::of(&[&processes.graph])
                .column("processes", |graph| graph.vertex_count())
                .column("edges", |graph| graph.edge_count())
                .column("parts", |_| partition.loads.len())
                .column("cut", |_| partition.cut)
                .column("cut_share", |graph| {
                    partition.cut as f64 / graph.total_edge_weight() as f64
                })
                .column("heaviest_part", |_| partition.loads.iter().max().copied())
                .column("cap", |_| caps.each().iter().max().copied())
                .column("proven_optimal", |_| partition.is_optimal)
                .finish(),
            "assignment" => Table::of(&partition.parts.iter().enumerate().collect::<Vec<_>>())
                .column("process", |(vertex, _)| graph::process(processes, *vertex))
                .column("part", |(_, part)| **part)
                .finish(),
            "parts" => parts_table(outcome),
            _ => return Err(no_such_table(Self::TABLES, name)),
        })
    }

    fn title(&self) -> String {
        format!("A partition of {}", graph::label(&self.graph))
    }

    fn report(&self, outcome: &PartitionOutcome) -> Vec<Block> {
        let PartitionOutcome { processes, caps, partition } = outcome;
        let findings = vec![Tone::Good.says(format!(
            "With {} in {}, traffic of {} crosses between parts, which is {} of all.{}",
            counted(processes.graph.vertex_count(), "process"),
            counted(partition.loads.len(), "part"),
            count(partition.cut),
            percent(partition.cut as f64 / processes.graph.total_edge_weight().max(1) as f64),
            if partition.is_optimal { " No partition does better." } else { "" },
        ))];
        let line = |name, values: &[u64]| {
            Series::exact(
                name,
                values
                    .iter()
                    .enumerate()
                    .step_by(values.len().div_ceil(600))
                    .map(|(part, &it)| (part as f64, it as f64)),
            )
        };
        let plot = |title, label, series| {
            Plot::lines(title, Axis::count("Part"), Axis::new(label).starting_at_zero(), series)
        };
        let traffic: Vec<u64> = by_part(outcome).into_iter().map(|it| it.1).collect();
        let plots = vec![
            plot(
                "The weight of each part",
                "Weight",
                vec![
                    line("weight", &partition.loads),
                    line("cap", caps.each()).drawn(Stroke::Dashed),
                ],
            ),
            plot("Each part's traffic with the others", "Traffic", vec![line("traffic", &traffic)]),
        ];
        vec![Block::Findings(findings), Block::Plots(plots), Block::Table(parts_table(outcome))]
    }

    fn exports(
        &self,
        outcome: &PartitionOutcome,
        context: &Context,
    ) -> Result<Vec<(String, String)>, Error> {
        let text = || outcome.partition.parts.iter().map(|part| format!("{part}\n")).collect();
        Ok(context.report.then(|| ("partition.txt".to_owned(), text())).into_iter().collect())
    }

    fn effort(&self) -> f64 {
        let parts = self.parts.unwrap_or(self.capacities.len()) as f64;
        let passes = if self.effort == Some(Effort::Strong) { 5.0 } else { 1.0 };
        self.graph.iter().map(GraphSource::size).sum::<f64>()
            * parts.max(1.0).sqrt().sqrt()
            * passes
    }

    fn is_default_table(&self, _name: &str) -> bool {
        true
    }

    fn files(&mut self) -> Vec<&mut PathBuf> {
        self.graph.iter_mut().filter_map(GraphSource::file).collect()
    }
}

/// Each part's processes, and its traffic with the others.
fn by_part(PartitionOutcome { processes, partition, .. }: &PartitionOutcome) -> Vec<(usize, u64)> {
    let mut sums = vec![(0, 0); partition.loads.len()];
    for (vertex, &part) in partition.parts.iter().enumerate() {
        let outside =
            processes.graph.edges(vertex).filter(|edge| partition.parts[edge.0 as usize] != part);
        sums[part as usize] = (
            sums[part as usize].0 + 1,
            sums[part as usize].1 + outside.map(|edge| edge.1).sum::<u64>(),
        );
    }
    sums
}

fn parts_table(outcome: &PartitionOutcome) -> Table {
    Table::of(&by_part(outcome).into_iter().enumerate().collect::<Vec<_>>())
        .column("part", |(part, _)| *part)
        .column("processes", |(_, sums)| sums.0)
        .column("weight", |(part, _)| outcome.partition.loads[*part])
        .column("cap", |(part, _)| outcome.caps.each()[*part])
        .column("traffic", |(_, sums)| sums.1)
        .finish()
}
