//! A key of a scenario that takes one value after another.

use std::path::{Path, PathBuf};

use foldhash::HashSet;
use rackwise_core::ParseError;
use serde::de::value::MapDeserializer;
use serde_json::Value;
use toml::Spanned;
use toml::de::{DeString, DeTable, DeValue, Deserializer};

use super::setting::{Kind, Setting};
use super::write::toml_value;
use super::{range, toml_fault};
use crate::studies::AnyStudy;
use crate::table::Cell;

/// A key that is swept.
#[derive(Debug, Clone)]
pub(crate) struct Axis {
    setting: Setting,
    /// As the study deserializes them.
    pub(crate) values: Vec<Value>,
    /// The TOML of a range, which is shorter than that of its values.
    range: Option<String>,
}

/// What a scenario says of an axis.
pub(super) struct Written<'a> {
    setting: Setting,
    pub(super) key: Spanned<DeString<'a>>,
    /// The values, or a range's ends.
    pub(super) samples: Vec<Spanned<DeValue<'a>>>,
    range: Option<(Vec<f64>, String)>,
}

impl<'a> Written<'a> {
    /// `None` for a value that the study takes as it is.
    pub(super) fn of(
        text: &str,
        setting: &Setting,
        key: &Spanned<DeString<'a>>,
        whole: &Spanned<DeValue<'a>>,
    ) -> Result<Option<Self>, ParseError> {
        let (samples, range) = match whole.get_ref() {
            DeValue::Array(list)
                if !setting.takes_list || list.iter().any(|it| it.get_ref().is_array()) =>
            {
                (list.to_vec(), None)
            }
            DeValue::Table(table) => match table
                .get("each")
                .filter(|_| table.len() == 1)
                .map(|each| each.get_ref().as_array())
            {
                Some(list) => (list.map(|list| list.to_vec()).unwrap_or_default(), None),
                None => {
                    let numbers = range::numbers(text, whole, table, setting.kind)?;
                    let field = |key| Some(format!("{key} = {}", &text[table.get(key)?.span()]));
                    let fields: Vec<String> = ["from", "to", "step", "times", "count"]
                        .into_iter()
                        .filter_map(field)
                        .collect();
                    let ends = ["from", "to"]
                        .into_iter()
                        .filter_map(|end| table.get(end))
                        .cloned()
                        .collect();
                    (ends, Some((numbers, format!("{{ {} }}", fields.join(", ")))))
                }
            },
            _ => return Ok(None),
        };
        if samples.is_empty() {
            return Err(ParseError::in_span(
                text,
                whole.span(),
                "there is no value here",
                "give a list of one or more",
            ));
        }
        Ok(Some(Self { setting: setting.clone(), key: key.clone(), samples, range }))
    }

    pub(super) fn count(&self) -> usize {
        self.range.as_ref().map_or(self.samples.len(), |(numbers, _)| numbers.len())
    }

    /// Checks each value as a setting of this kind of study.
    pub(super) fn into_axis(self, text: &str, study: &AnyStudy) -> Result<Axis, ParseError> {
        let typed = |sample: Spanned<DeValue>| {
            let span = sample.span();
            let table =
                Spanned::new(span.clone(), DeTable::from_iter([(self.key.clone(), sample)]));
            let one = study
                .with_settings(Deserializer::from(table))
                .map_err(|error| toml_fault(text, &error))?;
            value_in(&one, &self.setting).ok_or_else(|| {
                ParseError::in_span(text, span, "this cannot be swept", "give a finite value")
            })
        };
        let samples = self.samples.into_iter().map(typed).collect::<Result<_, _>>()?;
        let number = |value: f64| {
            if matches!(self.setting.kind, Kind::Count) {
                Value::from(value as u64)
            } else {
                Value::from(value)
            }
        };
        let (numbers, range) = self.range.unzip();
        let values = numbers.map_or(samples, |numbers| numbers.into_iter().map(number).collect());
        Ok(Axis { setting: self.setting, values, range })
    }
}

/// A study leaves out a flag that is off and a list that is empty.
fn value_in(study: &AnyStudy, setting: &Setting) -> Option<Value> {
    match study.to_json().ok()?.get_mut(setting.key()).map(Value::take) {
        None if setting.takes_list => Some(Value::Array(Vec::new())),
        None => Some(false.into()),
        value => value.filter(|value| !value.is_null()),
    }
}

impl Axis {
    pub(crate) fn key(&self) -> &str {
        self.setting.key()
    }

    /// The name of its column in tables.
    pub(crate) fn column(&self) -> String {
        let unit = match self.setting.kind {
            Kind::Quantity(unit, _) => unit,
            _ => "",
        };
        let name = self.key().replace('-', "_");
        if name.ends_with(unit) { name } else { name + unit }
    }

    /// Its values as tables show them. Files go with only as many folders as tell them apart.
    pub(crate) fn cells(&self) -> Vec<Cell> {
        let mut values = self.values.clone();
        if matches!(self.setting.kind, Kind::Source) {
            shorten_paths(&mut values);
        }
        let cell = |value: Value| match (value, self.setting.kind) {
            (Value::Bool(flag), _) => flag.into(),
            (Value::Number(count), Kind::Count) => count.as_u64().into(),
            (Value::Number(number), _) => number.as_f64().into(),
            (Value::String(text), Kind::Quantity(_, parse)) => {
                parse(&text).map_or_else(|_| text.into(), Cell::from)
            }
            (Value::String(text), _) => text.into(),
            (list, _) => list.to_string().replace('"', "").into(),
        };
        values.into_iter().map(cell).collect()
    }

    /// Calls `change` with each file that it names.
    pub(super) fn change_files(&mut self, study: &AnyStudy, change: &mut impl FnMut(&mut PathBuf)) {
        for value in self.values.iter_mut().filter(|_| matches!(self.setting.kind, Kind::Source)) {
            let settings = MapDeserializer::<_, serde_json::Error>::new(
                [(self.setting.key(), &*value)].into_iter(),
            );
            if let Ok(mut one) = study.with_settings(settings) {
                one.files().into_iter().for_each(&mut *change);
                value_in(&one, &self.setting).into_iter().for_each(|changed| *value = changed);
            }
        }
    }

    /// What stands after its key in a scenario.
    pub(super) fn to_toml(&self) -> Result<String, toml::ser::Error> {
        Ok(match &self.range {
            Some(range) => range.clone(),
            None if self.setting.takes_list => {
                format!("{{ each = {} }}", toml_value(&self.values)?)
            }
            None => toml_value(&self.values)?,
        })
    }
}

/// Tables must not depend on where the files lie, and must still tell `a/net` from `b/net`.
fn shorten_paths(values: &mut [Value]) {
    let each = values.iter_mut().flat_map(|value| match value {
        Value::Array(list) => &mut list[..],
        one => std::slice::from_mut(one),
    });
    let mut paths: Vec<&mut Value> = each
        .filter(|value| value.as_str().is_some_and(|path| Path::new(path).is_absolute()))
        .collect();
    let tail = |path: &Value, parts: usize| {
        let all = Path::new(path.as_str().unwrap_or_default()).components();
        all.clone().skip(all.count().saturating_sub(parts)).collect::<PathBuf>()
    };
    let distinct = |parts| paths.iter().map(|path| tail(path, parts)).collect::<HashSet<_>>().len();
    let all = distinct(usize::MAX);
    let parts = (1..).find(|&parts| distinct(parts) == all).unwrap_or(1);
    paths.iter_mut().for_each(|path| **path = tail(path, parts).to_string_lossy().into());
}
