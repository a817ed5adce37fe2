//! Settings as dotted keys.

use std::collections::BTreeMap;

use garde::Validate;
use serde_json::Value;

use super::Settings;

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
        self.set_json(key, serde_json::to_value(value).unwrap_or_default(), value.to_string())
    }

    pub(super) fn set_json(
        &mut self,
        key: &str,
        value: Value,
        given: String,
    ) -> Result<(), SettingError> {
        let mut tree = self.tree();
        let place = tree.pointer_mut(&format!("/{}", key.replace('.', "/")));
        let Some(place) = place.filter(|place| !place.is_object() && !key.contains('/')) else {
            return Err(SettingError::unknown(
                "setting",
                key,
                self.keys().keys().map(String::as_str),
            ));
        };
        let refuse =
            |cause| SettingError::Value { key: key.to_owned(), value: given.clone(), cause };
        let kind = kind_of(place);
        *place = value;
        let changed: Self = serde_json::from_value(tree).map_err(|error| match kind {
            Some(kind) => refuse(format!("expected {kind}")),
            // For a choice among names, serde's message lists them.
            None => refuse(error.to_string()),
        })?;
        if let Some((_, fault)) =
            changed.validate().err().iter().flat_map(|report| report.iter()).next()
        {
            return Err(refuse(format!("it is out of range ({fault})")));
        }
        *self = changed;
        Ok(())
    }

    fn tree(&self) -> Value {
        serde_json::to_value(self).expect("settings are plain data")
    }

    /// Every setting by its dotted key, whether or not this model uses it.
    pub fn keys(&self) -> BTreeMap<String, Value> {
        let mut keys = BTreeMap::new();
        for (name, value) in self.tree().as_object().into_iter().flatten() {
            match value.as_object() {
                Some(section) => keys.extend(
                    section.iter().map(|(key, value)| (format!("{name}.{key}"), value.clone())),
                ),
                None => keys.extend([(name.clone(), value.clone())]),
            }
        }
        keys
    }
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

    fn changed(model: &str, assignment: &str) -> Result<Settings, String> {
        let mut settings = Settings::preset(model).unwrap();
        let change =
            parse_assignment(assignment).and_then(|(key, value)| settings.set(&key, &value));
        change.map(|()| settings).map_err(|error| error.to_string())
    }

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
            ("vectors.source=", "length is lower than 1"),
            ("train.epochs", "is not KEY=VALUE"),
        ] {
            let message = changed("dsg-seg", assignment).unwrap_err();
            assert!(message.contains(expected), "{assignment}: {message}");
        }
    }
}
