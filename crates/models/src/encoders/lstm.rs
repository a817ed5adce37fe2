//! TextSeg's encoder: a Bi-LSTM over a sentence's words, then the maximum over them.

use burn::config::Config;
use burn::module::Module;
use burn::tensor::Tensor;
use dsgseg_graph::{Csr, Words};
use dsgseg_kernels::{EncoderOutput, Sparse, group_max};
use garde::Validate;

use super::sentence_encoder::SentenceEncoder;
use crate::error::Result;
use crate::inputs::{Batch, Resources};
use crate::layers::{BiLstm, Init, SeededDropout};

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

/// A batch's words, as rows to pick from the vectors of the distinct ones.
pub(crate) struct Lookups {
    lookups: Sparse,
    vectors: Tensor<2>,
    /// Each sentence's number of words.
    lengths: Vec<usize>,
}

impl SentenceEncoder for WordLstm {
    type Config = LstmConfig;
    type Input = ();
    type Collated = Lookups;

    fn new(config: &LstmConfig, resources: &Resources, init: &Init) -> Result<Self> {
        Ok(Self {
            words: BiLstm::new(resources.vector_width, config.hidden, config.layers, 0.0, init),
        })
    }

    fn width(&self) -> usize {
        self.words.width()
    }

    fn collate(&self, batch: &Batch<'_>, _: &[&()]) -> Lookups {
        let entries: Vec<_> =
            batch.sentences().map(|(text, words)| text.entries_of(words)).collect();
        let (words, distinct) = Words::number(entries.into_iter());
        let lengths: Vec<usize> = words.sentences().map(<[u32]>::len).collect();
        let lookups =
            Csr::selection(distinct.len(), words.sentences().flatten().map(|&word| word as usize));
        let vectors = batch.vectors_of(distinct.into_iter());
        Lookups { lookups: batch.sparse(lookups), vectors, lengths }
    }

    fn forward(&self, batch: Lookups, dropout: &mut SeededDropout) -> EncoderOutput {
        let Lookups { lookups, vectors, lengths } = batch;
        let states = self.words.forward_lookups(lookups, vectors, &lengths, dropout);
        EncoderOutput::Dense(group_max(Csr::runs(&lengths), states))
    }
}
