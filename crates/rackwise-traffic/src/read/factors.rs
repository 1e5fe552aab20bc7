//! Tables of the two factors in the delay formulas.

use rackwise_core::sheet::{Field, Row, Sheet};
use rackwise_core::{ParseError, Reading, Seconds, Share};

use crate::Error;
use crate::formulas::factors::is_factor;
use crate::formulas::{Availability, Efficiency};

/// Reads the steps of xi from a sheet with the columns `time` and `xi`.
pub fn availability(text: &str) -> Result<Reading<Availability>, ParseError> {
    const FIELDS: [Field; 2] = [
        Field::required(&["time"]).with_unit(),
        Field::required(&["xi", "availability"]).with_unit(),
    ];
    points(text, &FIELDS, |row| Ok(row.required::<Seconds>(0)?.seconds()), Availability::steps)
}

/// Reads a table of delta from a sheet with the columns `streams` and `delta`.
pub fn efficiency(text: &str) -> Result<Reading<Efficiency>, ParseError> {
    const FIELDS: [Field; 2] =
        [Field::required(&["streams", "m"]), Field::required(&["delta", "efficiency"]).with_unit()];
    points(text, &FIELDS, |row| Ok(row.whole_number(0)? as f64), Efficiency::table)
}

/// What `make` gives for the rows of a key and a positive share, sorted by their keys.
fn points<T>(
    text: &str,
    fields: &[Field; 2],
    key: impl Fn(&Row) -> Result<f64, ParseError>,
    make: impl FnOnce(Vec<(f64, f64)>) -> Result<T, Error>,
) -> Result<Reading<T>, ParseError> {
    let (sheet, mut points) = (Sheet::new(text, fields)?, Vec::new());
    sheet.each_row(|row| {
        let share = row.required::<Share>(1)?.fraction();
        points.push((key(row)?, share));
        if is_factor(share) {
            Ok(())
        } else {
            Err(row.fault(1, "nothing would get through", "give more than 0"))
        }
    })?;
    points.sort_by(|a, b| a.0.total_cmp(&b.0));
    make(points)
        .map(|value| sheet.reading(value))
        .map_err(|error| ParseError::caused_by(text, &text[..0], error))
}
