//! Settings as dotted keys.

use std::collections::BTreeMap;

use serde_json::Value;

use super::{Settings, limits};

/// The settings that version 1 of a run's name holds even at their defaults. This list is closed.
const ALWAYS_NAMED: &str = "
    encoder decoder every.sentences save.half
    vectors.source vectors.width vectors.length
    graph.width graph.steps graph.window graph.word_edges graph.sentence_edges graph.dropout
    counts.vocabulary counts.components lstm.hidden lstm.layers
    tree.shape tree.width tree.attention tree.max_words
    bert.model bert.frozen bert.layers bert.max_words bert.rate
    plus.cohesion plus.cue_words plus.pooled_words
    head.hidden head.layers head.dropout head.both_sides head.max_sentences
    train.batch_size train.rate train.epochs train.patience train.average
    augment.mixtures augment.paragraphs";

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
        let advice = dsgseg_files::did_you_mean(name, known.clone())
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

    /// The settings that can change this model's result. They name its runs, so a setting that
    /// is newer than the first release is left out while it has its default.
    pub fn effective(&self) -> BTreeMap<String, Value> {
        let mut keys = self.keys();
        let defaults = Self::default().keys();
        keys.retain(|key, value| {
            let is_always_named = ALWAYS_NAMED.split_whitespace().any(|named| named == key);
            self.architecture.uses(key) && (is_always_named || defaults[key] != *value)
        });
        keys
    }

    /// The reverse of [`Self::effective`].
    pub fn from_effective(keys: &BTreeMap<String, Value>) -> Result<Self, SettingError> {
        let mut settings = Self::default();
        for (key, value) in keys {
            settings.set_json(key, value.clone(), value.to_string())?;
        }
        Ok(settings)
    }

    fn set_json(&mut self, key: &str, value: Value, given: String) -> Result<(), SettingError> {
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
        limits::check(key, place, &value).map_err(refuse)?;
        *place = value;
        *self = serde_json::from_value(tree).map_err(|error| refuse(error.to_string()))?;
        Ok(())
    }

    fn tree(&self) -> Value {
        serde_json::to_value(self).expect("settings are plain data")
    }

    fn keys(&self) -> BTreeMap<String, Value> {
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
            ("graph.steps=1.5", "a whole number from 0 to"),
            ("graph.steps=-1", "a whole number from 0 to"),
            ("head.hidden=0", "a whole number from 1 to"),
            ("head.hidden=99999999999", "a whole number from 1 to"),
            ("head.dropout=1", "a number from 0 to 0.99"),
            ("head.max_sentences=1", "0, or at least 2"),
            ("train.rate=nan", "a number from"),
            ("train.average=yes", "true or false"),
            ("tree.shape=lefty", "`left`, `right`, `balanced`"),
            ("vectors.source=", "a name"),
            ("train.epochs", "is not KEY=VALUE"),
        ] {
            let message = changed("dsg-seg", assignment).unwrap_err();
            assert!(message.contains(expected), "{assignment}: {message}");
        }
    }

    #[test]
    fn a_later_setting_is_named_only_once_it_is_changed() {
        let is_named = |assignment| {
            changed("bert-frozen", assignment).unwrap().effective().contains_key("bert.pooling")
        };
        assert!(is_named("bert.pooling=mean") && !is_named("bert.pooling=cls"));
    }

    #[test]
    fn only_the_keys_that_a_model_uses_are_effective() {
        let same = |model, assignment| {
            changed(model, assignment).unwrap().effective()
                == Settings::preset(model).unwrap().effective()
        };
        assert!(same("dsg-seg", "lstm.hidden=7") && same("lexical", "train.epochs=1"));
        assert!(same("freq-sr", "vectors.source=hashed") && same("dsg-seg", "vectors.length=3"));
        assert!(
            !same("textseg", "lstm.hidden=7") && !same("dsg-seg", "vectors.source=my vectors.txt")
        );
        assert_eq!(
            changed("latent-sr", "plus.cue_words=8").unwrap().vector_source(),
            Some("minilm")
        );
    }
}
