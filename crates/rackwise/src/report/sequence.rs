//! A message sequence chart: a vertical lane for each party, and time running down.

use maud::{Markup, html};

use super::plot::color;

const LANE_WIDTH: usize = 170;
const ROW_HEIGHT: usize = 22;
const TOP: usize = 44;

/// Who sent what to whom, and in which order it arrived.
#[derive(Debug, Clone)]
pub struct SequenceChart {
    /// The heading of each lane.
    pub lanes: Vec<String>,
    /// The messages.
    pub arrows: Vec<Arrow>,
    /// What a party does by itself, as its lane, the row and a label.
    pub marks: Vec<(usize, usize, String)>,
    /// The text under the chart.
    pub caption: String,
}

/// One message in a [`SequenceChart`].
#[derive(Debug, Clone)]
pub struct Arrow {
    /// The sender's lane, and the row in which it sends.
    pub from: (usize, usize),
    /// The receiver's lane, and the row in which the message arrives or is lost.
    pub to: (usize, usize),
    /// What the message says.
    pub label: String,
    /// Messages of one kind share a colour.
    pub kind: usize,
    /// Whether it never arrives.
    pub lost: bool,
}

impl SequenceChart {
    pub(super) fn to_figure(&self) -> Markup {
        let rows =
            self.arrows.iter().map(|arrow| arrow.to.1).chain(self.marks.iter().map(|mark| mark.1));
        let (width, height) = (self.lanes.len() * LANE_WIDTH + 80, y(rows.max().unwrap_or(0) + 1));
        html! {
            figure {
                div.scroll {
                    svg.sequence width=(width) height=(height) role="img" {
                        @for (lane, name) in self.lanes.iter().enumerate() {
                            text x=(x(lane)) y="16" text-anchor="middle" font-weight="700" { (name) }
                            line x1=(x(lane)) x2=(x(lane)) y1="24" y2=(height) stroke="#9aa6b6" {}
                        }
                        @for arrow in &self.arrows { (shaft(arrow)) }
                        @for arrow in &self.arrows {
                            // Each row has one label, on the side that its arrow does not come from.
                            @let text = if arrow.lost { format!("{} lost", arrow.label) } else { arrow.label.clone() };
                            (label(arrow.to, arrow.from.0 < arrow.to.0, &text, color(arrow.kind)))
                        }
                        @for (lane, row, text) in &self.marks {
                            circle cx=(x(*lane)) cy=(y(*row)) r="4" fill="#1c2430" {}
                            (label((*lane, *row), true, text, "#1c2430"))
                        }
                    }
                }
                figcaption { p { (self.caption) } }
            }
        }
    }
}

fn x(lane: usize) -> usize {
    40 + LANE_WIDTH / 2 + lane * LANE_WIDTH
}

fn y(row: usize) -> usize {
    TOP + row * ROW_HEIGHT
}

fn shaft(arrow: &Arrow) -> Markup {
    let [(x1, y1), (x2, y2)] = [arrow.from, arrow.to].map(|(lane, row)| (x(lane), y(row)));
    let degrees = (y2 as f64 - y1 as f64).atan2(x2 as f64 - x1 as f64).to_degrees();
    let (head, turn) =
        if arrow.lost { ("M-4-4 4 4M-4 4 4-4", 0.0) } else { ("M-9-3 0 0-9 3Z", degrees) };
    html! {
        g stroke=(color(arrow.kind)) fill=(color(arrow.kind)) {
            line x1=(x1) y1=(y1) x2=(x2) y2=(y2) opacity="0.7" stroke-dasharray=[arrow.lost.then_some("4 4")] {}
            path d=(head) stroke-width=[arrow.lost.then_some(2)] transform=(format!("translate({x2} {y2}) rotate({turn:.0})")) {}
        }
    }
}

fn label((lane, row): (usize, usize), on_the_right: bool, text: &str, color: &str) -> Markup {
    let (x, anchor) = if on_the_right { (x(lane) + 8, "start") } else { (x(lane) - 8, "end") };
    html! {
        text x=(x) y=(y(row) + 4) text-anchor=(anchor) fill=(color) stroke="#fff" stroke-width="4" paint-order="stroke" { (text) }
    }
}
