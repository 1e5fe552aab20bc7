//! A table of SPECpower results, with a row for each server.

use rackwise_core::sheet::{Field, Sheet};
use rackwise_core::{ParseError, Reading, Refuse, Watts, suggest};

use crate::Error;

const FIELDS: [Field; 13] = [
    Field::required(&["ActiveIdle", "0_AvgPower"]),
    Field::required(&["10_AvgPower"]),
    Field::required(&["20_AvgPower"]),
    Field::required(&["30_AvgPower"]),
    Field::required(&["40_AvgPower"]),
    Field::required(&["50_AvgPower"]),
    Field::required(&["60_AvgPower"]),
    Field::required(&["70_AvgPower"]),
    Field::required(&["80_AvgPower"]),
    Field::required(&["90_AvgPower"]),
    Field::required(&["100_AvgPower"]),
    Field::optional(&["HW_Model", "model", "name"]),
    Field::optional(&["HW_CPUsEnabled", "cores"]),
];
const MODEL: usize = 11;
const CORES: usize = 12;

/// One result of the SPECpower benchmark.
#[derive(Debug, Clone, PartialEq)]
pub struct Server {
    /// Its model, which other results may share.
    pub model: String,
    /// Its cores, if the table gives them.
    pub cores: Option<usize>,
    /// Its draw at the target loads of 0%, 10% and so on to 100%.
    pub watts: [f64; 11],
}

impl Server {
    /// Pairs of a load and its watts.
    pub fn points(&self) -> Vec<(f64, f64)> {
        (0..).zip(self.watts).map(|(tenths, watts)| (f64::from(tenths) / 10.0, watts)).collect()
    }
}

/// Reads the columns `ActiveIdle` and `10_AvgPower` to `100_AvgPower`, and optionally `HW_Model` and
/// `HW_CPUsEnabled`. Such tables have many other columns, so there is no note on those.
pub fn servers(text: &str) -> Result<Reading<Vec<Server>>, ParseError> {
    let mut servers = Vec::new();
    Sheet::new(text, &FIELDS)?.each_row(|row| {
        let mut watts = [0.0; 11];
        for (field, draw) in watts.iter_mut().enumerate() {
            *draw = row.required::<Watts>(field)?.watts();
        }
        // The cell reads like `12 cores, 2 chips, 6 cores/chip`.
        let cores = row.optional_text(CORES).and_then(|cell| cell.split(' ').next()?.parse().ok());
        let model = row.optional_text(MODEL).unwrap_or_default().to_owned();
        servers.push(Server { model, cores: cores.filter(|&cores| cores > 0), watts });
        Ok(())
    })?;
    Ok(servers.into())
}

/// The server with this number, from 1, or the only one of this model.
pub fn find_server<'a>(servers: &'a [Server], name: &str) -> Result<&'a Server, Error> {
    let numbered =
        name.parse::<usize>().ok().and_then(|number| servers.get(number.checked_sub(1)?));
    let alike = (1..).zip(servers).filter(|(_, server)| server.model.eq_ignore_ascii_case(name));
    let numbers: Vec<usize> = alike.map(|(number, _)| number).collect();
    match (numbered, &numbers[..]) {
        (Some(server), _) => Ok(server),
        (None, [only]) => Ok(&servers[only - 1]),
        (None, []) if servers.is_empty() => Err(Error::parameters(
            format!("there is no table in which to find the curve `{name}`"),
            "set `curves` to a table of SPECpower results",
        )),
        (None, []) => Err(Error::parameters(
            format!("the table has no server `{name}`"),
            suggest(
                name,
                servers.iter().map(|server| server.model.as_str()),
                &format!("give a model, or a number from 1 to {}", servers.len()),
            ),
        )),
        (None, _) => Err(Error::parameters(
            format!("the table has {} results for `{name}`", numbers.len()),
            format!("give the number of one: {numbers:?}"),
        )),
    }
}
