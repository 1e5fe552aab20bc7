//! What each key of a study takes, as its flag declares it.

use std::any::TypeId;
use std::path::PathBuf;

use clap::{Arg, ArgAction, Command, Subcommand};
use rackwise_core::{
    Bandwidth, Bytes, Distribution, Joules, Number, Seconds, Share, UnitError, Watts,
};

use crate::studies::AnyStudy;
use crate::{GraphSource, NetworkSource};

/// One key of a study.
#[derive(Debug, Clone)]
pub(super) struct Setting {
    /// Its name, and then any other that it has.
    pub(super) keys: Vec<String>,
    pub(super) kind: Kind,
    /// Whether the study itself takes a list here.
    pub(super) takes_list: bool,
    pub(super) is_required: bool,
    pub(super) help: String,
    /// The only values that it takes, if there is such a list.
    pub(super) choices: Vec<String>,
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Kind {
    Flag,
    Count,
    /// A number that is written without quotes.
    Real,
    /// The end of its column's name, and how its text becomes a number in that unit.
    Quantity(&'static str, fn(&str) -> Result<f64, UnitError>),
    /// It may name a file.
    Source,
    Text,
}

/// Every study's subcommand.
pub(super) fn commands() -> Command {
    AnyStudy::augment_subcommands(Command::new("rackwise"))
}

impl Setting {
    /// In the order of the study's help.
    pub(super) fn all_of(study: &Command) -> Vec<Self> {
        study.get_arguments().map(Self::of).collect()
    }

    fn of(flag: &Arg) -> Self {
        let (kind, aliases) = (Kind::of(flag), flag.get_all_aliases().unwrap_or_default());
        let choices =
            if matches!(kind, Kind::Text) { flag.get_possible_values() } else { Vec::new() };
        Self {
            keys: [flag.get_id().as_str()]
                .into_iter()
                .chain(aliases)
                .map(|key| key.replace('_', "-"))
                .collect(),
            kind,
            takes_list: matches!(flag.get_action(), ArgAction::Append),
            is_required: flag.is_required_set(),
            help: flag.get_help().map(ToString::to_string).unwrap_or_default(),
            choices: choices.iter().map(|choice| choice.get_name().to_owned()).collect(),
        }
    }

    pub(super) fn key(&self) -> &str {
        &self.keys[0]
    }
}

impl Kind {
    fn of(flag: &Arg) -> Self {
        let is_share = flag
            .get_value_names()
            .is_some_and(|names| names.iter().any(|name| name.starts_with("SHARE")));
        let number = Self::Quantity(if is_share { "_share" } else { "" }, |text| {
            text.parse().map(Number::value)
        });
        let kinds = [
            (TypeId::of::<bool>(), Self::Flag),
            (TypeId::of::<u8>(), Self::Count),
            (TypeId::of::<u32>(), Self::Count),
            (TypeId::of::<u64>(), Self::Count),
            (TypeId::of::<usize>(), Self::Count),
            (TypeId::of::<f64>(), Self::Real),
            (TypeId::of::<Number>(), number),
            (
                TypeId::of::<Distribution>(),
                Self::Quantity("", |text| {
                    text.parse().map(Number::value).or_else(|_| text.parse().map(Seconds::seconds))
                }),
            ),
            (
                TypeId::of::<Share>(),
                Self::Quantity("_share", |text| text.parse().map(Share::fraction)),
            ),
            (
                TypeId::of::<Seconds>(),
                Self::Quantity("_s", |text| text.parse().map(Seconds::seconds)),
            ),
            (
                TypeId::of::<Bytes>(),
                Self::Quantity("_bytes", |text| text.parse().map(Bytes::bytes)),
            ),
            (
                TypeId::of::<Bandwidth>(),
                Self::Quantity("_bytes_per_s", |text| {
                    text.parse().map(Bandwidth::bytes_per_second)
                }),
            ),
            (TypeId::of::<Watts>(), Self::Quantity("_w", |text| text.parse().map(Watts::watts))),
            (TypeId::of::<Joules>(), Self::Quantity("_j", |text| text.parse().map(Joules::joules))),
            (TypeId::of::<PathBuf>(), Self::Source),
            (TypeId::of::<NetworkSource>(), Self::Source),
            (TypeId::of::<GraphSource>(), Self::Source),
        ];
        let taken = flag.get_value_parser().type_id();
        kinds.into_iter().find(|(id, _)| taken == *id).map_or(Self::Text, |(_, kind)| kind)
    }
}
