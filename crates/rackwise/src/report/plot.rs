//! What a plot shows, and its frame of title, legend and caption.

use maud::{Markup, PreEscaped, html};
use rackwise_core::stats::Estimate;

use super::svg;

/// Colours that stay apart for colour-blind readers (Okabe and Ito's, without the yellow).
const COLORS: [&str; 7] =
    ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#444444"];

/// A plot with its title and caption.
#[derive(Debug, Clone)]
pub struct Plot {
    title: String,
    caption: String,
    body: Body,
}

#[derive(Debug, Clone)]
enum Body {
    Drawn(Content),
    /// Each row's label, its value, and that as text.
    Ranking(Vec<(String, f64, String)>),
}

#[derive(Debug, Clone)]
pub(super) enum Content {
    Lines { x: Axis, y: Axis, series: Vec<Series> },
    Bars { category: String, value: Axis, bars: Vec<(String, f64)> },
}

/// A labelled axis.
#[derive(Debug, Clone)]
pub struct Axis {
    pub(super) label: String,
    pub(super) log: bool,
    pub(super) percent: bool,
    pub(super) from_zero: bool,
    pub(super) whole: bool,
}

impl Axis {
    /// A linear axis that spans its data. The label names the quantity and its unit.
    pub fn new(label: impl Into<String>) -> Self {
        Self { label: label.into(), log: false, percent: false, from_zero: false, whole: false }
    }

    /// An axis from zero that shows fractions as percentages.
    pub fn share(label: impl Into<String>) -> Self {
        Self { percent: true, ..Self::new(label).starting_at_zero() }
    }

    /// An axis that labels whole numbers only.
    pub fn count(label: impl Into<String>) -> Self {
        Self { whole: true, ..Self::new(label) }
    }

    /// Makes the axis logarithmic. Points that are not positive are then left out.
    #[must_use]
    pub fn log(self) -> Self {
        Self { log: true, ..self }
    }

    /// Makes a linear axis include zero.
    #[must_use]
    pub fn starting_at_zero(self) -> Self {
        Self { from_zero: true, ..self }
    }
}

/// One line of a plot, with a band where its points have confidence intervals.
#[derive(Debug, Clone)]
pub struct Series {
    pub(super) name: String,
    pub(super) points: Vec<(f64, Estimate)>,
    pub(super) stroke: Stroke,
}

/// How a series is drawn.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stroke {
    /// A line through marked points, for measurements.
    Points,
    /// A plain line.
    Line,
    /// A dashed line, for formulas and bounds.
    Dashed,
    /// Each value holds until the next x, for histograms.
    Steps,
}

impl Series {
    /// A line through estimates.
    pub fn estimates(
        name: impl Into<String>,
        points: impl IntoIterator<Item = (f64, Estimate)>,
    ) -> Self {
        let mut points: Vec<_> = points.into_iter().collect();
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        Self { name: name.into(), points, stroke: Stroke::Points }
    }

    /// A line through exact values.
    pub fn exact(name: impl Into<String>, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self::estimates(
            name,
            points.into_iter().map(|(x, value)| (x, Estimate { value, margin: None })),
        )
    }

    /// The share of some values that each x is not below, in at most about 400 steps.
    pub fn cumulative(name: impl Into<String>, mut values: Vec<f64>) -> Self {
        values.sort_by(f64::total_cmp);
        let count = values.len();
        let places =
            (0..count).filter(|&place| place % count.div_ceil(400) == 0 || place + 1 == count);
        let points = places.map(|place| (values[place], (place + 1) as f64 / count as f64));
        Self::exact(name, values.first().map(|&least| (least, 0.0)).into_iter().chain(points))
            .drawn(Stroke::Line)
    }

    /// Draws the series another way.
    #[must_use]
    pub fn drawn(self, stroke: Stroke) -> Self {
        Self { stroke, ..self }
    }
}

impl Plot {
    /// Lines over two axes.
    pub fn lines(title: impl Into<String>, x: Axis, y: Axis, series: Vec<Series>) -> Self {
        Self {
            title: title.into(),
            caption: String::new(),
            body: Body::Drawn(Content::Lines { x, y, series }),
        }
    }

    /// A bar for each of a few values, with a short label under each.
    pub fn bars(
        title: impl Into<String>,
        category: &str,
        value: Axis,
        bars: Vec<(String, f64)>,
    ) -> Self {
        let content = Content::Bars { category: category.to_owned(), value, bars };
        Self { title: title.into(), caption: String::new(), body: Body::Drawn(content) }
    }

    /// A lying bar for each of a few values, between a label of any length and the value as text.
    pub fn ranking(
        title: impl Into<String>,
        rows: impl IntoIterator<Item = (String, f64, String)>,
    ) -> Self {
        Self {
            title: title.into(),
            caption: String::new(),
            body: Body::Ranking(rows.into_iter().collect()),
        }
    }

    /// Sets the text under the plot.
    #[must_use]
    pub fn captioned(self, caption: impl Into<String>) -> Self {
        Self { caption: caption.into(), ..self }
    }

    /// The legend is HTML under the plot, where long names wrap and cover nothing.
    pub(super) fn to_figure(&self) -> Markup {
        let series = match &self.body {
            Body::Drawn(Content::Lines { series, .. }) if series.len() > 1 => &series[..],
            _ => &[],
        };
        html! {
            figure {
                h4 { (self.title) }
                @match &self.body {
                    Body::Ranking(rows) => (ranking(rows)),
                    Body::Drawn(content) => @match svg::draw(content) {
                        Some(drawing) => (PreEscaped(drawing)),
                        None => p.caption { "There is nothing to plot." },
                    },
                }
                figcaption {
                    ul.legend {
                        @for (index, line) in series.iter().enumerate() {
                            li {
                                svg width="26" height="10" {
                                    line x1="0" x2="26" y1="5" y2="5" stroke-width="3" stroke=(color(index))
                                        stroke-dasharray=[is_dashed(index, line).then_some("6 3")] {}
                                }
                                (line.name)
                            }
                        }
                    }
                    @if !self.caption.is_empty() { p { (self.caption) } }
                }
            }
        }
    }
}

fn ranking(rows: &[(String, f64, String)]) -> Markup {
    let longest = rows.iter().map(|row| row.1.abs()).fold(f64::MIN_POSITIVE, f64::max);
    html! {
        div.ranking {
            @for (label, value, shown) in rows {
                span { (label) }
                svg viewBox="0 0 100 1" preserveAspectRatio="none" role="img" {
                    rect width=(format!("{:.1}", 100.0 * value.abs() / longest)) height="1" fill=(color(usize::from(*value < 0.0))) {}
                }
                span { (shown) }
            }
        }
    }
}

pub(super) fn color(index: usize) -> &'static str {
    COLORS[index % COLORS.len()]
}

/// Dashes also tell series apart once the colours have run out.
pub(super) fn is_dashed(index: usize, series: &Series) -> bool {
    series.stroke == Stroke::Dashed || index >= COLORS.len()
}
