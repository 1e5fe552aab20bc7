//! The hosts, tasks and options of each trial, from files or at random.

use std::borrow::Cow;
use std::sync::Arc;

use foldhash::HashMap;
use rackwise_core::{Distribution, Seconds, Seed, closest};
use rackwise_power::read::{self, SleepSettings};
use rackwise_power::{Cluster, Poisson};
use rackwise_power::{Crash, Host, Options, Task};

use super::Energy;
use crate::input::parse_file;
use crate::{Context, Error};

pub(super) struct Trial {
    pub(super) hosts: Arc<Vec<Host>>,
    pub(super) tasks: Arc<Vec<Task>>,
}

/// The first trial. Later ones share what it read from files.
pub(super) fn first_trial(study: &Energy, context: &Context) -> Result<Trial, Error> {
    let seed = context.seed.child(0);
    let hosts = match &study.hosts {
        None => random_hosts(study, seed)?,
        Some(file) => {
            let servers = study
                .curves
                .as_ref()
                .map(|file| parse_file(file, context, read::servers))
                .transpose()?;
            parse_file(file, context, |text| {
                read::hosts(text, &servers.unwrap_or_default(), sleep(study))
            })?
        }
    };
    let tasks = match &study.tasks {
        None => random_tasks(study, &hosts, seed)?,
        Some(file) => parse_file(file, context, |text| read::tasks(text, &hosts))?,
    };
    Ok(Trial { hosts: Arc::new(hosts), tasks: Arc::new(tasks) })
}

impl Trial {
    pub(super) fn another(&self, study: &Energy, seed: Seed) -> Result<Self, Error> {
        let hosts = match study.hosts {
            None => Arc::new(random_hosts(study, seed)?),
            Some(_) => self.hosts.clone(),
        };
        let tasks = match study.tasks {
            None => Arc::new(random_tasks(study, &hosts, seed)?),
            Some(_) => self.tasks.clone(),
        };
        Ok(Self { hosts, tasks })
    }

    /// The tasks with the study's clients and deadlines.
    pub(super) fn adjusted_tasks(&self, study: &Energy) -> Cow<'_, [Task]> {
        let mut tasks = Cow::Borrowed(&self.tasks[..]);
        if let Some(clients) = study.clients {
            tasks
                .to_mut()
                .iter_mut()
                .zip((0..clients).cycle())
                .for_each(|(task, client)| task.client = client);
        }
        if let Some(factor) = study.deadline_factor {
            let slowest =
                self.hosts.iter().map(|host| host.compute().speed).fold(f64::MAX, f64::min);
            for task in tasks.to_mut().iter_mut().filter(|task| task.deadline.is_infinite()) {
                task.deadline = factor.value() * task.work / slowest;
            }
        }
        tasks
    }
}

fn sleep(study: &Energy) -> SleepSettings {
    let Energy { sleep_after: after, sleep_power: power, wake_time, wake_energy, .. } = *study;
    SleepSettings { after, power, wake_time, wake_energy }
}

fn random_hosts(study: &Energy, seed: Seed) -> Result<Vec<Host>, Error> {
    let or = |given: &Option<Distribution>, default: &str| {
        given
            .clone()
            .map_or_else(|| default.parse(), Ok)
            .map_err(|error| Error::from_model("peers", error))
    };
    let cluster = Cluster {
        count: study.peers.unwrap_or(0),
        cores: study.cores.unwrap_or(1),
        speed: or(&study.speed, "0.7-1.3")?,
        idle: or(&study.idle, "80-130")?,
        extra: or(&study.extra, "30-90")?,
    };
    let hosts = cluster.draw(seed.child(0)).map_err(|error| Error::from_model("peers", error))?;
    let asleep = hosts.into_iter().map(|host| sleep(study).apply(host));
    asleep.collect::<Result<_, _>>().map_err(|error| Error::from_model("sleep-after", error))
}

fn random_tasks(study: &Energy, hosts: &[Host], seed: Seed) -> Result<Vec<Task>, Error> {
    let poisson = Poisson {
        count: study.count.unwrap_or(10_000),
        load: study.load.map_or(0.0, |load| load.value()),
        work: study.work.clone().unwrap_or(Distribution::UNIT_EXPONENTIAL),
    };
    poisson.draw(hosts, seed.child(1)).map_err(|error| Error::from_model("load", error))
}

pub(super) fn options(study: &Energy, hosts: &[Host], context: &Context) -> Result<Options, Error> {
    let names = || hosts.iter().map(|host| host.name.as_str());
    let by_name: HashMap<&str, u32> =
        names().zip(0..).filter(|_| !study.crash.is_empty()).collect();
    let crash = |text: &String| {
        let (name, time) = text.rsplit_once('@').ok_or_else(|| {
            Error::setting(
                "crash",
                format!("the crash `{text}` has no time"),
                "write it like node3@10s",
            )
        })?;
        let host = *by_name.get(name).ok_or_else(|| {
            let example = closest(name, names()).or(names().next()).unwrap_or_default();
            Error::setting(
                "crash",
                format!("there is no host `{name}` to crash"),
                format!("name one, such as `{example}`"),
            )
        })?;
        let time: Seconds = time.parse().map_err(|error| Error::from_model("crash", error))?;
        Ok(Crash { host, time: time.seconds() })
    };
    Ok(Options {
        delay: study.delay.map_or(0.0, Seconds::seconds),
        crashes: study.crash.iter().map(crash).collect::<Result<_, Error>>()?,
        detection: study.detection.map_or(0.0, Seconds::seconds),
        timeline: context.wants_report_or(&["timeline"]),
        prices: study
            .price
            .as_ref()
            .map(|file| parse_file(file, context, read::prices))
            .transpose()?,
        carbon: study
            .carbon
            .as_ref()
            .map(|file| parse_file(file, context, read::carbon))
            .transpose()?,
    })
}
