//! The text of a job or a phase: a name, and then fields such as `size=1GiB`.

use std::str::FromStr;

use rackwise_core::Refuse;

use crate::Error;

/// The first word, and each field's key in lower case with its value.
pub(super) fn split(text: &str) -> (&str, impl Iterator<Item = (String, &str)>) {
    let mut fields = text.split(',');
    let name = fields.next().unwrap_or_default().trim();
    let pairs = fields.map(|field| field.split_once('=').unwrap_or((field, "")));
    (name, pairs.map(|(key, value)| (key.trim().to_lowercase(), value.trim())))
}

pub(super) fn choose<T: Copy>(word: &str, choices: &[(&str, T)]) -> Result<T, Error> {
    let plain = |name: &str| name.to_lowercase().replace(['-', '_'], "");
    choices
        .iter()
        .find(|(name, _)| plain(name) == plain(word))
        .map(|&(_, choice)| choice)
        .ok_or_else(|| {
            let names: Vec<_> = choices.iter().map(|(name, _)| *name).collect();
            Error::parameters(
                format!("`{word}` is unknown here"),
                format!("use one of {}", names.join(", ")),
            )
        })
}

pub(super) fn count(text: &str) -> Result<usize, Error> {
    text.parse()
        .map_err(|_| Error::parameters(format!("`{text}` is not a count"), "write a whole number"))
}

pub(super) fn parse<T: FromStr<Err = rackwise_core::UnitError>>(text: &str) -> Result<T, Error> {
    text.parse()
        .map_err(|error: rackwise_core::UnitError| Error::parameters(error.cause, error.remedy))
}
