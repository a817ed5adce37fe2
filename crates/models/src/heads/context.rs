//! The layers that all heads share. They read a document's sentence rows in order, so that each
//! sentence's state depends on its neighbours.

use burn::module::Module;
use dsgseg_kernels::EncoderOutput;
use serde::{Deserialize, Serialize};

use super::states::SentenceStates;
use crate::layers::{BiLstm, SeededDropout, Transformer};

/// The values of `head.context`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ContextKind {
    /// A Bi-LSTM, as in the paper.
    Lstm,
    /// A transformer, as in CATS.
    Transformer,
}

#[derive(Module, Debug)]
#[allow(clippy::large_enum_variant, reason = "a network holds only one")]
pub(crate) enum ContextLayers {
    Lstm(BiLstm),
    Transformer(Transformer),
}

impl ContextLayers {
    /// The `sentences` are documents of these `lengths`, one after another.
    pub(crate) fn forward(
        &self,
        sentences: EncoderOutput,
        lengths: &[usize],
        dropout: &mut SeededDropout,
    ) -> SentenceStates {
        let rows = match self {
            Self::Lstm(layers) => layers.forward(sentences, lengths, dropout),
            Self::Transformer(layers) => layers.forward(sentences, lengths, dropout),
        };
        SentenceStates { rows, lengths: lengths.to_vec() }
    }
}
