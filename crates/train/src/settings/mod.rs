//! Everything that can change a model's result.

mod keys;
mod limits;
mod presets;

use dsgseg_models::{Architecture, Baseline, EncoderKind};
use dsgseg_vectors::VectorSettings;
use serde::{Deserialize, Serialize};

use crate::schedule::Schedule;
pub use keys::{SettingError, parse_assignment};
pub use presets::MODEL_NAMES;

/// A model and the way to train it. The default is dsg-seg as published.
///
/// A key that a stored model lacks takes its default, so a new key's default must keep the old
/// behaviour.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    #[serde(flatten)]
    pub(crate) architecture: Architecture,
    pub(crate) decoder: Decoder,
    pub(crate) vectors: VectorSettings,
    pub(crate) every: Every,
    pub(crate) train: Schedule,
    pub(crate) augment: Augment,
    pub(crate) save: Save,
}

/// How probabilities become cuts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Decoder {
    /// Above the threshold that did best on dev.
    #[default]
    Threshold,
    ExpectedPk,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Every {
    pub(crate) sentences: usize,
}

impl Default for Every {
    fn default() -> Self {
        Self { sentences: 5 }
    }
}

/// Made-up documents of each kind an epoch, as a share of the training set.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Augment {
    pub(crate) mixtures: f64,
    pub(crate) paragraphs: f64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Save {
    /// Whether the weights are rounded to half precision, before any test set is scored.
    pub(crate) half: bool,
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

    /// The word vectors, if the model uses any.
    pub fn vector_source(&self) -> Option<&str> {
        self.architecture.uses("vectors").then_some(&self.vectors.source)
    }

    /// The BERT checkpoint, if the model uses one.
    pub fn bert_model(&self) -> Option<&str> {
        self.architecture.uses("bert").then_some(&self.architecture.bert.model)
    }

    pub(crate) fn baseline(&self, seed: u64) -> Option<Baseline> {
        match self.architecture.encoder {
            EncoderKind::Random => Some(Baseline::Random(seed)),
            EncoderKind::NeverCut => Some(Baseline::NeverCut),
            EncoderKind::Every => Some(Baseline::Every(self.every.sentences)),
            EncoderKind::Lexical => Some(Baseline::Lexical),
            _ => None,
        }
    }
}
