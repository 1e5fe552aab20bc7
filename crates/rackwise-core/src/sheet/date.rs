//! Dates, as programs and spreadsheets spell them.

use std::str::FromStr;

use jiff::Timestamp;
use jiff::civil::{Date, DateTime, Time};
use jiff::tz::Offset;

use crate::UnitError;

/// A date with an optional time of day, in seconds since 1970. With no offset it counts as UTC.
///
/// The year comes first, or last after a day and a month with points between. With slashes and the
/// year last, day and month could be either way round, so that is refused.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Moment(pub f64);

impl FromStr for Moment {
    type Err = UnitError;

    fn from_str(text: &str) -> Result<Self, UnitError> {
        let text = text.trim_end_matches(" UTC");
        let (day, clock) = text.split_once([' ', 'T']).unwrap_or((text, "0:00"));
        let spelled = || {
            let has_year = day.split(['-', '/', '.']).any(|part| part.len() == 4);
            let dates = ["%d.%m.%Y", "%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d"];
            let date = dates.iter().find_map(|form| Date::strptime(form, day).ok())?;
            let clocks = ["%H:%M:%S%.f", "%H:%M", "%I:%M:%S %p", "%I:%M %p"];
            let time = clocks.iter().find_map(|form| Time::strptime(form, clock.trim()).ok())?;
            has_year.then(|| date.to_datetime(time))
        };
        // Only a text that holds a date's own hyphens is one: `20240101` is a number.
        let is_iso = day.len() == 10 && day.as_bytes()[4] == b'-';
        let zoned = || {
            let has_offset = is_iso && clock.contains(['Z', 'z', '+', '-']);
            has_offset.then(|| text.parse::<Timestamp>().ok())?
        };
        let civil = || is_iso.then(|| text.parse::<DateTime>().ok())?;
        let moment = zoned().or_else(|| Offset::UTC.to_timestamp(civil().or_else(spelled)?).ok());
        moment.map(|moment| Self(moment.as_duration().as_secs_f64())).ok_or_else(|| UnitError {
            cause: if day.matches('/').count() == 2 && day.find('/') < Some(3) {
                format!("in `{text}`, day and month could be either way round")
            } else {
                format!("`{text}` is not a date")
            },
            remedy: "write the year first, as in 2026-03-01 14:30",
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn all_clear_spellings_agree() {
        for text in [
            "2024-03-01T14:30:00",
            "2024-03-01 14:30",
            "2024-03-01T15:30:00+01:00",
            "2024-03-01T14:30:00.000Z",
            "2024-03-01 14:30:00 UTC",
            "2024/3/1 2:30 PM",
            "01.03.2024 14:30:00",
        ] {
            assert_eq!(text.parse(), Ok(Moment(1_709_303_400.0)), "{text}");
        }
        for text in ["03/01/2024 14:30", "20240301", "01.03.24", "2024-13-01", "1.5"] {
            assert!(text.parse::<Moment>().is_err(), "{text}");
        }
    }
}
