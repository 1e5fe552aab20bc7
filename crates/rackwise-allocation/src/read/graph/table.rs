//! Traffic as a table: a row for each pair, or a square matrix.

use foldhash::HashMap;
use rackwise_core::sheet::{Field, Sheet, cells_of_rows, is_total};
use rackwise_core::{Bytes, ParseError};

use super::{Processes, Reading, ranks};

const FIELDS: [Field; 3] = [
    Field::required(&["src", "source", "from", "sender"]),
    Field::required(&["dst", "destination", "dest", "target", "to", "receiver"]),
    Field::optional(&["bytes", "size", "weight", "volume", "traffic"]).with_unit(),
];

pub(super) fn read(text: &str) -> Result<Reading<Processes>, ParseError> {
    if let Some(sheet) = Sheet::find_header(text, &FIELDS)? {
        return pairs(text, &sheet);
    }
    let mut rows = cells_of_rows(text);
    let has_totals = drop_totals(&mut rows);
    let width = rows.iter().map(|row| row.1.len()).max().unwrap_or(0);
    let is_zero = |cell: &&str| cell.parse().is_ok_and(|it: Bytes| it.bytes() == 0.0);
    let has_zero_diagonal = |rows: &[(&str, Vec<&str>)]| {
        rows.len() == width
            && rows.iter().enumerate().all(|(place, row)| row.1.get(place).is_none_or(is_zero))
    };
    let is_numbered = |(first, below): (&(&str, Vec<&str>), _)| {
        [["0", "1", "2"], ["1", "2", "3"]].iter().any(|ranks| first.1 == ranks)
            && has_zero_diagonal(below)
    };
    let has_corner = rows.first().is_some_and(|row| row.1[0].is_empty());
    if width > 3
        || has_zero_diagonal(&rows)
        || has_corner
        || rows.split_first().is_some_and(is_numbered)
    {
        let mut reading = matrix(text, &rows)?;
        reading.notes.extend(has_totals.then(|| "Skipped the totals.".to_owned()));
        return Ok(reading);
    }
    // Words above pairs of numbers are a title or a header.
    let is_pair =
        |row: &(&str, Vec<&str>)| row.1.iter().take(2).all(|cell| cell.parse::<u64>().is_ok());
    let (words, below) = match &rows[..] {
        [first, below @ ..] if below.len() > 1 && !is_pair(first) && below.iter().all(is_pair) => {
            (Some(first.0), below[0].0.as_ptr().addr() - text.as_ptr().addr())
        }
        _ => (None, 0),
    };
    let shifted = |error: ParseError| {
        ParseError::in_span(
            text,
            below + error.span.start..below + error.span.end,
            error.cause,
            error.remedy,
        )
    };
    let mut reading = Sheet::without_header(&text[below..], &FIELDS)
        .and_then(|sheet| pairs(&text[below..], &sheet))
        .map_err(shifted)?;
    reading.notes.extend(
        words.map(|line| format!("Skipped `{line}`, and took the columns as src, dst and bytes.")),
    );
    Ok(reading)
}

/// Takes a last row and a last column of totals off a matrix, and returns whether it had any.
fn drop_totals(rows: &mut Vec<(&str, Vec<&str>)>) -> bool {
    let had_row = rows.pop_if(|row| is_total(row.1[0])).is_some();
    let column = rows
        .iter()
        .take(10)
        .find(|row| row.1.len() > 2 && row.1.last().is_some_and(|cell| is_total(cell)))
        .map(|row| row.1.len() - 1);
    column.into_iter().for_each(|width| rows.iter_mut().for_each(|row| row.1.truncate(width)));
    had_row || column.is_some()
}

/// A cell's bytes. Fractions of one would change the answer if they were rounded away.
fn bytes(text: &str, cell: &str, size: Bytes) -> Result<u64, ParseError> {
    match size.bytes() {
        bytes if bytes < 1000.0 && (bytes - bytes.round()).abs() > 1e-6 => Err(ParseError::at(
            text,
            cell,
            format!("`{cell}` is no whole number of bytes"),
            "give the weights in a smaller unit",
        )),
        bytes if bytes < 1e15 => Ok(bytes.round() as u64),
        bytes => Ok(cell.parse().unwrap_or(bytes as u64)),
    }
}

/// Processes that are all numbered are put in their order, and others as they first appear.
fn pairs(text: &str, sheet: &Sheet) -> Result<Reading<Processes>, ParseError> {
    let (mut names, mut numbers, mut traffic) = (Vec::new(), HashMap::default(), Vec::new());
    let mut has_weights = sheet.heading(2).is_some();
    sheet.each_row(|row| {
        let [from, to] = [row.text(0)?, row.text(1)?].map(|name| {
            *numbers.entry(name.to_owned()).or_insert_with(|| {
                names.push(name.to_owned());
                names.len() as u32 - 1
            })
        });
        has_weights |= row.optional_text(2).is_some();
        traffic.push((
            from,
            to,
            if has_weights { bytes(text, row.text(2)?, row.required(2)?)? } else { 1 },
        ));
        Ok(())
    })?;
    let (mut order, mut notes): (Vec<usize>, _) =
        ((0..names.len()).collect(), sheet.reading(()).notes);
    if let Some(ranks) = ranks(&names) {
        order.sort_by_key(|&place| ranks[place]);
        if let Some([before, _]) = order.array_windows().find(|[a, b]| ranks[*a] + 1 < ranks[*b]) {
            let missing = ranks[*before] + 1;
            notes.push(format!("Processes that are in no row are left out, and {missing} is the first. If it exists, add the row {missing},{missing},0."));
        }
    }
    let mut places = vec![0; order.len()];
    (0..).zip(&order).for_each(|(place, &name)| places[name] = place);
    let traffic = traffic
        .into_iter()
        .map(|(from, to, bytes)| (places[from as usize], places[to as usize], bytes));
    let reading = Processes::of_traffic(order.len(), traffic.collect())
        .map_err(|error| ParseError::caused_by(text, &text[..0], error))?;
    let names = order.into_iter().map(|place| std::mem::take(&mut names[place])).collect();
    Ok(Reading {
        value: Processes { names, ..if has_weights { reading } else { reading.unweighted() } },
        notes,
    })
}

/// It may have a title, a row of names above, and a column of the same names on the left.
fn matrix(text: &str, rows: &[(&str, Vec<&str>)]) -> Result<Reading<Processes>, ParseError> {
    let is_size = |cell: &&str| cell.parse::<Bytes>().is_ok();
    let width = rows.iter().map(|row| row.1.len()).max().unwrap_or(0);
    let is_title = |cells: &[&str]| {
        cells.len() < width.max(2)
            && !cells[0].is_empty()
            && !cells.iter().any(|cell| is_size(cell) || *cell == "-")
    };
    let titles = rows.iter().take_while(|row| is_title(&row.1)).count();
    let notes =
        rows[..titles].iter().map(|row| format!("Skipped the title `{}`.", row.0)).collect();
    let rows = &rows[titles..];
    let Some(((first_line, first), below)) = rows.split_first() else {
        return Err(ParseError::in_span(text, 0..0, "the file has no traffic", "add some"));
    };
    // An empty corner may also be the start of an empty diagonal, unless the first row counts up.
    let counts_up = ranks(&first[1..])
        .is_some_and(|ranks| ranks.len() > 1 && ranks.iter().all(|&it| it <= ranks.len() as u64));
    let is_blank = |cell: &&str| ["", "-"].contains(cell);
    let has_blank_diagonal = first[1..].iter().all(|cell| is_size(cell) || is_blank(cell))
        && rows.iter().enumerate().all(|(place, row)| row.1.get(place).is_none_or(is_blank));
    let has_left = rows.len() == width && !is_size(&first[0]) && (counts_up || !has_blank_diagonal);
    let has_top = has_left || rows.len() == width + 1;
    let (body, left) = (if has_top { below } else { rows }, usize::from(has_left));
    if body.len() + left != width {
        let cause = format!(
            "this is neither a square matrix, with {} rows of {} cells, nor a table of pairs",
            body.len(),
            width - left
        );
        return Err(ParseError::at(
            text,
            first_line,
            cause,
            "give each process a row and a column in one order, or start with the line src,dst,bytes",
        ));
    }
    let mut traffic = Vec::new();
    let mut columns: HashMap<&str, u32> = first[1..].iter().copied().zip(0..).collect();
    for (place, (_, cells)) in (0..).zip(body) {
        let from =
            if has_left { columns.remove(cells[0]) } else { Some(place) }.ok_or_else(|| {
                let cause = format!("the row `{}` has no column of its own", cells[0]);
                ParseError::at(
                    text,
                    cells[0],
                    cause,
                    "give the rows and the columns the same names",
                )
            })?;
        for (to, &cell) in
            (0..).zip(&cells[left..]).filter(|(_, cell)| !["", "0", "-"].contains(cell))
        {
            let size = cell.parse().map_err(|error| ParseError::caused_by(text, cell, error))?;
            traffic.extend(Some((from, to, bytes(text, cell, size)?)).filter(|edge| edge.2 > 0));
        }
    }
    let reading = Processes::of_traffic(body.len(), traffic)
        .map_err(|error| ParseError::caused_by(text, first_line, error))?;
    let names = first
        .iter()
        .skip(left)
        .filter(|_| has_top && first.len() == width)
        .map(|&name| name.to_owned())
        .collect();
    Ok(Reading { value: Processes { names, ..reading }, notes })
}
