//! First come first served and EASY against a plain scheduler that scans its queue.

use proptest::prelude::*;
use rackwise_allocation::policy::Batch;
use rackwise_allocation::{Cluster, Job, Options, Silent, simulate};

use crate::seeded;

fn plain_starts(jobs: &[Job], processors: u32, backfills: bool) -> Vec<f64> {
    let (mut starts, mut next) = (vec![f64::NAN; jobs.len()], 0);
    let (mut queue, mut running) = (Vec::<usize>::new(), Vec::<usize>::new());
    while let Some(now) = running
        .iter()
        .map(|&it| starts[it] + jobs[it].work)
        .chain(jobs.get(next).map(|job| job.arrival))
        .reduce(f64::min)
    {
        running.retain(|&it| starts[it] + jobs[it].work > now);
        while jobs.get(next).is_some_and(|job| job.arrival == now) {
            queue.push(next);
            next += 1;
        }
        let mut free = processors - running.iter().map(|&it| jobs[it].width).sum::<u32>();
        let mut reservation: Option<(f64, u32)> = None;
        queue.retain(|&it| {
            let Job { width, estimate, .. } = jobs[it];
            let may_start = match &mut reservation {
                None if width <= free => true,
                None => {
                    let end = |other: &usize| starts[*other] + jobs[*other].estimate;
                    let free_at = |time| {
                        free + running
                            .iter()
                            .filter(|other| end(other) <= time)
                            .map(|&other| jobs[other].width)
                            .sum::<u32>()
                    };
                    let shadow = running
                        .iter()
                        .map(end)
                        .filter(|&time| free_at(time) >= width)
                        .fold(f64::MAX, f64::min);
                    reservation = Some((shadow, free_at(shadow) - width));
                    false
                }
                Some(_) if !backfills || width > free => false,
                Some((shadow, _)) if now + estimate <= *shadow => true,
                Some((_, spare)) => spare.checked_sub(width).map(|left| *spare = left).is_some(),
            };
            if may_start {
                (starts[it], free) = (now, free - width);
                running.push(it);
            }
            !may_start
        });
    }
    starts
}

proptest! {
    #![proptest_config(seeded(1000))]

    /// Whole times make many things happen at once, and some jobs take no time.
    #[test]
    fn starts_equal_those_of_the_plain_scheduler(
        processors in 1..70u32, span in 1..300u32, widths in 1..70u32,
        rows in prop::collection::vec((0..300u32, 0..20u32, 0..30u32, 0..70u32), 0..200),
    ) {
        let job = |&(arrival, work, slack, width): &(u32, u32, u32, u32)| Job {
            estimate: f64::from(work + slack.saturating_sub(10)),
            width: 1 + width % widths % processors,
            ..Job::new(f64::from(arrival % span), f64::from(work))
        };
        let mut jobs: Vec<Job> = rows.iter().map(job).collect();
        jobs.sort_by(|a, b| a.arrival.total_cmp(&b.arrival));
        let (cluster, options) = (Cluster::uniform(processors as usize).unwrap(), Options { keep_jobs: true, ..Options::default() });
        for (mut policy, backfills) in [(Batch::in_order(&cluster, 0), false), (Batch::easy(&cluster, 0), true)] {
            let run = simulate(&cluster, jobs.iter().copied(), &mut policy, &options, &Silent).unwrap();
            prop_assert_eq!(run.times.iter().map(|it| it.start).collect::<Vec<_>>(), plain_starts(&jobs, processors, backfills));
        }
    }
}
