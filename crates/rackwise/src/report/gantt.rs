//! A Gantt chart: processors from the top down, and time to the right.

use maud::{Markup, html};

use super::plot::color;
use crate::table::words::{count, rounded};

const LEFT: f64 = 70.0;
const WIDTH: f64 = 1030.0;
const HEIGHT: f64 = 300.0;

/// What ran where and when.
#[derive(Debug, Clone)]
pub struct GanttChart {
    /// Its heading.
    pub title: String,
    /// The first and the last second that it shows.
    pub window: [f64; 2],
    /// The number of processors.
    pub rows: u32,
    /// What ran.
    pub bars: Vec<Bar>,
    /// The text under the chart.
    pub caption: String,
}

/// A job on some adjacent processors.
#[derive(Debug, Clone)]
pub struct Bar {
    /// The bars of one job share a colour.
    pub job: usize,
    /// Its processors.
    pub rows: std::ops::Range<u32>,
    /// Its start and its end, in seconds.
    pub times: [f64; 2],
}

impl GanttChart {
    pub(super) fn to_figure(&self) -> Markup {
        let [from, to] = self.window;
        let x = |time: f64| {
            LEFT + WIDTH * ((time - from) / (to - from).max(f64::MIN_POSITIVE)).clamp(0.0, 1.0)
        };
        let y = |row: u32| 8.0 + HEIGHT * f64::from(row) / f64::from(self.rows.max(1));
        let (per_unit, unit) = [(86_400.0, "days"), (3600.0, "hours")]
            .into_iter()
            .find(|it| to - from > 3.0 * it.0)
            .unwrap_or((1.0, "seconds"));
        let short = |value: f64| format!("{value:.1}");
        html! {
            figure {
                h4 { (self.title) }
                div.scroll {
                    svg.wide viewBox="0 0 1120 356" role="img" fill="#1c2430" {
                        rect x=(LEFT) y="8" width=(WIDTH) height=(HEIGHT) fill="#f4f6f9" stroke="#9aa6b6" {}
                        @for Bar { job, rows, times } in &self.bars {
                            @let (width, height) = (x(times[1]) - x(times[0]), y(rows.end) - y(rows.start));
                            // An outline would hide a small bar.
                            rect x=(short(x(times[0]))) y=(short(y(rows.start))) width=(short(width.max(0.3))) height=(short(height.max(0.3)))
                                fill=(color(job % 6)) stroke=[(width.min(height) > 3.0).then_some("#fff")] {}
                        }
                        @for tick in (0..=4).map(|step| from + (to - from) * f64::from(step) / 4.0) {
                            text x=(short(x(tick))) y="326" text-anchor="middle" { (rounded((tick - from) / per_unit, 3)) }
                        }
                        text x=(LEFT + WIDTH / 2.0) y="348" text-anchor="middle" { "Time in " (unit) ", from " (rounded(from / per_unit, 5)) }
                        text x=(LEFT - 6.0) y="20" text-anchor="end" { "1" }
                        text x=(LEFT - 6.0) y=(8.0 + HEIGHT) text-anchor="end" { (count(self.rows.into())) }
                        text transform="translate(20 158) rotate(-90)" text-anchor="middle" { "Processor" }
                    }
                }
                figcaption { p { (self.caption) } }
            }
        }
    }
}
