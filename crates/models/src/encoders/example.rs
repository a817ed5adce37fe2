//! An encoder to copy from, made of stock burn layers. `--set encoder=example` trains it.

use burn::config::Config;
use burn::module::Module;
use burn::nn::{Dropout, DropoutConfig, LayerNorm, LayerNormConfig, Linear, LinearConfig};
use burn::tensor::activation::relu;
use dsgseg_graph::Csr;
use dsgseg_kernels::{EncoderOutput, sparse_product};
use garde::Validate;

use super::sentence_encoder::SentenceEncoder;
use crate::error::Result;
use crate::inputs::{Batch, Resources, WordVectors};
use crate::layers::{Init, SeededDropout};

/// The `example.*` settings.
#[derive(Config, Debug, PartialEq, Validate)]
pub struct ExampleConfig {
    /// The width of a sentence's row.
    #[config(default = 128)]
    #[garde(range(min = 1, max = 4096))]
    pub width: usize,
    /// The dropout rate of that row.
    #[config(default = 0.1)]
    #[garde(range(min = 0.0, max = 0.99))]
    pub dropout: f64,
}

/// Every parameter of a `Module` is trained and saved, with no further code.
#[derive(Module, Debug)]
pub(crate) struct MeanOfWords {
    words: Linear,
    norm: LayerNorm,
    dropout: Dropout,
    width: usize,
}

impl SentenceEncoder for MeanOfWords {
    type Config = ExampleConfig;
    /// There is nothing to prepare: this encoder needs only the words, which every batch has.
    type Input = ();
    type Collated = WordVectors;

    fn new(config: &ExampleConfig, resources: &Resources, init: &Init) -> Result<Self> {
        Ok(Self {
            words: LinearConfig::new(resources.vector_width, config.width).init(init.device()),
            norm: LayerNormConfig::new(config.width).init(init.device()),
            dropout: DropoutConfig::new(config.dropout).init(),
            width: config.width,
        })
    }

    fn width(&self) -> usize {
        self.width
    }

    fn collate(&self, batch: &Batch<'_>, _: &[&()]) -> WordVectors {
        batch.word_vectors(usize::MAX)
    }

    /// `dropout(norm(mean over the words of relu(W x + b)))`
    fn forward(&self, batch: WordVectors, _: &mut SeededDropout) -> EncoderOutput {
        let words = relu(self.words.forward(batch.vectors)); // [words, width]
        let sentences = sparse_product(Csr::means(&batch.lengths), words); // [sentences, width]
        EncoderOutput::Dense(self.dropout.forward(self.norm.forward(sentences)))
    }
}
