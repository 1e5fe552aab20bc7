//! One collective, over all ranks or over groups of them.

use std::str::FromStr;

use rackwise_core::{Bytes, Refuse};

use super::fields::{self, choose, count, parse};
use crate::Error;

/// A pattern of communication among n ranks.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Collective {
    /// Every rank ends with the sum of all buffers.
    AllReduce,
    /// Every rank ends with all n parts of the buffer.
    AllGather,
    /// Every rank ends with the sum of one part.
    ReduceScatter,
    /// Every rank ends with rank 0's buffer.
    Broadcast,
    /// Every rank sends a different part to each other, all at once.
    AllToAll,
    /// Every rank sends the whole size to each neighbour on a torus of ranks.
    Halo,
    /// All others send the whole size to rank 0 at once.
    ManyToOne,
    /// Rank 0 sends the whole size to each other in turn.
    OneToMany,
    /// Every rank sends the whole size to each of its next few in turn.
    ManyToMany,
    /// Every rank but the last sends the whole size to the next, all at once.
    Pipeline,
}

/// How a reduction or a broadcast is carried out.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Algorithm {
    /// Parts of the buffer travel round a ring.
    Ring,
    /// Whole buffers travel along a binomial tree.
    Tree,
    /// Pairs at halving distances swap halving parts, and then the reverse.
    HalvingDoubling,
}

const COLLECTIVES: [(&str, Collective); 10] = [
    ("all-reduce", Collective::AllReduce),
    ("all-gather", Collective::AllGather),
    ("reduce-scatter", Collective::ReduceScatter),
    ("broadcast", Collective::Broadcast),
    ("all-to-all", Collective::AllToAll),
    ("halo", Collective::Halo),
    ("many-to-one", Collective::ManyToOne),
    ("one-to-many", Collective::OneToMany),
    ("many-to-many", Collective::ManyToMany),
    ("pipeline", Collective::Pipeline),
];
const ALGORITHMS: [(&str, Algorithm); 3] = [
    ("ring", Algorithm::Ring),
    ("tree", Algorithm::Tree),
    ("halving-doubling", Algorithm::HalvingDoubling),
];

/// The keys of a phase's fields.
pub(super) const KEYS: &str = "size, algorithm, group, spacing, rails, grid, peers";

/// A collective with its settings. It parses from its name and its fields, as in
/// `all-reduce,size=1GiB,algorithm=ring,group=16,spacing=8`.
#[derive(Debug, Clone, PartialEq)]
pub struct Phase {
    /// What the ranks do.
    pub collective: Collective,
    /// By default a tree for a broadcast, and otherwise a ring.
    pub algorithm: Option<Algorithm>,
    /// Each rank's whole buffer, in bytes.
    pub size: f64,
    /// The ranks of each group, which all run the collective at once; by default as many as fit.
    pub group: Option<usize>,
    /// How far apart the ranks of a group are.
    pub spacing: usize,
    /// With more than 1, so many ranks in a row of a group share a server. As many rings then split the
    /// buffer, and each passes from server to server between ranks of the same place.
    pub rails: usize,
    /// The sides of a halo's torus; by default two that are as equal as can be.
    pub grid: Vec<usize>,
    /// How many others each rank sends to in many-to-many; by default all.
    pub peers: Option<usize>,
}

impl Phase {
    /// A collective over all ranks.
    pub fn new(collective: Collective, size: f64) -> Self {
        Self {
            collective,
            algorithm: None,
            size,
            group: None,
            spacing: 1,
            rails: 1,
            grid: Vec::new(),
            peers: None,
        }
    }

    /// Sets a field from its text, and returns whether a phase has it.
    pub(super) fn set(&mut self, key: &str, value: &str) -> Result<bool, Error> {
        match key {
            "algorithm" => self.algorithm = Some(value.parse()?),
            "size" => self.size = parse::<Bytes>(value)?.bytes(),
            "group" => self.group = Some(count(value)?),
            "spacing" => self.spacing = count(value)?,
            "rails" => self.rails = count(value)?,
            "grid" => self.grid = value.split('x').map(count).collect::<Result<_, _>>()?,
            "peers" => self.peers = Some(count(value)?),
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// A phase that is being parsed has a size of NaN until it gets one.
    pub(super) fn require_size(&self) -> Result<(), Error> {
        if self.size.is_nan() {
            let remedy = format!("write it like {},size=1GiB", self.collective.name());
            return Err(Error::parameters("the collective has no size", remedy));
        }
        Ok(())
    }
}

impl FromStr for Phase {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let (name, fields) = fields::split(text);
        let mut phase = Self::new(name.parse()?, f64::NAN);
        for (key, value) in fields {
            if !phase.set(&key, value)? {
                return Err(Error::parameters(
                    format!("a collective has no `{key}`"),
                    format!("use {KEYS}, each as KEY=VALUE"),
                ));
            }
        }
        phase.require_size().map(|()| phase)
    }
}

impl Collective {
    /// Its name, such as `all-reduce`.
    pub fn name(self) -> &'static str {
        COLLECTIVES[self as usize].0
    }
}

impl FromStr for Collective {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        choose(name, &COLLECTIVES)
    }
}

impl FromStr for Algorithm {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        choose(name, &ALGORITHMS)
    }
}
