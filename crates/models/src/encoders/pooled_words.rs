//! A second sentence vector: the maximum over the words of a ReLU layer.

use dsgseg_graph::Csr;
use dsgseg_kernels::{Activation, LstmInput, group_max};

use crate::{
    Error, Lexicon, Pass, Source, encoder::Encoder, layers::Linear, layout::Layout, lexicon::Text,
};

const DROPOUT: f64 = 0.3;

pub(crate) struct PooledWords(Linear);

impl PooledWords {
    pub(crate) fn new(shape: [usize; 2], layout: &mut Layout) -> Self {
        Self(Linear::new(layout, "pooled_words", shape))
    }
}

impl Encoder for PooledWords {
    type Input = ();

    fn width(&self) -> usize {
        self.0.outputs
    }

    fn prepare(&self, documents: &[Source<'_>], _: &Lexicon) -> Result<Vec<()>, Error> {
        Ok(vec![(); documents.len()])
    }

    /// The layer runs once for each distinct word of a document, which halves its work.
    fn forward(&self, batch: &[(&Text, &())], pass: &mut Pass<'_>) -> LstmInput {
        let vectors = pass.vectors(batch.iter().flat_map(|(text, ())| &text.entries).copied());
        let (mut sentences, mut first) = (Csr::new(vectors.dims()[0]), 0);
        for (text, ()) in batch {
            for words in text.words.sentences() {
                sentences.push_row(words.iter().map(|word| (first + word, 1.0)));
            }
            first += text.entries.len() as u32;
        }
        let vectors = pass.dropout(vectors, DROPOUT);
        LstmInput::Dense(group_max(sentences, self.0.forward(vectors, Activation::Relu, pass)))
    }
}
