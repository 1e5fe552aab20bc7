//! A file of what happens to links.

use std::str::FromStr;

use rackwise_core::sheet::{Field, Sheet};
use rackwise_core::{Bandwidth, ParseError, Reading, Seconds, Share, UnitError};

use crate::{Change, LinkState};

/// Reads a sheet with the columns `time`, `link` and `state`, which is `down`, `up`, a bandwidth or
/// a percentage. `find_links` gives the links that a name stands for, or a remedy.
pub fn changes(
    text: &str,
    mut find_links: impl FnMut(&str) -> Result<Vec<u32>, String>,
) -> Result<Reading<Vec<Change>>, ParseError> {
    const FIELDS: [Field; 3] = [
        Field::required(&["time", "at"]).with_unit(),
        Field::required(&["link", "element", "name"]),
        Field::required(&["state", "bandwidth", "capacity"]).with_unit(),
    ];
    let (sheet, mut changes) = (Sheet::new(text, &FIELDS)?, Vec::new());
    sheet.each_row(|row| {
        let (time, name) = (row.required::<Seconds>(0)?.seconds(), row.text(1)?);
        let links = find_links(name).map_err(|remedy| {
            row.fault(1, format!("the network has no link or node `{name}`"), remedy)
        })?;
        let Typed(state) = row.required(2)?;
        changes.extend(links.into_iter().map(|link| Change { time, link, state }));
        Ok(())
    })?;
    Ok(sheet.reading(changes))
}

struct Typed(LinkState);

impl FromStr for Typed {
    type Err = UnitError;

    fn from_str(text: &str) -> Result<Self, UnitError> {
        let fault = |reason| UnitError {
            cause: format!("`{text}` {reason}"),
            remedy: "write down, up, a bandwidth such as 25Gbit/s or a share such as 50%",
        };
        Ok(Self(match rackwise_core::split_number(text) {
            _ if text.eq_ignore_ascii_case("up") => LinkState::Up,
            _ if text.eq_ignore_ascii_case("down") => LinkState::Down,
            Err(_) if !text.starts_with(|it: char| it.is_ascii_digit()) => {
                return Err(fault("is no state of a link"));
            }
            Ok((0.0, _)) => LinkState::Down,
            Ok((_, "")) => return Err(fault("could be a share or a bandwidth")),
            Ok((_, "%")) => LinkState::Share(text.parse::<Share>()?.fraction()),
            _ => LinkState::Bandwidth(text.parse::<Bandwidth>()?.bytes_per_second()),
        }))
    }
}
