//! A run as a Gantt chart.

use rackwise_allocation::Span;

use super::{AllocateOutcome, Case};
use crate::report::{Bar, GanttChart};
use crate::study::name_of;

pub(super) fn gantt(outcome: &AllocateOutcome, case: &Case) -> GanttChart {
    let (cluster, spans) = (&outcome.workload.cluster, &case.run.spans);
    let first =
        spans.iter().map(|span| span.start).fold(f64::MAX, f64::min).max(outcome.chart_from);
    let mut caption =
        match first > 0.0 && outcome.chart_from > 0.0 || case.run.spans_until < case.run.makespan {
            true => "A part of the run, as all of it would be a blur. Each job has one colour."
                .to_owned(),
            false => "Each job has one colour.".to_owned(),
        };
    let (rows, bars) = if case.taxonomy.gangs {
        caption += " Jobs are drawn on the first processors that are free.";
        (cluster.size() as u32, packed(spans, cluster.size() as u32))
    } else {
        let bar = |span: &Span| {
            Some(Bar {
                job: span.job,
                rows: span.core?..span.core? + span.width,
                times: [span.start, span.end],
            })
        };
        let bars: Vec<_> = spans.iter().filter_map(bar).collect();
        let rows = bars
            .iter()
            .map(|bar| bar.rows.end)
            .max()
            .unwrap_or(1)
            .max(48.min((cluster.size() * cluster.cores()) as u32));
        (rows, bars)
    };
    GanttChart {
        title: format!("What ran under {}", name_of(&case.policy)),
        window: [first, case.run.spans_until],
        rows,
        bars,
        caption,
    }
}

/// Gives each gang the first free processors, in as few pieces as those come in.
fn packed(spans: &[Span], rows: u32) -> Vec<Bar> {
    let mut spans = spans.to_vec();
    spans.sort_by(|a, b| a.start.total_cmp(&b.start).then(b.end.total_cmp(&a.end)));
    let (mut bars, mut running) = (Vec::new(), Vec::<Bar>::new());
    for Span { job, mut width, start, end, .. } in spans {
        running.retain(|bar| bar.times[1] > start);
        running.sort_by_key(|bar| bar.rows.start);
        let (first_new, mut row) = (bars.len(), 0);
        for taken in running.iter().map(|bar| bar.rows.clone()).chain(std::iter::once(rows..rows)) {
            let part = width.min(taken.start.saturating_sub(row));
            bars.extend((part > 0).then(|| Bar {
                job,
                rows: row..row + part,
                times: [start, end],
            }));
            (width, row) = (width - part, taken.end);
        }
        running.extend_from_slice(&bars[first_new..]);
    }
    bars
}
