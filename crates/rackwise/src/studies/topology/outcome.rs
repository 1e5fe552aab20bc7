//! Runs the study's trials, and keeps what tables and reports need of them.

use rackwise_core::stats::Estimate;
use rackwise_core::{Progress, Seed, Share, Task};
use rackwise_topology::routing::{Loads, Rule, Sample, Traffic};
use rackwise_topology::{
    Distances, Element, FailureOrder, LinkSpec, Network, Pick, Sweep, SweepPoint, Trial, cascade,
    distances,
};

use super::{Health, Picking, Topology};
use crate::{Context, Error, network};

/// All that was measured on one network.
#[derive(Debug, Clone)]
pub struct NetworkOutcome {
    /// What tables and plots call it.
    pub label: String,
    /// The load above which a node fails, in a study of cascades.
    pub capacity: Option<f64>,
    /// The trials at each failed share. Without failures there is one, at 0.
    pub points: Vec<SweepPoint<Measured>>,
}

impl NetworkOutcome {
    /// A figure's mean at each failed share that has it.
    pub fn curve(&self, figure: Figure) -> Vec<(f64, Estimate)> {
        let at = |point: &SweepPoint<Measured>| {
            Some((point.share.fraction(), point.estimate(|trial| trial.get(figure))?))
        };
        self.points.iter().filter_map(at).collect()
    }

    /// The first trial at each failed share.
    pub fn snapshots(&self) -> impl Iterator<Item = (Share, &Snapshot)> {
        self.points
            .iter()
            .filter_map(|point| Some((point.share, point.trials.first()?.snapshot.as_deref()?)))
    }
}

/// A number that a trial gives, and a column of `summary`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs, reason = "each is named after its column, which the manual explains")]
pub enum Figure {
    Hosts,
    Switches,
    Links,
    Diameter,
    MeanDistance,
    UnreachablePairs,
    CableLength,
    LostShare,
    MeanHops,
    MeanHopsWithLost,
    MaxLoad,
    LoadVariation,
    SampledPairs,
    OverloadedShare,
    CascadeRounds,
    UnfinishedCascadesShare,
    LostAfterCascadeShare,
}

/// What one trial gave.
#[derive(Debug, Clone, Default)]
pub struct Measured {
    figures: [Option<f64>; Figure::LostAfterCascadeShare as usize + 1],
    snapshot: Option<Box<Snapshot>>,
}

impl Measured {
    /// A figure, unless it was not asked for or is undefined.
    pub fn get(&self, figure: Figure) -> Option<f64> {
        self.figures[figure as usize]
    }

    fn set(&mut self, figure: Figure, value: impl Into<Option<f64>>) {
        self.figures[figure as usize] = value.into();
    }
}

/// One trial in full, before any cascade.
#[derive(Debug, Clone)]
pub struct Snapshot {
    /// What was left of the network.
    pub network: Network,
    /// Its distances, if they were asked for.
    pub distances: Option<Distances>,
    /// Its loads, if they were asked for.
    pub loads: Option<Loads>,
    /// Its weak spots and capacity, if they were asked for.
    pub health: Option<Health>,
}

/// What each trial must work out.
struct Plan {
    distances: bool,
    rule: Option<Rule>,
    pairs: Option<u64>,
    link_loads: bool,
    health: bool,
    design: bool,
    capacity: Option<f64>,
    max_rounds: usize,
    /// The nodes before the trial's failures, which overloaded ones are a share of.
    nodes: usize,
}

type ModelResult<T> = Result<T, rackwise_topology::Error>;

pub(super) fn measure_all(
    study: &Topology,
    context: &Context,
) -> Result<Vec<NetworkOutcome>, Error> {
    let summarized = context.wants_report_or(&["summary", "trials"]);
    let health = context.wants(&["critical", "design"]);
    let mut plan = Plan {
        distances: summarized || context.wants(&["distances", "design"]),
        rule: study
            .rule()
            .filter(|_| summarized || health || context.wants(&["loads", "nodes", "links"])),
        pairs: study.pairs,
        link_loads: health || context.wants(&["links"]),
        health,
        design: context.wants(&["design"]),
        capacity: None,
        max_rounds: study.cascade_rounds.unwrap_or(usize::MAX),
        nodes: 0,
    };
    let blame_routing = |error| Error::from_model("routing", error);

    // All networks are loaded first, so that a fault in the last does not wait for work on the others.
    let mut loaded = Vec::new();
    for (source, label) in study.network.iter().zip(labels(study)) {
        let defaults = LinkSpec { bandwidth: study.bandwidth, latency: study.latency };
        let intact = network::with_defaults(source.load(context)?, defaults, context);
        check_fit(study, &intact, &label)?;
        let left = network::without(intact.clone(), study.without.as_deref(), context)?;
        loaded.push((label, intact, left));
    }

    if let (Some(factor), Some(rule), Some((.., first, _))) =
        (study.cascade.filter(|_| summarized), plan.rule, loaded.first())
    {
        context.observer.stage("Routing in the intact network");
        let loads = rule.route(first, plan.traffic(context.seed, false), context.observer);
        plan.capacity = Some(factor * loads.map_err(blame_routing)?.forwarding_index());
    }

    let mut outcomes = Vec::new();
    for (label, _, network) in loaded {
        plan.nodes = network.node_count();
        let sweep = Sweep {
            shares: if study.failed.is_empty() { vec![Share::NONE] } else { study.failed.clone() },
            pick: pick(study, &network, &plan, context).map_err(blame_routing)?,
            trials: if summarized { study.trial_count() } else { 1 },
            seed: context.seed,
        };
        context.observer.stage(&format!("Measuring {label}"));
        let measure =
            |left: &Network, trial, progress: &dyn Progress| plan.measure(left, trial, progress);
        let points = sweep.run(&network, measure, context.observer).map_err(blame_routing)?;
        outcomes.push(NetworkOutcome { label, capacity: plan.capacity, points });
    }
    if outcomes
        .iter()
        .flat_map(NetworkOutcome::snapshots)
        .any(|(_, one)| one.loads.as_ref().is_some_and(|l| l.sampled_pairs().is_some()))
    {
        context
            .observer
            .note("Loads are scaled up from a sample of pairs, which overstates the greatest.");
    }
    if outcomes
        .iter()
        .flat_map(NetworkOutcome::snapshots)
        .any(|(_, one)| one.health.as_ref().is_some_and(|it| it.loads.is_none()))
    {
        context.observer.note("Loads would take long on a network of this size, so the busiest links and the throughput are left out. Set `routing` to get them.");
    }
    Ok(outcomes)
}

/// Each network's label, numbered where several would have the same.
fn labels(study: &Topology) -> Vec<String> {
    let plain: Vec<String> = study.network.iter().map(crate::NetworkSource::label).collect();
    let numbered = |(index, label): (usize, &String)| match plain
        .iter()
        .filter(|other| *other == label)
        .count()
    {
        1 => label.clone(),
        _ => format!("{label}#{}", index + 1),
    };
    plain.iter().enumerate().map(numbered).collect()
}

fn check_fit(study: &Topology, network: &Network, label: &str) -> Result<(), Error> {
    if study.rule().is_some_and(|rule| rule != Rule::Shortest) && network.lattice().is_none() {
        return Err(Error::from_model("routing", rackwise_topology::Error::NoCoordinates));
    } else if study.element() == Element::Switches && network.switch_count() == 0 {
        return Err(Error::setting(
            "parts",
            format!("{label} has no switches"),
            "let nodes or links fail",
        ));
    }
    Ok(())
}

fn pick(study: &Topology, network: &Network, plan: &Plan, context: &Context) -> ModelResult<Pick> {
    let element = study.element();
    if study.pick != Some(Picking::Busiest) {
        return Ok(Pick::Random(element));
    }
    context.observer.stage("Finding the busiest parts");
    let traffic = plan.traffic(context.seed, element == Element::Links);
    let loads = study.rule().unwrap_or(Rule::Shortest).route(network, traffic, context.observer)?;
    Ok(Pick::First(FailureOrder::by_load(network, element, &loads)?))
}

impl Plan {
    fn traffic(&self, seed: Seed, link_loads: bool) -> Traffic {
        Traffic { sample: self.pairs.map(|pairs| Sample { pairs, seed }), link_loads }
    }

    fn measure(
        &self,
        network: &Network,
        trial: Trial,
        progress: &dyn Progress,
    ) -> ModelResult<Measured> {
        let mut measured = Measured::default();
        measured.set(Figure::Hosts, network.host_count() as f64);
        measured.set(Figure::Switches, network.switch_count() as f64);
        measured.set(Figure::Links, network.link_count() as f64);
        measured.set(Figure::CableLength, network.cable_length().map(|length| length as f64));

        // Beside routing, distances take next to no time. It comes first, as it may be refused.
        let weight = if self.rule.is_some() { 0.05 } else { 1.0 };
        let rest = |share| progress.advance(share * (1.0 - weight));
        let loads = self
            .rule
            .map(|rule| self.route(rule, network, trial, &mut measured, &rest))
            .transpose()?;
        let distances =
            self.distances.then(|| distances(network, &|share| progress.advance(share * weight)));
        if let Some(found) = &distances {
            measured.set(Figure::Diameter, found.diameter().map(|hops| hops as f64));
            measured.set(Figure::MeanDistance, found.mean());
            measured.set(Figure::UnreachablePairs, found.unreachable_pairs() as f64);
        }
        if trial.number == 0 {
            let health = self
                .health
                .then(|| Health::of(network, loads.as_ref(), self.design, trial.seed))
                .transpose()?;
            measured.snapshot =
                Some(Box::new(Snapshot { network: network.clone(), distances, loads, health }));
        }
        Ok(measured)
    }

    fn route(
        &self,
        rule: Rule,
        network: &Network,
        trial: Trial,
        measured: &mut Measured,
        progress: &dyn Progress,
    ) -> ModelResult<Loads> {
        let task = Task::new(progress, 1 + usize::from(self.capacity.is_some()));
        let traffic = self.traffic(trial.seed, self.link_loads && trial.number == 0);
        let loads = rule.route(network, traffic, &task.step())?;
        measured.set(Figure::LostShare, loads.lost_share());
        measured.set(Figure::MeanHops, loads.mean_hops());
        measured.set(Figure::MeanHopsWithLost, loads.mean_hops_with_lost());
        measured.set(Figure::MaxLoad, loads.forwarding_index());
        measured.set(Figure::LoadVariation, loads.variation(network));
        measured.set(Figure::SampledPairs, loads.sampled_pairs().map(|pairs| pairs as f64));

        if let Some(capacity) = self.capacity {
            let route = |left: &Network, progress: &dyn Progress| {
                rule.route(left, self.traffic(trial.seed, false), progress)
            };
            let end =
                cascade(network, loads.clone(), capacity, self.max_rounds, route, &task.step())?;
            measured
                .set(Figure::OverloadedShare, end.overloaded() as f64 / self.nodes.max(1) as f64);
            measured.set(Figure::UnfinishedCascadesShare, f64::from(!end.settled));
            measured.set(Figure::CascadeRounds, end.rounds.len() as f64);
            measured.set(Figure::LostAfterCascadeShare, end.loads.lost_share());
        }
        Ok(loads)
    }
}
