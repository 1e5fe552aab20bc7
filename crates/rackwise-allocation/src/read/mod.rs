//! Graphs, machines and traces from the text of users' files.

mod graph;
mod jobs;
mod machines;
mod sacct;
mod swf;
mod trace;

use rackwise_core::{ParseError, Reading};

pub use self::graph::{Processes, Profile, graph};
pub use self::machines::{Roster, machines};
pub use self::trace::Trace;

/// Reads a trace in the Standard Workload Format, from `sacct -P`, or as a table of jobs, whichever it is.
/// A table can name the hosts and features of a `roster`.
pub fn trace(text: &str, roster: Option<&Roster>) -> Result<Reading<Trace>, ParseError> {
    let mut trace = if swf::is_one(text) {
        swf::read(text)?
    } else if let Some(trace) = sacct::read(text)? {
        trace
    } else {
        jobs::read(text, roster)?
    };
    trace.note_skipped();
    if trace.jobs.is_empty() {
        let remedy = if trace.notes.is_empty() {
            "add a row for each".to_owned()
        } else {
            trace.notes.join(" ")
        };
        return Err(ParseError::in_span(text, 0..0, "the trace has no job that can run", remedy));
    }
    Ok(Reading { notes: std::mem::take(&mut trace.notes), value: trace })
}
