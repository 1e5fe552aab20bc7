//! Live things under small numbers that are used again.

use std::ops::{Index, IndexMut};

pub(super) struct Slab<T> {
    items: Vec<T>,
    free: Vec<u32>,
}

impl<T> Slab<T> {
    /// Returns the item's number, and whether that was never used before.
    #[inline]
    pub(super) fn insert(&mut self, item: T) -> (u32, bool) {
        if let Some(number) = self.free.pop() {
            self.items[number as usize] = item;
            return (number, false);
        }
        self.items.push(item);
        (self.items.len() as u32 - 1, true)
    }

    #[inline]
    pub(super) fn release(&mut self, number: u32) {
        self.free.push(number);
    }

    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.free.len() == self.items.len()
    }
}

impl<T> Default for Slab<T> {
    fn default() -> Self {
        Self { items: Vec::new(), free: Vec::new() }
    }
}

impl<T> Index<u32> for Slab<T> {
    type Output = T;

    #[inline]
    fn index(&self, number: u32) -> &T {
        &self.items[number as usize]
    }
}

impl<T> IndexMut<u32> for Slab<T> {
    #[inline]
    fn index_mut(&mut self, number: u32) -> &mut T {
        &mut self.items[number as usize]
    }
}
