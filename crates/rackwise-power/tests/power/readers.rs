//! The readers, and the fits to what they read.

use rackwise_power::models::{Espc, Sc};
use rackwise_power::read::{self, SleepSettings};
use rackwise_power::{Host, ParseError, Reading, fit};

use crate::assert_close;

const SPEC: &str = "HW_Model|ActiveIdle|10_AvgPower|20_AvgPower|30_AvgPower|40_AvgPower|50_AvgPower|60_AvgPower|70_AvgPower|80_AvgPower|90_AvgPower|100_AvgPower|HW_CPUsEnabled
Bent|50|100|110|120|130|140|150|160|170|170|170|20 cores, 2 chips
Twin|1|2|2|2|2|2|2|2|2|2|2|
Twin|1|3|3|3|3|3|3|3|3|3|3|
";

fn hosts(text: &str) -> Result<Vec<Host>, ParseError> {
    read::hosts(text, &read::servers(SPEC).unwrap().value, SleepSettings::default())
        .map(|it| it.value)
}

#[test]
fn hosts_have_watts_or_a_curve() {
    let found = hosts("Name;Cores;Speed;Idle (kW);first_w;Max W;Curve;Count\na;3;1,5;0,1;150;250 W;;2\nb;20;1;;;;bent\nc;1;1;;;;3").unwrap();
    let seen: Vec<_> = found
        .iter()
        .map(|host| (&*host.name, [0, 1, 2, 99].map(|count| host.watts(count))))
        .collect();
    let plain = [100.0, 150.0, 200.0, 250.0];
    assert_eq!(
        seen,
        [
            ("a-1", plain),
            ("a-2", plain),
            ("b", [50.0, 75.0, 100.0, 170.0]),
            ("c", [1.0, 3.0, 3.0, 3.0])
        ]
    );
}

#[test]
fn a_bad_host_is_refused_on_its_line() {
    for (row, part) in [
        ("b,1,0,1,2,2", "speed of 0"),
        ("b,1,NaN,1,2,2", "`NaN`"),
        ("b,0,1,1,2,2", "cores"),
        ("b,2,1,9,9,2", "peak of 2 W is below the idle 9 W"),
        ("b,2,1,1,,2", "no first_w"),
        ("a,2,1,1,2,2", "used twice"),
        ("b,2,1,,,,twin", "2 results"),
        ("b,2,1,1,2,2,bent", "both watts and a curve"),
    ] {
        let error =
            hosts(&format!("name,cores,speed,idle_w,first_w,max_w,curve\na,1,1,1,1,1\n{row}"))
                .unwrap_err();
        assert!(error.line == 3 && error.cause.contains(part), "{error}");
    }
}

#[test]
fn tasks_name_hosts_and_clients() {
    let hosts = hosts("name,cores,speed,curve\nnode1,1,1,1").unwrap();
    let Reading { value: tasks, .. } =
        read::tasks("work,arrival (ms),host,deadline_s,client\n2,500,node1,3,x\n1,0,,,y", &hosts)
            .unwrap();
    let seen: Vec<_> =
        tasks.iter().map(|it| (it.arrival, it.work, it.host, it.deadline, it.client)).collect();
    assert_eq!(seen, [(0.5, 2.0, Some(0), 3.0, 0), (0.0, 1.0, None, f64::INFINITY, 1)]);
    assert!(
        read::tasks("arrival_s,work,host\n0,1,node2", &hosts).unwrap_err().remedy.contains("node1")
    );
}

#[test]
fn rates_take_dates_and_units() {
    let Reading { value: prices, .. } = read::prices("time,price\n0,0.1\n1h,-0.02").unwrap();
    assert_eq!(
        read::prices("Datetime;Price (EUR/MWh)\n01.03.2024 01:00;-20\n01.03.2024 00:00;100")
            .unwrap()
            .value,
        prices
    );
    for text in [
        "time,carbon\n0,400",
        "time,carbon_kg_per_mwh\n0,400",
        "time,Carbon intensity (gCO2eq/kWh)\n0,400",
    ] {
        assert_close(read::carbon(text).unwrap().value.of(3.6e6, 0.0, 1.0), 0.4);
    }
    for (text, part) in [
        ("time,price\n5,1", "time 0"),
        ("time,price\n0,1\n0,2", "twice"),
        ("time,price\n01/02/2024,1", "either way"),
    ] {
        assert!(read::prices(text).unwrap_err().cause.contains(part), "{text}");
    }
}

#[test]
fn fits_recover_the_models_that_made_the_measurements() {
    let Reading { value: found, .. } = read::measurements("processes,power_w,time_s\n0,60,\n1,100,2\n2,110,2\n3,120,2\n4,130,2\n6,150,3\n8,150,4\n8,150,4").unwrap();
    assert_eq!(fit::sc(&found.times).unwrap().model, Sc { cores: 4, speed: 0.5 });
    let espc = fit::espc(&found.draws).unwrap();
    let Espc { idle, first, max, saturation } = espc.model;
    [(idle, 60.0), (first, 100.0), (max, 150.0), (saturation as f64, 6.0), (espc.rms_error, 0.0)]
        .into_iter()
        .for_each(|(a, b)| assert_close(a, b));
    // The busy draws are 130 W on average, and the first is 30 W less.
    assert_close(fit::spc(&found.draws).unwrap().worst_share, 0.3);
    // A line through these would start below the idle draw.
    assert_eq!(
        fit::espc(&[(0.0, 50.0), (1.0, 50.0), (2.0, 51.0), (3.0, 90.0)]).unwrap().model.first,
        50.0
    );
    assert!(fit::spc(&found.draws[1..]).is_none() && fit::sc(&[]).is_none());
}
