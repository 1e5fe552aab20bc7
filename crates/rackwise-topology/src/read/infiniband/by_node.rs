//! The default layout: a line for each device, then a line for each of its cabled ports.
//!
//! ```text
//! Switch  36 "S-0000000000000010"         # "leaf-1" enhanced port 0 lid 1 lmc 0
//! [7]     "H-0000000000000020"[1](21)     # "node01 HCA-1" lid 2 4xEDR
//! ```

use rackwise_core::ParseError;
use rackwise_core::sheet::lines;

use super::{CabledPort, Device, Dump, RERUN, Socket, hexadecimal, rate};
use crate::Role;

/// Lines other than those of devices and ports hold identifiers, headings and warnings.
pub(super) fn read(text: &str) -> Result<Dump<'_>, ParseError> {
    let mut dump = Dump::default();
    for line in lines(text).map(str::trim_start) {
        let broken = |what| ParseError::at(text, line, format!("this {what} is incomplete"), RERUN);
        if is_node_line(line) {
            dump.devices.push(device(line).ok_or_else(|| broken("device's line"))?);
        } else if line
            .strip_prefix('[')
            .is_some_and(|l| l.starts_with(|c: char| c.is_ascii_digit()))
        {
            let Some(owner) = dump.devices.last() else {
                return Err(ParseError::at(text, line, "this port belongs to no device", RERUN));
            };
            dump.ports.push(port(line, owner.guid).ok_or_else(|| broken("port's line"))?);
        }
    }
    Ok(dump)
}

pub(super) fn is_node_line(line: &str) -> bool {
    let mut words = line.split_whitespace();
    words.next().and_then(role).is_some()
        && words.next().is_some_and(|ports| ports.parse::<u32>().is_ok())
        && words.next().is_some_and(|id| id.starts_with('"') && id.get(2..3) == Some("-"))
}

fn role(word: &str) -> Option<Role> {
    let is = |name: &str| word.eq_ignore_ascii_case(name);
    if is("Switch") {
        Some(Role::Switch)
    } else {
        (is("Ca") || is("Hca") || is("Rt")).then_some(Role::Host)
    }
}

fn device(line: &str) -> Option<Device<'_>> {
    let (guid, rest) = quoted_guid(line)?;
    // A description may itself hold quotes, and a comment may be missing.
    let description = rest.split_once('"').and_then(|(_, rest)| rest.rsplit_once('"'));
    Some(Device {
        line,
        guid,
        role: role(line.split_whitespace().next()?)?,
        description: description.map_or("", |(description, _)| description),
    })
}

fn port(line: &str, owner: u64) -> Option<CabledPort<'_>> {
    let (guid, rest) = quoted_guid(line)?;
    let after_description = rest.rsplit('"').next().unwrap_or_default();
    let rate = after_description.split_whitespace().find_map(|word| {
        let (width, speed) = word.split_at(word.find(['x', 'X'])? + 1);
        rate(width, speed)
    });
    let near = Socket { guid: owner, port: bracketed(line)? };
    Some(CabledPort { line, near, far: Socket { guid, port: bracketed(rest)? }, rate })
}

/// The GUID in the first `"S-..."` of a line, and what follows it.
fn quoted_guid(line: &str) -> Option<(u64, &str)> {
    let (id, rest) = line.split_once('"')?.1.split_once('"')?;
    Some((hexadecimal(id.split_once('-')?.1)?, rest))
}

/// The 7 in `[7]...`.
fn bracketed(text: &str) -> Option<u32> {
    text.trim_start().strip_prefix('[')?.split_once(']')?.0.parse().ok()
}
