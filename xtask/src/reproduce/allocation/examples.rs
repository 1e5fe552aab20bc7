//! The worked examples.

use anyhow::Result;
use rackwise::allocation::policy::{SlotMatrix, UsageTable};
use rackwise::studies::Allocate;
use rackwise::studies::allocate::Case;
use rackwise::table::words::rounded;

use crate::reproduce::Lab;
use crate::reproduce::claim::Claim;

pub(super) fn claims(lab: &Lab) -> Result<Vec<Claim>> {
    let mut claims = two_jobs(lab)?;
    claims.extend([local_or_remote(lab)?, usage_table(), slot_matrix()]);
    Ok(claims)
}

fn equals(what: &str, found: f64, printed: f64) -> (bool, String) {
    (
        (found - printed).abs() < 1e-9,
        format!("{what} should be {printed} s; it is {} s", rounded(found, 6)),
    )
}

fn two_jobs(lab: &Lab) -> Result<Vec<Claim>> {
    let runs = lab.vary(
        "two-jobs",
        ["two-jobs.csv", "two-jobs-swapped.csv"],
        |study: &mut Allocate, file| {
            study.trace.iter_mut().for_each(|path| path.set_file_name(file));
        },
    )?;
    let mean = |case: &Case| case.run.times[1].finish.midpoint(case.run.times[2].finish);
    let [first, second, best] =
        [&runs[0].1.cases[0], &runs[1].1.cases[0], &runs[0].1.cases[1]].map(mean);
    Ok(vec![
        Claim::new("The two ways to give two jobs a processor each take 9 s and 18 s on average.")
            .check_each(
                [
                    ("with A on the slow one, the mean", first, 9.0),
                    ("with B there, it", second, 18.0),
                ],
                |(what, found, printed)| equals(what, found, printed),
            ),
        Claim::new("The first of those minimises the mean completion time.")
            .check(
                first < second,
                format!("it should beat the second; they take {first} s and {second} s"),
            )
            .check(
                first <= best,
                format!("no assignment should beat it; the exact search finds one of {best} s"),
            ),
    ])
}

fn local_or_remote(lab: &Lab) -> Result<Claim> {
    let runs =
        lab.vary("local-or-remote", ["10MB/s", "100Mbit/s"], |study: &mut Allocate, rate| {
            study.bandwidth = rate.parse().ok()
        })?;
    let [[chosen, sent], [_, at_true_rate]] = [0, 1].map(|run| {
        let times = &runs[run].1.cases[0].run.times;
        [times[0].finish, times[1].finish - 100.0]
    });
    Ok(Claim::new("Sending a process of 5 MB to a faster host takes 1.2 s, against 1 s at home.")
        .check_each(
            [
                ("its time on the faster host", sent, 1.2),
                ("its time where it ends first", chosen, 1.0),
            ],
            |(what, found, printed)| equals(what, found, printed),
        )
        .assuming(&format!(
            "10 MB/s, as the slides do. At a true 100 Mbit/s, sending takes {} s.",
            rounded(at_true_rate, 6)
        )))
}

fn usage_table() -> Claim {
    const PRINTED: [[f64; 4]; 5] = [
        [6.0, -1.0, 3.0, 2.0],
        [5.0, 0.0, 3.0, 2.0],
        [5.0, -1.0, 3.0, 3.0],
        [5.0, -1.0, 4.0, 2.0],
        [6.0, -2.0, 4.0, 2.0],
    ];
    const FALLING_IDLE: [u32; 4] = [0, 1, 3, 1];
    let (mut table, mut order, mut equal) = (UsageTable::new(&PRINTED[0]), String::new(), 0);
    (0..).zip("ABCD".chars()).for_each(|(workstation, job)| table.submit(workstation, job));
    for (idle, printed) in FALLING_IDLE.into_iter().zip(&PRINTED[1..]) {
        if let Some((owner, job)) = table.next_request() {
            table.charge(owner, idle, 1.0);
            order.push(job);
        }
        equal += table.scores().zip(printed).filter(|(found, printed)| found == *printed).count();
    }
    Claim::new("The example's usage table follows from the up-down rule.")
        .check(
            equal == 16,
            format!("all 16 scores after the first column should be as printed; {equal} are"),
        )
        .check(order == "BDCA", format!("the jobs should go in the order BDCA; they go {order}"))
}

fn slot_matrix() -> Claim {
    const PRINTED: [&str; 5] = ["A..D.B.", ".CE...G", "AC.DH.G", "..F....", "A..D.B."];
    let mut matrix = SlotMatrix::new(PRINTED.len(), PRINTED[0].len());
    for (slot, row) in PRINTED.iter().enumerate() {
        row.chars()
            .enumerate()
            .filter(|cell| cell.1 != '.')
            .for_each(|(processor, it)| matrix.set(slot, processor, Some(it)));
    }
    let (together, (filled, cells)) = (matrix.shared_slots(&['A', 'D']), matrix.filled());
    let always = ['A', 'D'].iter().all(|&process| matrix.shared_slots(&[process]) == together);
    Claim::new("In the example's matrix, the two processes that talk always run together.").check(
        always && !together.is_empty(),
        format!("neither A nor D should run without the other; they share the slots {together:?}, and {filled} of {cells} cells are filled"),
    )
}
