//! A sentence's first two words, which often signal a new topic. The graph loses word order.

use burn::module::Module;
use dsgseg_kernels::{Activation, LstmInput, Matrix};

use crate::batch::Batch;
use crate::encoder::Encoder;
use crate::layers::{Init, Linear, LinearConfig, SeededDropout};
use crate::{Error, Lexicon, NumberedDocument};

const WORDS: usize = 2;
const DROPOUT: f64 = 0.3;

#[derive(Module, Debug)]
pub(crate) struct CueWords {
    layer: Linear,
}

impl CueWords {
    pub(crate) fn new(inputs: usize, width: usize, init: &Init) -> Self {
        Self { layer: LinearConfig::new(WORDS * inputs, width).init(init) }
    }
}

impl Encoder for CueWords {
    type Input = ();

    fn width(&self) -> usize {
        self.layer.outputs()
    }

    fn prepare(&self, documents: &[NumberedDocument<'_>], _: &Lexicon) -> Result<Vec<()>, Error> {
        Ok(vec![(); documents.len()])
    }

    fn forward(&self, batch: &Batch<'_>, _: &[&()], dropout: &mut SeededDropout) -> LstmInput {
        let (sentences, lexicon) = (Vec::from_iter(batch.sentences()), batch.lexicon);
        let cues = Matrix::from_rows(sentences.len(), WORDS * lexicon.width(), |row, line| {
            let (text, words) = sentences[row];
            line.fill(0.0);
            for (part, entry) in line.chunks_mut(lexicon.width()).zip(text.entries_of(words)) {
                part.copy_from_slice(lexicon.vector(entry));
            }
        });
        let cues = dropout.apply(batch.constant(cues), DROPOUT);
        LstmInput::Dense(self.layer.forward(cues, Activation::Tanh))
    }
}
