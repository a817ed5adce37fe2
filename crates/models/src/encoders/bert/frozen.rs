//! BERT with weights that never change, so that a sentence's states need computing only once.

use burn::tensor::Tensor;
use dsgseg_kernels::{Matrix, download};

use super::{BertShape, Pooling, transformer::Transformer};
use crate::{Lexicon, Parameter, Pass, layout::Layout};

/// Pieces in a batch: enough to pay for reading the weights, in about 150 MB for BERT-base.
const BATCH_PIECES: usize = 4096;

/// BERT with its pretrained weights.
pub struct FrozenBert {
    transformer: Transformer,
    weights: Vec<Tensor<2>>,
    width: usize,
}

impl FrozenBert {
    /// Asks `load` for each weight.
    pub fn new<E>(
        shape: &BertShape,
        pooling: Pooling,
        load: impl FnMut(&Parameter) -> Result<Tensor<2>, E>,
    ) -> Result<Self, E> {
        let mut layout = Layout::default();
        let transformer = Transformer::new(shape, pooling, &mut layout);
        let weights = layout.0.iter().map(load).collect::<Result<_, _>>()?;
        Ok(Self { transformer, weights, width: shape.state_width() })
    }

    /// A row for each sentence: its pooled embedding, then its pooled state after each layer.
    pub fn states(&self, sentences: &[&[u32]]) -> Matrix {
        // libtorch pads for attention, so a batch should hold sentences of like length.
        let mut order: Vec<usize> = (0..sentences.len()).collect();
        order.sort_by_key(|&sentence| sentences[sentence].len());

        let no_words = Lexicon::new(0);
        let mut pass = Pass::new(&self.weights, &no_words, None);
        let mut states = vec![0.0; sentences.len() * self.width];
        let mut rest = order.as_slice();
        while !rest.is_empty() {
            let mut pieces = 0;
            let fitting = rest.iter().take_while(|&&sentence| {
                pieces += sentences[sentence].len();
                pieces <= BATCH_PIECES
            });
            let batch;
            (batch, rest) = rest.split_at(fitting.count().max(1));
            let inputs: Vec<&[u32]> = batch.iter().map(|&sentence| sentences[sentence]).collect();
            let rows = download(self.transformer.forward(&inputs, &mut pass));
            for (row, sentence) in batch.iter().enumerate() {
                states[sentence * self.width..][..self.width].copy_from_slice(rows.row(row));
            }
        }
        Matrix::new(sentences.len(), self.width, states)
    }
}
