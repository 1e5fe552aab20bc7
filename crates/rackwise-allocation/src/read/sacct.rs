//! What Slurm's `sacct -P` prints.

use rackwise_core::ParseError;
use rackwise_core::sheet::{Field, Moment, Row, Sheet, lines};

use super::Trace;
use crate::{Job, MAX_HOSTS};

const FIELDS: [Field; 15] = [
    Field::optional(&["JobID"]),
    Field::optional(&["JobIDRaw"]),
    Field::optional(&["Submit"]),
    Field::optional(&["Start"]),
    Field::optional(&["End"]),
    Field::optional(&["ElapsedRaw"]),
    Field::optional(&["Elapsed"]),
    Field::optional(&["AllocCPUS"]),
    Field::optional(&["NCPUS"]),
    Field::optional(&["ReqCPUS"]),
    Field::optional(&["NNodes"]),
    Field::optional(&["Timelimit"]),
    Field::optional(&["TimelimitRaw"]),
    Field::optional(&["User"]),
    Field::optional(&["State"]),
];
const IDS: [usize; 2] = [0, 1];
const SUBMIT: usize = 2;
const START: usize = 3;
const END: usize = 4;
const ELAPSED: [usize; 2] = [5, 6];
const WIDTHS: [usize; 4] = [7, 8, 9, 10];
const LIMIT: usize = 11;
const LIMIT_IN_MINUTES: usize = 12;
const USER: usize = 13;
const STATE: usize = 14;
const REMEDY: &str = "run sacct -P --format=JobID,User,Submit,Start,End,AllocCPUS,Timelimit,State";

/// `None` unless the text has a header with a job id and a column that only `sacct` has. Times count
/// from the first submission.
pub(super) fn read(text: &str) -> Result<Option<Trace>, ParseError> {
    let requiring = |id: usize| {
        let mut fields = FIELDS;
        fields[id] = Field::required([&["JobID"], &["JobIDRaw"]][id]);
        fields
    };
    let fields = IDS.map(requiring);
    let Some(sheet) = Sheet::find_header(text, &fields[0])?
        .map_or_else(|| Sheet::find_header(text, &fields[1]), |it| Ok(Some(it)))?
    else {
        return Ok(None);
    };
    let first =
        |fields: &[usize]| fields.iter().copied().find(|&field| sheet.heading(field).is_some());
    if first(&[START, END, ELAPSED[0], ELAPSED[1], WIDTHS[0], WIDTHS[1], STATE]).is_none() {
        return Ok(None);
    }
    if let Some(rule) =
        lines(text).take(3).find(|line| line.starts_with("---") && line.contains("- -"))
    {
        return Err(ParseError::at(
            text,
            rule,
            "without -P, sacct cuts cells short and leaves empty ones out",
            REMEDY,
        ));
    }
    let has_times = first(&ELAPSED).or(first(&[START]).and(first(&[END])));
    let (Some(id), Some(_), Some(width), Some(_)) =
        (first(&IDS), first(&[SUBMIT]), first(&WIDTHS), has_times)
    else {
        let header = first(&IDS).and_then(|id| sheet.heading(id)).unwrap_or(text);
        return Err(ParseError::at(
            text,
            header,
            "a replay needs each job's submit time, run time and processors",
            REMEDY,
        ));
    };
    let (elapsed, has_start, has_end) =
        (first(&ELAPSED), first(&[START]).is_some(), first(&[END]).is_some());

    let (mut trace, notes) = (Trace::default(), sheet.reading(()).notes);
    // `sacct` prints many columns that a replay has no use for.
    trace.notes.extend(notes.into_iter().filter(|note| !note.starts_with("Ignored")));
    sheet.each_row(|row| {
        let (id, state) = (row.text(id)?, row.optional_text(STATE).unwrap_or_default());
        if id.contains('.') {
            trace.skip("of job steps, which are parts of jobs");
            return Ok(());
        }
        let (start, end, width) = (moment(row, START)?, moment(row, END)?, count(row, width)?);
        let is_in = |states: &[&str]| states.iter().any(|it| it.eq_ignore_ascii_case(state));
        if (has_start && start.is_none()) || is_in(&["pending"]) || width == 0 {
            trace.skip("of jobs that never started");
            return Ok(());
        } else if (has_end && end.is_none()) || is_in(&["running", "suspended"]) {
            trace.skip("of jobs that had not ended");
            return Ok(());
        }
        let work = match elapsed {
            Some(field) => duration(row, field)?,
            None => start.zip(end).map(|(start, end)| end - start),
        };
        let (Some(arrival), Some(work @ 0.0..)) = (moment(row, SUBMIT)?, work) else {
            trace.skip("whose submit time or run time is unknown");
            return Ok(());
        };
        // Slurm gives such a job the time of its cancellation as its start.
        if work == 0.0 && state.to_ascii_lowercase().starts_with("cancelled") {
            trace.skip("of jobs that never started");
            return Ok(());
        }
        let estimate = duration(row, LIMIT)?
            .or(duration(row, LIMIT_IN_MINUTES)?.map(|minutes| 60.0 * minutes));
        let job = Job { estimate: estimate.unwrap_or(work), width, ..Job::new(arrival, work) };
        trace.push(id, row.optional_text(USER).unwrap_or_default(), None, job);
        Ok(())
    })?;
    if width == WIDTHS[3] {
        trace.notes.push("With no column of CPUs, each node counts as one processor.".to_owned());
    }
    let earliest = trace.jobs.iter().map(|job| job.arrival).fold(f64::MAX, f64::min);
    trace.jobs.iter_mut().for_each(|job| job.arrival -= earliest);
    Ok(Some(trace))
}

/// A cell, unless it is one of Slurm's words for no value.
fn known<'a>(row: &Row<'a>, field: usize) -> Option<&'a str> {
    const NO_VALUE: [&str; 5] = ["unknown", "none", "unlimited", "partition_limit", "invalid"];
    row.optional_text(field)
        .filter(|cell| !NO_VALUE.iter().any(|word| word.eq_ignore_ascii_case(cell)))
}

/// A date, or seconds since 1970.
fn moment(row: &Row, field: usize) -> Result<Option<f64>, ParseError> {
    let parse = |cell: &str| match cell.parse::<u32>() {
        Ok(seconds @ 100_000_000..) => Ok(f64::from(seconds)),
        _ => cell.parse().map(|Moment(seconds)| seconds),
    };
    known(row, field)
        .map(parse)
        .transpose()
        .map_err(|error| row.fault(field, error.cause, error.remedy))
}

/// `[DAYS-][HOURS:]MINUTES:SECONDS`, or a plain number in a raw column.
fn duration(row: &Row, field: usize) -> Result<Option<f64>, ParseError> {
    let Some(cell) = known(row, field) else { return Ok(None) };
    let number =
        |text: &str| text.parse::<f64>().ok().filter(|number| (0.0..=1e12).contains(number));
    let (days, clock) = cell.split_once('-').unwrap_or(("0", cell));
    let colons = if field == ELAPSED[0] || field == LIMIT_IN_MINUTES { 0..=0 } else { 1..=2 };
    let seconds = clock.split(':').try_fold(0.0, |sum, part| Some(sum * 60.0 + number(part)?));
    let total = number(days).zip(seconds).filter(|_| colons.contains(&clock.matches(':').count()));
    total.map(|(days, seconds)| Some(days * 86_400.0 + seconds)).ok_or_else(|| {
        row.fault(
            field,
            format!("`{cell}` is not a duration"),
            "write it as sacct does, like 1-02:30:00",
        )
    })
}

/// Without `--noconvert`, 2048 is printed as `2K`.
fn count(row: &Row, field: usize) -> Result<u32, ParseError> {
    let in_k =
        row.text(field)?.strip_suffix(['K', 'k']).and_then(|number| number.parse::<f64>().ok());
    match in_k
        .map_or_else(|| row.whole_number(field), |number| Ok((number * 1024.0).round() as usize))?
    {
        count @ ..=MAX_HOSTS => Ok(count as u32),
        _ => Err(row.fault(
            field,
            "these are too many processors",
            format!("give at most {MAX_HOSTS}"),
        )),
    }
}
