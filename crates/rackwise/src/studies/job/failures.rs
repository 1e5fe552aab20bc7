//! What each single failure does to a job, and what to expect at given rates of failure.

use rackwise_core::Number;
use rackwise_topology::NodeId;
use rackwise_topology::weakness::Part;
use rackwise_traffic::Step;
use rackwise_traffic::lockstep::{Pace, Round};

use super::stage::{Scene, Stage};
use super::{FlowRouting, Job};
use crate::table::words::rounded;
use crate::{Context, Error};

/// Times that differ by less than this share differ only by rounding.
pub(super) const NOTICEABLE: f64 = 1e-9;
/// A ranking of about this many hops takes some seconds.
const MOST_UNASKED_EFFORT: f64 = 4e9;
const YEAR: f64 = 365.25 * 86_400.0;

/// The job with one part failed from its start.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Failure {
    /// A switch or a link.
    pub part: Part,
    /// The job's time, or `None` if a rank is cut off from one that it talks to.
    pub seconds: Option<f64>,
}

/// Whether the ranking is quick enough for a report that did not ask for it.
pub(super) fn is_quick(study: &Job, stage: &Stage, pace: &Pace) -> bool {
    let (hosts, links) = (stage.network.host_count() as f64, stage.network.link_count() as f64);
    let (outages, routing) = match study.routing() {
        FlowRouting::Destination | FlowRouting::Greedy => (links, hosts * links),
        _ if study.background.is_some() || !study.beside.is_empty() => (links, 30.0 * links),
        _ => (links.min(pace.channels.len() as f64), 20.0 * links),
    };
    outages * (routing + pace.effort) <= MOST_UNASKED_EFFORT
}

/// Every working switch and link, worst first.
pub(super) fn rank(
    study: &Job,
    stage: &Stage,
    steps: &[Step],
    hosts: &[NodeId],
    context: &Context,
) -> Result<Vec<Failure>, Error> {
    let network = &stage.network;
    let switches =
        network.switches().filter(|node| !stage.failed_nodes.contains(node)).map(Part::Node);
    let links = network.links().filter(|link| !stage.failed_links.contains(link)).map(Part::Link);
    let parts: Vec<Part> = switches.chain(links).collect();
    let outage = |part: &Part| match *part {
        Part::Link(link) => vec![link.0],
        Part::Node(switch) => {
            let links = network.ports(switch).iter().map(|port| port.link);
            links.filter(|link| !stage.failed_links.contains(link)).map(|link| link.0).collect()
        }
    };
    context.observer.stage("Failing each switch and link");
    let rounds = if hosts.iter().any(|host| stage.failed_nodes.contains(host)) {
        vec![None; parts.len()]
    } else {
        let Scene { paths, background } = stage.scene(hosts, context.seed)?;
        let outages: Vec<Vec<u32>> = parts.iter().map(outage).collect();
        Round { steps, background: &background }
            .seconds_without(&paths, &outages, context.observer)
            .map_err(|error| Error::from_model("ranks", error))?
    };
    let failure = |(part, round): (Part, Option<f64>)| Failure {
        part,
        seconds: round.map(|round| study.total(round)),
    };
    let mut failures: Vec<Failure> = parts.into_iter().zip(rounds).map(failure).collect();
    let badness = |it: &Failure| it.seconds.unwrap_or(f64::INFINITY);
    failures.sort_by(|a, b| badness(b).total_cmp(&badness(a)));
    Ok(failures)
}

/// What failures at random times do to one run of a job.
///
/// Parts fail independently and stay down. Each counts as if it were the only one, which holds while
/// failures that the job feels are rare.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Risk {
    /// The chance that a fatal failure comes during the run.
    pub cut_off: f64,
    /// The mean time of a run that is not cut off.
    pub seconds: f64,
    /// The mean number of failures in a run that change its time.
    pub felt: f64,
}

impl Risk {
    pub(super) fn of(study: &Job, seconds: f64, failures: &[Failure]) -> Self {
        let (mut fatal, mut risk) = (0.0, Self { cut_off: 0.0, seconds, felt: 0.0 });
        for failure in failures {
            let yearly = if matches!(failure.part, Part::Link(_)) {
                study.link_failure_rate
            } else {
                study.switch_failure_rate
            };
            let expected = yearly.map_or(0.0, Number::value) * seconds / YEAR;
            match failure.seconds {
                None => fatal += expected,
                Some(slower) if (slower - seconds).abs() > NOTICEABLE * seconds => {
                    risk.seconds += (slower - seconds) * share_left(expected);
                    risk.felt += expected;
                }
                Some(_) => {}
            }
        }
        Self { cut_off: -(-fatal).exp_m1(), ..risk }
    }

    /// A warning, if runs with several failures are too common to be left out.
    pub(super) fn caveat(self) -> Option<String> {
        (self.felt > 0.5).then(|| {
            format!("The figures for rates of failure are rough. They count each failure alone, but a run can expect {} that change its time, and several together may cut it off.", rounded(self.felt, 2))
        })
    }
}

/// The mean share of a run that comes after a part's first failure, if so many are expected in a run.
fn share_left(expected: f64) -> f64 {
    // The exact form cancels to noise where failures are rare.
    if expected < 1e-5 {
        expected / 2.0 * (1.0 - expected / 3.0)
    } else {
        1.0 + (-expected).exp_m1() / expected
    }
}
