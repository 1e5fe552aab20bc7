//! Edge lists, as programs write them and as people type them or save them from a spreadsheet.

use rackwise_core::ParseError;
use rackwise_core::sheet::{Field, Row, Sheet};

use super::name_index::NameIndex;
use crate::{LinkId, LinkSpec, Network, NetworkBuilder, Reading, Role};

const FIELDS: [Field; 4] = [
    Field::required(&["source", "src", "from", "sourcenode", "fromnode", "fromnodeid", "node1"]),
    Field::required(&[
        "target",
        "destination",
        "dst",
        "dest",
        "to",
        "targetnode",
        "tonode",
        "tonodeid",
        "node2",
    ]),
    BANDWIDTH,
    LATENCY,
];
pub(super) const BANDWIDTH: Field =
    Field::optional(&["bandwidth", "bw", "capacity", "speed", "rate"]).with_unit();
pub(super) const LATENCY: Field = Field::optional(&["latency", "lat", "delay"]).with_unit();

/// Reads a link from each line: two node names, then optionally its bandwidth and its latency.
///
/// Every node is a host that also relays, and a repeated line is a parallel link. The text may be
/// any [`sheet`](rackwise_core::sheet), with or without a header such as `source,target,bandwidth`.
///
/// ```
/// use rackwise_topology::{LinkId, read};
///
/// let network = read::edge_list("# a triangle\na b 100Gbit/s 2us\nb c\nc a\n")?.value;
/// assert_eq!(network.link_count(), 3);
/// assert_eq!(network.link_spec(LinkId(0)).latency, "2us".parse().ok());
/// # Ok::<(), rackwise_topology::ParseError>(())
/// ```
pub fn edge_list(text: &str) -> Result<Reading<Network>, ParseError> {
    let plain = || links(text, &Sheet::without_header(text, &FIELDS)?);
    let Some(sheet) = Sheet::find_header(text, &FIELDS)? else { return plain() };
    let as_a_link = |mut reading: Reading<Network>| {
        let header = sheet.header().unwrap_or_default();
        reading.notes.push(format!(
            "Took `{header}` as a link. If it is a header, start it and any title with #."
        ));
        reading
    };
    if headings_are_nodes(text, &sheet)? {
        return plain().map(as_a_link);
    }
    // Rows above a header are links if they name nodes of the rows below. One row may do that and be a title.
    let headed = links(text, &sheet);
    let is_title = |reading: &Reading<Network>| {
        let mut words = sheet.title().flat_map(|row| row.split([' ', '\t', ',', ';', '|']).take(2));
        let is_node =
            |word: &str| word.parse::<u64>().is_err() && reading.value.find_node(word).is_some();
        sheet.title().count() == 1
            || (!words.any(is_node) && sheet.title().all(|row| row.contains(char::is_alphabetic)))
    };
    if sheet.title().next().is_none() || headed.as_ref().is_ok_and(is_title) {
        return headed;
    }
    plain().map(as_a_link).or(headed)
}

fn links(text: &str, sheet: &Sheet) -> Result<Reading<Network>, ParseError> {
    let (mut builder, mut ids) = (NetworkBuilder::new(), NameIndex::default());
    sheet.each_row(|row| {
        let mut node = |field| {
            let name = row.text(field)?;
            match ids.slot(name) {
                Some(known) => Ok(*known),
                None if let Some((cause, remedy)) = no_name(row, field, name) => {
                    Err(row.fault(field, cause, remedy))
                }
                new => match builder.node(name, Role::Host) {
                    Ok(id) => Ok(*new.insert(id)),
                    Err(error) => Err(ParseError::caused_by(text, name, error)),
                },
            }
        };
        let [a, b] = [node(0)?, node(1)?];
        if a == b {
            let cause = format!("this links `{}` to itself", row.text(0)?);
            return Err(row.fault_in_line(cause, "correct a name or delete the line"));
        }
        let spec = LinkSpec { bandwidth: row.optional(2)?, latency: row.optional(3)? };
        builder
            .link(a, b, spec)
            .map(drop)
            .map_err(|error| ParseError::caused_by(text, row.line(), error))
    })?;
    let network = builder.build_with_checked_names();
    if network.link_count() == 0 {
        let remedy = "write two node names on each line, such as `a b` or `a b 100Gbit/s 2us`";
        return Err(ParseError::in_span(text, 0..0, "the file holds no link", remedy));
    }
    let mut notes = sheet.reading(()).notes;
    let [a, b] = network.ends(LinkId(0));
    if sheet.heading(0).is_none()
        && network.link_count() > 2
        && network.degree(a) + network.degree(b) == 2
    {
        let [a, b] = [a, b].map(|node| network.name(node));
        notes.push(format!(
            "No other line names `{a}` or `{b}`. If the first line is a header, start it with #."
        ));
    }
    Ok(Reading { value: network, notes })
}

/// Why a cell cannot be a node's name, and what to do.
fn no_name(row: &Row, field: usize, name: &str) -> Option<(String, &'static str)> {
    if name.contains(char::is_whitespace) {
        Some((format!("the name `{name}` holds white space"), "join its words with - or _"))
    } else if ["-", "--", "->", "<->", "=>", "%", "//"].contains(&name) {
        Some((
            format!("`{name}` is no node's name"),
            "put only a blank between two names, and start a comment with #",
        ))
    } else if name.contains('/') && row.holds_quantity(field) {
        Some((
            format!("`{name}` is a rate, where a node's name should be"),
            "use one separator throughout the line",
        ))
    } else {
        None
    }
}

/// Whether what looks like a header is a link between nodes such as `source` and `target`, which
/// other links name too, or between `node1` and `node2` in a file that has a `node3`.
fn headings_are_nodes(text: &str, sheet: &Sheet) -> Result<bool, ParseError> {
    let stem = |name: &'_ str| name.trim_end_matches(|it: char| it.is_ascii_digit()).len();
    let headings = [0, 1].map(|field| sheet.heading(field).unwrap_or_default());
    let is_like = |name: &str, heading: &str| {
        name == heading
            || (stem(heading) < heading.len() && name[..stem(name)] == heading[..stem(heading)])
    };
    let (mut named, mut reversed) = (false, None);
    // A fault in a row comes up again when the links are read.
    let _ = sheet.each_row(|row| {
        let [a, b] = [0, 1].map(|field| row.optional_text(field).unwrap_or_default());
        named |= [a, b].iter().any(|name| headings.iter().any(|heading| is_like(name, heading)));
        reversed = reversed.or(([b, a] == headings && stem(a) == a.len()).then(|| row.line()));
        Ok(())
    });
    match reversed {
        Some(line) => Err(ParseError::at(
            text,
            line,
            "this is the header again, in another order",
            "give all rows one order of columns, or if it is a link, rename its nodes",
        )),
        None => Ok(named && sheet.heading(2).or(sheet.heading(3)).is_none()),
    }
}
