//! When running jobs are expected to give their processors back.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

/// Processors by the time of their release. A cursor stays at the last reservation, so finding the
/// next one passes only the releases between the two, however many jobs run.
#[derive(Default)]
pub(super) struct Releases {
    by_time: BTreeMap<u64, u32>,
    cursor: u64,
    /// The processors that are released up to and at the cursor.
    released: u32,
}

impl Releases {
    pub(super) fn add(&mut self, time: f64, width: u32) {
        *self.by_time.entry(time.to_bits()).or_default() += width;
        self.released += if time.to_bits() <= self.cursor { width } else { 0 };
    }

    pub(super) fn remove(&mut self, time: f64, width: u32) {
        if let Entry::Occupied(mut entry) = self.by_time.entry(time.to_bits()) {
            *entry.get_mut() -= width;
            if *entry.get() == 0 {
                entry.remove();
            }
            self.released -= if time.to_bits() <= self.cursor { width } else { 0 };
        }
    }

    /// The first time by which `lacking` more processors are free, and how many are spare then.
    pub(super) fn reserve(&mut self, lacking: u32) -> (f64, u32) {
        if self.released < lacking {
            for (&time, &width) in self.by_time.range(self.cursor + 1..) {
                (self.cursor, self.released) = (time, self.released + width);
                if self.released >= lacking {
                    break;
                }
            }
        } else {
            for (&time, &width) in self.by_time.range(..=self.cursor).rev() {
                self.cursor = time;
                if self.released - width < lacking {
                    break;
                }
                self.released -= width;
            }
        }
        (f64::from_bits(self.cursor), self.released.saturating_sub(lacking))
    }
}
