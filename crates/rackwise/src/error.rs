//! Why a study could not run, and how that is shown to the user.

use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use rackwise_core::{ParseError, cause_and_remedy};

/// Why a study could not run or its results could not be written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A fault at a place in a file.
    #[error("{}: {fault}", path.display())]
    InFile {
        /// The file.
        path: PathBuf,
        /// The line that holds the fault, which the fault's span counts from.
        excerpt: String,
        /// What is wrong there.
        fault: Box<ParseError>,
    },
    /// A setting that cannot work.
    #[error("{key}: {cause}; {remedy}")]
    Setting {
        /// Its name as a flag and in a scenario.
        key: &'static str,
        /// What is wrong.
        cause: String,
        /// What to do about it.
        remedy: String,
    },
    /// A file that cannot be used as a whole.
    #[error("{}: {cause}; {remedy}", path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// What is wrong.
        cause: String,
        /// What to do about it.
        remedy: String,
    },
    /// Results could not be written.
    #[error("cannot write {what}: {source}")]
    Write {
        /// A path, or `the results` for standard output.
        what: String,
        /// The system's reason.
        source: io::Error,
    },
}

impl Error {
    pub(crate) fn in_file(path: &Path, text: &str, mut fault: ParseError) -> Self {
        let start = text.floor_char_boundary(fault.span.start);
        let line_start = text[..start].rfind(['\n', '\r']).map_or(0, |end| end + 1);
        let line_end = text[start..].find(['\n', '\r']).map_or(text.len(), |end| start + end);
        fault.span = start - line_start..fault.span.end.clamp(start, line_end) - line_start;
        let excerpt = text[line_start..line_end].to_owned();
        Self::InFile { path: path.to_owned(), excerpt, fault: Box::new(fault) }
    }

    pub(crate) fn setting(key: &'static str, cause: impl Display, remedy: impl Display) -> Self {
        Self::Setting { key, cause: cause.to_string(), remedy: remedy.to_string() }
    }

    /// Blames a setting for a model's error, whose message ends in its remedy.
    pub(crate) fn from_model(key: &'static str, error: impl Display) -> Self {
        let (cause, remedy) = cause_and_remedy(error);
        Self::setting(key, cause, remedy)
    }

    pub(crate) fn file(path: &Path, cause: impl Display, remedy: impl Display) -> Self {
        Self::File { path: path.to_owned(), cause: cause.to_string(), remedy: remedy.to_string() }
    }

    /// Whether the user's input is at fault, rather than the system.
    pub fn is_bad_input(&self) -> bool {
        !matches!(self, Self::Write { .. })
    }

    /// The error as a compiler would show it, with the line at fault and a remedy.
    pub fn render(&self, colored: bool) -> String {
        let (cause, remedy) = match self {
            Self::InFile { fault, .. } => (fault.cause.clone(), fault.remedy.as_str()),
            Self::Setting { cause, remedy, .. } => (cause.clone(), remedy.as_str()),
            Self::File { path, cause, remedy } => {
                (format!("{}: {cause}", path.display()), &**remedy)
            }
            Self::Write { .. } => (self.to_string(), ""),
        };
        let mut group = Group::with_title(Level::ERROR.primary_title(shorten(&cause)));
        if let Self::InFile { path, excerpt, fault } = self {
            let snippet =
                Snippet::source(excerpt).line_start(fault.line).path(path.to_string_lossy());
            group =
                group.element(snippet.annotation(AnnotationKind::Primary.span(fault.span.clone())));
        }
        let help = (!remedy.is_empty()).then(|| Level::HELP.message(shorten(remedy)));
        let renderer = if colored { Renderer::styled() } else { Renderer::plain() };
        renderer.render(&[group.elements(help)])
    }
}

/// Messages quote the user's text, which may be a whole file on one line.
fn shorten(message: &str) -> String {
    const ENDS: usize = 200;
    if message.len() <= 2 * ENDS {
        return message.to_owned();
    }
    let head = &message[..message.floor_char_boundary(ENDS)];
    format!("{head} ... {}", &message[message.floor_char_boundary(message.len() - ENDS)..])
}
