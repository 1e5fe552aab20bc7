//! Closed forms: the paper's counts, the bounds of our protocols, and the bounds that it cites.

/// Step 1 of the paper: every node broadcasts, `n(n-1)`.
pub fn broadcasts(nodes: u64) -> u64 {
    nodes * nodes.saturating_sub(1)
}

/// Step 2 of the paper for n = 2k+1: `(7k^3 - k)/6` forwards.
pub fn paper_forwards(k: u64) -> u64 {
    (7 * k.pow(3) - k) / 6
}

/// The forwards of the paper's worst case for any n and f: `C(n,3) - C(f+1,3)`. For n = 2k+1 and
/// f = k this is [`paper_forwards`].
///
/// Of three nodes u < v < x, u forwards x to v exactly once, unless all three are among the f+1
/// greatest, whose links lose everything.
pub fn worst_forwards(nodes: u64, faults: u64) -> u64 {
    let triples = |n: u64| broadcasts(n) * n.saturating_sub(2) / 6;
    triples(nodes) - triples((faults + 1).min(nodes))
}

/// Step 3 of the paper: dead nodes tell their sons, `1 + 2 + .. + (n-2)`.
pub fn notices(nodes: u64) -> u64 {
    links(nodes.saturating_sub(1))
}

/// The links of a complete network, `n(n-1)/2`. No run can use more.
pub fn links(nodes: u64) -> u64 {
    broadcasts(nodes) / 2
}

/// The most messages of [`Forwarding`](crate::protocols::Forwarding).
///
/// Each HELLO brings at most one DEAD directly. Each node forwards at most once for each pair of
/// its visitors, and each forward brings at most an ACK and a DEAD.
pub fn forwarding_bound(nodes: u64) -> u64 {
    2 * broadcasts(nodes) + 3 * nodes * notices(nodes)
}

/// The most messages of [`Ballot`](crate::protocols::Ballot): 7 a link, `3.5 n(n-1)`.
pub fn ballot_bound(nodes: u64) -> u64 {
    7 * links(nodes)
}

/// The most messages of [`BallotMax`](crate::protocols::BallotMax): `5.5 n(n-1)`.
pub fn ballot_max_bound(nodes: u64) -> u64 {
    11 * links(nodes)
}

/// The most messages of [`AfekGafni`](crate::protocols::AfekGafni) on reliable links, about
/// `4 n ln n`: at most n/l candidates reach level l, each makes one attack of at most 4 messages
/// from there, and the winner tells the others.
pub fn afek_gafni_bound(nodes: u64) -> u64 {
    (1..=nodes / 2).map(|level| 4 * (nodes / level)).sum::<u64>() + nodes.saturating_sub(1)
}

/// About what any protocol needs, `(n-1)(f+1)`: a node that wakes alone must try f+1 links, or the
/// adversary drops all that it sends.
pub fn lower_bound(nodes: u64, faults: u64) -> u64 {
    nodes.saturating_sub(1) * (faults + 1)
}

/// A bound that the paper cites, without its constant factor.
#[derive(Debug, Clone, Copy)]
pub struct CitedBound {
    /// Whose it is.
    pub source: &'static str,
    /// The networks that it holds for.
    pub setting: &'static str,
    /// Its order, as text.
    pub order: &'static str,
    /// Its order at n nodes with f faulty links each, with logarithms to base 2.
    pub at: fn(f64, f64) -> f64,
}

/// The bounds that the paper cites, as it gives them.
pub const CITED: [CitedBound; 5] = [
    CitedBound {
        source: "Afek and Gafni; Korach, Moran and Zaks",
        setting: "complete, reliable",
        order: "n log n",
        at: |n, _| n * n.log2(),
    },
    CitedBound {
        source: "Gafni",
        setting: "any with m links, reliable",
        order: "m + n log n",
        at: |n, _| n * (n - 1.0) / 2.0 + n * n.log2(),
    },
    CitedBound {
        source: "Goldreich and Shrira",
        setting: "ring of known size, one faulty link",
        order: "n log n",
        at: |n, _| n * n.log2(),
    },
    CitedBound {
        source: "Abu-Amara",
        setting: "complete, f faulty links in all",
        order: "n f + n log n",
        at: |n, f| n * f + n * n.log2(),
    },
    CitedBound {
        source: "Abu-Amara and Lokre",
        setting: "complete, f faulty links a node",
        order: "n^2 + n f^2",
        at: |n, f| n * n + n * f * f,
    },
];
