//! How well the paper's models describe a user's servers.

use std::path::PathBuf;

use rackwise_core::Watts;
use rackwise_power::fit::{self, Fit as Fitted};
use rackwise_power::models::{Espc, Sc, Spc};
use rackwise_power::read::{self, Measurements, Server};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::input::parse_file;
use crate::report::{Axis, Block, Plot, Series, Stroke, Tone};
use crate::study::{check_ranges, check_relevance, no_such_table};
use crate::table::Table;
use crate::table::words::{counted, percent};
use crate::{Context, Error, Study, TableInfo};

/// Fit the speed and power models of `energy` to measurements, and give their errors
///
/// Example: rackwise fit --watts 96,131,142,155,164,178,180,179 --out results
#[derive(Debug, Clone, PartialEq, Default, clap::Args, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Fit {
    /// A file with the column processes, and power_w, time_s (of each process) or both
    #[arg(value_name = "FILE")]
    pub measurements: Option<PathBuf>,
    /// In place of that: the draw with 0, 1, 2 and more processes, such as 96,131,142,155
    #[arg(long, value_name = "W0,W1,..", value_delimiter = ',')]
    #[serde(with = "crate::list", skip_serializing_if = "Vec::is_empty")]
    pub watts: Vec<Watts>,
    /// Or a table of SPECpower results, whose loads count as busy cores
    #[arg(long, value_name = "FILE")]
    pub curves: Option<PathBuf>,
    /// Only this server of the table, by its model or its number from 1
    #[arg(long, value_name = "NAME")]
    pub server: Option<String>,
}

/// One server's measurements, and each model that they are enough for.
#[derive(Debug, Clone)]
pub struct ServerFit {
    /// What the tables call it.
    pub name: String,
    /// What was measured.
    pub measured: Measurements,
    /// From the times.
    pub sc: Option<Fitted<Sc>>,
    /// From the draws.
    pub spc: Option<Fitted<Spc>>,
    /// From the draws.
    pub espc: Option<Fitted<Espc>>,
}

impl ServerFit {
    fn new(name: String, measured: Measurements) -> Self {
        let (sc, spc, espc) =
            (fit::sc(&measured.times), fit::spc(&measured.draws), fit::espc(&measured.draws));
        Self { name, measured, sc, spc, espc }
    }

    /// Tells the user what would surprise them in the figures.
    fn noted(self, context: &Context) -> Self {
        if self.spc.as_ref().is_some_and(|fit| fit.model.busy < fit.model.idle) {
            context.observer.note("This server draws less when busy than when idle, so `energy` will refuse its figures.");
        }
        let knees = [
            self.sc.as_ref().map(|fit| ("number of cores", fit.model.cores, fit.tied_knee)),
            self.espc.as_ref().map(|fit| ("saturation", fit.model.saturation, fit.tied_knee)),
        ];
        for (what, lowest, tied) in knees.into_iter().flatten() {
            if let Some(highest) = tied {
                context.observer.note(&format!("A {what} of {highest} fits as well as {lowest}. Measure more numbers of processes to tell them apart."));
            }
        }
        self
    }

    /// A table that gives no cores has ten, one for each step of the load.
    fn of_curve(server: &Server) -> Self {
        let cores = server.cores.unwrap_or(10) as f64;
        let draws =
            server.points().into_iter().map(|(load, watts)| (load * cores, watts)).collect();
        Self::new(server.model.clone(), Measurements { draws, times: Vec::new() })
    }
}

impl Study for Fit {
    const TABLES: &[TableInfo] = &[
        TableInfo {
            name: "summary",
            about: "The fitted figures as a hosts file has them, and each model's error",
        },
        TableInfo { name: "points", about: "Each measurement beside the models" },
    ];
    const HEADLINES: &[&str] = &["espc_rms_w", "sc_rms_s"];

    type Outcome = Vec<ServerFit>;

    fn run(&self, context: &Context) -> Result<Vec<ServerFit>, Error> {
        let sources = [self.measurements.is_some(), !self.watts.is_empty(), self.curves.is_some()];
        check_ranges(&[
            (
                "measurements",
                sources.into_iter().filter(|&given| given).count() == 1,
                "one of a file of measurements, `watts` and `curves`",
            ),
            (
                "watts",
                self.watts.len() != 1 && self.watts.len() <= rackwise_power::MAX_CORES,
                "the draw when idle, and then with 1 to 16,383 processes",
            ),
        ])?;
        check_relevance(&[("server", self.server.is_some(), self.curves.is_some(), "`curves`")])?;
        if let Some(file) = &self.measurements {
            let name = file.file_stem().unwrap_or_default().to_string_lossy().into_owned();
            let fitted = ServerFit::new(name, parse_file(file, context, read::measurements)?);
            if fitted.spc.is_none() && (fitted.sc.is_none() || !fitted.measured.draws.is_empty()) {
                let remedy = if fitted.measured.draws.is_empty() {
                    "give power_w or time_s for some numbers of processes"
                } else {
                    "give power_w both with 0 processes, for the idle draw, and with some"
                };
                return Err(Error::file(file, "these measurements are too few to fit", remedy));
            }
            return Ok(vec![fitted.noted(context)]);
        } else if !self.watts.is_empty() {
            let draws =
                (0..).map(f64::from).zip(self.watts.iter().map(|draw| draw.watts())).collect();
            return Ok(vec![
                ServerFit::new("server".to_owned(), Measurements { draws, times: Vec::new() })
                    .noted(context),
            ]);
        }
        let servers = self
            .curves
            .as_ref()
            .map_or(Ok(Vec::new()), |file| parse_file(file, context, read::servers))?;
        match &self.server {
            None => Ok(servers.par_iter().map(ServerFit::of_curve).collect()),
            Some(name) => read::find_server(&servers, name)
                .map(|server| vec![ServerFit::of_curve(server)])
                .map_err(|error| Error::from_model("server", error)),
        }
    }

    fn table(&self, fits: &Vec<ServerFit>, name: &str) -> Result<Table, Error> {
        match name {
            "summary" => Ok(summary(fits)),
            "points" => Ok(points(fits)),
            _ => Err(no_such_table(Self::TABLES, name)),
        }
    }

    fn title(&self) -> String {
        "How well the models fit".to_owned()
    }

    fn report(&self, fits: &Vec<ServerFit>) -> Vec<Block> {
        let errors =
            |of: fn(&ServerFit) -> Option<f64>| fits.iter().filter_map(of).collect::<Vec<_>>();
        let models = [
            ("SC", errors(|it| Some(it.sc.as_ref()?.worst_share))),
            ("SPC", errors(|it| Some(it.spc.as_ref()?.worst_share))),
            ("ESPC", errors(|it| Some(it.espc.as_ref()?.worst_share))),
        ];
        let scope = if fits.len() == 1 {
            String::new()
        } else {
            format!("For half of the {}, ", counted(fits.len(), "server"))
        };
        let finding = |(model, errors): &(&str, Vec<f64>)| {
            let error = rackwise_core::stats::Spread::of(errors.clone())?.median;
            let tone = if error <= 0.1 { Tone::Good } else { Tone::Warning };
            Some(tone.says(format!(
                "{scope}{model} is within {} of every measurement.",
                percent((error * 1e4).round() / 1e4)
            )))
        };
        let plots = match &fits[..] {
            [one] => plots(one),
            _ => {
                let curves = models[1..]
                    .iter()
                    .map(|(model, errors)| Series::cumulative(*model, errors.clone()));
                vec![Plot::lines(
                    "Each model's worst error",
                    Axis::share("Error"),
                    Axis::share("Servers with at most this"),
                    curves.collect(),
                )]
            }
        };
        vec![
            Block::Findings(models.iter().filter_map(finding).collect()),
            Block::Plots(plots),
            Block::Table(summary(fits)),
        ]
    }

    fn is_default_table(&self, _name: &str) -> bool {
        true
    }

    fn files(&mut self) -> Vec<&mut PathBuf> {
        [&mut self.measurements, &mut self.curves].into_iter().flatten().collect()
    }
}

fn summary(fits: &[ServerFit]) -> Table {
    let (has_times, has_draws) =
        (fits.iter().any(|it| it.sc.is_some()), fits.iter().any(|it| it.spc.is_some()));
    let espc = |it: &ServerFit| it.espc.as_ref().map(|fit| fit.model);
    Table::of(&(1usize..).zip(fits).collect::<Vec<_>>())
        .column_if(fits.len() > 1, "number", |(number, _)| *number)
        .column("name", |(_, it)| it.name.as_str())
        .keys_so_far()
        .column_if(has_times, "cores", |(_, it)| it.sc.as_ref().map(|fit| fit.model.cores))
        .column_if(has_times, "speed", |(_, it)| it.sc.as_ref().map(|fit| fit.model.speed))
        .column_if(has_draws, "idle_w", |(_, it)| espc(it).map(|model| model.idle))
        .column_if(has_draws, "first_w", |(_, it)| espc(it).map(|model| model.first))
        .column_if(has_draws, "max_w", |(_, it)| espc(it).map(|model| model.max))
        .column_if(has_draws, "saturation", |(_, it)| espc(it).map(|model| model.saturation))
        .column_if(has_times, "sc_rms_s", |(_, it)| it.sc.as_ref().map(|fit| fit.rms_error))
        .column_if(has_times, "sc_worst_share", |(_, it)| it.sc.as_ref().map(|fit| fit.worst_share))
        .column_if(has_draws, "espc_rms_w", |(_, it)| it.espc.as_ref().map(|fit| fit.rms_error))
        .column_if(has_draws, "espc_worst_share", |(_, it)| {
            it.espc.as_ref().map(|fit| fit.worst_share)
        })
        .column_if(has_draws, "spc_busy_w", |(_, it)| it.spc.as_ref().map(|fit| fit.model.busy))
        .column_if(has_draws, "spc_rms_w", |(_, it)| it.spc.as_ref().map(|fit| fit.rms_error))
        .column_if(has_draws, "spc_worst_share", |(_, it)| {
            it.spc.as_ref().map(|fit| fit.worst_share)
        })
        .finish()
}

/// A model's name, the measurements that it was fitted to, and its values for them.
type Comparison<'a> = (&'static str, &'a [(f64, f64)], &'a [f64]);

fn comparisons(it: &ServerFit) -> impl Iterator<Item = Comparison<'_>> {
    let Measurements { draws, times } = &it.measured;
    let sc = it.sc.as_ref().map(|fit| ("SC", &times[..], &fit.predicted[..]));
    let spc = it.spc.as_ref().map(|fit| ("SPC", &draws[..], &fit.predicted[..]));
    let espc = it.espc.as_ref().map(|fit| ("ESPC", &draws[..], &fit.predicted[..]));
    [sc, spc, espc].into_iter().flatten()
}

fn points(fits: &[ServerFit]) -> Table {
    let mut rows = Vec::new();
    for it in fits {
        for (model, measured, fitted) in comparisons(it) {
            rows.extend(
                measured
                    .iter()
                    .zip(fitted)
                    .map(|(point, fitted)| (&it.name, model, *point, *fitted)),
            );
        }
    }
    Table::of(&rows)
        .column("name", |row| row.0.as_str())
        .column("model", |row| row.1)
        .column("processes", |row| row.2.0)
        .column("measured", |row| row.2.1)
        .column("fitted", |row| row.3)
        .finish()
}

fn plots(it: &ServerFit) -> Vec<Plot> {
    let plot = |title, unit, models: &[&str]| {
        let mut series = Vec::new();
        for (model, measured, fitted) in
            comparisons(it).filter(|(model, ..)| models.contains(model))
        {
            series.extend(
                series.is_empty().then(|| Series::exact("measured", measured.iter().copied())),
            );
            let line = measured.iter().zip(fitted).map(|(point, &fitted)| (point.0, fitted));
            series.push(Series::exact(model, line).drawn(Stroke::Dashed));
        }
        (!series.is_empty()).then(|| {
            Plot::lines(title, Axis::count("Processes"), Axis::new(unit).starting_at_zero(), series)
        })
    };
    [plot("Power", "Watts", &["SPC", "ESPC"]), plot("Time of each process", "Seconds", &["SC"])]
        .into_iter()
        .flatten()
        .collect()
}
