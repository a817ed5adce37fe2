//! Which settings name a run and are stored with a model.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::Settings;
use super::keys::SettingError;

/// Each setting that is newer than the first release, with the value that behaves as the code did
/// before the setting existed.
///
/// At this value the setting is left out of a run's name, so older runs keep their names. A stored
/// model that lacks the setting gets this value too. These are deliberately not read from the
/// defaults: a default may be edited, and must then give new names. Never edit a value here.
fn implied_values() -> Vec<(&'static str, Value)> {
    vec![
        ("augment.passages", json!(0.0)),
        ("augment.speech", json!(0.0)),
        ("bert.embeddings_only", json!(false)),
        ("bert.pooling", json!("cls")),
        ("bert.rank", json!(0)),
        ("bert.standardise", json!(false)),
        ("bert.window", json!(192)),
        ("example.dropout", json!(0.1)),
        ("example.width", json!(128)),
        ("head.coherence", json!(0.0)),
        ("head.context", json!("lstm")),
        ("head.initial_bias", json!(0.0)),
        ("head.topic_weight", json!(0.1)),
        ("head.topics", json!(0)),
        ("plus.dropout", json!(0.3)),
        ("plus.terms", json!(0)),
        ("precision", json!("f32")),
        ("segment.share", json!(1.0)),
        ("segment.spacing", json!(0.25)),
        ("segment.window", json!(200)),
        ("train.clip_norm", json!(0.0)),
        ("train.decay", json!("none")),
        ("train.documents", json!(0)),
        ("train.select", json!("pk")),
        ("train.subset", json!("first")),
        ("train.warmup_steps", json!(0)),
        ("train.weight_decay", json!(0.0)),
        ("words", json!("paper")),
    ]
}

impl Settings {
    /// The settings that can change this model's result, without those that have their implied value.
    pub fn effective(&self) -> BTreeMap<String, Value> {
        let mut keys = self.keys();
        keys.retain(|key, _| self.architecture.uses(key));
        for (key, implied) in implied_values() {
            if keys.get(key) == Some(&implied) {
                keys.remove(key);
            }
        }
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
        let stored = keys.iter().map(|(key, value)| (key.as_str(), value.clone()));
        let current = settings.keys();
        // Setting a key takes a while, and most implied values are the defaults.
        let implied = implied_values().into_iter().filter(|(key, value)| current[*key] != *value);
        for (key, value) in implied.chain(stored) {
            settings.set_json(key, value.clone(), value.to_string())?;
        }
        Ok(settings)
    }
}

/// An encoder's first revision stays out of a run's name, so that the first release's names hold.
fn revision_keys(revisions: Vec<(&str, u32)>) -> impl Iterator<Item = (String, Value)> {
    let raised = revisions.into_iter().filter(|&(_, revision)| revision > 1);
    raised.map(|(encoder, revision)| (format!("revision.{encoder}"), revision.into()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::parse_assignment;

    const FIRST_RELEASE_DEFAULTS: &str = "
        encoder=graph decoder=threshold every.sentences=5 save.half=false
        vectors.source=minilm vectors.width=300 vectors.length=3.0
        graph.width=300 graph.steps=2 graph.window=3 graph.word_edges=pmi
        graph.sentence_edges=uniform graph.dropout=0.3
        counts.vocabulary=10000 counts.components=300 lstm.hidden=256 lstm.layers=2
        tree.shape=left tree.width=300 tree.attention=128 tree.max_words=40
        bert.model=google-bert/bert-base-cased bert.frozen=true bert.layers=0 bert.max_words=64
        bert.rate=0.001 plus.cohesion=0 plus.cue_words=0 plus.pooled_words=0
        head.hidden=256 head.layers=2 head.dropout=0.0 head.both_sides=false head.max_sentences=0
        train.batch_size=8 train.rate=0.001 train.epochs=100 train.patience=5 train.average=false
        augment.mixtures=0.0 augment.paragraphs=0.0";

    fn changed(model: &str, assignment: &str) -> Settings {
        let mut settings = Settings::preset(model).unwrap();
        let (key, value) = parse_assignment(assignment).unwrap();
        settings.set(&key, &value).unwrap();
        settings
    }

    #[test]
    fn no_default_has_been_edited() {
        let mut pinned = BTreeMap::new();
        for assignment in FIRST_RELEASE_DEFAULTS.split_whitespace() {
            let (key, value) = parse_assignment(assignment).unwrap();
            pinned.insert(key, json!(value));
        }
        pinned.extend(implied_values().into_iter().map(|(key, value)| (key.to_owned(), value)));
        let defaults = Settings::default().keys();
        for (key, value) in &pinned {
            assert_eq!(
                &defaults[key], value,
                "a new default for `{key}` changes users' experiments and renames their runs"
            );
        }
        for key in Settings::default().effective().keys() {
            assert!(
                pinned.contains_key(key),
                "`{key}` renames every run; add it to implied_values"
            );
        }
    }

    #[test]
    fn a_later_setting_is_named_unless_it_has_its_implied_value() {
        let is_named = |assignment| {
            changed("bert-frozen", assignment).effective().contains_key("bert.pooling")
        };
        assert!(is_named("bert.pooling=mean") && !is_named("bert.pooling=cls"));
    }

    #[test]
    fn a_revision_is_named_only_once_it_is_raised() {
        let revisions = Settings::preset("dsg-seg-plus").unwrap().architecture.revisions();
        let encoders = Vec::from_iter(revisions.into_iter().map(|(encoder, _)| encoder));
        assert_eq!(encoders, ["encoder", "plus.cohesion", "plus.cue_words", "plus.pooled_words"]);
        let keys = Vec::from_iter(revision_keys(vec![("encoder", 1), ("plus.cohesion", 2)]));
        assert_eq!(keys, [("revision.plus.cohesion".to_owned(), 2.into())]);
    }

    #[test]
    fn only_the_keys_that_a_model_uses_are_effective() {
        let same = |model, assignment| {
            changed(model, assignment).effective() == Settings::preset(model).unwrap().effective()
        };
        assert!(same("dsg-seg", "lstm.hidden=7") && same("lexical", "train.epochs=1"));
        assert!(same("freq-sr", "vectors.source=hashed") && same("dsg-seg", "vectors.length=3"));
        assert!(
            !same("textseg", "lstm.hidden=7") && !same("dsg-seg", "vectors.source=my vectors.txt")
        );
        assert_eq!(changed("latent-sr", "plus.cue_words=8").vector_source(), Some("minilm"));
    }
}
