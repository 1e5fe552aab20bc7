//! Supervisors that fail, and who takes their posts.

use rackwise_core::elect::Elect;
use rand::RngExt;

use super::tree::Tree;
use crate::policy::{Decider, Site};

/// Among whom a failed supervisor's successor is elected. Where there are none, a subordinate is promoted.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Succession {
    /// Those with the same superior. The winner then holds two posts.
    Peer,
    /// Its superior and that one's peers. The winner then holds two posts.
    Superior,
    /// Its subordinates. The winner's old post is filled in the same way; a host that wins goes on working.
    #[default]
    Promotion,
}

/// Random supervisors fail, one after another.
pub struct Failures<'a> {
    /// How many.
    pub count: usize,
    /// The seconds between two.
    pub interval: f64,
    /// The seconds until a failure is noticed. Requests wait for that and for the election.
    pub detection: f64,
    /// Who may succeed.
    pub succession: Succession,
    /// How they choose.
    pub election: Box<dyn Elect + 'a>,
}

impl Failures<'_> {
    /// One supervisor fails, and each post that it held is filled. Returns the elections' messages.
    pub(super) fn strike(&mut self, site: &mut dyn Site, tree: &mut Tree) -> u64 {
        self.count -= 1;
        let levels = 1..tree.committee_level();
        let posts: Vec<_> = levels
            .flat_map(|level| (0..tree.levels[level].len()).map(move |post| (level, post)))
            .collect();
        let (level, post) = posts[site.random().random_range(0..posts.len() as u32) as usize];
        let (failed, mut messages) = (tree.levels[level][post].holder, 0);
        // Lower posts come first, so a promotion finds them filled.
        for (level, post) in posts {
            if tree.levels[level][post].holder == failed {
                messages += self.fill(site, tree, (level, post), failed, self.succession);
            }
        }
        site.send(messages, 0);
        messages
    }

    fn fill(
        &mut self,
        site: &mut dyn Site,
        tree: &mut Tree,
        (level, post): (usize, usize),
        gone: Decider,
        succession: Succession,
    ) -> u64 {
        let (superior, top) = (post / tree.fanout, tree.committee_level());
        let (from, team) = match succession {
            Succession::Peer => (level, tree.subordinates(level + 1, superior)),
            Succession::Superior if level + 1 < top => {
                (level + 1, tree.subordinates(level + 2, superior / tree.fanout))
            }
            Succession::Superior => (level, 0..0),
            Succession::Promotion => (level - 1, tree.subordinates(level, post)),
        };
        let holders = team.map(|post| (tree.levels[from][post].holder, post));
        let mut candidates: Vec<_> =
            holders.filter(|it| it.0 != gone || succession == Succession::Promotion).collect();
        candidates.sort_unstable();
        candidates.dedup_by_key(|candidate| candidate.0);
        if candidates.is_empty() {
            return self.fill(site, tree, (level, post), gone, Succession::Promotion);
        }
        let elected = self.election.elect(candidates.len());
        let (winner, old_post) = candidates[elected.winner % candidates.len()];
        tree.levels[level][post].holder = winner;
        site.suspend(winner, self.detection, elected.rounds);
        let is_vacated = succession == Succession::Promotion && from > 0;
        elected.messages
            + if is_vacated {
                self.fill(site, tree, (from, old_post), winner, succession)
            } else {
                0
            }
    }
}
