//! What GraphML and GML share: nodes and edges with named attributes, and how those make a network.

use std::str::FromStr;

use foldhash::{HashMap, HashSet};
use rackwise_core::{Bandwidth, ParseError, UnitError};

use super::edge_list::{BANDWIDTH, LATENCY};
use crate::generate::Generator;
use crate::{Error, Failures, LinkSpec, Network, NetworkBuilder, NodeId, Reading, Role};

/// A node or an edge.
#[derive(Default)]
pub(super) struct Item<'a> {
    /// Where it starts in the text.
    pub(super) place: &'a str,
    attributes: Vec<(&'static str, String)>,
}

impl<'a> Item<'a> {
    const KNOWN: [&'static str; 15] = [
        "id",
        "source",
        "target",
        "label",
        "name",
        "role",
        "server",
        "bandwidth",
        "latency",
        "LinkSpeedRaw",
        "source_port",
        "target_port",
        "directed",
        "lattice",
        "fabric",
    ];

    pub(super) fn at(place: &'a str) -> Self {
        Self { place, attributes: Vec::new() }
    }

    /// The first value of an attribute stands.
    pub(super) fn set(&mut self, key: &str, value: &str) {
        let known = Self::KNOWN.into_iter().find(|known| known.eq_ignore_ascii_case(key));
        let value = value.trim();
        let quantity = || {
            let (key, unit) = [("bandwidth", BANDWIDTH), ("latency", LATENCY)]
                .into_iter()
                .find_map(|(name, field)| Some((name, field.unit_in(key)?)))?;
            Some((
                key,
                if value.ends_with(|it: char| it.is_ascii_digit()) {
                    format!("{value} {unit}")
                } else {
                    value.to_owned()
                },
            ))
        };
        self.attributes.extend(
            known
                .map(|key| (key, value.to_owned()))
                .or_else(quantity)
                .filter(|_| !value.is_empty()),
        );
    }

    pub(super) fn get(&self, key: &str) -> Option<&str> {
        self.attributes.iter().find(|it| it.0 == key).map(|it| it.1.as_str())
    }

    fn quantity<T: FromStr<Err = UnitError>>(
        &self,
        text: &str,
        key: &str,
    ) -> Result<Option<T>, ParseError> {
        self.get(key)
            .map(str::parse)
            .transpose()
            .map_err(|error| ParseError::caused_by(text, self.place, error))
    }
}

#[derive(Default)]
pub(super) struct Attributed<'a> {
    pub(super) graph: Item<'a>,
    pub(super) nodes: Vec<Item<'a>>,
    pub(super) edges: Vec<Item<'a>>,
}

impl Attributed<'_> {
    pub(super) fn into_reading(self, text: &str) -> Result<Reading<Network>, ParseError> {
        let blame = |item: &Item, error: Error| ParseError::caused_by(text, item.place, error);
        if self.nodes.is_empty() {
            return Err(ParseError::at(
                text,
                self.graph.place,
                "the graph has no node",
                "check that the file is whole",
            ));
        }
        let (names, mut notes) = self.names();
        let (mut builder, nodes) = self.with_nodes(text, &names)?;
        let mut by_id = HashMap::default();
        for (node, &number) in self.nodes.iter().zip(&nodes) {
            if node.get("id").is_none_or(|id| by_id.insert(id, number).is_some()) {
                return Err(ParseError::at(
                    text,
                    node.place,
                    "this node has no id, or that of another",
                    "give each its own",
                ));
            }
        }

        let (mut unanswered, mut link_names, mut skipped) =
            (HashMap::<[NodeId; 2], usize>::default(), Vec::new(), [0; 2]);
        for edge in &self.edges {
            let end = |key| {
                let id = edge.get(key).unwrap_or_default();
                by_id.get(id).copied().ok_or_else(|| {
                    ParseError::at(
                        text,
                        edge.place,
                        format!("this edge's {key} `{id}` is no node"),
                        "use a node's id",
                    )
                })
            };
            let (from, to) = (end("source")?, end("target")?);
            let is_directed =
                matches!(edge.get("directed").or(self.graph.get("directed")), Some("1" | "true"));
            if from == to {
                skipped[0] += 1;
                continue;
            } else if let Some(count) =
                unanswered.get_mut(&[to, from]).filter(|count| is_directed && **count > 0)
            {
                (*count, skipped[1]) = (*count - 1, skipped[1] + 1);
                continue;
            } else if is_directed {
                *unanswered.entry([from, to]).or_default() += 1;
            }
            let in_bits = edge
                .get("LinkSpeedRaw")
                .and_then(|bits| Bandwidth::new(bits.parse::<f64>().ok()? / 8.0).ok());
            let spec = LinkSpec {
                bandwidth: edge.quantity(text, "bandwidth")?.or(in_bits),
                latency: edge.quantity(text, "latency")?,
            };
            let port = |key| edge.get(key).and_then(|port| port.parse().ok()).unwrap_or(u32::MAX);
            builder
                .link_ports([(from, port("source_port")), (to, port("target_port"))], spec)
                .map_err(|error| blame(edge, error))?;
            link_names.push(edge.get("name"));
        }
        let what = [
            "edges from a node to itself, which are left out",
            "pairs of opposite edges, each of which is one link",
        ];
        notes.extend(
            skipped
                .iter()
                .zip(what)
                .filter(|it| *it.0 > 0)
                .map(|(count, what)| format!("The graph has {what}: {count}.")),
        );

        let (mut seen, mut unique): (HashSet<&str>, _) =
            (names.iter().map(String::as_str).collect(), HashSet::default());
        let link_names = link_names.into_iter().map(|name| {
            name.filter(|name| !name.contains(char::is_whitespace) && seen.insert(name))
        });
        link_names
            .collect::<Option<Vec<_>>>()
            .into_iter()
            .for_each(|names| builder.name_links(names));
        if let Some(twice) = names.iter().position(|name| !unique.insert(name)) {
            return Err(blame(&self.nodes[twice], Error::DuplicateName(names[twice].clone())));
        }
        let network = builder.build().map_err(|error| blame(&self.graph, error))?;
        Ok(Reading { value: only(network, &nodes), notes })
    }

    /// Each node's label, with its id where labels repeat. White space becomes `_`.
    fn names(&self) -> (Vec<String>, Vec<String>) {
        let word = |text: Option<&str>| {
            text.unwrap_or_default().split_whitespace().collect::<Vec<_>>().join("_")
        };
        let mut names: Vec<String> = self
            .nodes
            .iter()
            .map(|node| word(node.get("label").or(node.get("name")).or(node.get("id"))))
            .collect();
        let mut uses = HashMap::<String, usize>::default();
        names.iter().for_each(|name| *uses.entry(name.clone()).or_default() += 1);
        let repeated = names.iter_mut().zip(&self.nodes).filter(|(name, _)| uses[&**name] > 1);
        let count =
            repeated.map(|(name, node)| *name = format!("{name}@{}", word(node.get("id")))).count();
        (
            names,
            (count > 0)
                .then(|| {
                    format!("{count} nodes share their label with another, and are named LABEL@ID.")
                })
                .into_iter()
                .collect(),
        )
    }

    fn with_nodes(
        &self,
        text: &str,
        names: &[String],
    ) -> Result<(NetworkBuilder, Vec<NodeId>), ParseError> {
        let lattice =
            self.graph.get("lattice").and_then(|it| it.parse::<Generator>().ok()?.into_grid());
        let cell = |name: &String| {
            name.parse().ok().filter(|cell: &u32| {
                Some(*cell) < lattice.as_ref().map(|it| it.cell_count())
                    && cell.to_string() == *name
            })
        };
        if let Some((cells, lattice)) =
            names.iter().map(cell).collect::<Option<Vec<u32>>>().zip(lattice.clone())
        {
            return Ok((
                NetworkBuilder::on_lattice(lattice),
                cells.into_iter().map(NodeId).collect(),
            ));
        }
        let mut builder = NetworkBuilder::new();
        if self.graph.get("fabric") == Some("switched") {
            builder.make_switched();
        }
        let add = |(node, name): (&Item, &String)| {
            let is_switch =
                node.get("role").is_some_and(|role| role.eq_ignore_ascii_case("switch"));
            let added = match node
                .get("server")
                .filter(|server| !is_switch && !server.contains(char::is_whitespace))
            {
                Some(server) => builder.host_in(server, name),
                None => builder.node(name, if is_switch { Role::Switch } else { Role::Host }),
            };
            added.map_err(|error| ParseError::caused_by(text, node.place, error))
        };
        let nodes = self.nodes.iter().zip(names).map(add).collect::<Result<_, _>>()?;
        Ok((builder, nodes))
    }
}

/// A lattice has a node in every cell, so those that the file lacks have failed.
fn only(network: Network, nodes: &[NodeId]) -> Network {
    if nodes.len() == network.node_count() {
        return network;
    }
    let present: HashSet<NodeId> = nodes.iter().copied().collect();
    network.without(&Failures {
        nodes: network.nodes().filter(|node| !present.contains(node)).collect(),
        ..Failures::default()
    })
}
