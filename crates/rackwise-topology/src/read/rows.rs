//! Splits a line of a table into cells, each a slice of the line.

/// What stands between two cells.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Separator {
    Blanks,
    Mark(char),
}

impl Separator {
    pub(super) const MARKS: [Self; 4] =
        [Self::Mark('\t'), Self::Mark(';'), Self::Mark(','), Self::Mark('|')];

    /// Replaces `cells` with those of `line`, without blanks or quotes around them and without
    /// empty ones at the end.
    pub(super) fn split<'a>(self, line: &'a str, cells: &mut Vec<&'a str>) {
        cells.clear();
        if self == Self::Blanks && line.bytes().all(|byte| byte.is_ascii() && byte != b'"') {
            // Large files are of this kind, and need no decoding.
            return cells.extend(line.split_ascii_whitespace());
        }
        let mut rest = Some(line);
        while let Some(text) = rest {
            let (cell, after) = self.first_cell(text);
            cells.push(cell);
            rest = after;
        }
        while cells.pop_if(|cell| cell.is_empty()).is_some() {}
    }

    fn separates(self, character: char) -> bool {
        match self {
            Self::Blanks => character.is_whitespace(),
            Self::Mark(mark) => character == mark,
        }
    }

    fn first_cell(self, text: &str) -> (&str, Option<&str>) {
        let text = text.trim_start_matches(|c: char| c.is_whitespace() && self != Self::Mark(c));
        if let Some((quoted, after)) = text.strip_prefix('"').and_then(|t| t.split_once('"')) {
            let after = if self == Self::Blanks { after } else { after.trim_start_matches(' ') };
            let next = after.strip_prefix(|c| self.separates(c));
            if after.is_empty() || next.is_some() {
                return (quoted.trim(), next);
            }
        }
        match text.split_once(|c| self.separates(c)) {
            Some((cell, after)) => (cell.trim_end(), Some(after)),
            None => (text.trim_end(), None),
        }
    }
}
