//! Laws of work and energy, and the faults that simulators of energy are known for.

use proptest::prelude::*;
use rackwise_power::models::{Sc, Sleep, Spc};
use rackwise_power::policy::{Rule, Setup};
use rackwise_power::{Crash, Host, Options, Rates, Silent, Task, simulate};

use crate::cases::{Case, RULES, any_case, finishes, host, pinned};
use crate::{assert_close, seeded};

#[test]
fn two_hosts_worked_out_by_hand() {
    // The first host has 1, 2 and 3 processes for 1, 1 and 1.5 s, and then 2 for 1 s. The second is busy for 3 s.
    let hosts = vec![host(2, 1.0, [100.0, 150.0, 200.0]), host(1, 2.0, [50.0, 80.0, 80.0])];
    let tasks = [(0.0, 0, 4.0), (1.0, 0, 2.0), (2.0, 0, 2.0), (3.0, 1, 4.0), (8.0, 1, 2.0)];
    let run = Case::new(hosts, tasks.map(|(at, host, work)| pinned(at, host, work)).to_vec())
        .run(Rule::Pinned);
    finishes(&run)
        .into_iter()
        .zip([4.5, 3.5, 4.5, 5.0, 9.0])
        .for_each(|(found, expected)| assert_close(found.unwrap(), expected));
    let energy = run.energy(0.0);
    assert_close(energy.hosts[0].joules, 1300.0);
    assert_close(energy.hosts[1].joules, 540.0);
    assert_eq!((energy.horizon, run.messages), (9.0, 10));
}

#[test]
fn a_price_counts_for_the_time_that_it_holds() {
    let mut case =
        Case::new(vec![host(1, 1.0, [1000.0, 3000.0, 3000.0])], vec![pinned(1800.0, 0, 3600.0)]);
    case.options.prices = Some(Rates::new(&[(0.0, 0.5), (3600.0, -0.1)]).unwrap());
    // Each hour takes 0.5 kWh idle and 1.5 kWh busy.
    assert_close(case.run(Rule::Pinned).energy(7200.0).total.cost, 2.0 * 0.5 - 2.0 * 0.1);
}

#[test]
fn impossible_input_is_refused_with_its_cause() {
    let cause = |cores, speed, idle, busy| {
        Host::new("a", Sc { cores, speed }, Spc { idle, busy }).unwrap_err().to_string()
    };
    assert!(cause(1, 0.0, 1.0, 2.0).contains("speed of 0"));
    assert!(cause(1, f64::NAN, 1.0, 2.0).contains("speed of NaN"));
    assert!(cause(0, 1.0, 1.0, 2.0).contains("cores"));
    assert!(cause(1, 1.0, 1.0, f64::NAN).contains("draw"));
    assert!(cause(1, 1.0, 3.0, 2.0).contains("below the idle"));
    let hosts = [host(1, 1.0, [1.0; 3])];
    assert!(Setup::new(&hosts, 2).unwrap_err().to_string().contains("more replicas than hosts"));
    for task in [Task::new(f64::NAN, 1.0), Task::new(0.0, -1.0), pinned(0.0, 1, 1.0)] {
        let mut policy = Rule::Pinned.policy(Setup::new(&hosts, 1).unwrap());
        assert!(simulate(&hosts, &[task], &mut *policy, &Options::default(), &Silent).is_err());
    }
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn work_is_conserved(case in any_case()) {
        for run in RULES.map(|rule| case.run(rule)) {
            let answered = case.tasks.iter().zip(&run.finishes).filter(|(_, finish)| finish.is_some());
            assert_close(run.energy(0.0).total.work, answered.map(|(task, _)| task.work).sum::<f64>() + run.wasted_work);
        }
    }

    #[test]
    fn energy_lies_between_idle_and_peak(mut case in any_case(), horizon in 0.0..200.0) {
        case.options.crashes.clear();
        for energy in RULES.map(|rule| case.run(rule).energy(horizon)) {
            for (host, usage) in case.hosts.iter().zip(&energy.hosts).filter(|(host, _)| host.sleep().is_none()) {
                assert_close(usage.joules, host.idle_watts() * energy.horizon + usage.active);
                prop_assert!(usage.active >= 0.0 && usage.joules <= host.peak_watts() * energy.horizon * (1.0 + 1e-12));
            }
        }
    }

    #[test]
    fn fewer_crashes_than_replicas_lose_no_task(mut case in any_case()) {
        case.options.crashes.truncate(case.replicas - 1);
        for rule in RULES {
            prop_assert!(case.run(rule).finishes.iter().all(Option::is_some), "{rule:?}");
        }
    }

    #[test]
    fn energy_does_not_depend_on_sampling(mut case in any_case(), steps in 1..50) {
        let unsampled = case.run(Rule::Irpclb).energy(100.0).total;
        case.options.timeline = true;
        case.options.carbon = Rates::new(&(0..steps).map(|step| (f64::from(step), 3.6e6)).collect::<Vec<_>>()).ok();
        let sampled = case.run(Rule::Irpclb).energy(100.0);
        prop_assert_eq!(sampled.total.joules, unsampled.joules);
        assert_close(sampled.total.emissions, unsampled.joules);
        assert_close(sampled.timeline.iter().map(|it| it.watts * (it.end - it.start)).sum(), unsampled.joules);
    }

    #[test]
    fn a_crash_does_not_reprice_the_past(mut case in any_case(), time in 0.0..20.0) {
        case.options.prices = Rates::new(&[(0.0, 3.6e6), (time, 0.0)]).ok();
        let before = case.run(Rule::Rpclb).energy(100.0).total.cost;
        case.options.crashes.push(Crash { host: 0, time });
        assert_close(case.run(Rule::Rpclb).energy(100.0).total.cost, before);
    }

    #[test]
    fn a_killed_task_costs_what_it_ran_and_an_unused_host_its_idle_draw(start in 0.0..5.0, ran in 0.0..9.0) {
        let mut case = Case::new(vec![host(1, 1.0, [10.0, 30.0, 30.0]); 2], vec![pinned(start, 0, 10.0)]);
        case.options.crashes.push(Crash { host: 0, time: start + ran });
        let run = case.run(Rule::Pinned);
        prop_assert_eq!(finishes(&run), [None]);
        assert_close(run.wasted_work, ran);
        assert_close(run.energy(20.0).hosts[0].joules, 10.0 * start + 30.0 * ran);
        assert_close(run.energy(20.0).hosts[1].joules, 200.0);
    }

    #[test]
    fn waking_costs_its_joules_once_however_long_it_takes(wake_time in prop_oneof![Just(0.0), 0.1..9.0]) {
        let sleep = Sleep { after: 1.0, watts: 2.0, wake_time, wake_energy: 500.0 };
        let sleeper = host(1, 1.0, [10.0, 30.0, 30.0]).with_sleep(sleep).unwrap();
        let run = Case::new(vec![sleeper], vec![pinned(5.0, 0, 1.0), pinned(5.0, 0, 2.0)]).run(Rule::Pinned);
        assert_close(run.makespan, 8.0 + wake_time);
        assert_close(run.energy(0.0).total.joules, 10.0 + 4.0 * 2.0 + 500.0 + 3.0 * 30.0);
    }
}
