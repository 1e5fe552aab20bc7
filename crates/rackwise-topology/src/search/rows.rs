//! Adjacency lists laid out for the vector kernels.

/// A list of vertices for each vertex.
///
/// Short lists are filled up with a blank vertex, numbered one past the last, whose values the
/// kernels keep neutral. Loops over a row then mostly have the same length, and the processor
/// predicts their end. No row is shorter than two.
#[derive(Debug, Clone, Default)]
pub(crate) struct Rows {
    starts: Vec<u32>,
    entries: Vec<u32>,
    /// The length of all rows, if they have the same.
    width: Option<usize>,
}

/// Beyond this length a mispredicted loop costs less than the padding would.
const LONGEST_PADDED: usize = 12;

impl Rows {
    pub(crate) fn new<I: Iterator<Item = u32>>(count: usize, row: impl Fn(u32) -> I) -> Self {
        let width = usual_width((0..count as u32).step_by(1 + count / 509).map(|v| row(v).count()));
        let mut starts = Vec::with_capacity(count + 1);
        let mut entries = Vec::with_capacity(count * width);
        for vertex in 0..count as u32 {
            let start = entries.len();
            starts.push(start as u32);
            entries.extend(row(vertex));
            entries.resize(entries.len().max(start + width), count as u32);
        }
        starts.push(entries.len() as u32);
        Self { width: (entries.len() == count * width).then_some(width), starts, entries }
    }

    /// The blank vertex.
    pub(crate) fn blank(&self) -> u32 {
        self.starts.len() as u32 - 1
    }

    /// A row with its padding.
    #[inline(always)]
    pub(crate) fn padded(&self, vertex: u32) -> &[u32] {
        let vertex = vertex as usize;
        &self.entries[self.starts[vertex] as usize..self.starts[vertex + 1] as usize]
    }

    /// A row without its padding.
    #[inline(always)]
    pub(crate) fn row(&self, vertex: u32) -> impl Iterator<Item = u32> {
        let blank = self.blank();
        self.padded(vertex).iter().copied().take_while(move |&entry| entry != blank)
    }

    /// Calls `visit` with each of the `vertices` and its padded row. For the common widths the
    /// compiler knows the row's length, and unrolls the caller's loop over it.
    #[inline(always)]
    pub(crate) fn each(&self, vertices: impl Iterator<Item = u32>, visit: impl FnMut(u32, &[u32])) {
        self.each_in_blocks::<1>(vertices, visit);
    }

    /// The same for all vertices of some blocks of `BLOCK` vertices.
    #[inline(always)]
    pub(crate) fn each_in_blocks<const BLOCK: usize>(
        &self,
        blocks: impl Iterator<Item = u32>,
        mut visit: impl FnMut(u32, &[u32]),
    ) {
        match self.width {
            Some(3) => self.each_of_width::<BLOCK, 3>(blocks, visit),
            Some(4) => self.each_of_width::<BLOCK, 4>(blocks, visit),
            Some(6) => self.each_of_width::<BLOCK, 6>(blocks, visit),
            _ => {
                let (starts, entries) = (&self.starts[..], &self.entries[..]);
                for first in blocks.map(|block| block as usize * BLOCK) {
                    for (vertex, span) in (first..).zip(starts[first..=first + BLOCK].windows(2)) {
                        visit(vertex as u32, &entries[span[0] as usize..span[1] as usize]);
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn each_of_width<const BLOCK: usize, const WIDTH: usize>(
        &self,
        blocks: impl Iterator<Item = u32>,
        mut visit: impl FnMut(u32, &[u32]),
    ) {
        let rows = self.entries.as_chunks::<WIDTH>().0.as_chunks::<BLOCK>().0;
        for block in blocks {
            for (vertex, row) in (block * BLOCK as u32..).zip(&rows[block as usize]) {
                visit(vertex, row);
            }
        }
    }
}

/// The length that nine rows in ten stay within, where padding to it would pay.
fn usual_width(lengths: impl Iterator<Item = usize>) -> usize {
    let mut lengths: Vec<usize> = lengths.collect();
    lengths.sort_unstable();
    let usual = lengths.get(lengths.len() * 9 / 10).copied();
    usual.filter(|&width| width <= LONGEST_PADDED).unwrap_or(0).max(2)
}
