//! Tries every schedule, wake-up set and fault pattern of a small election.
//!
//! A lost message is one that is never delivered. So one search without losses covers all fault
//! patterns: wherever the undelivered messages lie on links that could all be faulty, the adversary
//! may end the run, and the election must already be over.

mod search;
mod space;
mod tables;

use rackwise_core::{Progress, Seed, Silent};

use self::search::{Path, Survey, shortest_failure, survey};
use self::space::Space;
use crate::{
    Election, Error, EventKind, Outcome, Plan, Protocol, Violation, replay, trace, trials,
};

/// The most nodes that [`check`] takes. Few protocols can be checked beyond 5.
pub const MAX_CHECKED_NODES: usize = 8;

/// The result of an exhaustive check.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Checked {
    /// The distinct states seen.
    pub states: usize,
    /// What they showed.
    pub verdict: Verdict,
}

/// What an exhaustive check showed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Verdict {
    /// Every run ends, and ends with exactly one leader.
    Holds {
        /// A run with the most messages that any can have, with its events.
        costliest: Outcome,
        /// The most forwards that any run can have.
        forwards_max: u64,
    },
    /// Some run fails.
    Fails {
        /// That run, with its events.
        run: Outcome,
        /// Whether no run fails in fewer steps, counting wake-ups and deliveries that have an
        /// effect. That is unknown if the state limit came first, or if the run is endless.
        shortest: bool,
    },
    /// The state limit came first. This is no pass.
    Unfinished,
}

/// Random runs that look for a failure first, in case it lies deeper than the search can go.
const PROBES: usize = 256;

/// Checks protocol `P` for safety and liveness in every run, with the election's ids and ports.
///
/// Gives up after `state_limit` states, each of which takes about 60 bytes. Progress is the share
/// of that limit used.
pub fn check<P: Protocol>(
    election: &Election,
    state_limit: usize,
    progress: &dyn Progress,
) -> Result<Checked, Error> {
    if election.nodes() > MAX_CHECKED_NODES {
        return Err(Error::TooLargeToCheck(election.nodes()));
    }
    let plan = |probe| {
        if probe == 0 {
            Plan::worst(election)
        } else {
            Plan::random(election, None, None, Seed(probe))
        }
    };
    let probed = trials::<P>(election, PROBES, plan, &Silent)?;
    let mut space = Space::<P>::new(election);
    let probed_failure = || trace::<P>(election, &probed.plan);

    // A run that merely grew too long proves little, so the survey looks for its circle.
    let (states, failure) = match probed.notable.violation {
        Some(Violation::Endless) | None => match survey(&mut space, state_limit, progress)? {
            (states, Survey::Sound { costliest, forwards_max }) => {
                let costliest = follow(&space, &costliest)?;
                return Ok(Checked { states, verdict: Verdict::Holds { costliest, forwards_max } });
            }
            (states, Survey::Failure(path)) => (states, follow(&space, &path)?),
            (states, Survey::Unfinished) if probed.violations > 0 => (states, probed_failure()?),
            (states, Survey::Unfinished) => {
                return Ok(Checked { states, verdict: Verdict::Unfinished });
            }
        },
        Some(_) => (0, probed_failure()?),
    };

    let (more_states, shortest) = shortest_failure(&mut space, state_limit, progress)?;
    let verdict = match shortest {
        Some(path) => Verdict::Fails { run: follow(&space, &path)?, shortest: true },
        None => Verdict::Fails { run: failure, shortest: false },
    };
    Ok(Checked { states: states.max(more_states), verdict })
}

/// Runs a path through the simulator, which gives its events and checks it once more.
fn follow<P: Protocol>(space: &Space<P>, path: &Path) -> Result<Outcome, Error> {
    let mut script: Vec<_> = path.moves.iter().map(|&step| space.event(step)).collect();
    let steps = script.len();
    script.extend(space.losses(path.end).filter(|_| !path.circles));
    let mut run = replay::<P>(space.election, &script)?;
    if path.circles {
        // Keep the way into the circle and one lap.
        let is_step = |&place: &usize| {
            matches!(run.events[place].event, EventKind::Wake | EventKind::Deliver)
        };
        let end = (0..run.events.len()).filter(is_step).nth(steps).unwrap_or(run.events.len());
        run.events.truncate(end);
        run.violation = Some(Violation::Endless);
    }
    Ok(run)
}
