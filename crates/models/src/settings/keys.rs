//! Settings as dotted keys.

use std::collections::BTreeMap;

use garde::Validate;
use serde_json::Value;

use super::Settings;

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

    /// What tells one model's runs from another's: [`Self::effective`], and the revision of any
    /// encoder whose code has changed.
    pub fn identity(&self) -> BTreeMap<String, Value> {
        self.effective().into_iter().chain(revision_keys(self.architecture.revisions())).collect()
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

/// What a setting with this value takes, unless it is text.
fn kind_of(value: &Value) -> Option<&'static str> {
    match value {
        Value::Bool(_) => Some("true or false"),
        Value::Number(number) if number.is_f64() => Some("a number"),
        Value::Number(_) => Some("a whole number that is not negative"),
        _ => None,
    }
}

/// An encoder's first revision stays out of a run's name, which is why version 1's names still hold.
fn revision_keys(revisions: Vec<(&str, u32)>) -> impl Iterator<Item = (String, Value)> {
    let raised = revisions.into_iter().filter(|&(_, revision)| revision > 1);
    raised.map(|(encoder, revision)| (format!("revision.{encoder}"), revision.into()))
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

    #[test]
    fn a_later_setting_is_named_only_once_it_is_changed() {
        let is_named = |assignment| {
            changed("bert-frozen", assignment).unwrap().effective().contains_key("bert.pooling")
        };
        assert!(is_named("bert.pooling=mean") && !is_named("bert.pooling=cls"));
    }

    #[test]
    fn a_revision_is_named_only_once_it_is_raised() {
        let revisions = Settings::preset("dsg-plus").unwrap().architecture.revisions();
        let encoders = Vec::from_iter(revisions.into_iter().map(|(encoder, _)| encoder));
        assert_eq!(encoders, ["encoder", "plus.cohesion", "plus.cue_words", "plus.pooled_words"]);
        let keys = Vec::from_iter(revision_keys(vec![("encoder", 1), ("plus.cohesion", 2)]));
        assert_eq!(keys, [("revision.plus.cohesion".to_owned(), 2.into())]);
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
