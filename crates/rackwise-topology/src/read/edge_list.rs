//! Edge lists, as programs write them and as people type them or save them from a spreadsheet.

use std::str::FromStr;

use rackwise_core::{ParseError, UnitError};

use super::name_index::NameIndex;
use super::rows::Separator;
use super::{Reading, lines, locate};
use crate::{LinkSpec, NetworkBuilder, Role};

/// Reads a link from each line: two node names, then optionally its bandwidth and its latency.
///
/// Every node is a host that also relays, and a repeated line is a parallel link. A line that
/// starts with `#` is a comment. Cells are separated by blanks, or throughout by tabs, semicolons,
/// commas or bars. A header such as `source,target,bandwidth` may name the columns, in any order;
/// then a title above it and other columns are left out, with a note.
///
/// ```
/// use rackwise_topology::{LinkId, read};
///
/// let network = read::edge_list("# a triangle\na b 100Gbit/s 2us\nb c\nc a\n")?.network;
/// assert_eq!(network.link_count(), 3);
/// assert_eq!(network.link_spec(LinkId(0)).latency, "2us".parse().ok());
/// # Ok::<(), rackwise_topology::ParseError>(())
/// ```
pub fn edge_list(text: &str) -> Result<Reading, ParseError> {
    let is_filler =
        |line: &str| line.chars().all(|c| matches!(c, ',' | ';' | '|' | '"' | ' ' | '\t'));
    let rows =
        lines(text).filter(|line| !line.trim_ascii_start().starts_with('#') && !is_filler(line));
    let mut notes = Vec::new();
    let layout = Layout::find(text, rows.clone(), &mut notes)?;

    let mut builder = NetworkBuilder::new();
    let mut ids = NameIndex::default();
    let mut cells = Vec::new();
    for line in rows.skip(layout.rows_above) {
        let (names, spec) = layout.link(text, line, &mut cells)?;
        let mut node = |name| match ids.slot(name) {
            Some(known) => Ok(*known),
            None if name.contains(char::is_whitespace) => {
                let cause = format!("the name `{name}` holds white space");
                Err(ParseError::at(text, name, cause, "join its words with - or _"))
            }
            new => match builder.node(name, Role::Host) {
                Ok(id) => Ok(*new.insert(id)),
                Err(error) => Err(locate(text, name, &error)),
            },
        };
        let [a, b] = [node(names[0])?, node(names[1])?];
        if a == b {
            let cause = format!("this links `{}` to itself", names[0]);
            return Err(ParseError::at(text, line, cause, "correct a name or delete the line"));
        }
        builder.link(a, b, spec).map_err(|error| locate(text, line, &error))?;
    }
    let network = builder.build_with_checked_names();
    if network.link_count() == 0 {
        return Err(ParseError::in_span(text, 0..0, "the file holds no link", FORM));
    }
    Ok(Reading { network, notes })
}

const FORM: &str = "write two node names on each line, then optionally bandwidth and latency, \
                    such as `a b 100Gbit/s 2us`";
/// A header further down than this is taken for a link.
const MOST_TITLE_ROWS: usize = 10;

/// Where a file keeps what.
struct Layout<'a> {
    separator: Separator,
    /// Rows of title and header.
    rows_above: usize,
    width: usize,
    ends: [usize; 2],
    bandwidth: Option<Column<'a>>,
    latency: Option<Column<'a>>,
}

#[derive(Clone, Copy)]
struct Column<'a> {
    place: usize,
    /// The unit that the header gives for bare numbers.
    unit: &'a str,
}

impl<'a> Layout<'a> {
    fn find(
        text: &str,
        rows: impl Iterator<Item = &'a str> + Clone,
        notes: &mut Vec<String>,
    ) -> Result<Self, ParseError> {
        let mut cells = Vec::new();
        for (above, line) in rows.clone().take(MOST_TITLE_ROWS + 1).enumerate() {
            for separator in Separator::MARKS.into_iter().chain([Separator::Blanks]) {
                separator.split(line, &mut cells);
                let Some(layout) = Self::from_header(separator, above + 1, &cells) else {
                    continue;
                };
                if layout.names_recur(&cells, rows.clone(), above) {
                    continue;
                }
                notes.extend(rows.clone().take(above).map(|t| format!("Skipped the title `{t}`.")));
                let unused = (0..cells.len()).filter(|&place| !layout.reads(place));
                let unused = unused.map(|place| cells[place]).filter(|name| !name.is_empty());
                notes.extend(unused.map(|name| format!("Ignored the column `{name}`.")));
                return Ok(layout);
            }
        }
        let column = |place| Some(Column { place, unit: "" });
        Ok(Self {
            separator: rows
                .take(1)
                .try_fold(Separator::Blanks, |_, row| separator_of(text, row))?,
            rows_above: 0,
            width: 4,
            ends: [0, 1],
            bandwidth: column(2),
            latency: column(3),
        })
    }

    fn from_header(separator: Separator, rows_above: usize, cells: &[&'a str]) -> Option<Self> {
        let key = |cell: &str| cell.to_lowercase().replace([' ', '_', '-'], "");
        let find = |names: &[&str]| cells.iter().position(|cell| names.contains(&&*key(cell)));
        let quantity = |names: &[&str]| {
            cells.iter().enumerate().find_map(|(place, cell)| {
                let (name, unit) = cell.split_once(['(', '[', '_', ' ']).unwrap_or((cell, ""));
                let unit = unit.trim_matches(['(', ')', '[', ']', ' ']);
                let unit = if unit == "bytes_per_s" { "" } else { unit };
                names.contains(&&*key(name)).then_some(Column { place, unit })
            })
        };
        let from = find(&["source", "src", "from", "sourcenode", "fromnode", "fromnodeid"]);
        let to = find(&[
            "target",
            "destination",
            "dst",
            "dest",
            "to",
            "targetnode",
            "tonode",
            "tonodeid",
        ]);
        Some(Self {
            separator,
            rows_above,
            width: cells.len(),
            ends: [from?, to?],
            bandwidth: quantity(&["bandwidth", "bw", "capacity", "speed", "rate"]),
            latency: quantity(&["latency", "lat", "delay"]),
        })
    }

    /// Whether what looks like a header is a link between nodes such as `source` and `target`.
    fn names_recur(
        &self,
        header: &[&str],
        rows: impl Iterator<Item = &'a str>,
        header_row: usize,
    ) -> bool {
        let names = self.ends.map(|place| header[place]);
        let mut cells = Vec::new();
        rows.enumerate().filter(|&(row, _)| row != header_row).any(|(_, line)| {
            self.separator.split(line, &mut cells);
            let is_name =
                |&place: &usize| cells.get(place).is_some_and(|cell| names.contains(cell));
            cells != header && self.ends.iter().any(is_name)
        })
    }

    fn reads(&self, place: usize) -> bool {
        let mut quantities = self.bandwidth.iter().chain(&self.latency);
        self.ends.contains(&place) || quantities.any(|column| column.place == place)
    }

    fn link(
        &self,
        text: &str,
        line: &'a str,
        cells: &mut Vec<&'a str>,
    ) -> Result<([&'a str; 2], LinkSpec), ParseError> {
        self.separator.split(line, cells);
        if self.separator == Separator::Blanks && cells.len() > 2 {
            tidy_typed_cells(line, cells);
        }
        if let Some(extra) = cells.get(self.width) {
            let cause = format!("`{extra}` is one cell too many");
            return Err(ParseError::at(text, extra, cause, FORM));
        }
        let cell = |place: usize| cells.get(place).copied().filter(|cell| !cell.is_empty());
        let (Some(from), Some(to)) = (cell(self.ends[0]), cell(self.ends[1])) else {
            return Err(ParseError::at(text, line, "this line does not name two nodes", FORM));
        };
        let spec = LinkSpec {
            bandwidth: quantity(text, cells, self.bandwidth)?,
            latency: quantity(text, cells, self.latency)?,
        };
        Ok(([from, to], spec))
    }
}

/// The separator that makes two names of the first cells of a row. Names may hold commas, as in
/// `0,0 0,1`, so blanks win unless a mark leaves names without blanks.
fn separator_of(text: &str, row: &str) -> Result<Separator, ParseError> {
    let mut cells = Vec::new();
    Separator::Blanks.split(row, &mut cells);
    let words = cells.clone();
    for separator in Separator::MARKS {
        separator.split(row, &mut cells);
        let (Separator::Mark(mark), [a, b, ..]) = (separator, &cells[..]) else { continue };
        if ![a, b].iter().any(|name| name.contains(char::is_whitespace)) {
            // Tabs and spaces are mixed freely, unless tabs mark off an empty cell.
            let plain_tabs =
                mark == '\t' && !cells.iter().skip_while(|c| c.is_empty()).any(|c| c.is_empty());
            return Ok(if plain_tabs { Separator::Blanks } else { separator });
        }
        let &[first, second, _, ..] = &words[..] else { continue };
        if first.contains(mark) != second.contains(mark) || (a.contains(' ') && b.contains(' ')) {
            let cause = format!("this line reads one way split at blanks and another at {mark:?}");
            return Err(ParseError::at(text, row, cause, "write names without white space"));
        }
    }
    Ok(Separator::Blanks)
}

/// Drops a comment or NetworkX's empty attributes from the end of a line, and joins each number
/// with a unit that follows it after a blank.
fn tidy_typed_cells<'a>(line: &'a str, cells: &mut Vec<&'a str>) {
    let end = cells.iter().skip(2).position(|cell| cell.starts_with('#') || *cell == "{}");
    cells.truncate(end.map_or(cells.len(), |end| end + 2));
    let offset = |cell: &str| cell.as_ptr().addr() - line.as_ptr().addr();
    for place in (3..cells.len()).rev() {
        let (number, unit) = (cells[place - 1], cells[place]);
        if number.ends_with(|c: char| c.is_ascii_digit()) && unit.starts_with(char::is_alphabetic) {
            let joined = &line[offset(number)..offset(unit) + unit.len()];
            if joined.parse::<crate::Bandwidth>().is_ok()
                || joined.parse::<crate::Seconds>().is_ok()
            {
                cells[place - 1] = joined;
                cells.remove(place);
            }
        }
    }
}

fn quantity<T: FromStr<Err = UnitError>>(
    text: &str,
    cells: &[&str],
    column: Option<Column>,
) -> Result<Option<T>, ParseError> {
    let Some((cell, unit)) = column.and_then(|c| Some((*cells.get(c.place)?, c.unit))) else {
        return Ok(None);
    };
    let parsed: Result<T, UnitError> = match cell {
        "" | "-" => return Ok(None),
        _ if unit.is_empty() || !cell.ends_with(|c: char| c.is_ascii_digit()) => cell.parse(),
        _ => format!("{cell} {unit}").parse(),
    };
    parsed.map(Some).map_err(|error| ParseError::at(text, cell, error.cause, error.remedy))
}
