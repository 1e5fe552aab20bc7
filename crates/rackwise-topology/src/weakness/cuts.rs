//! The hosts that each single failure would cut off, from one depth-first search.

use std::ops::Range;

use foldhash::HashMap;

use crate::{LinkId, Network, NodeId, Role};

/// A node or a link.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Part {
    /// A switch or a host.
    Node(NodeId),
    /// A link.
    Link(LinkId),
}

/// Each part whose loss cuts hosts off, and how many; the most first.
///
/// The relays fall into connected groups, and the group that most hosts hang on is the main one. A loss
/// cuts off as many hosts as the main group then has fewer, not counting a host that fails itself. This takes
/// time in proportion to the links; only a host on several switches counts once for each weak spot above it.
pub fn cut_offs(network: &Network) -> Vec<(Part, usize)> {
    let mut is_seen = vec![false; network.node_count()];
    let mut places = vec![0; network.node_count()];
    let mut groups = Vec::new();
    for root in network.nodes().filter(|&node| network.relays(node)) {
        if !is_seen[root.index()] {
            groups.push(Group::search(network, root, &mut is_seen, &mut places));
        }
    }
    groups.sort_by_key(|group| std::cmp::Reverse(group.hosts));
    let Some(main) = groups.first() else { return Vec::new() };
    let runner_up = groups.get(1).map_or(0, |group| group.hosts);
    let lost =
        |left: usize, failed: usize| (main.hosts - failed).saturating_sub(left.max(runner_up));

    let mut found = Vec::new();
    let mut branches = vec![Vec::new(); main.relays.len()];
    for (place, relay) in main.relays.iter().enumerate().skip(1) {
        if relay.low >= relay.parent {
            branches[relay.parent].push(place..relay.end);
        }
        if relay.low > relay.parent {
            found.extend(relay.uplink.map(|link| {
                (
                    Part::Link(link),
                    lost(main.largest_after(None, std::slice::from_ref(&(place..relay.end))), 0),
                )
            }));
        }
    }
    for (place, (relay, branches)) in main.relays.iter().zip(branches).enumerate() {
        found.push((
            Part::Node(relay.node),
            lost(main.largest_after(Some(place), &branches), usize::from(!network.is_switched())),
        ));
        let only_links = network
            .ports(relay.node)
            .iter()
            .filter(|port| main.attachments.get(&port.neighbor).is_some_and(|it| it.links == 1));
        found.extend(only_links.map(|port| (Part::Link(port.link), lost(main.hosts - 1, 0))));
    }
    found.retain(|it| it.1 > 0);
    found.sort_unstable_by_key(|&(part, hosts)| (std::cmp::Reverse(hosts), part));
    found
}

/// Connected relays in depth-first order, so that each branch of the search is a range of them.
struct Group {
    relays: Vec<Relay>,
    hosts: usize,
    /// The hosts that hang on only one of the first so many relays.
    lone_hosts_before: Vec<usize>,
    /// Each relay's place with each host that hangs on it and on another.
    shared: Vec<(usize, NodeId)>,
    attachments: HashMap<NodeId, Attachment>,
}

struct Relay {
    node: NodeId,
    parent: usize,
    uplink: Option<LinkId>,
    /// The earliest place that its branch has a link to, other than by the uplink.
    low: usize,
    end: usize,
}

#[derive(Default)]
struct Attachment {
    links: usize,
    places: Vec<usize>,
}

impl Group {
    fn search(network: &Network, root: NodeId, is_seen: &mut [bool], places: &mut [usize]) -> Self {
        let mut relays = vec![Relay { node: root, parent: 0, uplink: None, low: 0, end: 0 }];
        let mut path = vec![(0, network.ports(root).iter())];
        (is_seen[root.index()], places[root.index()]) = (true, 0);
        while let Some((place, ports)) = path.last_mut() {
            let (place, next) = (*place, relays.len());
            match ports.find(|port| {
                network.relays(port.neighbor) && Some(port.link) != relays[place].uplink
            }) {
                Some(port) if is_seen[port.neighbor.index()] => {
                    relays[place].low = relays[place].low.min(places[port.neighbor.index()])
                }
                Some(port) => {
                    (is_seen[port.neighbor.index()], places[port.neighbor.index()]) = (true, next);
                    relays.push(Relay {
                        node: port.neighbor,
                        parent: place,
                        uplink: Some(port.link),
                        low: next,
                        end: 0,
                    });
                    path.push((next, network.ports(port.neighbor).iter()));
                }
                None => {
                    let Relay { parent, low, .. } = relays[place];
                    (relays[place].end, relays[parent].low) = (next, relays[parent].low.min(low));
                    path.pop();
                }
            }
        }

        let mut attachments = HashMap::<NodeId, Attachment>::default();
        for (place, relay) in relays.iter().enumerate() {
            for host in network.neighbors(relay.node).filter(|&it| !network.relays(it)) {
                let it = attachments.entry(host).or_default();
                it.links += 1;
                it.places.extend((it.places.last() != Some(&place)).then_some(place));
            }
        }
        let mut lone_hosts_before: Vec<usize> = [0]
            .into_iter()
            .chain(relays.iter().map(|it| usize::from(network.role(it.node) == Role::Host)))
            .collect();
        let mut shared = Vec::new();
        for (&host, it) in &attachments {
            match it.places[..] {
                [only] => lone_hosts_before[only + 1] += 1,
                _ => shared.extend(it.places.iter().map(|&place| (place, host))),
            }
        }
        shared.sort_unstable();
        (1..lone_hosts_before.len())
            .for_each(|place| lone_hosts_before[place] += lone_hosts_before[place - 1]);
        let hosts = if network.is_switched() { attachments.len() } else { relays.len() };
        Self { relays, hosts, lone_hosts_before, shared, attachments }
    }

    /// The most hosts on any one piece, once a relay has failed, if any, and some branches have come off.
    fn largest_after(&self, failed: Option<usize>, branches: &[Range<usize>]) -> usize {
        let (mut rest, mut largest, mut gone) =
            (self.hosts, 0, HashMap::<NodeId, usize>::default());
        for (range, survives) in branches
            .iter()
            .map(|it| (it.clone(), true))
            .chain(failed.map(|place| (place..place + 1, false)))
        {
            let lone = self.lone_hosts_before[range.end] - self.lone_hosts_before[range.start];
            let [from, to] = [range.start, range.end]
                .map(|place| self.shared.partition_point(|it| it.0 < place));
            let mut shared: Vec<NodeId> = self.shared[from..to].iter().map(|it| it.1).collect();
            shared.iter().for_each(|&host| *gone.entry(host).or_default() += 1);
            shared.sort_unstable();
            shared.dedup();
            (rest, largest) =
                (rest - lone, largest.max(if survives { lone + shared.len() } else { 0 }));
        }
        largest.max(
            rest - gone
                .iter()
                .filter(|(host, count)| self.attachments[*host].places.len() == **count)
                .count(),
        )
    }
}
