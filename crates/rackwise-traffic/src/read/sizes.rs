//! A table of how large flows are.

use rackwise_core::sheet::{Field, Sheet};
use rackwise_core::{Bytes, Distribution, Number, ParseError, Reading};

use crate::Sizes;

/// Reads a sheet with rising columns `size` and `cumulative`, which ends at 1 or at 100.
pub fn sizes(text: &str) -> Result<Reading<Sizes>, ParseError> {
    const FIELDS: [Field; 2] = [
        Field::required(&["size", "bytes"]).with_unit(),
        Field::required(&["cumulative", "cdf", "share", "probability"]).with_unit(),
    ];
    let sheet = Sheet::find_header(text, &FIELDS)?
        .map_or_else(|| Sheet::without_header(text, &FIELDS), Ok)?;
    let (mut points, mut last_line): (Vec<(f64, f64)>, _) = (Vec::new(), &text[..0]);
    let mut has_percentages = false;
    sheet.each_row(|row| {
        let point = (row.required::<Bytes>(0)?.bytes(), row.required::<Number>(1)?.value());
        if points.last().is_some_and(|last| point.0 < last.0 || point.1 < last.1) {
            return Err(row.fault_in_line(
                "this row is below the one before",
                "sort the rows by size, and add the shares up",
            ));
        }
        points.extend(points.is_empty().then_some((point.0, 0.0)).into_iter().chain([point]));
        last_line = row.line();
        has_percentages |= row.text(1)?.ends_with('%');
        Ok(())
    })?;
    let last = points
        .last()
        .filter(|&&(size, all)| size >= 1.0 && (all == 1.0 || (all == 100.0 && !has_percentages)));
    let shares =
        |&(_, all): &(f64, f64)| points.iter().map(|&(size, share)| (size, share / all)).collect();
    last.map(shares)
        .and_then(Distribution::cumulative)
        .map(|sizes| sheet.reading(Sizes(sizes)))
        .ok_or_else(|| {
            ParseError::at(
                text,
                last_line,
                "the table does not cover all flows",
                "end it with a positive size at 1 or 100%",
            )
        })
}
