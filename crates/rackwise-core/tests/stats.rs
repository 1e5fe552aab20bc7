//! Statistics against values worked out by hand and against their stated coverage.

use rackwise_core::Seed;
use rackwise_core::stats::{Estimate, Histogram, Line, variation};
use rand::RngExt;

#[test]
fn the_interval_of_a_mean_uses_students_t() {
    // The standard error of 1..=5 is sqrt(2.5 / 5), and t at 97.5% with 4 degrees is 2.776445.
    let estimate = Estimate::of(&[1.0, 2.0, 3.0, 4.0, 5.0]).unwrap();
    assert_eq!(estimate.value, 3.0);
    assert!((estimate.margin.unwrap() - 2.776445 * 0.5f64.sqrt()).abs() < 1e-5);
}

#[test]
fn too_few_samples_give_no_interval() {
    assert_eq!(Estimate::of(&[]), None);
    assert_eq!(Estimate::of(&[4.0]), Some(Estimate { value: 4.0, margin: None }));
    assert_eq!(Line::fit(&[]), None);
    assert_eq!(Line::fit(&[(1.0, 2.0), (1.0, 3.0)]), None);
    assert_eq!(Line::fit(&[(0.0, 0.0), (1.0, 2.0)]).unwrap().slope.margin, None);
    assert_eq!(variation(&[0.0, 0.0]), None);
}

#[test]
fn the_interval_of_a_slope_covers_the_truth_19_times_in_20() {
    let covered = (0..2000).filter(|&trial| {
        let mut noise = Seed(1).child(trial).stream();
        let points: Vec<_> =
            (0..12).map(f64::from).map(|x| (x, 3.0 * x + noise.random::<f64>())).collect();
        let slope = Line::fit(&points).unwrap().slope;
        (slope.low()..=slope.high()).contains(&3.0)
    });
    assert!((1860..1940).contains(&covered.count()));
}

#[test]
fn percentiles_are_values_that_occur() {
    let spread =
        rackwise_core::stats::Spread::of((1..=200).rev().map(f64::from).collect()).unwrap();
    assert_eq!((spread.mean, spread.median, spread.p99), (100.5, 100.0, 198.0));
}

#[test]
fn a_power_law_gives_its_exponent() {
    let cubes = [2.0f64, 5.0, 9.0].map(|x| (x, 7.0 * x.powi(3)));
    assert!((Line::fit_power_law(&cubes).unwrap().slope.value - 3.0).abs() < 1e-12);
}

#[test]
fn a_histogram_has_round_edges_and_loses_nothing() {
    let histogram = Histogram::of(&[13.0, 20.0, 29.9, 47.0, f64::NAN], 4).unwrap();
    let bins: Vec<_> = histogram.bins().collect();
    assert_eq!(bins, [(10.0, 20.0, 1), (20.0, 30.0, 2), (30.0, 40.0, 0), (40.0, 50.0, 1)]);
    assert_eq!(Histogram::of(&[0.0; 3], 10).unwrap().counts, [3]);
    assert_eq!(Histogram::of(&[], 10), None);
}
