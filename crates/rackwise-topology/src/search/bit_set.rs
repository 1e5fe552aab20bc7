//! A set of numbers that is quick to list in order, however few it holds.

#[derive(Debug)]
pub(super) struct BitSet {
    words: Vec<u64>,
    /// A bit for each word that may not be zero.
    summary: Vec<u64>,
}

impl BitSet {
    pub(super) fn new(count: usize) -> Self {
        Self { words: vec![0; count.div_ceil(64)], summary: vec![0; count.div_ceil(64 * 64)] }
    }

    pub(super) fn extend(&mut self, members: impl ExactSizeIterator<Item = u32> + Clone) {
        let (words, summary) = (&mut self.words[..], &mut self.summary[..]);
        members.clone().for_each(|member| words[member as usize / 64] |= 1 << (member % 64));
        if members.len() < words.len() / 4 {
            let touched = members.map(|member| member as usize / 64);
            touched.for_each(|word| summary[word / 64] |= 1 << (word % 64));
        } else {
            for (bits, words) in summary.iter_mut().zip(words.chunks(64)) {
                *bits = words.iter().rfold(0, |bits, &word| bits << 1 | u64::from(word != 0));
            }
        }
    }

    #[inline(always)]
    pub(super) fn remove(&mut self, members: &[u32]) {
        let words = &mut self.words[..];
        members.iter().for_each(|&member| words[member as usize / 64] &= !(1 << (member % 64)));
    }

    pub(super) fn clear(&mut self) {
        for (bits, words) in self.summary.iter_mut().zip(self.words.chunks_mut(64)) {
            if std::mem::take(bits) != 0 {
                words.fill(0);
            }
        }
    }

    /// Writes the members to the start of `room`, which needs 72 spare places, and counts them.
    #[inline(always)]
    pub(super) fn list(&mut self, room: &mut [u32]) -> usize {
        let mut count = 0;
        for (block, summary) in self.summary.iter_mut().enumerate() {
            let mut left = *summary;
            while left != 0 {
                let bit = left.trailing_zeros();
                left &= left - 1;
                let index = 64 * block + bit as usize;
                let mut word = self.words[index];
                *summary &= !(u64::from(word == 0) << bit);
                // Writing past the last member is cheaper than a loop of unpredictable length.
                let places = &mut room[count..count + 64 + 8];
                let (mut written, mut first) = (0, 64 * index as u32);
                count += word.count_ones() as usize;
                while word != 0 {
                    let skipped = word.trailing_zeros();
                    (word, first) = (word >> skipped, first + skipped);
                    let byte = word as u8;
                    places[written..written + 8]
                        .copy_from_slice(&BITS_OF[usize::from(byte)].map(|bit| first + bit));
                    written += byte.count_ones() as usize;
                    (word, first) = (word >> 8, first + 8);
                }
            }
        }
        count
    }
}

/// For each byte, the places of its set bits.
static BITS_OF: [[u32; 8]; 256] = {
    let mut table = [[0; 8]; 256];
    let mut entry = 0;
    while entry < 256 * 8 {
        let (byte, bit) = (entry / 8, entry % 8);
        table[byte][(byte & ((1 << bit) - 1)).count_ones() as usize] = bit as u32;
        entry += 1;
    }
    table
};
