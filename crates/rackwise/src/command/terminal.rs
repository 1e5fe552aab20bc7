//! Progress and notes on standard error.

use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use rackwise_core::Progress;

use crate::Observer;

/// Work that ends sooner than this shows no bar, which would only flicker.
const PATIENCE: Duration = Duration::from_millis(300);
const STEPS: u64 = 1 << 40;

/// Writes notes to standard error and, if that is a terminal, shows a bar during long work.
#[derive(Debug)]
pub struct Terminal {
    bar: ProgressBar,
    started: Instant,
    showing: AtomicBool,
}

impl Terminal {
    /// Shows nothing until there is something to show.
    pub fn new() -> Self {
        let style =
            ProgressStyle::with_template("[{bar:30}] {percent:>3}%  {eta:>3} left  {wide_msg}");
        let style = style.unwrap_or_else(|_| ProgressStyle::default_bar()).progress_chars("=> ");
        let bar = ProgressBar::with_draw_target(Some(STEPS), ProgressDrawTarget::hidden())
            .with_style(style);
        Self { bar, started: Instant::now(), showing: AtomicBool::new(false) }
    }
}

impl Default for Terminal {
    fn default() -> Self {
        Self::new()
    }
}

impl Progress for Terminal {
    fn advance(&self, share: f64) {
        if self.started.elapsed() > PATIENCE && !self.showing.swap(true, Ordering::Relaxed) {
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
        }
        self.bar.inc((share * STEPS as f64) as u64);
    }
}

impl Observer for Terminal {
    fn stage(&self, name: &str) {
        self.bar.reset();
        self.bar.set_message(name.to_owned());
    }

    fn note(&self, text: &str) {
        // Notes quote users' files, and a note that cannot be shown is no reason to stop.
        let _ =
            self.bar.suspend(|| writeln!(io::stderr(), "{}", text.replace(char::is_control, " ")));
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
