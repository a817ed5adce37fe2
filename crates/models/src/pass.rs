//! What one forward pass works with.

use burn::tensor::{Device, Tensor};
use dsgseg_graph::Csr;
use dsgseg_kernels::{Matrix, dropout, upload};
use rand::RngExt;

use crate::{Generator, Lexicon, layout::Slot};

/// The weights, the word vectors and, in training, the source of dropout.
pub struct Pass<'a> {
    weights: &'a [Tensor<2>],
    pub(crate) lexicon: &'a Lexicon,
    device: Device,
    dropout: Option<&'a mut Generator>,
}

impl<'a> Pass<'a> {
    /// `weights` are in the order of [`crate::Network::parameters`]. Without a generator nothing is
    /// dropped, and a gradient graph is built only for weights that require a gradient.
    pub fn new(
        weights: &'a [Tensor<2>],
        lexicon: &'a Lexicon,
        dropout: Option<&'a mut Generator>,
    ) -> Self {
        Self { weights, lexicon, device: weights[0].device(), dropout }
    }

    pub(crate) fn weight(&self, slot: Slot) -> Tensor<2> {
        self.weights[slot.0].clone()
    }

    pub(crate) fn constant(&self, matrix: Matrix) -> Tensor<2> {
        upload(matrix, &self.device)
    }

    /// The parts one below another.
    pub(crate) fn stacked<'m>(&self, parts: impl Iterator<Item = &'m Matrix>) -> Tensor<2> {
        let rows: Vec<&[f32]> =
            parts.flat_map(|part| (0..part.shape()[0]).map(|row| part.row(row))).collect();
        self.constant(Matrix::from_rows(rows.len(), rows[0].len(), |row, line| {
            line.copy_from_slice(rows[row])
        }))
    }

    /// One row for each of the lexicon's `words`.
    pub(crate) fn vectors(&self, words: impl Iterator<Item = u32>) -> Tensor<2> {
        let (words, lexicon): (Vec<u32>, _) = (words.collect(), self.lexicon);
        self.constant(Matrix::from_rows(words.len(), lexicon.width(), |row, line| {
            line.copy_from_slice(lexicon.vector(words[row]));
        }))
    }

    pub(crate) fn dropout(&mut self, values: Tensor<2>, rate: f64) -> Tensor<2> {
        match self.draw_dropout(rate) {
            Some((rate, seed)) => dropout(values, rate, seed),
            None => values,
        }
    }

    /// The rate and a fresh seed, unless nothing is to be dropped.
    pub(crate) fn draw_dropout(&mut self, rate: f64) -> Option<(f32, u64)> {
        let generator = self.dropout.as_mut().filter(|_| rate > 0.0)?;
        Some((rate as f32, generator.random()))
    }

    /// The first `rows` rows of `matrix`, with dropout on their entries.
    pub(crate) fn sparse_dropout(&mut self, matrix: &Csr, rows: usize, rate: f64) -> Csr {
        let (rate, scale) = (rate as f32, (1.0 / (1.0 - rate)) as f32);
        match &mut self.dropout {
            Some(generator) => {
                matrix.thinned(rows, || f32::from(generator.random::<f32>() >= rate) * scale)
            }
            None => matrix.thinned(rows, || 1.0),
        }
    }
}
