//! Asks a network, which may be a user's own, and refuses answers that make no sense.

use rackwise_core::Refuse;

use crate::{Error, Flow, Hop, Path, Paths};

pub(crate) fn is_rate(rate: f64) -> bool {
    (1e-18..=1e24).contains(&rate)
}

pub(crate) fn bandwidths(network: &impl Paths) -> Result<Vec<f64>, Error> {
    let bandwidths = network.bandwidths();
    Error::in_range(
        bandwidths.iter().all(|&rate| is_rate(rate)),
        "a link's bandwidth",
        "a positive one",
    )?;
    Ok(bandwidths)
}

/// Overwrites `path` with the flow's in a network of so many channels, or returns false if it has none.
#[inline]
pub(crate) fn find(
    network: &mut impl Paths,
    flow: &Flow,
    channels: usize,
    path: &mut Path,
) -> Result<bool, Error> {
    if flow.from == flow.to {
        path.set([], 0.0);
        return Ok(true);
    }
    let found = network.find(flow.from, flow.to, flow.label, path);
    let is_sound = |hop: &Hop| {
        (hop.channel.index() < channels) & (hop.share > 0.0) & (hop.share < f64::INFINITY)
    };
    let sound = !found
        || (path.hops.iter().fold(true, |all, hop| all & is_sound(hop))
            && (0.0..=1e18).contains(&path.latency));
    Error::in_range(
        sound,
        "a path's link, share or latency",
        "links of the network, positive shares and a latency of 0 or more",
    )?;
    Ok(found)
}
