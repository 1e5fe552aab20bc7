//! The layout of `ibnetdiscover --ports`: a line for each port, with or without a cable.
//!
//! ```text
//! SW 1 7 0x0000000000000010 4x EDR - CA 2 1 0x0000000000000021 ( 'leaf-1' - 'node01 HCA-1' )
//! SW 1 8 0x0000000000000010 4x ???                               'leaf-1'
//! ```

use foldhash::{HashMap, HashMapExt};
use rackwise_core::ParseError;
use rackwise_core::sheet::lines;

use super::{CabledPort, Device, Dump, RERUN, Socket, hexadecimal, rate};
use crate::Role;

/// Lines other than those of ports hold the scan's progress and warnings.
pub(super) fn read(text: &str) -> Result<Dump<'_>, ParseError> {
    let mut dump = Dump::default();
    let mut devices = HashMap::new();
    let mut device_of_port = HashMap::new();
    for line in lines(text).filter(|line| line.split_whitespace().next().and_then(role).is_some()) {
        let Some((device, port, cable)) = port_line(line) else {
            return Err(ParseError::at(text, line, "this port's line is incomplete", RERUN));
        };
        // This layout gives an adapter's ports their own GUIDs, which count up from the adapter's.
        let base = if device.role == Role::Host {
            device.guid.wrapping_sub(port.into())
        } else {
            device.guid
        };
        let port_guid = device.guid;
        let guid = *devices.entry((base, device.role, device.description)).or_insert_with(|| {
            dump.devices.push(device);
            port_guid
        });
        device_of_port.insert(port_guid, guid);
        dump.ports.extend(cable);
    }
    for end in dump.ports.iter_mut().flat_map(|port| [&mut port.near, &mut port.far]) {
        end.guid = device_of_port.get(&end.guid).copied().unwrap_or(end.guid);
    }
    Ok(dump)
}

pub(super) fn is_port_line(line: &str) -> bool {
    port_line(line).is_some()
}

fn role(word: &str) -> Option<Role> {
    let is = |name: &str| word.eq_ignore_ascii_case(name);
    if is("SW") { Some(Role::Switch) } else { (is("CA") || is("RT")).then_some(Role::Host) }
}

fn port_line(line: &str) -> Option<(Device<'_>, u32, Option<CabledPort<'_>>)> {
    let (fields, descriptions) = line.split_once('\'')?;
    let descriptions = descriptions.rsplit_once('\'')?.0;
    let socket = |port: &str, guid: &str| {
        Some(Socket { guid: hexadecimal(guid)?, port: port.parse().ok()? })
    };
    let fields: Vec<&str> = fields.split_whitespace().collect();
    let &[kind, _lid, port, guid, width, speed, ref rest @ ..] = &fields[..] else { return None };
    let near = socket(port, guid)?;
    let (description, cable) = match *rest {
        [] => (descriptions, None),
        ["-", _kind, _lid, port, guid, "("] => {
            let cable =
                CabledPort { line, near, far: socket(port, guid)?, rate: rate(width, speed) };
            (descriptions.split_once("' - '")?.0, Some(cable))
        }
        _ => return None,
    };
    Some((Device { line, guid: near.guid, role: role(kind)?, description }, near.port, cable))
}
