use proptest::prelude::*;
use rackwise_traffic::{
    Bottleneck, Change, Channel, Error, Explicit, Flow, LinkState, Options, Run, Silent, Star,
    Status, TaskId, Work, Workload, simulate,
};

use crate::{assert_close, seeded};

#[derive(Debug, Clone)]
struct Plain {
    links: Vec<usize>,
    size: f64,
    start: f64,
    weight: f64,
    cap: f64,
}

#[derive(Debug, Clone)]
struct Case {
    capacities: Vec<f64>,
    flows: Vec<Plain>,
    /// Time, link and new capacity.
    changes: Vec<(f64, usize, f64)>,
}

fn run(case: &Case) -> Run {
    let (mut network, mut workload) = (Explicit::default(), Workload::new());
    let channels: Vec<_> =
        case.capacities.iter().map(|&capacity| network.link(capacity, 0.0)).collect();
    for (index, flow) in (0..).zip(&case.flows) {
        network.route(2 * index, 2 * index + 1, flow.links.iter().map(|&link| channels[link]));
        workload.flow(
            Flow {
                weight: flow.weight,
                cap: flow.cap,
                ..Flow::new(2 * index, 2 * index + 1, flow.size)
            },
            flow.start,
        );
    }
    let changes = case.changes.iter().map(|&(time, link, rate)| Change {
        time,
        link: link as u32,
        state: LinkState::Bandwidth(rate),
    });
    simulate(
        &mut network,
        &workload,
        &Options { changes: changes.collect(), paths: true, timeline: true },
        &Silent,
    )
    .unwrap()
}

/// Raises all rates together, and freezes each flow when a link of its fills or it meets its cap.
fn progressive_filling(capacities: &[f64], flows: &[&Plain]) -> Vec<f64> {
    let mut rates: Vec<Option<f64>> = vec![None; flows.len()];
    while rates.contains(&None) {
        let level_of = |link: usize| {
            let users =
                || flows.iter().zip(&rates).filter(move |(flow, _)| flow.links.contains(&link));
            let free: f64 =
                users().filter(|(_, rate)| rate.is_none()).map(|(flow, _)| flow.weight).sum();
            (capacities[link] - users().filter_map(|(_, rate)| *rate).sum::<f64>()) / free
        };
        let limit = |flow: &Plain| {
            flow.links.iter().map(|&link| level_of(link)).fold(flow.cap / flow.weight, f64::min)
        };
        let open = (0..flows.len()).filter(|&flow| rates[flow].is_none());
        let (flow, level) =
            open.map(|flow| (flow, limit(flows[flow]))).min_by(|a, b| a.1.total_cmp(&b.1)).unwrap();
        rates[flow] = Some(level * flows[flow].weight);
    }
    rates.into_iter().flatten().collect()
}

/// Finish times, solving everything afresh at every event.
fn plain_simulation(case: &Case) -> Vec<f64> {
    let (mut now, mut left): (f64, Vec<f64>) =
        (0.0, case.flows.iter().map(|flow| flow.size).collect());
    let mut finish = vec![f64::NAN; left.len()];
    while finish.iter().any(|time| time.is_nan()) {
        let (mut capacities, mut changes) = (case.capacities.clone(), case.changes.clone());
        changes.sort_by(|a, b| a.0.total_cmp(&b.0));
        changes
            .iter()
            .filter(|change| change.0 <= now)
            .for_each(|&(_, link, rate)| capacities[link] = rate);
        let live: Vec<usize> = (0..left.len())
            .filter(|&flow| finish[flow].is_nan() && case.flows[flow].start <= now)
            .collect();
        let rates = progressive_filling(
            &capacities,
            &live.iter().map(|&flow| &case.flows[flow]).collect::<Vec<_>>(),
        );
        let ends: Vec<f64> =
            live.iter().zip(&rates).map(|(&flow, rate)| now + left[flow].max(0.0) / rate).collect();
        let coming =
            case.flows.iter().map(|flow| flow.start).chain(changes.iter().map(|change| change.0));
        let next = coming
            .filter(|&time| time > now)
            .chain(ends.iter().copied())
            .fold(f64::INFINITY, f64::min);
        for ((&flow, rate), end) in live.iter().zip(rates).zip(ends) {
            left[flow] -= rate * (next - now);
            finish[flow] = if end <= next { next } else { f64::NAN };
        }
        now = next;
    }
    finish
}

fn case(
    number: impl Strategy<Value = f64> + Clone,
    capacity: impl Strategy<Value = f64> + Clone,
) -> impl Strategy<Value = Case> {
    let links = prop::collection::btree_set(0..8usize, 1..5).prop_map(Vec::from_iter);
    let weight = prop_oneof![Just(1.0), number.clone()];
    let cap = prop_oneof![4 => Just(f64::INFINITY), 1 => capacity.clone()];
    let flow = (links, number.clone(), prop_oneof![Just(0.0), number.clone()], weight, cap)
        .prop_map(|(links, size, start, weight, cap)| Plain { links, size, start, weight, cap });
    let changes = prop::collection::vec((number, 0..8usize, capacity.clone()), 0..4);
    (prop::collection::vec(capacity, 8), prop::collection::vec(flow, 1..30), changes)
        .prop_map(|(capacities, flows, changes)| Case { capacities, flows, changes })
}

/// A crowd whose every event moves most rates, and then a flow of a far greater or lesser weight.
fn crowd() -> impl Strategy<Value = Case> {
    let busy = case(0.1..10.0, 2.0..3.0).prop_filter("a crowd", |case| case.flows.len() > 20);
    (busy, -12.0..12.0, 10.0..40.0).prop_map(|(mut case, power, start)| {
        (case.flows[0].weight, case.flows[0].start) = (10f64.powf(power), start);
        case
    })
}

/// Ordinary numbers; small whole ones, which give many ties; capacities from 1e-3 to 1e9; and crowds.
fn any_case() -> impl Strategy<Value = Case> {
    let whole = || (1..4).prop_map(f64::from);
    prop_oneof![
        case(0.1..10.0, 0.5..5.0),
        case(whole(), whole()),
        case(0.1..10.0, (-3.0..9.0).prop_map(|power| 10f64.powf(power))),
        crowd()
    ]
}

proptest! {
    #![proptest_config(seeded(4000))]

    #[test]
    fn finish_times_are_those_of_progressive_filling(case in any_case()) {
        for (task, expected) in run(&case).tasks.iter().zip(plain_simulation(&case)) {
            assert_close(task.finish.unwrap(), expected);
        }
    }

    #[test]
    fn bytes_are_conserved_within_capacity_and_each_flow_has_a_bottleneck(case in any_case()) {
        let run = run(&Case { changes: Vec::new(), ..case.clone() });
        for (link, &capacity) in case.capacities.iter().enumerate() {
            let channel = Channel::forward(link as u32);
            let sent: f64 = case.flows.iter().filter(|flow| flow.links.contains(&link)).map(|flow| flow.size).sum();
            let rates = || run.timeline.as_ref().unwrap().rates(channel);
            assert_close(run.carried[channel.index()], sent);
            assert_close(rates().map(|(from, to, rate)| rate * (to - from)).sum(), sent);
            prop_assert!(rates().all(|(from, to, rate)| rate * (to - from) <= capacity * (to - from + 1e-9 * to)));
        }
        for (index, (task, flow)) in (0..).zip(run.tasks.iter().zip(&case.flows)) {
            prop_assert!(task.finish.unwrap() >= (flow.start + task.alone) * (1.0 - 1e-12));
            match task.bottleneck.unwrap() {
                Bottleneck::Channel(channel) => prop_assert!(run.path(TaskId(index)).contains(&channel)),
                other => prop_assert!(other == Bottleneck::Cap && flow.cap.is_finite()),
            }
        }
    }

    #[test]
    fn the_order_of_flows_does_not_matter(case in any_case()) {
        let backwards = run(&Case { flows: case.flows.iter().rev().cloned().collect(), ..case.clone() });
        for (a, b) in run(&case).tasks.iter().zip(backwards.tasks.iter().rev()) {
            assert_close(a.finish.unwrap(), b.finish.unwrap());
        }
    }
}

#[test]
fn a_case_worked_by_hand() {
    // Until 2, B gives its two flows 2 each and A the third 8. Then the first gets 4 and the third
    // 6, and from 3 the three on A get 10/3 each.
    let flow = |links: &[usize], size, start| Plain {
        links: links.to_vec(),
        size,
        start,
        weight: 1.0,
        cap: f64::INFINITY,
    };
    let flows = vec![
        flow(&[0, 1], 20.0, 0.0),
        flow(&[1], 4.0, 0.0),
        flow(&[0], 30.0, 0.0),
        flow(&[0], 5.0, 3.0),
    ];
    let run = run(&Case { capacities: vec![10.0, 4.0], flows, changes: Vec::new() });
    run.tasks
        .iter()
        .zip([6.25, 2.0, 5.0, 4.5])
        .for_each(|(task, finish)| assert_close(task.finish.unwrap(), finish));
    assert_eq!(run.tasks[0].bottleneck, Some(Bottleneck::Channel(Channel::forward(1))));
    assert_close(run.tasks[0].slowdown().unwrap(), 1.25);
}

#[test]
fn a_flow_waits_for_its_link_or_is_reported() {
    let mut workload = Workload::new();
    let (cut, follower) =
        (workload.flow(Flow::new(0, 1, 30.0), 0.0), workload.flow(Flow::new(2, 1, 10.0), 0.0));
    workload.after(cut, follower);
    workload.flow(Flow::new(2, 3, f64::INFINITY), 0.0);
    let (mut star, change) =
        (Star::new(4, 10.0, 0.25), |time, state| Change { time, link: 0, state });
    let mut with = |changes| {
        simulate(&mut star, &workload, &Options { changes, ..Options::default() }, &Silent).unwrap()
    };

    let lost = with(vec![change(1.0, LinkState::Down)]);
    assert_eq!(
        lost.tasks.iter().map(|task| task.status).collect::<Vec<_>>(),
        [Status::NoPath, Status::Blocked, Status::Endless]
    );
    assert_eq!((lost.makespan(), lost.carried[0]), (None, 10.0));
    // It sends for 1 s and, from 5, for 2 s more. The follower shares its link with the background.
    let back = with(vec![change(5.0, LinkState::Up), change(1.0, LinkState::Down)]);
    assert_eq!((back.of(cut).finish, back.makespan()), (Some(7.5), Some(10.0)));
}

#[test]
fn computations_share_their_host() {
    let mut workload = Workload::new();
    workload.add(Work::Compute { host: 0, seconds: f64::INFINITY, weight: 3.0 }, 0.0);
    let tasks =
        [0, 1].map(|host| workload.add(Work::Compute { host, seconds: 2.0, weight: 1.0 }, 1.0));
    let run =
        simulate(&mut Star::new(2, 1.0, 0.0), &workload, &Options::default(), &Silent).unwrap();
    assert_eq!(tasks.map(|task| run.of(task).finish), [Some(9.0), Some(3.0)]);
}

#[test]
fn a_bad_task_is_named() {
    for flow in [
        Flow::new(0, 2, 1.0),
        Flow::new(0, 1, -1.0),
        Flow::new(0, 1, f64::NAN),
        Flow { weight: 0.0, ..Flow::new(0, 1, 1.0) },
    ] {
        let mut workload = Workload::new();
        workload.flow(Flow::new(0, 1, 0.0), 0.0);
        workload.flow(flow, 0.0);
        let refusal =
            simulate(&mut Star::new(2, 1.0, 0.0), &workload, &Options::default(), &Silent);
        assert!(matches!(refusal, Err(Error::Task { task: TaskId(1), .. })), "{flow:?}");
    }
}
