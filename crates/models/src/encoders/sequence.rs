//! TextSeg's encoder: a Bi-LSTM over a sentence's words, then the maximum over them.

use dsgseg_graph::Csr;
use dsgseg_kernels::{LstmInput, group_max};
use serde::{Deserialize, Serialize};

use crate::{
    Error, Lexicon, Pass, Source, encoder::Encoder, layers::BiLstm, layout::Layout, lexicon::Text,
};

/// The `lstm.*` settings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LstmConfig {
    /// Units a direction.
    pub hidden: usize,
    /// Bi-LSTM layers.
    pub layers: usize,
}

impl Default for LstmConfig {
    fn default() -> Self {
        Self { hidden: 256, layers: 2 }
    }
}

pub(crate) struct Sequence(BiLstm);

impl Sequence {
    pub(crate) fn new(config: &LstmConfig, inputs: usize, layout: &mut Layout) -> Self {
        Self(BiLstm::new(layout, "lstm", inputs, config.hidden, config.layers))
    }
}

impl Encoder for Sequence {
    type Input = ();

    fn width(&self) -> usize {
        self.0.width
    }

    fn prepare(&self, documents: &[Source<'_>], _: &Lexicon) -> Result<Vec<()>, Error> {
        Ok(vec![(); documents.len()])
    }

    fn forward(&self, batch: &[(&Text, &())], pass: &mut Pass<'_>) -> LstmInput {
        let (entries, lengths) =
            Text::running_words(batch.iter().map(|&(text, ())| text), usize::MAX);
        let vectors = LstmInput::Dense(pass.vectors(entries.into_iter()));
        let states = self.0.forward(vectors, &lengths, 0.0, pass);
        LstmInput::Dense(group_max(Csr::runs(&lengths), states))
    }
}
