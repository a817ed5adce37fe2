//! A second sentence vector: the maximum over the words of a ReLU layer.

use burn::module::Module;
use dsgseg_kernels::{Activation, LstmInput, group_max};
use dsgseg_layers::{Init, Linear, LinearConfig, SeededDropout};
use dsgseg_sparse::Csr;

use crate::batch::Batch;
use crate::encoder::Encoder;
use crate::{Error, Lexicon, NumberedDocument};

const DROPOUT: f64 = 0.3;

#[derive(Module, Debug)]
pub(crate) struct PooledWords {
    layer: Linear,
}

impl PooledWords {
    pub(crate) fn new(inputs: usize, width: usize, init: &Init) -> Self {
        Self { layer: LinearConfig::new(inputs, width).init(init) }
    }
}

impl Encoder for PooledWords {
    type Input = ();

    fn width(&self) -> usize {
        self.layer.outputs()
    }

    fn prepare(&self, documents: &[NumberedDocument<'_>], _: &Lexicon) -> Result<Vec<()>, Error> {
        Ok(vec![(); documents.len()])
    }

    /// The layer runs once for each distinct word of a document, which halves its work.
    fn forward(&self, batch: &Batch<'_>, _: &[&()], dropout: &mut SeededDropout) -> LstmInput {
        let vectors =
            batch.vectors_of(batch.documents.iter().flat_map(|text| &text.entries).copied());
        let (mut sentences, mut first) = (Csr::new(vectors.dims()[0]), 0);
        for text in &batch.documents {
            for words in text.words.sentences() {
                sentences.push_row(words.iter().map(|word| (first + word, 1.0)));
            }
            first += text.entries.len() as u32;
        }
        let vectors = dropout.apply(vectors, DROPOUT);
        LstmInput::Dense(group_max(sentences, self.layer.forward(vectors, Activation::Relu)))
    }
}
