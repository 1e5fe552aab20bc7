//! The steps of one round, from a collective or a graph.

use rackwise_core::Bytes;
use rackwise_traffic::{Algorithm, Collective, MAX_TASKS, Phase, Step, Transfer};

use super::seating::Pool;
use super::{AlgorithmName, CollectiveName, Job};
use crate::table::words::quantity;
use crate::{Context, Error, graph};

/// The number of ranks in the study's graph, and their traffic.
pub(super) fn from_graph(study: &Job, context: &Context) -> Result<Option<(usize, Step)>, Error> {
    if study.graph.is_empty() {
        return Ok(None);
    }
    let processes = graph::load(&study.graph, context)?;
    let count = processes.graph.vertex_count();
    if study.ranks.is_some_and(|ranks| ranks != count) {
        return Err(Error::setting(
            "ranks",
            format!("the graph has {count} processes"),
            "leave `ranks` out",
        ));
    } else if 2 * processes.graph.edge_count() > MAX_TASKS {
        return Err(Error::from_model("graph", rackwise_traffic::Error::TooManyTasks));
    }
    let ranks = graph::launch_ranks(&processes, context).ok_or_else(|| {
        Error::setting(
            "graph",
            "the processes' numbers have gaps",
            "name every rank, if need be in a row such as 7,7,0",
        )
    })?;
    let traffic = processes.traffic();
    if study.size.is_none() && traffic.iter().all(|&(.., weight)| weight == 1) {
        return Err(Error::setting(
            "size",
            "the graph does not say how much is sent",
            "set `size` to what each edge carries, such as 1MB",
        ));
    }
    let unit = study.size.map_or(1.0, Bytes::bytes);
    let heaviest = traffic.iter().map(|it| it.2).max().filter(|&most| most > 1);
    if let Some(weight) = heaviest.filter(|_| study.size.is_some()) {
        let largest = quantity("_bytes", weight as f64 * unit);
        context.observer.note(&format!("The graph's weights are multiplied by `size`, which makes its largest transfer {largest}."));
    }
    let transfer = |(from, to, weight): (u32, u32, u64)| Transfer {
        from: ranks[from as usize],
        to: ranks[to as usize],
        bytes: weight as f64 * unit,
    };
    Ok(Some((count, Step { transfers: traffic.into_iter().map(transfer).collect(), repeats: 1 })))
}

/// The graph's step or the collective's steps, and then those of the further collectives.
pub(super) fn steps(
    study: &Job,
    from_graph: Option<Step>,
    pool: &Pool,
    context: &Context,
) -> Result<Vec<Step>, Error> {
    let ranks = pool.in_order.len();
    let mut steps = match from_graph {
        Some(step) => vec![step],
        None => phase(study, pool, context)?
            .steps(ranks)
            .map_err(|error| Error::from_model("collective", error))?,
    };
    for text in &study.then {
        let more = text.parse().and_then(|phase: Phase| phase.steps(ranks));
        steps.extend(
            more.map_err(|error| Error::from_model("then", format!("in `{text}`, {error}")))?,
        );
        if steps.iter().map(|step| step.transfers.len()).sum::<usize>() > MAX_TASKS {
            return Err(Error::from_model("then", rackwise_traffic::Error::TooManyTasks));
        }
    }
    Ok(steps)
}

fn phase(study: &Job, pool: &Pool, context: &Context) -> Result<Phase, Error> {
    let collective = match study.collective.unwrap_or_default() {
        CollectiveName::AllReduce => Collective::AllReduce,
        CollectiveName::AllGather => Collective::AllGather,
        CollectiveName::ReduceScatter => Collective::ReduceScatter,
        CollectiveName::Broadcast => Collective::Broadcast,
        CollectiveName::AllToAll => Collective::AllToAll,
        CollectiveName::Halo => Collective::Halo,
        CollectiveName::Pipeline => Collective::Pipeline,
        CollectiveName::ManyToOne => Collective::ManyToOne,
        CollectiveName::OneToMany => Collective::OneToMany,
        CollectiveName::ManyToMany => Collective::ManyToMany,
    };
    let algorithm = study.algorithm.map(|name| match name {
        AlgorithmName::Ring => Algorithm::Ring,
        AlgorithmName::Tree => Algorithm::Tree,
        AlgorithmName::HalvingDoubling => Algorithm::HalvingDoubling,
    });
    let (group, spacing) = (study.group, study.spacing.unwrap_or(1));
    let rails = if study.rails { rails(pool, group, spacing.max(1))? } else { 1 };
    if study.rails && rails == 1 {
        context.observer.note("`rails` has no effect, as each server has one rank of the ring.");
    }
    Ok(Phase {
        algorithm,
        group,
        spacing,
        rails,
        ..Phase::new(collective, study.size.map_or(0.0, Bytes::bytes))
    })
}

/// How many ranks of a group each of its servers has.
fn rails(pool: &Pool, group: Option<usize>, spacing: usize) -> Result<usize, Error> {
    let servers: Vec<u32> =
        pool.in_order.iter().copied().step_by(spacing).take(group.unwrap_or(usize::MAX)).collect();
    let mut counts = servers.chunk_by(|a, b| a == b).map(<[_]>::len);
    let first = counts.next().unwrap_or(1);
    match counts.find(|&count| count != first) {
        None => Ok(first),
        Some(other) => Err(Error::setting(
            "rails",
            format!(
                "rails need equal servers, but the first has {first} ranks of the ring and a later one {other}"
            ),
            "use only as many `ranks` as fill servers of one kind",
        )),
    }
}
