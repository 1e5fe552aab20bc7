//! How a model asks for a coordinator to be chosen, without knowing any protocol.

/// A way for some machines to choose one of themselves.
pub trait Elect {
    /// Chooses among `candidates` machines, which are numbered from 0. There is at least one.
    fn elect(&mut self, candidates: usize) -> Elected;
}

/// The result of an election.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct Elected {
    /// The candidate that won.
    pub winner: usize,
    /// The messages that it took.
    pub messages: u64,
    /// The most of those that followed one another.
    pub rounds: u32,
}

/// Takes the first candidate, at no cost.
#[derive(Debug, Clone, Copy)]
pub struct Appoint;

impl Elect for Appoint {
    fn elect(&mut self, _candidates: usize) -> Elected {
        Elected::default()
    }
}
