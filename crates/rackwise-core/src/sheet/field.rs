//! The columns that a reader looks for, and the headings that stand for them.

use super::unwrapped;
use crate::units::is_unit;

/// A column that a reader looks for. Rows refer to it by its place in the reader's list.
#[derive(Debug, Clone, Copy)]
pub struct Field {
    names: &'static [&'static str],
    pub(super) required: bool,
    pub(super) has_unit: bool,
}

impl Field {
    /// A column that must be there, under one of these names in lower case. The first is the usual one.
    pub const fn required(names: &'static [&'static str]) -> Self {
        Self { names, required: true, has_unit: false }
    }

    /// A column that may be missing.
    pub const fn optional(names: &'static [&'static str]) -> Self {
        Self { names, required: false, has_unit: false }
    }

    /// Marks a column of quantities, whose heading may give the unit of bare numbers.
    #[must_use]
    pub const fn with_unit(self) -> Self {
        Self { has_unit: true, ..self }
    }

    pub(super) fn name(self) -> &'static str {
        self.names.first().copied().unwrap_or_default()
    }

    fn is_called(self, heading: &str) -> bool {
        let letters = |byte: u8| (!b" _-".contains(&byte)).then(|| byte.to_ascii_lowercase());
        self.names
            .iter()
            .any(|name| name.bytes().filter_map(letters).eq(heading.bytes().filter_map(letters)))
    }

    /// If a heading names this field: the unit that it gives, which may be empty.
    pub fn unit_in(self, heading: &str) -> Option<String> {
        if self.is_called(heading) {
            return Some(String::new());
        }
        let rest = self
            .after_name(heading)
            .filter(|rest| self.has_unit && !rest.contains([',', ';', '\t']))?;
        let unit = rest.trim_matches(['(', ')', '[', ']', ' ', '_']);
        let unit = ["in ", "in_"].iter().find_map(|word| unit.strip_prefix(word)).unwrap_or(unit);
        let unit = format!(" {unit}").replace("_per_", "/").replace(" per ", "/").trim().to_owned();
        // Without brackets it may be a part of another name, as in `bytes_sent`.
        (rest.contains(['(', '[']) || is_unit(&unit) || unit.to_lowercase().ends_with("wh"))
            .then_some(unit)
    }

    /// What follows this field's name in a heading that starts with it.
    pub(super) fn after_name(self, heading: &str) -> Option<&str> {
        let mut breaks = heading.rmatch_indices(['(', '[', '_', ' ']).map(|(at, _)| at);
        breaks
            .find(|&at| at <= 100 && self.is_called(heading[..at].trim_end()))
            .map(|at| &heading[at..])
    }

    /// The columns that could be this field.
    pub(super) fn find(self, headings: &[&str]) -> Vec<Column> {
        let column = |(place, heading): (usize, &&str)| {
            Some(Column { place, unit: self.unit_in(&plain(heading))? })
        };
        headings.iter().enumerate().filter_map(column).collect()
    }
}

/// A heading on one line, and without the wide brackets that East Asian keyboards type.
fn plain(heading: &str) -> String {
    unwrapped(heading).replace('（', "(").replace('）', ")")
}

#[derive(Debug, Clone)]
pub(super) struct Column {
    pub(super) place: usize,
    pub(super) unit: String,
}

/// Whether some field is found at this place in a row.
pub(super) fn is_read(columns: &[Option<Column>], place: usize) -> bool {
    columns.iter().flatten().any(|column| column.place == place)
}
