//! Settings as dotted keys. A key is a section's name and a field's, such as `graph.width`.

use std::collections::BTreeMap;
use std::fmt::Display;

use garde::Validate;
use serde::Serialize;
use serde_json::Value;

use super::Settings;

/// Values by dotted key.
pub type Keys = BTreeMap<String, Value>;

/// Why a model's name or a setting was refused.
#[derive(Debug, thiserror::Error)]
pub enum SettingError {
    /// No model or setting has this name.
    #[error("unknown {kind} `{name}`; {advice}")]
    Unknown {
        /// "model" or "setting".
        kind: &'static str,
        /// What was asked for.
        name: String,
        /// The nearest name, or all of them.
        advice: String,
    },
    /// The setting exists, but cannot take this value.
    #[error("bad value {value} for `{key}`: {cause}")]
    Value {
        /// The setting.
        key: String,
        /// The value as it was given.
        value: String,
        /// What is expected.
        cause: String,
    },
    /// An override has no `=`.
    #[error("`{0}` is not KEY=VALUE, such as train.epochs=3")]
    Assignment(String),
    /// Only training can change the setting.
    #[error(
        "`{0}` is fixed when a model is trained; a saved model takes `segment.*`, `precision` and `bert.int8`"
    )]
    Fixed(String),
    /// The setting would have no effect.
    #[error(
        "this model cuts at its threshold, so it has no use for `{0}`; change the detail instead"
    )]
    HasThreshold(String),
}

impl SettingError {
    pub(super) fn unknown<'a>(
        kind: &'static str,
        name: &str,
        known: impl Iterator<Item = &'a str> + Clone,
    ) -> Self {
        let advice = dsgseg_corpus::text::did_you_mean(name, known.clone())
            .unwrap_or_else(|| format!("the {kind}s are {}", known.collect::<Vec<_>>().join(", ")));
        Self::Unknown { kind, name: name.to_owned(), advice }
    }
}

/// Splits `KEY=VALUE`. The value is TOML, or else a string that needs no quotes.
pub fn parse_assignment(text: &str) -> Result<(String, toml::Value), SettingError> {
    let (key, value) =
        text.split_once('=').ok_or_else(|| SettingError::Assignment(text.to_owned()))?;
    let value = value.trim();
    Ok((key.trim().to_owned(), value.parse().unwrap_or_else(|_| value.into())))
}

impl Settings {
    /// Changes one setting. A key that this model does not use is accepted and has no effect, so
    /// that one override can serve a whole experiment.
    pub fn set(&mut self, key: &str, value: &toml::Value) -> Result<(), SettingError> {
        // JSON has no infinity or NaN. They become null, which no setting accepts.
        self.set_json(key, serde_json::to_value(value).unwrap_or_default(), value)
    }

    /// These settings with some changes, which are `KEY=VALUE` and separated by white space.
    pub fn with(mut self, changes: &str) -> Result<Self, SettingError> {
        for change in changes.split_whitespace() {
            let (key, value) = parse_assignment(change)?;
            self.set(&key, &value)?;
        }
        Ok(self)
    }

    /// Every setting, whether or not this model uses it.
    pub fn keys(&self) -> Keys {
        keys_of("", self)
    }

    /// `given` is the value as the user wrote it.
    pub(super) fn set_json(
        &mut self,
        key: &str,
        value: Value,
        given: &dyn Display,
    ) -> Result<(), SettingError> {
        let mut tree = serde_json::to_value(&*self).expect("settings are plain data");
        let mut fields = fields_of("", &mut tree);
        let Some(field) = fields.get_mut(key) else {
            return Err(SettingError::unknown("setting", key, fields.keys().map(String::as_str)));
        };
        let kind = kind_of(field);
        **field = value;

        let refuse =
            |cause| SettingError::Value { key: key.to_owned(), value: given.to_string(), cause };
        let changed: Self = serde_json::from_value(tree).map_err(|error| match kind {
            Some(kind) => refuse(format!("expected {kind}")),
            // For a choice among names, serde's message lists them.
            None => refuse(error.to_string()),
        })?;
        if let Err(report) = changed.validate()
            && let Some((_, fault)) = report.iter().next()
        {
            return Err(refuse(format!("it is out of range ({fault})")));
        }
        *self = changed;
        Ok(())
    }
}

/// The keys of a part of the settings that has this name: a section, or one value.
pub(super) fn keys_of(name: &str, part: &impl Serialize) -> Keys {
    let mut tree = serde_json::to_value(part).expect("settings are plain data");
    fields_of(name, &mut tree).into_iter().map(|(key, value)| (key, value.take())).collect()
}

/// Each value in `tree` by its key. A section inside another keeps its own name, as `augment` does
/// in `train`.
fn fields_of<'a>(name: &str, tree: &'a mut Value) -> BTreeMap<String, &'a mut Value> {
    let Value::Object(section) = tree else {
        return BTreeMap::from([(name.to_owned(), tree)]);
    };
    let mut fields = BTreeMap::new();
    for (field, value) in section {
        if name.is_empty() || value.is_object() {
            fields.extend(fields_of(field, value));
        } else {
            fields.insert(format!("{name}.{field}"), value);
        }
    }
    fields
}

/// What a setting with this value takes, unless it is text.
fn kind_of(value: &Value) -> Option<&'static str> {
    match value {
        Value::Bool(_) => Some("true or false"),
        Value::Number(number) if number.is_f64() => Some("a number"),
        Value::Number(_) => Some("a whole number that is not negative"),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mistakes_name_their_cause() {
        for (assignment, expected) in [
            ("graph.stepz=3", "did you mean `graph.steps`?"),
            ("graph=3", "unknown setting `graph`"),
            ("graph.steps=1.5", "a whole number"),
            ("graph.steps=-1", "not negative"),
            ("head.hidden=0", "lower than 1"),
            ("head.hidden=99999999999", "greater than 4096"),
            ("head.dropout=1", "greater than 0.99"),
            ("head.max_sentences=1", "neither 0 nor at least 2"),
            ("train.rate=nan", "expected a number"),
            ("train.average=yes", "true or false"),
            ("tree.shape=lefty", "`left`, `right`, `balanced`"),
            ("encoder=grahp", "`plus`, `random`, `never-cut`"),
            ("segment.window=40", "neither 0 nor from 60"),
            ("vectors.source=", "length is lower than 1"),
            ("train.epochs", "is not KEY=VALUE"),
        ] {
            let message = Settings::default().with(assignment).unwrap_err().to_string();
            assert!(message.contains(expected), "{assignment}: {message}");
        }
    }
}
