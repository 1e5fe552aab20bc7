//! A scenario as TOML.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::{FORMAT_VERSION, Scenario, absolute, settings_of, unwritable};
use crate::Error;
use crate::studies::ScenarioFile;

impl Scenario {
    /// The scenario as TOML. Its paths are absolute, so it runs from any folder.
    pub fn to_toml(&self) -> Result<String, Error> {
        self.toml_with(absolute)
    }

    /// The same for showing to others: files go by their names, without the user's folders.
    pub(crate) fn to_toml_without_folders(&self) -> Result<String, Error> {
        self.toml_with(|path| path.file_name().unwrap_or_default().into())
    }

    fn toml_with(&self, rewrite: impl Fn(&Path) -> PathBuf) -> Result<String, Error> {
        let mut scenario = self.clone();
        scenario.change_files(|path| *path = rewrite(path));
        let mut top = ScenarioFile::default();
        (top.version, top.seed, top.trials) = (Some(FORMAT_VERSION), Some(self.seed), self.trials);
        (top.title, top.table) =
            (self.title.clone(), Some(self.shown().to_owned()).filter(|name| name != "summary"));
        let mut text =
            format!("{}\n[{}]\n", toml::to_string(&top).map_err(unwritable)?, self.study.name());
        let (settings, mut fixed) = (settings_of(self.study.name()), scenario.fixed_settings()?);
        fixed.sort_by_key(|(key, _)| settings.iter().position(|setting| setting.key() == key));
        let fixed = fixed.iter().map(|(key, value)| (key.as_str(), toml_value(value)));
        for (key, value) in
            fixed.chain(scenario.axes.iter().map(|axis| (axis.key(), axis.to_toml())))
        {
            text += &format!("{key} = {}\n", value.map_err(unwritable)?);
        }
        Ok(text)
    }
}

pub(super) fn toml_value(value: &impl Serialize) -> Result<String, toml::ser::Error> {
    let mut text = String::new();
    value.serialize(toml::ser::ValueSerializer::new(&mut text))?;
    Ok(text)
}
