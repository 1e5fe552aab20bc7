//! GraphML.

use rackwise_core::ParseError;

use super::attributed::{Attributed, Item};
use super::xml::each_element;
use crate::{Network, Reading};

/// Reads one flat graph. Nodes may have a `label`, a `role` and a `server`, and edges a `bandwidth`,
/// a `latency` and a `name`.
pub fn graphml(text: &str) -> Result<Reading<Network>, ParseError> {
    let mut it = Attributed::default();
    // Each key's id, what it is for, its name and its default.
    let (mut keys, mut graphs) = (Vec::<[String; 4]>::new(), 0);
    each_element(text, |element| {
        graphs += usize::from(element.name == "graph");
        match (element.parent, element.name) {
            (_, "hyperedge") | (_, "graph") if graphs > 1 || element.name != "graph" => {
                return Err(ParseError::at(
                    text,
                    element.tag,
                    "hyperedges, nested graphs and several graphs are not supported",
                    "give one flat graph",
                ));
            }
            (_, "key") => {
                let id = element.require(text, "id")?;
                keys.push(
                    [
                        id,
                        element.get("for").unwrap_or("all"),
                        element.get("attr.name").unwrap_or(id),
                        "",
                    ]
                    .map(str::to_owned),
                );
            }
            ("key", "default") => {
                keys.last_mut().into_iter().for_each(|key| key[3] = element.content.to_string())
            }
            (_, "graph") => {
                it.graph.place = element.tag;
                it.graph.set(
                    "directed",
                    if element.get("edgedefault") == Some("directed") { "1" } else { "0" },
                );
            }
            ("graph", "node" | "edge") => {
                let mut item = Item::at(element.tag);
                ["id", "source", "target", "directed"]
                    .into_iter()
                    .for_each(|key| item.set(key, element.get(key).unwrap_or_default()));
                if element.name == "node" { it.nodes.push(item) } else { it.edges.push(item) }
            }
            (owner @ ("graph" | "node" | "edge"), "data") => {
                let id = element.require(text, "key")?;
                let name = keys.iter().find(|key| key[0] == id).map_or(id, |key| &key[2]);
                let item = match owner {
                    "graph" => Some(&mut it.graph),
                    "node" => it.nodes.last_mut(),
                    _ => it.edges.last_mut(),
                };
                item.into_iter().for_each(|item| item.set(name, &element.content));
            }
            // yEd keeps a node's label among its graphics.
            (_, "NodeLabel") => {
                it.nodes.last_mut().into_iter().for_each(|node| node.set("label", &element.content))
            }
            _ => {}
        }
        Ok(true)
    })?;
    for [_, kind, name, default] in keys.iter().filter(|key| !key[3].is_empty()) {
        for (items, _) in [(&mut it.nodes, "node"), (&mut it.edges, "edge")]
            .into_iter()
            .filter(|it| kind == it.1 || kind == "all")
        {
            items.iter_mut().for_each(|item| item.set(name, default));
        }
    }
    it.into_reading(text)
}
