//! A file of measurements of one server.

use rackwise_core::sheet::{Field, Sheet};
use rackwise_core::{ParseError, Reading, Seconds, Watts};

use crate::MAX_CORES;

const FIELDS: [Field; 3] = [
    Field::required(&["processes", "n", "threads"]),
    Field::optional(&["power_w", "power", "watts"]).with_unit(),
    Field::optional(&["time_s", "time", "seconds"]).with_unit(),
];

/// What one server showed with different numbers of processes, as [`fit`](crate::fit) takes it.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Measurements {
    /// Processes, and the watts with them.
    pub draws: Vec<(f64, f64)>,
    /// Processes, and the seconds that each took.
    pub times: Vec<(f64, f64)>,
}

/// Reads the column `processes`, with `power_w`, `time_s` or both. A number of processes may repeat.
pub fn measurements(text: &str) -> Result<Reading<Measurements>, ParseError> {
    let (sheet, mut found) = (Sheet::new(text, &FIELDS)?, Measurements::default());
    sheet.each_row(|row| {
        let processes = row.whole_number(0)? as f64;
        if processes > MAX_CORES as f64 {
            return Err(row.fault(
                0,
                "these are too many processes",
                format!("give at most {MAX_CORES}"),
            ));
        }
        found.draws.extend(row.optional::<Watts>(1)?.map(|draw| (processes, draw.watts())));
        let time = row.optional::<Seconds>(2)?.filter(|_| processes > 0.0);
        found.times.extend(time.map(|time| (processes, time.seconds())));
        Ok(())
    })?;
    Ok(sheet.reading(found))
}
