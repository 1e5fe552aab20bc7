//! Mean response times that theory knows, with work of mean 1.

use rackwise_allocation::local::Discipline;
use rackwise_allocation::policy::*;
use rackwise_allocation::{Cluster, Costs, Options, Poisson, Run, Seed, Silent, simulate};

fn run(hosts: usize, poisson: &Poisson, options: Options, policy: &mut dyn Policy) -> Run {
    let cluster = Cluster::uniform(hosts).unwrap();
    let options = Options { warm_up: poisson.count / 5, ..options };
    simulate(&cluster, poisson.draw(&cluster, Seed(7)).unwrap(), policy, &options, &Silent).unwrap()
}

#[track_caller]
fn assert_near(run: &Run, expected: f64) {
    let found = run.response.unwrap().mean.value;
    assert!((found / expected - 1.0).abs() < 0.025, "{found}, not {expected}");
}

fn local(discipline: Discipline, work: &str) -> Run {
    let poisson = Poisson {
        work: work.parse().unwrap(),
        owners: Some(2),
        priorities: 2,
        ..Poisson::new(0.7, 300_000)
    };
    run(10, &poisson, Options { discipline, ..Options::default() }, &mut ShortestOf::new(1))
}

#[test]
fn one_host_follows_the_formulas() {
    // M/M/1 gives 1/(1 - load) under any rule that does not know the work; sharing gives it for any work.
    let quantum = 0.25;
    for discipline in [
        Discipline::InOrder,
        Discipline::RoundRobin { quantum },
        Discipline::Guaranteed { quantum },
        Discipline::Goodness { quantum, affinity: true },
    ] {
        assert_near(&local(discipline, "exponential:1"), 1.0 / 0.3);
    }
    assert_near(&local(Discipline::Sharing, "1"), 1.0 / 0.3);
    // Pollaczek and Khinchine, for constant work.
    assert_near(&local(Discipline::InOrder, "1"), 1.0 + 0.7 / 0.6);
    // Cobham: the urgent half waits for the rest of the job in service, over 1 - its own load.
    let urgent = local(Discipline::Priority { quantum: 9.0 }, "1").owners[1];
    assert!((urgent.wait / urgent.jobs as f64 / (0.35 / 0.65) - 1.0).abs() < 0.02);
    // Phipps, for work uniform from 0 to 2: a job of x waits (0.7 * 4/3 / 2) / (1 - 0.7 x^2 / 4)^2.
    let wait =
        |step| 0.7 * 2.0 / 3.0 / (1.0 - 0.7 * ((f64::from(step) + 0.5) / 1000.0).powi(2)).powi(2);
    assert_near(
        &local(Discipline::ShortestFirst, "0-2"),
        1.0 + (0..1000).map(wait).sum::<f64>() / 1000.0,
    );
}

#[test]
fn choices_and_probes_reach_their_limits_for_many_hosts() {
    let at = |policy: &mut dyn Policy| {
        run(1000, &Poisson::new(0.7, 400_000), Options::default(), policy)
    };
    for choices in [2, 3] {
        let share_with = |length: i32| {
            0.7f64.powf((f64::from(choices).powi(length) - 1.0) / f64::from(choices - 1))
        };
        assert_near(
            &at(&mut ShortestOf::new(choices as usize)),
            (1..8).map(share_with).sum::<f64>() / 0.7,
        );
    }
    let probing = Probing { threshold: Threshold::Local(2), probes: 3, migration: None };
    assert_near(&at(&mut Sender::new(probing)), 1.5513);
    assert_near(&at(&mut Receiver::new(probing)), 1.5007);
}

#[test]
fn policies_that_leave_no_host_idle_are_one_queue() {
    let cluster = Cluster::uniform(20).unwrap();
    let policies: [&mut dyn Policy; 5] = [
        &mut Batch::in_order(&cluster, 0),
        &mut Batch::easy(&cluster, 0),
        &mut Earliest::new(None),
        &mut UpDown::new(&cluster, 0, Charge::Job),
        &mut Hierarchy::new(&cluster, 0, 3, None),
    ];
    // Erlang's formula for 20 hosts.
    let blocking = (1..=20)
        .fold(1.0, |blocking, hosts| 16.0 * blocking / (f64::from(hosts) + 16.0 * blocking));
    for policy in policies {
        let run = run(20, &Poisson::new(0.8, 200_000), Options::default(), policy);
        assert_near(&run, 1.0 + blocking / (1.0 - 0.8 * (1.0 - blocking)) / 4.0);
        assert!((run.utilisation.unwrap() - 0.8).abs() < 0.01);
    }
}

#[test]
fn a_central_decider_is_a_queue_too() {
    // Each job takes the decider twice, so it is 80% busy, while the hosts hardly ever are all.
    let cluster = Cluster::uniform(1000).unwrap();
    let options =
        Options { costs: Costs { decision: 0.004, ..Costs::default() }, ..Options::default() };
    let run = run(1000, &Poisson::new(0.1, 100_000), options, &mut Batch::in_order(&cluster, 0));
    assert!((run.busiest_decider / run.makespan - 0.8).abs() < 0.02);
    assert!(
        (run.wait.unwrap().mean.value / (0.004 * (1.0 + 0.8 / 0.4)) - 1.0).abs() < 0.15,
        "{:?}",
        run.wait
    );
}

#[test]
fn stale_or_noisy_loads_are_no_better_than_none() {
    let with = |costs| {
        run(
            100,
            &Poisson::new(0.7, 300_000),
            Options { costs, ..Options::default() },
            &mut ShortestOf::new(2),
        )
    };
    assert_near(&with(Costs { staleness: 1e9, ..Costs::default() }), 1.0 / 0.3);
    assert_near(&with(Costs { noise: 1e9, ..Costs::default() }), 1.0 / 0.3);
    assert!(with(Costs { staleness: 20.0, ..Costs::default() }).response.unwrap().mean.value > 3.5);
}
