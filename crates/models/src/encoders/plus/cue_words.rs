//! A sentence's first two words, which often signal a new topic.
//!
//! The graph ignores word order, so it cannot tell which words come first.

use burn::module::Module;
use burn::tensor::Tensor;
use dsgseg_kernels::{Activation, EncoderOutput, Matrix};

use super::config::PlusConfig;
use crate::encoders::sentence_encoder::SentenceEncoder;
use crate::error::Result;
use crate::inputs::{Batch, Resources};
use crate::layers::{Init, Linear, LinearConfig, SeededDropout};

const WORDS: usize = 2;

#[derive(Module, Debug)]
pub(crate) struct CueWords {
    layer: Linear,
    dropout: f64,
}

impl SentenceEncoder for CueWords {
    type Config = PlusConfig;
    type Input = ();
    type Collated = Tensor<2>;

    fn new(config: &PlusConfig, resources: &Resources, init: &Init) -> Result<Self> {
        Ok(Self {
            layer: LinearConfig::new(WORDS * resources.vector_width, config.cue_words).init(init),
            dropout: config.dropout,
        })
    }

    fn width(&self) -> usize {
        self.layer.outputs()
    }

    fn collate(&self, batch: &Batch<'_>, _: &[&()]) -> Tensor<2> {
        let sentences: Vec<_> = batch.sentences().collect();
        let lexicon = batch.lexicon;
        let cues = Matrix::from_rows(sentences.len(), WORDS * lexicon.width(), |row, line| {
            let (text, words) = sentences[row];
            line.fill(0.0);
            for (part, entry) in line.chunks_mut(lexicon.width()).zip(text.entries_of(words)) {
                part.copy_from_slice(lexicon.vector(entry));
            }
        });
        batch.constant(cues)
    }

    fn forward(&self, cues: Tensor<2>, dropout: &mut SeededDropout) -> EncoderOutput {
        let cues = dropout.apply(cues, self.dropout);
        EncoderOutput::Dense(self.layer.forward(cues, Activation::Tanh))
    }
}
