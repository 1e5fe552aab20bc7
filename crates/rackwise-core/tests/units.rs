//! Quantities as people type them.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rackwise_core::{Bandwidth, Seconds, Share};

#[test]
fn every_spelling_of_a_rate_gives_the_same_value() {
    for text in [
        "100Gbit/s",
        "100 Gbps",
        "100gbps",
        "100 Gb/s",
        "100GBIT/S",
        "100 Gbit",
        "100 Gbits/sec",
        "12.5GB/s",
        "12,5 GBps",
        "12500 MByte/s",
        "0,100 Tbit/s",
        "1.25e10",
    ] {
        assert_eq!(text.parse().map(Bandwidth::bytes_per_second), Ok(12.5e9), "{text}");
    }
    assert_eq!("1.5 GiB/s".parse().map(Bandwidth::bytes_per_second), Ok(1.5 * 1073741824.0));
}

#[test]
fn an_unclear_rate_is_refused_with_the_reason() {
    for (text, reason) in [
        ("100G", "bits or bytes"),
        ("100GBPS", "bits or bytes"),
        ("100gb/s", "bits or bytes"),
        ("1,500 Mbit/s", "decimals or thousands"),
        ("100 GB", "unknown"),
        ("fast", "number"),
        ("NaN", "number"),
        ("0", "range"),
        ("-1Gbit/s", "range"),
        ("1e999", "range"),
    ] {
        let error = text.parse::<Bandwidth>().unwrap_err();
        assert!(error.cause.contains(reason), "{text}: {error}");
    }
}

#[test]
fn sizes_are_decimal_or_binary_as_written() {
    let bytes = |text: &str| text.parse().map(rackwise_core::Bytes::bytes).ok();
    assert_eq!(["1.5 KiB", "2mb", "16 kbit", "7"].map(bytes), [1536.0, 2e6, 2000.0, 7.0].map(Some));
    assert_eq!(["5 Mb", "64k", "-1", "inf"].map(bytes), [None; 4]);
}

#[test]
fn times_and_shares_are_exact() {
    for text in ["2us", "2 µs", "2 μs", "2000ns", "2e-6 s", "0.000002", "2US"] {
        assert_eq!(text.parse().map(Seconds::seconds), Ok(2e-6), "{text}");
    }
    assert_eq!("7 %".parse::<Share>(), "0.07".parse());
    assert!("5".parse::<Share>().unwrap_err().remedy.contains("5%"));
    assert!("-1ms".parse::<Seconds>().is_err());
}

#[test]
fn quantities_print_in_a_unit_that_suits_them() {
    assert_eq!(Bandwidth::new(50e9).unwrap().to_string(), "400 Gbit/s");
    assert_eq!(Seconds::new(1.5e-6).unwrap().to_string(), "1.5 us");
    assert_eq!(Share::new(0.07).unwrap().to_string(), "7%");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn a_printed_rate_reads_back(exponent in -3.0..18.0f64) {
        let rate = Bandwidth::new(10f64.powf(exponent)).unwrap();
        let read: Bandwidth = rate.to_string().parse().unwrap();
        prop_assert!((read.bytes_per_second() / rate.bytes_per_second() - 1.0).abs() < 1e-5);
    }

    #[test]
    fn whatever_parses_is_in_range(text in "[-0-9.,e]{0,6} ?[GkiBbitps/%µ]{0,5}") {
        if let Ok(rate) = text.parse::<Bandwidth>() {
            prop_assert!(rate.bytes_per_second() > 0.0 && rate.bytes_per_second().is_finite());
        }
        if let Ok(share) = text.parse::<Share>() {
            prop_assert!((0.0..=1.0).contains(&share.fraction()));
        }
    }
}
