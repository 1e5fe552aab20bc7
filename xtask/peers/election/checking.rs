//! The checker's model on stateright, with the same treatment of losses and of ignored messages.

use anyhow::{Result, ensure};
use rackwise::election::protocols::Ballot;
use rackwise::election::protocols::ballot::Vote;
use rackwise::election::{Election, Outbox, Port, Protocol};
use stateright::{Checker, Model, Property};

pub(super) fn states(nodes: usize, breadth_first: bool) -> Result<usize> {
    let builder = Ballots(Election::new(nodes)?).checker().threads(1);
    if breadth_first {
        count(&builder.spawn_bfs().join())
    } else {
        count(&builder.spawn_dfs().join())
    }
}

fn count(checker: &impl Checker<Ballots>) -> Result<usize> {
    ensure!(checker.discoveries().is_empty(), "stateright found a violation");
    Ok(checker.unique_state_count())
}

struct Ballots(Election);

#[derive(Debug, Clone, PartialEq, Hash)]
struct State {
    nodes: Vec<Ballot>,
    /// A bit for each node.
    awake: u8,
    /// Receiver, its port, sender and message, sorted.
    in_flight: Vec<(u8, Port, u8, Vote)>,
}

#[derive(Debug, Clone, PartialEq)]
enum Step {
    Wake(usize),
    Deliver(usize),
}

impl Model for Ballots {
    type State = State;
    type Action = Step;

    fn init_states(&self) -> Vec<State> {
        let nodes = self.0.ids().iter().map(|&id| Ballot::new(id, self.0.nodes())).collect();
        vec![State { nodes, awake: 0, in_flight: Vec::new() }]
    }

    fn actions(&self, state: &State, steps: &mut Vec<Step>) {
        steps.extend(
            (0..state.nodes.len()).filter(|node| state.awake >> node & 1 == 0).map(Step::Wake),
        );
        steps.extend((0..state.in_flight.len()).map(Step::Deliver));
    }

    fn next_state(&self, last: &State, step: Step) -> Option<State> {
        let (mut state, mut outbox) = (last.clone(), Outbox::new(self.0.nodes()));
        let node = match step {
            Step::Wake(node) => {
                state.nodes[node].wake(&mut outbox);
                node
            }
            Step::Deliver(place) => {
                let (node, port, _, vote) = state.in_flight.remove(place);
                state.nodes[usize::from(node)].receive(port, vote, &mut outbox);
                node.into()
            }
        };
        state.awake |= 1 << node;
        for (port, vote) in outbox.drain() {
            let (to, port) = self.0.across(node, port)?;
            let letter = (to as u8, port, node as u8, vote);
            state
                .in_flight
                .insert(state.in_flight.partition_point(|other| *other < letter), letter);
        }
        state.in_flight.retain(|(to, _, _, vote)| {
            state.awake >> to & 1 == 0 || !state.nodes[usize::from(*to)].ignores(vote)
        });
        Some(state)
    }

    fn properties(&self) -> Vec<Property<Self>> {
        vec![
            Property::always("one leader", |_, state: &State| {
                let mut leaders = state.nodes.iter().filter_map(Ballot::leader);
                leaders.next().is_none_or(|first| leaders.all(|other| other == first))
            }),
            Property::always(
                "over wherever the rest may be lost",
                |model: &Self, state: &State| {
                    let mut neighbors = [0u8; 8];
                    for &(to, _, from, _) in &state.in_flight {
                        neighbors[usize::from(to)] |= 1 << from;
                        neighbors[usize::from(from)] |= 1 << to;
                    }
                    let may_end = neighbors
                        .iter()
                        .all(|links| links.count_ones() as usize <= model.0.faults());
                    !may_end
                        || state.awake == 0
                        || state.nodes.iter().all(|node| node.leader().is_some())
                },
            ),
        ]
    }
}
