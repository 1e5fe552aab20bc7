//! A file of hosts.

use foldhash::HashSet;
use rackwise_core::sheet::{Field, Row, Sheet};
use rackwise_core::{
    Joules, MAX_NAME_BYTES, Number, ParseError, Reading, Refuse, Seconds, Watts, cause_and_remedy,
};

use super::{Server, find_server};
use crate::host::MAX_CLUSTER_CORES;
use crate::models::{Curve, Espc, Sc, Sleep};
use crate::{Error, Host, MAX_HOSTS};

const FIELDS: [Field; 12] = [
    Field::required(&["name", "host", "hostname"]),
    Field::required(&["cores", "cpus"]),
    Field::required(&["speed"]),
    Field::optional(&["idle_w", "idle", "idle_power"]).with_unit(),
    Field::optional(&["first_w", "first", "first_power"]).with_unit(),
    Field::optional(&["max_w", "max", "max_power", "peak", "peak_power"]).with_unit(),
    Field::optional(&["saturation"]),
    Field::optional(&["curve"]),
    Field::optional(&["count"]),
    Field::optional(&["sleep_w", "sleep_power"]).with_unit(),
    Field::optional(&["wake_s", "wake_time"]).with_unit(),
    Field::optional(&["wake_j", "wake_energy"]).with_unit(),
];
const IDLE: usize = 3;
const FIRST: usize = 4;
const MAX: usize = 5;
const SATURATION: usize = 6;
const CURVE: usize = 7;
const COUNT: usize = 8;
const SLEEP: usize = 9;
const WAKE_TIME: usize = 10;
const WAKE_ENERGY: usize = 11;

/// When hosts sleep, and their figures for it unless they have their own.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct SleepSettings {
    /// The idle time before sleep. With none, no host sleeps.
    pub after: Option<Seconds>,
    /// The draw while asleep.
    pub power: Option<Watts>,
    /// The time that waking takes.
    pub wake_time: Option<Seconds>,
    /// The energy that it takes. By default a host wakes at its peak draw.
    pub wake_energy: Option<Joules>,
}

impl SleepSettings {
    /// The host with this sleep state, if there is one.
    pub fn apply(self, host: Host) -> Result<Host, Error> {
        let Some(after) = self.after.map(Seconds::seconds) else { return Ok(host) };
        let (Some(power), Some(wake_time)) = (self.power, self.wake_time.map(Seconds::seconds))
        else {
            return Err(Error::parameters(
                "sleep needs its draw and the time to wake",
                "set `sleep-power` and `wake-time`, or give the hosts the columns sleep_w and wake_s",
            ));
        };
        let wake_energy = self.wake_energy.map_or(wake_time * host.peak_watts(), Joules::joules);
        host.with_sleep(Sleep { after, watts: power.watts(), wake_time, wake_energy })
    }
}

/// Reads the columns `name`, `cores` and `speed`, and for the draw either `idle_w`, `first_w`, `max_w`
/// and optionally `saturation`, or a `curve` that names one of the `servers`.
///
/// A `count` makes so many hosts of a row, numbered from 1. The columns `sleep_w`, `wake_s` and
/// `wake_j` win over `sleep`.
pub fn hosts(
    text: &str,
    servers: &[Server],
    sleep: SleepSettings,
) -> Result<Reading<Vec<Host>>, ParseError> {
    let sheet = Sheet::new(text, &FIELDS)?;
    let (mut hosts, mut names, mut cores) = (Vec::new(), HashSet::default(), 0);
    sheet.each_row(|row| {
        let own_sleep = SleepSettings {
            after: sleep.after,
            power: row.optional(SLEEP)?.or(sleep.power),
            wake_time: row.optional(WAKE_TIME)?.or(sleep.wake_time),
            wake_energy: row.optional(WAKE_ENERGY)?.or(sleep.wake_energy),
        };
        let host = own_sleep.apply(host(row, servers)?).map_err(|error| in_row(row, error))?;
        let count = row.optional_whole_number(COUNT)?.unwrap_or(1);
        cores += count.min(MAX_HOSTS) * host.profile.full;
        if count > MAX_HOSTS - hosts.len() || cores > MAX_CLUSTER_CORES {
            let cause =
                format!("this passes the limit of {MAX_HOSTS} hosts or {MAX_CLUSTER_CORES} cores");
            return Err(row.fault_in_line(cause, "use fewer"));
        }
        if host.name.len() > MAX_NAME_BYTES {
            return Err(row.fault(
                0,
                format!("this name is past the limit of {MAX_NAME_BYTES} bytes"),
                "shorten it",
            ));
        }
        for number in 1..=count {
            let mut copy = host.clone();
            if count > 1 {
                copy.name = format!("{}-{number}", host.name);
            }
            if !names.insert(copy.name.clone()) {
                let cause = format!("the name `{}` is used twice", copy.name);
                return Err(row.fault(0, cause, "give each host its own"));
            }
            hosts.push(copy);
        }
        Ok(())
    })?;
    if hosts.is_empty() {
        return Err(ParseError::in_span(text, 0..0, "the file has no host", "add a row for each"));
    }
    let mut notes = sheet.reading(()).notes;
    if sleep.after.is_none() && sheet.heading(SLEEP).is_some() {
        notes.push("No host sleeps, as `sleep-after` is not set.".to_owned());
    }
    Ok(Reading { value: hosts, notes })
}

fn host(row: &Row, servers: &[Server]) -> Result<Host, ParseError> {
    let (name, cores) = (row.text(0)?, row.whole_number(1)?);
    let compute = Sc { cores, speed: row.required::<Number>(2)?.value() };
    let watts = |field| row.required(field).map(Watts::watts);
    let host = if let Some(curve) = row.optional_text(CURVE).filter(|&curve| curve != "-") {
        if [IDLE, FIRST, MAX].iter().any(|&field| watts(field).is_ok()) {
            return Err(row.fault(
                CURVE,
                "this host has both watts and a curve",
                "keep one of them",
            ));
        }
        let server = find_server(servers, curve).map_err(|error| {
            let (cause, remedy) = cause_and_remedy(error);
            row.fault(CURVE, cause, remedy)
        })?;
        Curve::new(server.points(), cores).and_then(|curve| Host::new(name, compute, curve))
    } else {
        let saturation = row.optional_whole_number(SATURATION)?.unwrap_or(cores);
        let power = Espc { idle: watts(IDLE)?, first: watts(FIRST)?, max: watts(MAX)?, saturation };
        let Espc { idle, first, max, .. } = power;
        let (field, cause) = match () {
            () if max < idle => (MAX, format!("the peak of {max} W is below the idle {idle} W")),
            () if first < idle => {
                (FIRST, format!("{first} W with one process is below the idle {idle} W"))
            }
            () if max < first => {
                (MAX, format!("the peak of {max} W is below the {first} W with one process"))
            }
            () => return Host::new(name, compute, power).map_err(|error| in_row(row, error)),
        };
        return Err(row.fault(
            field,
            cause,
            "give whole draws, which rise from idle_w over first_w to max_w",
        ));
    };
    host.map_err(|error| in_row(row, error))
}

fn in_row(row: &Row, error: Error) -> ParseError {
    let (cause, remedy) = cause_and_remedy(error);
    row.fault_in_line(cause, remedy)
}
