//! Files as people save them give the clean result, or a message that names the cause.

use crate::folder::Folder;

/// Checks that all of these texts give what the first does, as the file `f.csv`.
#[track_caller]
fn alike(command: &str, texts: &[&str]) {
    let folder = || Folder::new().with("flows.csv", "src,dst,size\nh0,h1,1GB");
    let clean = folder().with("f.csv", texts[0]).run(command);
    for text in texts {
        assert_eq!(folder().with("f.csv", text).run(command), clean, "{text}");
    }
    let utf16: Vec<u8> =
        format!("\u{feff}{}", texts[0]).encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(folder().with("f.csv", utf16).run(command), clean);
}

#[test]
fn edge_lists() {
    alike(
        "topology f.csv --table links",
        &[
            "a\"b 名 8Gbit/s 2ms\n名 c 16Gbit/s 1ms",
            "src,dst,bandwidth,latency\n\"a\"\"b\",名,8Gbit/s,2ms\n\u{feff}SRC,DST,bandwidth,latency\n名,c,16Gbit/s,1ms",
            "# src dst latency bandwidth\na\"b 名 0.002 1e9\n名 c 0.001 2e9",
            "#,src,dst,Latency in ms,bandwidth (Gbit/s)\r\n1,a\"b,名,2,8\r\n2,名,c,1,16",
            "| src | dst | speed | delay |\n|:--|--|---|--:|\n| a\"b | 名 | 1GB/s | 2ms |\n| 名 | c | 2GB/s | 1ms |",
            "graph [ node [ id 0 label \"a&quot;b\" ] node [ id 1 label \"名\" ] node [ id 2 label \"c\" ]\n\
         edge [ source 0 target 1 bandwidth_Gbps 8 delay 0.002 ] edge [ source 1 target 2 speed 2e9 latency_ms 1 ] ]",
        ],
    );
}

#[test]
fn lists_of_failed_parts() {
    alike("topology star:4 --without f.csv", &["h0\nh1--switch", "\"h0\",,\n,,\nh1--switch;"]);
}

#[test]
fn graphs() {
    alike(
        "partition f.csv --parts 2",
        &[
            "src,dst,bytes\n0,1,5\n1,2,6",
            "Quelle;Ziel;Menge\n0;1;5\n1;2;6",
            "0,1,2\n0,5,0\n0,0,6\n0,0,0",
            ",a,b,c,Total\na,0,5,0,5\nb,0,0,6,6\nc,0,0,0,0\nTotal,0,5,6,11",
            "Plan, March 2026\n,a,b,c,Summe\na,0,5,0,5\nb,0,0,6,6\nc,0,0,0,0\nSumme,0,5,6,11",
        ],
    );
}

#[test]
fn traces() {
    alike(
        "allocate --trace f.csv --processors 1",
        &[
            "arrival_s,work\n0,5\n1,5",
            ";arrival_s;work\n0;0;5\n1;1;5",
            ";Arrival\u{a0}[s];work\n;0;5\n;1;5\n;Total;10",
            "\"Jobs\nin March\"\r\n#;arrival_s;work\r\n1;0;5\r\n2;1;5",
            "note,\"Arrival\r\n(s)\",work\n\"late, and\n\n# \"\"slow\"\"\n\",0,5\n# a,\"b\n\"\",1,5",
            "arrival（ms）,work\n0,5\n1000,5",
            "sep=,\n#,arrival_s,work,note\n1,0,5,\n2,1,5,late",
        ],
    );
}

#[test]
fn percentages_in_headings() {
    let delay =
        "delay many-to-one --capacity 9 --rate 9 --background 1 --messages 99 --xi-series f.csv";
    alike(delay, &["time,xi\n0,0.5\n1,0.9", "time;xi (%)\n0;50\n1;90"]);
    let flows = "flows star:2 --bandwidth 1GB/s --flows flows.csv --changes f.csv";
    alike(
        flows,
        &[
            "time,link,state\n0,h0,50%",
            "time,link,state (%)\n0,h0,50",
            "time,link,bandwidth (MB/s)\n0,h0,500",
        ],
    );
}

#[test]
fn what_could_mean_two_things_is_refused() {
    let (flows, changes) = (
        "flows star:2 --bandwidth 1 --flows f.csv",
        "flows star:2 --bandwidth 1 --load 1% --changes f.csv",
    );
    for (command, text, cause) in [
        (flows, "src;dst;size\nh0;h1;1.500", "may group thousands"),
        (flows, "src\tdst\tsize\tstart\nh0\th1\t1.500\t0,5", "may group thousands"),
        (flows, "src,dst,size,start\nh0,h1,1.500,\"0,5\"", "may group thousands"),
        (flows, "src,dst,bytes_sent\nh0,h1,1", "call it `size`"),
        (flows, "src,dst,size\nh0,h1,\"1,500,000\"", "one plain number"),
        ("allocate --trace f.csv --processors 1", "arrival_s,work (kg)\n0,1", "kg"),
        (flows, "src,dst,start\nh0,h1,1", "no column size"),
        (changes, "time,link,state\n0,h0,0.5", "a share or a bandwidth"),
        (changes, "time,link,state\n0,h0,dwon", "down, up"),
        (
            "flows star:2 --bandwidth 1 --load 1% --size-table f.csv",
            "size,cumulative\n1,50%\n2,100",
            "cover all",
        ),
        (
            "topology f.csv",
            "<platform><cluster radical='0-3' bw='1' lat='0' Topology='TORUS'/></platform>",
            "no `Topology`",
        ),
        (
            "allocate --trace f.csv",
            "JobID Submit Elapsed NCPUS\n----- ------ ------- -----\n1 5 00:01 2",
            "without -P",
        ),
    ] {
        Folder::new().with("f.csv", text).refuses(command, &[cause]);
    }
    assert!(
        Folder::new().with("f.csv", "src;dst;size;start\nh0;h1;1.500;0.5").rows(flows)[0]["makespan_s"]
            == 2
    );
}

#[test]
fn what_is_left_out_is_said_and_is_in_the_report() {
    let folder = Folder::new()
        .with("in/f.csv", "id,src,dst,size,colour\n#1,h0,h1,1,red\n2,h0,h1,1,red\nSum,,,2,");
    let (notes, report) = (
        folder.notes("flows star:2 --bandwidth 1 --flows in/f.csv --out out"),
        folder.read("out/report.html"),
    );
    for part in ["#1,h0,h1", "colour", "totals"] {
        assert!(notes.contains(part) && report.contains(part), "{part}");
    }
    assert!(!report.contains("in/f.csv"));
}
