//! Everything that can change a model's result.

mod identity;
mod keys;
mod presets;
mod sections;

use dsgseg_corpus::text::WordRule;
use dsgseg_embeddings::VectorSettings;
use dsgseg_kernels::Precision;
use garde::Validate;
pub use keys::{SettingError, parse_assignment};
pub use presets::MODEL_NAMES;
pub use sections::{AugmentConfig, Decay, Decoder, Select, Subset, TrainConfig};
use sections::{EveryConfig, SaveConfig, SegmentConfig};
use serde::{Deserialize, Serialize};

use crate::encoders::{Architecture, EncoderKind};
use crate::inputs::StatisticsRequest;

/// A model and the way to train it. The default is dsg-seg as published.
///
/// A new setting also needs a line in `identity.rs`, so that stored models and runs stay valid.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Validate)]
pub struct Settings {
    #[serde(flatten)]
    #[garde(dive)]
    pub architecture: Architecture,
    #[garde(skip)]
    pub decoder: Decoder,
    #[garde(skip)]
    pub words: WordRule,
    #[garde(skip)]
    pub precision: Precision,
    #[garde(dive)]
    pub vectors: VectorSettings,
    #[garde(dive)]
    pub every: EveryConfig,
    #[garde(dive)]
    pub train: TrainConfig,
    #[garde(dive)]
    pub augment: AugmentConfig,
    #[garde(dive)]
    pub save: SaveConfig,
    #[garde(dive)]
    pub segment: SegmentConfig,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            architecture: Architecture::new(),
            decoder: Decoder::Threshold,
            words: WordRule::Paper,
            precision: Precision::F32,
            vectors: VectorSettings::default(),
            every: EveryConfig::new(),
            train: TrainConfig::new(),
            augment: AugmentConfig::new(),
            save: SaveConfig::new(),
            segment: SegmentConfig::new(),
        }
    }
}

impl Settings {
    /// Whether the model has weights to learn.
    pub fn is_trained(&self) -> bool {
        self.architecture.uses("train")
    }

    /// Whether two seeds can give different results.
    pub fn depends_on_seed(&self) -> bool {
        self.is_trained() || self.architecture.encoder == EncoderKind::Random
    }

    /// Whether the model learns from the training documents' headings.
    pub fn reads_headings(&self) -> bool {
        self.is_trained() && self.architecture.head.topics > 0
    }

    /// The word vectors, if the model uses any.
    pub fn vector_source(&self) -> Option<&str> {
        self.architecture.uses("vectors").then_some(&self.vectors.source)
    }

    /// The BERT checkpoint, if the model uses one.
    pub fn bert_model(&self) -> Option<&str> {
        self.architecture.uses("bert").then_some(&self.architecture.bert.model)
    }

    /// Whether fine-tuning may change the setting `key`. The other settings shape the network or
    /// give its inputs their meaning, so a saved model's weights depend on them.
    pub fn is_tunable(key: &str) -> bool {
        let section = key.split('.').next().unwrap_or(key);
        matches!(section, "train" | "augment" | "save" | "segment" | "decoder" | "precision")
            || matches!(key, "head.topic_weight" | "head.max_sentences" | "bert.rate")
            || key.ends_with(".dropout")
    }

    /// A setting in which `other` differs from these, and which fine-tuning may not change.
    pub fn fixed_difference(&self, other: &Self) -> Option<String> {
        let (own, other) = (self.effective(), other.effective());
        let differs = |key: &&String| !Self::is_tunable(key) && own.get(*key) != other.get(*key);
        own.keys().chain(other.keys()).find(differs).cloned()
    }

    /// The learning rate of the parameter that has this name, before warm-up and decay.
    pub fn rate_of(&self, parameter: &str) -> f64 {
        const PRETRAINED: [&str; 2] =
            ["encoders.bert.transformer.", "encoders.windows.transformer."];
        if PRETRAINED.iter().any(|prefix| parameter.starts_with(prefix)) {
            self.architecture.bert.rate_of(parameter)
        } else {
            self.train.rate
        }
    }

    /// The counts from the training documents that this model needs.
    pub fn statistics_request(&self) -> StatisticsRequest {
        let Architecture { counts, plus, head, .. } = &self.architecture;
        let most_terms = if plus.terms == 0 { usize::MAX } else { plus.terms };
        StatisticsRequest {
            words: if self.architecture.uses("counts") { counts.vocabulary } else { 0 },
            terms: if self.architecture.uses("plus.terms") { most_terms } else { 0 },
            topics: head.topics,
            rule: self.words,
        }
    }
}
