//! A sweep's report: its results against what varies.

use foldhash::HashMap;
use rackwise_core::stats::Estimate;

use super::Sweep;
use crate::report::{Axis, Block, Finding, Plot, Series, Tone};
use crate::table::words::{counted, heading, listed};
use crate::table::{Cell, Column, Table};

const MOST_RESULTS: usize = 4;
const MOST_LINES: usize = 7;
const MOST_POINTS: usize = 120;
const MOST_ROWS: usize = 100;
const MOST_BARS: usize = 24;

/// A key of the summary that tells rows apart.
struct Dimension<'a> {
    column: &'a Column,
    /// For each row, which of the distinct values it has, in order of appearance.
    places: Vec<u32>,
    count: usize,
}

impl<'a> Dimension<'a> {
    fn of(column: &'a Column) -> Self {
        let mut seen = HashMap::default();
        let place = |cell: &'a Cell| {
            let (next, text) =
                (seen.len() as u32, if let Cell::Text(text) = cell { &text[..] } else { "" });
            *seen
                .entry((cell.number().map(f64::to_bits), text, *cell == Cell::Flag(true)))
                .or_insert(next)
        };
        Self { column, places: column.cells.iter().map(place).collect(), count: seen.len() }
    }

    fn is_numeric(&self) -> bool {
        self.column.cells.iter().all(|cell| cell.number().is_some())
    }

    fn describe(&self, row: usize) -> String {
        format!(
            "{} {}",
            heading(self.column.name.trim_end_matches("_share")),
            self.column.display(row)
        )
    }
}

fn describe(dimensions: &[&Dimension], row: usize) -> String {
    dimensions.iter().map(|it| it.describe(row)).collect::<Vec<_>>().join(", ")
}

/// `points` has the point of each row of the summary.
pub(super) fn blocks(sweep: &Sweep, summary: &Table, points: &[u32]) -> Vec<Block> {
    let (keys, values) = summary.columns().split_at(summary.key_count());
    // A key of the study that only follows the axes would cut each line into single points.
    let splits_a_point = |column: &Column| {
        (1..points.len())
            .any(|row| points[row] == points[row - 1] && column.cells[row] != column.cells[row - 1])
    };
    let keys = keys
        .iter()
        .enumerate()
        .filter(|(place, column)| *place < sweep.strides.len() || splits_a_point(column));
    let owned: Vec<Dimension> =
        keys.map(|(_, column)| Dimension::of(column)).filter(|it| it.count > 1).collect();
    let dimensions: Vec<&Dimension> = owned.iter().collect();
    let results = results(sweep, values);

    let trials = if sweep.trials > 1 {
        format!(
            ", each a mean of {} with its 95% confidence interval",
            counted(sweep.trials, "trial")
        )
    } else {
        String::new()
    };
    let varied: Vec<String> = dimensions.iter().map(|it| heading(&it.column.name)).collect();
    let over = if varied.is_empty() { String::new() } else { format!(" over {}", listed(&varied)) };
    let mut findings = vec![
        Tone::Plain
            .says(format!("The sweep has {}{over}{trials}.", counted(points.len(), "point"))),
    ];
    findings.extend(results.iter().take(2).filter_map(|result| extremes(result, &dimensions)));
    let mut blocks = vec![Block::Findings(findings)];

    let mut across: Vec<&Dimension> =
        dimensions.iter().copied().filter(|it| it.is_numeric()).collect();
    across.sort_by_key(|it| std::cmp::Reverse(it.count));
    if across.is_empty() {
        blocks.push(Block::Plots(results.iter().map(|result| bars(result, &dimensions)).collect()));
    }
    for x in across.into_iter().take(3) {
        let others: Vec<&Dimension> =
            dimensions.iter().copied().filter(|it| !std::ptr::eq(*it, x)).collect();
        let (lines, is_all) = lines(&others, points.len());
        let plot = |result: &&Column| {
            let plot = against(x.column, result, &others, &lines);
            if is_all {
                plot
            } else {
                plot.captioned("The lines are an even choice from all that there are.")
            }
        };
        blocks.extend([
            Block::heading(format!("Against {}", heading(&x.column.name))),
            Block::Plots(results.iter().map(plot).collect()),
        ]);
    }
    blocks.extend([Block::heading("All points"), Block::Table(summary.head(MOST_ROWS))]);
    blocks.extend((points.len() > MOST_ROWS).then(|| {
        Block::Text(format!(
            "These are the first {MOST_ROWS} of {}. `summary.csv` has all.",
            counted(points.len(), "row")
        ))
    }));
    blocks
}

/// The study's headline figures that vary, or else others that do, or else its first headline.
fn results<'a>(sweep: &Sweep, columns: &'a [Column]) -> Vec<&'a Column> {
    let varies = |column: &&Column| {
        let mut numbers = column.cells.iter().filter_map(Cell::number);
        numbers
            .next()
            .is_some_and(|first| numbers.any(|other| (other - first).abs() > 1e-9 * first.abs()))
    };
    let headlines = sweep
        .scenario
        .study
        .headlines()
        .iter()
        .filter_map(|name| columns.iter().find(|column| column.name == *name));
    let mut chosen: Vec<&Column> = headlines.clone().filter(varies).take(MOST_RESULTS).collect();
    if chosen.is_empty() {
        chosen.extend(headlines.take(1).chain(columns.iter().filter(varies)).take(MOST_RESULTS));
    }
    chosen
}

fn extremes(result: &Column, dimensions: &[&Dimension]) -> Option<Finding> {
    let values =
        || result.cells.iter().enumerate().filter_map(|(row, cell)| Some((row, cell.number()?)));
    let least = values().reduce(|best, next| if next.1 < best.1 { next } else { best })?.0;
    let most = values().reduce(|best, next| if next.1 > best.1 { next } else { best })?.0;
    let (name, [low, high]) = (heading(&result.name), [least, most].map(|row| result.display(row)));
    Some(Tone::Plain.says(if low == high {
        format!("The {name} is {low} throughout.")
    } else {
        format!(
            "The {name} is least at {}: {low}. It is greatest at {}: {high}.",
            describe(dimensions, least),
            describe(dimensions, most)
        )
    }))
}

/// Whether a place is among so many that are spread evenly from the first to the last of `count`.
fn is_chosen(place: usize, count: usize, wanted: usize) -> bool {
    let (last, gaps) = (count.max(2) - 1, wanted.max(1) - 1);
    wanted >= count || place == ((place * gaps + last / 2) / last * last + gaps / 2) / gaps.max(1)
}

/// The rows of each line, one for each mix of the other dimensions' values, and whether none is left out.
fn lines(others: &[&Dimension], rows: usize) -> (Vec<Vec<usize>>, bool) {
    let mut wanted: Vec<usize> = others.iter().map(|it| it.count.min(MOST_LINES)).collect();
    while wanted.iter().fold(1usize, |all, &count| all.saturating_mul(count)) > MOST_LINES {
        wanted.iter_mut().max().into_iter().for_each(|most| *most -= 1);
    }
    let is_shown = |&row: &usize| {
        others
            .iter()
            .zip(&wanted)
            .all(|(it, &wanted)| is_chosen(it.places[row] as usize, it.count, wanted))
    };
    let mut lines: Vec<Vec<usize>> = Vec::new();
    for row in (0..rows).filter(is_shown) {
        match lines
            .iter_mut()
            .find(|line| others.iter().all(|it| it.places[line[0]] == it.places[row]))
        {
            Some(line) => line.push(row),
            None => lines.push(vec![row]),
        }
    }
    (lines, others.iter().zip(wanted).all(|(it, wanted)| it.count == wanted))
}

fn against(x: &Column, y: &Column, others: &[&Dimension], lines: &[Vec<usize>]) -> Plot {
    let ((across, x_factor), (up, y_factor)) = (axis(x, 16.0), axis(y, 100.0));
    let series = |rows: &Vec<usize>| {
        let shown =
            rows.iter().enumerate().filter(|(place, _)| is_chosen(*place, rows.len(), MOST_POINTS));
        let point = |(_, &row): (usize, &usize)| {
            let margin = if let Cell::Estimate(_, margin) = y.cells[row] {
                Some(margin * y_factor)
            } else {
                None
            };
            Some((
                x.cells[row].number()? * x_factor,
                Estimate { value: y.cells[row].number()? * y_factor, margin },
            ))
        };
        Series::estimates(describe(others, rows[0]), shown.filter_map(point))
    };
    Plot::lines(capital(&heading(&y.name)), across, up, lines.iter().map(series).collect())
}

/// A column's axis, and what its numbers are multiplied by there. It is logarithmic if they span so great
/// a ratio, and most would otherwise crowd at the low end.
fn axis(column: &Column, span: f64) -> (Axis, f64) {
    let units = [
        ("_bytes_per_s", " (bit/s)", 8.0),
        ("_bytes", " (bytes)", 1.0),
        ("_s", " (s)", 1.0),
        ("_j", " (J)", 1.0),
        ("_w", " (W)", 1.0),
    ];
    let (_, unit, factor) =
        units.into_iter().find(|unit| column.name.ends_with(unit.0)).unwrap_or(("", "", 1.0));
    let label = capital(&heading(column.name.trim_end_matches("_bytes"))) + unit;
    let numbers = || column.cells.iter().filter_map(Cell::number);
    let (least, most) = (numbers().fold(f64::MAX, f64::min), numbers().fold(f64::MIN, f64::max));
    let is_crowded = 2 * numbers().filter(|&it| it <= most / 4.0).count() > numbers().count();
    let axis = match () {
        () if column.name.ends_with("_share") => Axis::share(label),
        () if column.cells.iter().all(|cell| matches!(cell, Cell::Count(_))) => Axis::count(label),
        () => Axis::new(label),
    };
    (if least > 0.0 && most >= span * least && is_crowded { axis.log() } else { axis }, factor)
}

fn bars(result: &Column, dimensions: &[&Dimension]) -> Plot {
    let label = |row| {
        if dimensions.is_empty() { "all trials".to_owned() } else { describe(dimensions, row) }
    };
    let rows = result
        .cells
        .iter()
        .enumerate()
        .take(MOST_BARS)
        .map(|(row, cell)| (label(row), cell.number().unwrap_or(0.0), result.display(row)));
    let plot = Plot::ranking(capital(&heading(&result.name)), rows);
    if result.cells.len() > MOST_BARS {
        plot.captioned(format!("The first {MOST_BARS} points."))
    } else {
        plot
    }
}

fn capital(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
