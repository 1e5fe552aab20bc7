//! The posts of the hierarchy, who holds each, and the free hosts below them.

use std::ops::Range;

use crate::Cluster;
use crate::policy::{Decider, Site};

/// Level 0 is the hosts, and the last level is the committee as a whole, which has no holder of its own.
/// Post p has the subordinates from `p * fanout` on, one level down.
pub(super) struct Tree {
    pub(super) levels: Vec<Vec<Post>>,
    pub(super) fanout: usize,
    first_host: u32,
}

#[derive(Clone, Copy)]
pub(super) struct Post {
    pub(super) holder: Decider,
    free: u32,
    unreported: u32,
}

impl Tree {
    pub(super) fn new(cluster: &Cluster, pool: usize, fanout: usize) -> Self {
        let hosts = cluster.pools()[pool].hosts.clone();
        let post = |holder, free| Post { holder: Decider(holder), free, unreported: 0 };
        let mut levels = vec![hosts.clone().map(|host| post(host, 1)).collect::<Vec<_>>()];
        // A pool has fewer than 32 more supervisors than hosts, so no two pools share one.
        let mut holders = (cluster.size() + 32 * pool) as u32 + hosts.start..;
        while let Some(below) = levels.last().filter(|below| below.len() > 1 || levels.len() < 3) {
            let teams = below.chunks(fanout).zip(&mut holders);
            levels.push(
                teams
                    .map(|(team, holder)| post(holder, team.iter().map(|it| it.free).sum()))
                    .collect(),
            );
        }
        Self { levels, fanout, first_host: hosts.start }
    }

    pub(super) fn committee_level(&self) -> usize {
        self.levels.len() - 1
    }

    pub(super) fn all_free(&self) -> u32 {
        self.levels[self.committee_level()][0].free
    }

    pub(super) fn subordinates(&self, level: usize, post: usize) -> Range<usize> {
        post * self.fanout..self.levels[level - 1].len().min((post + 1) * self.fanout)
    }

    /// Passes a request up from a host, to the level and the post that have enough free hosts.
    pub(super) fn climb(
        &self,
        site: &mut dyn Site,
        home: u32,
        needed: u32,
    ) -> Option<(usize, usize)> {
        let mut post = home.wrapping_sub(self.first_host) % self.levels[0].len() as u32;
        for level in 1..self.committee_level() {
            post /= self.fanout as u32;
            site.send(1, 1);
            site.decide(self.levels[level][post as usize].holder, 1);
            if self.levels[level][post as usize].free >= needed {
                return Some((level, post as usize));
            }
        }
        site.send(2 * (self.subordinates(self.committee_level(), 0).len() as u64 - 1), 2);
        (self.all_free() >= needed).then_some((self.committee_level(), 0))
    }

    /// Takes hosts from below a post that has enough. The parts of a split request travel together.
    pub(super) fn allocate(
        &mut self,
        site: &mut dyn Site,
        level: usize,
        post: usize,
        count: u32,
        hosts: &mut Vec<u32>,
    ) {
        site.send(0, level as u32);
        self.split(site, level, post, count, hosts);
        let mut above = post as u32;
        for posts in &mut self.levels[level + 1..] {
            above /= self.fanout as u32;
            posts[above as usize].free -= count;
        }
    }

    fn split(
        &mut self,
        site: &mut dyn Site,
        level: usize,
        post: usize,
        mut count: u32,
        hosts: &mut Vec<u32>,
    ) {
        self.levels[level][post].free -= count;
        if level == 0 {
            return hosts.push(self.first_host + post as u32);
        }
        while count > 0 {
            // The emptiest subordinate gets the most, which keeps room near every host.
            let free = |it: &usize| self.levels[level - 1][*it].free;
            let Some(below) = self.subordinates(level, post).rev().max_by_key(free) else { return };
            let part = count.min(free(&below));
            site.send(1, 0);
            if level > 1 {
                site.decide(self.levels[level - 1][below].holder, 1);
            }
            self.split(site, level - 1, below, part, hosts);
            count -= part;
        }
    }

    pub(super) fn release(&mut self, site: &mut dyn Site, hosts: &[u32]) {
        site.send(0, 1);
        let (committee, fanout) = (self.committee_level(), self.fanout as u32);
        for host in hosts {
            let (mut post, mut hears) = (host - self.first_host, true);
            self.levels[0][post as usize].free = 1;
            for (level, posts) in self.levels.iter_mut().enumerate().skip(1) {
                post /= fanout;
                let it = &mut posts[post as usize];
                it.free += 1;
                if hears && level < committee {
                    site.send(1, 0);
                    site.decide(it.holder, 1);
                    hears = it.unreported + 1 == fanout;
                    it.unreported = if hears { 0 } else { it.unreported + 1 };
                }
            }
        }
    }
}
