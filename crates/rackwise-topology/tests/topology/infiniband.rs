use rackwise_topology::{Silent, distances, leaves, read, usual_uplinks};

/// The same fabric in both layouts.
const DUMPS: [&str; 2] =
    [include_str!("by_node.ibnetdiscover"), include_str!("by_port.ibnetdiscover")];

#[test]
fn both_layouts_give_the_fabric() {
    for dump in DUMPS
        .iter()
        .flat_map(|dump| [dump.to_string(), dump.replace('\n', "\r\n").replace('\t', "  ")])
    {
        let rackwise_topology::Reading { value: network, notes } = read::network(&dump).unwrap();
        let short = |name: &str| name.split('@').next().unwrap().to_owned();
        let nodes: Vec<_> = network
            .nodes()
            .map(|n| (short(network.name(n)), network.server(n), network.degree(n)))
            .collect();
        let factory = "MT4123_ConnectX6_Mellanox_Technologies";
        let expected = [
            ("leaf-1", None, 4),
            ("Acme_36", None, 5),
            ("node01/HCA-1", Some("node01"), 2),
            (factory, None, 1),
            (factory, None, 1),
            ("localhost/mlx5_0", None, 1),
        ];
        assert_eq!(nodes, expected.map(|(name, server, degree)| (name.to_owned(), server, degree)));
        assert_eq!(
            notes,
            [
                "Left out aggregation nodes, which are parts of switches: 1.",
                "Left out the rates of links whose width or speed is unknown: 1."
            ]
        );

        let gigabits =
            |link| network.link_spec(link).bandwidth.map_or(0.0, |b| b.bytes_per_second() / 125e6);
        assert_eq!(
            network.links().map(gigabits).collect::<Vec<_>>(),
            [200.0, 100.0, 32.0, 32.0, 32.0, 2.0, 0.0]
        );
        assert_eq!(usual_uplinks(&leaves(&network)), Some(2));
    }
}

#[test]
fn an_adapter_with_two_cables_does_not_relay() {
    for dump in DUMPS {
        let network = read::network(dump).unwrap().value;
        let trunk = read::failures("leaf-1[30]--Acme_36[31]\nleaf-1[31]--Acme_36[30]", &network)
            .unwrap()
            .value;
        assert_eq!(distances(&network, &Silent).unreachable_pairs(), 0);
        assert_eq!(distances(&network.without(&trunk), &Silent).unreachable_pairs(), 4);
    }
}

#[test]
fn a_dump_cut_short_anywhere_never_passes_for_a_smaller_fabric() {
    for dump in DUMPS {
        let first_cable = dump.find("node01").unwrap();
        for end in first_cable..dump.len() {
            match read::network(&dump[..end]) {
                Ok(reading) => assert_eq!(reading.value.link_count(), 7, "cut at {end}"),
                Err(error) => {
                    assert!(error.remedy.contains("ibnetdiscover"), "cut at {end}: {error}")
                }
            }
        }
    }
}

#[test]
fn two_dumps_in_one_file_are_refused() {
    for dump in DUMPS {
        let error = read::network(&dump.repeat(2)).unwrap_err();
        assert!(
            error.cause.contains("listed twice") && error.line > dump.lines().count(),
            "{error}"
        );
    }
}
