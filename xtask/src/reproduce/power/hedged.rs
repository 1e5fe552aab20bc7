//! Our own policy, against IRPCLB and against the lower bound.

use anyhow::Result;
use rackwise::core::{Number, Seconds};
use rackwise::report::{Axis, Block, Plot, Series, Stroke};
use rackwise::studies::Energy;
use rackwise::studies::energy::EnergyPolicy::{Hedged, Irpclb};
use rackwise::studies::energy::{EnergyOutcome, Figures};
use rackwise::table::Table;

use super::{active, ratio, ratio_of, trials};
use crate::reproduce::Lab;

const FACTORS: [f64; 7] = [1.02, 1.2, 1.4, 1.6, 1.8, 2.0, 2.5];
const LOADS: [f64; 3] = [0.02, 0.05, 0.1];

pub(super) fn blocks(lab: &Lab) -> Result<Vec<Block>> {
    let by_deadline = lab.vary("hedged", FACTORS, |study: &mut Energy, factor| {
        study.deadline_factor = Number::new(factor).ok()
    })?;
    let plot = |replicas: usize| {
        let share = |outcome: &EnergyOutcome, figure: fn(&Figures) -> f64| {
            ratio_of(
                trials(outcome, Hedged, replicas),
                trials(outcome, Irpclb, replicas),
                |a, b| figure(a) / active(b),
            )
        };
        let line = |name, figure| {
            Series::estimates(
                name,
                FACTORS.into_iter().zip(by_deadline.iter().map(|(_, it)| share(it, figure))),
            )
        };
        Plot::lines(
            format!("Hedged with {replicas} replicas"),
            Axis::new("Deadline / time on the slowest peer"),
            Axis::share("Energy above idle / IRPCLB's"),
            vec![
                line("hedged", active),
                line("lower bound", |it| it.bound.unwrap_or(f64::NAN)).drawn(Stroke::Dashed),
            ],
        )
        .captioned("Load 0.02. The bound is for each task alone on the cluster.")
    };

    let settings = LOADS.into_iter().flat_map(|load| {
        (2..=5).flat_map(move |replicas| [0, replicas - 1].map(|crashes| (load, replicas, crashes)))
    });
    let settings: Vec<(f64, usize, usize)> = settings.collect();
    let runs =
        lab.vary("hedged", &settings, |study: &mut Energy, &(load, replicas, crashes)| {
            (study.load, study.replicas) = (Number::new(load).ok(), vec![replicas]);
            study.crash = (0..crashes)
                .map(|host| format!("p{host}@{}", (host + 1) as f64 * 20.0 / load))
                .collect();
            study.detection = Seconds::new(5.0).ok().filter(|_| crashes > 0);
        })?;
    let rows: Vec<_> = settings.into_iter().zip(&runs).collect();
    let missed = |policy| {
        move |((_, replicas, _), (study, outcome)): &(
            (f64, usize, usize),
            &(Energy, EnergyOutcome),
        )| {
            outcome.case(policy, *replicas)?.mean(|it| Some(it.missed as f64 / study.count? as f64))
        }
    };
    let table = Table::of(&rows)
        .column("load", |((load, ..), _)| *load)
        .column("replicas", |((_, replicas, _), _)| *replicas)
        .column("crashes", |((.., crashes), _)| *crashes)
        .column("energy_ratio", |((_, replicas, _), (_, it))| {
            ratio(trials(it, Hedged, *replicas), trials(it, Irpclb, *replicas), active)
        })
        .column("hedged_missed_share", missed(Hedged))
        .column("irpclb_missed_share", missed(Irpclb));
    Ok(vec![
        Block::Subheading("Beyond the report: hedged replication".to_owned()),
        Block::text(
            "Our own policy survives the same crashes, but starts a backup only when the deadline can wait no longer.",
        ),
        Block::Plots([2, 3, 5].map(plot).to_vec()),
        Block::text(
            "With deadlines of twice the time on the slowest peer, and crashes that stay unnoticed for 5 s. The energy is hedged's above idle over IRPCLB's.",
        ),
        Block::Table(table.finish()),
    ])
}
