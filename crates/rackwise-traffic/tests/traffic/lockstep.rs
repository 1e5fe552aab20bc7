use std::collections::HashSet;

use proptest::prelude::*;
use rackwise_traffic::lockstep::Round;
use rackwise_traffic::{
    Channel, Flow, Hop, Job, Options, Path, Paths, Phase, Seat, Servers, Silent, Star, Step,
    Transfer, Workload, simulate,
};

use crate::{assert_close, seeded};

/// Each pair has a few ways, and is split evenly over those that are whole, or takes the first of them.
#[derive(Debug, Clone)]
struct Ways {
    /// Each link's bandwidth and latency.
    links: Vec<(f64, f64)>,
    ways: Vec<Vec<Vec<u32>>>,
    splits: bool,
    down: HashSet<u32>,
}

impl Paths for Ways {
    fn bandwidths(&self) -> Vec<f64> {
        self.links.iter().map(|link| link.0).collect()
    }

    fn is_host(&self, node: u32) -> bool {
        node < 4
    }

    fn find(&mut self, from: u32, to: u32, _: u64, path: &mut Path) -> bool {
        let is_whole =
            |way: &&Vec<u32>| way.iter().all(|channel| !self.down.contains(&(channel / 2)));
        let ways = self.ways[(4 * from + to) as usize].iter().filter(is_whole);
        let ways: Vec<_> = ways.take(if self.splits { 9 } else { 1 }).collect();
        let hop = |&channel| Hop { channel: Channel(channel), share: 1.0 / ways.len() as f64 };
        let latency =
            |way: &&Vec<u32>| way.iter().map(|channel| self.links[*channel as usize / 2].1).sum();
        path.hops = ways.iter().copied().flatten().map(hop).collect();
        (path.widest, path.latency) = (0, ways.iter().map(latency).fold(0.0, f64::max));
        !ways.is_empty()
    }

    fn set_link(&mut self, link: u32, up: bool) {
        if up {
            self.down.remove(&link)
        } else {
            self.down.insert(link)
        };
    }

    fn keeps_paths(&self) -> bool {
        true
    }
}

fn networks() -> impl Strategy<Value = Ways> {
    use prop::collection::vec;
    let link =
        (prop::sample::select(&[1.0, 1.0, 2.0, 3.0]), prop::sample::select(&[0.0, 0.0, 0.25, 4.0]));
    (vec(link, 8), vec(vec(vec(0..16u32, 1..3), 1..4), 16), any::<bool>())
        .prop_map(|(links, ways, splits)| Ways { links, ways, splits, down: HashSet::new() })
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    let sizes = prop_oneof![4 => Just([6.0, 6.0]), 1 => Just([6.0, 1.0]), 1 => Just([0.0, 0.0])];
    let step = (prop::collection::vec((0..4u32, 0..4u32), 1..8), sizes, 1..4usize).prop_map(
        |(pairs, sizes, repeats)| {
            let transfer = |((from, to), &bytes)| Transfer { from, to, bytes };
            Step {
                transfers: pairs.into_iter().zip(sizes.iter().cycle()).map(transfer).collect(),
                repeats,
            }
        },
    );
    prop::collection::vec(step, 1..4)
}

/// The twin: every repeat of every step through the simulator.
fn simulated(round: Round, network: &mut impl Paths) -> Option<f64> {
    let repeats = round.steps.iter().flat_map(|step| std::iter::repeat_n(step, step.repeats));
    let time = |step: &Step| {
        let mut workload = Workload::new();
        let flows = step.transfers.iter().map(|it| Flow::new(it.from, it.to, it.bytes));
        flows.chain(round.background.iter().copied()).for_each(|flow| _ = workload.flow(flow, 0.0));
        simulate(network, &workload, &Options::default(), &Silent).unwrap().makespan()
    };
    repeats.map(time).sum()
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn paces_and_outages_equal_plain_simulation(mut network in networks(), steps in steps(), noisy in any::<bool>(), cap in 0.1..3.0) {
        let noise = [Flow { cap, weight: 0.75, ..Flow::new(0, 3, f64::INFINITY) }, Flow::new(2, 1, f64::INFINITY)];
        let round = Round { steps: &steps, background: if noisy { &noise } else { &[] } };
        assert_close(round.pace(&mut network).unwrap().unwrap().seconds, simulated(round, &mut network).unwrap());

        let outages: Vec<Vec<u32>> = (0..8).map(|link| vec![link]).chain([vec![], vec![1, 2, 5]]).collect();
        for (links, found) in outages.iter().zip(round.seconds_without(&network, &outages, &Silent).unwrap()) {
            let mut damaged = Ways { down: links.iter().copied().collect(), ..network.clone() };
            let expected = simulated(round, &mut damaged);
            prop_assert_eq!(found.is_some(), expected.is_some());
            assert_close(found.unwrap_or(0.0), expected.unwrap_or(0.0));
        }
    }
}

fn seconds(phase: &str, ranks: usize, network: &mut impl Paths) -> f64 {
    let steps = phase.parse::<Phase>().unwrap().steps(ranks).unwrap();
    Round { steps: &steps, background: &[] }.pace(network).unwrap().unwrap().seconds
}

#[test]
fn a_ring_on_uneven_links_takes_as_long_as_one_that_is_not_in_step() {
    let mut star = Star::with_links(
        (0..9).map(|host| (100.0 - f64::from(host * 7 % 9), f64::from(host % 4) / 8.0)).collect(),
    );
    let (text, mut workload) = ("all-reduce,size=900", Workload::new());
    text.parse::<Job>().unwrap().add_to(&mut workload, &Vec::from_iter(0..9)).unwrap();
    let free = simulate(&mut star, &workload, &Options::default(), &Silent).unwrap();
    assert_close(seconds(text, 9, &mut star), free.makespan().unwrap());
}

#[test]
fn rings_on_rails_keep_to_them_and_use_every_adapter_once() {
    for (servers, rails) in [(2, 2), (4, 2), (2, 4), (3, 3), (5, 4), (6, 8)] {
        let ranks = servers * rails;
        let phase: Phase = format!("all-reduce,size=1,rails={rails}").parse().unwrap();
        let transfers = phase.steps(ranks as usize).unwrap().remove(0).transfers;
        for ring in transfers.chunks(ranks as usize) {
            assert_eq!(ring.iter().map(|it| it.from).collect::<HashSet<_>>().len(), ranks as usize);
        }
        let leaving: Vec<_> =
            transfers.iter().filter(|it| it.from / rails != it.to / rails).collect();
        assert!(leaving.iter().all(|it| it.from % rails == it.to % rails));
        assert_eq!(
            [leaving.len(), leaving.iter().map(|it| it.from).collect::<HashSet<_>>().len()],
            [ranks as usize; 2]
        );
    }
}

#[test]
fn traffic_inside_a_server_has_its_own_bandwidth() {
    let seats: Vec<Seat> = (0..8).map(|host| Seat { host, server: host / 4 }).collect();
    let mut network = Servers::new(Star::new(8, 1.0, 0.0), seats, 10.0);
    // A ring of n moves 2(n-1)/n of the buffer over its slowest link.
    assert_close(seconds("all-reduce,size=80,group=4", 8, &mut network), 2.0 * 60.0 / 10.0);
    assert_close(seconds("all-reduce,size=80", 8, &mut network), 2.0 * 70.0);
    assert_close(seconds("all-reduce,size=80,rails=4", 8, &mut network), 2.0 * 70.0 / 4.0);
    assert_close(seconds("all-reduce,size=80,spacing=4", 8, &mut network), 2.0 * 40.0);
    assert_close(seconds("pipeline,size=80,group=2,spacing=4", 8, &mut network), 80.0);
}

#[test]
fn a_round_as_background_offers_its_mean_rate() {
    let steps = "all-gather,size=40".parse::<Phase>().unwrap().steps(4).unwrap();
    let round = Round { steps: &steps, background: &[] };
    // Each rank sends 30 bytes in 3 s, and then computes for 9 s.
    let flows =
        round.as_background(&round.pace(&mut Star::new(4, 10.0, 0.0)).unwrap().unwrap(), 9.0);
    assert_eq!(
        flows.iter().map(|flow| (flow.cap, flow.weight)).collect::<Vec<_>>(),
        [(2.5, 0.25); 4]
    );
}

#[test]
fn groups_must_tile_the_ranks() {
    for fields in [
        "group=3",
        "group=0",
        "spacing=0",
        "group=4,spacing=4",
        "spacing=9",
        "rails=3",
        "rails=0",
        "rails=2,algorithm=tree",
    ] {
        assert!(
            format!("all-reduce,size=1,{fields}").parse::<Phase>().unwrap().steps(8).is_err(),
            "{fields}"
        );
    }
}
