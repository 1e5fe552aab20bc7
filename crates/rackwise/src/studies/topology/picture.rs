//! A network as a picture: tiers for a switched fabric, and a heat map for a lattice.

use std::collections::BTreeMap;

use rackwise_topology::{Lattice, Network, NodeId, Role, tiers};

use super::Snapshot;
use crate::report::Drawing;
use crate::table::words::counted;

const LEFT: f64 = 110.0;
const SPAN: f64 = Drawing::WIDTH - LEFT - 10.0;
const MOST_LINES: usize = 4500;
const MOST_BOXES_IN_A_ROW: usize = 500;
/// A heat map has at most about so many cells along a side.
const MOST_CELLS: u32 = 64;

pub(super) fn picture(snapshot: &Snapshot) -> Option<Drawing> {
    let network = &snapshot.network;
    let loads =
        snapshot.health.as_ref()?.loads.as_ref().filter(|loads| loads.forwarding_index() > 0.0);
    let heat =
        |node: NodeId| loads.map(|loads| loads.nodes()[node.index()] / loads.forwarding_index());
    match network.lattice() {
        Some(lattice) => loads.map(|_| heat_map(network, lattice, heat)),
        None => tiered(snapshot, heat),
    }
}

fn tiered(snapshot: &Snapshot, heat: impl Fn(NodeId) -> Option<f64>) -> Option<Drawing> {
    let (network, strain) = (&snapshot.network, snapshot.health.as_ref()?.strain.as_ref());
    let tiers = tiers(network, |_| true);
    let top = network
        .switches()
        .filter_map(|switch| tiers[switch.index()])
        .max()
        .filter(|&top| top <= 12)?;
    let (mut drawing, mut xs) = (Drawing::default(), vec![0.0; network.node_count()]);
    let is_level = |link| network.ends(link).iter().all(|end| tiers[end.index()] == Some(top));
    let headroom = if network.links().any(is_level) { 150.0 } else { 20.0 };
    let y = |node: NodeId| tiers[node.index()].map(|tier| headroom + 150.0 * f64::from(top - tier));
    let floor = headroom + 150.0 * f64::from(top - 1);
    let hosts_on =
        |switch| network.neighbors(switch).filter(|&it| network.role(it) == Role::Host).count();
    let most_hosts = network.switches().map(hosts_on).max().unwrap_or(1);

    for tier in 1..=top {
        let mut row: Vec<NodeId> =
            network.switches().filter(|switch| tiers[switch.index()] == Some(tier)).collect();
        // Leaves with the same uplinks go together, and each switch above near the middle of those below it.
        let ties = |switch: &NodeId| {
            network
                .neighbors(*switch)
                .filter(|it| network.role(*it) == Role::Switch && tiers[it.index()] != Some(tier))
                .collect::<Vec<_>>()
        };
        let middle = |switch: &NodeId| {
            let below: Vec<f64> = ties(switch)
                .iter()
                .filter(|it| tiers[it.index()] < Some(tier))
                .map(|it| xs[it.index()])
                .collect();
            (below.iter().sum::<f64>() / below.len() as f64) as u32
        };
        row.sort_by_cached_key(|switch| (middle(switch), ties(switch).into_iter().min()));
        let pitch = SPAN / row.len() as f64;
        (0..).zip(&row).for_each(|(place, switch)| {
            xs[switch.index()] = LEFT + pitch * (f64::from(place) + 0.5)
        });
        let (stride, level) = (row.len().div_ceil(MOST_BOXES_IN_A_ROW), y(row[0])?);
        let width = (0.8 * pitch * stride as f64).min(40.0);
        for &switch in row.iter().step_by(stride) {
            let left = xs[switch.index()] - width / 2.0;
            drawing.boxes.push((
                [left, level - 7.0, width, 14.0],
                heat(switch),
                network.name(switch).to_owned(),
            ));
            let bar = [
                left + width / 4.0,
                floor + 10.0,
                width / 2.0,
                40.0 * hosts_on(switch) as f64 / most_hosts as f64,
            ];
            drawing
                .boxes
                .extend((tier == 1).then(|| (bar, None, counted(hosts_on(switch), "host"))));
        }
        drawing.labels.push((
            [0.0, level + 4.0],
            counted(row.len(), if tier == 1 { "leaf" } else { "switch" }),
        ));
    }
    drawing.labels.push(([0.0, floor + 34.0], counted(network.host_count(), "host")));

    let mut bundles = BTreeMap::<[NodeId; 2], Option<f64>>::new();
    for link in network
        .links()
        .filter(|&link| network.ends(link).iter().all(|&end| tiers[end.index()] > Some(0)))
    {
        let ([a, b], share) =
            (network.ends(link), strain.map(|strain| strain.shares[link.index()]));
        let bundle = bundles.entry([a.min(b), a.max(b)]).or_default();
        *bundle = if share > *bundle { share } else { *bundle };
    }
    let stride = bundles.len().div_ceil(MOST_LINES).max(1) | 1;
    for ([a, b], share) in bundles.into_iter().step_by(stride) {
        let (from, to) = (xs[a.index()], xs[b.index()]);
        let arch = if y(a) == y(b) { 12.0 + 125.0 * (from - to).abs() / SPAN } else { 0.0 };
        drawing.lines.push(([from, y(a)?, to, y(b)?], arch, share));
    }
    let colours = strain.map_or("", |_| " With traffic from all to all, a line's colour is the share of its busiest link that is in use, and a switch's its load against the greatest.");
    let sample =
        if stride > 1 { format!(" One line in {stride} is drawn.") } else { String::new() };
    let caption = format!(
        "Switches by their distance from the hosts, whose number the grey bars show. Parallel links are one line.{colours}{sample}"
    );
    Some(Drawing { title: "The fabric".to_owned(), height: floor + 56.0, caption, ..drawing })
}

/// The last two coordinates make a tile, and the others number the tiles.
fn heat_map(network: &Network, lattice: &Lattice, heat: impl Fn(NodeId) -> Option<f64>) -> Drawing {
    let (sides, count) = (lattice.sides(), lattice.cell_count());
    let (columns, rows) = (sides[sides.len() - 1], sides.iter().rev().nth(1).copied().unwrap_or(1));
    let tiles = count / columns / rows;
    let across =
        (f64::from(tiles * rows) * 3.0 / f64::from(columns)).sqrt().ceil().clamp(1.0, tiles.into())
            as u32;
    let [width, height] = [across * (columns + 1), tiles.div_ceil(across) * (rows + 1)];
    let step = (f64::from(width) * f64::from(height)).sqrt().max(f64::from(width) / 4.0) as u32
        / (MOST_CELLS + 4)
        + 1;
    let mut cells = BTreeMap::<[u32; 2], f64>::new();
    for node in network.nodes() {
        let cell = network
            .coordinates(node)
            .into_iter()
            .flatten()
            .zip(sides)
            .fold(0, |cell, (at, side)| cell * side + at);
        let tile = cell / columns / rows;
        let place = [
            tile % across * (columns + 1) + cell % columns,
            tile / across * (rows + 1) + cell / columns % rows,
        ];
        let hottest = cells.entry(place.map(|it| it / step)).or_default();
        *hottest = hottest.max(heat(node).unwrap_or(0.0));
    }
    let size = (Drawing::WIDTH / f64::from(width.div_ceil(step)))
        .min(480.0 / f64::from(height.div_ceil(step)))
        .min(40.0);
    let boxes = cells.into_iter().map(|([x, y], heat)| {
        (
            [size * f64::from(x), size * f64::from(y), size * 0.92, size * 0.92],
            Some(heat),
            String::new(),
        )
    });
    let merged = if step > 1 {
        format!(" A square shows the busiest of {step} by {step} nodes.")
    } else {
        String::new()
    };
    let caption = format!(
        "Each node's load against the greatest, with traffic from all to all. The last two coordinates make a tile, and a failed node leaves a gap.{merged}"
    );
    Drawing {
        title: "Where the load is".to_owned(),
        height: size * f64::from(height.div_ceil(step)),
        boxes: boxes.collect(),
        caption,
        ..Drawing::default()
    }
}
