//! Works through a sweep's runs on all threads.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use rackwise_core::Progress;
use serde::{Deserialize, Serialize};

use super::Sweep;
use super::rows::Rows;
use crate::network::RecentNetworks;
use crate::table::Table;
use crate::{Context, Error, Observer};

/// A thread hands in what it has after this long.
const BATCH_TIME: Duration = Duration::from_millis(50);
/// The most cells in the tables of all runs. Each takes 24 bytes, and as many again while they are joined.
const MAX_CELLS: usize = 40_000_000;
const MOST_NOTES: usize = 10;

/// Some finished runs.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Batch {
    pub(crate) runs: Vec<u32>,
    pub(crate) rows: Vec<Rows>,
}

impl Batch {
    pub(crate) fn add<'a>(&mut self, run: u32, tables: impl IntoIterator<Item = (&'a str, Table)>) {
        self.runs.push(run);
        tables.into_iter().for_each(|(name, table)| Rows::add(&mut self.rows, name, run, table));
    }

    /// Whether a batch that was read from a file can be joined, in a sweep of so many runs.
    pub(crate) fn is_sound(&self, runs: usize) -> bool {
        let is_known = |list: &[u32]| list.iter().all(|&run| (run as usize) < runs);
        is_known(&self.runs)
            && self
                .rows
                .iter()
                .all(|rows| is_known(&rows.runs) && rows.table.is_sound(rows.runs.len()))
    }
}

impl Sweep<'_> {
    /// Does these runs, and hands each batch of them to `keep`. Of several errors, that of the first run counts.
    pub(crate) fn execute(
        &self,
        runs: &[u32],
        observer: &dyn Observer,
        keep: &(dyn Fn(Batch) -> Result<(), Error> + Sync),
    ) -> Result<(), Error> {
        observer.stage("Sweeping");
        let notes = Notes { observer, said: Mutex::default() };
        let (next, cells) = (AtomicUsize::new(0), AtomicUsize::new(0));
        let hand_in = |batch: Batch| {
            observer.advance(batch.runs.len() as f64 / runs.len().max(1) as f64);
            let more =
                batch.rows.iter().map(|rows| rows.runs.len() * rows.table.columns().len()).sum();
            if cells.fetch_add(more, Ordering::Relaxed) + more > MAX_CELLS {
                return Err(Error::setting(
                    "table",
                    format!("the sweep's tables pass the limit of {MAX_CELLS} cells"),
                    "use fewer runs, or a smaller table",
                ));
            }
            keep(batch)
        };
        let work = || -> Result<(), (u32, Error)> {
            let networks = RecentNetworks::default();
            let mut context = Context { networks: Some(&networks), ..Context::new(0) }
                .with_observer(&notes)
                .with_tables(&self.tables);
            let (mut batch, mut started) = (Batch::default(), Instant::now());
            loop {
                // Where runs are quick, threads would spend their time on taking turns at the counter.
                let count = (batch.runs.len() / 64).clamp(1, 64);
                let Some(left @ [_, ..]) = runs.get(next.fetch_add(count, Ordering::Relaxed)..)
                else {
                    break;
                };
                for &run in left.iter().take(count) {
                    context.seed = self.seed(run as usize);
                    let tables = self
                        .run(run as usize, &context)
                        .map_err(|error| (run, self.blame(run as usize, error)))?;
                    batch.add(run, self.tables.iter().copied().zip(tables));
                }
                if started.elapsed() > BATCH_TIME {
                    hand_in(std::mem::take(&mut batch)).map_err(|error| (u32::MAX, error))?;
                    started = Instant::now();
                }
            }
            hand_in(batch).map_err(|error| (u32::MAX, error))
        };
        let ends =
            rayon::broadcast(|_| work().inspect_err(|_| next.store(runs.len(), Ordering::Relaxed)));
        ends.into_iter()
            .filter_map(Result::err)
            .min_by_key(|it| it.0)
            .map_or(Ok(()), |(_, error)| Err(error))
    }

    fn run(&self, run: usize, context: &Context) -> Result<Vec<Table>, Error> {
        let findings = self.study(run / self.trials)?.run(context)?;
        if findings.exports.is_empty() {
            Ok(findings.tables)
        } else {
            Err(Error::setting("export", "a sweep writes only tables", "export from a single run"))
        }
    }
}

/// Passes on the first few different notes of all runs, and none of their progress.
struct Notes<'a> {
    observer: &'a dyn Observer,
    said: Mutex<Vec<String>>,
}

impl Progress for Notes<'_> {
    fn advance(&self, _share: f64) {}
}

impl Observer for Notes<'_> {
    fn stage(&self, _name: &str) {}

    fn note(&self, text: &str) {
        let mut said = self.said.lock().unwrap_or_else(PoisonError::into_inner);
        if said.len() <= MOST_NOTES && said.iter().all(|before| before != text) {
            self.observer.note(if said.len() < MOST_NOTES {
                text
            } else {
                "Further notes of the sweep's runs are left out."
            });
            said.push(text.to_owned());
        }
    }
}
