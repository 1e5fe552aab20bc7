//! What holds for every policy, and small cases worked out by hand.

use proptest::prelude::*;
use rackwise_allocation::local::Discipline;
use rackwise_allocation::orphans::{Crash, Method};
use rackwise_allocation::policy::*;
use rackwise_allocation::{
    Cluster, Costs, Elect, Elected, Job, Machine, Needs, Options, Run, Seed, Silent, simulate,
};

use crate::{assert_close, seeded};

struct CostlyElection;

impl Elect for CostlyElection {
    fn elect(&mut self, candidates: usize) -> Elected {
        Elected { winner: candidates - 1, messages: 100, rounds: 2 }
    }
}

fn failures(count: usize, succession: Succession) -> Option<Failures<'static>> {
    Some(Failures {
        count,
        interval: 0.5,
        detection: 1.0,
        succession,
        election: Box::new(CostlyElection),
    })
}

fn run(cluster: &Cluster, jobs: &[Job], policy: &mut dyn Policy, options: &Options) -> Run {
    let options = Options { keep_jobs: true, chart_from: Some(0.0), ..options.clone() };
    simulate(cluster, jobs.iter().copied(), policy, &options, &Silent).unwrap()
}

fn finishes(run: &Run) -> Vec<f64> {
    run.times.iter().map(|times| (times.finish * 1e9).round() / 1e9).collect()
}

fn policies(cluster: &Cluster, talks: bool) -> Vec<Box<dyn Policy>> {
    let probing = |threshold, migration| Probing { threshold, probes: 2, migration };
    let mut all: Vec<Box<dyn Policy>> = vec![
        Box::new(AtHome::default()),
        Box::new(ShortestOf::new(1)),
        Box::new(ShortestOf::new(3)),
        Box::new(Earliest::new(None)),
        Box::new(Bidding::new(2, Some(Budget { initial: 2.0, income: 0.1 }))),
        Box::new(Sender::new(probing(Threshold::Global, None))),
        Box::new(Sender::new(probing(Threshold::Local(1), Some(0.3)))),
        Box::new(Receiver::new(probing(Threshold::Local(2), Some(0.3)))),
    ];
    if cluster.cores() == 1 {
        all.push(Box::new(Pooled::new(cluster, |pool| Batch::easy(cluster, pool))));
        all.push(Box::new(Pooled::new(cluster, |pool| Coscheduling::new(cluster, pool, 3, 0.4))));
        for succession in [Succession::Peer, Succession::Superior, Succession::Promotion] {
            all.push(Box::new(Pooled::new(cluster, |pool| {
                Hierarchy::new(cluster, pool, 2, failures(9, succession))
            })));
        }
        if !talks {
            all.push(Box::new(Pooled::new(cluster, |pool| {
                UpDown::new(cluster, pool, Charge::Second)
            })));
        }
    }
    all
}

fn any_discipline() -> impl Strategy<Value = Discipline> {
    let quantum = 0.3;
    prop::sample::select(vec![
        Discipline::InOrder,
        Discipline::RoundRobin { quantum },
        Discipline::Priority { quantum },
        Discipline::ShortestFirst,
        Discipline::Guaranteed { quantum },
        Discipline::Sharing,
        Discipline::Goodness { quantum, affinity: true },
    ])
}

proptest! {
    #![proptest_config(seeded(200))]

    /// Three hosts of speed 2 have a feature, and come last.
    #[test]
    fn all_work_is_done_once_on_hosts_that_can_and_no_core_is_overbooked(
        plain in 3..12usize, cores in 1..3usize, discipline in any_discipline(), grain in prop::option::of(0.2..1.0), delay in prop_oneof![Just(0.0), 0.0..0.3],
        rows in prop::collection::vec((0.0..0.8, 0.0..2.0, 1..=3u32, 0..6u32, 0..3u8, 0..2u32), 1..25),
    ) {
        let special = Needs { features: 1, ..Needs::ANY_MEMORY };
        let machines = [Machine { count: 3, speed: 2.0, offers: special }, Machine { count: plain, speed: 2.0, offers: Needs::ANY_MEMORY }];
        let cluster = Cluster::new(&machines).unwrap().with_cores(cores).unwrap();
        let mut now = 0.0;
        let jobs: Vec<Job> = rows.iter().map(|&(gap, work, width, home, priority, features)| {
            now += gap;
            Job { width, home, priority, needs: Needs { memory: 0.0, features }, ..Job::new(now, work) }
        }).collect();
        let options = Options { discipline, grain, costs: Costs { delay, decision: delay / 9.0, staleness: delay, ..Costs::default() }, ..Options::default() };
        let work: f64 = jobs.iter().map(|job| job.work * f64::from(job.width)).sum();

        for mut policy in policies(&cluster, grain.is_some()) {
            let run = run(&cluster, &jobs, &mut *policy, &options);
            for (job, times) in jobs.iter().zip(&run.times) {
                prop_assert!(times.start >= job.arrival && times.finish >= times.start + job.work / 2.0 - 1e-9);
            }
            let done = run.utilisation.unwrap() * (run.makespan - jobs[0].arrival) * cluster.capacity();
            let spins = grain.is_some() && discipline.quantum().is_some() && !policy.taxonomy().gangs;
            if spins { prop_assert!(done >= work - 1e-9) } else { assert_close(done, work) }
            for span in &run.spans {
                let during = run.spans.iter().filter(|other| other.core == span.core && other.start <= span.start && span.start < other.end);
                let shares = matches!(discipline, Discipline::Sharing);
                let room = if span.core.is_none() { cluster.size() } else if shares { cores } else { 1 };
                prop_assert!(during.map(|it| it.width as usize).sum::<usize>() <= room);
                prop_assert!(shares || jobs[span.job].needs.features == 0 || span.core.is_none_or(|core| core as usize >= plain * cores));
            }
        }
    }

    #[test]
    fn the_optimum_is_the_best_of_all_assignments(rows in prop::collection::vec((0.0..1.0, 0.1..3.0, 0..3u32, 0.0..2.0f32), 1..6)) {
        let cluster = Cluster::new(&[1.0, 2.0, 2.5].map(|speed| Machine { count: 1, speed, offers: Needs::ANY_MEMORY })).unwrap();
        let mut jobs: Vec<Job> = rows.iter().map(|&(arrival, work, home, size)| Job { home, size, ..Job::new(arrival, work) }).collect();
        jobs.sort_by(|a, b| a.arrival.total_cmp(&b.arrival));
        let options = Options { costs: Costs { bandwidth: Some(1.0), ..Costs::default() }, ..Options::default() };
        let response = |policy: &mut dyn Policy| run(&cluster, &jobs, policy, &options).response.unwrap().mean.value;
        let best = (0..3u32.pow(jobs.len() as u32)).map(|digits| response(&mut Digits(digits))).fold(f64::MAX, f64::min);
        assert_close(response(&mut Optimal::new(&cluster, &jobs, &options.costs).unwrap()), best);
    }
}

/// Places each job by the next digit of a number in base 3.
struct Digits(u32);

impl Policy for Digits {
    fn taxonomy(&self) -> Taxonomy {
        Taxonomy::default()
    }

    fn arrived(&mut self, site: &mut dyn Site, job: JobId) {
        site.place(job, self.0 % 3);
        self.0 /= 3;
    }
}

#[test]
fn three_jobs_on_one_host() {
    let jobs = [(3.0, 0), (2.0, 0), (1.0, 1)]
        .map(|(work, priority)| Job { priority, ..Job::new(0.0, work) });
    for (discipline, expected) in [
        (Discipline::InOrder, [3.0, 5.0, 6.0]),
        (Discipline::RoundRobin { quantum: 1.0 }, [6.0, 5.0, 3.0]),
        (Discipline::Priority { quantum: 1.0 }, [6.0, 5.0, 2.0]),
        (Discipline::ShortestFirst, [3.0, 6.0, 4.0]),
        (Discipline::Sharing, [6.0, 5.0, 3.0]),
        // When a new epoch begins at 3, the second still has its memory on the core.
        (Discipline::Goodness { quantum: 1.0, affinity: true }, [6.0, 4.0, 2.0]),
    ] {
        let options = Options { discipline, ..Options::default() };
        assert_eq!(
            finishes(&run(&Cluster::uniform(1).unwrap(), &jobs, &mut AtHome::default(), &options)),
            expected,
            "{discipline:?}"
        );
    }
}

#[test]
fn affinity_keeps_processes_on_their_cores() {
    let cluster = Cluster::uniform(1).unwrap().with_cores(2).unwrap();
    let jobs: Vec<_> = (0..7).map(|step| Job::new(0.013 * f64::from(step), 10.0)).collect();
    let [with, without] = [true, false].map(|affinity| {
        let options = Options {
            discipline: Discipline::Goodness { quantum: 0.1, affinity },
            costs: Costs { refill: 0.02, ..Costs::default() },
            ..Options::default()
        };
        run(&cluster, &jobs, &mut AtHome::default(), &options)
    });
    assert!(
        with.core_changes < without.core_changes / 2 && with.makespan < without.makespan,
        "{} {}",
        with.core_changes,
        without.core_changes
    );
}

#[test]
fn a_probe_and_a_transfer_take_their_time_and_a_started_process_moves_only_by_migration() {
    let (cluster, costs) = (
        Cluster::uniform(2).unwrap(),
        Costs { delay: 0.1, bandwidth: Some(10.0), decision: 0.05, ..Costs::default() },
    );
    let probing = Probing { threshold: Threshold::Local(1), probes: 1, migration: None };
    let jobs = [Job { size: 5.0, ..Job::new(0.0, 4.0) }; 2];
    let sent =
        run(&cluster, &jobs, &mut Sender::new(probing), &Options { costs, ..Options::default() });
    assert_eq!((finishes(&sent), sent.messages, sent.transfers), (vec![4.0, 4.85], 3, 1));

    let jobs = [Job::new(0.0, 4.0), Job::new(0.0, 5.0), Job { home: 1, ..Job::new(0.0, 2.0) }];
    for (migration, expected) in [(None, [8.0, 9.0, 2.0]), (Some(1.0), [5.0, 6.0, 2.0])] {
        let options = Options { discipline: Discipline::Sharing, ..Options::default() };
        let taken =
            run(&cluster, &jobs, &mut Receiver::new(Probing { migration, ..probing }), &options);
        assert_eq!(
            (finishes(&taken), taken.migrations),
            (expected.to_vec(), u64::from(migration.is_some()))
        );
    }
}

#[test]
fn up_down_serves_the_owner_that_has_borrowed_least_and_a_budget_keeps_jobs_at_home() {
    let cluster = Cluster::uniform(2).unwrap();
    let mut jobs = vec![Job::new(0.0, 1.0); 6];
    jobs.push(Job { home: 1, ..Job::new(0.5, 1.0) });
    assert_eq!(
        run(&cluster, &jobs, &mut UpDown::new(&cluster, 0, Charge::Job), &Options::default()).times
            [6]
        .start,
        1.0
    );
    let transfers = |budget| {
        run(&cluster, &jobs[..6], &mut Bidding::new(2, budget), &Options::default()).transfers
    };
    assert_eq!([transfers(None), transfers(Some(Budget { initial: 1.5, income: 0.0 }))], [3, 1]);
}

#[test]
fn gangs_take_turns_in_the_slots() {
    let cluster = Cluster::uniform(3).unwrap();
    let jobs =
        [(2, 2.5), (3, 1.5), (1, 2.0)].map(|(width, work)| Job { width, ..Job::new(0.0, work) });
    assert_eq!(
        finishes(&run(
            &cluster,
            &jobs,
            &mut Coscheduling::new(&cluster, 0, 2, 1.0),
            &Options::default()
        )),
        [4.0, 3.5, 3.0]
    );
}

#[test]
fn a_request_climbs_and_splits_and_waits_for_an_election() {
    let cluster = Cluster::uniform(8).unwrap();
    let options = Options { costs: Costs { delay: 1.0, ..Costs::default() }, ..Options::default() };
    // Up and down again, then the transfer. Eight hosts also take a round trip within the committee.
    for (width, start) in [(2, 3.0), (3, 5.0), (8, 8.0)] {
        let run = run(
            &cluster,
            &[Job { width, ..Job::new(0.0, 1.0) }],
            &mut Hierarchy::new(&cluster, 0, 2, None),
            &options,
        );
        assert_eq!(run.times[0].start, start);
    }
    // The only supervisor fails at 0.5, which is noticed a second later.
    let pair = Cluster::uniform(2).unwrap();
    let mut hierarchy = Hierarchy::new(&pair, 0, 2, failures(1, Succession::Peer));
    assert_eq!(
        finishes(&run(
            &pair,
            &[Job::new(0.0, 9.0), Job::new(0.7, 1.0)],
            &mut hierarchy,
            &Options::default()
        )),
        [9.0, 2.5]
    );
    assert_eq!(hierarchy.election_messages(), 100);
}

#[test]
fn every_method_stops_every_orphan() {
    let crash = Crash {
        processes: 500,
        hosts: 50,
        crashed_hosts: 5,
        lifetime: 100.0,
        reboot: 30.0,
        delay: 0.5,
        sending: 0.01,
    };
    let [central, distributed, allowance] =
        [Method::CentralTree, Method::DistributedTree, Method::Allowance(10.0)]
            .map(|it| crash.clean_up(it, Seed(1)).unwrap());
    assert!((400..500).contains(&central.orphans) && central.orphans == allowance.orphans);
    assert!((central.time - (30.5 + 0.01 * central.messages as f64)).abs() < 0.05);
    assert!(distributed.time > 31.0 && distributed.time < 45.0 && distributed.upkeep_messages == 0);
    assert!(allowance.time <= 10.0 && allowance.upkeep_messages == 20 * distributed.messages);
}
