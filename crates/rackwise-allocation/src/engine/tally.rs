//! Statistics that are gathered as jobs end, in memory that does not grow with their number.

use std::ops::Range;

use rackwise_core::stats::Estimate;

use super::{JobTimes, Options, Owner, Percentiles, Run, Span};
use crate::{Cluster, Job};

const BATCHES: usize = 20;
const MOST_SPANS: usize = 1500;
const CHARTED_CORES: u32 = 48;

pub(super) struct Tally {
    pub(super) run: Run,
    warm_up: usize,
    batches_per_job: f64,
    slowdown_floor: f64,
    mean_speed: f64,
    /// Response time, wait and slowdown.
    figures: [Figure; 3],
    /// The time in which utilisation is measured, whose ends are infinite until they are known.
    window: Range<f64>,
    busy: f64,
    chart: Range<f64>,
}

impl Tally {
    pub(super) fn new(cluster: &Cluster, jobs: usize, options: &Options) -> Self {
        let times = vec![JobTimes::default(); if options.keep_jobs { jobs } else { 0 }];
        Self {
            run: Run { jobs, times, ..Run::default() },
            warm_up: options.warm_up,
            batches_per_job: BATCHES as f64 / jobs.saturating_sub(options.warm_up) as f64,
            slowdown_floor: options.slowdown_floor,
            mean_speed: cluster.capacity() / (cluster.size() * cluster.cores()) as f64,
            figures: std::array::from_fn(|_| Figure::new()),
            window: f64::INFINITY..f64::INFINITY,
            busy: 0.0,
            chart: options.chart_from.unwrap_or(f64::INFINITY)..f64::INFINITY,
        }
    }

    #[inline]
    pub(super) fn arrive(&mut self, index: usize, now: f64) {
        if index == self.warm_up {
            self.window.start = now;
        }
    }

    /// The last job has arrived.
    pub(super) fn close_window(&mut self, now: f64) {
        if self.warm_up > 0 {
            self.window.end = now;
        }
    }

    #[inline]
    pub(super) fn work(&mut self, span: Span) {
        self.busy += f64::from(span.width)
            * (span.end.min(self.window.end) - span.start.max(self.window.start)).max(0.0);
        if span.end > self.chart.start
            && span.start < self.chart.end.min(span.end)
            && span.width > 0
            && span.core < Some(CHARTED_CORES)
        {
            self.run.spans.push(span);
            if self.run.spans.len() == MOST_SPANS {
                self.chart.end = span.end;
            }
        }
    }

    #[inline]
    pub(super) fn depart(&mut self, index: usize, job: &Job, times: JobTimes) {
        self.run.makespan = times.finish;
        if let Some(kept) = self.run.times.get_mut(index) {
            *kept = times;
        }
        let Some(counted) = index.checked_sub(self.warm_up) else { return };
        let (response, wait) = (times.finish - job.arrival, times.start - job.arrival);
        let slowdown = (response * self.mean_speed / job.work.max(self.slowdown_floor)).max(1.0);
        let batch = ((counted as f64 * self.batches_per_job) as usize).min(BATCHES - 1);
        self.figures
            .iter_mut()
            .zip([response, wait, slowdown])
            .for_each(|(figure, value)| figure.add(batch, value));
        if self.run.owners.len() <= job.owner as usize {
            self.run.owners.resize(job.owner as usize + 1, Owner::default());
        }
        let it = &mut self.run.owners[job.owner as usize];
        *it = Owner {
            jobs: it.jobs + 1,
            work: it.work + job.work,
            response: it.response + response,
            wait: it.wait + wait,
        };
    }

    pub(super) fn finish(self, cluster: &Cluster, busiest_decider: f64) -> Run {
        let [response, wait, slowdown] =
            self.figures.each_ref().map(|figure| figure.percentiles(self.warm_up > 0));
        let seconds = self.window.end.min(self.run.makespan) - self.window.start;
        let utilisation = (seconds > 0.0)
            .then(|| self.busy / seconds / (cluster.size() * cluster.cores()) as f64);
        let stretches = || self.run.owners.iter().filter_map(Owner::stretch);
        let squares = stretches().count() as f64 * stretches().map(|it| it * it).sum::<f64>();
        let fairness = (squares > 0.0).then(|| stretches().sum::<f64>().powi(2) / squares);
        let spans_until = self.chart.end.min(self.run.makespan);
        Run {
            response,
            wait,
            slowdown,
            utilisation,
            fairness,
            busiest_decider,
            spans_until,
            ..self.run
        }
    }
}

/// A histogram whose bins are the leading bits of a value, 128 for each doubling from 2^-40 to 2^60.
struct Figure {
    /// Each bin's count and least value, which keeps a wait of 0 and a slowdown of 1 exact.
    bins: Vec<(u64, f64)>,
    batches: [(f64, f64); BATCHES],
}

impl Figure {
    const FIRST_BIN: u64 = (1023 - 40) << 7;
    const BINS: usize = 100 << 7;

    fn new() -> Self {
        Self { bins: vec![(0, f64::INFINITY); Self::BINS], batches: [(0.0, 0.0); BATCHES] }
    }

    #[inline]
    fn add(&mut self, batch: usize, value: f64) {
        let bin = &mut self.bins[((value.to_bits() >> 45).saturating_sub(Self::FIRST_BIN)
            as usize)
            .min(Self::BINS - 1)];
        *bin = (bin.0 + 1, if value < bin.1 { value } else { bin.1 });
        self.batches[batch] = (self.batches[batch].0 + value, self.batches[batch].1 + 1.0);
    }

    fn percentiles(&self, with_interval: bool) -> Option<Percentiles> {
        let (sum, count) =
            self.batches.iter().fold((0.0, 0.0), |all, it| (all.0 + it.0, all.1 + it.1));
        let means: Vec<f64> =
            self.batches.iter().filter(|it| it.1 > 0.0).map(|it| it.0 / it.1).collect();
        let margin = Estimate::of(&means)?.margin.filter(|_| with_interval);
        let at = |percent: u64| {
            let mut left = (count as u64 * percent).div_ceil(100);
            let reaches = |bin: &&(u64, f64)| {
                left = left.saturating_sub(bin.0);
                left == 0
            };
            self.bins.iter().find(reaches).map(|bin| bin.1)
        };
        Some(Percentiles {
            mean: Estimate { value: sum / count, margin },
            median: at(50)?,
            p95: at(95)?,
            p99: at(99)?,
        })
    }
}
