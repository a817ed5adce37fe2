//! One assignment of an experiment, and its value as serde reads it.

use std::collections::BTreeSet;
use std::fmt::{self, Display};

use dsgseg_models::Settings;
use serde::de::DeserializeOwned;
use toml::Value;

use super::MAX_RUNS;
use crate::names::{Named, portable, portable_sum};
use crate::{Error, Result};

/// The one key below `data.` that a grid or a model may set for itself.
pub(super) const CORPUS: &str = "data.corpus";

/// One `dotted.key = value`, from a file or from `--set`.
#[derive(Clone, Debug)]
pub(super) struct Entry {
    pub(super) key: String,
    pub(super) value: Value,
    /// `FILE:LINE`, or the command-line argument.
    pub(super) origin: String,
}

impl Entry {
    pub(super) fn with_key(&self, key: &str) -> Self {
        Self { key: key.to_owned(), ..self.clone() }
    }

    pub(super) fn refuse(&self, cause: impl Display) -> Error {
        Error::config(&self.origin, cause)
    }

    pub(super) fn expected(&self, what: &str) -> Error {
        self.refuse(format!("`{}` must be {what}, not {}", self.key, self.value))
    }

    pub(super) fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        let parsed = T::deserialize(self.value.clone());
        parsed.map_err(|error| self.refuse(format!("`{}`: {}", self.key, error.message())))
    }

    pub(super) fn text(&self) -> Result<&str> {
        self.value.as_str().ok_or_else(|| self.expected("a string"))
    }

    /// An entry for each item of a list, whose items must differ. A lone value is a list of one.
    pub(super) fn items(&self) -> Result<Vec<Self>> {
        let Value::Array(values) = &self.value else { return Ok(vec![self.clone()]) };
        if values.len() > MAX_RUNS {
            return Err(self.refuse(format!("a list may hold at most {MAX_RUNS} items")));
        }
        let (mut items, mut seen) = (Vec::new(), BTreeSet::new());
        for value in values {
            if !seen.insert(value.to_string()) {
                return Err(self.refuse(format!("`{}` lists {value} twice", self.key)));
            }
            let (key, origin) = (self.key.clone(), self.origin.clone());
            items.push(Self { key, value: value.clone(), origin });
        }
        Ok(items)
    }

    pub(super) fn names(&self) -> Result<Vec<Named>> {
        let named = |item: Self| Ok(Named { name: item.parse()?, origin: item.origin });
        self.items()?.into_iter().map(named).collect()
    }

    pub(super) fn apply(&self, settings: &mut Settings) -> Result<()> {
        if self.key == CORPUS {
            return self.text().map(drop);
        }
        settings.set(&self.key, &self.value).map_err(|error| self.refuse(error))
    }

    /// Tries a setting at once, so that a mistake is found even where no chosen row uses it.
    pub(super) fn check(&self) -> Result<()> {
        self.apply(&mut Settings::default())
    }

    pub(super) fn not_empty(&self) -> Result<&Self> {
        if self.value.as_array().is_some_and(Vec::is_empty) {
            return Err(self.refuse(format!("`{}` must not be empty", self.key)));
        }
        Ok(self)
    }
}

/// `KEY=VALUE` for labels and captions, with no path of this machine.
impl Display for Entry {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let value = match &self.value {
            Value::String(sum) if self.key == CORPUS => portable_sum(sum),
            Value::String(word) => portable(word),
            value => value.to_string(),
        };
        write!(formatter, "{}={value}", self.key)
    }
}
