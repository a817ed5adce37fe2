//! The settings that say what a model is.

use burn::config::Config;
use dsgseg_corpus::text::WordRule;
use dsgseg_embeddings::VectorSettings;
use dsgseg_kernels::Precision;
use garde::Validate;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::bert::BertConfig;
use crate::encoders::{EncoderConfigs, EncoderKind};
use crate::heads::HeadConfig;

/// All that leads from a document to its probabilities, and to the cuts that a table scores.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Validate)]
#[garde(allow_unvalidated)]
pub struct ModelConfig {
    /// A network's main encoder, or a baseline.
    #[serde(rename = "encoder")]
    pub kind: ModelKind,
    /// A section for each encoder.
    #[serde(flatten)]
    #[garde(dive)]
    pub encoders: EncoderConfigs,
    /// The layers above the encoders.
    #[garde(dive)]
    pub head: HeadConfig,
    /// How sentences are split into words.
    pub words: WordRule,
    /// The word vectors.
    #[garde(dive)]
    pub vectors: VectorSettings,
    /// What the factors of matrix products are rounded to.
    pub precision: Precision,
    /// How probabilities become cuts.
    pub decoder: Decoder,
    /// For the baseline `every`.
    #[garde(dive)]
    pub every: EveryConfig,
}

impl Default for ModelConfig {
    fn default() -> Self {
        Self {
            kind: ModelKind::Network(EncoderKind::Graph),
            encoders: EncoderConfigs::new(),
            head: HeadConfig::new(),
            words: WordRule::Paper,
            vectors: VectorSettings::default(),
            precision: Precision::F32,
            decoder: Decoder::Threshold,
            every: EveryConfig::new(),
        }
    }
}

impl ModelConfig {
    /// The main encoder. A baseline has none.
    pub fn encoder(&self) -> Option<EncoderKind> {
        match self.kind {
            ModelKind::Network(encoder) => Some(encoder),
            ModelKind::Baseline(_) => None,
        }
    }

    /// The pretrained transformer's settings as its encoder reads them, if the model has one.
    pub fn bert(&self) -> Option<BertConfig> {
        self.encoders.bert_for(self.encoder()?)
    }

    pub(super) fn reads_vectors(&self) -> bool {
        self.encoder().is_some_and(|kind| self.encoders.reads_vectors(kind))
    }
}

/// The values of the `encoder` setting.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, try_from = "String")]
pub enum ModelKind {
    /// A network with this main encoder.
    Network(EncoderKind),
    /// A rule that has no weights.
    Baseline(BaselineKind),
}

/// Serde's own message for an untagged enum would not list the names.
impl TryFrom<String> for ModelKind {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        let name = Value::String(name);
        match (EncoderKind::deserialize(&name), BaselineKind::deserialize(&name)) {
            (Ok(encoder), _) => Ok(Self::Network(encoder)),
            (_, Ok(baseline)) => Ok(Self::Baseline(baseline)),
            (Err(error), _) => Err(format!("{error}, `random`, `never-cut`, `every`, `lexical`")),
        }
    }
}

/// The models that need no training.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum BaselineKind {
    /// Cuts each gap by chance.
    Random,
    /// Makes one segment.
    NeverCut,
    /// Makes segments of one length.
    Every,
    /// Utiyama and Isahara's dynamic programme.
    Lexical,
}

/// The `every.*` settings.
#[derive(Config, Debug, PartialEq, Validate)]
pub struct EveryConfig {
    /// The length of each segment.
    #[config(default = 5)]
    #[garde(range(min = 1, max = 1_000_000))]
    pub sentences: usize,
}

/// How probabilities become cuts.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Decoder {
    /// Above the threshold that did best on dev.
    Threshold,
    /// The cuts with the least expected Pk.
    ExpectedPk,
}
