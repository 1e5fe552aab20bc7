//! Draws plots with kuva. Nothing else in the crate knows that library.

use std::sync::Arc;

use kuva::plot::{BandPlot, BarPlot, LinePlot, ScatterPlot};
use kuva::render::layout::{Layout, TickFormat};
use kuva::render::plots::Plot as Layer;
use rackwise_core::stats::Estimate;

use super::plot::{Axis, Content, Series, Stroke, color, is_dashed};
use crate::table::words::rounded;

const WIDTH: f64 = 540.0;
const HEIGHT: f64 = 350.0;
/// Marks on more points than this would hide their line.
const MOST_MARKS: usize = 40;

/// The plot as an `<svg>` element that scales with the page. `None` if it has no point to show.
pub(super) fn draw(content: &Content) -> Option<String> {
    let (layers, layout) = match content {
        Content::Lines { x, y, series } => lines(x, y, series)?,
        Content::Bars { category, value, bars } => self::bars(category, value, bars)?,
    };
    let layout = layout
        .with_width(WIDTH)
        .with_height(HEIGHT)
        .with_label_size(14)
        .with_tick_size(13)
        .with_tick_length(9.0);
    let svg = kuva::render_to_svg(layers, layout.with_font_family("system-ui, sans-serif"));
    // The axes span all data, so kuva's clipping would only cut the marks at the edges in half. Its
    // id also counts up over the process, which would make equal plots differ.
    let (_, body) = svg.split_once('>')?;
    let body = cut_out(&cut_out(body, "<defs>", "</defs>"), " clip-path=\"url(", ")\"");
    Some(format!(r##"<svg viewBox="0 0 {WIDTH} {HEIGHT}" role="img" fill="#1c2430">{body}"##))
}

/// The text without the first part that runs from `start` to `end`.
fn cut_out(text: &str, start: &str, end: &str) -> String {
    let around =
        text.split_once(start).and_then(|(head, rest)| Some((head, rest.split_once(end)?.1)));
    around.map_or_else(|| text.to_owned(), |(head, tail)| [head, tail].concat())
}

fn lines(x: &Axis, y: &Axis, all: &[Series]) -> Option<(Vec<Layer>, Layout)> {
    let fits = |axis: &Axis, value: f64| value.is_finite() && (value > 0.0 || !axis.log);
    let (mut bands, mut layers) = (Vec::new(), Vec::new());
    let (mut xs, mut ys) = (Vec::new(), Vec::new());
    for (index, series) in all.iter().enumerate() {
        let points: Vec<(f64, Estimate)> = series
            .points
            .iter()
            .copied()
            .filter(|(at, point)| fits(x, *at) && fits(y, point.value))
            .collect();
        let at = || points.iter().map(|point| point.0);
        let data = || points.iter().map(|(at, point)| (*at, point.value));
        // An interval may reach below zero, where neither a share nor a logarithm can follow.
        let floor = |point: &Estimate| match (y.log, y.from_zero) {
            (true, _) => point.value / 10.0,
            (false, true) => point.value.min(0.0),
            (false, false) => f64::MIN,
        };
        let ceiling = |point: &Estimate| if y.percent { point.value.max(1.0) } else { f64::MAX };
        let lows = || points.iter().map(|(_, point)| point.low().max(floor(point)));
        let highs = || points.iter().map(|(_, point)| point.high().min(ceiling(point)));
        xs.extend(at());
        ys.extend(lows().chain(highs()));

        if points.iter().any(|(_, point)| point.margin.is_some()) {
            bands.push(Layer::Band(
                BandPlot::new(at(), lows(), highs()).with_color(color(index)).with_opacity(0.18),
            ));
        }
        if points.len() > 1 {
            let line =
                LinePlot::new().with_data(data()).with_color(color(index)).with_stroke_width(2.0);
            let line = if is_dashed(index, series) { line.with_dashed() } else { line };
            layers.push(Layer::Line(if series.stroke == Stroke::Steps {
                line.with_step().with_fill().with_fill_opacity(0.12)
            } else {
                line
            }));
        }
        if series.stroke == Stroke::Points && (1..=MOST_MARKS).contains(&points.len()) {
            layers.push(Layer::Scatter(
                ScatterPlot::new().with_data(data()).with_color(color(index)).with_size(3.5),
            ));
        }
    }
    bands.extend(layers);
    let (across, up) = (range(x, &xs)?, range(y, &ys)?);
    // A logarithmic axis has ticks at 1, 2 and 5, of which a short one may hold only one.
    let [log_x, log_y] =
        [(x, across), (y, up)].map(|(axis, (low, high))| axis.log && high >= 5.0 * low);
    let mut layout = Layout::new(across, up).with_ticks(6);
    // Left alone, a logarithmic axis grows to whole powers of ten, and is often half empty.
    if log_x {
        layout = layout.with_x_axis_min(across.0 / 1.2).with_x_axis_max(across.1 * 1.2);
    }
    if log_y {
        layout = layout.with_y_axis_min(up.0 / 1.2).with_y_axis_max(up.1 * 1.2);
    }
    (layout.log_x, layout.log_y) = (log_x, log_y);
    Some((bands, with_y_axis(layout, y).with_x_label(&x.label).with_x_tick_format(ticks(x))))
}

fn bars(category: &str, value: &Axis, bars: &[(String, f64)]) -> Option<(Vec<Layer>, Layout)> {
    bars.iter().find(|(_, height)| *height > 0.0)?;
    let layers =
        vec![Layer::Bar(BarPlot::new().with_bars(bars.iter().cloned()).with_color(color(0)))];
    let layout = with_y_axis(Layout::auto_from_plots(&layers), value).with_x_label(category);
    Some((layers, layout))
}

fn with_y_axis(layout: Layout, axis: &Axis) -> Layout {
    layout.with_y_label(&axis.label).with_y_tick_format(ticks(axis))
}

fn range(axis: &Axis, values: &[f64]) -> Option<(f64, f64)> {
    let (low, high) =
        (values.iter().copied().reduce(f64::min)?, values.iter().copied().reduce(f64::max)?);
    let low = if axis.from_zero && !axis.log { low.min(0.0) } else { low };
    Some(match (low < high, low == 0.0) {
        (true, _) => (low, high),
        (false, true) => (0.0, 1.0),
        (false, false) => (low - low.abs() / 10.0, high + high.abs() / 10.0),
    })
}

fn ticks(axis: &Axis) -> TickFormat {
    let Axis { percent, whole, .. } = *axis;
    TickFormat::Custom(Arc::new(move |value: f64| {
        // Steps added up in binary can miss zero by a hair.
        let value = if value.abs() < 1e-15 { 0.0 } else { value };
        let prefixes = [(1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")];
        match prefixes.into_iter().find(|&(size, _)| value.abs() >= size) {
            _ if whole && (value - value.round()).abs() > 1e-9 => String::new(),
            _ if percent => format!("{}%", rounded(value * 100.0, 5)),
            Some((size, prefix)) => format!("{}{prefix}", rounded(value / size, 5)),
            None => rounded(value, 5),
        }
    }))
}
