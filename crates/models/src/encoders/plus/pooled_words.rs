//! A second sentence vector: the maximum over the words of a ReLU layer.

use burn::module::Module;
use dsgseg_graph::Csr;
use dsgseg_kernels::{Activation, LstmInput, group_max};
use rustc_hash::FxHashMap;

use crate::batch::Batch;
use crate::encoder::Encoder;
use crate::layers::{Init, Linear, LinearConfig, SeededDropout};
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

    /// The layer runs once for each distinct word of a document, which halves its work. With no dropout
    /// to tell them apart, the documents share those rows too.
    fn forward(&self, batch: &Batch<'_>, _: &[&()], dropout: &mut SeededDropout) -> LstmInput {
        let (mut entries, mut shared) = (Vec::new(), FxHashMap::default());
        let mut row_of = |&entry: &u32| {
            let next = entries.len() as u32;
            let row = if dropout.is_off() { *shared.entry(entry).or_insert(next) } else { next };
            entries.extend((row == next).then_some(entry));
            row
        };
        let rows: Vec<Vec<u32>> = batch
            .documents
            .iter()
            .map(|text| text.entries.iter().map(&mut row_of).collect())
            .collect();
        let mut sentences = Csr::new(entries.len());
        for (text, rows) in batch.documents.iter().zip(rows) {
            for words in text.words.sentences() {
                sentences.push_row(words.iter().map(|&word| (rows[word as usize], 1.0)));
            }
        }
        let vectors = batch.vectors_of(entries.into_iter());
        let vectors = dropout.apply(vectors, DROPOUT);
        LstmInput::Dense(group_max(sentences, self.layer.forward(vectors, Activation::Relu)))
    }
}
