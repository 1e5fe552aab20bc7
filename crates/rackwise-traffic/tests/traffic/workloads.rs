use rackwise_traffic::{
    Error, Job, Options, Poisson, Seed, Silent, Star, Work, Workload, read, simulate,
};

use crate::assert_close;

/// The time of some jobs on a star of 1 byte a second.
fn time(jobs: &[&str], hosts: u32, latency: f64) -> Result<f64, Error> {
    let mut workload = Workload::new();
    jobs.iter()
        .try_for_each(|job| job.parse::<Job>()?.add_to(&mut workload, &Vec::from_iter(0..hosts)))?;
    Ok(simulate(
        &mut Star::new(hosts as usize, 1.0, latency / 2.0),
        &workload,
        &Options::default(),
        &Silent,
    )?
    .makespan()
    .unwrap())
}

#[test]
fn collectives_meet_their_closed_forms() {
    for (n, log) in [(2.0, 1.0), (8.0, 3.0), (32.0, 5.0)] {
        // The time to send, in buffers, and the steps, each of which takes one latency.
        for (job, buffers, steps) in [
            ("all-reduce", 2.0 * (n - 1.0) / n, 2.0 * (n - 1.0)),
            ("all-reduce,algorithm=tree", 2.0 * log, 2.0 * log),
            ("all-reduce,algorithm=halving-doubling", 2.0 * (n - 1.0) / n, 2.0 * log),
            ("all-gather", (n - 1.0) / n, n - 1.0),
            ("all-gather,algorithm=halving-doubling", (n - 1.0) / n, log),
            ("reduce-scatter", (n - 1.0) / n, n - 1.0),
            ("reduce-scatter,algorithm=halving-doubling", (n - 1.0) / n, log),
            ("broadcast", log, log),
            ("broadcast,algorithm=ring", 2.0 * (n - 1.0) / n, 2.0 * (n - 1.0)),
            ("all-to-all", (n - 1.0) / n, 1.0),
            ("many-to-one", n - 1.0, 1.0),
            ("one-to-many", n - 1.0, n - 1.0),
            ("many-to-many", n - 1.0, n - 1.0),
        ] {
            assert_close(
                time(&[&format!("{job},size=96")], n as u32, 0.5).unwrap(),
                96.0 * buffers + 0.5 * steps,
            );
            assert_eq!(time(&[&format!("{job},size=96")], 1, 0.5), Ok(0.0));
        }
    }
    assert_close(time(&["halo,size=5"], 12, 0.0).unwrap(), 20.0);
    assert_close(time(&["halo,size=5,grid=3x3x3"], 27, 0.0).unwrap(), 30.0);
    assert_close(time(&["all-reduce,size=7"], 7, 0.0).unwrap(), 12.0);
}

#[test]
fn rounds_stragglers_and_neighbours_add_up() {
    // All-to-all waits for everyone, so each round takes the straggler's 3 s and then 3 s to send.
    assert_close(
        time(&["all-to-all,size=4,rounds=5,compute=1,straggler=2:2s"], 4, 0.0).unwrap(),
        30.0,
    );
    assert_close(
        time(&["all-reduce,size=4", "all-reduce,size=4,name=other"], 4, 0.0).unwrap(),
        12.0,
    );
    assert_close(
        time(&["all-reduce,size=4,stride=2", "all-reduce,size=4,first=1,stride=2"], 8, 0.0)
            .unwrap(),
        6.0,
    );
}

#[test]
fn an_impossible_job_is_refused() {
    for (job, reason) in [
        ("all-reduce", "no size"),
        ("reduce,size=1", "use one of all-reduce"),
        ("all-reduce,size=-1", "not a size"),
        ("all-reduce,size=1,ranks=7", "1 to 6"),
        ("all-gather,size=1,algorithm=halving-doubling", "power of two"),
        ("halo,size=1,grid=2x2", "6 ranks"),
        ("all-reduce,size=1,straggler=6:1s", "0 to 5"),
        ("all-reduce,size=1,rounds=999999999999", "limit"),
    ] {
        let error = time(&[job], 6, 0.0).unwrap_err().to_string();
        assert!(error.contains(reason), "{job}: {error}");
    }
}

#[test]
fn poisson_traffic_offers_its_load() {
    let table = read::sizes("size,cumulative\n1kB,50%\n3kB,90%\n1MB,100%").unwrap().value;
    assert_close(table.mean(), 500.0 + 800.0 + 50_150.0);
    for sizes in ["5kB", "exponential:1MB", "log-uniform:1kB-1MB"]
        .map(|text| text.parse().unwrap())
        .into_iter()
        .chain([table])
    {
        let mut workload = Workload::new();
        Poisson { offered: 1e6, count: 100_000, sizes }
            .add_to(&mut workload, &[4, 7, 9], Seed(1))
            .unwrap();
        let size = |work| {
            if let Work::Flow(flow) = work
                && flow.from != flow.to
            {
                flow.size
            } else {
                f64::NAN
            }
        };
        let bytes: f64 = workload.tasks().iter().map(|task| size(task.work)).sum();
        assert!((bytes / workload.tasks().last().unwrap().start / 1e6 - 1.0).abs() < 0.04);
    }
    assert_eq!(read::sizes("1 0.5\n2 0.4").unwrap_err().line, 2);
    assert!(read::sizes("1 0.5").is_err());
}

fn read(text: &str) -> Result<Workload, rackwise_traffic::ParseError> {
    read::flows(text, |name| {
        ["a", "b", "c"]
            .iter()
            .position(|host| *host == name)
            .map(|host| host as u32)
            .ok_or(String::new())
    })
    .map(|it| it.value)
}

#[test]
fn flows_in_a_file_wait_for_each_other_and_for_computation() {
    let workload = read(
        "id;src;dst;size (kB);start;after;compute\nlast;b;c;0,002;0;first;3s\nfirst;a;b;4 B;1 s\n",
    )
    .unwrap();
    let run =
        simulate(&mut Star::new(3, 1.0, 0.0), &workload, &Options::default(), &Silent).unwrap();
    assert_eq!(run.makespan(), Some(10.0));
}

#[test]
fn a_bad_row_is_named() {
    for (rows, line, cause) in [
        ("a,b,1\na,x,1", 3, "no host `x`"),
        ("a,b,-1", 2, "not a size"),
        ("a,b", 2, "has no size"),
        ("a,b,1,-1", 2, "not a time"),
        ("a,b,1,0,p\na,b,1,0,p", 3, "used twice"),
        ("a,b,1,0,p,q", 2, "no flow has the id `q`"),
        ("a,b,1,0,p,q\na,b,1,0,q,q\n", 3, "cycle"),
    ] {
        let error = read(&format!("src,dst,size,start,id,after\n{rows}")).unwrap_err();
        assert!(error.line == line && error.cause.contains(cause), "{rows}: {error}");
    }
    assert!(read("a,b,1,0").unwrap_err().remedy.contains("src,dst,size"));
}

#[test]
fn a_failed_formula_is_no_comment() {
    for text in ["size,src,dst\n#N/A,h0,h1\n", "src,dst,size,start\nh0,h1,5,#REF!\n"] {
        assert!(read(text).unwrap_err().to_string().contains("failed formula"), "{text}");
    }
}
