//! A table of jobs.

use rackwise_core::sheet::{Field, Sheet};
use rackwise_core::{Bytes, Number, ParseError, Seconds};

use super::{Roster, Trace};
use crate::{Job, MAX_HOSTS};

const FIELDS: [Field; 11] = [
    Field::required(&["arrival_s", "arrival", "submit"]).with_unit(),
    Field::required(&["work", "runtime"]).with_unit(),
    Field::optional(&["id", "name", "job", "job_id"]),
    Field::optional(&["processors", "width"]),
    Field::optional(&["estimate"]).with_unit(),
    Field::optional(&["owner", "user"]),
    Field::optional(&["host", "home"]),
    Field::optional(&["priority"]),
    Field::optional(&["size"]).with_unit(),
    Field::optional(&["memory"]).with_unit(),
    Field::optional(&["features"]),
];
const ID: usize = 2;
const WIDTH: usize = 3;
const ESTIMATE: usize = 4;
const OWNER: usize = 5;
const HOST: usize = 6;
const PRIORITY: usize = 7;
const SIZE: usize = 8;
const MEMORY: usize = 9;
const FEATURES: usize = 10;

pub(super) fn read(text: &str, roster: Option<&Roster>) -> Result<Trace, ParseError> {
    let sheet = Sheet::find_header(text, &FIELDS)?.ok_or_else(|| {
        let remedy =
            "give SWF, the output of `sacct -P`, or a table with the columns arrival_s and work";
        ParseError::at(
            text,
            rackwise_core::sheet::lines(text).next().unwrap_or(text),
            "this is no trace that rackwise knows",
            remedy,
        )
    })?;
    let mut trace = Trace::default();
    trace.notes = sheet.reading(()).notes;
    sheet.each_row(|row| {
        let mut job =
            Job::new(row.required::<Seconds>(0)?.seconds(), row.required::<Seconds>(1)?.seconds());
        job.estimate = row.optional(ESTIMATE)?.map_or(job.work, Seconds::seconds);
        job.size = row.optional(SIZE)?.map_or(0.0, Bytes::bytes) as f32;
        job.needs.memory = row.optional(MEMORY)?.map_or(0.0, Bytes::bytes) as f32;
        job.width = match row.optional_whole_number(WIDTH)?.unwrap_or(1) {
            width @ 1..=MAX_HOSTS => width as u32,
            _ => {
                return Err(row.fault(
                    WIDTH,
                    "this number of processors is out of range",
                    format!("give 1 to {MAX_HOSTS}"),
                ));
            }
        };
        job.priority = match row.optional(PRIORITY)?.map_or(0.0, Number::value) {
            priority @ ..=255.0 if priority.fract() == 0.0 => priority as u8,
            _ => {
                return Err(row.fault(
                    PRIORITY,
                    "this priority is out of range",
                    "give a whole number from 0 to 255",
                ));
            }
        };
        for feature in super::machines::features(row.optional_text(FEATURES)) {
            let unknown = || {
                row.fault(
                    FEATURES,
                    format!("no host has the feature `{feature}`"),
                    "give `machines` that have it",
                )
            };
            job.needs.features |=
                roster.and_then(|roster| roster.feature(feature)).ok_or_else(unknown)?;
        }
        let home = match (row.optional_text(HOST), roster) {
            (None, _) => None,
            (Some(name), Some(roster)) => Some(roster.host(name).ok_or_else(|| {
                row.fault(HOST, format!("there is no host `{name}`"), "use the machines' names")
            })?),
            (Some(_), None) => Some(row.whole_number(HOST)?.min(MAX_HOSTS) as u32),
        };
        let number = (trace.jobs.len() + 1).to_string();
        let owner = row.optional_text(OWNER).or(row.optional_text(HOST)).unwrap_or_default();
        trace.push(row.optional_text(ID).unwrap_or(&number), owner, home, job);
        Ok(())
    })?;
    Ok(trace)
}
