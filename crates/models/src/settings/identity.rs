//! Which settings name a run and are stored with a model.

use std::sync::LazyLock;

use serde_json::{Value, json};

use super::keys::{Keys, SettingError, keys_of};
use super::{BaselineKind, ModelConfig, ModelKind, SegmentConfig, Settings};
use crate::encoders::EncoderKind;

/// Raise this when a change to the code changes a baseline's cuts, as with an encoder's `REVISION`.
const BASELINE_REVISION: u32 = 0;

/// Each setting that is newer than the first release, with the value that behaves as the code did
/// before the setting existed.
///
/// A stored model that lacks the setting gets this value when it is loaded. A run's name leaves the
/// setting out while it has this value, so older runs keep their names. These are history and not
/// defaults: a default may be edited, but a value here may not.
fn implied_values() -> Vec<(&'static str, Value)> {
    vec![
        ("augment.chapters", json!(0.0)),
        ("augment.passages", json!(0.0)),
        ("augment.speech", json!(0.0)),
        ("bert.embeddings_only", json!(false)),
        ("bert.int8", json!(false)),
        ("bert.pooling", json!("cls")),
        ("bert.rank", json!(0)),
        ("bert.standardise", json!(false)),
        ("bert.window", json!(192)),
        ("example.dropout", json!(0.1)),
        ("example.width", json!(128)),
        ("head.coherence", json!(0.0)),
        ("head.context", json!("lstm")),
        ("head.initial_bias", json!(0.0)),
        ("head.subsections", json!(false)),
        ("head.topic_weight", json!(0.1)),
        ("head.topics", json!(0)),
        ("plus.dropout", json!(0.3)),
        ("plus.long_range", json!(false)),
        ("plus.terms", json!(0)),
        ("precision", json!("f32")),
        ("segment.share", json!(1.0)),
        ("segment.spacing", json!(0.25)),
        ("segment.window", json!(200)),
        ("train.clip_norm", json!(0.0)),
        ("train.decay", json!("none")),
        ("train.documents", json!(0)),
        ("train.keep_start", json!(false)),
        ("train.select", json!("pk")),
        ("train.subset", json!("first")),
        ("train.warmup_steps", json!(0)),
        ("train.weight_decay", json!(0.0)),
        ("words", json!("paper")),
    ]
}

fn without_implied_values(mut keys: Keys) -> Keys {
    for (key, implied) in implied_values() {
        if keys.get(key) == Some(&implied) {
            keys.remove(key);
        }
    }
    keys
}

impl Settings {
    /// What tells one model's runs and checkpoints from another's: the model, its training, and the
    /// revision of its code.
    pub fn identity(&self) -> Keys {
        let mut keys = self.keys_that_decide_the_weights();
        let revision = match self.model.kind {
            ModelKind::Network(encoder) => self.model.encoders.revision(encoder),
            ModelKind::Baseline(_) => BASELINE_REVISION,
        };
        if revision > 0 {
            keys.insert("revision".to_owned(), revision.into());
        }
        without_implied_values(keys)
    }

    /// What a saved model stores: every setting that it uses, with those of `segment`.
    pub fn effective(&self) -> Keys {
        let mut keys = self.keys_that_decide_the_weights();
        if self.is_trained() {
            let segment = SegmentConfig { window: self.window(), ..self.segment };
            keys.extend(keys_of("segment", &segment));
        }
        without_implied_values(keys)
    }

    /// The reverse of [`Self::effective`], for the keys of any release.
    pub fn from_effective(stored: &Keys) -> Result<Self, SettingError> {
        let mut keys = Keys::new();
        for (key, implied) in implied_values() {
            keys.insert(key.to_owned(), implied);
        }
        keys.extend(stored.clone());

        let mut settings = Self::default();
        let defaults = settings.keys();
        for (key, value) in keys {
            // Setting a key checks all the others again, which would slow the start of `segment`.
            if defaults.get(&key) != Some(&value) {
                settings.set_json(&key, value.clone(), &value)?;
            }
        }
        Ok(settings)
    }

    /// Whether fine-tuning may change the setting `key`. Most of a model's own settings shape the
    /// network or give its inputs their meaning, so its saved weights depend on them.
    fn is_tunable(key: &str) -> bool {
        static MODEL_KEYS: LazyLock<Keys> = LazyLock::new(|| keys_of("", &ModelConfig::default()));
        const FREE: [&str; 6] = [
            "decoder",
            "precision",
            "head.topic_weight",
            "head.max_sentences",
            "bert.rate",
            "bert.int8",
        ];
        !MODEL_KEYS.contains_key(key) || FREE.contains(&key) || key.ends_with(".dropout")
    }

    /// A setting in which `other` differs from these, and which fine-tuning may not change.
    pub fn fixed_difference(&self, other: &Self) -> Option<String> {
        let own = self.model.keys_in_use();
        let mut other = other.model.clone();
        if self.gains_sentence_vectors_in(&other) {
            other.kind = self.model.kind;
        }
        let other = other.keys_in_use();
        let mut keys = own.keys().chain(other.keys());
        keys.find(|key| !Self::is_tunable(key) && own.get(*key) != other.get(*key)).cloned()
    }

    /// Whether `tuned` puts sentence vectors beside this model's encoders, as fine-tuning may.
    pub(crate) fn gains_sentence_vectors_in(&self, tuned: &ModelConfig) -> bool {
        self.model.encoder() == Some(EncoderKind::Plus)
            && tuned.encoder() == Some(EncoderKind::SentenceVectors)
    }

    fn keys_that_decide_the_weights(&self) -> Keys {
        let mut keys = self.model.keys_in_use();
        if self.is_trained() {
            keys.extend(keys_of("train", &self.train));
        }
        keys
    }
}

impl ModelConfig {
    /// The settings that can change this model's output.
    fn keys_in_use(&self) -> Keys {
        // No `..` here, so that a new field does not compile until it has its place below.
        let Self { kind, encoders, head, words, vectors, precision, decoder, every } = self;
        let mut keys = keys_of("encoder", kind);
        match *kind {
            ModelKind::Baseline(BaselineKind::Every) => keys.extend(keys_of("every", every)),
            ModelKind::Baseline(_) => {}
            ModelKind::Network(encoder) => {
                keys.extend(keys_of("", encoders));
                keys.retain(|key, _| key == "encoder" || encoders.uses(encoder, key));
                keys.extend(keys_of("head", head));
                if head.topics == 0 {
                    keys.remove("head.topic_weight");
                }
                keys.extend(keys_of("words", words));
                if self.reads_vectors() {
                    keys.extend(keys_of("vectors", vectors));
                }
                keys.extend(keys_of("precision", precision));
                keys.extend(keys_of("decoder", decoder));
            }
        }
        keys
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn changed(model: &str, changes: &str) -> Settings {
        Settings::preset(model).unwrap().with(changes).unwrap()
    }

    #[test]
    fn only_the_model_and_its_training_name_a_run() {
        let is_same =
            |model, change| changed(model, change).identity() == changed(model, "").identity();
        assert!(is_same("dsg-plus", "segment.share=0.8 segment.spacing=0.3 segment.window=100"));
        assert!(is_same("dsg-seg", "lstm.hidden=7 vectors.length=3"));
        assert!(is_same("lexical", "train.epochs=1"));
        assert!(is_same("freq-sr", "vectors.source=hashed"));
        assert!(!is_same("textseg", "lstm.hidden=7"));
        assert!(!is_same("dsg-seg", "vectors.source=vectors.txt"));
        assert!(!is_same("bert-frozen", "bert.pooling=mean"));
        assert_eq!(changed("latent-sr", "plus.cue_words=8").vector_source(), Some("minilm"));
    }

    #[test]
    fn an_older_model_keeps_the_rules_of_its_day_and_a_new_one_stores_its_own() {
        let stored = json!({"encoder": "bert", "head.max_sentences": 400});
        let older = Settings::from_effective(&serde_json::from_value(stored).unwrap()).unwrap();
        assert_eq!(older.segment, SegmentConfig { window: 200, share: 1.0, spacing: 0.25 });
        assert_eq!(older.keys()["bert.pooling"], "cls");

        let stored = changed("dsg-seg", "encoder=bert head.max_sentences=400").effective();
        let newer = Settings::from_effective(&stored).unwrap();
        assert_eq!(newer.segment, SegmentConfig { window: 400, share: 0.6, spacing: 0.1 });
        assert_eq!(newer.keys()["bert.pooling"], "mean");
    }
}
