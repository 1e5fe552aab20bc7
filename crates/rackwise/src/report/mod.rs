//! A report as one HTML file that needs no network and runs no script.

mod drawing;
mod gantt;
mod plot;
mod sequence;
mod svg;

use maud::{DOCTYPE, Markup, PreEscaped, html};

pub use self::drawing::Drawing;
pub use self::gantt::{Bar, GanttChart};
pub use self::plot::{Axis, Plot, Series, Stroke};
pub use self::sequence::{Arrow, SequenceChart};
use crate::table::words::{count, heading};
use crate::table::{Column, Table};

/// A table in a report is cut off here; the CSV file has all of it.
const MOST_ROWS: usize = 200;
/// About this many characters of a table fit across the page.
const PAGE_WIDTH: usize = 130;

/// A page of results.
#[derive(Debug, Clone)]
pub struct Report {
    /// The heading of the page.
    pub title: String,
    /// Its body, from the top.
    pub blocks: Vec<Block>,
}

/// A part of a report. All text is plain, and is escaped when the page is made.
#[derive(Debug, Clone)]
pub enum Block {
    /// Starts a section.
    Heading(String),
    /// Starts a part of a section.
    Subheading(String),
    /// A paragraph.
    Text(String),
    /// A remark on the input, in smaller print.
    Note(String),
    /// The answer in a few sentences, set off from the rest.
    Findings(Vec<Finding>),
    /// A row of headline figures, each a value and what it is.
    Figures(Vec<(String, String)>),
    /// Plots, side by side where there is room.
    Plots(Vec<Plot>),
    /// A message sequence chart.
    Sequence(SequenceChart),
    /// A picture.
    Drawing(Drawing),
    /// A Gantt chart.
    Gantt(GanttChart),
    /// A table.
    Table(Table),
    /// Something that few will read, folded away under a label.
    Details(String, Vec<Block>),
    /// Text whose layout matters, such as a scenario.
    Code(String),
}

/// A sentence that the reader should not miss.
#[derive(Debug, Clone)]
pub struct Finding {
    /// Whether it is good news, bad news or just a fact.
    pub tone: Tone,
    /// The sentence.
    pub text: String,
}

/// What kind of news a [`Finding`] is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tone {
    /// Just a fact.
    Plain,
    /// All is well.
    Good,
    /// Something needs attention.
    Warning,
}

impl Tone {
    /// A finding in this tone.
    pub fn says(self, text: impl Into<String>) -> Finding {
        Finding { tone: self, text: text.into() }
    }

    fn class(self) -> &'static str {
        match self {
            Self::Plain => "plain",
            Self::Good => "good",
            Self::Warning => "warning",
        }
    }
}

impl Block {
    /// See [`Block::Heading`].
    pub fn heading(text: impl Into<String>) -> Self {
        Self::Heading(text.into())
    }

    /// See [`Block::Text`].
    pub fn text(text: impl Into<String>) -> Self {
        Self::Text(text.into())
    }
}

impl Report {
    /// The whole page.
    pub fn to_html(&self) -> String {
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:";
                    link rel="icon" href="data:,";
                    title { (self.title) }
                    style { (PreEscaped(include_str!("style.css"))) }
                }
                body {
                    main {
                        h1 { (self.title) }
                        @for block in &self.blocks { (render(block)) "\n" }
                    }
                    footer { "Made by rackwise " (env!("CARGO_PKG_VERSION")) }
                }
            }
        };
        page.into_string()
    }
}

fn render(block: &Block) -> Markup {
    html! {
        @match block {
            Block::Heading(text) => h2 { (text) },
            Block::Subheading(text) => h3 { (text) },
            Block::Text(text) => p { (with_code(text)) },
            Block::Note(text) => p.caption { "Note: " (with_code(text)) },
            Block::Findings(findings) => ul.findings {
                @for finding in findings { li class=(finding.tone.class()) { (with_code(&finding.text)) } }
            },
            Block::Figures(figures) => div.figures {
                @for (value, label) in figures { div { strong { (value) } span { (label) } } }
            },
            Block::Plots(plots) => div.plots { @for plot in plots { (plot.to_figure()) } },
            Block::Sequence(chart) => (chart.to_figure()),
            Block::Drawing(drawing) => (drawing.to_figure()),
            Block::Gantt(chart) => (chart.to_figure()),
            Block::Table(table) => (render_table(table)),
            Block::Details(label, blocks) => details {
                summary { (label) }
                @for block in blocks { (render(block)) }
            },
            Block::Code(text) => pre { (text) },
        }
    }
}

/// Sets what stands between backticks as code.
fn with_code(text: &str) -> Markup {
    let is_paired = text.matches('`').count().is_multiple_of(2);
    html! {
        @for (place, part) in text.split(|it| it == '`' && is_paired).enumerate() {
            @if place % 2 == 1 { code { (part) } } @else { (part) }
        }
    }
}

fn render_table(table: &Table) -> Markup {
    html! {
        @for panel in table.panels(PAGE_WIDTH) {
            @let columns: Vec<_> = panel.into_iter().map(|column| (column, column.is_text())).collect();
            div.scroll {
                table {
                    thead {
                        tr { @for (column, text) in &columns { th.text[*text] { (heading(&column.name)) } } }
                    }
                    tbody {
                        @for row in 0..table.row_count().min(MOST_ROWS) {
                            tr { @for (column, text) in &columns { (render_cell(column, row, *text)) } }
                        }
                    }
                }
            }
        }
        @if table.row_count() > MOST_ROWS {
            p.caption { "The first " (MOST_ROWS) " of " (count(table.row_count() as u64)) " rows." }
        }
    }
}

fn render_cell(column: &Column, row: usize, is_text: bool) -> Markup {
    let cell = column.display(row);
    let verdict = (column.name == "verdict").then_some(&cell);
    let is_prose = cell.len() > 40 && cell.contains(' ');
    html! { td.text[is_text].prose[is_prose] data-verdict=[verdict] { (cell) } }
}
