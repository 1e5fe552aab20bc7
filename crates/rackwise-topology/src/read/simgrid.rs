//! SimGrid's platforms of one `<cluster>`.

use rackwise_core::{Bandwidth, ParseError, Refuse, suggest};

use super::xml::{Element, each_element};
use crate::{Error, LinkSpec, MAX_NODES, Network, NetworkBuilder, NodeId, Reading, Role, hostlist};

const ATTRIBUTES: &str = "id prefix suffix radical speed power core bw lat sharing_policy topology topo_parameters \
    bb_bw bb_lat bb_sharing_policy router_id limiter_link loopback_bw loopback_lat availability_file state_file";

/// Reads a flat cluster, a torus, a fat tree or a dragonfly, with the links that SimGrid makes for it.
pub fn simgrid_platform(text: &str) -> Result<Reading<Network>, ParseError> {
    let mut cluster = None;
    each_element(text, |element| match element.name {
        "platform" | "zone" | "AS" | "config" | "prop" => Ok(true),
        "cluster" if cluster.is_none() => Ok(cluster.replace(element).is_none()),
        name => {
            let cause = format!(
                "SimGrid's <{name}> is not supported{}",
                if name == "cluster" { " a second time" } else { "" }
            );
            Err(ParseError::at(text, element.tag, cause, "give a platform of one <cluster>"))
        }
    })?;
    let cluster = cluster.ok_or_else(|| {
        ParseError::in_span(text, 0..0, "the platform has no <cluster>", "give it one")
    })?;
    if let Some(name) =
        cluster.attribute_names().find(|name| ATTRIBUTES.split(' ').all(|known| known != *name))
    {
        let remedy = suggest(name, ATTRIBUTES.split(' '), "remove it");
        return Err(ParseError::at(
            text,
            cluster.tag,
            format!("SimGrid's <cluster> has no `{name}`"),
            remedy,
        ));
    }
    let spec = LinkSpec {
        bandwidth: Some(
            cluster
                .require(text, "bw")?
                .parse()
                .map_err(|error| ParseError::caused_by(text, cluster.tag, error))?,
        ),
        latency: Some(
            cluster
                .require(text, "lat")?
                .parse()
                .map_err(|error| ParseError::caused_by(text, cluster.tag, error))?,
        ),
    };
    let radical = cluster.require(text, "radical")?.replace(' ', "");
    let network = build(&cluster, &radical, spec)
        .map_err(|error| ParseError::caused_by(text, cluster.tag, error))?;
    let limits = ["bb_bw", "bb_lat", "limiter_link", "loopback_bw"]
        .into_iter()
        .filter(|key| cluster.get(key).is_some());
    let mut notes: Vec<_> = limits
        .map(|key| {
            format!(
                "Ignored `{key}`, as only links between nodes have a bandwidth or a latency here."
            )
        })
        .collect();
    let policy = cluster.get("sharing_policy").filter(|policy| !policy.ends_with("DUPLEX"));
    notes.extend(
        policy.map(|policy| {
            format!("Ignored the sharing policy {policy}: all links are full duplex.")
        }),
    );
    Ok(Reading { value: network, notes })
}

fn build(cluster: &Element, radical: &str, spec: LinkSpec) -> Result<Network, Error> {
    let ([prefix, suffix], mut it) = (
        ["prefix", "suffix"].map(|key| cluster.get(key).unwrap_or_default()),
        Cluster { builder: NetworkBuilder::new(), spec },
    );
    let numbers = hostlist::expand(&format!("[{radical}]"))?;
    for number in &numbers {
        // SimGrid reads them as numbers, and so drops their leading zeros.
        it.builder.node(
            format_args!("{prefix}{}{suffix}", number.parse::<u64>().unwrap_or(0)),
            Role::Host,
        )?;
    }
    let counts = |list: &str| {
        list.split(',')
            .map(|it| it.trim().parse().ok().filter(|count| (1..=MAX_NODES).contains(count)))
            .collect::<Option<Vec<_>>>()
    };
    let lists: Vec<Vec<usize>> = cluster
        .get("topo_parameters")
        .unwrap_or_default()
        .split(';')
        .map(counts)
        .collect::<Option<_>>()
        .unwrap_or_default();
    let lists: Vec<&[usize]> = lists.iter().map(Vec::as_slice).collect();
    let check = |sides: &[usize]| match sides.iter().map(|&side| side as f64).product::<f64>() {
        count if count == numbers.len() as f64 => Ok(()),
        count => Err(Error::parameters(
            format!("`topo_parameters` make {count} hosts, and `radical` has {}", numbers.len()),
            "make them agree",
        )),
    };
    match (&*cluster.get("topology").unwrap_or("FLAT").to_uppercase(), &lists[..]) {
        ("FLAT", _) => it
            .tier("switch", 1)
            .and_then(|switch| (0..switch).try_for_each(|host| it.link(host, switch, 1)))?,
        ("TORUS", [sides]) => check(sides).and_then(|()| it.torus(sides))?,
        ("FAT_TREE", [[levels], down, up, cables])
            if [down, up, cables].iter().all(|list| list.len() == *levels) =>
        {
            check(down).and_then(|()| it.fat_tree(down, up, cables))?
        }
        ("DRAGONFLY", &[&[groups, blue], &[chassis, black], &[routers, green], &[nodes]])
            if groups <= chassis * routers =>
        {
            check(&[groups, chassis, routers, nodes]).and_then(|()| {
                it.dragonfly([groups, chassis, routers, nodes], [blue, black, green])
            })?
        }
        (topology, _) => {
            let remedy = "write FLAT, TORUS with 3,2,2, FAT_TREE with 2;4,4;1,2;1,2, or DRAGONFLY with 3,4;4,3;5,1;2 and no more groups than routers in one";
            return Err(Error::parameters(
                format!("the topology {topology} with these `topo_parameters` is not supported"),
                remedy,
            ));
        }
    }
    it.builder.build()
}

/// The hosts are its first nodes.
struct Cluster {
    builder: NetworkBuilder,
    spec: LinkSpec,
}

impl Cluster {
    /// Adds switches, and returns the number of the first.
    fn tier(&mut self, prefix: &str, count: usize) -> Result<usize, Error> {
        let first = self.builder.node(format_args!("{prefix}0"), Role::Switch)?;
        (1..count).try_for_each(|number| {
            self.builder.node(format_args!("{prefix}{number}"), Role::Switch).map(drop)
        })?;
        Ok(first.index())
    }

    /// One link with the bandwidth of so many.
    fn link(&mut self, a: usize, b: usize, lanes: usize) -> Result<(), Error> {
        let bandwidth = self
            .spec
            .bandwidth
            .and_then(|rate| Bandwidth::new(rate.bytes_per_second() * lanes as f64).ok());
        self.builder
            .link(NodeId(a as u32), NodeId(b as u32), LinkSpec { bandwidth, ..self.spec })
            .map(drop)
    }

    /// The first coordinate runs fastest. Each host links to the next along each side, so a side of 2 has two links.
    fn torus(&mut self, sides: &[usize]) -> Result<(), Error> {
        let (count, mut step) = (sides.iter().product(), 1);
        for &side in sides.iter().filter(|&&side| side > 1) {
            (0..count).try_for_each(|host| {
                self.link(
                    host,
                    if host / step % side + 1 == side {
                        host + step - side * step
                    } else {
                        host + step
                    },
                    1,
                )
            })?;
            step *= side;
        }
        Ok(())
    }

    /// At each level, a node has `up` parents and a switch `down` children, with so many `cables` to each.
    fn fat_tree(&mut self, down: &[usize], up: &[usize], cables: &[usize]) -> Result<(), Error> {
        // A level is subtrees that each have the same number of roots.
        let (mut first, mut subtrees, mut roots) = (0, down.iter().product::<usize>(), 1);
        for level in 0..down.len() {
            let above = self.tier(
                &format!("switch{}-", level + 1),
                subtrees / down[level] * roots * up[level],
            )?;
            for node in 0..subtrees * roots {
                let parents =
                    above + (node / roots / down[level] * roots + node % roots) * up[level];
                (0..up[level] * cables[level]).try_for_each(|cable| {
                    self.link(first + node, parents + cable / cables[level], 1)
                })?;
            }
            (first, subtrees, roots) = (above, subtrees / down[level], roots * up[level]);
        }
        Ok(())
    }

    /// Routers are joined within a chassis and across a group's chassis. Router j of group i leads to group j.
    fn dragonfly(
        &mut self,
        [groups, chassis, routers, nodes]: [usize; 4],
        [blue, black, green]: [usize; 3],
    ) -> Result<(), Error> {
        let (first, size) = (self.tier("router", groups * chassis * routers)?, chassis * routers);
        (0..first).try_for_each(|host| self.link(host, first + host / nodes, 1))?;
        for (group, place) in
            (0..groups).flat_map(|group| (0..size).map(move |place| (group, place)))
        {
            let router = first + group * size + place;
            (1..routers - place % routers)
                .try_for_each(|step| self.link(router, router + step, green))?;
            (1..chassis - place / routers)
                .try_for_each(|step| self.link(router, router + step * routers, black))?;
            if (group + 1..groups).contains(&place) {
                self.link(router, first + place * size + group, blue)?;
            }
        }
        Ok(())
    }
}
