//! Switched fabrics.

use rackwise_core::Refuse;

use crate::{Error, LinkSpec, MAX_NODES, Network, NetworkBuilder, NodeId, Role};

/// Hosts `h0`, `h1` and so on, around one switch called `switch`.
pub fn star(hosts: usize) -> Result<Network, Error> {
    check_star(hosts)?;
    let mut builder = NetworkBuilder::new();
    let hosts = add(&mut builder, "h", Role::Host, hosts)?;
    let switch = builder.node("switch", Role::Switch)?;
    for host in hosts {
        builder.link(host, switch, LinkSpec::default())?;
    }
    builder.build()
}

/// The three-tier fat tree of switches with k = `ports` ports.
///
/// It has k pods of k/2 `edge` and k/2 `agg` switches, k²/4 `core` switches and k³/4 hosts, each
/// kind numbered from 0. Hosts `h0` to `h(k/2 - 1)` hang on `edge0`, and so on.
pub fn fat_tree(ports: usize) -> Result<Network, Error> {
    check_fat_tree(ports)?;
    let half = ports / 2;
    let mut builder = NetworkBuilder::new();
    let hosts = add(&mut builder, "h", Role::Host, ports * half * half)?;
    let edges = add(&mut builder, "edge", Role::Switch, ports * half)?;
    let aggregates = add(&mut builder, "agg", Role::Switch, ports * half)?;
    let cores = add(&mut builder, "core", Role::Switch, half * half)?;

    let mut link = |a, b| builder.link(a, b, LinkSpec::default());
    for (index, &host) in hosts.iter().enumerate() {
        link(host, edges[index / half])?;
    }
    for (index, &edge) in edges.iter().enumerate() {
        for &aggregate in &aggregates[index / half * half..][..half] {
            link(edge, aggregate)?;
        }
    }
    for (index, &aggregate) in aggregates.iter().enumerate() {
        for &core in &cores[index % half * half..][..half] {
            link(aggregate, core)?;
        }
    }
    builder.build()
}

pub(super) fn check_star(hosts: usize) -> Result<(), Error> {
    match hosts {
        0 => Err(Error::parameters("a star needs a host", "write it like star:1024")),
        MAX_NODES.. => Err(Error::TooManyNodes),
        _ => Ok(()),
    }
}

pub(super) fn check_fat_tree(ports: usize) -> Result<(), Error> {
    let k = ports as f64;
    if (k.powi(3) + 5.0 * k.powi(2)) / 4.0 > MAX_NODES as f64 {
        return Err(Error::TooManyNodes);
    } else if ports >= 2 && ports.is_multiple_of(2) {
        return Ok(());
    }
    Err(Error::parameters(
        format!(
            "a fat tree's switches turn half their ports upwards, which {ports} does not allow"
        ),
        if ports < 2 {
            "use 2 or more".into()
        } else {
            format!("use {} or {}", ports - 1, ports + 1)
        },
    ))
}

fn add(
    builder: &mut NetworkBuilder,
    prefix: &str,
    role: Role,
    count: usize,
) -> Result<Vec<NodeId>, Error> {
    (0..count).map(|index| builder.node(format_args!("{prefix}{index}"), role)).collect()
}
