//! Runs one shard of a scenario.

use std::path::Path;

use super::Results;
use super::checkpoint::Checkpoint;
use super::stored::{self, Flaw, Header};
use crate::sweep::{Batch, Shard, Sweep};
use crate::table::words::counted;
use crate::{Error, Observer, Scenario};

impl Scenario {
    /// Writes one shard's file into a folder, for [`merge`](super::merge). A shard that is there already is
    /// not run again, and one that was stopped goes on from where it was.
    pub fn run_shard(
        &self,
        shard: Shard,
        folder: &Path,
        observer: &dyn Observer,
    ) -> Result<(), Error> {
        let results = Results::prepare(self, folder, self.path())?;
        let (header, name) = (Header::of(self, shard)?, stored::name_of(shard));
        let (checkpoint, path) = (Checkpoint::new(&results.folder, &header), folder.join(&name));
        match path.exists().then(|| stored::read(&path)) {
            Some(Ok((found, _))) if found.shard == shard && header.difference(&found).is_none() => {
                checkpoint.remove();
                observer.note(&format!("Shard {shard} is done already: {}", path.display()));
                return Ok(());
            }
            Some(Err(flaw)) if flaw != Flaw::Damaged => {
                return Err(Error::file(
                    &path,
                    format!("the shard would overwrite this file, which {}", flaw.describe()),
                    "move it away, or give --out another folder",
                ));
            }
            Some(Ok((found, _))) => {
                let why = header
                    .difference(&found)
                    .unwrap_or_else(|| format!("holds shard {}", found.shard));
                observer.note(&format!("{} {why}, and will be replaced.", path.display()));
            }
            _ => {}
        }

        let (batches, files) = match self.is_sweep() {
            true => (checkpoint.finish(&Sweep::new(self, true)?, observer)?, Vec::new()),
            false if shard.number > 1 => (Vec::new(), Vec::new()),
            false => {
                let ((table, files), mut batch) = (self.run_once(observer)?, Batch::default());
                batch.add(0, [(self.shown(), table)]);
                (vec![batch], files)
            }
        };
        results.folder.write_unlisted(&name, &stored::to_text(&header, &batches, files)?)?;
        checkpoint.remove();
        self.note_if_unsplit(shard.count, observer);
        let runs = batches.iter().map(|batch| batch.runs.len()).sum();
        observer.note(&format!("Wrote {}, with {}", path.display(), counted(runs, "run")));
        Ok(())
    }

    /// Tells a user who asks for several shards if there is too little to split.
    pub(crate) fn note_if_unsplit(&self, shards: u32, observer: &dyn Observer) {
        if shards > 1 && !self.is_sweep() {
            observer.note("This scenario is a single run, so shard 1 does all of it. To split a list that the study takes as a whole, write it as { each = [...] }.");
        } else if shards as usize > self.runs() {
            let runs = counted(self.runs(), "run");
            observer.note(&format!(
                "The sweep has only {runs}, so some of its {shards} shards are empty."
            ));
        }
    }
}
