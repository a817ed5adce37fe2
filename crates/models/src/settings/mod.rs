//! A model, its training, and how `segment` cuts with it.

mod identity;
mod keys;
mod model;
mod presets;
mod segment;
mod train;

use garde::Validate;
pub use keys::{Keys, SettingError, parse_assignment};
pub use model::{BaselineKind, Decoder, ModelConfig, ModelKind};
pub use presets::MODEL_NAMES;
pub use segment::SegmentConfig;
use serde::{Deserialize, Serialize};
pub use train::{AugmentConfig, Decay, Select, Subset, TrainConfig};

use crate::encoders::EncoderKind;
use crate::inputs::StatisticsRequest;

/// Every setting. The default is dsg-seg as published.
///
/// The upper limits are far above real use, and only catch typing mistakes. A new setting also needs
/// a line in `identity.rs`, so that stored models and runs stay valid.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Validate)]
pub struct Settings {
    /// What the model is. It is part of a run's name.
    #[serde(flatten)]
    #[garde(dive)]
    pub model: ModelConfig,
    /// How its weights are learnt. It is part of a run's name.
    #[garde(dive)]
    pub train: TrainConfig,
    /// How it cuts a text for a reader. It names no run, and can change when a model is loaded.
    #[garde(dive)]
    pub segment: SegmentConfig,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            model: ModelConfig::default(),
            train: TrainConfig::new(),
            segment: SegmentConfig::new(),
        }
    }
}

impl Settings {
    /// Whether the model has weights to learn.
    pub fn is_trained(&self) -> bool {
        self.model.encoder().is_some()
    }

    /// Whether two seeds can give different results.
    pub fn depends_on_seed(&self) -> bool {
        self.is_trained() || self.model.kind == ModelKind::Baseline(BaselineKind::Random)
    }

    /// Whether the model learns from the training documents' headings.
    pub fn reads_headings(&self) -> bool {
        self.is_trained() && self.model.head.topics > 0
    }

    /// Whether the model learns from the places and levels of those headings.
    pub fn reads_outline(&self) -> bool {
        self.is_trained() && self.model.head.subsections
    }

    /// The word vectors, if the model uses any.
    pub fn vector_source(&self) -> Option<&str> {
        self.model.reads_vectors().then_some(&self.model.vectors.source)
    }

    /// The BERT checkpoint, if the model uses one.
    pub fn bert_model(&self) -> Option<&str> {
        self.model.bert().is_some().then_some(&self.model.encoders.bert.model)
    }

    /// The most sentences that `segment` gives the model as one document.
    pub fn window(&self) -> usize {
        self.segment.window_for(self.model.head.max_sentences)
    }

    /// The counts from the training documents that this model needs.
    pub fn statistics_request(&self) -> StatisticsRequest {
        let ModelConfig { encoders, head, .. } = &self.model;
        let words = match self.model.encoder() {
            Some(EncoderKind::Counts | EncoderKind::Latent) => encoders.counts.vocabulary,
            _ => 0,
        };
        let plus = self.model.encoder().and_then(|kind| encoders.plus_beside(kind));
        let terms = plus.map_or(0, |plus| plus.terms_needed());
        StatisticsRequest { words, terms, topics: head.topics, rule: self.model.words }
    }
}
