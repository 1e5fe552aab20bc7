//! Finds the node of a name that a file has used before.

use foldhash::HashMap;

use crate::{MAX_NODES, NodeId};

/// Large files name their nodes by number, and a table is several times faster than hashing.
#[derive(Default)]
pub(super) struct NameIndex<'a> {
    numbers: Vec<Option<NodeId>>,
    others: HashMap<&'a str, Option<NodeId>>,
}

impl<'a> NameIndex<'a> {
    /// The place for the node of `name`, empty if the name is new.
    #[inline]
    pub(super) fn slot(&mut self, name: &'a str) -> &mut Option<NodeId> {
        let Some(number) = small_number(name) else { return self.others.entry(name).or_default() };
        if number >= self.numbers.len() {
            self.numbers.resize(number + 1, None);
        }
        &mut self.numbers[number]
    }
}

/// The value of a number in its one plain spelling: `7`, but not `07` or `+7`.
fn small_number(name: &str) -> Option<usize> {
    let plain = matches!(name.as_bytes(), [b'0'] | [b'1'..=b'9', ..]);
    name.parse().ok().filter(|&number| plain && number <= MAX_NODES)
}
