//! Files of prices and of carbon intensity over time.

use std::str::FromStr;

use rackwise_core::sheet::{Field, Moment, Sheet};
use rackwise_core::{ParseError, Reading, Seconds, UnitError, split_number};

use crate::Rates;

const TIME: Field =
    Field::required(&["time_s", "time", "datetime", "timestamp", "date", "start"]).with_unit();

/// Reads the columns `time` and `price`. A bare price is for a kilowatt-hour; a heading or a cell may
/// say otherwise, as in `price (EUR/MWh)`. Times are seconds from 0, or dates, of which the earliest is 0.
pub fn prices(text: &str) -> Result<Reading<Rates>, ParseError> {
    const FIELDS: [Field; 2] = [TIME, Field::required(&["price", "cost"]).with_unit()];
    series(text, &FIELDS, |Price(price)| price)
}

/// Reads the columns `time` and `carbon` in the same way. A bare intensity is in grams for a
/// kilowatt-hour; the result is in kilograms.
pub fn carbon(text: &str) -> Result<Reading<Rates>, ParseError> {
    const FIELDS: [Field; 2] =
        [TIME, Field::required(&["carbon", "carbon_intensity", "intensity", "co2"]).with_unit()];
    series(text, &FIELDS, |Intensity(kilograms)| kilograms)
}

fn series<T: FromStr<Err = UnitError>>(
    text: &str,
    fields: &[Field],
    value: fn(T) -> f64,
) -> Result<Reading<Rates>, ParseError> {
    let sheet = Sheet::new(text, fields)?;
    let (mut rows, mut has_dates) = (Vec::new(), None);
    sheet.each_row(|row| {
        let cell = row.text(0)?;
        let looks_like_a_date =
            cell.matches(['-', '/', '.']).count() >= 2 && cell.parse::<Seconds>().is_err();
        let time = match *has_dates.get_or_insert(looks_like_a_date) {
            true => {
                cell.parse::<Moment>().map_err(|error| row.fault(0, error.cause, error.remedy))?.0
            }
            false => row.required::<Seconds>(0)?.seconds(),
        };
        rows.push((time, value(row.required(1)?), cell));
        Ok(())
    })?;
    rows.sort_by(|a, b| a.0.total_cmp(&b.0));
    if let Some([_, (.., cell)]) = rows.array_windows().find(|[a, b]| a.0 == b.0) {
        let remedy = "keep one value for each time; if the clocks go back, give the times in UTC";
        return Err(ParseError::at(text, cell, format!("the time `{cell}` comes twice"), remedy));
    }
    let (first, _, cell) = rows.first().copied().unwrap_or((0.0, 0.0, &text[..0]));
    let start = if has_dates == Some(true) { first } else { 0.0 };
    let points: Vec<_> = rows.iter().map(|&(time, rate, _)| (time - start, rate)).collect();
    let rates = Rates::new(&points).map_err(|error| ParseError::caused_by(text, cell, error))?;
    Ok(sheet.reading(rates))
}

/// Splits `90 EUR/MWh` into the amount for a kilowatt-hour and `eur`.
fn per_kilowatt_hour(text: &str) -> Result<(f64, String), &'static str> {
    let (number, unit) = split_number(text)?;
    let unit = unit.to_lowercase().replace(" per ", "/").replace('_', "/");
    let (amount, per) = unit.rsplit_once('/').unwrap_or(("", &unit));
    let kilowatt_hours = match per.trim() {
        _ if !number.is_finite() => return Err("it is out of range"),
        "" | "kwh" => 1.0,
        "mwh" => 1e3,
        _ => return Err("its unit does not say for how much energy"),
    };
    Ok((number / kilowatt_hours, amount.to_owned()))
}

struct Price(f64);

impl FromStr for Price {
    type Err = UnitError;

    fn from_str(text: &str) -> Result<Self, UnitError> {
        per_kilowatt_hour(text).map(|(price, _)| Self(price)).map_err(|reason| UnitError {
            cause: format!("`{text}` is not a price: {reason}"),
            remedy: "write it for a kWh, or with a unit such as EUR/kWh or USD/MWh",
        })
    }
}

struct Intensity(f64);

impl FromStr for Intensity {
    type Err = UnitError;

    fn from_str(text: &str) -> Result<Self, UnitError> {
        let in_kilograms = |(mass, unit): (f64, String)| match unit.split(['c', ' ', '/']).next() {
            _ if mass < 0.0 => Err("it is negative"),
            Some("g") => Ok(mass / 1e3),
            Some("") if !text.to_lowercase().contains("mwh") => Ok(mass / 1e3),
            Some("kg") => Ok(mass),
            Some("t") => Ok(mass * 1e3),
            Some("lb" | "lbs") => Ok(mass * 0.453_592_37),
            _ => Err("its unit of mass is unknown"),
        };
        per_kilowatt_hour(text).and_then(in_kilograms).map(Self).map_err(|reason| UnitError {
            cause: format!("`{text}` is not a carbon intensity: {reason}"),
            remedy: "write it in grams for a kWh, or with a unit such as gCO2/kWh or kg/MWh",
        })
    }
}
