//! Traces from the text of users' files.

use rackwise_core::sheet::{Field, Sheet};
use rackwise_core::{ParseError, Reading};

use crate::{Event, EventKind};

/// Reads a trace from a table with the columns `event`, `from`, `to`, and `content` or else `kind`.
pub fn trace(text: &str) -> Result<Reading<Vec<Event>>, ParseError> {
    const FIELDS: [Field; 7] = [
        Field::required(&["event"]),
        Field::required(&["from"]),
        Field::required(&["to"]),
        Field::optional(&["content"]),
        Field::optional(&["kind"]),
        Field::optional(&["protocol"]),
        Field::optional(&["nodes"]),
    ];
    let mut first_case = None;
    let mut events = Vec::new();
    let sheet = Sheet::new(text, &FIELDS)?;
    sheet.each_row(|row| {
        let name = row.text(0)?;
        let Some(event) =
            EventKind::ALL.into_iter().find(|kind| kind.name().eq_ignore_ascii_case(name))
        else {
            return Err(row.fault(
                0,
                format!("`{name}` is no event"),
                "use wake, send, deliver, drop or decide",
            ));
        };
        let filled = |field| row.optional_text(field).filter(|&cell| cell != "-");
        if *first_case.get_or_insert([5, 6].map(filled)) != [5, 6].map(filled) {
            return Err(row.fault_in_line(
                "another run starts here",
                "keep only the rows of one protocol and size",
            ));
        }
        let to = filled(2).map(|_| row.whole_number(2)).transpose()?;
        let content = filled(3).or(filled(4)).unwrap_or_default().to_owned();
        events.push(Event { content, ..Event::at(event, row.whole_number(1)?, to) });
        Ok(())
    })?;
    Ok(sheet.reading(events))
}
