//! The `bert.*` settings.

use burn::config::Config;
use garde::Validate;
use serde::{Deserialize, Serialize};

/// Which pretrained transformer to use, and how.
#[derive(Config, Debug, PartialEq, Validate)]
pub struct BertConfig {
    /// A hub name or a folder.
    #[config(default = r#""google-bert/bert-base-cased".into()"#)]
    #[garde(length(min = 1))]
    pub model: String,
    /// Whether BERT's own weights stay as they are.
    #[config(default = true)]
    #[garde(skip)]
    pub frozen: bool,
    /// How many of the checkpoint's layers are used, from the first; 0 uses all.
    #[config(default = 0)]
    #[garde(range(max = 64))]
    pub layers: usize,
    /// A sentence is cut after this many words, or for its sentence vector after this many tokens.
    #[config(default = 64)]
    #[garde(range(min = 1, max = 4096))]
    pub max_words: usize,
    /// How a layer's states become one for the sentence.
    #[config(default = "Pooling::Mean")]
    #[garde(skip)]
    pub pooling: Pooling,
    /// Whether frozen BERT's states are standardised by their mean and deviation in training.
    #[config(default = false)]
    #[garde(skip)]
    pub standardise: bool,
    /// Whether frozen BERT multiplies in 8-bit integers, where the processor has the instructions.
    #[config(default = false)]
    #[garde(skip)]
    pub int8: bool,
    /// The most tokens that `encoder=windows` reads together.
    #[config(default = 192)]
    #[garde(range(min = 8, max = 8192))]
    pub window: usize,
    /// Whether `encoder=windows` uses the embeddings alone, and none of the layers.
    #[config(default = false)]
    #[garde(skip)]
    pub embeddings_only: bool,
    /// The rank of the low-rank adapters that are trained in place of the weights; 0 trains the
    /// weights themselves.
    #[config(default = 0)]
    #[garde(range(max = 1024))]
    pub rank: usize,
    /// The learning rate of the transformer's weights, or of its adapters.
    #[config(default = 0.00002)]
    #[garde(range(min = 0.0, max = 1e38))]
    pub rate: f64,
}

/// Which of a transformer's weights are trained.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Tuning {
    /// None of them.
    Frozen,
    /// All of them.
    Whole,
    /// The biases, the layer norms, and a low-rank adapter on each linear layer.
    Adapters { rank: usize, rate: f64 },
}

impl BertConfig {
    pub(super) fn tuning(&self) -> Tuning {
        match self.rank {
            _ if self.frozen => Tuning::Frozen,
            0 => Tuning::Whole,
            rank => Tuning::Adapters { rank, rate: self.rate },
        }
    }

    /// The learning rate of those of the transformer's own weights that are trained.
    pub(super) fn rate_of_weights(&self) -> f64 {
        /// Beside adapters, biases and layer norms learn at this share of the adapters' rate.
        const SHARE: f64 = 0.375;
        if self.rank == 0 { self.rate } else { SHARE * self.rate }
    }

    /// How many layers are used, of a checkpoint that has `available`.
    pub(super) fn layers_in_use(&self, available: usize) -> usize {
        match self.layers {
            _ if self.embeddings_only => 0,
            0 => available,
            layers => layers.min(available),
        }
    }
}

/// How a layer's states of a sentence's word pieces become one state.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Pooling {
    /// The state of `[CLS]`, as in the paper.
    Cls,
    /// The mean over the pieces. In early layers `[CLS]` is nearly the same for every sentence, so
    /// a model cut down to those layers learns only from this.
    Mean,
}
