//! Keeps a sweep's finished runs on disk, so that one that is stopped loses little.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::stored::{self, Flaw, Header};
use crate::sweep::{Batch, Sweep};
use crate::table::words::count;
use crate::{Error, Observer, OutputFolder};

const SHORTEST_GAP: Duration = Duration::from_millis(200);
const LONGEST_GAP: Duration = Duration::from_secs(300);

/// The hidden files of one shard's finished runs.
pub(super) struct Checkpoint<'a> {
    folder: &'a OutputFolder,
    header: &'a Header,
    prefix: String,
}

struct Finished {
    saved: Vec<Batch>,
    unsaved: Vec<Batch>,
    due: Instant,
}

impl<'a> Checkpoint<'a> {
    pub(super) fn new(folder: &'a OutputFolder, header: &'a Header) -> Self {
        Self {
            folder,
            header,
            prefix: format!(
                ".rackwise-progress-{}-of-{}-",
                header.shard.number, header.shard.count
            ),
        }
    }

    /// All runs of the shard: those that are kept from before, and the rest.
    pub(super) fn finish(
        &self,
        sweep: &Sweep,
        observer: &dyn Observer,
    ) -> Result<Vec<Batch>, Error> {
        let mut runs = sweep.runs_of(self.header.shard)?;
        let mut is_left = vec![false; sweep.runs()];
        runs.iter().for_each(|&run| is_left[run as usize] = true);
        let (saved, all) = (self.load(&mut is_left, observer), runs.len());
        runs.retain(|&run| is_left[run as usize]);
        if runs.len() < all {
            observer.note(&format!(
                "Going on from an earlier run: {} of {} runs are left.",
                count(runs.len() as u64),
                count(all as u64)
            ));
        }
        let started = Instant::now();
        let finished =
            Mutex::new(Finished { saved, unsaved: Vec::new(), due: started + SHORTEST_GAP });
        let lock = || finished.lock().unwrap_or_else(PoisonError::into_inner);
        let keep = |batch| {
            let mut state = lock();
            state.unsaved.push(batch);
            if Instant::now() < state.due {
                return Ok(());
            }
            // Gaps that grow with the run keep the files few, and the loss within a twentieth.
            state.due = Instant::now() + (started.elapsed() / 20).clamp(SHORTEST_GAP, LONGEST_GAP);
            let batches = std::mem::take(&mut state.unsaved);
            drop(state);
            self.save(&batches)?;
            lock().saved.extend(batches);
            Ok(())
        };
        sweep.execute(&runs, observer, &keep)?;
        let Finished { mut saved, unsaved, .. } =
            finished.into_inner().unwrap_or_else(PoisonError::into_inner);
        saved.extend(unsaved);
        Ok(saved)
    }

    fn save(&self, batches: &[Batch]) -> Result<(), Error> {
        let Some(run) = batches.iter().find_map(|batch| batch.runs.first()) else { return Ok(()) };
        self.folder.write_unlisted(
            &format!("{}{run}", self.prefix),
            &stored::to_text(self.header, batches, Vec::new())?,
        )
    }

    /// The batches of this very work, whose runs are then no longer left. What is kept of other work goes.
    fn load(&self, is_left: &mut [bool], observer: &dyn Observer) -> Vec<Batch> {
        let (mut batches, mut discarded) = (Vec::new(), None);
        for path in self.folder.starting_with(&self.prefix) {
            let is_new = |batch: &Batch| {
                batch.is_sound(is_left.len()) && batch.runs.iter().all(|&run| is_left[run as usize])
            };
            match stored::read(&path) {
                Ok((header, body))
                    if self.header.difference(&header).is_none()
                        && body.batches.iter().all(is_new) =>
                {
                    body.batches
                        .iter()
                        .flat_map(|batch| &batch.runs)
                        .for_each(|&run| is_left[run as usize] = false);
                    batches.extend(body.batches);
                }
                Err(Flaw::NoShard) => {}
                other => {
                    discarded = other
                        .ok()
                        .and_then(|(header, _)| self.header.difference(&header))
                        .or(discarded);
                    _ = std::fs::remove_file(path);
                }
            }
        }
        discarded.iter().for_each(|why| {
            observer.note(&format!("Starting afresh, as the unfinished run in this folder {why}."))
        });
        batches
    }

    /// A file that cannot be removed does no harm.
    pub(super) fn remove(&self) {
        self.folder.remove_partial(&self.prefix);
        self.folder
            .starting_with(&self.prefix)
            .into_iter()
            .for_each(|path| _ = std::fs::remove_file(path));
    }
}
