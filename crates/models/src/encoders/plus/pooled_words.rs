//! A second sentence vector: the maximum over the words of a ReLU layer.

use burn::module::Module;
use burn::tensor::Tensor;
use dsgseg_graph::Csr;
use dsgseg_kernels::{Activation, EncoderOutput, Sparse, group_max};
use rustc_hash::FxHashMap;

use super::config::PlusConfig;
use crate::encoders::sentence_encoder::SentenceEncoder;
use crate::error::Result;
use crate::inputs::{Batch, Resources};
use crate::layers::{Init, Linear, LinearConfig, SeededDropout};

#[derive(Module, Debug)]
pub(crate) struct PooledWords {
    layer: Linear,
    dropout: f64,
}

impl SentenceEncoder for PooledWords {
    type Config = PlusConfig;
    type Input = ();
    /// Word vectors, and the rows of them that each sentence has.
    type Collated = (Tensor<2>, Sparse);

    fn new(config: &PlusConfig, resources: &Resources, init: &Init) -> Result<Self> {
        Ok(Self {
            layer: LinearConfig::new(resources.vector_width, config.pooled_words).init(init),
            dropout: config.dropout,
        })
    }

    fn width(&self) -> usize {
        self.layer.outputs()
    }

    /// The layer runs once for each distinct word of a document, which halves its work.
    fn collate(&self, batch: &Batch<'_>, _: &[&()]) -> Self::Collated {
        // The lexicon entry of each row of the layer's input, and the row of each document's words.
        let (mut entries, mut rows) = (Vec::new(), Vec::new());
        let mut row_of_entry = FxHashMap::default();
        for text in &batch.documents {
            // Each document gets its own dropout mask for a word. With no mask, as in scoring, all
            // documents can share the word's row.
            if batch.is_training() && self.dropout > 0.0 {
                row_of_entry.clear();
            }
            let mut own_rows = Vec::with_capacity(text.entries.len());
            for &entry in &text.entries {
                own_rows.push(*row_of_entry.entry(entry).or_insert_with(|| {
                    entries.push(entry);
                    entries.len() as u32 - 1
                }));
            }
            rows.push(own_rows);
        }
        let mut sentences = Csr::new(entries.len());
        for (text, rows) in batch.documents.iter().zip(rows) {
            for words in text.words.sentences() {
                sentences.push_row(words.iter().map(|&word| (rows[word as usize], 1.0)));
            }
        }
        (batch.vectors_of(entries.into_iter()), batch.sparse(sentences))
    }

    fn forward(&self, batch: Self::Collated, dropout: &mut SeededDropout) -> EncoderOutput {
        let (vectors, sentences) = batch;
        let vectors = dropout.apply(vectors, self.dropout);
        EncoderOutput::Dense(group_max(sentences, self.layer.forward(vectors, Activation::Relu)))
    }
}
