//! A list of a network's nodes and links.

use foldhash::HashMap;
use rackwise_core::sheet::{is_filler, lines, only_cell};
use rackwise_core::{ParseError, Reading, closest};

use crate::{Failures, LinkId, Network, NodeId};

/// The nodes and links named in `text`, one on each line. Empty rows are skipped, and
/// everything else is a name, even if it starts with `#`.
///
/// ```
/// use rackwise_topology::{generate, read};
///
/// let star = generate::star(4)?;
/// let left = star.without(&read::failures("h0\nh1--switch\n", &star)?.value);
/// assert_eq!((left.host_count(), left.link_count()), (3, 2));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn failures(text: &str, network: &Network) -> Result<Reading<Failures>, ParseError> {
    let nodes: HashMap<&str, NodeId> =
        network.nodes().map(|node| (network.name(node), node)).collect();
    let (mut links, mut failures) = (None::<HashMap<&str, LinkId>>, Failures::default());
    for line in lines(text).map(str::trim) {
        let mut add = |name| {
            if let Some(&node) = nodes.get(name) {
                failures.nodes.push(node);
                return true;
            }
            let by_name = || network.links().map(|link| (network.link_name(link), link)).collect();
            links
                .get_or_insert_with(by_name)
                .get(name)
                .map(|&link| failures.links.push(link))
                .is_some()
        };
        if !add(line) && !add(only_cell(line)) && !is_filler(line) {
            let rule = "write one name on each line, as the `nodes` and `links` tables spell it";
            let remedy = network
                .closest_name(line)
                .map_or_else(|| rule.to_owned(), |name| format!("{rule}; the closest is `{name}`"));
            return Err(ParseError::at(
                text,
                line,
                format!("the network has no node or link named `{line}`"),
                remedy,
            ));
        }
    }
    Ok(failures.into())
}

impl Network {
    /// The name of the node or link that `typed` was most likely meant to be, if any is close.
    pub fn closest_name(&self, typed: &str) -> Option<&str> {
        let names = self
            .nodes()
            .map(|node| self.name(node))
            .chain(self.links().map(|link| self.link_name(link)));
        let reversed = typed.split_once("--").map(|(a, b)| format!("{b}--{a}"));
        names
            .clone()
            .find(|&name| Some(name) == reversed.as_deref())
            .or_else(|| closest(typed, names))
    }
}
