//! Greedy routing that never turns straight back, and gives up at a hop limit.

use super::LookAhead;
use super::compass::{Compass, Hidden, Sight};
use super::forest::Lane;
use super::tree::{self, Fate, Finish, Tree};
use crate::routing::{Message, Routing, Tally};
use crate::{Error, Network, NodeId};

/// Moves to the neighbour with the least `(g, d)` other than the one just left, where `g` ignores
/// the current node. A message is lost with no such neighbour, or at the hop limit.
///
/// A message may circle until the limit, and loads the nodes on its circle at every lap.
///
/// Until a message first finds no better neighbour, this rule takes the same steps as
/// [`Greedy`](super::Greedy), and all pairs cost about twice as much as there.
#[derive(Debug)]
pub struct GreedyNoReturn {
    compass: Compass,
    hop_limit: u32,
}

impl GreedyNoReturn {
    /// The rule for `network`, which must have lattice coordinates. The default hop limit is
    /// twice the bare lattice's diameter, within which an intact network delivers everything.
    pub fn new(
        network: &Network,
        look_ahead: LookAhead,
        hop_limit: Option<u32>,
    ) -> Result<Self, Error> {
        let compass = Compass::new(network, look_ahead)?;
        Ok(Self { hop_limit: hop_limit.unwrap_or(2 * compass.lattice.diameter()), compass })
    }

    #[inline]
    fn step(&self, sight: &impl Sight, previous: Option<u32>, here: u32) -> Option<u32> {
        let hidden = Hidden { contains: |node| node == here, nearest: sight.distance(here) };
        self.compass.best_neighbor(sight, here, |node| Some(node) == previous, &hidden)
    }

    /// Follows a message from the root until it arrives, is stuck, circles or passes the limit.
    fn follow<L: Lane>(
        &self,
        tree: &Tree<L>,
        mut previous: Option<u32>,
        path: &mut Vec<u32>,
    ) -> End {
        path.clear();
        path.push(tree.root);
        let mut here = tree.root;
        // Brent's test: the state is the last hop, compared with the one at a power of two.
        let mut anchor = 0;
        while here != tree.target.0 {
            let hops = path.len();
            let within_limit = hops <= self.hop_limit as usize;
            let Some(next) = self.step(tree, previous, here).filter(|_| within_limit) else {
                return End::Stops;
            };
            if anchor > 0 && path[anchor - 1..=anchor] == [here, next] {
                return End::Circles { first: anchor - 1 };
            }
            path.push(next);
            (previous, here) = (Some(here), next);
            if hops.is_power_of_two() {
                anchor = hops;
            }
        }
        End::Arrives
    }

    /// Sends a branch of the tree on from the root.
    fn send<L: Lane>(
        &self,
        tree: &Tree<L>,
        branch: Branch,
        scratch: &mut Scratch,
        tally: &mut Tally,
        fate: &mut Fate,
    ) {
        let Scratch { path, stops, queue } = scratch;
        let end = self.follow(tree, branch.previous, path);
        let length = path.len() - 1;
        // `stops[i]` messages make i hops along the path, after any number of whole laps.
        stops.clear();
        stops.resize(length + 1, 0);
        let mut laps = 0;

        if end == End::Arrives && tree.height() as usize + length <= self.hop_limit as usize {
            stops[length] = branch.messages.into();
            fate.further_hops += u64::from(branch.messages) * length as u64;
        } else {
            tree.count_by_depth(branch.top, branch.except, queue, |below_top, count| {
                let depth = below_top + u32::from(branch.previous.is_some());
                let allowed = self.hop_limit.saturating_sub(depth) as usize;
                match end {
                    End::Circles { first } if allowed > length => {
                        laps += count * ((allowed - first) / (length - first)) as u64;
                        stops[first + (allowed - first) % (length - first)] += count;
                    }
                    _ => stops[allowed.min(length)] += count,
                }
                if end == End::Arrives && depth as usize + length <= self.hop_limit as usize {
                    fate.further_hops += count * length as u64;
                } else {
                    fate.lost += count;
                    fate.lost_descent += count * u64::from(depth);
                }
            });
        }

        let mut moving = 0;
        for hop in (0..length).rev() {
            moving += stops[hop + 1];
            let on_circle = matches!(end, End::Circles { first } if hop >= first);
            let count = moving + if on_circle { laps } else { 0 };
            tree.tally_hop(tally, path[hop], path[hop + 1], count as f64);
        }
    }

    /// Takes back the hops that the forest counts for messages after they reach the limit.
    fn cut_descents<L: Lane>(&self, tree: &Tree<L>, tally: &mut Tally) {
        // For each node in visiting order: its parent's place, and the messages that have stopped.
        let mut visited: Vec<(u32, usize, u32)> = Vec::new();
        let mut ancestors: Vec<usize> = Vec::new();
        let mut stack = vec![(tree.root, 0u32)];
        while let Some((node, depth)) = stack.pop() {
            stack.extend(tree.children(node).map(|child| (child, depth + 1)));
            ancestors.truncate(depth as usize);
            visited.push((node, ancestors.last().copied().unwrap_or(0), 0));
            ancestors.push(visited.len() - 1);
            if let Some(stop) = depth.checked_sub(self.hop_limit) {
                visited[ancestors[stop as usize]].2 += 1;
            }
        }
        for place in (1..visited.len()).rev() {
            let (node, parent, stopped) = visited[place];
            tree.tally_hop(tally, node, tree.parent(node), -f64::from(stopped));
            visited[parent].2 += stopped;
        }
    }
}

/// How a path from a root ends.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum End {
    Arrives,
    Stops,
    /// The path's last node is the one at `first` again, and so it goes on.
    Circles {
        first: usize,
    },
}

/// Messages that leave a root the same way: those at and below `top`, but not below `except`.
#[derive(Debug, Clone, Copy)]
struct Branch {
    top: u32,
    except: Option<u32>,
    previous: Option<u32>,
    messages: u32,
}

#[derive(Debug, Default)]
pub(super) struct Scratch {
    path: Vec<u32>,
    stops: Vec<u64>,
    queue: Vec<u32>,
}

impl Routing for GreedyNoReturn {
    type Memory = ();

    fn network(&self) -> &Network {
        &self.compass.network
    }

    fn next_hop(&self, message: &Message, (): &mut ()) -> Option<NodeId> {
        let previous = message.previous.map(|node| node.0);
        self.step(&self.compass.toward(message.target), previous, message.here.0).map(NodeId)
    }

    fn hop_limit(&self) -> u32 {
        self.hop_limit
    }

    fn batches(&self) -> Vec<Vec<NodeId>> {
        self.compass.batches()
    }

    fn route_to(&self, targets: &[NodeId], tally: &mut Tally) -> Result<(), Error> {
        tree::route_to(self, targets, tally)
    }

    fn is_translation_invariant(&self) -> bool {
        true
    }
}

impl Finish for GreedyNoReturn {
    type Scratch = Scratch;
    const NEEDS_HEIGHTS: bool = true;

    fn compass(&self) -> &Compass {
        &self.compass
    }

    fn finish<L: Lane>(&self, tree: &Tree<L>, scratch: &mut Scratch, tally: &mut Tally) -> Fate {
        if tree.height() > self.hop_limit {
            self.cut_descents(tree, tally);
        }
        // The way that a message came matters only if it is the root's first choice.
        let root = tree.root;
        let choice = self.step(tree, None, root).filter(|&next| tree.parent(next) == root);
        let turned_away = choice.map_or(0, |child| tree.size(child));
        let mut fate = Fate::default();
        let messages = tree.size(root) - turned_away;
        let most = Branch { top: root, except: choice, previous: None, messages };
        self.send(tree, most, scratch, tally, &mut fate);
        if let Some(child) = choice {
            let rest = Branch { top: child, except: None, previous: choice, messages: turned_away };
            self.send(tree, rest, scratch, tally, &mut fate);
        }
        fate
    }
}
