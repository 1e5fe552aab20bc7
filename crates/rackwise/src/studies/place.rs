//! On which hosts of a network communicating processes should run.

use std::path::PathBuf;

use rackwise_allocation::read::Processes;
use rackwise_allocation::{self as model, Capacity, Placement};
use rackwise_core::Number;
use rackwise_topology::{HostHops, Network, NodeId};
use serde::{Deserialize, Serialize};

use super::partition::imbalance;
use crate::report::{Axis, Block, Plot, Series, Tone};
use crate::study::no_such_table;
use crate::table::Table;
use crate::table::words::{counted, percent, rounded};
use crate::{
    Context, Error, GraphSource, NetworkSource, Study, TableInfo, graph, hostfile, network,
};

/// Put communicating processes on a network's hosts with the least hop-bytes
///
/// With --out it also writes a hostfile for Slurm and a rankfile for Open MPI.
///
/// Example: rackwise place stencil:16x8x8,wrap --on fat-tree:8 --slots 8 --out results
#[derive(Debug, Clone, PartialEq, Default, clap::Args, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Place {
    /// A file, profiles or a stencil, as for `rackwise partition`
    #[arg(required = true)]
    #[serde(with = "crate::list")]
    pub graph: Vec<GraphSource>,
    /// A file or a generator, as for `rackwise topology`
    #[arg(long, value_name = "NETWORK", required = true)]
    pub on: Option<NetworkSource>,
    /// Remove the nodes and links named in this file, one on each line
    #[arg(long, value_name = "FILE")]
    pub without: Option<PathBuf>,
    /// Use only the hosts or servers named in this file, one on each line
    #[arg(long, value_name = "FILE")]
    pub hosts: Option<PathBuf>,
    /// How much more than an equal share a host may get [default: 3%]
    #[arg(long, value_name = "SHARE")]
    pub imbalance: Option<Number>,
    /// In place of that: the most that a host may get
    #[arg(long, value_name = "N")]
    pub slots: Option<u64>,
}

/// A placement and what went into it.
#[derive(Debug, Clone)]
pub struct PlaceOutcome {
    /// The graph.
    pub processes: Processes,
    /// The network, without the parts that `without` names.
    pub network: Network,
    /// The hosts that the placement numbers.
    pub hosts: Vec<NodeId>,
    /// The result.
    pub placement: Placement,
    /// Each process's rank for a launcher, if a report was wanted and their numbers have no gaps.
    pub ranks: Option<Vec<u32>>,
}

impl PlaceOutcome {
    fn host_of_each(&self) -> impl Iterator<Item = NodeId> {
        self.placement.hosts.iter().map(|&host| self.hosts[host as usize])
    }

    /// The hosts that have a process, with their weights.
    fn used(&self) -> Vec<(NodeId, u64)> {
        let mut loads = vec![None; self.hosts.len()];
        for (vertex, &host) in self.placement.hosts.iter().enumerate() {
            *loads[host as usize].get_or_insert(0) += self.processes.graph.weight(vertex);
        }
        self.hosts.iter().zip(loads).filter_map(|(&host, load)| Some((host, load?))).collect()
    }

    fn gain_over(&self, other: u128) -> f64 {
        if other == 0 { 0.0 } else { 1.0 - self.placement.hop_bytes as f64 / other as f64 }
    }
}

impl Study for Place {
    const TABLES: &[TableInfo] = &[
        TableInfo {
            name: "summary",
            about: "The hop-bytes, and the gain over block and random order",
        },
        TableInfo { name: "assignment", about: "Each process's host" },
        TableInfo { name: "hosts", about: "The weight on each host that is used" },
    ];
    const HEADLINES: &[&str] = &["hop_bytes", "gain_over_block_share"];

    type Outcome = PlaceOutcome;

    fn run(&self, context: &Context) -> Result<PlaceOutcome, Error> {
        let capacity = self
            .slots
            .map_or(Capacity::Imbalance(imbalance(self.imbalance, self.slots)?), Capacity::Slots);
        let intact = network::required(self.on.as_ref(), "on", context)?;
        let network = network::without(intact, self.without.as_deref(), context)?;
        let hosts = self.hosts.as_ref().map_or_else(
            || Ok(network.hosts().collect()),
            |file| hostfile::read(&network, file, context),
        )?;
        let processes = graph::load(&self.graph, context)?;

        context.observer.stage("Placing");
        let placement = model::place(
            &processes.graph,
            &HostHops { network: &network, hosts: &hosts },
            capacity,
            context.seed,
            context.observer,
        );
        let placement = placement.map_err(|error| Error::from_model("slots", error))?;
        if placement.cut_off > 0 {
            context.observer.note(&format!(
                "Left out {} with no path to the others.",
                counted(placement.cut_off, "host")
            ));
        }
        if !placement.block_keeps_cap {
            context.observer.note("Block order overloads a host here, so it may have fewer hop-bytes than any valid placement.");
        }
        let ranks = context.report.then(|| graph::launch_ranks(&processes, context)).flatten();
        Ok(PlaceOutcome { ranks, processes, network, hosts, placement })
    }

    fn table(&self, outcome: &PlaceOutcome, name: &str) -> Result<Table, Error> {
        Ok(match name {
            "summary" => summary(outcome),
            "assignment" => Table::of(&outcome.host_of_each().enumerate().collect::<Vec<_>>())
                .column("process", |(vertex, _)| graph::process(&outcome.processes, *vertex))
                .column("host", |(_, host)| outcome.network.name(*host))
                .finish(),
            "hosts" => Table::of(&outcome.used())
                .column("host", |(host, _)| outcome.network.name(*host))
                .column("weight", |(_, load)| *load)
                .finish(),
            _ => return Err(no_such_table(Self::TABLES, name)),
        })
    }

    fn title(&self) -> String {
        format!(
            "{} on {}",
            graph::label(&self.graph),
            self.on.as_ref().map(NetworkSource::label).unwrap_or_default()
        )
    }

    fn report(&self, outcome: &PlaceOutcome) -> Vec<Block> {
        let (placement, traffic) =
            (&outcome.placement, outcome.processes.graph.total_edge_weight().max(1) as f64);
        let mut findings = vec![
            Tone::Good.says(format!(
                "With {} on {}, a byte travels {} links on average. That is {} less than in block order, and {} less than in random order.",
                counted(placement.hosts.len(), "process"),
                counted(outcome.used().len(), "host"),
                rounded(placement.hop_bytes as f64 / traffic, 3),
                percent(outcome.gain_over(placement.block_hop_bytes)),
                percent(outcome.gain_over(placement.random_hop_bytes)),
            )),
        ];
        findings.extend(outcome.ranks.is_some().then(|| Tone::Plain.says(hostfile::HOW_TO_LAUNCH)));
        let orders = [
            ("placed", placement.hop_bytes),
            ("block order", placement.block_hop_bytes),
            ("random order", placement.random_hop_bytes),
        ];
        let within = |name, which: usize| {
            let shares = placement.by_distance.iter().take(1000).scan(0, |sum, weights| {
                *sum += weights[which];
                Some(*sum as f64 / traffic)
            });
            Series::exact(name, (0..).map(f64::from).zip(shares))
        };
        let plots = vec![
            Plot::bars(
                "Hop-bytes",
                "Order",
                Axis::new("Traffic times links"),
                orders.map(|(name, it)| (name.to_owned(), it as f64)).into(),
            ),
            Plot::lines(
                "How far traffic travels",
                Axis::count("Links"),
                Axis::share("Traffic within so many"),
                vec![within("placed", 0), within("block order", 1)],
            ),
        ];
        vec![Block::Findings(findings), Block::Plots(plots), Block::Table(summary(outcome))]
    }

    fn exports(
        &self,
        outcome: &PlaceOutcome,
        context: &Context,
    ) -> Result<Vec<(String, String)>, Error> {
        if !context.report {
            return Ok(Vec::new());
        }
        let Some(ranks) = &outcome.ranks else {
            context.observer.note("Wrote no hostfile or rankfile, as the processes' numbers have gaps and a launcher needs every rank.");
            return Ok(Vec::new());
        };
        let mut hosts = vec![NodeId::default(); ranks.len()];
        ranks
            .iter()
            .zip(outcome.host_of_each())
            .for_each(|(&rank, host)| hosts[rank as usize] = host);
        Ok(hostfile::launcher_files(&outcome.network, &hosts, context))
    }

    fn effort(&self) -> f64 {
        self.graph.iter().map(GraphSource::size).sum::<f64>()
            + self.on.as_ref().map_or(0.0, NetworkSource::size)
    }

    fn is_default_table(&self, _name: &str) -> bool {
        true
    }

    fn files(&mut self) -> Vec<&mut PathBuf> {
        let others = [
            self.on.as_mut().and_then(NetworkSource::file),
            self.without.as_mut(),
            self.hosts.as_mut(),
        ];
        self.graph.iter_mut().map(GraphSource::file).chain(others).flatten().collect()
    }
}

fn summary(outcome: &PlaceOutcome) -> Table {
    let used = outcome.used();
    Table::of(&[&outcome.placement])
        .column("processes", |it| it.hosts.len())
        .keys_so_far()
        .column("hosts_used", |_| used.len())
        .column("heaviest_host", |_| used.iter().map(|host| host.1).max())
        .column("cap", |it| it.cap)
        .column("hop_bytes", |it| it.hop_bytes)
        .column("block_hop_bytes", |it| it.block_hop_bytes)
        .column("random_hop_bytes", |it| it.random_hop_bytes)
        .column("gain_over_block_share", |it| outcome.gain_over(it.block_hop_bytes))
        .column("gain_over_random_share", |it| outcome.gain_over(it.random_hop_bytes))
        .column("proven_optimal", |it| it.is_optimal)
        .finish()
}
