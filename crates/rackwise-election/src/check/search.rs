//! Two ways through the states: depth first to survey them all, breadth first to a nearest failure.

use std::collections::hash_map::Entry;

use foldhash::{HashMap, HashSet};
use rackwise_core::Progress;

use super::space::{MoveId, Space, State};
use crate::{Error, Protocol};

/// Moves from the start.
pub(super) struct Path {
    pub(super) moves: Vec<MoveId>,
    pub(super) end: State,
    /// Whether the end lies earlier on the path too.
    pub(super) circles: bool,
}

pub(super) enum Survey {
    Sound { costliest: Path, forwards_max: u64 },
    Failure(Path),
    Unfinished,
}

/// The most messages, and the most forwards, that can still be sent from a state.
type Costs = [u32; 2];
/// Marks a state whose successors are still being searched.
const OPEN: Costs = [u32::MAX; 2];

const PROGRESS_STEP: usize = 1 << 14;

/// A state on the current path.
struct Frame {
    state: State,
    entered_by: MoveId,
    /// Its successors are those in the list of pending ones from here on.
    first_pending: usize,
    costs: Costs,
}

/// Visits every state. Going depth first also shows whether a run can circle, and what the
/// costliest run is. Returns the number of states too.
pub(super) fn survey<P: Protocol>(
    space: &mut Space<P>,
    limit: usize,
    progress: &dyn Progress,
) -> Result<(usize, Survey), Error> {
    let mut seen: HashMap<State, Costs> = HashMap::default();
    let mut frames: Vec<Frame> = Vec::new();
    let mut pending: Vec<(MoveId, State)> = vec![(0, space.start())];
    let include = |space: &Space<P>, frame: &mut Frame, step: MoveId, beyond: Costs| {
        let cost = space.cost(step);
        frame.costs =
            [0, 1].map(|kind| frame.costs[kind].max(beyond[kind].saturating_add(cost[kind])));
    };
    loop {
        let own = frames.last().map_or(0, |frame| frame.first_pending);
        let Some((step, state)) = (pending.len() > own).then(|| pending.pop()).flatten() else {
            let Some(done) = frames.pop() else { break };
            seen.insert(done.state, done.costs);
            frames
                .last_mut()
                .into_iter()
                .for_each(|frame| include(space, frame, done.entered_by, done.costs));
            continue;
        };
        let count = seen.len();
        let circles = match (seen.entry(state), frames.last_mut()) {
            (Entry::Vacant(_), _) if count >= limit => return Ok((count, Survey::Unfinished)),
            (Entry::Vacant(new), _) => {
                new.insert(OPEN);
                false
            }
            (Entry::Occupied(known), Some(frame)) if *known.get() != OPEN => {
                include(space, frame, step, *known.get());
                continue;
            }
            (Entry::Occupied(_), _) => true,
        };
        if circles || space.violation(state).is_some() {
            let moves = frames.iter().map(|frame| frame.entered_by).chain([step]).skip(1).collect();
            return Ok((seen.len(), Survey::Failure(Path { moves, end: state, circles })));
        }
        report(seen.len(), limit, progress);

        let mut frame =
            Frame { state, entered_by: step, first_pending: pending.len(), costs: [0; 2] };
        space.successors(state, |step, next| pending.push((step, next)))?;
        if space.is_full() {
            return Ok((seen.len(), Survey::Unfinished));
        }
        // Most successors are known. Looking them up in one go lets the cache misses overlap.
        let mut kept = frame.first_pending;
        for place in frame.first_pending..pending.len() {
            let (step, next) = pending[place];
            match seen.get(&next) {
                Some(&beyond) if beyond != OPEN => include(space, &mut frame, step, beyond),
                _ => (pending[kept], kept) = ((step, next), kept + 1),
            }
        }
        pending.truncate(kept);
        frames.push(frame);
    }
    let forwards_max = seen[&space.start()][1].into();
    Ok((seen.len(), Survey::Sound { costliest: costliest_path(space, &seen)?, forwards_max }))
}

fn costliest_path<P: Protocol>(
    space: &mut Space<P>,
    costs: &HashMap<State, Costs>,
) -> Result<Path, Error> {
    let mut path = Path { moves: Vec::new(), end: space.start(), circles: false };
    loop {
        let mut successors = Vec::new();
        space.successors(path.end, |step, next| successors.push((step, next)))?;
        let best =
            successors.into_iter().max_by_key(|(step, next)| space.cost(*step)[0] + costs[next][0]);
        let Some((step, next)) = best else { return Ok(path) };
        path.moves.push(step);
        path.end = next;
    }
}

/// A shortest path to a state with a violation, if there is one within the limit. Returns the
/// number of states too.
pub(super) fn shortest_failure<P: Protocol>(
    space: &mut Space<P>,
    limit: usize,
    progress: &dyn Progress,
) -> Result<(usize, Option<Path>), Error> {
    let mut seen: HashSet<State> = HashSet::default();
    // Each state, the place of the one before it, and the move between them.
    let mut queue: Vec<(State, u32, MoveId)> = vec![(space.start(), 0, 0)];
    let (mut place, mut successors) = (0, Vec::new());
    while place < queue.len() {
        space.successors(queue[place].0, |step, next| successors.push((step, next)))?;
        for (step, next) in successors.drain(..).filter(|(_, next)| seen.insert(*next)) {
            if queue.len() >= limit.min(u32::MAX as usize) || space.is_full() {
                return Ok((queue.len(), None));
            }
            queue.push((next, place as u32, step));
            report(queue.len(), limit, progress);
            if space.violation(next).is_some() {
                let back =
                    std::iter::successors(Some(queue.len() - 1), |&at| Some(queue[at].1 as usize));
                let mut moves: Vec<_> =
                    back.take_while(|&at| at > 0).map(|at| queue[at].2).collect();
                moves.reverse();
                return Ok((queue.len(), Some(Path { moves, end: next, circles: false })));
            }
        }
        if space.is_full() {
            break;
        }
        place += 1;
    }
    Ok((queue.len(), None))
}

fn report(states: usize, limit: usize, progress: &dyn Progress) {
    if states.is_multiple_of(PROGRESS_STEP) {
        progress.advance(PROGRESS_STEP as f64 / limit as f64);
    }
}
