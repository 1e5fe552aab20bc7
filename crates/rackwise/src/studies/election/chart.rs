//! A run's trace as a message sequence chart.

use std::collections::{HashMap, VecDeque};

use rackwise_election::{Event, EventKind};

use super::Case;
use crate::report::{Arrow, SequenceChart};

const MOST_LANES: usize = 9;
const MOST_ROWS: usize = 80;

/// The chart of a case's notable run. `None` if it has no events, or too many nodes to read.
pub fn sequence_chart(case: &Case) -> Option<SequenceChart> {
    let run =
        case.notable.as_ref().filter(|run| !run.events.is_empty() && case.nodes() <= MOST_LANES)?;
    let lane = |(node, &id): (usize, &u32)| {
        if id as usize == node { format!("node {node}") } else { format!("node {node} (id {id})") }
    };
    let mut chart = SequenceChart {
        lanes: case.ids.iter().enumerate().map(lane).collect(),
        arrows: Vec::new(),
        marks: Vec::new(),
        caption: String::new(),
    };

    // A send shares the row of the step that caused it, and every other event has its own.
    let mut sent_in: HashMap<(usize, usize, &str), VecDeque<usize>> = HashMap::new();
    let mut rows = 0;
    for Event { event, from, to, kind, content } in &run.events {
        let (from, to) = (*from, to.unwrap_or(*from));
        match event {
            EventKind::Send => sent_in.entry((from, to, content)).or_default().push_back(rows - 1),
            _ if rows >= MOST_ROWS => {}
            EventKind::Wake => chart.marks.push((from, rows, "wakes".to_owned())),
            EventKind::Decide => chart.marks.push((from, rows, format!("learns that {to} leads"))),
            EventKind::Deliver | EventKind::Drop => chart.arrows.push(Arrow {
                from: (from, sent_in.get_mut(&(from, to, content))?.pop_front()?),
                to: (to, rows),
                label: content.clone(),
                kind: run.by_kind.iter().position(|(name, _)| name == kind).unwrap_or(0),
                lost: *event == EventKind::Drop,
            }),
        }
        rows += usize::from(*event != EventKind::Send);
    }
    let end = run
        .violation
        .map_or("It elects one leader".to_owned(), |violation| format!("It fails: {violation}"));
    let cut = if rows > MOST_ROWS {
        format!(" These are the first {MOST_ROWS} of its {rows} steps.")
    } else {
        String::new()
    };
    chart.caption = format!(
        "A run of {}, with time running down. Dashed messages are lost. {end}.{cut}",
        case.label()
    );
    Some(chart)
}
