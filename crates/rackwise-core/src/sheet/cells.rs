//! Splits a line of a table into cells, each a slice of the line, so that errors can point at it.

pub(super) const LINE_BREAKS: [char; 2] = ['\n', '\r'];

/// What stands between two cells.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Separator {
    Blanks,
    Mark(char),
}

impl Separator {
    pub(super) const MARKS: [Self; 4] =
        [Self::Mark('\t'), Self::Mark(';'), Self::Mark(','), Self::Mark('|')];

    /// The fast way for lines as programs write them: ASCII with no quote, comment or stray blank, which
    /// need no tidying. Returns false for any other line.
    #[inline]
    pub(super) fn split_tidy<'a>(self, line: &'a str, cells: &mut Vec<&'a str>) -> bool {
        const ONES: u64 = u64::MAX / 255;
        const HIGHS: u64 = ONES * 0x80;
        let Self::Mark(mark) = self else { return false };
        // The high bit of each byte of an ASCII word that is below a limit.
        let below = |word: u64, limit: u8| !((word | HIGHS) - ONES * u64::from(limit)) & HIGHS;
        let (words, rest) = line.as_bytes().as_chunks::<8>();
        let last =
            rest.iter().rfold(ONES * u64::from(b'0'), |word, &byte| word << 8 | u64::from(byte));
        let (mut start, mut untidy) = (0, 0);
        cells.clear();
        for (place, word) in
            words.iter().map(|&bytes| u64::from_le_bytes(bytes)).chain([last]).enumerate()
        {
            let mut marks = below(word ^ (ONES * mark as u64), 1) & !word;
            untidy |= (word & HIGHS) | (below(word, b'(') & !marks);
            while marks != 0 {
                let end = 8 * place + marks.trailing_zeros() as usize / 8;
                cells.push(&line[start..end]);
                (start, marks) = (end + 1, marks & (marks - 1));
            }
        }
        cells.push(&line[start..]);
        untidy == 0 && start < line.len()
    }

    /// Replaces `cells` with those of `line`, without blanks or quotes around them and without
    /// empty ones at the end. Returns false if a quoted cell runs on past the line's end.
    #[inline]
    pub(super) fn split<'a>(self, line: &'a str, cells: &mut Vec<&'a str>) -> bool {
        cells.clear();
        let is_plain =
            line.bytes().fold(true, |plain, byte| plain & byte.is_ascii() & (byte != b'"'));
        let mut closed = true;
        // Large files are plain, and need no decoding.
        match self {
            Self::Blanks if is_plain => cells.extend(line.split_ascii_whitespace()),
            Self::Mark(mark) if is_plain => cells.extend(line.split([mark]).map(str::trim_ascii)),
            _ => {
                let mut rest = Some(line);
                while let Some(text) = rest {
                    let text = text
                        .trim_start_matches(|c: char| c.is_whitespace() && self != Self::Mark(c));
                    let quoted = text.strip_prefix('"').map(closing_quote);
                    closed &= self == Self::Blanks || quoted != Some(None);
                    let cell;
                    (cell, rest) = quoted
                        .flatten()
                        .and_then(|quoted| self.after_quotes(quoted))
                        .unwrap_or_else(|| self.first_cell(text));
                    // Line breaks stay, as they show where a stray quote may have swallowed a row.
                    cells.push(
                        cell.trim_matches(|c: char| c.is_whitespace() && !LINE_BREAKS.contains(&c)),
                    );
                }
            }
        }
        while cells.pop_if(|cell| cell.is_empty()).is_some() {}
        closed
    }

    fn separates(self, character: char) -> bool {
        match self {
            Self::Blanks => character.is_whitespace(),
            Self::Mark(mark) => character == mark,
        }
    }

    /// A quoted cell and the rest of the line, unless the quotes are only part of a cell.
    fn after_quotes<'a>(
        self,
        (cell, after): (&'a str, &'a str),
    ) -> Option<(&'a str, Option<&'a str>)> {
        let after = if self == Self::Blanks { after } else { after.trim_start_matches(' ') };
        let next = after.strip_prefix(|c| self.separates(c));
        (after.is_empty() || next.is_some()).then_some((cell, next))
    }

    fn first_cell(self, text: &str) -> (&str, Option<&str>) {
        text.split_once(|c| self.separates(c))
            .map_or((text, None), |(cell, after)| (cell, Some(after)))
    }
}

/// The text before and after the first quote that is not doubled.
pub(super) fn closing_quote(text: &str) -> Option<(&str, &str)> {
    let mut from = 0;
    loop {
        let quote = from + text[from..].find('"')?;
        if !text[quote + 1..].starts_with('"') {
            return Some((&text[..quote], &text[quote + 1..]));
        }
        from = quote + 2;
    }
}
