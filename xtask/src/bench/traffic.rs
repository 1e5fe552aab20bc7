//! The flow simulator beside SimGrid, on the same flows and the same paths.

use std::fmt::Write;
use std::fs;

use anyhow::Result;
use rackwise::topology::generate::Generator;
use rackwise::topology::paths::{PathRule, Router};
use rackwise::topology::{LinkSpec, Network, NodeId, Seed, Silent};
use rackwise::traffic::{Flow, Path, Paths, Poisson, Work, Workload, read};

use super::process::{Run, ensure_agreement};
use super::{Comparison, Workshop, print_comparisons};

const BANDWIDTH: &str = "10Gbit/s";
const BYTES_PER_SECOND: f64 = 1.25e9;
/// A network, its load and the number of flows. No load means an all-to-all of its first 64 hosts.
const CASES: [(&str, Option<f64>, usize); 6] = [
    ("star:1024", Some(0.5), 6_000),
    ("star:4000", Some(0.5), 16_000),
    ("fat-tree:16", Some(0.5), 10_000),
    ("torus:16x16x16", Some(0.125), 6_000),
    ("fat-tree:16", None, 64 * 63),
    ("star:64", None, 64 * 63),
];

pub(super) fn run(workshop: &Workshop) -> Result<()> {
    let (Workshop { rackwise, folder, .. }, peer) =
        (workshop, workshop.simgrid_driver("simgrid_flows")?);
    let [flows_file, peer_file] =
        ["flows.csv", "flows.simgrid"].map(|name| folder.join(name).display().to_string());
    let common = ["flows", "--bandwidth", BANDWIDTH, "--format", "csv", "--threads", "1"];

    let mut rows = Vec::new();
    for (generator, load, count) in CASES {
        let input = format!(
            "{generator}, {count} flows, {}",
            load.map_or("all-to-all".to_owned(), |load| format!("{}% load", load * 100.0))
        );
        eprintln!("Timing {input}");
        let spec = LinkSpec { bandwidth: Some(BANDWIDTH.parse()?), latency: None };
        let network =
            generator.parse::<Generator>()?.build(Seed(1), &Silent)?.with_link_defaults(spec);
        let text = flows_text(&network, load, count)?;
        fs::write(&peer_file, peer_text(&network, &text)?)?;
        fs::write(&flows_file, text)?;

        let arguments = [&common[..], &[generator, "--flows", &flows_file]].concat();
        let finishes = Run::once(rackwise, &[&arguments[..], &["--table", "flows"]].concat())?
            .numbers("finish_s")?;
        let mut peer_s = f64::MAX;
        for setting in ["--cfg=network/optim:Lazy", "--cfg=network/optim:Full"] {
            let theirs = Run::once(&peer, &[&peer_file, setting])?;
            finishes
                .iter()
                .zip(theirs.numbers("finish_s")?)
                .try_for_each(|(&ours, theirs)| ensure_agreement("a finish time", ours, theirs))?;
            peer_s = peer_s.min(theirs.seconds);
        }
        let (rackwise_s, target) =
            (Run::median(rackwise, &arguments)?.seconds, if load.is_some() { 200.0 } else { 30.0 });
        rows.push(Comparison { task: "flows", input, peer: "SimGrid", peer_s, rackwise_s, target });
    }
    print_comparisons(&rows)?;

    for count in ["250000", "1000000"] {
        let large = Run::once(
            rackwise,
            &[&common[..], &["fat-tree:32", "--load", "50%", "--count", count]].concat(),
        )?;
        println!(
            "{count} flows at 50% on 8,192 hosts: {:.1} s and {} MiB (target: 1,024)",
            large.seconds,
            large.peak_bytes >> 20
        );
    }
    Ok(())
}

fn flows_of(workload: &Workload) -> impl Iterator<Item = (Flow, f64)> {
    workload.tasks().iter().filter_map(|task| {
        if let Work::Flow(flow) = task.work { Some((flow, task.start)) } else { None }
    })
}

fn flows_text(network: &Network, load: Option<f64>, count: usize) -> Result<String> {
    let hosts: Vec<u32> = network.hosts().map(|host| host.0).collect();
    let offered = load.unwrap_or(1.0) * BYTES_PER_SECOND * hosts.len() as f64;
    let mut workload = Workload::new();
    Poisson { offered, count, sizes: "log-uniform:100kB-100MB".parse()? }.add_to(
        &mut workload,
        &hosts,
        Seed(1),
    )?;
    let mut text = "src,dst,size,start\n".to_owned();
    for (index, (flow, start)) in (0..).zip(flows_of(&workload)) {
        let (ends, start) = if load.is_some() {
            ([flow.from, flow.to], start)
        } else {
            ([index / 63, (index / 63 + 1 + index % 63) % 64], 0.0)
        };
        let [from, to] = ends.map(|host| network.name(NodeId(host)));
        writeln!(text, "{from},{to},{},{start}", flow.size)?;
    }
    Ok(text)
}

/// The same flows with the paths that the command gives them.
fn peer_text(network: &Network, flows: &str) -> Result<String> {
    let rackwise::core::Reading { value: workload, .. } = read::flows(flows, |name| {
        network.find_node(name).map(|node| node.0).ok_or_else(String::new)
    })?;
    let (mut router, mut path) = (Router::new(network, PathRule::Ecmp(Seed(1)))?, Path::default());
    let mut text = format!("link {BYTES_PER_SECOND}\n").repeat(2 * network.link_count());
    for (flow, start) in flows_of(&workload) {
        anyhow::ensure!(
            router.find(flow.from, flow.to, flow.label, &mut path),
            "a flow has no path"
        );
        let channels: Vec<String> = path.hops.iter().map(|hop| hop.channel.0.to_string()).collect();
        writeln!(text, "flow {start} {} {}", flow.size, channels.join(" "))?;
    }
    Ok(text)
}
