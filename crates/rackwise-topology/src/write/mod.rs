//! Networks as text for other programs.

mod slurm;

use std::fmt::{self, Display};

use quick_xml::escape::escape;

pub use self::slurm::slurm_topology;
use crate::{LinkId, Network, NodeId, Role};

/// A network in some format.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Writing {
    /// The file's text.
    pub text: String,
    /// Sentences for the user about what the format cannot hold of this network.
    pub notes: Vec<String>,
}

fn notes(losses: &[(bool, &str)]) -> Vec<String> {
    losses.iter().filter(|loss| loss.0).map(|loss| loss.1.to_owned()).collect()
}

/// A link's bandwidth in bytes a second and its latency in seconds.
fn figures(network: &Network, link: LinkId) -> [Option<f64>; 2] {
    let spec = network.link_spec(link);
    [spec.bandwidth.map(|it| it.bytes_per_second()), spec.latency.map(|it| it.seconds())]
}

/// Each link on a line, under a header.
pub fn edge_list(network: &Network) -> Writing {
    let text = fmt::from_fn(|out| {
        writeln!(out, "source target bandwidth latency")?;
        for link in network.links() {
            // Quotes keep a name from being read as a comment or as several cells.
            let [a, b] = network.ends(link).map(|end| network.name(end)).map(|name| {
                if name.starts_with('#') { format!("\"{name}\"") } else { name.to_owned() }
            });
            let [bandwidth, latency] = figures(network, link)
                .map(|figure| figure.map_or("-".to_owned(), |it| it.to_string()));
            writeln!(out, "{a} {b} {bandwidth} {latency}")?;
        }
        Ok(())
    });
    let notes = notes(&[
        (
            network.is_switched(),
            "An edge list has no switches, servers or ports: read back, every node is a host that relays.",
        ),
        (
            network.nodes().any(|node| network.degree(node) == 0),
            "An edge list has no node without a link.",
        ),
        (
            network.lattice().is_some(),
            "An edge list has no coordinates, which greedy routing needs.",
        ),
    ]);
    Writing { text: text.to_string(), notes }
}

/// GraphML that [reads](crate::read::graphml) back as the same network.
pub fn graphml(network: &Network) -> Writing {
    const KEYS: [[&str; 3]; 10] = [
        ["fabric", "graph", "string"],
        ["lattice", "graph", "string"],
        ["label", "node", "string"],
        ["role", "node", "string"],
        ["server", "node", "string"],
        ["name", "edge", "string"],
        ["bandwidth", "edge", "double"],
        ["latency", "edge", "double"],
        ["source_port", "edge", "int"],
        ["target_port", "edge", "int"],
    ];
    fn data(key: &str, value: Option<impl Display>) -> String {
        value
            .map(|value| format!("<data key=\"{key}\">{}</data>", escape(value.to_string())))
            .unwrap_or_default()
    }
    let mut ports = vec![[0; 2]; network.link_count()];
    for node in network.nodes() {
        for (number, port) in network.ports(node).iter().enumerate() {
            ports[port.link.index()][usize::from(network.ends(port.link)[1] == node)] = number;
        }
    }
    let lattice = network.lattice().map(|it| {
        let sides: Vec<String> = it.sides().iter().map(u32::to_string).collect();
        format!("{}:{}", if it.wraps() { "torus" } else { "mesh" }, sides.join("x"))
    });
    let text = fmt::from_fn(|out| {
        writeln!(
            out,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<graphml xmlns=\"http://graphml.graphdrawing.org/xmlns\">"
        )?;
        KEYS.iter().try_for_each(|[key, kind, of]| {
            writeln!(
                out,
                "<key id=\"{key}\" for=\"{kind}\" attr.name=\"{key}\" attr.type=\"{of}\"/>"
            )
        })?;
        writeln!(
            out,
            "<graph edgedefault=\"undirected\">{}{}",
            data("fabric", network.is_switched().then_some("switched")),
            data("lattice", lattice.as_ref())
        )?;
        for node in network.nodes() {
            let fields = [
                ("label", Some(network.name(node))),
                ("role", Some(network.role(node).name())),
                ("server", network.server(node)),
            ];
            writeln!(
                out,
                "<node id=\"n{}\">{}</node>",
                node.0,
                fields.map(|(key, value)| data(key, value)).concat()
            )?;
        }
        for link in network.links() {
            let ([NodeId(a), NodeId(b)], [bandwidth, latency], [near, far]) =
                (network.ends(link), figures(network, link), ports[link.index()]);
            let fields = [
                data("name", Some(network.link_name(link))),
                data("bandwidth", bandwidth),
                data("latency", latency),
                data("source_port", Some(near)),
                data("target_port", Some(far)),
            ];
            writeln!(out, "<edge source=\"n{a}\" target=\"n{b}\">{}</edge>", fields.concat())?;
        }
        writeln!(out, "</graph>\n</graphml>")
    });
    Writing { text: text.to_string(), notes: Vec::new() }
}

/// Graphviz's DOT, with switches as boxes and each link's bandwidth as its label.
pub fn dot(network: &Network) -> Writing {
    let text = fmt::from_fn(|out| {
        writeln!(out, "graph network {{")?;
        for node in network.nodes() {
            let label =
                network.name(node).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
            writeln!(
                out,
                "  n{} [label=\"{label}\", shape={}];",
                node.0,
                if network.role(node) == Role::Switch { "box" } else { "ellipse" }
            )?;
        }
        for link in network.links() {
            let label = network
                .link_spec(link)
                .bandwidth
                .map(|rate| format!(" [label=\"{rate}\"]"))
                .unwrap_or_default();
            writeln!(
                out,
                "  n{} -- n{}{label};",
                network.ends(link)[0].0,
                network.ends(link)[1].0
            )?;
        }
        writeln!(out, "}}")
    });
    Writing {
        text: text.to_string(),
        notes: notes(&[(
            true,
            "DOT is for drawing: it has no servers, latencies or link names, and rackwise does not read it.",
        )]),
    }
}
