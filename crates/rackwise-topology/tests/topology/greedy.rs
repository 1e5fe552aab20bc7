use proptest::prelude::*;
use rackwise_topology::routing::{
    Greedy, GreedyNoReturn, Loads, LookAhead, Message, Routing, Rule, Tally, Traffic, route,
};
use rackwise_topology::{Element, Error, Network, NodeId, Silent};

use crate::networks::{WITH_LINKS, assert_close, damaged, generated, lattice, seeded};

/// The rules once more, straight from their description and sharing no code with the crate's.
struct Literal<'a> {
    network: &'a Network,
    rule: Rule,
    cells: Vec<u32>,
}

impl<'a> Literal<'a> {
    fn new(network: &'a Network, rule: Rule) -> Self {
        let cells = network.nodes().map(|node| network.name(node).parse().unwrap()).collect();
        Self { network, rule, cells }
    }

    fn rating(&self, node: NodeId, target: NodeId, hidden: &[NodeId]) -> (u32, u32) {
        let lattice = self.network.lattice().unwrap();
        let d =
            |node: NodeId| lattice.distance(self.cells[node.index()], self.cells[target.index()]);
        let seen = self.network.neighbors(node).filter(|next| !hidden.contains(next));
        match self.rule {
            Rule::Greedy(LookAhead::One) | Rule::GreedyNoReturn(LookAhead::One, _) => {
                (d(node), d(node))
            }
            _ => (seen.chain([node]).map(d).min().unwrap(), d(node)),
        }
    }
}

impl Routing for Literal<'_> {
    type Memory = Vec<NodeId>;

    fn network(&self) -> &Network {
        self.network
    }

    fn next_hop(&self, message: &Message, marked: &mut Vec<NodeId>) -> Option<NodeId> {
        let &Message { here, target, previous, .. } = message;
        let best = |barred: &[NodeId], hidden: &[NodeId]| {
            let allowed = self.network.neighbors(here).filter(|next| !barred.contains(next));
            allowed.min_by_key(|&next| self.rating(next, target, hidden))
        };
        if let Rule::GreedyNoReturn(..) = self.rule {
            return best(previous.as_slice(), &[here]);
        }
        let better =
            |next: &NodeId| self.rating(*next, target, &[]) < self.rating(here, target, &[]);
        best(&[], &[]).filter(|next| marked.is_empty() && better(next)).or_else(|| {
            marked.push(here);
            best(marked, marked)
        })
    }

    fn hop_limit(&self) -> u32 {
        match self.rule {
            Rule::GreedyNoReturn(_, Some(limit)) => limit,
            Rule::GreedyNoReturn(_, None) => 2 * self.network.lattice().unwrap().diameter(),
            _ => u32::MAX,
        }
    }
}

/// A built-in rule with nothing but its next hop, as sampled pairs use it.
struct Walked<R>(R);

impl<R: Routing> Routing for Walked<R> {
    type Memory = R::Memory;

    fn network(&self) -> &Network {
        self.0.network()
    }

    fn next_hop(&self, message: &Message, memory: &mut R::Memory) -> Option<NodeId> {
        self.0.next_hop(message, memory)
    }

    fn hop_limit(&self) -> u32 {
        self.0.hop_limit()
    }
}

fn walked(network: &Network, rule: Rule) -> Result<Loads, Error> {
    match rule {
        Rule::GreedyNoReturn(levels, limit) => {
            route(&Walked(GreedyNoReturn::new(network, levels, limit)?), WITH_LINKS, &Silent)
        }
        Rule::Greedy(levels) => route(&Walked(Greedy::new(network, levels)?), WITH_LINKS, &Silent),
        Rule::Shortest => unreachable!(),
    }
}

fn check_against_twin(network: &Network, rule: Rule) {
    let expected = route(&Literal::new(network, rule), WITH_LINKS, &Silent).unwrap();
    let figures =
        |loads: &Loads| (loads.mean_hops(), loads.mean_hops_with_lost(), loads.lost_share());
    for found in [rule.route(network, WITH_LINKS, &Silent).unwrap(), walked(network, rule).unwrap()]
    {
        assert_eq!((found.nodes(), found.links()), (expected.nodes(), expected.links()));
        assert_eq!(figures(&found), figures(&expected));
    }
}

fn any_rule() -> impl Strategy<Value = Rule> {
    let levels = || prop_oneof![Just(LookAhead::One), Just(LookAhead::Two)];
    prop_oneof![
        levels().prop_map(Rule::Greedy),
        (levels(), prop::option::of(0..24u32))
            .prop_map(|(l, limit)| Rule::GreedyNoReturn(l, limit)),
    ]
}

#[test]
fn the_slides_networks_have_their_reference_loads() {
    let greedy = Rule::Greedy(LookAhead::Two);
    let ibt = generated("ibt:128x128,bypass=8+32");
    let loads = greedy.route(&ibt, Traffic::ALL_PAIRS, &Silent).unwrap();
    assert!((loads.mean_hops().unwrap() - 10.280245).abs() < 5e-7);
    assert_eq!(loads.forwarding_index(), 163_735.0);

    // The same from every target, without the help of symmetry.
    let (rule, mut tally) = (Greedy::new(&ibt, LookAhead::Two).unwrap(), Tally::new(&ibt, false));
    rule.route_to(&rule.batches().concat(), &mut tally).unwrap();
    let in_full = tally.into_loads();
    assert_eq!((in_full.nodes(), in_full.mean_hops()), (loads.nodes(), loads.mean_hops()));

    let torus = greedy.route(&generated("torus:128x128"), Traffic::ALL_PAIRS, &Silent).unwrap();
    assert_eq!(torus.forwarding_index(), 1_032_193.0);
}

#[test]
fn a_diameter_too_great_for_narrow_lanes_agrees_with_the_twin() {
    let network = damaged(&generated("small-world:520,alpha=0.5"), Element::Nodes, 0.3, 1);
    check_against_twin(&network, Rule::Greedy(LookAhead::Two));
    check_against_twin(&network, Rule::GreedyNoReturn(LookAhead::Two, Some(20)));
}

#[test]
fn a_network_without_coordinates_is_refused() {
    let refusal = Rule::Greedy(LookAhead::Two).route(&generated("star:4"), WITH_LINKS, &Silent);
    assert_eq!(refusal, Err(Error::NoCoordinates));
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn forests_and_walks_agree_with_the_twin(network in lattice(), rule in any_rule()) {
        check_against_twin(&network, rule);
    }

    #[test]
    fn loads_sum_to_hops(network in lattice(), rule in any_rule()) {
        let loads = rule.route(&network, WITH_LINKS, &Silent).unwrap();
        let pairs = (network.node_count() * network.node_count().saturating_sub(1)) as f64;
        let hops = loads.mean_hops_with_lost().unwrap_or(0.0) * pairs;
        let delivered = (1.0 - loads.lost_share().unwrap_or(0.0)) * pairs;
        let sums = [loads.nodes().iter().sum::<f64>() + delivered, loads.links().unwrap().iter().sum()];
        assert_close(&sums, &[hops, hops]);
    }

    #[test]
    fn an_intact_network_loses_nothing(x in 1..20, y in 1..20, alpha in 0..4, levels in 1..3) {
        let network = generated(&format!("small-world:{x}x{y},alpha={alpha}"));
        let levels = if levels == 1 { LookAhead::One } else { LookAhead::Two };
        for rule in [Rule::Greedy(levels), Rule::GreedyNoReturn(levels, None)] {
            let loads = rule.route(&network, Traffic::ALL_PAIRS, &Silent).unwrap();
            prop_assert_eq!(loads.lost_share().unwrap_or(0.0), 0.0);
        }
    }
}
