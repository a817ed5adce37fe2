//! TextSeg's encoder: a Bi-LSTM over a sentence's words, then the maximum over them.

use burn::config::Config;
use burn::module::Module;
use dsgseg_graph::{Csr, Words};
use dsgseg_kernels::{EncoderOutput, group_max};
use garde::Validate;

use super::sentence_encoder::SentenceEncoder;
use crate::error::Result;
use crate::inputs::{Batch, Lexicon, NumberedDocument, Resources};
use crate::layers::{BiLstm, BiLstmConfig, Init, SeededDropout};

/// The `lstm.*` settings.
#[derive(Config, Debug, PartialEq, Validate)]
pub struct LstmConfig {
    /// Units in each direction.
    #[config(default = 256)]
    #[garde(range(min = 1, max = 4096))]
    pub hidden: usize,
    /// Bi-LSTM layers.
    #[config(default = 2)]
    #[garde(range(min = 1, max = 16))]
    pub layers: usize,
}

#[derive(Module, Debug)]
pub(crate) struct WordLstm {
    words: BiLstm,
}

impl SentenceEncoder for WordLstm {
    type Config = LstmConfig;
    type Input = ();

    fn new(config: &LstmConfig, resources: &Resources, init: &Init) -> Result<Self> {
        Ok(Self {
            words: BiLstmConfig::new(resources.vector_width, config.hidden, config.layers)
                .init(init),
        })
    }

    fn width(&self) -> usize {
        self.words.width()
    }

    fn prepare(&self, documents: &[NumberedDocument<'_>], _: &Lexicon) -> Result<Vec<()>> {
        Ok(vec![(); documents.len()])
    }

    fn forward(&self, batch: &Batch<'_>, _: &[&()], dropout: &mut SeededDropout) -> EncoderOutput {
        let entries = Vec::from_iter(batch.sentences().map(|(text, words)| text.entries_of(words)));
        let (words, distinct) = Words::number(entries.into_iter());
        let lengths = Vec::from_iter(words.sentences().map(<[u32]>::len));
        let lookups =
            Csr::selection(distinct.len(), words.sentences().flatten().map(|&word| word as usize));
        let vectors = batch.vectors_of(distinct.into_iter());
        let states = self.words.forward_lookups(lookups, vectors, &lengths, dropout);
        EncoderOutput::Dense(group_max(Csr::runs(&lengths), states))
    }
}
