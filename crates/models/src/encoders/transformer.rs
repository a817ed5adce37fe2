//! The sentence encoder of CATS: a transformer over a sentence's words, then the maximum over them.

use burn::config::Config;
use burn::module::Module;
use dsgseg_graph::Csr;
use dsgseg_kernels::{EncoderOutput, group_max};
use garde::Validate;

use super::sentence_encoder::SentenceEncoder;
use crate::error::Result;
use crate::inputs::{Batch, Resources, WordVectors};
use crate::layers::{Init, SeededDropout, Transformer};

/// A word attends to this many words on each side, which covers the whole of most sentences.
const REACH: usize = 32;

/// The `transformer.*` settings.
#[derive(Config, Debug, PartialEq, Validate)]
pub struct WordTransformerConfig {
    /// The width of a word's state.
    #[config(default = 128)]
    #[garde(range(min = 1, max = 4096))]
    pub width: usize,
    /// The number of layers.
    #[config(default = 2)]
    #[garde(range(min = 1, max = 16))]
    pub layers: usize,
    /// The dropout rate of the word vectors and inside each layer.
    #[config(default = 0.1)]
    #[garde(range(min = 0.0, max = 0.99))]
    pub dropout: f64,
}

#[derive(Module, Debug)]
pub(crate) struct WordTransformer {
    words: Transformer,
}

impl SentenceEncoder for WordTransformer {
    type Config = WordTransformerConfig;
    type Input = ();
    type Collated = WordVectors;

    fn new(config: &WordTransformerConfig, resources: &Resources, init: &Init) -> Result<Self> {
        let WordTransformerConfig { width, layers, dropout } = *config;
        let inputs = resources.vector_width;
        Ok(Self { words: Transformer::new(inputs, width, layers, REACH, dropout, init) })
    }

    fn width(&self) -> usize {
        self.words.width()
    }

    fn collate(&self, batch: &Batch<'_>, _: &[&()]) -> WordVectors {
        batch.word_vectors(usize::MAX)
    }

    fn forward(&self, batch: WordVectors, dropout: &mut SeededDropout) -> EncoderOutput {
        let WordVectors { vectors, lengths } = batch;
        let states = self.words.forward(EncoderOutput::Dense(vectors), &lengths, dropout);
        EncoderOutput::Dense(group_max(Csr::runs(&lengths), states))
    }
}
