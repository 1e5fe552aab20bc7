//! The energy simulator beside SimGrid's plugin, and each policy's cost as the cluster grows.

use std::fmt::Write;
use std::time::Instant;
use std::{fs, io};

use anyhow::Result;
use rackwise::power::Poisson;
use rackwise::power::models::{Espc, Sc};
use rackwise::power::policy::{Rule, Setup};
use rackwise::power::{Distribution, Host, Options, Seed, Silent, Task, simulate};
use rackwise::table::words::rounded;
use rackwise::table::{Format, Table};

use super::process::{Run, ensure_agreement};
use super::{Comparison, Workshop, print_comparisons};

const RULES: [Rule; 7] = [
    Rule::Pinned,
    Rule::RoundRobin,
    Rule::Rpclb,
    Rule::Irpclb,
    Rule::Eirpclb,
    Rule::Rdtb,
    Rule::Hedged,
];

pub(super) fn run(workshop: &Workshop) -> Result<()> {
    beside_simgrid(workshop)?;
    scaling()
}

fn beside_simgrid(workshop: &Workshop) -> Result<()> {
    let peer = workshop.simgrid_driver("simgrid_energy")?;
    let (hosts, tasks) = inputs(1000, 1_000_000, 0.5)?;
    let files = ["hosts.csv", "tasks.csv", "energy.simgrid"]
        .map(|name| workshop.folder.join(name).display().to_string());
    files.iter().zip(texts(&hosts, &tasks)?).try_for_each(|(file, text)| fs::write(file, text))?;

    let arguments = [
        "energy",
        "--hosts",
        &files[0],
        "--tasks",
        &files[1],
        "--policy",
        "pinned",
        "--format",
        "csv",
        "--threads",
        "1",
    ];
    let ours = Run::median(&workshop.rackwise, &arguments)?;
    let column = |table, name| {
        Run::once(&workshop.rackwise, &[&arguments[..], &["--table", table]].concat())?
            .numbers(name)
    };
    let results = [column("hosts", "energy_j")?, column("tasks", "finish_s")?].concat();
    let (mut simulation_s, mut process_s) = (f64::MAX, f64::MAX);
    for mode in ["timers", "actors"] {
        eprintln!("Timing SimGrid with {mode}");
        let theirs = Run::once(&peer, &[&files[2], mode])?;
        let values = theirs.numbers("value")?;
        results.iter().zip(&values[1..]).try_for_each(|(&ours, &theirs)| {
            ensure_agreement("joules or a finish", ours, theirs)
        })?;
        (simulation_s, process_s) = (simulation_s.min(values[0]), process_s.min(theirs.seconds));
    }
    let mut times =
        (0..5).map(|_| time(&hosts, &tasks, Rule::Pinned, 1)).collect::<Result<Vec<_>>>()?;
    times.sort_by(f64::total_cmp);
    let row = |task, peer_s, rackwise_s, target| Comparison {
        task,
        input: "1,000,000 tasks on 1,000 hosts".to_owned(),
        peer: "SimGrid",
        peer_s,
        rackwise_s,
        target,
    };
    print_comparisons(&[
        row("simulation", simulation_s, times[2], 50.0),
        row("whole process", process_s, ours.seconds, 30.0),
    ])?;
    println!("The process takes {} MiB (target: 200)", ours.peak_bytes >> 20);
    Ok(())
}

fn scaling() -> Result<()> {
    println!("\nMicroseconds for a task with 2 replicas and a deadline:");
    let mut rows = Vec::new();
    for (hosts, count, load) in [
        (100, 200_000, 0.2),
        (1000, 200_000, 0.2),
        (10_000, 200_000, 0.2),
        (10, 20_000, 2.0),
        (10, 200_000, 2.0),
        (1000, 200_000, 2.0),
        (10_000, 50_000, 2.0),
    ] {
        let (hosts, tasks) = inputs(hosts, count, load)?;
        let times =
            RULES.iter().map(|&rule| time(&hosts, &tasks, rule, 2)).collect::<Result<Vec<_>>>()?;
        rows.push((hosts.len(), count, load, times));
    }
    let table = Table::of(&rows)
        .column("hosts", |row| row.0)
        .column("tasks", |row| row.1)
        .column("load_share", |row| row.2);
    let names = ["pinned", "round-robin", "rpclb", "irpclb", "eirpclb", "rdtb", "hedged"];
    let table = (0..RULES.len()).fold(table, |table, it| {
        table.column(names[it], |row| rounded(1e6 * row.3[it] / row.1 as f64, 2))
    });
    Ok(table.finish().write(Format::Text, &mut io::stdout())?)
}

fn time(hosts: &[Host], tasks: &[Task], rule: Rule, replicas: usize) -> Result<f64> {
    let started = Instant::now();
    let mut policy = rule.policy(Setup::new(hosts, replicas)?);
    std::hint::black_box(
        simulate(hosts, tasks, &mut *policy, &Options::default(), &Silent)?.energy(0.0),
    );
    Ok(started.elapsed().as_secs_f64())
}

/// Hosts of 1 to 8 cores that all differ, and tasks that are pinned to a random core.
fn inputs(hosts: usize, count: usize, load: f64) -> Result<(Vec<Host>, Vec<Task>)> {
    let (unit, random) = ("0-1".parse::<Distribution>()?, &mut Seed(1).stream());
    let mut between = |low: f64, high: f64| low + (high - low) * unit.draw(random);
    let host = |number: usize| {
        let (cores, idle) = (1 << (number % 4), between(80.0, 130.0));
        let first = idle + between(30.0, 90.0);
        let power = Espc {
            idle,
            first,
            max: first + between(5.0, 20.0) * (cores - 1) as f64,
            saturation: cores,
        };
        Host::new(format!("h{number}"), Sc { cores, speed: between(0.7, 1.3) }, power)
    };
    let hosts = (0..hosts).map(host).collect::<Result<Vec<_>, _>>()?;
    let cores: Vec<u32> =
        (0..).zip(&hosts).flat_map(|(number, host)| vec![number; host.compute().cores]).collect();
    let mut tasks =
        Poisson { count, load, work: "exponential:1".parse()? }.draw(&hosts, Seed(2))?;
    for task in &mut tasks {
        // SimGrid takes times within 1e-9 s as equal, so the input has whole microseconds.
        [task.arrival, task.work] = [task.arrival, task.work].map(|it| (it * 1e6).ceil() / 1e6);
        (task.host, task.deadline) =
            (Some(cores[between(0.0, cores.len() as f64) as usize]), 3.0 * task.work);
    }
    Ok((hosts, tasks))
}

/// The hosts and the tasks for rackwise, and both for the peer.
fn texts(hosts: &[Host], tasks: &[Task]) -> Result<[String; 3]> {
    let [mut of_hosts, mut of_tasks] =
        ["name,cores,speed,idle_w,first_w,max_w\n", "arrival_s,host,work\n"].map(str::to_owned);
    let mut of_both = format!("{}\n", hosts.len());
    for host in hosts {
        let Sc { cores, speed } = host.compute();
        let figures = format!(
            "{cores},{speed},{},{},{}",
            host.idle_watts(),
            host.watts(1),
            host.peak_watts()
        );
        writeln!(of_hosts, "{},{figures}", host.name)?;
        writeln!(of_both, "{}", figures.replace(',', " "))?;
    }
    writeln!(of_both, "{}", tasks.len())?;
    for &Task { arrival, work, host, .. } in tasks {
        let host = host.unwrap_or(0);
        writeln!(of_tasks, "{arrival},h{host},{work}")?;
        writeln!(of_both, "{arrival} {host} {work}")?;
    }
    Ok([of_hosts, of_tasks, of_both])
}
