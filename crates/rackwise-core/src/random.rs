//! Seeded random streams that are the same on every platform and for every thread count.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// A generator of random numbers, from [`Seed::stream`].
pub type Stream = ChaCha8Rng;

/// The root of a tree of independent random streams.
///
/// Work that may run in any order takes a child for each piece, and so never shares a generator:
///
/// ```
/// use rackwise_core::Seed;
/// use rand::Rng;
///
/// let (point, trial) = (3, 7);
/// let draw = |seed: Seed| seed.stream().next_u64();
/// assert_eq!(draw(Seed(1).child(point).child(trial)), draw(Seed(1).child(3).child(7)));
/// assert_ne!(draw(Seed(1).child(point).child(trial)), draw(Seed(1).child(7).child(3)));
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Seed(pub u64);

impl Seed {
    /// The seed of the piece of work with this `index`.
    #[must_use]
    pub fn child(self, index: u64) -> Self {
        // A key of its own keeps children apart from the numbers of the parent's stream.
        let mut key = [0; 32];
        key[..8].copy_from_slice(&self.0.to_le_bytes());
        let mut children = ChaCha8Rng::from_seed(key);
        children.set_stream(index);
        Self(children.next_u64())
    }

    /// This seed's own random numbers.
    pub fn stream(self) -> Stream {
        ChaCha8Rng::seed_from_u64(self.0)
    }
}
