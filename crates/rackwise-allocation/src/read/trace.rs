//! The jobs of a file.

use foldhash::HashMap;

use crate::Job;

/// The jobs of a file in its order, which need not be that of their arrival.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Trace {
    /// The jobs. Unless the file names a host, a job's home is its owner's number, which the caller must
    /// bring into the range of its cluster.
    pub jobs: Vec<Job>,
    /// The owners' names, by their numbers.
    pub owners: Vec<String>,
    /// Whether the file names hosts.
    pub names_hosts: bool,
    /// The machine's processors, if the file says.
    pub processors: Option<usize>,
    /// Sentences for the user on what was left out or changed, and why.
    pub(super) notes: Vec<String>,
    /// All ids in one text, and where each ends.
    ids: String,
    id_ends: Vec<u32>,
    owner_numbers: HashMap<String, u32>,
    skipped: Vec<(&'static str, usize)>,
    overruns: usize,
}

impl Trace {
    /// A job's id as it is written.
    pub fn id(&self, job: usize) -> &str {
        let start = job
            .checked_sub(1)
            .and_then(|before| self.id_ends.get(before))
            .map_or(0, |&end| end as usize);
        self.id_ends.get(job).and_then(|&end| self.ids.get(start..end as usize)).unwrap_or_default()
    }

    #[inline]
    pub(super) fn push(&mut self, id: &str, owner: &str, home: Option<u32>, job: Job) {
        let owner = self.owner_numbers.get(owner).copied().unwrap_or_else(|| {
            self.owner_numbers.insert(owner.to_owned(), self.owners.len() as u32);
            self.owners.push(owner.to_owned());
            self.owners.len() as u32 - 1
        });
        self.names_hosts |= home.is_some();
        self.ids.push_str(id);
        self.id_ends.push(self.ids.len() as u32);
        self.overruns += usize::from(job.estimate < job.work);
        self.jobs.push(Job { owner, home: home.unwrap_or(owner), ..job });
    }

    /// `reason` follows the words "Skipped 3 rows".
    pub(super) fn skip(&mut self, reason: &'static str) {
        match self.skipped.iter_mut().find(|it| it.0 == reason) {
            Some((_, count)) => *count += 1,
            None => self.skipped.push((reason, 1)),
        }
    }

    pub(super) fn note_skipped(&mut self) {
        let rows = |count| format!("{count} row{}", if count == 1 { "" } else { "s" });
        self.notes.extend(
            self.skipped
                .drain(..)
                .map(|(reason, count)| format!("Skipped {} {reason}.", rows(count))),
        );
        if self.overruns > 0 {
            self.notes.push(format!(
                "In {} the run time is above the estimate, and stands in for it.",
                rows(self.overruns)
            ));
        }
    }
}
