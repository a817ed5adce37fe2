//! The head that every trained model shares.

use burn::tensor::Tensor;
use dsgseg_graph::Csr;
use dsgseg_kernels::{Activation, LstmInput, concat_columns, sparse_product};
use serde::{Deserialize, Serialize};

use crate::{
    Pass,
    layers::{BiLstm, Linear},
    layout::Layout,
};

/// The `head.*` settings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HeadConfig {
    /// Units a direction.
    pub hidden: usize,
    /// Bi-LSTM layers.
    pub layers: usize,
    /// Before each layer.
    pub dropout: f64,
    /// Whether the output layer also sees the sentence after the gap.
    pub both_sides: bool,
    /// Longer documents are cut into pieces of this many sentences; 0 keeps them whole.
    pub max_sentences: usize,
}

impl Default for HeadConfig {
    fn default() -> Self {
        Self { hidden: 256, layers: 2, dropout: 0.0, both_sides: false, max_sentences: 0 }
    }
}

pub(crate) struct Head {
    lstm: BiLstm,
    output: Linear,
    config: HeadConfig,
}

impl Head {
    pub(crate) fn new(config: &HeadConfig, inputs: usize, layout: &mut Layout) -> Self {
        let lstm = BiLstm::new(layout, "head.lstm", inputs, config.hidden, config.layers);
        let seen = lstm.width * (1 + usize::from(config.both_sides));
        Self { output: Linear::new(layout, "head.output", [seen, 2]), lstm, config: config.clone() }
    }

    /// `[sentences, inputs]` to `[gaps, 2]`: the logits of going on and of a boundary.
    pub(crate) fn forward(
        &self,
        sentences: LstmInput,
        lengths: &[usize],
        pass: &mut Pass<'_>,
    ) -> Tensor<2> {
        let states = self.lstm.forward(sentences, lengths, self.config.dropout, pass);
        let side = |offset: usize| {
            let mut end = 0;
            let rows = lengths.iter().flat_map(|length| {
                end += length;
                end - length + offset..end - 1 + offset
            });
            sparse_product(Csr::selection(states.dims()[0], rows), states.clone())
        };
        let seen = if self.config.both_sides { concat_columns(side(0), side(1)) } else { side(0) };
        self.output.forward(seen, Activation::None, pass)
    }
}
