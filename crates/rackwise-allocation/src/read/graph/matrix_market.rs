//! Matrix Market files of sparse square matrices.

use rackwise_core::ParseError;
use rackwise_core::sheet::lines;

use super::{Processes, Reading, whole};
use crate::graph::check_size;

/// Values are weights if all off the diagonal are whole and not negative. Otherwise only the pattern counts.
pub(super) fn read(text: &str) -> Result<Reading<Processes>, ParseError> {
    let banner = lines(text).next().unwrap_or(text);
    let fault = |line, cause: &str, remedy: &str| Err(ParseError::at(text, line, cause, remedy));
    let lower = banner.to_lowercase();
    let values = match lower.split_whitespace().collect::<Vec<_>>()[..] {
        ["%%matrixmarket", "matrix", "coordinate", "pattern", _] => 0,
        ["%%matrixmarket", "matrix", "coordinate", "integer" | "real" | "double", _] => 1,
        ["%%matrixmarket", "matrix", "coordinate", "complex", _] => 2,
        ["%%matrixmarket", "matrix", "array", ..] => {
            return fault(
                banner,
                "Matrix Market's dense `array` is not supported",
                "save it as `coordinate`, or as CSV",
            );
        }
        _ => {
            return fault(
                banner,
                "this is no banner of a sparse matrix",
                "write it like %%MatrixMarket matrix coordinate pattern symmetric",
            );
        }
    };
    let mut rows = lines(text).filter(|line| !line.starts_with('%'));
    let header = rows.next().unwrap_or(banner);
    let [count, columns, promised] = header
        .split_ascii_whitespace()
        .take(4)
        .map(|word| whole(text, word))
        .collect::<Result<Vec<_>, _>>()?[..]
    else {
        return fault(
            header,
            "this line does not give the size",
            "write the numbers of rows, columns and entries",
        );
    };
    if count != columns {
        return fault(
            header,
            "a matrix that is not square is not supported",
            "give one whose rows and columns are the same processes",
        );
    }
    check_size(count as usize, promised as usize / 2)
        .map_err(|error| ParseError::caused_by(text, header, error))?;

    let (mut entries, mut are_weights, mut words) = (Vec::new(), values == 1, Vec::new());
    for line in rows {
        words.clear();
        words.extend(line.split_ascii_whitespace());
        if words.len() != 2 + values {
            return fault(
                line,
                &format!("this entry does not have {} numbers", 2 + values),
                "give its row, its column and what the banner promises",
            );
        }
        let index = |word| match whole(text, word)? {
            index if (1..=count).contains(&index) => Ok(index as u32 - 1),
            index => Err(ParseError::at(
                text,
                word,
                format!("there is no row or column {index}"),
                format!("they are numbered from 1 to {count}"),
            )),
        };
        let (row, column, word) =
            (index(words[0])?, index(words[1])?, words.get(2).copied().unwrap_or("1"));
        let Some(value) = word.parse::<f64>().ok().filter(|value| value.is_finite()) else {
            return fault(
                word,
                "this is not a number",
                "write it with a decimal point, and no unit",
            );
        };
        are_weights &= row == column || (value >= 0.0 && value.fract() == 0.0);
        entries.push((row, column, word.parse().unwrap_or(value as u64)));
    }
    if entries.len() as u64 != promised {
        return fault(
            header,
            &format!("the header promises {promised} entries, and the file has {}", entries.len()),
            "check that it is whole",
        );
    }
    let traffic = entries
        .into_iter()
        .map(|(row, column, weight)| (row, column, if are_weights { weight } else { 1 }));
    let mut reading = Processes::of_traffic(count as usize, traffic.collect())
        .map_err(|error| ParseError::caused_by(text, header, error))?;
    reading.directed.take_if(|_| !lower.trim_end().ends_with("general"));
    let note = "The values are not all whole numbers of 0 or more, so each pair of rows that is linked counts as an edge of weight 1.";
    let notes = (values > 0 && !are_weights).then(|| note.to_owned()).into_iter().collect();
    Ok(Reading { value: if are_weights { reading } else { reading.unweighted() }, notes })
}
