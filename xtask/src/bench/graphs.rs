//! Graphs to partition, as METIS files.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufWriter, Write};

use anyhow::Result;
use rackwise::allocation::graph::Stencil;
use rackwise::allocation::{Distribution, Graph, Seed};

pub(super) fn save(graph: &Graph, path: &str) -> Result<()> {
    let mut out = BufWriter::new(File::create(path)?);
    writeln!(out, "{} {}", graph.vertex_count(), graph.edge_count())?;
    for vertex in 0..graph.vertex_count() {
        graph.neighbors(vertex).iter().try_for_each(|other| write!(out, " {}", other + 1))?;
        writeln!(out)?;
    }
    Ok(out.flush()?)
}

pub(super) fn grid(sides: &str) -> Result<Graph> {
    Ok(format!("stencil:{sides}").parse::<Stencil>()?.graph()?)
}

/// Random points in a square, each joined to those so near that the mean degree is `degree`.
pub(super) fn geometric(count: usize, degree: f64) -> Result<Graph> {
    let side = (count as f64 * std::f64::consts::PI / degree).sqrt();
    let (along, random) = (format!("0-{side}").parse::<Distribution>()?, &mut Seed(1).stream());
    let (mut cells, mut edges) = (HashMap::<[i32; 2], Vec<(u32, f64, f64)>>::new(), Vec::new());
    for vertex in 0..count as u32 {
        let (x, y) = (along.draw(random), along.draw(random));
        let around = (0..9)
            .filter_map(|step| cells.get(&[x as i32 + step / 3 - 1, y as i32 + step % 3 - 1]))
            .flatten();
        edges.extend(
            around
                .filter(|other| (other.1 - x).hypot(other.2 - y) < 1.0)
                .map(|other| (vertex, other.0, 1)),
        );
        cells.entry([x as i32, y as i32]).or_default().push((vertex, x, y));
    }
    Ok(Graph::from_traffic(count, edges)?)
}

/// Each new vertex joins so many earlier ones, in proportion to their degrees.
pub(super) fn power_law(count: usize, links: usize) -> Result<Graph> {
    let (unit, random, mut edges) =
        ("0-1".parse::<Distribution>()?, &mut Seed(1).stream(), vec![(0, 1, 1)]);
    for vertex in (2..count as u32).flat_map(|vertex| vec![vertex; links]) {
        let end = (unit.draw(random) * 2.0 * edges.len() as f64) as usize;
        edges.push((
            vertex,
            if end.is_multiple_of(2) { edges[end / 2].0 } else { edges[end / 2].1 },
            1,
        ));
    }
    Ok(Graph::from_traffic(count, edges)?.unweighted())
}
