//! A second sentence vector: the maximum over the words of a ReLU layer.

use burn::module::Module;
use dsgseg_graph::Csr;
use dsgseg_kernels::{Activation, EncoderOutput, group_max};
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
    fn forward(&self, batch: &Batch<'_>, _: &[&()], dropout: &mut SeededDropout) -> EncoderOutput {
        // The lexicon entry of each row of the layer's input, and the row of each document's words.
        let (mut entries, mut rows) = (Vec::new(), Vec::new());
        let mut row_of_entry = FxHashMap::default();
        for text in &batch.documents {
            // Each document gets its own dropout mask for a word. With no mask, as in scoring, all
            // documents can share the word's row.
            if dropout.drops(self.dropout) {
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
        let vectors = batch.vectors_of(entries.into_iter());
        let vectors = dropout.apply(vectors, self.dropout);
        EncoderOutput::Dense(group_max(sentences, self.layer.forward(vectors, Activation::Relu)))
    }
}
