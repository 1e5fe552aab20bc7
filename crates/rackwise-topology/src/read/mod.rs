//! Networks from the text of users' files.

mod edge_list;
mod infiniband;
mod name_index;
mod rows;

pub use edge_list::edge_list;
pub use infiniband::ibnetdiscover;
use rackwise_core::ParseError;

use crate::{Error, Network};

/// A network, and what its reader had to leave out.
#[derive(Debug, Clone)]
pub struct Reading {
    /// The network.
    pub network: Network,
    /// Sentences for the user about parts of the text that are not in the network.
    pub notes: Vec<String>,
}

/// Reads any format that this module knows, telling them apart by content.
pub fn any(text: &str) -> Result<Reading, ParseError> {
    if infiniband::looks_like_a_dump(text) { ibnetdiscover(text) } else { edge_list(text) }
}

/// The lines that hold something, without the white space at their ends. A tab at the start stays,
/// as it may stand for an empty cell.
fn lines(text: &str) -> impl Iterator<Item = &str> + Clone {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    let mut start = 0;
    let ends = memchr::memchr2_iter(b'\n', b'\r', text.as_bytes()).chain([text.len()]);
    let lines = ends.map(move |end| {
        text[std::mem::replace(&mut start, end + 1)..end].trim_end().trim_start_matches(' ')
    });
    lines.filter(|line| !line.is_empty())
}

/// Points an error from building the network at the part of the text that caused it.
fn locate(text: &str, part: &str, error: &Error) -> ParseError {
    let message = error.to_string();
    let (cause, remedy) = message.rsplit_once("; ").unwrap_or((&message, "correct the file"));
    ParseError::at(text, part, cause, remedy)
}
