//! Boxes and lines that are coloured by how busy they are.

use maud::{Markup, html};

/// From idle to busiest. It also darkens all the way, so it reads without colour.
const RAMP: [&str; 6] = ["#c6dbef", "#7fb8d4", "#d9b84a", "#e08a2e", "#c9461f", "#7a0f1d"];
const UNKNOWN: &str = "#9aa6b6";

/// A picture that is [`WIDTH`](Self::WIDTH) wide.
#[derive(Debug, Clone, Default)]
pub struct Drawing {
    /// Its heading.
    pub title: String,
    /// Its height.
    pub height: f64,
    /// Each line's ends, how far it arches upwards, and its heat from 0 to 1.
    pub lines: Vec<([f64; 4], f64, Option<f64>)>,
    /// Each box's left, top, width and height, its heat, and what a pointer on it shows.
    pub boxes: Vec<([f64; 4], Option<f64>, String)>,
    /// Each text's left and baseline.
    pub labels: Vec<([f64; 2], String)>,
    /// The text under the picture.
    pub caption: String,
}

impl Drawing {
    /// The width of every drawing.
    pub const WIDTH: f64 = 1120.0;

    pub(super) fn to_figure(&self) -> Markup {
        let shade = |heat: Option<f64>| {
            heat.map(|heat| ((heat * RAMP.len() as f64) as usize).min(RAMP.len() - 1))
        };
        let color = |shade: Option<usize>| shade.map_or(UNKNOWN, |shade| RAMP[shade]);
        // One path for each colour keeps the page small, and the busiest lie on top.
        let path = |wanted: Option<usize>| {
            let lines = self.lines.iter().filter(|line| shade(line.2) == wanted);
            let piece = |&([x, y, to_x, to_y], arch, _): &([f64; 4], f64, _)| match arch {
                0.0 => format!("M{x:.0} {y:.0}L{to_x:.0} {to_y:.0}"),
                _ => format!(
                    "M{x:.0} {y:.0}Q{:.0} {:.0} {to_x:.0} {to_y:.0}",
                    x.midpoint(to_x),
                    y - 2.0 * arch
                ),
            };
            Some(lines.map(piece).collect::<String>()).filter(|path| !path.is_empty())
        };
        let thickness = (25.0 / (self.lines.len() as f64).sqrt()).clamp(0.3, 2.0);
        let has_heat = self
            .lines
            .iter()
            .map(|line| line.2)
            .chain(self.boxes.iter().map(|it| it.1))
            .any(|heat| heat.is_some());
        html! {
            figure {
                h4 { (self.title) }
                div.scroll {
                    svg.wide viewBox=(format!("0 0 {} {:.0}", Self::WIDTH, self.height)) role="img" fill="#1c2430" {
                        @for shade in [None].into_iter().chain((0..RAMP.len()).map(Some)) {
                            @if let Some(path) = path(shade) { path d=(path) fill="none" stroke=(color(shade)) stroke-width=(format!("{thickness:.2}")) {} }
                        }
                        @for (frame, heat, tip) in &self.boxes {
                            @let [x, y, width, height] = frame.map(|it| (it * 10.0).round() / 10.0);
                            rect x=(x) y=(y) width=(width) height=(height) fill=(color(shade(*heat))) { @if !tip.is_empty() { title { (tip) } } }
                        }
                        @for ([x, y], text) in &self.labels { text x=(x.round()) y=(y.round()) { (text) } }
                    }
                }
                figcaption {
                    ul.legend {
                        @for (step, color) in RAMP.iter().enumerate().filter(|_| has_heat) {
                            li { svg width="14" height="14" { rect width="14" height="14" fill=(color) {} } "to " (100 * (step + 1) / RAMP.len()) "%" }
                        }
                    }
                    p { (self.caption) }
                }
            }
        }
    }
}
