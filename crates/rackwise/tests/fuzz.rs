//! Feeds each parser mutations of a valid text. None may panic, and each error must point into its text.
//!
//! `FUZZ_INPUTS=1000000 cargo test --test fuzz` runs it in earnest. An input that gives a new kind of
//! error is kept and mutated further, which leads the search into the parsers' corners.

use std::collections::HashSet;
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};

use rackwise::allocation::{self, graph};
use rackwise::core::{self, ParseError, Seed, Silent, Stream};
use rackwise::studies::job::{Job, JobOutcome};
use rackwise::table::Table;
use rackwise::{Context, Scenario, Study, election, power, topology, traffic};
use rand::RngExt;
use rand::seq::IndexedRandom;
use sha2::{Digest, Sha256};

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "0", "1", "-1", "2", "7", "1.5", "1,5", "1e308", "1e-320", "4294967295", "4294967296", "9223372036854775807", "18446744073709551615",
    "99999999999999999999999", "NaN", "inf", "-0", "+", "-", ".", ",", ";", ":", "|", "\t", " ", "\n", "\r", "\r\n", "\"", "'", "\\", "#", "%", "=", "x",
    "*", "[", "]", "{", "}", "(", ")", "<", ">", "/", "&", "&#0;", "_", "é", "İ", "ß", "名", "😀", "\u{feff}", "\u{a0}", "\u{2028}", "Total", "s", "GB", "--",
];

/// A random stretch of the text: a few characters, a word, or a line.
fn stretch(text: &str, random: &mut Stream) -> std::ops::Range<usize> {
    let at = text.floor_char_boundary(random.random_range(0..=text.len()));
    let is_end: fn(char) -> bool = match random.random_range(0..5) {
        0 => return at..at,
        1 => return at..text.ceil_char_boundary((at + random.random_range(1..4)).min(text.len())),
        2 => |it| it == '\n',
        _ => |it| !it.is_alphanumeric(),
    };
    text[..at].trim_end_matches(|it| !is_end(it)).len()
        ..text[at..].find(is_end).map_or(text.len(), |end| at + end)
}

fn mutated(corpus: &[String], random: &mut Stream) -> String {
    let mut text =
        corpus[if random.random() { 0 } else { random.random_range(0..corpus.len()) }].clone();
    for _ in 0..random.random_range(1..4) {
        let (place, other) = (stretch(&text, random), corpus.choose(random).unwrap());
        match random.random_range(0..20) {
            0 => text.truncate(place.start),
            1 => {
                text = text.replace(*PIECES.choose(random).unwrap(), PIECES.choose(random).unwrap())
            }
            2..5 => text.replace_range(place, ""),
            5..10 => text.replace_range(place, &other[stretch(other, random)]),
            _ => text.replace_range(place, PIECES.choose(random).unwrap()),
        }
    }
    text
}

fn fuzz<T, E: Display + 'static>(sample: &str, parse: impl Fn(&str) -> Result<T, E>) {
    parse(sample).map_err(|error| error.to_string()).expect("the sample is valid");
    let count = std::env::var("FUZZ_INPUTS").map_or(1500, |count| count.parse().unwrap());
    let (mut corpus, mut kinds, mut random) =
        (vec![sample.to_owned()], HashSet::new(), Seed(1).stream());
    for _ in 0..count {
        let text = mutated(&corpus, &mut random);
        let Ok(result) = catch_unwind(AssertUnwindSafe(|| parse(&text))) else {
            panic!("it panics on {text:?}")
        };
        let Err(error) = result else { continue };
        if let Some(ParseError { span, .. }) = (&error as &dyn std::any::Any).downcast_ref() {
            assert!(text.get(span.clone()).is_some(), "{span:?} lies outside {text:?}");
        }
        let kind: String = error
            .to_string()
            .split('`')
            .step_by(2)
            .flat_map(str::chars)
            .filter(char::is_ascii_lowercase)
            .take(40)
            .collect();
        if corpus.len() < 300 && text.len() < 4 * sample.len() + 99 && kinds.insert(kind) {
            corpus.push(text);
        }
    }
}

macro_rules! parsers {
    ($($name:ident: $parse:expr, $sample:expr;)+) => { $(#[test] fn $name() { fuzz($sample, $parse) })+ };
}

/// What a reader accepts must also be fit for use.
fn network(text: &str) -> Result<(), ParseError> {
    let network = topology::read::network(text)?.value;
    if network.node_count() < 100 {
        topology::distances(&network, &Silent);
        topology::weakness::cut_offs(&network);
        assert_eq!(
            network.links().map(|link| network.link_name(link)).collect::<HashSet<_>>().len(),
            network.link_count()
        );
    }
    Ok(())
}

fn graph(text: &str) -> Result<usize, ParseError> {
    allocation::read::graph(text, "").map(|reading| reading.value.traffic().len())
}

fn host(name: &str) -> Result<u32, String> {
    name.strip_prefix('h').and_then(|number| number.parse().ok()).ok_or_else(String::new)
}

/// This reader is private, and is reached through its study.
fn hostfile() -> impl Fn(&str) -> Result<JobOutcome, rackwise::Error> {
    let file = tempfile::NamedTempFile::new().unwrap();
    let (network, bandwidth, size) = ("star:12".parse().ok(), "1".parse().ok(), "1".parse().ok());
    let job = Job {
        network,
        bandwidth,
        size,
        ranks: Some(2),
        hostfile: Some(file.path().to_owned()),
        ..Job::default()
    };
    move |text| {
        std::fs::write(&file, text).unwrap();
        job.run(&Context::new(1))
    }
}

/// Each mutation gets a right digest, or none would get past it.
fn shard() -> impl Fn(&str) -> Result<Table, rackwise::Error> {
    let folder = tempfile::tempdir().unwrap();
    move |text| {
        let signed = format!("{text}\"{:x}\"\n", Sha256::digest(text));
        std::fs::write(folder.path().join("shard-1-of-1.jsonl"), signed).unwrap();
        rackwise::merge(folder.path())
    }
}

const SHARD: &str = include_str!("command/shard-format-1.jsonl");
const HOSTS: &str = "name,cores,speed,idle_w,first_w,max_w,saturation,count\na,4,1,100,120 W,200,3,1\nb,2,2.5,50,60,0.1kW,,2\n";

parsers! {
    edge_lists: network, "# ring\na b 100Gbit/s 2us\na b\nb c - 1ms\n";
    edge_tables: network, "Rack 4;;\nsource;target;latency (us)\n\"a\";b;1,5\nb;c;2\n";
    dumps_by_node: network, include_str!("../../rackwise-topology/tests/topology/by_node.ibnetdiscover");
    dumps_by_port: network, include_str!("../../rackwise-topology/tests/topology/by_port.ibnetdiscover");
    slurm_trees: network, "SwitchName=s0 Nodes=n[01-03],x LinkSpeed=9\nSwitchName=s1 \\\n Nodes=r[1-2]n[1,2] # c\nSwitchName=top Switches=s[0-1]\n";
    slurm_blocks: network, "BlockName=b0 Nodes=n[1-2]\nBlockName=b1 Nodes=n[3-4]\nBlockSizes=2,4\n";
    gml: network, "graph [ directed 0 node [ id 0 label \"a &amp; b\" ] node [ id 1 role \"switch\" graphics [ x 1.5 ] ]\n edge [ source 0 target 1 LinkSpeedRaw 1e9 ] ]";
    graphml: network, "<graphml><key id='k' for='edge' attr.name='bandwidth'><default>5</default></key><graph><node id='a'/><node id='b'/>\n<edge source='a' target='b'><data key='k'>1GB/s</data></edge></graph></graphml>";
    simgrid_trees: network, "<platform><zone id='z'><cluster id='c' prefix='n' radical='0-3' suffix='' bw='1MBps' lat='5us' topology='FAT_TREE' topo_parameters='2;2,2;1,2;1,2'/></zone></platform>";
    simgrid_others: network, "<platform><cluster prefix='n' radical='0-5,8,9' suffix='' bw='1MBps' lat='5us' topology='DRAGONFLY' topo_parameters='2,1;1,1;2,1;2' id='TORUS'/></platform>";
    failed_parts: |text| topology::read::failures(text, &topology::generate::star(3).unwrap()), "h0\nh1--switch\n";
    generators: str::parse::<topology::generate::Generator>, "small-world:8x8,p=1,alpha=2,best-of=2";
    designs: |text: &str| text.lines().map(|line| line.parse().map(|it: topology::generate::Generator| it.node_count())).collect::<Vec<_>>().into_iter().collect::<Result<Vec<_>, _>>(),
        "leaf-spine:leaves=4,hosts=4,oversubscription=2\nrail:servers=8,rails=2,group=4\ndragonfly:p=4,a=8,h=4\nhyperx:4x4,hosts=4\nslim-fly:q=5\njellyfish:switches=10,degree=3,hosts=1\nibt:16x16,bypass=4\nfat-tree:8\nhypercube:3";
    hostfiles: hostfile(), "# mine\nh0 slots=2 max_slots=4\nh[1-3]*2,h5:1\n\"h9\";\n";
    shards: shard(), &SHARD[..SHARD.trim_end().rfind('\n').unwrap() + 1];
    host_lists: topology::hostlist::expand, "login,r[1-2]n[08-10,20]x";
    election_traces: election::read::trace, "event,from,to,kind,content\nwake,0,,,\nsend,0,2,PREPARE,Prepare(0)\ndeliver,0,2,PREPARE,Prepare(0)\ndecide,1,0,,\n";
    flows: |text| traffic::read::flows(text, host), "id,src,dst,size (MB),start,after,compute,weight,cap,job\na,h0,h1,1,0,,,1,,x\nb,h1,h2,2GB,1ms,a,5ms,2,1Gbit/s,y\n";
    changes: |text| traffic::read::changes(text, |name| host(name).map(|link| vec![link])), "time,link,state\n1s,h0,down\n2,h0,up\n3,h1,50%\n4,h1,1GB/s\n";
    sizes: traffic::read::sizes, "size,cumulative\n1kB,10\n1MB,100\n";
    availability: traffic::read::availability, "time,xi\n0,1\n5s,0.5\n";
    efficiency: traffic::read::efficiency, "streams,delta\n1,1\n8,0.5\n";
    jobs: |text| text.parse::<traffic::Job>().and_then(|job| job.phase.steps(8)), "all-reduce,size=1GiB,algorithm=ring,group=4,spacing=2,rails=2,ranks=8,compute=2ms,straggler=5:8ms,grid=2x2,peers=1";
    power_hosts: |text| power::read::hosts(text, &[], Default::default()), HOSTS;
    power_tasks: {
        let hosts = power::read::hosts(HOSTS, &[], Default::default()).unwrap().value;
        move |text| power::read::tasks(text, &hosts)
    }, "arrival_s,work,host,deadline_s,client\n0,5,a,10,x\n1.5,2,b-1,,y\n";
    power_curves: power::read::servers, "HW_Model,HW_CPUsEnabled,ActiveIdle,10_AvgPower,20_AvgPower,30_AvgPower,40_AvgPower,50_AvgPower,60_AvgPower,70_AvgPower,80_AvgPower,90_AvgPower,100_AvgPower\nm,\"8 cores, 2 chips\",1,2,3,4,5,6,7,8,9,10,11\n";
    prices: power::read::prices, "time,price (EUR/MWh)\n2026-03-01 14:30+01:00,80\n2026-03-02T01:00:00.5Z,-5\n";
    carbon: power::read::carbon, "time;carbon (g/kWh)\n01.03.2026 14:30;300,5\n02.03.2026;200\n";
    measurements: power::read::measurements, "processes,power_w,time_s\n0,100,\n1,120,5\n4,200,6\n";
    job_tables: |text| allocation::read::trace(text, None), "id,arrival_s,work,processors,estimate,owner,host,priority,size,memory\na,0,5,2,9,x,0,1,1MB,1GB\nb,1,90,1,,y,,,,\n";
    swf: |text| allocation::read::trace(text, None), "; MaxProcs: 8\n1 0 -1 10 2 -1 -1 2 20 -1 1 3 1 -1 -1 -1 -1 -1\n2 5 -1 7 4 -1 -1 4 -1 -1 1 4 1 -1 -1 -1 -1 -1\n";
    sacct: |text| allocation::read::trace(text, None), "JobID|Submit|Start|End|Elapsed|AllocCPUS|Timelimit|User|State\n1|2026-03-01T10:00:00|2026-03-01T10:00:05|2026-03-01T11:00:05|01:00:00|4|1-00:00:00|u|COMPLETED\n1.batch|2026-03-01T10:00:00|Unknown|None|00:05|1K|UNLIMITED||RUNNING\n";
    machines: allocation::read::machines, "name,speed,count,memory,features\na,1,2,4GB,gpu+ssd\nb,2.5,1,,\n";
    metis: graph, "% c\n3 2 011\n1 2 5\n2 1 5 3 7\n1 2 7\n";
    scotch: graph, "0\n3 4\n1 111\n5 1 1 2 6\n6 1 2 2 5 3 7\n7 1 1 3 6\n";
    matrix_market: graph, "%%MatrixMarket matrix coordinate integer general\n% c\n3 3 2\n1 2 5\n3 2 7\n";
    profiles: graph, "# POINT TO POINT\nE\t0\t1\t50 bytes\t2 msgs sent\nR\t1\t0\t9 bytes\t1 msgs sent\nD\tMPI_COMM_WORLD\tprocs: 0,1\n";
    pairs: graph, "src,dst,bytes\nrank0,rank1,1MB\nrank1,rank2,5\n";
    matrices: graph, "Title\n,a,b,c\na,0,1,2kB\nb,1,-,\nc,3,4,0\n";
    stencils: str::parse::<graph::Stencil>, "stencil:4x4x2,wrap,diagonals,bytes=1MB";
    distributions: |text: &str| text.lines().map(str::parse::<core::Distribution>).collect::<Result<Vec<_>, _>>(), "pareto:2,shape=2.5\n1-3\nlog-uniform:1-1e3\nexponential:2";
    quantities: |text| (text.parse::<core::Bytes>().is_ok(), text.parse::<core::Seconds>().is_ok(), text.parse::<core::Bandwidth>()).2, "1.5e2 GiB/s";
    scenarios: |text| Scenario::parse(text, "s.toml".as_ref()).and_then(|it| it.to_toml()).map_err(|error| error.render(false)),
        "trials = 2\n[job]\nnetwork = ['star:4', 'a/b']\nthen = { each = [[], ['x']] }\nranks = { from = 2, to = 8, times = 2 }\nsize = { from = '1B', to = 5, count = 3 }\ncompute = { from = 0, to = 1, step = 0.5 }\n";
}
