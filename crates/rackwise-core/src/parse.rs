//! What every reader returns: a value with notes, or an error at a place.

use std::fmt::Display;
use std::ops::Range;

/// The longest name of a node or a host. A file can repeat one name a million times in a few bytes.
pub const MAX_NAME_BYTES: usize = 255;

/// What a reader made of a text.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Reading<T> {
    /// What the text describes.
    pub value: T,
    /// Sentences for the user about parts of the text that were left out or changed.
    pub notes: Vec<String>,
}

/// A reading that left nothing out.
impl<T> From<T> for Reading<T> {
    fn from(value: T) -> Self {
        Self { value, notes: Vec::new() }
    }
}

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
        let span = text.floor_char_boundary(span.start)..text.floor_char_boundary(span.end);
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
    // What stands between backticks is the user's own text.
    let is_ours = |&(at, _): &(usize, &str)| message[..at].matches('`').count().is_multiple_of(2);
    let split =
        message.match_indices("; ").take(100).find(is_ours).or(message.match_indices("; ").next());
    let (cause, remedy) =
        split.map_or((&*message, ""), |(at, _)| (&message[..at], &message[at + 2..]));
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

/// The remedy for a name that is unknown: the closest that is known, or else this advice.
pub fn suggest<'a>(
    typed: &str,
    names: impl IntoIterator<Item = &'a str>,
    otherwise: &str,
) -> String {
    closest(typed, names)
        .map_or_else(|| otherwise.to_owned(), |name| format!("the closest is `{name}`"))
}
