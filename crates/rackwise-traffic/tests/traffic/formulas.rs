use proptest::prelude::*;
use rackwise_traffic::formulas::{Availability, Efficiency, Pattern, Setup};
use rackwise_traffic::read;

use crate::{assert_close, seeded};

fn setup(pattern: Pattern, rate: f64, background: &[f64], xi: f64, delta: f64) -> Setup {
    let (availability, efficiency) =
        (Availability::steps(vec![(0.0, xi)]).unwrap(), Efficiency::constant(delta).unwrap());
    Setup {
        availability,
        efficiency,
        ..Setup::new(pattern, 1250.0, rate, background.to_vec(), 1000.0)
    }
}

#[test]
fn the_reference_values() {
    use Pattern::{ManyToMany, ManyToOne, OneToMany};
    for (setup, expected) in [
        (setup(ManyToOne, 500.0, &[0.0; 3], 1.0, 1.0), [2.4, 0.0, 0.0]),
        (
            setup(ManyToOne, 500.0, &[100.0, 200.0, 300.0], 0.8, 0.9),
            [2.4, 17.0 / 18.0, 17.0 / 18.0],
        ),
        (setup(OneToMany, 1000.0, &[250.0, 500.0, 750.0], 1.0, 1.0), [3.0, 0.4, 0.2]),
        (setup(OneToMany, 500.0, &[0.0; 3], 1.0, 1.0), [6.0, -0.6, 0.0]),
        (setup(ManyToMany(3), 500.0, &[0.0; 3], 1.0, 1.0), [7.2, -2.0 / 3.0, 0.0]),
        (setup(ManyToMany(3), 500.0, &[250.0; 3], 0.8, 0.9), [7.2, 17.0 / 108.0, 89.0 / 36.0]),
    ] {
        let delay = setup.delay().unwrap();
        [delay.ideal, delay.ratio_as_printed, delay.ratio()]
            .into_iter()
            .zip(expected)
            .for_each(|(found, it)| assert_close(found, it));
    }
    let crowded = setup(ManyToMany(1), 500.0, &[500.0; 3], 1.0, 1.0);
    assert_eq!(
        (crowded.delay().unwrap().ratio().round(), crowded.simulated_ratio().unwrap().round()),
        (3.0, 1.0)
    );
}

#[test]
fn delta_is_a_curve_or_a_table() {
    assert_close(Efficiency::curve(0.25).unwrap().of(5), 0.5);
    let table = read::efficiency("streams,delta\n6,50%\n2,0.9").unwrap().value;
    [(1, 0.9), (3, 0.8), (9, 0.5)]
        .into_iter()
        .for_each(|(streams, delta)| assert_close(table.of(streams), delta));
    assert!(Efficiency::constant(0.0).is_err() && read::availability("time,xi\n1s,0.5").is_err());
}

fn any_setup() -> impl Strategy<Value = Setup> {
    let pattern = prop_oneof![
        Just(Pattern::ManyToOne),
        Just(Pattern::OneToMany),
        (1..5usize).prop_map(Pattern::ManyToMany)
    ];
    let background = prop::collection::vec(prop_oneof![Just(0.0), 1.0..3000.0], 1..7);
    (pattern, 10.0..2000.0, background, prop::collection::vec(0.1..1.0, 1..5), 0.3..1.0).prop_map(
        |(pattern, rate, background, xis, delta)| {
            let availability =
                Availability::steps((0..).map(f64::from).zip(xis).collect()).unwrap();
            Setup { availability, ..setup(pattern, rate, &background, 1.0, delta) }
        },
    )
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn two_formulas_equal_the_simulation_and_one_bounds_it(setup in any_setup()) {
        let (delay, simulated) = (setup.delay().unwrap(), setup.simulated_ratio().unwrap());
        if let Pattern::ManyToMany(peers) = setup.pattern {
            prop_assert!((simulated + 1.0) * delay.ideal / peers as f64 <= delay.actual * (1.0 + 1e-12));
            prop_assert!(delay.nodes.iter().all(|node| node.1 <= delay.actual * (1.0 + 1e-12)));
        } else {
            assert_close(simulated, delay.ratio());
        }
    }

    #[test]
    fn the_inverse_gives_the_delay_back(setup in any_setup(), allowed in 0.0..20.0) {
        let with = |rate| Setup { background: vec![rate; setup.background.len()], ..setup.clone() }.delay().unwrap().ratio();
        match setup.background_allowed(allowed).unwrap() {
            Some(rate) => assert_close(with(rate), allowed),
            None => prop_assert!(with(0.0) > allowed),
        }
    }
}
