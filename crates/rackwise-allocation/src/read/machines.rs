//! A table of machines.

use foldhash::HashMap;
use rackwise_core::sheet::{Field, Sheet};
use rackwise_core::{Bytes, Number, ParseError, Reading};

use crate::{Cluster, Machine, Needs};

const FIELDS: [Field; 5] = [
    Field::required(&["name", "host"]),
    Field::required(&["speed"]),
    Field::optional(&["count"]),
    Field::optional(&["memory"]).with_unit(),
    Field::optional(&["features"]),
];

/// A cluster with the names of its hosts and features.
#[derive(Debug, Clone, PartialEq)]
pub struct Roster {
    /// The hosts.
    pub cluster: Cluster,
    rows: HashMap<String, usize>,
    features: Vec<String>,
}

impl Roster {
    /// The first host of the row with this name.
    pub fn host(&self, name: &str) -> Option<u32> {
        self.rows.get(name).map(|&row| self.cluster.first_host_of()[row])
    }

    /// The bit of a feature that some host has.
    pub fn feature(&self, name: &str) -> Option<u32> {
        self.features.iter().position(|known| known.eq_ignore_ascii_case(name)).map(|bit| 1 << bit)
    }
}

/// Reads the columns `name` and `speed`, and optionally `count`, `memory` and `features`, which have
/// blanks or `+` between them.
pub fn machines(text: &str) -> Result<Reading<Roster>, ParseError> {
    let sheet = Sheet::new(text, &FIELDS)?;
    let (mut machines, mut rows, mut known) =
        (Vec::new(), HashMap::default(), Vec::<String>::new());
    sheet.each_row(|row| {
        let mut offers = Needs {
            memory: row.optional(3)?.map_or(f64::INFINITY, Bytes::bytes) as f32,
            features: 0,
        };
        for name in features(row.optional_text(4)) {
            let bit = known
                .iter()
                .position(|other| other.eq_ignore_ascii_case(name))
                .unwrap_or(known.len());
            known.extend((bit == known.len()).then(|| name.to_owned()));
            offers.features |= 1u32.checked_shl(bit as u32).ok_or_else(|| {
                row.fault(4, "there are more than 32 features", "keep those that jobs ask for")
            })?;
        }
        let machine = Machine {
            count: row.optional_whole_number(2)?.unwrap_or(1),
            speed: row.required::<Number>(1)?.value(),
            offers,
        };
        if machine.count == 0 || !(1e-12..=1e24).contains(&machine.speed) {
            return Err(
                row.fault_in_line("this count or speed is out of range", "give both above 0")
            );
        } else if rows.insert(row.text(0)?.to_owned(), machines.len()).is_some() {
            return Err(row.fault(0, "this name is used twice", "give each row its own"));
        }
        machines.push(machine);
        Ok(())
    })?;
    let cluster =
        Cluster::new(&machines).map_err(|error| ParseError::caused_by(text, &text[..0], error))?;
    Ok(sheet.reading(Roster { cluster, rows, features: known }))
}

pub(super) fn features(cell: Option<&str>) -> impl Iterator<Item = &str> {
    cell.unwrap_or_default().split([' ', '+', ',', ';']).filter(|name| !["", "-"].contains(name))
}
