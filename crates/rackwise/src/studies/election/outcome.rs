//! Runs each protocol at each size against the chosen adversary.

use rackwise_core::stats::{Estimate, Line};
use rackwise_election::protocols::{
    AfekGafni, Ballot, BallotMax, Flooding, Forwarding, NoForwarding, SuppressorOnly,
};
use rackwise_election::{self as model, Campaign, Event, Outcome, Plan, Protocol, Verdict};

use super::{AdversaryName, Election, MOST_TRACED_NODES, ProtocolName};
use crate::input::parse_file;
use crate::table::words::{count, counted};
use crate::{Context, Error};

/// What one protocol did at one size.
#[derive(Debug, Clone)]
pub struct Case {
    /// The protocol.
    pub protocol: ProtocolName,
    /// Each node's id.
    pub ids: Vec<model::Id>,
    /// The most faulty links at each node.
    pub faults: usize,
    /// What can be said of the protocol.
    pub conclusion: Conclusion,
    /// The runs made, or else the states checked.
    pub effort: usize,
    /// The runs that failed; 1 for a counterexample. Unknown after an unfinished check.
    pub violations: Option<usize>,
    /// The most messages of any run.
    pub messages_max: Option<u64>,
    /// The mean messages of random runs.
    pub messages_mean: Option<Estimate>,
    /// The most forwards of any run.
    pub forwards: Option<u64>,
    /// The most links used by any run; after a check, by the notable one.
    pub links_used: Option<u64>,
    /// The same for causal depth.
    pub causal_depth: Option<u32>,
    /// A run that failed, or else the costliest. It has its events if a trace or a report was wanted.
    pub notable: Option<Outcome>,
}

/// What a case shows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Conclusion {
    /// Every possible run elects.
    Verified,
    /// The runs that were made elect.
    NoViolationSeen,
    /// A run fails.
    Violated,
    /// A run fails, and none fails sooner.
    ShortestViolation,
    /// The check reached its limit first.
    Unfinished,
}

impl Conclusion {
    /// The word in the `result` column.
    pub fn name(self) -> &'static str {
        match self {
            Self::Verified => "verified",
            Self::NoViolationSeen => "no violation seen",
            Self::Violated => "violated",
            Self::ShortestViolation => "violated (shortest run)",
            Self::Unfinished => "unfinished",
        }
    }
}

impl Case {
    /// The number of nodes.
    pub fn nodes(&self) -> usize {
        self.ids.len()
    }

    /// The case's protocol and size, in words.
    pub fn label(&self) -> String {
        format!("{} on {}", self.protocol.name(), counted(self.nodes(), "node"))
    }

    fn of_run(protocol: ProtocolName, election: &model::Election, run: Option<Outcome>) -> Self {
        let failed = run.as_ref().map(|run| run.violation.is_some());
        Self {
            protocol,
            ids: election.ids().to_vec(),
            faults: election.faults(),
            conclusion: match failed {
                None => Conclusion::Unfinished,
                Some(true) => Conclusion::Violated,
                Some(false) => Conclusion::NoViolationSeen,
            },
            effort: 1,
            violations: failed.map(usize::from),
            messages_max: run.as_ref().map(|run| run.messages),
            messages_mean: None,
            forwards: run.as_ref().map(|run| run.forwards),
            links_used: run.as_ref().map(|run| run.links_used),
            causal_depth: run.as_ref().map(|run| run.causal_depth),
            notable: run,
        }
    }
}

/// The exponent k in `count = c * nodes^k`, fitted to the cases whose count is positive.
pub fn growth_exponent<'a>(
    cases: impl IntoIterator<Item = &'a Case>,
    count: impl Fn(&Case) -> Option<u64>,
) -> Option<Estimate> {
    let point =
        |case: &Case| Some((case.nodes() as f64, count(case).filter(|&count| count > 0)? as f64));
    Some(Line::fit_power_law(&cases.into_iter().filter_map(point).collect::<Vec<_>>())?.slope)
}

pub(super) fn run_all(study: &Election, context: &Context) -> Result<Vec<Case>, Error> {
    let script = study
        .replay
        .as_ref()
        .map(|file| parse_file(file, context, model::read::trace))
        .transpose()?;
    let cases = || {
        study
            .protocol
            .iter()
            .flat_map(|&protocol| study.sizes().into_iter().map(move |nodes| (protocol, nodes)))
    };
    // A bad size should not wait for the work on those before it.
    cases().try_for_each(|(protocol, nodes)| check_size(study, protocol, nodes))?;
    if !context.wants_report_or(&["summary", "trace", "kinds", "tree", "growth"]) {
        return Ok(Vec::new());
    }
    let run = |(protocol, nodes)| {
        let election =
            set_up(study, protocol, nodes).map_err(blame)?.with_shuffled_ports(context.seed);
        let task = Runner { study, context, protocol, election, script: script.as_deref() };
        context.observer.stage(&format!(
            "Running {} on {}",
            protocol.name(),
            counted(nodes, "node")
        ));
        let case = match protocol {
            ProtocolName::Forwarding => task.run::<Forwarding>(),
            ProtocolName::Ballot => task.run::<Ballot>(),
            ProtocolName::BallotMax => task.run::<BallotMax>(),
            ProtocolName::AfekGafni => task.run::<AfekGafni>(),
            ProtocolName::Flooding => task.run::<Flooding>(),
            ProtocolName::NoForwarding => task.run::<NoForwarding>(),
            ProtocolName::SuppressorOnly => task.run::<SuppressorOnly>(),
        };
        let case = case.map_err(|error| {
            if script.is_some() { Error::from_model("replay", error) } else { blame(error) }
        })?;
        if case.conclusion == Conclusion::Unfinished {
            let states = count(case.effort as u64);
            context.observer.note(&format!(
                "The check of {} stopped unfinished after {states} states, which is no pass.",
                case.label()
            ));
        }
        Ok(case)
    };
    cases().map(run).collect()
}

fn check_size(study: &Election, protocol: ProtocolName, nodes: usize) -> Result<(), Error> {
    if study.adversary == Some(AdversaryName::Exhaustive) && nodes > model::MAX_CHECKED_NODES {
        return Err(blame(model::Error::TooLargeToCheck(nodes)));
    }
    set_up(study, protocol, nodes).map(drop).map_err(blame)
}

fn set_up(
    study: &Election,
    protocol: ProtocolName,
    nodes: usize,
) -> Result<model::Election, model::Error> {
    let election = if study.ids.is_empty() {
        model::Election::new(nodes)
    } else {
        model::Election::with_ids(study.ids.clone())
    }?;
    match study.faults.or(protocol.needs_reliable_links().then_some(0)) {
        Some(faults) if study.beyond_model => Ok(election.with_any_faults(faults)),
        Some(faults) => election.with_faults(faults),
        None => Ok(election),
    }
}

fn blame(error: model::Error) -> Error {
    match error {
        model::Error::TooManyFaults { .. } => {
            Error::from_model("faults", format!("{error}, or set `beyond-model` to see it fail"))
        }
        model::Error::DuplicateId(_) => Error::from_model("ids", error),
        _ => Error::from_model("nodes", error),
    }
}

struct Runner<'a> {
    study: &'a Election,
    context: &'a Context<'a>,
    protocol: ProtocolName,
    election: model::Election,
    script: Option<&'a [Event]>,
}

impl Runner<'_> {
    fn run<P: Protocol>(&self) -> Result<Case, model::Error> {
        let Self { study, context, election, .. } = self;
        if let Some(script) = self.script {
            return Ok(Case::of_run(
                self.protocol,
                election,
                Some(model::replay::<P>(election, script)?),
            ));
        }
        let (adversary, seed) =
            (study.adversary.unwrap_or_default(), context.seed.child(election.nodes() as u64));
        let random =
            |trial| Plan::random(election, study.fault_shape(), study.order(), seed.child(trial));
        let campaign = match adversary {
            AdversaryName::Exhaustive => return self.check::<P>(),
            AdversaryName::Worst => Campaign::single::<P>(election, Plan::worst(election)),
            AdversaryName::Random => {
                model::trials::<P>(election, study.trials.unwrap_or(100), random, context.observer)
            }
            AdversaryName::Costliest => model::costliest::<P>(
                election,
                study.trials.unwrap_or(1000),
                seed,
                context.observer,
            ),
        }?;
        let with_events =
            context.wants(&["trace"]) || (context.report && election.nodes() <= MOST_TRACED_NODES);
        let notable = if with_events {
            model::trace::<P>(election, &campaign.plan)?
        } else {
            campaign.notable.clone()
        };
        Ok(Case {
            effort: campaign.messages.len(),
            violations: Some(campaign.violations),
            messages_max: Some(campaign.messages_max()),
            messages_mean: campaign.messages_mean().filter(|_| adversary == AdversaryName::Random),
            forwards: Some(campaign.forwards_max),
            links_used: Some(campaign.links_used_max),
            causal_depth: Some(campaign.causal_depth_max),
            ..Case::of_run(self.protocol, election, Some(notable))
        })
    }

    fn check<P: Protocol>(&self) -> Result<Case, model::Error> {
        let limit = self.study.state_limit.unwrap_or(10_000_000);
        let checked = model::check::<P>(&self.election, limit, self.context.observer)?;
        let of_run = |run| Case {
            effort: checked.states,
            ..Case::of_run(self.protocol, &self.election, run)
        };
        Ok(match checked.verdict {
            Verdict::Holds { costliest, forwards_max } => Case {
                conclusion: Conclusion::Verified,
                forwards: Some(forwards_max),
                ..of_run(Some(costliest))
            },
            Verdict::Fails { run, shortest: true } => {
                Case { conclusion: Conclusion::ShortestViolation, ..of_run(Some(run)) }
            }
            Verdict::Fails { run, shortest: false } => of_run(Some(run)),
            Verdict::Unfinished => of_run(None),
        })
    }
}
