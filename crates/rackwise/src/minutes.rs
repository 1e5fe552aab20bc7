//! The notes of a run, for its report.

use std::sync::{Mutex, PoisonError};

use rackwise_core::Progress;

use crate::Observer;
use crate::report::Block;

/// Passes everything on, and keeps the notes for the report.
pub(crate) struct Minutes<'a> {
    observer: &'a dyn Observer,
    notes: Mutex<Vec<String>>,
}

impl Progress for Minutes<'_> {
    fn advance(&self, share: f64) {
        self.observer.advance(share);
    }
}

impl Observer for Minutes<'_> {
    fn stage(&self, name: &str) {
        self.observer.stage(name);
    }

    fn note(&self, text: &str) {
        self.observer.note(text);
        self.notes.lock().unwrap_or_else(PoisonError::into_inner).push(text.to_owned());
    }
}

impl<'a> Minutes<'a> {
    pub(crate) fn new(observer: &'a dyn Observer) -> Self {
        Self { observer, notes: Mutex::default() }
    }

    /// The notes that a report does not hold yet go right below its answer.
    pub(crate) fn added_to(&self, mut report: Vec<Block>) -> Vec<Block> {
        const MOST_NOTES: usize = 20;
        let answer = report.iter().position(|block| matches!(block, Block::Findings(_)));
        let said = |note: &str| matches!(answer.map(|at| &report[at]), Some(Block::Findings(all)) if all.iter().any(|it| note.starts_with(&it.text)));
        let notes = self.notes.lock().unwrap_or_else(PoisonError::into_inner);
        let notes: Vec<Block> = notes
            .iter()
            .filter(|note| !said(note))
            .take(MOST_NOTES)
            .map(|note| Block::Note(note.clone()))
            .collect();
        let at = answer.map_or(0, |at| at + 1);
        report.splice(at..at, notes);
        report
    }
}
