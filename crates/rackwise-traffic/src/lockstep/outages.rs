//! A round's time under each of many outages, from routing again only what crosses each.

use rackwise_core::{Progress, Refuse, Task};
use rayon::prelude::*;

use super::Round;
use super::loads::Background;
use super::timer::{Timed, Timer};
use crate::{Error, Path, Paths};

/// The most crossings of a link by a transfer that are listed. Each takes 4 bytes.
const MAX_CROSSINGS: usize = 1 << 28;

impl Round<'_> {
    /// The round's time with each set of links down in turn, or `None` where a transfer has no path then.
    /// Each equals the [`pace`](Self::pace) on such a network. The links must be up in this one.
    pub fn seconds_without<N: Paths + Clone + Sync>(
        &self,
        network: &N,
        outages: &[Vec<u32>],
        progress: &dyn Progress,
    ) -> Result<Vec<Option<f64>>, Error> {
        self.check(network)?;
        let Some(before) = Before::find(self, &mut network.clone())? else {
            return Ok(vec![None; outages.len()]);
        };
        let task = Task::new(progress, outages.len());
        let start = || Timer::new(network).map(|timer| (timer, network.clone(), network.clone()));
        let time = |worker: &mut Result<(Timer, N, N), Error>, links: &Vec<u32>| {
            let (timer, intact, damaged) = worker.as_mut().map_err(|error| error.clone())?;
            links.iter().for_each(|&link| damaged.set_link(link, false));
            let seconds = before.seconds_without(self, links, timer, intact, damaged);
            links.iter().for_each(|&link| damaged.set_link(link, true));
            task.finish_step();
            seconds
        };
        outages.par_iter().with_min_len(8).map_init(start, time).collect()
    }
}

/// The round with no outage.
struct Before {
    steps: Vec<StepBefore>,
    background: Background,
    /// For each link, what crosses it: the background flows and then each step's transfers, counted through.
    crossings: Vec<Vec<u32>>,
}

struct StepBefore {
    timed: Timed,
    common_size: Option<f64>,
    first_transfer: usize,
}

impl Before {
    fn find(round: &Round, network: &mut impl Paths) -> Result<Option<Self>, Error> {
        let mut timer = Timer::new(network)?;
        let (mut crossings, mut count) = (vec![Vec::new(); timer.loads.channels() / 2], 0);
        let mut list = |number: usize, path: &Path| {
            count += path.hops.len();
            for hop in path.hops.iter().filter(|_| count <= MAX_CROSSINGS) {
                crossings[hop.channel.link() as usize].push(number as u32);
            }
        };
        timer.route_background(round, network, &mut list)?;
        let (mut steps, mut first_transfer) = (Vec::new(), round.background.len());
        for step in round.steps {
            let timed = timer
                .time(round, step, network, |place, path| list(first_transfer + place, path))?;
            let Some(timed) = timed else { return Ok(None) };
            steps.push(StepBefore { timed, common_size: step.common_size(), first_transfer });
            first_transfer += step.transfers.len();
        }
        if count > MAX_CROSSINGS {
            return Err(Error::parameters(
                format!(
                    "the transfers cross links more than the limit of {MAX_CROSSINGS} times for a ranking"
                ),
                "use fewer ranks, or a routing with one path for each",
            ));
        }
        Ok(Some(Self { steps, background: timer.background, crossings }))
    }

    fn seconds_without<N: Paths>(
        &self,
        round: &Round,
        links: &[u32],
        timer: &mut Timer,
        intact: &mut N,
        damaged: &mut N,
    ) -> Result<Option<f64>, Error> {
        let mut moved: Vec<u32> = links
            .iter()
            .filter_map(|&link| self.crossings.get(link as usize))
            .flatten()
            .copied()
            .collect();
        moved.sort_unstable();
        moved.dedup();
        let (others, mut moved) =
            moved.split_at(moved.partition_point(|&flow| (flow as usize) < round.background.len()));
        if !damaged.keeps_paths() {
            timer.route_background(round, damaged, |_, _| {})?;
        } else if !others.is_empty() || !moved.is_empty() {
            timer.background.clone_from(&self.background);
            for flow in others.iter().map(|&place| &round.background[place as usize]) {
                timer.shift_background(flow, 1, damaged)?;
                timer.shift_background(flow, -1, intact)?;
            }
            timer.background.settle(&timer.loads);
        }
        let mut seconds = 0.0;
        for (step, before) in round.steps.iter().zip(&self.steps) {
            let end = before.first_transfer + step.transfers.len();
            let here;
            (here, moved) =
                moved.split_at(moved.partition_point(|&transfer| (transfer as usize) < end));
            let timed = if !damaged.keeps_paths() {
                timer.time(round, step, damaged, |_, _| {})?
            } else if here.is_empty() && others.is_empty() {
                seconds += before.timed.seconds * step.repeats as f64;
                continue;
            } else {
                timer.loads.restore(&before.timed.loads);
                for &transfer in here {
                    let flow = step.transfers[transfer as usize - before.first_transfer].flow();
                    if !timer.route(&flow, damaged)? {
                        timer.loads.take();
                        return Ok(None);
                    }
                    timer.loads.add(&timer.path);
                    // The old path was checked when it was first found.
                    intact.find(flow.from, flow.to, flow.label, &mut timer.path);
                    timer.loads.remove(&timer.path);
                }
                timer.conclude(round, step, before.common_size, before.timed.hops, damaged)?
            };
            let Some(timed) = timed else { return Ok(None) };
            seconds += timed.seconds * step.repeats as f64;
        }
        Ok(Some(seconds))
    }
}
