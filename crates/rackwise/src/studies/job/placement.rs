//! Other ways to put the ranks on a pool's servers.

use clap::ValueEnum;
use rackwise_allocation::{Capacity, Graph, MAX_PLACED_HOSTS, place};
use rackwise_topology::{HostHops, Network, NodeId};
use rackwise_traffic::Step;
use rand::seq::SliceRandom;

use super::Placement;
use super::seating::Pool;
use crate::{Context, Error};

const MOST_TRANSFERS_A_RANK: usize = 64;

/// What a placement may change. Ranks move only among servers like the first.
pub(super) struct Choice<'a> {
    pool: &'a Pool,
    /// Places in the pool, and the ranks that each of these takes.
    servers: Vec<u32>,
    slots: usize,
    ranks: Vec<u32>,
}

impl<'a> Choice<'a> {
    pub(super) fn new(pool: &'a Pool, is_free: impl Fn(NodeId) -> bool) -> Self {
        let kind = |place: u32| {
            (pool.servers[place as usize].slots, pool.servers[place as usize].adapters.len())
        };
        let usual = kind(pool.in_order[0]);
        let is_usable = |&place: &u32| {
            kind(place) == usual
                && pool.servers[place as usize].adapters.iter().all(|&host| is_free(host))
        };
        Self {
            pool,
            servers: (0..pool.servers.len() as u32).filter(is_usable).collect(),
            slots: usual.0,
            ranks: (0..)
                .zip(&pool.in_order)
                .filter(|(_, place)| kind(**place) == usual)
                .map(|it| it.0)
                .collect(),
        }
    }

    fn servers_needed(&self) -> usize {
        self.ranks.len().div_ceil(self.slots)
    }

    /// The placements that can differ here. With one rank on each server, reordering is placing.
    pub(super) fn placements(&self) -> impl Iterator<Item = Placement> {
        Placement::value_variants()
            .iter()
            .copied()
            .filter(|&it| it != Placement::Reordered || self.slots > 1)
    }

    /// Whether there are servers enough for a placement, and not too many.
    fn allows(&self, placement: Placement) -> bool {
        match placement {
            Placement::InOrder => true,
            Placement::Placed | Placement::Reordered => {
                self.servers_needed() <= self.servers.len().min(MAX_PLACED_HOSTS)
            }
            Placement::Scattered => self.servers_needed() <= self.servers.len(),
        }
    }

    /// Each rank's host.
    pub(super) fn hosts(
        &self,
        placement: Placement,
        steps: &[Step],
        network: &Network,
        context: &Context,
    ) -> Result<Vec<NodeId>, Error> {
        if !self.allows(placement) {
            let cause = format!(
                "this placement takes at most {MAX_PLACED_HOSTS} servers, and only those that no other job uses"
            );
            return Err(Error::setting(
                "placement",
                cause,
                "use in-order, with `hosts` or a `hostfile`",
            ));
        }
        let moved = match placement {
            Placement::InOrder => Vec::new(),
            Placement::Placed => self.placed(1, steps, network, context)?,
            Placement::Reordered => self.placed(self.slots, steps, network, context)?,
            Placement::Scattered => {
                let mut servers = self.servers.clone();
                servers.shuffle(&mut context.seed.child(1).stream());
                (0..self.ranks.len()).map(|place| servers[place / self.slots]).collect()
            }
        };
        let mut servers = self.pool.in_order.clone();
        self.ranks.iter().zip(moved).for_each(|(&rank, server)| servers[rank as usize] = server);
        Ok(self.pool.hosts(&servers))
    }

    /// The server of each rank that may move. They move in bundles of so many.
    fn placed(
        &self,
        bundle: usize,
        steps: &[Step],
        network: &Network,
        context: &Context,
    ) -> Result<Vec<u32>, Error> {
        let blame = |error| Error::from_model("placement", error);
        let mut vertices = vec![None; self.pool.in_order.len()];
        (0..)
            .zip(&self.ranks)
            .for_each(|(place, &rank)| vertices[rank as usize] = Some(place / bundle as u32));
        let sent = steps.iter().flat_map(|step| {
            step.transfers.iter().map(|it| (it.from, it.to, it.bytes * step.repeats as f64))
        });
        // Weights are whole numbers, and their sum must stay small whatever the sizes are.
        let unit = sent.clone().map(|it| it.2).fold(f64::MIN_POSITIVE, f64::max) / 1e6;
        let traffic = sent.filter_map(|(from, to, bytes)| {
            Some((vertices[from as usize]?, vertices[to as usize]?, (bytes / unit).ceil() as u64))
        });
        // Placing a dense pattern is slow and gains little, so only its heaviest transfers count.
        let mut traffic: Vec<(u32, u32, u64)> = traffic.collect();
        traffic.sort_by_key(|transfer| std::cmp::Reverse(transfer.2));
        traffic.truncate(MOST_TRANSFERS_A_RANK * self.ranks.len());
        let graph =
            Graph::from_traffic(self.ranks.len().div_ceil(bundle), traffic).map_err(blame)?;

        // Distances grow as the square of the servers, and a small job needs few to choose from.
        let servers = &self.servers
            [..self.servers.len().min((2 * self.servers_needed()).clamp(2048, MAX_PLACED_HOSTS))];
        let hosts: Vec<NodeId> =
            servers.iter().map(|&place| self.pool.servers[place as usize].adapters[0]).collect();
        context.observer.stage("Placing");
        let placed = place(
            &graph,
            &HostHops { network, hosts: &hosts },
            Capacity::Slots((self.slots / bundle) as u64),
            context.seed,
            context.observer,
        );
        let hosts = placed.map_err(blame)?.hosts;
        Ok((0..self.ranks.len()).map(|place| servers[hosts[place / bundle] as usize]).collect())
    }
}
