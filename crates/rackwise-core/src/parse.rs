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
}
