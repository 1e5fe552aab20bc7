//! A file of flows.

use foldhash::HashMap;
use rackwise_core::sheet::{Field, Row, Sheet};
use rackwise_core::{Bandwidth, Bytes, Number, ParseError, Seconds};

use crate::{Error, Flow, MAX_TASKS, Reading, TaskId, Work, Workload};

const FIELDS: [Field; 10] = [
    Field::required(&["src", "source", "from", "sender"]),
    Field::required(&["dst", "destination", "dest", "target", "to", "receiver"]),
    Field::required(&["size", "bytes"]).with_unit(),
    Field::optional(&["start", "starttime", "arrival", "time"]).with_unit(),
    Field::optional(&["weight"]),
    Field::optional(&["cap", "ratecap", "maxrate"]).with_unit(),
    Field::optional(&["job"]),
    Field::optional(&["id", "name"]),
    Field::optional(&["after", "dependson"]),
    Field::optional(&["compute"]).with_unit(),
];
const START: usize = 3;
const WEIGHT: usize = 4;
const CAP: usize = 5;
const JOB: usize = 6;
const ID: usize = 7;
const AFTER: usize = 8;
const COMPUTE: usize = 9;

/// Reads a [`sheet`](rackwise_core::sheet) with the columns `src`, `dst` and `size`, and returns
/// its flows in order.
///
/// Optional columns are `start`, `weight`, `cap`, `job`, `id`, `after` (the ids of flows to wait
/// for, with blanks or `+` between) and `compute` (time that the sender then computes first).
/// `find_host` gives a host's number, or a remedy.
pub fn flows(
    text: &str,
    mut find_host: impl FnMut(&str) -> Result<u32, String>,
) -> Result<Reading<Workload>, ParseError> {
    let sheet = Sheet::new(text, &FIELDS)?;
    let mut workload = Workload::new();
    let (mut ids, mut waits) = (HashMap::default(), Vec::new());
    // The text of each task that takes part in a dependency, for errors.
    let mut lines: HashMap<TaskId, &str> = HashMap::default();
    sheet.each_row(|row| {
        let mut host = |field| {
            let name = row.text(field)?;
            find_host(name).map_err(|remedy| {
                row.fault(field, format!("the network has no host `{name}`"), remedy)
            })
        };
        let mut flow = Flow::new(host(0)?, host(1)?, row.required::<Bytes>(2)?.bytes());
        flow.weight = weight(row)?;
        flow.cap = row.optional(CAP)?.map_or(f64::INFINITY, Bandwidth::bytes_per_second);
        let start = row.optional(START)?.map_or(0.0, Seconds::seconds);
        if workload.tasks.len() >= MAX_TASKS {
            return Err(ParseError::caused_by(text, row.line(), Error::TooManyTasks));
        }
        workload.enter_job(row.optional_text(JOB).unwrap_or("flows"));
        let compute = row.optional(COMPUTE)?.map(Seconds::seconds).filter(|&seconds| seconds > 0.0);
        let compute = compute.map(|seconds| {
            workload.add(Work::Compute { host: flow.from, seconds, weight: 1.0 }, start)
        });
        let task = workload.flow(flow, start);
        compute.into_iter().for_each(|compute| workload.after(compute, task));

        if let Some(id) = row.optional_text(ID)
            && ids.insert(id, task).is_some()
        {
            return Err(row.fault(
                ID,
                format!("the id `{id}` is used twice"),
                "give each flow its own",
            ));
        }
        if let Some(after) = row.optional_text(AFTER).filter(|&after| after != "-") {
            let earlier = after.split([' ', '+', ';', ',']).filter(|id| !id.is_empty());
            waits.extend(earlier.map(|id| (id, compute.unwrap_or(task))));
            lines.extend(compute.into_iter().chain([task]).map(|task| (task, row.line())));
        }
        Ok(())
    })?;

    for (id, task) in waits {
        let unknown = || {
            ParseError::at(
                text,
                id,
                format!("no flow has the id `{id}`"),
                "name one from the `id` column",
            )
        };
        workload.after(*ids.get(id).ok_or_else(unknown)?, task);
    }
    if !lines.is_empty()
        && let Err(Error::Task { task, cause, remedy }) = workload.check(|_| true)
    {
        let line = lines.get(&task).copied().unwrap_or(&text[..0]);
        return Err(ParseError::at(text, line, format!("this flow {cause}"), remedy));
    }
    label(&mut workload);
    Ok(sheet.reading(workload))
}

fn weight(row: &Row) -> Result<f64, ParseError> {
    match row.optional(WEIGHT)?.map_or(1.0, Number::value) {
        weight @ 1e-18..=1e18 => Ok(weight),
        _ => Err(row.fault(WEIGHT, "this weight is out of range", "give a positive one")),
    }
}

/// Labels each flow by its own values, so that its path does not depend on the order of the rows.
/// Flows that are alike in all of them are numbered.
fn label(workload: &mut Workload) {
    let in_order = workload.tasks.is_sorted_by(|a, b| a.start < b.start);
    let mut copies: HashMap<(u32, u32, u64), u64> = HashMap::default();
    for task in &mut workload.tasks {
        if let Work::Flow(flow) = &mut task.work {
            flow.label = task.start.to_bits() ^ flow.size.to_bits().rotate_left(32);
            if !in_order {
                let earlier = copies.entry((flow.from, flow.to, flow.label)).or_default();
                flow.label = flow.label.wrapping_add(*earlier);
                *earlier += 1;
            }
        }
    }
}
