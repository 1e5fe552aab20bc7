use proptest::prelude::*;
use rackwise_topology::read;

use crate::networks::seeded;

/// Each link as `name bandwidth latency`.
fn links(text: &str) -> Vec<String> {
    let network = read::network(text).unwrap_or_else(|error| panic!("{text:?}: {error}")).value;
    let describe = |link| {
        let spec = network.link_spec(link);
        let [bandwidth, latency] =
            [spec.bandwidth.map(|b| b.to_string()), spec.latency.map(|l| l.to_string())];
        format!(
            "{} {} {}",
            network.link_name(link),
            bandwidth.unwrap_or_default(),
            latency.unwrap_or_default()
        )
    };
    network.links().map(|link| describe(link).trim_end().to_owned()).collect()
}

#[test]
fn every_way_of_saving_a_list_reads_the_same() {
    for text in [
        "a b 2.5Gbit/s 2us\nb c\n",
        "\u{feff}# comment\r\n\r\n  a\tb  2.5 Gbit/s 2 us # uplink\r\nb c {}\r\n",
        "a b 312500000 2e-6\rb c\r",
        "a\tb\t2.5 Gbit/s\t2 us\nb c\n",
        "a,b,2.5Gbit/s,2us\n,,,\nb,c,,\n",
        "a, b, 2.5 Gbit/s, 2 us\nb, c # spare",
        "a\t\tb\t2.5Gbps\t2us\nb\t\tc",
        "a;b;2,5 Gbit/s;2 µs\nb;c;;\n",
        "\"a\",\"b\",\"2,5 Gbit/s\",\"2us\"\n\"b\",\"c\"\n",
        "from,to,bw,delay\na,b,2.5Gbps,2us\nfrom,to,bw,delay\nb,c\n",
        "Author,Bob\nRevision,3\nsource,target,bw,delay\na,b,2.5Gbps,2us\nb,c\n",
        "Plan, March\n#,src,dst,bw,delay,note\n1,a,b,2.5Gbps,2us\n2,b,c\nGesamt,,,2.5Gbps\nMean (of 2),,,1",
        "source target bandwidth latency\na b 2.5Gbps 2us\nb c\n",
        "Rack 4 cabling,,,\n\nLatency (us),To,Note,From,Bandwidth [Gbit/s]\n2,b,\"new, blue\",a,2.5\n,c,,b,\n",
        "\tSRC\tDST\tSpeed\tDelay\n0\ta\tb\t2.5 Gb/s\t2us\n1\tb\tc\t\t\n",
    ] {
        assert_eq!(links(text), ["a--b 2.5 Gbit/s 2 us", "b--c"], "{text:?}");
    }
}

#[test]
fn names_are_kept_as_written() {
    assert_eq!(
        links("007 7\nA a\n(0,0) (0,1)\nузел 节点"),
        ["007--7", "A--a", "(0,0)--(0,1)", "узел--节点"]
    );
    assert_eq!(links("0,0 0,1 1Gbps"), ["0,0--0,1 1 Gbit/s"]);
    assert_eq!(links("source target\ntarget x"), ["source--target", "target--x"]);
    assert_eq!(links("a b\nb c\nsrc dst\nc d"), ["a--b", "b--c", "src--dst", "c--d"]);
    assert_eq!(links("node1 node2\nnode3 node4"), ["node1--node2", "node3--node4"]);
    assert_eq!(links("node1 node2\na b"), ["a--b"]);
    assert_eq!(links("src,dst,bw\nsrc,a\nsum,a"), ["src--a", "sum--a"]);
    assert_eq!(links("#\tsrc\tdst\n1\t2"), ["1--2"]);
    assert_eq!(links("1 2\n3 4\nsrc dst\n5 6").len(), 4);
    assert_eq!(links("Links 2026\nLinks v2\nsource target\n2026 1"), ["2026--1"]);
    assert_eq!(links("a b\nsource target"), ["a--b", "source--target"]);
    assert_eq!(links("source target 1Gbps\nc d"), ["source--target 1 Gbit/s", "c--d"]);
    assert_eq!(links("from,to\n'=a,'b"), ["=a--'b"]);
    assert_eq!(links("a\tb\t1Gbps\t1s\nb\tc\t\t2"), ["a--b 1 Gbit/s 1 s", "b--c  2 s"]);
    assert_eq!(links("a b\nb a\na b"), ["a--b", "b--a", "a--b#2"]);
}

#[test]
fn what_is_left_out_is_said() {
    let notes = read::edge_list("Rack 4\nfrom,to,colour\na,b,red").unwrap().notes;
    assert_eq!(notes, ["Skipped the title `Rack 4`.", "Ignored the column `colour`."]);
    assert!(read::edge_list("u v\n1 2\n2 3").unwrap().notes[0].contains("is a header"));
    assert!(read::edge_list("source target\ntarget x").unwrap().notes[0].contains("as a link"));
}

#[test]
fn a_bad_line_is_named_with_its_cause() {
    for (text, line, cause) in [
        ("a b\n\nc\n", 3, "has no target"),
        ("a b\nb c fast", 2, "`fast` is not a bandwidth"),
        ("a b 100G", 1, "bits or bytes"),
        ("a b 1 -2us", 1, "not a time"),
        ("a b 1 2 3", 1, "one cell too many"),
        ("a b\nc c", 2, "to itself"),
        ("a,b\nrack 1,c", 2, "white space"),
        ("rack 1,rack 2", 1, "reads one way"),
        ("rack 1\track 2", 1, "reads one way"),
        ("a b\nc,d", 2, "has no target"),
        ("from,to,note\na,b,\"open\nb,c,x", 2, "does not end"),
        ("from,to,note\na,b,\"two\nlines\"\nc", 4, "has no target"),
        ("from,to\na,\"b\nc\"", 2, "several lines"),
        ("from,to,note\na,b,\"\nb,c,\"", 2, "several lines"),
        ("note,from,to\n\",a,b\n\",b,c", 2, "several lines"),
        ("from,to,note\na,b,x;\"y\nb,c\"", 2, "several lines"),
        ("a b # ,\"x\nb c\"", 1, "several lines"),
        ("from,to,speed,bandwidth\na,b,1,2", 1, "the same thing"),
        ("a\tb\t1Gbps\na\tleaf 2", 2, "white space"),
        ("src,dst\na,b\ndst,src\nb,c", 3, "another order"),
        ("1 -- 2", 1, "no node's name"),
        ("a,b 100Gbit/s", 1, "is a rate"),
        ("My cluster\nSwitchName=s0 Nodes=n[1-4]", 1, "`My cluster`"),
        ("---\n- topology: main", 1, "topology.yaml"),
        ("# x\ngraph g { a -- b }", 2, "DOT"),
        ("# nothing\n", 1, "no link"),
        ("", 1, "no link"),
    ] {
        let error = read::network(text).unwrap_err();
        assert!(error.line == line && error.cause.contains(cause), "{text:?}: {error}");
    }
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn any_text_gives_a_network_or_an_error_within_it(text in "([ab1µ ,;\t\"#|\n.]|from|to|us|Gbps|bw){0,30}") {
        match read::network(&text) {
            Ok(reading) => prop_assert!(reading.value.link_count() > 0),
            Err(error) => prop_assert!(text.get(error.span).is_some()),
        }
    }
}
