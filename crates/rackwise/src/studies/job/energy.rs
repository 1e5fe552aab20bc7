//! What a job's servers draw.

use std::collections::BTreeMap;

use foldhash::HashMap;
use rackwise_core::closest;
use rackwise_power::read::{self, SleepSettings};
use rackwise_topology::{Network, NodeId};

use super::Job;
use crate::hostfile::machine;
use crate::input::parse_file;
use crate::{Context, Error};

/// The watts of all servers that have a rank.
#[derive(Debug, Clone, Copy)]
pub(super) struct Draw {
    computing: f64,
    communicating: f64,
}

impl Draw {
    /// `None` if the study says nothing of power.
    pub(super) fn of(
        study: &Job,
        network: &Network,
        hosts: &[NodeId],
        context: &Context,
    ) -> Result<Option<Self>, Error> {
        let ranks_by_server = || {
            let mut ranks = BTreeMap::<&str, usize>::new();
            hosts.iter().for_each(|&host| *ranks.entry(machine(network, host)).or_default() += 1);
            ranks
        };
        let Some(file) = &study.power else {
            return Ok(study.busy_power.zip(study.idle_power).map(|(busy, idle)| {
                let servers = ranks_by_server().len() as f64;
                Self { computing: servers * busy.watts(), communicating: servers * idle.watts() }
            }));
        };
        let curves = study
            .curves
            .as_ref()
            .map(|file| parse_file(file, context, read::servers))
            .transpose()?
            .unwrap_or_default();
        let models =
            parse_file(file, context, |text| read::hosts(text, &curves, SleepSettings::default()))?;
        let by_name: HashMap<&str, _> =
            models.iter().map(|model| (model.name.as_str(), model)).collect();
        let mut draw = Self { computing: 0.0, communicating: 0.0 };
        for (name, ranks) in ranks_by_server() {
            let model = by_name
                .get(name)
                .copied()
                .or(models.first().filter(|_| models.len() == 1))
                .ok_or_else(|| {
                    let hint = closest(name, models.iter().map(|model| model.name.as_str()))
                        .map(|it| format!("; the closest is `{it}`"));
                    Error::file(
                        file,
                        format!("no row is named `{name}`"),
                        format!(
                            "add one for each server, or keep a single row for all{}",
                            hint.unwrap_or_default()
                        ),
                    )
                })?;
            draw.computing += model.watts(ranks);
            draw.communicating += model.idle_watts();
        }
        Ok(Some(draw))
    }

    /// The joules of a job that takes so many seconds in all.
    pub(super) fn joules(self, study: &Job, seconds: f64) -> f64 {
        self.computing * study.computation() + self.communicating * (seconds - study.computation())
    }
}
