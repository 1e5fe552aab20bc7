//! The Graph Modelling Language: keys with numbers, strings or lists in brackets.

use quick_xml::escape::unescape;
use rackwise_core::ParseError;

use super::attributed::{Attributed, Item};
use super::xml::DEEPEST;
use crate::{Network, Reading};

/// Whether a `graph [` comes after at most a few other keys.
pub(super) fn looks_like_one(text: &str) -> bool {
    let first: Vec<&str> = tokens(text).take(10).collect();
    first.windows(2).step_by(2).any(|pair| pair[0].eq_ignore_ascii_case("graph") && pair[1] == "[")
}

/// Reads one graph, with the same attributes as [`graphml`](super::graphml).
pub fn gml(text: &str) -> Result<Reading<Network>, ParseError> {
    let (mut it, mut open, mut tokens) = (Attributed::default(), Vec::new(), tokens(text));
    while let Some(key) = tokens.next() {
        if key == "]" && open.pop().is_some() {
            continue;
        }
        let is_key = key.starts_with(|it: char| it.is_alphabetic() || it == '_');
        let Some(value) = tokens
            .next()
            .filter(|value| is_key && *value != "]" && value.matches('"').count() != 1)
        else {
            return Err(ParseError::at(
                text,
                key,
                format!("`{key}` is no key with a value"),
                "check that the file is whole, and its quotes closed",
            ));
        };
        if value == "[" {
            if open.len() == DEEPEST {
                return Err(ParseError::at(
                    text,
                    key,
                    format!("lists nest past the limit of {DEEPEST} levels"),
                    "check that each [ has its ]",
                ));
            }
            open.push(
                ["graph", "node", "edge"]
                    .into_iter()
                    .find(|known| known.eq_ignore_ascii_case(key))
                    .unwrap_or_default(),
            );
        }
        let raw = value.trim_matches('"');
        let plain = unescape(raw).unwrap_or(raw.into());
        match (&open[..], value) {
            (["graph"], "[") if !it.graph.place.is_empty() => {
                return Err(ParseError::at(
                    text,
                    key,
                    "several graphs are not supported",
                    "give one",
                ));
            }
            (["graph"], "[") => it.graph.place = key,
            (["graph", "node"], "[") => it.nodes.push(Item::at(key)),
            (["graph", "edge"], "[") => it.edges.push(Item::at(key)),
            (["graph"], _) => it.graph.set(key, &plain),
            (["graph", "node"], _) => {
                it.nodes.last_mut().into_iter().for_each(|node| node.set(key, &plain))
            }
            (["graph", "edge"], _) => {
                it.edges.last_mut().into_iter().for_each(|edge| edge.set(key, &plain))
            }
            _ => {}
        }
    }
    if !open.is_empty() {
        return Err(ParseError::at(
            text,
            &text[text.trim_end().len()..],
            "the file ends inside a list",
            "check that it is whole",
        ));
    }
    it.into_reading(text)
}

/// Words, brackets, and strings with their quotes.
fn tokens(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = rest.trim_start();
        while rest.starts_with('#') {
            rest = rest.split_once(['\n', '\r']).unwrap_or_default().1.trim_start();
        }
        let length = match rest.chars().next()? {
            '[' | ']' => 1,
            '"' => rest[1..].find('"').map_or(1, |end| end + 2),
            _ => {
                rest.find(|it: char| it.is_whitespace() || "[]".contains(it)).unwrap_or(rest.len())
            }
        };
        let token;
        (token, rest) = rest.split_at(length);
        Some(token)
    })
}
