//! What happens to links during a run.

use rackwise_core::sheet::{Field, Sheet};
use rackwise_core::{Bandwidth, ParseError, Seconds, Share};

/// A link changes at some time.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Change {
    /// When, in seconds.
    pub time: f64,
    /// Which link, in both directions.
    pub link: u32,
    /// How.
    pub state: LinkState,
}

/// What becomes of a link.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum LinkState {
    /// It fails. All flows are routed again, and those with no path wait.
    Down,
    /// It returns with the bandwidth that it had. All flows are routed again.
    Up,
    /// It has this positive bandwidth, in bytes a second. Routes stay as they are.
    Bandwidth(f64),
    /// It has this positive share of its first bandwidth.
    Share(f64),
}

/// Reads a sheet with the columns `time`, `link` and `state`, which is `down`, `up`, a bandwidth or
/// a percentage. `find_links` gives the links that a name stands for, or a remedy.
pub fn read_changes(
    text: &str,
    mut find_links: impl FnMut(&str) -> Result<Vec<u32>, String>,
) -> Result<Vec<Change>, ParseError> {
    const FIELDS: [Field; 3] = [
        Field::required(&["time", "at"]).with_unit(),
        Field::required(&["link", "element", "name"]),
        Field::required(&["state", "bandwidth", "capacity"]).with_unit(),
    ];
    let mut changes = Vec::new();
    Sheet::new(text, &FIELDS)?.each_row(|row| {
        let (time, name) = (row.required::<Seconds>(0)?.seconds(), row.text(1)?);
        let links = find_links(name).map_err(|remedy| {
            row.fault(1, format!("the network has no link or node `{name}`"), remedy)
        })?;
        let state = match &*row.text(2)?.to_lowercase() {
            "down" | "0" | "0%" => LinkState::Down,
            "up" => LinkState::Up,
            percentage if percentage.ends_with('%') => {
                LinkState::Share(row.required::<Share>(2)?.fraction())
            }
            _ => LinkState::Bandwidth(row.required::<Bandwidth>(2)?.bytes_per_second()),
        };
        changes.extend(links.into_iter().map(|link| Change { time, link, state }));
        Ok(())
    })?;
    Ok(changes)
}
