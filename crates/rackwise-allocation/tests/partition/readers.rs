//! One graph in every format, and what can be wrong with each.

use rackwise_allocation::Graph;
use rackwise_allocation::read;

const MARKET: &str = "%%MatrixMarket matrix coordinate";

fn edges(graph: &Graph) -> Vec<(usize, u32, u64)> {
    let mut edges: Vec<_> = (0..graph.vertex_count())
        .flat_map(|from| graph.edges(from).map(move |(to, weight)| (from, to, weight)))
        .collect();
    edges.sort_unstable();
    edges
}

#[test]
fn every_format_gives_the_same_graph() {
    let expected = Graph::from_traffic(4, [(0, 1, 5), (1, 2, 123_456_789)]).unwrap();
    for text in [
        "% A comment\n4 2 001\n2 5\n% Another\n1 5 3 123456789\n2 123456789\n\n",
        "4 2 1\r\n 2 5\r\n3 123456789\t1 5 \r\n2 123456789\r\n",
        "4 2 11 1\n1 2 5\n1 1 5 3 123456789\n1 2 123456789\n1",
        "0\n4 4\n1 010\n1 5 2\n2 5 1 123456789 3\n1 123456789 2\n0\n",
        "0\n4 4\n0 111\n9 1 1 5 7\n7 1 2 5 9 123456789 8\n8 1 1 123456789 7\n3 1 0\n",
        &format!(
            "{MARKET} integer general\n% A comment\n4 4 4\n1 2 2\n2 1 3\n3 2 123456789\n4 4 -7\n"
        ),
        "Traffic\nDst;Src;Bytes\n2;1;123456789\n0;1;2\n1;0;3\n3;3;9",
        "a,b,5\nb,c,123456.789kB\nd,d,0",
        "0,2,0,0\n3,0,123456789,0\n0,0,0,0\n0,0,0,0",
        ",a,b,c,d\na,,5,,\nb,,,123456789,\nc,,,,\nd,,,,",
        "# POINT TO POINT\nE\t0\t1\t2 bytes\t1 msgs sent\t0,1\nI\t0\t1\t3 bytes\t1 msgs sent\nC\t0\t1\t3 bytes\t1 msgs sent\nE\t2\t1\t123456789 bytes\t1 msgs sent\nO2A\t3\t0 bytes\t0 msgs sent",
    ] {
        let graph =
            read::graph(text, "").unwrap_or_else(|error| panic!("{text}: {error}")).value.graph;
        assert_eq!((graph.total_weight(), edges(&graph)), (4, edges(&expected)), "{text}");
    }
}

#[test]
fn a_matrix_of_other_values_counts_by_its_pattern() {
    let reading =
        read::graph(&format!("{MARKET} real general\n2 2 2\n1 2 -0.5\n2 1 4\n"), "").unwrap();
    assert_eq!((edges(&reading.value.graph), reading.notes.len()), (vec![(0, 1, 1), (1, 0, 1)], 1));
}

#[test]
fn a_long_metis_file_is_read_in_pieces() {
    const COUNT: u32 = 200_000;
    let lines: String = (0..COUNT)
        .map(|vertex| {
            format!("{} {}\n", (vertex + 1) % COUNT + 1, (vertex + COUNT - 1) % COUNT + 1)
        })
        .collect();
    let ring = Graph::from_traffic(
        COUNT as usize,
        (0..COUNT).map(|vertex| (vertex, (vertex + 1) % COUNT, 1)),
    )
    .unwrap();
    assert!(
        edges(&read::graph(&format!("{COUNT} {COUNT}\n{lines}"), "").unwrap().value.graph)
            == edges(&ring)
    );
}

#[test]
fn a_fault_is_named_with_its_line() {
    for (text, line, part) in [
        ("3 1\n2\n1", 1, "promises 3 vertices"),
        ("2 1\n2\n1\n\n1\n", 5, "promises 2 vertices"),
        ("2 5\n2\n1\n", 1, "promises 5 edges"),
        ("3 2\n2\n%\n1 3\n\n", 4, "vertex 2 lists 3, which does not list it back"),
        ("2 1 1\n2 4\n1 5\n", 2, "another weight"),
        ("2 1\n1 2\n1\n", 2, "itself"),
        ("2 1\n2\n3\n", 3, "no vertex 3"),
        ("2 1\n0\n1\n", 2, "no vertex 0"),
        ("2 1 1\n2\n1 1\n", 2, "weight is missing"),
        ("2 1\n2\n1é       \n", 3, "not a whole number"),
        ("2 1 10 2\n1 1 2\n1 1 1\n", 1, "several weights"),
        ("4000000000 1\n2\n1\n", 1, "out of range"),
        ("40000000 1\n2\n1\n", 1, "promises 40000000 vertices"),
        ("0\n2 2\n0 000\n1 1\n1 2\n", 5, "no vertex 2"),
        ("0\n2 2\n0 000\n1 1\n0\n", 4, "does not list it back"),
        ("0\n40000000 2\n0 000\n1 1\n", 4, "ends before"),
        (&format!("{MARKET} pattern general\n2 3 0\n"), 2, "not square"),
        (&format!("{MARKET} pattern general\n2 2 2\n1 2\n"), 2, "promises 2 entries"),
        (&format!("{MARKET} pattern general\n2 2 1\n1 3\n"), 3, "no row or column 3"),
        ("%%MatrixMarket matrix array real general\n1 1\n0\n", 1, "`array`"),
        ("src,dst,bytes\na,b,0.25", 2, "no whole number"),
        ("0,1,2,3\n1,0,2,3\n", 1, "neither a square matrix"),
        (
            "# POINT TO POINT\nE\t0\t1\t2 bytes\t1 msgs sent\nD\tMPI_COMM_WORLD\tprocs: 0,1\n",
            1,
            "rank 1 is missing",
        ),
    ] {
        let error = read::graph(text, "").unwrap_err();
        assert!(error.line == line && error.cause.contains(part), "{text}: {error}");
    }
}
