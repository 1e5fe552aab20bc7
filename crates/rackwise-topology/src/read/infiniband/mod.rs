//! The output of InfiniBand's `ibnetdiscover`, in both of its layouts.

mod by_node;
mod by_port;
mod naming;

use foldhash::{HashMap, HashMapExt};
use rackwise_core::sheet::lines;
use rackwise_core::{Bandwidth, ParseError};

use crate::{LinkSpec, Network, NetworkBuilder, NodeId, Reading, Role};

/// Reads the default layout of `ibnetdiscover`, or the one with a line for each port (`--ports`).
///
/// A host is one adapter or router, and never relays. The "Aggregation Node" inside a switch is
/// no host. Names and servers come from the node descriptions, and link rates from width and
/// speed. A dump lists each cable from both ends, so one that was cut short is refused.
///
/// ```
/// use rackwise_topology::{NodeId, read};
///
/// let dump = "\
/// SW 1 7 0x10 4x EDR - CA 2 1 0x21 ( 'leaf-1' - 'node01 HCA-1' )
/// CA 2 1 0x21 4x EDR - SW 1 7 0x10 ( 'node01 HCA-1' - 'leaf-1' )";
/// let network = read::ibnetdiscover(dump)?.value;
/// assert_eq!(network.name(NodeId(1)), "node01/HCA-1");
/// assert_eq!(network.server(NodeId(1)), Some("node01"));
/// # Ok::<(), rackwise_topology::ParseError>(())
/// ```
pub fn ibnetdiscover(text: &str) -> Result<Reading<Network>, ParseError> {
    let dump = if lines(text).any(by_node::is_node_line) {
        by_node::read(text)?
    } else {
        by_port::read(text)?
    };
    if dump.devices.is_empty() {
        return Err(ParseError::in_span(text, 0..0, "the dump lists no switch or adapter", RERUN));
    }
    dump.into_reading(text)
}

pub(super) fn looks_like_a_dump(text: &str) -> bool {
    let is_preamble = |line: &str| line.starts_with("DR path") || line.starts_with("vendid=");
    let mut head = lines(text).filter(|line| !line.starts_with('#')).take(1000);
    head.any(|line| is_preamble(line) || by_node::is_node_line(line) || by_port::is_port_line(line))
}

const RERUN: &str = "run ibnetdiscover again and save all of its output";

/// What both layouts come down to.
#[derive(Default)]
struct Dump<'a> {
    devices: Vec<Device<'a>>,
    ports: Vec<CabledPort<'a>>,
}

struct Device<'a> {
    line: &'a str,
    guid: u64,
    role: Role,
    description: &'a str,
}

/// One end's account of a cable.
struct CabledPort<'a> {
    line: &'a str,
    near: Socket,
    far: Socket,
    rate: Option<Bandwidth>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Socket {
    guid: u64,
    port: u32,
}

impl Dump<'_> {
    fn into_reading(self, text: &str) -> Result<Reading<Network>, ParseError> {
        let (kept, inside_switches): (Vec<_>, Vec<_>) = self.devices.iter().partition(|device| {
            device.role == Role::Switch || !naming::is_aggregation_node(device.description)
        });
        let mut builder = NetworkBuilder::cabled_fabric();
        let mut ids: HashMap<u64, Option<NodeId>> = HashMap::new();
        ids.extend(inside_switches.iter().map(|device| (device.guid, None)));
        for (device, (name, server)) in kept.iter().zip(naming::names(&kept)) {
            let added = match server {
                Some(server) => builder.host_in(server, name),
                None => builder.node(name, device.role),
            };
            let id = added.map_err(|error| ParseError::caused_by(text, device.line, error))?;
            if ids.insert(device.guid, Some(id)).is_some() {
                let cause = format!("the GUID {:#018x} is listed twice", device.guid);
                return Err(ParseError::at(text, device.line, cause, "keep one dump in the file"));
            }
        }

        let (mut looped, mut unrated) = (0, 0);
        for (port, rate) in self.cables(text)? {
            let [near, far] =
                [port.near, port.far].map(|end| ids.get(&end.guid).copied().flatten());
            match near.zip(far) {
                Some((near, far)) if near == far => looped += 1,
                Some((near, far)) => {
                    let ends = [(near, port.near.port), (far, port.far.port)];
                    unrated += usize::from(rate.is_none());
                    let spec = LinkSpec { bandwidth: rate, latency: None };
                    builder
                        .link_ports(ends, spec)
                        .map_err(|e| ParseError::caused_by(text, port.line, e))?;
                }
                None => {}
            }
        }
        let left_out = [
            (inside_switches.len(), "aggregation nodes, which are parts of switches"),
            (looped, "cables that join a device to itself"),
            (unrated, "the rates of links whose width or speed is unknown"),
        ];
        let notes = left_out.iter().filter(|(count, _)| *count > 0);
        Ok(Reading {
            value: builder
                .build()
                .map_err(|error| ParseError::caused_by(text, &text[..0], error))?,
            notes: notes.map(|(count, what)| format!("Left out {what}: {count}.")).collect(),
        })
    }

    /// Each cable once, where it is first listed, with the rate that either end gives.
    fn cables(&self, text: &str) -> Result<Vec<(&CabledPort<'_>, Option<Bandwidth>)>, ParseError> {
        let mut places = HashMap::with_capacity(self.ports.len());
        for (place, port) in self.ports.iter().enumerate() {
            if places.insert(port.near, place).is_some() {
                let cause = format!("port {} of this device is listed twice", port.near.port);
                return Err(ParseError::at(text, port.line, cause, "keep one dump in the file"));
            }
        }
        let mut cables = Vec::new();
        for (place, port) in self.ports.iter().enumerate() {
            let other = places.get(&port.far).filter(|&&other| self.ports[other].far == port.near);
            let Some(&other) = other else {
                let Socket { guid, port: number } = port.far;
                let cause = format!(
                    "this cable leads to port {number} of {guid:#018x}, which does not list it, \
                     so the dump is cut short or the fabric changed during the scan"
                );
                return Err(ParseError::at(text, port.line, cause, RERUN));
            };
            if place <= other {
                cables.push((port, port.rate.or(self.ports[other].rate)));
            }
        }
        Ok(cables)
    }
}

fn hexadecimal(digits: &str) -> Option<u64> {
    u64::from_str_radix(digits.trim_start_matches("0x").trim_start_matches("0X"), 16).ok()
}

/// The data rate of a link such as `4x` `QDR`. Up to FDR the line code takes part of the
/// signalling rate: QDR signals at 10 Gbit/s a lane and carries 8.
fn rate(width: &str, speed: &str) -> Option<Bandwidth> {
    let lanes: u8 = width.strip_suffix(['x', 'X'])?.parse().ok()?;
    let gigabits = match speed.to_ascii_uppercase().as_str() {
        "SDR" => 2.0,
        "DDR" => 4.0,
        "QDR" => 8.0,
        "FDR10" => 10.0,
        "FDR" => 14.0625 * 64.0 / 66.0,
        "EDR" => 25.0,
        "HDR" => 50.0,
        "NDR" => 100.0,
        "XDR" => 200.0,
        _ => return None,
    };
    Bandwidth::new(f64::from(lanes) * gigabits * 1e9 / 8.0).ok()
}
