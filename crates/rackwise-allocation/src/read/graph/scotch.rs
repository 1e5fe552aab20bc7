//! Scotch's source graphs, `.grf`.

use foldhash::HashMap;
use rackwise_core::ParseError;

use super::{Processes, Reading, located, whole};
use crate::graph::{Graph, check_size};

pub(super) fn read(text: &str) -> Result<Reading<Processes>, ParseError> {
    let mut words = text.split_ascii_whitespace();
    let mut next = || match words.next() {
        Some(word) => Ok((whole(text, word)?, word)),
        None => Err(ParseError::at(
            text,
            &text[text.trim_end().len()..],
            "the file ends before its last vertex does",
            "check that it is whole, and its header right",
        )),
    };
    let [(version, first), (count, header), (arcs, _), (base, _), (flags, flags_word)] =
        [next()?, next()?, next()?, next()?, next()?];
    if version != 0 {
        return Err(ParseError::at(
            text,
            first,
            "only Scotch's centralised graphs, of version 0, are supported",
            "gather it with dggath",
        ));
    } else if flags > 111 || base > 1 {
        return Err(ParseError::at(
            text,
            flags_word,
            "this line has no base of 0 or 1 with three flags",
            "write it like `0 000`",
        ));
    }
    check_size(count as usize, arcs as usize / 2)
        .map_err(|error| ParseError::caused_by(text, header, error))?;
    let [has_labels, has_edge_weights, has_loads] =
        [100, 10, 1].map(|digit| flags / digit % 10 != 0);

    let (mut offsets, mut ends, mut starts) = (vec![0], Vec::new(), Vec::new());
    let (mut labels, mut loads, mut weights) = (Vec::new(), Vec::new(), Vec::new());
    for _ in 0..count {
        labels.extend(has_labels.then(&mut next).transpose()?.map(|it| it.0));
        loads.extend(has_loads.then(&mut next).transpose()?.map(|it| it.0));
        let (degree, word) = next()?;
        starts.push(word);
        for _ in 0..degree {
            weights.extend(has_edge_weights.then(&mut next).transpose()?.map(|it| it.0));
            let (end, word) = next()?;
            ends.push(u32::try_from(end).map_err(|_| {
                ParseError::at(
                    text,
                    word,
                    format!("there is no vertex {end}"),
                    "use numbers below 2^32",
                )
            })?);
        }
        offsets.push(ends.len() as u32);
    }
    if let Some(extra) = words.next() {
        return Err(ParseError::at(
            text,
            extra,
            format!("the header promises {count} vertices, and the file goes on"),
            "correct the header",
        ));
    }

    let by_label: HashMap<u64, u32> = labels.iter().copied().zip(0..).collect();
    if let Some(twice) =
        (0..labels.len()).find(|&vertex| by_label[&labels[vertex]] as usize != vertex)
    {
        return Err(ParseError::at(
            text,
            starts[twice],
            format!("the label {} is used twice", labels[twice]),
            "give each vertex its own",
        ));
    }
    for (place, end) in ends.iter_mut().enumerate() {
        let vertex = if has_labels {
            by_label.get(&u64::from(*end)).copied()
        } else {
            end.checked_sub(base as u32)
        };
        *end = vertex.filter(|&vertex| u64::from(vertex) < count).ok_or_else(|| {
            let line = starts[offsets.partition_point(|&offset| offset as usize <= place) - 1];
            ParseError::at(
                text,
                line,
                format!("there is no vertex {end}"),
                "name the vertices by their labels, or from the header's base",
            )
        })?;
    }
    let name =
        |vertex: u32| labels.get(vertex as usize).copied().unwrap_or(u64::from(vertex) + base);
    let graph = Graph::new(offsets, ends, weights, loads)
        .map_err(|error| located(text, header, error, |vertex| starts[vertex as usize], name))?;
    if 2 * graph.edge_count() as u64 != arcs {
        let cause =
            format!("the header promises {arcs} arcs, and the file has {}", 2 * graph.edge_count());
        return Err(ParseError::at(text, header, cause, "count each edge from both ends"));
    }
    Ok(Processes { names: labels.iter().map(u64::to_string).collect(), ..graph.into() }.into())
}
