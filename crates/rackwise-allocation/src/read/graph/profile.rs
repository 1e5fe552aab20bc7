//! What Open MPI's monitoring writes, one `.prof` file for each rank.

use foldhash::HashSet;
use rackwise_core::sheet::lines;
use rackwise_core::{ParseError, Refuse};

use super::{Processes, whole};
use crate::Error;
use crate::graph::MAX_VERTICES;

/// The traffic in some profiles.
#[derive(Debug, Clone, Default)]
pub struct Profile {
    traffic: Vec<(u32, u32, u64)>,
    /// The ranks whose own profile has been read.
    heard: HashSet<u32>,
    /// The size of `MPI_COMM_WORLD`, where a profile gives it.
    world: usize,
    /// One more than the highest rank that any row names.
    ranks: usize,
}

impl Profile {
    /// Whether a text looks like one.
    pub(super) fn is_one(text: &str) -> bool {
        lines(text).next().is_some_and(|line| {
            line.starts_with("# POINT TO POINT")
                || (line.starts_with(['E', 'I']) && line.contains(" msgs sent"))
        })
    }

    /// Adds one file, or several that are joined. `E` and `I` rows count, and one-sided `S` and `R` rows;
    /// `C` rows count the same bytes again.
    pub fn add(&mut self, text: &str) -> Result<(), ParseError> {
        let mut heard_here = HashSet::default();
        for line in lines(text).filter(|line| !line.starts_with('#')) {
            let rank = |word| match whole(text, word)? {
                rank if rank < MAX_VERTICES as u64 => Ok(rank as u32),
                _ => Err(ParseError::at(
                    text,
                    word,
                    "this rank is out of range",
                    format!("give one below {MAX_VERTICES}"),
                )),
            };
            let own = match line.split_ascii_whitespace().take(5).collect::<Vec<_>>()[..] {
                [kind @ ("E" | "I" | "S" | "R"), from, to, bytes, "bytes"] => {
                    self.ranks = self.ranks.max(rank(to)? as usize + 1);
                    // An `R` row counts what its rank fetched from the other.
                    let (sender, receiver) = if kind == "R" { (to, from) } else { (from, to) };
                    self.traffic.push((rank(sender)?, rank(receiver)?, whole(text, bytes)?));
                    rank(from)?
                }
                ["C" | "O2A" | "A2O" | "A2A", from, ..] => rank(from)?,
                ["D", "MPI_COMM_WORLD", "procs:", ranks] => {
                    self.world = ranks.split(',').count();
                    continue;
                }
                ["D", ..] => continue,
                _ => {
                    return Err(ParseError::at(
                        text,
                        line,
                        "this is no row of an Open MPI profile",
                        "give the files as the monitoring wrote them",
                    ));
                }
            };
            if self.heard.contains(&own) {
                return Err(ParseError::at(
                    text,
                    line,
                    format!("rank {own} has a profile in another file too"),
                    "give the files of one run, once each",
                ));
            }
            self.ranks = self.ranks.max(own as usize + 1);
            heard_here.insert(own);
        }
        self.heard.extend(heard_here);
        Ok(())
    }

    /// The graph, if no rank's profile is missing.
    pub fn finish(self) -> Result<Processes, Error> {
        if let Some(rank) = (0..self.world as u32).find(|rank| !self.heard.contains(rank)) {
            return Err(Error::parameters(
                format!("the profile of rank {rank} is missing"),
                format!("give the files of all {} ranks", self.world),
            ));
        }
        Processes::of_traffic(self.ranks.max(self.world), self.traffic)
    }
}
