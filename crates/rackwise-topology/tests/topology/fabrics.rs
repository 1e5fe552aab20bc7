//! Operators' formats, designers' generators, and weak spots.

use proptest::prelude::*;
use rackwise_topology::generate::Generator;
use rackwise_topology::routing::{Rule, Traffic};
use rackwise_topology::weakness::{Part, Strain, cut_offs, slow_links};
use rackwise_topology::{
    Failures, LinkSpec, Network, NodeId, Silent, distances, leaves, median_shortest_paths, read,
    write,
};

use crate::networks::{any_network, generated, seeded};

fn shape(network: &Network) -> [usize; 4] {
    [
        network.host_count(),
        network.switch_count(),
        network.link_count(),
        distances(network, &Silent).diameter().unwrap(),
    ]
}

fn parsed(text: &str) -> Network {
    read::network(text).unwrap_or_else(|error| panic!("{error}")).value
}

fn platform(attributes: &str) -> String {
    format!(
        "<?xml version='1.0'?>\n<!DOCTYPE platform SYSTEM \"simgrid.dtd\">\n<platform><zone id='z'>\n<cluster id='c' prefix='n' suffix='' bw='125MBps' lat='50us' {attributes}/></zone></platform>"
    )
}

#[test]
fn generators_have_their_known_counts_and_diameters() {
    for (text, expected) in [
        ("leaf-spine:leaves=6,hosts=12,oversubscription=3,spines=2", [72, 8, 72 + 24, 4]),
        ("rail:servers=16,rails=4,group=8", [64, 8 + 8, 64 + 64, 4]),
        ("dragonfly:p=4,a=8,h=4", [1056, 264, 1056 + 33 * 28 + 33 * 16, 5]),
        ("hyperx:4x3x2,hosts=2", [48, 24, 48 + 24 * 6 / 2, 5]),
        ("hypercube:6", [64, 0, 192, 6]),
        ("jellyfish:switches=6,degree=5,hosts=2", [12, 6, 12 + 15, 3]),
    ] {
        assert_eq!(shape(&generated(text)), expected, "{text}");
    }
    for (q, degree) in [(3, 5), (4, 6), (5, 7), (7, 11), (8, 12), (9, 13), (16, 24), (27, 41)] {
        assert_eq!(
            shape(&generated(&format!("slim-fly:q={q},hosts=1"))),
            [2 * q * q, 2 * q * q, q * q * (2 + degree), 4],
            "{q}"
        );
    }
    // The ring with chords that it starts from has a diameter of 25.
    let jellyfish = generated("jellyfish:switches=100,degree=5,hosts=1");
    assert!(
        jellyfish.switches().all(|switch| jellyfish.degree(switch) == 6)
            && shape(&jellyfish)[3] <= 7
    );
    assert_eq!(
        leaves(&generated("leaf-spine:leaves=2,hosts=12,oversubscription=1.5"))[0].oversubscription,
        Some(1.5)
    );
}

#[test]
fn impossible_parameters_get_the_nearest_valid_ones() {
    for (text, remedy) in [
        ("slim-fly:q=6", "q=5 or 7"),
        ("leaf-spine:leaves=4,hosts=12,spines=5", "spines=4 or 6"),
        ("leaf-spine:leaves=4,hosts=10,oversubscription=3", "oversubscription=2.5 or 3.333"),
        ("rail:servers=20,group=8", "servers=16 or 24"),
        ("jellyfish:switches=9,degree=3", "degree=2 or 4"),
        ("hypercube:1024", "use 10"),
        ("dragonfly:p=4,a=0,h=1", "at least 1"),
        ("dragonfly:p=400,a=800,h=400", "smaller"),
    ] {
        let error = text.parse::<Generator>().unwrap_err().to_string();
        assert!(error.contains(remedy), "{text}: {error}");
    }
}

#[test]
fn slurm_trees_and_blocks() {
    let tree = parsed(
        "# A comment\nswitchname=top Switches=s[0-1] LinkSpeed=9\nSwitchName = s0 \\\n Nodes=r[1-2]n[09-10],login # more\nSwitchName=s1 Nodes=\"x[7,9]-ib,login\"",
    );
    assert_eq!(
        tree.hosts().map(|host| tree.name(host)).collect::<Vec<_>>(),
        ["r1n09", "r1n10", "r2n09", "r2n10", "login", "x7-ib", "x9-ib"]
    );
    assert_eq!(shape(&tree), [7, 3, 10, 4]);
    let blocks: String =
        (0..4).map(|block| format!("BlockName=b{block} Nodes=n{block}[0-1]\n")).collect();
    assert_eq!(shape(&parsed(&(blocks + "BlockSizes=2,4"))), [8, 7, 14, 6]);
}

#[test]
fn simgrid_clusters() {
    for (attributes, expected) in [
        ("radical='1-3,7'", [4, 1, 4, 2]),
        ("radical='0-7' topology='TORUS' topo_parameters='4,2'", [8, 0, 16, 3]),
        (
            "radical='0-7' topology='FAT_TREE' topo_parameters='3;2,2,2;1,2,2;1,1,3'",
            [8, 4 + 4 + 4, 8 + 8 + 24, 6],
        ),
        (
            "radical='0-35' topology='DRAGONFLY' topo_parameters='3,4;2,3;3,1;2'",
            [36, 18, 36 + 18 + 9 + 3, 7],
        ),
    ] {
        let network = parsed(&platform(attributes));
        assert_eq!(shape(&network), expected, "{attributes}");
        assert_eq!(
            network.link_spec(network.links().next().unwrap()),
            LinkSpec { bandwidth: "1Gbit/s".parse().ok(), latency: "50us".parse().ok() }
        );
    }
}

#[test]
fn gml_and_graphml_keep_parallel_links_and_tell_equal_labels_apart() {
    let gml = "Creator \"x\"\ngraph [ directed 1 node [ id 0 label \"A &amp; B\" ] node [ id 1 label \"C\" graphics [ label \"no\" ] ] node [ id 2 label \"C\" ]
        edge [ source 0 target 1 LinkSpeedRaw 8000.0 ] edge [ source 1 target 0 ] edge [ source 0 target 1 ] edge [ source 2 target 2 ] edge [ source 2 target 1 ] ]";
    let graphml = "<graphml><key id='k' for='node' attr.name='label'><default>C</default></key><key id='b' for='edge' attr.name='bandwidth'/><graph edgedefault='undirected'>
        <edge source='0' target='1'><data key='b'>1kB/s</data></edge><node id='0'><data key='k'>A &amp; B</data></node><node id='1'/><node id='2'/>
        <edge source='0' target='1'/><edge source='2' target='1'/></graph></graphml>";
    for network in [gml, graphml].map(parsed) {
        assert_eq!(
            network.links().map(|link| network.link_name(link)).collect::<Vec<_>>(),
            ["A_&_B--C@1", "A_&_B--C@1#2", "C@2--C@1"]
        );
        assert_eq!(
            network.link_spec(network.links().next().unwrap()).bandwidth,
            "1000".parse().ok()
        );
    }
}

#[test]
fn a_fault_is_named_with_its_line() {
    for (text, line, part) in [
        ("SwitchName=a Nodes=n1\nSwitchName=b Switches=a,c", 2, "`c` is no other switch"),
        ("SwitchName=a Nodes=n1\nSwitchName=b Nodes=n[3-1]", 2, "backwards"),
        ("SwitchName=a Nodes=n[0-99999]x[0-99999999999]", 1, "limit"),
        ("SwitchName=a Nodes=n[1-2", 1, "no name with ranges"),
        ("SwitchName=a Nodes=n1\nSwitchName=a Nodes=n2", 2, "two nodes"),
        ("SwitchName=a Node=n1", 1, "`Node` is unknown"),
        ("graph [\n node [ id 0 ]\n edge [ source 0 target 1 ]\n]", 3, "`1` is no node"),
        ("graph [\n node [ id 0 ]\n node [", 3, "ends inside"),
        ("<graphml><graph>\n<node id='a'/>\n", 2, "ends inside <graph>"),
        (
            "<!DOCTYPE g [<!ENTITY x SYSTEM 'x.txt'>]>\n<graphml><graph><node id='&x;'/></graph></graphml>",
            2,
            "broken",
        ),
        ("<graphml><graph>\n<hyperedge/></graph></graphml>", 2, "hyperedges"),
        ("<platform>\n<host id='a'/></platform>", 2, "<host> is not supported"),
        (&platform("radical='0-4' topology='TORUS' topo_parameters='2,2'"), 4, "make 4 hosts"),
        ("<html/>", 1, "<html>"),
    ] {
        let error = read::network(text).unwrap_err();
        assert!(error.line == line && error.cause.contains(part), "{text}: {error}");
    }
}

#[test]
fn a_slurm_topology_names_servers_and_has_one_switch_above_all() {
    let text = |generator| write::slurm_topology(&generated(generator)).unwrap().text;
    assert_eq!(
        text("rail:servers=12,rails=1,group=6,spines=1"),
        "SwitchName=leaf0 Nodes=server[0-5]\nSwitchName=leaf1 Nodes=server[6-9,10-11]\nSwitchName=spine0 Switches=leaf[0-1]\n"
    );
    assert!(text("hyperx:3,hosts=1").ends_with("SwitchName=all Switches=switch[0-2]\n"));
    assert_eq!(shape(&parsed(&text("fat-tree:6"))), shape(&generated("fat-tree:6")));
}

#[test]
fn throughput_paths_and_slow_links() {
    // Each of 3 leaves sends 4 * 8 of each host's 11 messages over 2 uplinks.
    let network = generated("leaf-spine:leaves=3,hosts=4,oversubscription=2");
    let loads = Rule::Shortest
        .route(&network, Traffic { sample: None, link_loads: true }, &Silent)
        .unwrap();
    assert!((Strain::of(&network, &loads).unwrap().throughput - 11.0 / 16.0).abs() < 1e-12);
    assert_eq!(median_shortest_paths(&network), Some(2.0));
    let ring = parsed("a b 10\nb c 5\nc d 10\nd a 40");
    assert_eq!(
        slow_links(&ring).iter().map(|it| ring.link_name(it.0)).collect::<Vec<_>>(),
        ["b--c"]
    );
}

/// The most hosts that hang on one connected group of relays.
fn main_group(network: &Network) -> usize {
    let size = |root: NodeId| {
        let (mut reached, mut next) = (vec![root], 0);
        while let Some(&node) = reached.get(next) {
            for other in network.neighbors(node).filter(|_| network.relays(node)) {
                reached.extend((!reached.contains(&other)).then_some(other));
            }
            next += 1;
        }
        network.hosts().filter(|host| reached.contains(host)).count()
    };
    network.nodes().filter(|&node| network.relays(node)).map(size).max().unwrap_or(0)
}

fn everything(network: &Network) -> String {
    let nodes = network.nodes().map(|it| {
        format!(
            "{:?}",
            (
                network.name(it),
                network.role(it),
                network.server(it),
                network.relays(it),
                network.ports(it),
                network.coordinates(it).map(Vec::from_iter)
            )
        )
    });
    nodes
        .chain(network.links().map(|it| {
            format!("{:?}", (network.link_name(it), network.ends(it), network.link_spec(it)))
        }))
        .collect()
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn cut_offs_equal_removing_each_part_in_turn(network in any_network().prop_filter("small", |it| it.node_count() <= 50)) {
        let (found, before) = (cut_offs(&network), main_group(&network));
        let nodes = network.nodes().filter(|&node| network.relays(node)).map(Part::Node);
        for part in nodes.chain(network.links().map(Part::Link)) {
            let (failures, itself) = match part {
                Part::Node(node) => (Failures { nodes: vec![node], ..Failures::default() }, usize::from(!network.is_switched())),
                Part::Link(link) => (Failures { links: vec![link], ..Failures::default() }, 0),
            };
            let expected = before.saturating_sub(main_group(&network.without(&failures)) + itself);
            prop_assert_eq!(found.iter().find(|it| it.0 == part).map_or(0, |it| it.1), expected, "{:?}", part);
        }
    }

    #[test]
    fn graphml_reads_back_as_the_same_network_and_an_edge_list_with_the_same_links(network in any_network(), rate in 1e-3..1e12f64) {
        prop_assume!(network.link_count() > 0);
        let network = network.with_link_defaults(LinkSpec { bandwidth: rate.to_string().parse().ok(), latency: None });
        prop_assert_eq!(everything(&parsed(&write::graphml(&network).text)), everything(&network));
        let links = |it: &Network| it.links().map(|link| (it.ends(link).map(|end| it.name(end).to_owned()), it.link_spec(link))).collect::<Vec<_>>();
        prop_assert_eq!(links(&parsed(&write::edge_list(&network).text)), links(&network));
    }
}
