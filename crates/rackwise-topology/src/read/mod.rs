//! Networks from the text of users' files.

mod edge_list;
mod infiniband;
mod name_index;

pub use edge_list::edge_list;
pub use infiniband::ibnetdiscover;
use rackwise_core::ParseError;
use rackwise_core::sheet::lines;

use crate::Network;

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
    if infiniband::looks_like_a_dump(text) {
        return ibnetdiscover(text);
    }
    // These would pass for edge lists, or fail with a baffling message.
    let others = [
        ("SwitchName=", "a Slurm topology"),
        ("BlockName=", "a Slurm topology"),
        ("<?xml", "XML"),
        ("<graphml", "GraphML"),
        ("graph [", "GML"),
        ("digraph ", "DOT"),
    ];
    let first = lines(text).find(|line| !line.starts_with('#')).unwrap_or_default();
    match others.iter().find(|(start, _)| first.starts_with(start)) {
        Some((_, format)) => {
            let cause = format!("this looks like {format}, which rackwise does not read");
            Err(ParseError::at(
                text,
                first,
                cause,
                "give an edge list or the output of ibnetdiscover",
            ))
        }
        None => edge_list(text),
    }
}
