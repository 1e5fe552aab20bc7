//! Networks, and lists of their parts, from the text of users' files.

mod attributed;
mod edge_list;
mod failures;
mod gml;
mod graphml;
mod infiniband;
mod name_index;
mod simgrid;
mod slurm;
mod xml;

pub use edge_list::edge_list;
pub use failures::failures;
pub use gml::gml;
pub use graphml::graphml;
pub use infiniband::ibnetdiscover;
use rackwise_core::ParseError;
use rackwise_core::sheet::lines;
pub use simgrid::simgrid_platform;
pub use slurm::slurm_topology;

use crate::{Network, Reading};

/// Reads any format that this module knows, telling them apart by content.
pub fn network(text: &str) -> Result<Reading<Network>, ParseError> {
    let start = lines(text).map(str::trim_start).filter(|line| !line.starts_with('#')).take(10);
    let first = start.clone().next().unwrap_or_default();
    let refuse = |part, what: &str| {
        let remedy = "give an edge list, ibnetdiscover's output, topology.conf, GraphML, GML or a SimGrid cluster";
        Err(ParseError::at(text, part, format!("rackwise does not read {what}"), remedy))
    };
    // An edge list may start with a name such as `<b>`.
    let is_xml = ["<?", "<!", "<graphml", "<platform"].iter().any(|start| first.starts_with(start))
        || (first.starts_with('<') && !first.contains([' ', ',', '\t', ';']));
    let is_dot = ["graph", "digraph", "strict"].iter().any(|start| first.starts_with(start))
        && first.contains('{');
    if is_xml {
        let mut root = "";
        xml::each_element(text, |element| {
            root = element.name;
            Ok(false)
        })?;
        match root {
            "graphml" => graphml(text),
            "platform" => simgrid_platform(text),
            _ => refuse(first, &format!("XML that starts with <{root}>")),
        }
    } else if is_dot {
        refuse(first, "DOT")
    } else if start.clone().any(|line| line.starts_with("- topology:")) {
        refuse(first, "Slurm's topology.yaml")
    } else if start.clone().any(slurm::looks_like_one) {
        slurm_topology(text)
    } else if gml::looks_like_one(text) {
        gml(text)
    } else if infiniband::looks_like_a_dump(text) {
        ibnetdiscover(text)
    } else {
        edge_list(text)
    }
}
