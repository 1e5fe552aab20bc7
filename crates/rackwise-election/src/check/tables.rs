//! The look-up tables behind the state space.

use std::hash::Hash;
use std::rc::Rc;

use foldhash::HashMap;

/// Gives equal values the same number, counting from 0.
pub(super) struct Numbering<T> {
    values: Vec<Rc<T>>,
    numbers: HashMap<Rc<T>, u32>,
}

impl<T> Default for Numbering<T> {
    fn default() -> Self {
        Self { values: Vec::new(), numbers: HashMap::default() }
    }
}

impl<T: Eq + Hash> Numbering<T> {
    pub(super) fn number(&mut self, value: T) -> u32 {
        self.numbers.get(&value).copied().unwrap_or_else(|| {
            let (number, value) = (self.values.len() as u32, Rc::new(value));
            self.values.push(Rc::clone(&value));
            self.numbers.insert(value, number);
            number
        })
    }

    pub(super) fn get(&self, number: u32) -> &T {
        &self.values[number as usize]
    }
}

/// A map from two numbers to a third, where the first counts from 0 and has few partners.
///
/// Numbers that are used together were made together, so rows in their order stay in the cache
/// where a hash table would not.
#[derive(Default)]
pub(super) struct PairMap {
    rows: Vec<Row>,
    overflow: HashMap<(u32, u32), u32>,
}

#[derive(Clone)]
#[repr(align(64))]
struct Row {
    keys: [u32; 8],
    values: [u32; 8],
}

const FREE: u32 = u32::MAX;

impl PairMap {
    #[inline]
    pub(super) fn get(&self, first: u32, second: u32) -> Option<u32> {
        let row = self.rows.get(first as usize)?;
        let matches =
            row.keys.iter().rfold(0u32, |bits, &key| bits << 1 | u32::from(key == second));
        let in_row = row.values.get(matches.trailing_zeros() as usize);
        in_row.or_else(|| self.overflow.get(&(first, second))).copied()
    }

    pub(super) fn insert(&mut self, first: u32, second: u32, value: u32) {
        let count = self.rows.len().max(first as usize + 1);
        self.rows.resize(count, Row { keys: [FREE; 8], values: [0; 8] });
        let row = &mut self.rows[first as usize];
        match row.keys.iter().position(|&key| key == FREE) {
            Some(place) => (row.keys[place], row.values[place]) = (second, value),
            None => drop(self.overflow.insert((first, second), value)),
        }
    }
}
