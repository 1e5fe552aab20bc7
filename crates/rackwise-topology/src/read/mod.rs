//! Networks from the text of users' files.

mod edge_list;
mod infiniband;
mod name_index;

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

/// Points an error from building the network at the part of the text that caused it.
fn locate(text: &str, part: &str, error: &Error) -> ParseError {
    let message = error.to_string();
    let (cause, remedy) = message.rsplit_once("; ").unwrap_or((&message, "correct the file"));
    ParseError::at(text, part, cause, remedy)
}
