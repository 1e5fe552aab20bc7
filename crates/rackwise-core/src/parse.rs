//! The error that every reader returns.

use std::fmt::Display;
use std::ops::Range;

/// A fault in a text, with where it is and what to do about it.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {cause}; {remedy}")]
pub struct ParseError {
    /// The line that holds the fault, from 1.
    pub line: usize,
    /// The bytes of the whole text that are at fault.
    pub span: Range<usize>,
    /// What is wrong.
    pub cause: String,
    /// What to do about it.
    pub remedy: String,
}

impl ParseError {
    /// An error at the bytes `span` of `text`.
    pub fn in_span(
        text: &str,
        span: Range<usize>,
        cause: impl Display,
        remedy: impl Display,
    ) -> Self {
        let span = span.start.min(text.len())..span.end.min(text.len());
        let line = 1 + text.as_bytes()[..span.start].iter().filter(|&&byte| byte == b'\n').count();
        Self { line, span, cause: cause.to_string(), remedy: remedy.to_string() }
    }

    /// An error at `part`, which is a slice of `text`. Readers thus need not count lines.
    ///
    /// ```
    /// use rackwise_core::ParseError;
    ///
    /// let text = "a b\nc\n";
    /// let short = text.lines().nth(1).unwrap();
    /// assert_eq!(ParseError::at(text, short, "one name", "add another").line, 2);
    /// ```
    pub fn at(text: &str, part: &str, cause: impl Display, remedy: impl Display) -> Self {
        let start = part.as_ptr().addr().saturating_sub(text.as_ptr().addr());
        Self::in_span(text, start..start.saturating_add(part.len()), cause, remedy)
    }

    /// A model's error, at the `part` of the text that led to it.
    pub fn caused_by(text: &str, part: &str, error: impl Display) -> Self {
        let (cause, remedy) = cause_and_remedy(error);
        Self::at(text, part, cause, remedy)
    }
}

/// Splits an error's message, which by convention reads `cause; remedy`. The remedy may be empty.
pub fn cause_and_remedy(error: impl Display) -> (String, String) {
    let message = error.to_string();
    let (cause, remedy) = message.split_once("; ").unwrap_or((&message, ""));
    (cause.to_owned(), remedy.to_owned())
}

/// The name that `typed` was most likely meant to be, if any is close. The first wins a tie.
pub fn closest<'a>(typed: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let similar_length = names.into_iter().filter(|name| name.len().abs_diff(typed.len()) <= 16);
    let rated =
        similar_length.map(|name| (strsim::jaro_winkler(&name.to_lowercase(), &typed), name));
    let best = rated.reduce(|best, next| if next.0 > best.0 { next } else { best });
    best.filter(|&(likeness, _)| likeness > 0.82).map(|(_, name)| name)
}
