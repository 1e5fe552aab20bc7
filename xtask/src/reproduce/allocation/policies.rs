//! The slides' arguments for each policy.

use anyhow::Result;
use rackwise::allocation::Owner;
use rackwise::core::Seconds;
use rackwise::report::{Axis, Plot, Series};
use rackwise::studies::allocate::AllocationPolicy::{
    Bidding, Coscheduling, Home, Receiver, Sender, ShortestOf, UpDown,
};
use rackwise::studies::allocate::{self, Case, LocalRule};
use rackwise::studies::{Allocate, Orphans};
use rackwise::table::words::rounded;

use super::{Finding, OURS, is_faster, response};
use crate::reproduce::Lab;
use crate::reproduce::claim::Claim;

fn deepen(study: &mut Allocate) {
    study.jobs = study.jobs.map(|jobs| 30 * jobs);
}

fn by_load(cases: &[Case]) -> impl Iterator<Item = (String, &[Case])> {
    cases
        .chunk_by(|a, b| a.load == b.load)
        .map(|cases| (format!("at load {}", cases[0].load.unwrap_or(0.0)), cases))
}

pub(super) fn over_load(lab: &Lab) -> Result<Finding> {
    let cases = lab.run("policies", deepen)?.cases;
    let beats = |claim: Claim, policy, other| {
        claim.check_each(by_load(&cases), |(setting, cases)| {
            let named = |(name, policy)| (name, response(cases, policy));
            is_faster(&setting, named(policy), named(other))
        })
    };
    let (home, sender) = (("staying at home", Home), ("probing by the sender", Sender));
    let probing = beats(Claim::new("Probing for a less loaded processor helps."), sender, home);
    let claims = [
        beats(probing, ("probing by the receiver", Receiver), home),
        beats(Claim::new("Prices that follow demand spread the load."), ("bidding", Bidding), home),
        beats(
            Claim::new("A centre that knows all loads usually decides better."),
            ("a coordinator", UpDown),
            sender,
        ),
    ];
    let plot = allocate::over_load(
        &cases,
        "Mean response time on 100 hosts",
        Axis::new("Seconds").log(),
        |run| Some(run.response?.mean),
    );
    let caption = "Messages, decisions and transfers are free. Up-down and the hierarchy both leave no host idle, and coincide.";
    Ok((claims.map(|claim| claim.assuming(OURS)).into(), vec![plot.captioned(caption)]))
}

pub(super) fn up_down(lab: &Lab) -> Result<Finding> {
    let cases = lab.run("up-down", deepen)?.cases;
    let wait = |owners: &[Owner]| {
        owners.iter().map(|it| it.wait).sum::<f64>()
            / owners.iter().map(|it| it.jobs as f64).sum::<f64>()
    };
    let waits = |case: &Case| [wait(&case.run.owners[..1]), wait(&case.run.owners[1..])];
    let claim = Claim::new("Up-down is fair: an owner who borrows much cannot crowd out the others.").check_each(by_load(&cases), |(setting, cases)| {
        let ([_, in_one_queue], [heavy, light]) = (waits(&cases[0]), waits(&cases[1]));
        let [a, b, c] = [light, in_one_queue, heavy].map(|it| rounded(it, 3));
        (light < in_one_queue && light < heavy, format!("{setting}, the others should wait less than in one queue, and less than that owner; they wait {a} s against {b} s and {c} s"))
    });
    let line = |name, policy: usize, who: usize| {
        Series::exact(
            name,
            cases.chunks(2).filter_map(|it| Some((it[policy].load?, waits(&it[policy])[who]))),
        )
    };
    let series = vec![
        line("one queue, the others", 0, 1),
        line("up-down, the others", 1, 1),
        line("up-down, the heavy owner", 1, 0),
    ];
    let plot = Plot::lines(
        "Who waits",
        Axis::new("Offered load"),
        Axis::new("Mean wait (s)").starting_at_zero(),
        series,
    );
    Ok((
        vec![claim.assuming(OURS)],
        vec![plot.captioned("One of 20 owners submits 70% of the jobs.")],
    ))
}

pub(super) fn coscheduling(lab: &Lab) -> Result<Finding> {
    const GRAINS: [f64; 5] = [0.01, 0.03, 0.1, 0.3, 1.0];
    let with_rule = |rule| {
        lab.vary("coscheduling", GRAINS, |study: &mut Allocate, grain| {
            (study.grain, study.local) = (Seconds::new(grain).ok(), Some(rule))
        })
    };
    let (slots, sharing) = (with_rule(LocalRule::RoundRobin)?, with_rule(LocalRule::Sharing)?);
    let times = |runs: &[(Allocate, allocate::AllocateOutcome)], policy| {
        runs.iter().map(|(_, it)| response(&it.cases, policy)).collect::<Vec<_>>()
    };
    let [together, apart, yielding] =
        [times(&slots, Coscheduling), times(&slots, ShortestOf), times(&sharing, ShortestOf)];
    let claim = Claim::new("Processes that talk often should be scheduled together.")
        .check_each(0..2, |place| is_faster(&format!("when they talk every {} s", GRAINS[place]), ("coscheduling", together[place]), ("independent time slots", apart[place])))
        .assuming(&format!(
            "that a waiting process keeps its slot of 0.1 s. If it yields at once, jobs take {} s; if they talk only every second, {} s.",
            rounded(yielding[0].value, 3),
            rounded(apart[GRAINS.len() - 1].value, 3)
        ));
    let lines = [
        ("coscheduling", together),
        ("independent slots", apart),
        ("independent, yielding at once", yielding),
    ];
    let series = lines.map(|(name, times)| Series::estimates(name, GRAINS.into_iter().zip(times)));
    let plot = Plot::lines(
        "Processes that talk",
        Axis::new("Work between messages (s)").log(),
        Axis::new("Mean response time (s)").log(),
        series.into(),
    );
    Ok((vec![claim], vec![plot.captioned("Jobs of four processes on 16 hosts at load 0.5. Where waiting takes all the capacity, the figure grows with the length of the run.")]))
}

pub(super) fn orphans(lab: &Lab) -> Result<Finding> {
    let methods = lab.run("orphans", |study: &mut Orphans| study.trials = Some(1000))?;
    let claim = |text, named: &[(&str, usize)]| {
        Claim::new(text).assuming("1,000 processes on 100 hosts, of which five crash and are back after 60 s.").check_each(named, |&(name, place)| {
            let latest = methods[place].trials.iter().map(|it| it.time).fold(0.0, f64::max);
            let upkeep = methods[place].mean(|it| it.upkeep_messages as f64).map_or(0.0, |it| it.value);
            (latest.is_finite(), format!("with {name} every orphan should stop; the last does after {} s, and an hour's upkeep takes {} messages", rounded(latest, 4), rounded(upkeep, 3)))
        })
    };
    let claims = vec![
        claim(
            "A family tree in lasting memory stops all orphans after a crash.",
            &[("a central tree", 0), ("a distributed tree", 1)],
        ),
        claim(
            "Allowances stop all orphans.",
            &[("allowances of 1 s", 2), ("allowances of 10 s", 3)],
        ),
    ];
    Ok((claims, Vec::new()))
}
