//! The cluster and the jobs, from files or at random.

use rackwise_allocation::read::{self, Roster, Trace};
use rackwise_allocation::{self as model, Cluster, Job, MAX_HOSTS, Machine, Needs, Poisson};
use rackwise_core::{Bytes, Seed, Share};

use super::Allocate;
use crate::input::parse_file;
use crate::table::words::{count, counted};
use crate::{Context, Error};

/// Hosts and jobs, which can be offered at any load.
#[derive(Debug, Clone)]
pub(super) struct Workload {
    pub(super) cluster: Cluster,
    pub(super) source: Source,
    pub(super) count: usize,
    /// The means of one process's work, and of a job's processes.
    pub(super) mean_work: f64,
    pub(super) mean_width: f64,
    /// The load that the jobs offer unless they are scaled. A trace of one instant has none.
    pub(super) own_load: Option<f64>,
    size: f32,
}

#[derive(Debug, Clone)]
pub(super) enum Source {
    Random(Poisson, Seed),
    /// With the places of the jobs that fit, in order of arrival.
    Traced(Trace, Vec<u32>),
}

impl Workload {
    pub(super) fn new(study: &Allocate, context: &Context) -> Result<Self, Error> {
        let roster = study
            .machines
            .as_ref()
            .map(|file| parse_file(file, context, read::machines))
            .transpose()?;
        let trace = study
            .trace
            .as_ref()
            .map(|file| parse_file(file, context, |text| read::trace(text, roster.as_ref())))
            .transpose()?;
        let cluster = match &roster {
            Some(roster) => roster.cluster.clone(),
            None => {
                drawn_cluster(study, hosts(study, trace.as_ref(), context), context.seed.child(2))?
            }
        };
        let cluster = cluster
            .with_cores(study.cores.unwrap_or(1))
            .map_err(|error| Error::from_model("cores", error))?;
        let size = study.size.map_or(0.0, Bytes::bytes) as f32;
        let Some(trace) = trace else {
            let poisson = poisson(study, &cluster, roster.as_ref())?;
            let (count, mean_work, mean_width) =
                (poisson.count, poisson.work.mean(), poisson.mean_width());
            let source = Source::Random(poisson, context.seed.child(0));
            return Ok(Self {
                cluster,
                source,
                count,
                mean_work,
                mean_width,
                own_load: Some(0.7),
                size,
            });
        };

        let order = fitting(study, &trace, &cluster, context)?;
        let jobs = || order.iter().map(|&place| &trace.jobs[place as usize]);
        let [work, width, area] = jobs().fold([0.0; 3], |[work, width, area], job| {
            [work + job.work, width + f64::from(job.width), area + job.work * f64::from(job.width)]
        });
        let span = jobs()
            .next_back()
            .zip(jobs().next())
            .map_or(0.0, |(last, first)| last.arrival - first.arrival);
        let own_load = Some(area / span / cluster.capacity()).filter(|load| load.is_normal());
        if own_load.is_none() && !study.load.is_empty() {
            return Err(Error::setting(
                "load",
                "this trace has no load to scale, as all jobs arrive at once or have no work",
                "leave `load` out",
            ));
        }
        let (count, source) = (order.len(), Source::Traced(trace, order));
        Ok(Self {
            cluster,
            source,
            count,
            mean_work: work / count as f64,
            mean_width: width / count as f64,
            own_load,
            size,
        })
    }

    /// The first so many jobs in order of arrival.
    pub(super) fn jobs(
        &self,
        load: Option<f64>,
        count: usize,
    ) -> Result<Box<dyn ExactSizeIterator<Item = Job> + '_>, model::Error> {
        match &self.source {
            Source::Random(poisson, seed) => {
                let poisson = Poisson {
                    load: load.unwrap_or(poisson.load),
                    count,
                    size: self.size,
                    ..poisson.clone()
                };
                Ok(Box::new(poisson.draw(&self.cluster, *seed)?))
            }
            Source::Traced(trace, order) => {
                let (stretch, hosts) = (
                    self.own_load.zip(load).map_or(1.0, |(own, load)| own / load),
                    self.cluster.size() as u32,
                );
                Ok(Box::new(order.iter().take(count).map(move |&place| {
                    let job = trace.jobs[place as usize];
                    Job {
                        arrival: job.arrival * stretch,
                        home: job.home % hosts,
                        size: if job.size > 0.0 { job.size } else { self.size },
                        ..job
                    }
                })))
            }
        }
    }

    /// About when the job at this place in the order arrives.
    pub(super) fn arrival(&self, load: Option<f64>, place: usize) -> f64 {
        let load = load.or(self.own_load);
        match &self.source {
            Source::Random(..) => {
                place as f64 * self.mean_work * self.mean_width
                    / (load.unwrap_or(1.0) * self.cluster.capacity())
            }
            Source::Traced(trace, order) => {
                let arrival = order
                    .get(place.min(order.len() - 1))
                    .map_or(0.0, |&place| trace.jobs[place as usize].arrival);
                arrival * self.own_load.zip(load).map_or(1.0, |(own, load)| own / load)
            }
        }
    }
}

fn hosts(study: &Allocate, trace: Option<&Trace>, context: &Context) -> usize {
    let Some(trace) = trace else { return study.hosts.unwrap_or(100) };
    study.hosts.or(trace.processors).unwrap_or_else(|| {
        let needed = |job: &Job| job.width.max(if trace.names_hosts { job.home + 1 } else { 0 });
        let most = trace.jobs.iter().map(needed).max().unwrap_or(1);
        context.observer.note(&format!("The trace does not say how many processors there are, so the {} that its jobs need are assumed. Set `processors` if there are more.", count(most.into())));
        most as usize
    })
}

fn drawn_cluster(study: &Allocate, hosts: usize, seed: Seed) -> Result<Cluster, Error> {
    let random = &mut seed.stream();
    let cluster = match study.speed.as_ref().filter(|_| hosts <= MAX_HOSTS) {
        None => Cluster::uniform(hosts),
        Some(speed) => Cluster::new(
            &(0..hosts)
                .map(|_| Machine { count: 1, speed: speed.draw(random), offers: Needs::ANY_MEMORY })
                .collect::<Vec<_>>(),
        ),
    };
    cluster.map_err(|error| Error::from_model("hosts", error))
}

fn poisson(study: &Allocate, cluster: &Cluster, roster: Option<&Roster>) -> Result<Poisson, Error> {
    let need = |text: &String| {
        let parts = text
            .rsplit_once(':')
            .and_then(|(what, share)| Some((what, share.parse::<Share>().ok()?.fraction())));
        let feature = |what| Some(Needs { memory: 0.0, features: roster?.feature(what)? });
        let memory = |what: &str| {
            Some(Needs { memory: what.parse::<Bytes>().ok()?.bytes() as f32, features: 0 })
        };
        parts
            .and_then(|(what, share)| Some((feature(what).or_else(|| memory(what))?, share)))
            .ok_or_else(|| {
                Error::setting(
                    "needs",
                    format!("`{text}` is no feature of the machines, or memory, with a share"),
                    "write it like gpu:10% or 64GiB:5%",
                )
            })
    };
    let plain =
        Poisson::new(0.7, study.jobs.unwrap_or((1000 * cluster.size()).clamp(100_000, 5_000_000)));
    Ok(Poisson {
        work: study.work.clone().unwrap_or(plain.work),
        width: study.width.clone(),
        owners: study.owners,
        heavy_share: study.heavy_share.map(Share::fraction),
        priorities: study.priorities.unwrap_or(1),
        needs: study.needs.iter().map(need).collect::<Result<_, _>>()?,
        ..plain
    })
}

/// The places of the jobs that fit, in order of arrival. All policies get the same ones.
fn fitting(
    study: &Allocate,
    trace: &Trace,
    cluster: &Cluster,
    context: &Context,
) -> Result<Vec<u32>, Error> {
    if let Some(job) =
        trace.jobs.iter().position(|job| trace.names_hosts && job.home as usize >= cluster.size())
    {
        let cause = format!(
            "job {} is on host {}, but there are only {}",
            trace.id(job),
            trace.jobs[job].home,
            cluster.size()
        );
        return Err(Error::setting("hosts", cause, "number the hosts from 0, or give more"));
    }
    let widths_matter = study.policies().iter().any(|policy| policy.takes_whole_hosts());
    let fits = |job: &Job| {
        cluster.has_room_for(&Job { width: if widths_matter { job.width } else { 1 }, ..*job })
    };
    let mut order: Vec<u32> =
        (0..).zip(&trace.jobs).filter(|(_, job)| fits(job)).map(|(place, _)| place).collect();
    let arrival = |&place: &u32| trace.jobs[place as usize].arrival.to_bits();
    if !order.is_sorted_by_key(arrival) {
        order.sort_by_cached_key(arrival);
    }
    match trace.jobs.len() - order.len() {
        0 => {}
        _ if order.is_empty() => {
            return Err(Error::setting(
                "hosts",
                "no job of the trace fits on these hosts",
                "give more, or larger ones",
            ));
        }
        skipped => context.observer.note(&format!(
            "Skipped {} of jobs that need more processors, memory or features than any pool has.",
            counted(skipped, "row")
        )),
    }
    Ok(order)
}
