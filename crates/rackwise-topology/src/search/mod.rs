//! What the searches from many sources at once have in common.
//!
//! A search gives each source of a batch one vector lane, and works on a vertex from the level at
//! which the first lane reaches it until the last one has. Sources that lie close together arrive
//! everywhere at about the same time, so each vertex is worked on only a few times, however large
//! the diameter is.

mod bit_set;
mod rows;
mod skeleton;
mod wave;

pub(crate) use rows::Rows;
pub(crate) use skeleton::{LARGEST_BLOCK, Skeleton};
pub(crate) use wave::Wave;

/// Of the arrays for even and odd levels: that of `level`, and the other with its blank vertex.
#[inline(always)]
pub(crate) fn by_parity<T>(
    arrays: &mut [Vec<T>; 2],
    level: usize,
    count: usize,
) -> (&mut [T], &mut [T]) {
    let [even, odd] = arrays;
    let (own, other) = if level.is_multiple_of(2) { (even, odd) } else { (odd, even) };
    (&mut own[..count], &mut other[..=count])
}

/// The kernels take this many vertices through one short loop after another. A single long loop
/// would leave the processor too little room to wait for several cache misses at once.
pub(crate) const CHUNK: usize = 128;

/// Combines the values of a padded row.
#[inline(always)]
pub(crate) fn fold<T>(row: &[u32], value: impl Fn(usize) -> T, combine: impl Fn(T, T) -> T) -> T {
    let mut result = combine(value(row[0] as usize), value(row[1] as usize));
    let (pairs, last) = row[2..].as_chunks();
    for &[a, b] in pairs {
        result = combine(result, combine(value(a as usize), value(b as usize)));
    }
    match last {
        &[a] => combine(result, value(a as usize)),
        _ => result,
    }
}
