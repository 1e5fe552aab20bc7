//! Tori, meshes and interlaced bypass tori.

use rackwise_core::Refuse;

use crate::lattice::Orbits;
use crate::{Error, Lattice, LinkSpec, MAX_LINKS, Network, NetworkBuilder, NodeId};

/// A torus or a mesh: each cell is a host, linked to the cells next to it.
///
/// Ports are in the order +x, -x, +y, -y and so on. On a side of 2 the two directions lead to the
/// same neighbour, and share one link.
pub fn grid(lattice: Lattice) -> Result<Network, Error> {
    let mut builder = grid_builder(&lattice, 0)?;
    if lattice.wraps() {
        builder.set_orbits(Orbits { dimensions: 0, count: 1 });
    }
    builder.build()
}

/// An interlaced bypass torus (Zhang, Powell and Deng): a torus in which each node has two more
/// links, along one of the first m = `dimensions` dimensions and of one of the k `lengths`.
///
/// With s the sum of a node's first m coordinates, its bypass links run both ways along dimension
/// `s mod m` and have length number `(s mod mk) div m`. For the far end to agree, each of those
/// sides and each length must be a multiple of mk.
pub fn ibt(lattice: Lattice, lengths: &[u32], dimensions: usize) -> Result<Network, Error> {
    let orbits = check_ibt(&lattice, lengths, dimensions)?;
    let mut builder = grid_builder(&lattice, lattice.cell_count() as usize)?;
    builder.set_orbits(orbits);
    let first_port = 2 * lattice.sides().len() as u32;
    for cell in 0..lattice.cell_count() {
        let orbit = orbits.of(&lattice, cell) as usize;
        let length = lengths[orbit / dimensions];
        link_ahead(&mut builder, &lattice, cell, orbit % dimensions, length, first_port)?;
    }
    builder.build()
}

pub(super) fn check_ibt(
    lattice: &Lattice,
    lengths: &[u32],
    dimensions: usize,
) -> Result<Orbits, Error> {
    let all = lattice.sides().len();
    if !lattice.wraps() || lengths.is_empty() || !(1..=all).contains(&dimensions) {
        return Err(Error::parameters(
            format!("this iBT needs a torus, a bypass length and 1 to {all} bypass dimensions"),
            "write it like ibt:128x128,bypass=8+32",
        ));
    }
    let period = u32::try_from(dimensions * lengths.len()).unwrap_or(u32::MAX);
    let sides = &lattice.sides()[..dimensions];
    let named =
        sides.iter().map(|n| ("side", n)).chain(lengths.iter().map(|n| ("bypass length", n)));
    for (what, &value) in named {
        if value == 0 || value % period != 0 {
            let below = value - value % period;
            let above = u64::from(below) + u64::from(period);
            return Err(Error::parameters(
                format!(
                    "the {what} {value} is not a positive multiple of {period} (bypass dimensions \
                     times bypass lengths), so the two ends of a bypass link would disagree"
                ),
                if below > 0 { format!("use {below} or {above}") } else { format!("use {above}") },
            ));
        }
    }
    match (lengths.iter().max(), sides.iter().min()) {
        (Some(length), Some(side)) if length >= side => Err(Error::parameters(
            format!("a bypass of length {length} does not fit into a side of {side}"),
            "use a shorter bypass or a longer side",
        )),
        _ => Ok(Orbits { dimensions, count: period }),
    }
}

/// A builder that holds the lattice's own links, and will have room for `more_links`.
pub(super) fn grid_builder(lattice: &Lattice, more_links: usize) -> Result<NetworkBuilder, Error> {
    let cells = lattice.cell_count() as usize;
    let along = |&side: &u32| {
        let in_a_line = if lattice.wraps() && side > 2 { side } else { side - 1 };
        cells / side as usize * in_a_line as usize
    };
    if lattice.sides().iter().map(along).sum::<usize>() + more_links > MAX_LINKS {
        return Err(Error::TooManyLinks);
    }
    let mut builder = NetworkBuilder::on_lattice(lattice.clone());
    for cell in 0..lattice.cell_count() {
        for dimension in 0..lattice.sides().len() {
            link_ahead(&mut builder, lattice, cell, dimension, 1, 2 * dimension as u32)?;
        }
    }
    Ok(builder)
}

/// Links `port` of a cell to `port + 1` of the cell `steps` ahead of it.
fn link_ahead(
    builder: &mut NetworkBuilder,
    lattice: &Lattice,
    cell: u32,
    dimension: usize,
    steps: u32,
    port: u32,
) -> Result<(), Error> {
    let Some(ahead) = lattice.step(cell, dimension, steps) else { return Ok(()) };
    let halfway_round = 2 * steps == lattice.sides()[dimension];
    if ahead != cell && !(halfway_round && ahead < cell) {
        builder
            .link_ports([(NodeId(cell), port), (NodeId(ahead), port + 1)], LinkSpec::default())?;
    }
    Ok(())
}
