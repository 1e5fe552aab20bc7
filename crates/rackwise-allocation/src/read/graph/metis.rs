//! METIS's graph files: a header, and then a line for each vertex.

use rackwise_core::ParseError;
use rayon::prelude::*;

use super::{located, whole};
use crate::graph::{Graph, check_size};

/// The text is read in parallel, in pieces of about this many bytes.
const PIECE: usize = 1 << 18;

#[derive(Clone, Copy)]
struct Header {
    vertices: u64,
    edges: u64,
    has_vertex_weights: bool,
    has_edge_weights: bool,
}

/// What some lines hold.
#[derive(Default)]
struct Piece {
    ends: Vec<u32>,
    neighbors: Vec<u32>,
    edge_weights: Vec<u64>,
    vertex_weights: Vec<u64>,
}

fn is_comment(line: &str) -> bool {
    line.trim_ascii_start().starts_with('%')
}

pub(super) fn read(text: &str) -> Result<Graph, ParseError> {
    if !text.contains('\n') && text.contains('\r') {
        return read(&text.replace('\r', "\n"));
    }
    let first = text
        .lines()
        .find(|line| !is_comment(line) && !line.trim_ascii().is_empty())
        .unwrap_or(text);
    let header = header(text, first)?;
    let after = &text[first.as_ptr().addr() - text.as_ptr().addr()..];
    // Blank lines at the end may be vertices with no edge, or nothing at all.
    let (whole_body, mut pieces) = (after.split_once('\n').map_or("", |it| it.1), Vec::new());
    let mut rest = whole_body.trim_ascii_end();
    while !rest.is_empty() {
        let end = rest
            .bytes()
            .skip(PIECE)
            .position(|byte| byte == b'\n')
            .map_or(rest.len(), |at| PIECE + at + 1);
        pieces.push(&rest[..end]);
        rest = &rest[end..];
    }
    let pieces: Vec<_> = pieces.into_par_iter().map(|lines| piece(text, lines, header)).collect();
    let pieces = pieces.into_iter().collect::<Result<Vec<_>, _>>()?;

    let vertex_lines = || whole_body.split('\n').filter(|line| !is_comment(line));
    let (listed, arcs) = pieces
        .iter()
        .fold((0, 0), |sum, it| (sum.0 + it.ends.len() as u64, sum.1 + it.neighbors.len() as u64));
    let blank = whole_body[whole_body.trim_ascii_end().len()..].matches('\n').count() as u64
        + u64::from(listed == 0);
    if listed > header.vertices
        || listed + if header.has_vertex_weights { 0 } else { blank } < header.vertices
    {
        let cause = format!(
            "the header promises {} vertices, and the file has lines for {listed}",
            header.vertices
        );
        let line = vertex_lines()
            .skip(header.vertices as usize)
            .find(|line| !line.trim_ascii().is_empty());
        return Err(ParseError::at(
            text,
            line.unwrap_or(first),
            cause,
            "give each vertex one line; a blank line is a vertex with no edge",
        ));
    }
    let mut all = Piece {
        ends: Vec::with_capacity(header.vertices as usize + 1),
        neighbors: Vec::with_capacity(arcs as usize),
        ..Piece::default()
    };
    all.ends.push(0);
    for piece in pieces {
        all.ends.extend(piece.ends.iter().map(|end| end + all.neighbors.len() as u32));
        all.neighbors.extend(piece.neighbors);
        all.edge_weights.extend(piece.edge_weights);
        all.vertex_weights.extend(piece.vertex_weights);
    }
    all.ends.resize(header.vertices as usize + 1, arcs as u32);
    let graph = Graph::new(all.ends, all.neighbors, all.edge_weights, all.vertex_weights).map_err(
        |error| {
            located(
                text,
                first,
                error,
                |vertex| vertex_lines().nth(vertex as usize).unwrap_or(first),
                |vertex| u64::from(vertex) + 1,
            )
        },
    )?;
    if arcs != 2 * header.edges {
        let cause =
            format!("the header promises {} edges, and the file has {}", header.edges, arcs / 2);
        return Err(ParseError::at(text, first, cause, "count each edge once"));
    }
    Ok(graph)
}

fn header(text: &str, line: &str) -> Result<Header, ParseError> {
    let fault = |cause: &str, remedy| Err(ParseError::at(text, line, cause, remedy));
    let numbers = line
        .split_ascii_whitespace()
        .take(5)
        .map(|word| whole(text, word))
        .collect::<Result<Vec<_>, _>>()?;
    let (vertices, edges, format) = match numbers[..] {
        [vertices, edges] => (vertices, edges, 0),
        [vertices, edges, format] | [vertices, edges, format, 0 | 1] => (vertices, edges, format),
        [_, _, _, _] => {
            return fault(
                "several weights for a vertex are not supported",
                "keep the one that should be balanced",
            );
        }
        _ => {
            return fault(
                "this is no METIS header",
                "write the numbers of vertices and edges, or name a table's file .csv",
            );
        }
    };
    check_size(vertices as usize, edges as usize)
        .map_err(|error| ParseError::caused_by(text, line, error))?;
    match format {
        0 | 1 | 10 | 11 => Ok(Header {
            vertices,
            edges,
            has_vertex_weights: format >= 10,
            has_edge_weights: format % 10 == 1,
        }),
        100 | 101 | 110 | 111 => fault(
            "vertex sizes, for the volume of communication, are not supported",
            "leave them out",
        ),
        _ => fault(
            "the header's format is not 0, 1, 10 or 11",
            "correct it, or name a table's file .csv",
        ),
    }
}

fn piece(text: &str, lines: &str, header: Header) -> Result<Piece, ParseError> {
    let (mut it, bytes, mut at) = (Piece::default(), lines.as_bytes(), 0);
    it.neighbors.reserve(bytes.len() / 4);
    while at < bytes.len() {
        let (start, mut words) = (at, usize::from(!header.has_vertex_weights));
        let line = || lines[start..].lines().next().unwrap_or_default();
        while let Some(&byte) = bytes.get(at).filter(|&&byte| byte != b'\n') {
            if byte.is_ascii_whitespace() {
                at += 1;
                continue;
            } else if byte == b'%' && is_comment(line()) {
                (at, words) = (start + line().len(), usize::MAX);
                continue;
            }
            let (number, length) = match short_number(&bytes[at..]) {
                Some(found) => found,
                None => lines[at..]
                    .split_ascii_whitespace()
                    .next()
                    .map_or(Ok((0, 1)), |word| Ok((whole(text, word)?, word.len())))?,
            };
            if words == 0 {
                it.vertex_weights.push(number);
            } else if header.has_edge_weights && words % 2 == 0 {
                it.edge_weights.push(number);
            } else if number.wrapping_sub(1) < header.vertices {
                it.neighbors.push(number as u32 - 1);
            } else {
                let remedy = format!("vertices are numbered from 1 to {}", header.vertices);
                return Err(ParseError::at(
                    text,
                    &lines[at..at + length],
                    format!("there is no vertex {number}"),
                    remedy,
                ));
            }
            (words, at) = (words + 1, at + length);
        }
        at += 1;
        if words == 0 || (header.has_edge_weights && words % 2 == 0) {
            return Err(ParseError::at(
                text,
                line(),
                "a weight is missing on this line",
                "give all that the header's format promises",
            ));
        } else if words != usize::MAX {
            it.ends.push(it.neighbors.len() as u32);
        }
    }
    Ok(it)
}

/// A number of up to seven digits before a blank, and its length. All digits are handled at once, as
/// a loop over them would take a third of a partition's time.
#[inline]
fn short_number(bytes: &[u8]) -> Option<(u64, usize)> {
    const ONES: u64 = u64::MAX / 255;
    let digits = u64::from_le_bytes(*bytes.first_chunk()?) ^ (ONES * u64::from(b'0'));
    let length =
        ((digits | digits.wrapping_add(ONES * 6)) & (ONES * 0xf0)).trailing_zeros() as usize / 8;
    if !(1..8).contains(&length) || !bytes[length].is_ascii_whitespace() {
        return None;
    }
    let pairs =
        (digits << (64 - 8 * length)).wrapping_mul(10 << 8 | 1) >> 8 & 0x00ff_00ff_00ff_00ff;
    let fours = pairs.wrapping_mul(100 << 16 | 1) >> 16 & 0x0000_ffff_0000_ffff;
    Some((fours.wrapping_mul(10_000 << 32 | 1) >> 32, length))
}
