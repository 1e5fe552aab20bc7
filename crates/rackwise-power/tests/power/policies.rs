//! The paper's policies follow their rules.

use proptest::prelude::*;
use rackwise_power::estimate::{execution_time, finishes_by, laxity};
use rackwise_power::policy::{Manner, Order, Policy, Rule};
use rackwise_power::{Peer, Silent, Task, simulate};

use crate::cases::{Case, any_case, finishes, host};
use crate::{assert_close, seeded};

/// The joules until a copy of the peer has finished everything, and when the new process ends.
fn drain(peer: &Peer, mut now: f64, work: f64) -> (f64, f64) {
    let (mut peer, before, mut end) = (peer.clone(), peer.watts(), f64::NAN);
    let was_asleep = peer.count() == 0 && peer.next_change() == f64::INFINITY;
    let at_once = peer
        .host()
        .sleep()
        .filter(|sleep| was_asleep && sleep.wake_time == 0.0 && before == sleep.watts);
    let mut joules = at_once.map_or(0.0, |sleep| sleep.wake_energy);
    peer.start(now, u32::MAX, work);
    while peer.count() > 0 {
        joules += peer.watts() * (peer.next_change() - now);
        now = peer.next_change();
        if peer.change(now) == Some(u32::MAX) {
            end = now;
        }
    }
    (joules, end)
}

/// RPCLB, with each choice held against a look at every peer.
struct Audited<'a>(Box<dyn Policy + 'a>, &'a Case);

impl Policy for Audited<'_> {
    fn manner(&self) -> Manner {
        self.0.manner()
    }

    fn peer_changed(&mut self, now: f64, host: u32, peer: &Peer) {
        self.0.peer_changed(now, host, peer);
    }

    fn dispatch(
        &mut self,
        now: f64,
        id: u32,
        task: &Task,
        peers: &[Peer],
        orders: &mut Vec<Order>,
    ) {
        let (replicas, limit) = (self.1.replicas, task.due() - 3.0 * self.1.options.delay);
        let mut offers = Vec::new();
        for peer in peers.iter().filter(|peer| !peer.has_crashed()) {
            let (joules, end) = drain(peer, now, task.work);
            assert_close(laxity(peer, now, task.work), joules);
            assert_close(now + execution_time(peer, now, task.work), end);
            assert_eq!(finishes_by(peer, now, task.work, limit), end <= limit);
            offers.push((joules, end <= limit));
        }
        if offers.iter().filter(|offer| offer.1).count() >= replicas {
            offers.retain(|offer| offer.1);
        }
        offers.sort_by(|a, b| a.0.total_cmp(&b.0));
        offers.truncate(replicas);

        self.0.dispatch(now, id, task, peers, orders);
        assert_eq!(orders.len(), offers.len());
        for (order, offer) in orders.iter().zip(offers) {
            let &Order::Start { host, .. } = order else { panic!("{order:?}") };
            assert_close(drain(&peers[host as usize], now, task.work).0, offer.0);
        }
    }
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn the_search_finds_the_peers_that_asking_each_one_does(case in any_case()) {
        for rule in [Rule::Rpclb, Rule::Irpclb] {
            let mut audited = Audited(rule.policy(case.setup()), &case);
            simulate(&case.hosts, &case.tasks, &mut audited, &case.options, &Silent).unwrap();
        }
    }
}

#[test]
fn one_task_on_two_of_three_hosts() {
    let hosts = vec![
        host(1, 2.0, [10.0, 20.0, 20.0]),
        host(1, 1.0, [10.0, 20.0, 20.0]),
        host(1, 1.0, [10.0, 90.0, 90.0]),
    ];
    let mut case = Case { replicas: 2, ..Case::new(hosts, vec![Task::new(0.0, 8.0)]) };
    case.options.delay = 0.5;
    // The fast host takes 4 s. Probes add a round trip and 6 messages; the other replica hears of the end
    // 0.5 s late, and under EIRPCLB it starts 2 s late.
    for (rule, finish, wasted, messages) in [
        (Rule::RoundRobin, 5.0, 8.0, 4),
        (Rule::Rpclb, 6.0, 8.0, 10),
        (Rule::Irpclb, 6.0, 4.5, 10),
        (Rule::Eirpclb, 6.0, 2.5, 10),
        (Rule::Rdtb, 5.0, 8.0, 4),
        (Rule::Hedged, 5.0, 0.0, 2),
    ] {
        let run = case.run(rule);
        assert_eq!(
            (finishes(&run)[0], run.wasted_work, run.messages),
            (Some(finish), wasted, messages),
            "{rule:?}"
        );
    }
}

#[test]
fn only_the_literal_rdtb_shuns_a_peer_for_ever() {
    let small = (0..2000).map(|step| Task::new(1001.0 + f64::from(step), 0.1));
    let hosts = [20.0, 20.0, 200.0].map(|busy| host(1, 1.0, [10.0, busy, busy]));
    let case =
        Case::new(hosts.to_vec(), [Task::new(0.0, 1000.0)].into_iter().chain(small).collect());
    let used_late = |rule| {
        let run = case.run(rule);
        [0, 1, 2]
            .map(|host| run.finishes[1000..].iter().filter(|it| it.unwrap().host == host).count())
    };
    assert_eq!(used_late(Rule::RdtbLiteral), [0, 1001, 0]);
    assert!(
        matches!(used_late(Rule::Rdtb), [450..550, 450..550, 1..20]),
        "{:?}",
        used_late(Rule::Rdtb)
    );
}
