//! The rows of sums and means that end a spreadsheet.

use super::cells::{LINE_BREAKS, Separator};
use crate::split_number;

/// What spreadsheets call them, in the commonest languages.
#[rustfmt::skip]
const LABELS: &[&str] = &[
    "total", "totals", "grand total", "subtotal", "sum", "average", "mean", "summe", "gesamt", "gesamtergebnis", "ergebnis",
    "mittelwert", "somme", "moyenne", "suma", "promedio", "totale", "totaal", "итого", "合计", "合計", "总计", "総計", "平均", "합계",
];

/// Whether a cell heads a spreadsheet's row or column of totals, as `Total:` and `Total (2 hosts)` do.
pub fn is_total(cell: &str) -> bool {
    let label =
        cell.split(['(', ':']).next().filter(|_| !cell.contains(':') || cell.ends_with(':'));
    label.is_some_and(|label| {
        label.len() < 20 && LABELS.contains(&&*label.trim_end().to_lowercase())
    })
}

/// The text above the last rows that hold such a label and only figures, and those labels from the top.
pub(super) fn split_off(text: &str, separator: Separator) -> (&str, Vec<&str>) {
    let (mut body, mut labels, mut cells) = (text, Vec::new(), Vec::new());
    loop {
        let filled = body.trim_end_matches(|it: char| it.is_whitespace() || ",;|".contains(it));
        let Some(start) = filled.rfind(LINE_BREAKS) else { break };
        separator.split(&filled[start + 1..], &mut cells);
        cells.retain(|cell| !["", "-"].contains(cell));
        let is_figure = |cell: &&str| {
            cell.starts_with(|it: char| it.is_ascii_digit()) || split_number(cell).is_ok()
        };
        match &cells[..] {
            [label, figures @ ..] if is_total(label) && figures.iter().all(is_figure) => {
                labels.push(*label)
            }
            _ => break,
        }
        body = &text[..=start];
    }
    labels.reverse();
    (body, labels)
}
