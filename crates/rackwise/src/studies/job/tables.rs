//! The study's tables.

use rackwise_core::stats::Estimate;
use rackwise_topology::LinkId;
use rackwise_topology::paths::channel_ends;
use rackwise_topology::weakness::Part;
use rackwise_traffic::lockstep::ChannelUse;

use super::{Failure, Job, JobOutcome};
use crate::hostfile::machine;
use crate::study::no_such_table;
use crate::table::Table;
use crate::{Error, Study};

pub(super) fn by_name(study: &Job, outcome: &JobOutcome, name: &str) -> Result<Table, Error> {
    let JobOutcome { network, timing, .. } = outcome;
    Ok(match name {
        "summary" => summary(study, outcome),
        "failures" => failures(outcome, |_| true),
        "placements" => Table::of(&outcome.placements)
            .column("placement", |it| it.name())
            .keys_so_far()
            .column("time_s", |it| it.seconds)
            .column("saved_share", |it| Some(1.0 - it.seconds? / timing.seconds?))
            .finish(),
        "links" => links(study, outcome, &Use::all(study, outcome)),
        "ranks" => Table::of(&timing.hosts.iter().copied().enumerate().collect::<Vec<_>>())
            .column("rank", |it| it.0)
            .column("server", |it| machine(network, it.1))
            .column("host", |it| network.name(it.1))
            .finish(),
        "seeds" => Table::of(&outcome.seeds)
            .column("seed", |it| it.0.0)
            .column("time_s", |it| it.1)
            .column("slowdown", |it| outcome.slowdown(it.1))
            .finish(),
        _ => return Err(no_such_table(Job::TABLES, name)),
    })
}

fn summary(study: &Job, outcome: &JobOutcome) -> Table {
    let (seconds, risk) = (outcome.timing.seconds, outcome.risk);
    let has_rates = study.link_failure_rate.or(study.switch_failure_rate).is_some();
    let (has_seeds, seeds) = (study.seeds.is_some(), seed_times(outcome));
    Table::of(&[()])
        .column("ranks", |()| outcome.timing.hosts.len())
        .column("servers", |()| outcome.servers)
        .column("time_s", |()| seconds)
        .column("slowdown", |()| outcome.slowdown(seconds))
        .column("ideal_s", |()| outcome.ideal_seconds)
        .column("computation_s", |()| study.computation())
        .column("communication_s", |()| {
            outcome.pace.as_ref().map(|pace| pace.seconds * study.round_count())
        })
        .column("bottleneck", |()| {
            Use::each(study, outcome)
                .min_by(Use::worst_first)
                .filter(|it| it.used.limiting > 0.0)
                .map(|it| it.name(outcome))
        })
        .column_if(study.power.is_some() || study.busy_power.is_some(), "energy_j", |()| {
            outcome.joules
        })
        .column_if(has_seeds, "mean_time_s", |()| Estimate::of(&seeds))
        .column_if(has_seeds, "least_time_s", |()| seeds.iter().copied().reduce(f64::min))
        .column_if(has_seeds, "most_time_s", |()| seeds.iter().copied().reduce(f64::max))
        .column_if(has_rates, "expected_time_s", |()| risk.map(|it| it.seconds))
        .column_if(has_rates, "expected_slowdown", |()| outcome.slowdown(risk.map(|it| it.seconds)))
        .column_if(has_rates, "cut_off_share", |()| risk.map_or(1.0, |it| it.cut_off))
        .finish()
}

pub(super) fn seed_times(outcome: &JobOutcome) -> Vec<f64> {
    outcome.seeds.iter().filter_map(|it| it.1).collect()
}

impl Failure {
    /// The part's kind and its name.
    pub(super) fn element<'a>(&self, outcome: &'a JobOutcome) -> (&'static str, &'a str) {
        match self.part {
            Part::Node(switch) => ("switch", outcome.network.name(switch)),
            Part::Link(link) => ("link", outcome.network.link_name(link)),
        }
    }
}

pub(super) fn failures(outcome: &JobOutcome, wanted: impl Fn(&Failure) -> bool) -> Table {
    Table::of(&outcome.failures.iter().flatten().filter(|it| wanted(it)).collect::<Vec<_>>())
        .column("element", |it| it.element(outcome).1)
        .column("kind", |it| it.element(outcome).0)
        .column("fatal", |it| it.seconds.is_none())
        .column("time_s", |it| it.seconds)
        .column("extra_share", |it| Some(it.seconds? / outcome.timing.seconds? - 1.0))
        .finish()
}

/// One direction of a link that the job uses.
pub(super) struct Use<'a> {
    pub(super) used: &'a ChannelUse,
    /// `None` inside a server.
    pub(super) link: Option<LinkId>,
    bandwidth: f64,
    /// The share of its bandwidth that the job fills while it communicates.
    pub(super) share: f64,
}

impl<'a> Use<'a> {
    fn each(study: &'a Job, outcome: &'a JobOutcome) -> impl Iterator<Item = Self> {
        outcome.pace.iter().flat_map(move |pace| {
            pace.channels.iter().map(move |used| {
                let link = Some(LinkId(used.channel.link()))
                    .filter(|link| link.index() < outcome.network.link_count());
                let rate = link.and_then(|link| outcome.network.link_spec(link).bandwidth);
                let bandwidth =
                    rate.map_or(study.server_bytes_per_second(), |rate| rate.bytes_per_second());
                Self {
                    used,
                    link,
                    bandwidth,
                    share: used.bytes / bandwidth / pace.seconds.max(f64::MIN_POSITIVE),
                }
            })
        })
    }

    fn worst_first(&self, other: &Self) -> std::cmp::Ordering {
        // Rounding keeps the last bits of equal figures from deciding the order.
        let key = |it: &Self| [it.used.limiting, it.share].map(|figure| (figure as f32).to_bits());
        key(other).cmp(&key(self))
    }

    /// Those that hold the job back longest come first, and then the fullest.
    pub(super) fn all(study: &'a Job, outcome: &'a JobOutcome) -> Vec<Self> {
        let mut all: Vec<Self> = Self::each(study, outcome).collect();
        all.sort_by(Self::worst_first);
        all
    }

    fn rank(&self, outcome: &JobOutcome) -> usize {
        self.used.channel.link() as usize - outcome.network.link_count()
    }

    pub(super) fn name(&self, outcome: &JobOutcome) -> String {
        match self.link {
            Some(link) => outcome.network.link_name(link).to_owned(),
            None => format!(
                "inside {}",
                machine(&outcome.network, outcome.timing.hosts[self.rank(outcome)])
            ),
        }
    }

    /// What the channel leaves, and what it enters.
    fn ends(&self, outcome: &JobOutcome) -> [String; 2] {
        let channel = self.used.channel;
        match self.link {
            Some(_) => channel_ends(&outcome.network, channel)
                .map(|node| outcome.network.name(node).to_owned()),
            None => {
                let mut ends = [format!("rank {}", self.rank(outcome)), "its server".to_owned()];
                ends.rotate_left(channel.index() % 2);
                ends
            }
        }
    }
}

pub(super) fn links(study: &Job, outcome: &JobOutcome, uses: &[Use]) -> Table {
    Table::of(uses)
        .column("name", |it| it.name(outcome))
        .column("from", |it| it.ends(outcome).into_iter().next())
        .keys_so_far()
        .column("to", |it| it.ends(outcome).into_iter().last())
        .column("bandwidth_bytes_per_s", |it| it.bandwidth)
        .column("carried_bytes", |it| it.used.bytes * study.round_count())
        .column("use_share", |it| it.share)
        .column("limiting_s", |it| it.used.limiting * study.round_count())
        .finish()
}
