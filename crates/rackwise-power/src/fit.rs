//! Fits the paper's models to measurements, by least squares.
//!
//! A measurement is a number of processes and what was seen with them. The number may be a fraction,
//! as where a load is turned into busy cores.

use rackwise_core::stats::Line;

use crate::MAX_CORES;
use crate::models::{Espc, Sc, Spc};

/// A model, and how far the measurements lie from it, in their own unit.
#[derive(Debug, Clone, PartialEq)]
pub struct Fit<M> {
    /// The model.
    pub model: M,
    /// What it gives for each measurement.
    pub predicted: Vec<f64>,
    /// The root mean square of the errors.
    pub rms_error: f64,
    /// The greatest error as a share of the measured value.
    pub worst_share: f64,
    /// The highest other knee, as cores or as saturation, that fits just as well.
    pub tied_knee: Option<usize>,
}

impl<M> Fit<M> {
    fn new(model: M, points: &[(f64, f64)], predict: impl Fn(f64) -> f64) -> Option<Self> {
        let predicted: Vec<f64> = points.iter().map(|point| predict(point.0)).collect();
        let errors = || points.iter().zip(&predicted).map(|(it, guess)| (guess - it.1, it.1));
        let rms_error = mean(errors().map(|(error, _)| error * error))?.sqrt();
        let worst_share = errors().map(|(error, seen)| (error / seen).abs()).fold(0.0, f64::max);
        rms_error.is_finite().then_some(Self {
            model,
            predicted,
            rms_error,
            worst_share,
            tied_knee: None,
        })
    }
}

/// SC, from the seconds that each of so many equal processes took when they ran together. One such
/// process is the unit of work. If none was slowed, the cores are the most processes that were tried.
pub fn sc(times: &[(f64, f64)]) -> Option<Fit<Sc>> {
    best(times, |cores| {
        let stretch = |processes: f64| (processes / cores as f64).max(1.0);
        let alone = mean(times.iter().map(|&(processes, time)| time * stretch(processes)))?
            / mean(times.iter().map(|point| stretch(point.0).powi(2)))?;
        let model = Sc { cores, speed: Some(1.0 / alone).filter(|speed| speed.is_finite())? };
        Fit::new(model, times, |processes| alone * stretch(processes))
    })
}

/// SPC, from the watts with so many processes. `None` unless some are idle and some busy.
pub fn spc(draws: &[(f64, f64)]) -> Option<Fit<Spc>> {
    let (idle, busy) = (idle(draws)?, mean(busy(draws).map(|point| point.1))?);
    Fit::new(Spc { idle, busy }, draws, |processes| if processes > 0.0 { busy } else { idle })
}

/// ESPC, from the same. It is never worse than SPC, which is ESPC with a saturation of 1.
pub fn espc(draws: &[(f64, f64)]) -> Option<Fit<Espc>> {
    let Spc { idle, busy: level } = spc(draws)?.model;
    best(draws, |saturation| {
        let beyond_one = |processes: f64| processes.min(saturation as f64) - 1.0;
        let points = busy(draws).map(|&(processes, watts)| (beyond_one(processes), watts));
        let line = Line::fit(&points.collect::<Vec<_>>()).filter(|_| saturation > 1);
        // A host's draw rises from idle over first to max, so a line that does not is held to that.
        let (first, slope) = match line.filter(|line| line.slope.value > 0.0) {
            None => (level, 0.0),
            Some(line) if line.intercept >= idle => (line.intercept, line.slope.value),
            Some(_) => {
                let rise = mean(busy(draws).map(|it| beyond_one(it.0) * (it.1 - idle)))?;
                (idle, rise / mean(busy(draws).map(|it| beyond_one(it.0).powi(2)))?)
            }
        };
        let model = Espc { idle, first, max: first + slope * (saturation - 1) as f64, saturation };
        let busy = |processes| first + slope * beyond_one(processes);
        Fit::new(model, draws, |processes| if processes > 0.0 { busy(processes) } else { idle })
    })
}

/// The best fit over all places of a model's knee. The lowest wins unless another is clearly better.
fn best<M>(points: &[(f64, f64)], with_knee: impl Fn(usize) -> Option<Fit<M>>) -> Option<Fit<M>> {
    let most = points.iter().map(|point| point.0).fold(1.0, f64::max).ceil() as usize;
    let noise = 1e-12 * mean(points.iter().map(|point| point.1))?;
    let fits = (1..=most.min(MAX_CORES)).filter_map(|knee| Some((knee, with_knee(knee)?)));
    fits.fold(None, |best: Option<Fit<M>>, (knee, next)| match best {
        Some(best) if next.rms_error > best.rms_error + noise => Some(best),
        Some(best) if next.rms_error >= best.rms_error - noise => {
            Some(Fit { tied_knee: Some(knee), ..best })
        }
        _ => Some(next),
    })
}

fn idle(draws: &[(f64, f64)]) -> Option<f64> {
    mean(draws.iter().filter(|point| point.0 == 0.0).map(|point| point.1))
}

fn busy(draws: &[(f64, f64)]) -> impl Iterator<Item = &(f64, f64)> {
    draws.iter().filter(|point| point.0 > 0.0)
}

fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    (count > 0.0).then(|| sum / count)
}
