//! A priority queue in which each item's key can change.

const ABSENT: u32 = u32::MAX;

/// Numbered items by non-negative keys, least first, and by number among equals.
///
/// It is a heap with four children to a node, whose entries are a key's bits and then the item,
/// so that choosing among children takes no branch.
#[derive(Debug, Clone, Default)]
pub struct KeyedQueue {
    heap: Vec<u128>,
    places: Vec<u32>,
}

impl KeyedQueue {
    /// An empty queue with room for the items below `count`. Using any other item panics.
    pub fn with_room(count: usize) -> Self {
        Self { heap: Vec::new(), places: vec![ABSENT; count] }
    }

    /// Makes room for one more item.
    pub fn grow(&mut self) {
        self.places.push(ABSENT);
    }

    /// The least key and its item.
    #[inline]
    pub fn first(&self) -> Option<(f64, u32)> {
        self.heap.first().map(|&entry| (f64::from_bits((entry >> 64) as u64), entry as u32))
    }

    /// Takes out the first item.
    #[inline]
    pub fn pop(&mut self) -> Option<(f64, u32)> {
        self.first().inspect(|&(_, item)| self.remove(item))
    }

    /// Adds an item or moves it. An infinite key removes it.
    #[inline]
    pub fn set(&mut self, item: u32, key: f64) {
        if key == f64::INFINITY {
            return self.remove(item);
        }
        let entry = u128::from(key.to_bits()) << 64 | u128::from(item);
        match self.places[item as usize] {
            ABSENT => {
                self.heap.push(entry);
                self.lift(self.heap.len() - 1, entry);
            }
            place => self.replace(place as usize, entry),
        }
    }

    /// Takes out an item, if it is there.
    #[inline]
    pub fn remove(&mut self, item: u32) {
        let place = std::mem::replace(&mut self.places[item as usize], ABSENT);
        if place != ABSENT
            && let Some(last) = self.heap.pop()
            && (place as usize) < self.heap.len()
        {
            self.replace(place as usize, last);
        }
    }

    #[inline]
    fn replace(&mut self, place: usize, entry: u128) {
        if entry < self.heap[place] { self.lift(place, entry) } else { self.sink(place, entry) }
    }

    #[inline]
    fn lift(&mut self, mut place: usize, entry: u128) {
        while place > 0 && entry < self.heap[(place - 1) / 4] {
            self.put(place, self.heap[(place - 1) / 4]);
            place = (place - 1) / 4;
        }
        self.put(place, entry);
    }

    #[inline]
    fn sink(&mut self, mut place: usize, entry: u128) {
        let last = self.heap.len() - 1;
        while 4 * place < last {
            let child = |number: usize| (4 * place + number).min(last);
            let lesser = |a: usize, b: usize| {
                std::hint::select_unpredictable(self.heap[a] < self.heap[b], a, b)
            };
            let least = lesser(lesser(child(1), child(2)), lesser(child(3), child(4)));
            if entry < self.heap[least] {
                break;
            }
            self.put(place, self.heap[least]);
            place = least;
        }
        self.put(place, entry);
    }

    #[inline]
    fn put(&mut self, place: usize, entry: u128) {
        self.heap[place] = entry;
        self.places[entry as u32 as usize] = place as u32;
    }
}
