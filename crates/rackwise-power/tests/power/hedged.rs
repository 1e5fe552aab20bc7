//! What `hedged` promises.

use proptest::prelude::*;
use rackwise_power::estimate::least_energy;
use rackwise_power::policy::Rule;
use rackwise_power::{Cluster, Poisson};
use rackwise_power::{Crash, Seed, Task};

use crate::cases::{Case, finishes};
use crate::{assert_close, seeded};

fn case(seed: u64, cores: usize, load: f64, replicas: usize, factor: f64) -> Case {
    let [speed, idle, extra, work] =
        ["0.7-1.3", "80-130", "30-90", "exponential:1"].map(|it| it.parse().unwrap());
    let hosts = Cluster { count: 9, cores, speed, idle, extra }.draw(Seed(seed)).unwrap();
    let mut tasks = Poisson { count: 1000, load, work }.draw(&hosts, Seed(seed).child(0)).unwrap();
    let slowest = hosts.iter().map(|host| host.compute().speed).fold(f64::MAX, f64::min);
    tasks.iter_mut().for_each(|task| task.deadline = factor * task.work / slowest);
    Case { replicas, ..Case::new(hosts, tasks) }
}

fn missed(case: &Case, rule: Rule) -> usize {
    case.tasks
        .iter()
        .zip(finishes(&case.run(rule)))
        .filter(|(task, finish)| task.is_missed(*finish))
        .count()
}

#[test]
fn it_takes_a_fraction_of_irpclbs_energy() {
    for (replicas, most) in [(2, 0.5), (3, 0.35)] {
        let total = |rule| {
            (0..20)
                .map(|seed| case(seed, 1, 0.02, replicas, 2.0).run(rule).energy(0.0).total.active)
                .sum::<f64>()
        };
        assert!(
            total(Rule::Hedged) <= most * total(Rule::Irpclb),
            "{}",
            total(Rule::Hedged) / total(Rule::Irpclb)
        );
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn it_misses_no_more_deadlines_than_irpclb(
        seed: u64, cores in 1..3usize, load in 0.01..=0.1, replicas in 2..=5usize, factor in 1.05..3.0,
        crashes in 0..5usize, detection in prop_oneof![Just(0.0), 0.0..20.0],
    ) {
        let mut case = case(seed, cores, load, replicas, factor);
        // Its favourite hosts crash, while they are busy.
        for step in 1..=crashes.min(replicas - 1) {
            let finish = case.run(Rule::Hedged).finishes[step * 200].unwrap();
            case.options.crashes.push(Crash { host: finish.host, time: finish.time - 1e-6 });
        }
        case.options.detection = detection;
        let [hedged, irpclb] = [Rule::Hedged, Rule::Irpclb].map(|rule| missed(&case, rule));
        prop_assert!(hedged <= irpclb + 1, "{hedged} against {irpclb}");
    }

    #[test]
    fn a_lone_task_is_in_time_whichever_hosts_crash_unnoticed(
        seed: u64, replicas in 1..=5usize, factor in 1.01..3.0, times in prop::collection::vec(0.0..1.0, 4), delay in 0.0..0.001,
    ) {
        let mut case = case(seed, 1, 0.1, replicas, factor);
        let allowed = case.tasks[0].deadline / case.tasks[0].work;
        case.tasks = vec![Task { deadline: allowed, ..Task::new(0.0, 1.0) }];
        let energy = case.run(Rule::Hedged).energy(0.0).total.active;
        let bound = least_energy(&case.hosts, 1.0, allowed, replicas).unwrap();
        prop_assert!(energy >= bound * (1.0 - 1e-9) && energy <= bound * 1.25, "{energy} against {bound}");
        if replicas == 1 {
            assert_close(energy, bound);
        }

        (case.options.detection, case.options.delay) = (100.0, delay);
        for share in &times[..replicas - 1] {
            let winner = case.run(Rule::Hedged).finishes[0].unwrap();
            case.options.crashes.push(Crash { host: winner.host, time: share * (winner.time - delay) });
            prop_assert_eq!(missed(&case, Rule::Hedged), 0);
        }
    }
}
