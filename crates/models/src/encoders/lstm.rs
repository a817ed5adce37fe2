//! TextSeg's encoder: a Bi-LSTM over a sentence's words, then the maximum over them.

use burn::config::Config;
use burn::module::Module;
use dsgseg_graph::Csr;
use dsgseg_kernels::{LstmInput, group_max};
use garde::Validate;

use crate::batch::Batch;
use crate::encoder::Encoder;
use crate::layers::{BiLstm, BiLstmConfig, Init, SeededDropout};
use crate::{Error, Lexicon, NumberedDocument};

/// The `lstm.*` settings.
#[derive(Config, Debug, PartialEq, Validate)]
pub struct LstmConfig {
    /// Units a direction.
    #[config(default = 256)]
    #[garde(range(min = 1, max = 4096))]
    pub hidden: usize,
    /// Bi-LSTM layers.
    #[config(default = 2)]
    #[garde(range(min = 1, max = 16))]
    pub layers: usize,
}

impl LstmConfig {
    pub(crate) fn init(&self, inputs: usize, init: &Init) -> WordLstm {
        WordLstm { words: BiLstmConfig::new(inputs, self.hidden, self.layers).init(init) }
    }
}

#[derive(Module, Debug)]
pub(crate) struct WordLstm {
    words: BiLstm,
}

impl Encoder for WordLstm {
    type Input = ();

    fn width(&self) -> usize {
        self.words.width()
    }

    fn prepare(&self, documents: &[NumberedDocument<'_>], _: &Lexicon) -> Result<Vec<()>, Error> {
        Ok(vec![(); documents.len()])
    }

    fn forward(&self, batch: &Batch<'_>, _: &[&()], dropout: &mut SeededDropout) -> LstmInput {
        let (vectors, lengths) = batch.word_vectors(usize::MAX);
        let states = self.words.forward(LstmInput::Dense(vectors), &lengths, dropout);
        LstmInput::Dense(group_max(Csr::runs(&lengths), states))
    }
}
