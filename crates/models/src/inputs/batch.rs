//! The documents of one forward pass, and their words as tensors.

use burn::tensor::{Device, Tensor};
use dsgseg_kernels::{Matrix, upload};

use super::lexicon::{DocumentWords, Lexicon};

/// Nothing in a batch is padded: sentences lie end to end, one document after another.
pub(crate) struct Batch<'a> {
    pub(crate) documents: Vec<&'a DocumentWords>,
    pub(crate) lexicon: &'a Lexicon,
    /// Where tensors go. During training it has autodiff turned on.
    pub(crate) device: Device,
}

impl Batch<'_> {
    /// Each sentence's document and its words, which are numbered within that document.
    pub(crate) fn sentences(&self) -> impl Iterator<Item = (&DocumentWords, &[u32])> {
        (self.documents.iter())
            .flat_map(|&text| text.words.sentences().map(move |words| (text, words)))
    }

    /// The vectors of each sentence's first `limit` words, as `[words, width]`, and the number of rows
    /// that each sentence has there.
    pub(crate) fn word_vectors(&self, limit: usize) -> (Tensor<2>, Vec<usize>) {
        let lengths = self.sentences().map(|(_, words)| words.len().min(limit)).collect();
        let entries = self.sentences().flat_map(|(text, words)| text.entries_of(words).take(limit));
        (self.vectors_of(entries), lengths)
    }

    /// The vectors of these entries of the lexicon, as `[entries, width]`.
    pub(crate) fn vectors_of(&self, entries: impl Iterator<Item = u32>) -> Tensor<2> {
        let (entries, lexicon): (Vec<u32>, _) = (entries.collect(), self.lexicon);
        self.constant(Matrix::from_rows(entries.len(), lexicon.width(), |row, line| {
            line.copy_from_slice(lexicon.vector(entries[row]));
        }))
    }

    /// The matrices one below another.
    pub(crate) fn stacked<'m>(&self, parts: impl IntoIterator<Item = &'m Matrix>) -> Tensor<2> {
        let rows_of = |part: &'m Matrix| (0..part.shape()[0]).map(move |row| part.row(row));
        let rows: Vec<&[f32]> = parts.into_iter().flat_map(rows_of).collect();
        self.constant(Matrix::from_rows(rows.len(), rows[0].len(), |row, line| {
            line.copy_from_slice(rows[row]);
        }))
    }

    /// A tensor that gets no gradient.
    pub(crate) fn constant(&self, matrix: Matrix) -> Tensor<2> {
        let tensor = upload(matrix, &self.device);
        // Stock layers such as `nn::Dropout` tell training from scoring by their input's device.
        if self.device.is_autodiff() { tensor.autodiff() } else { tensor }
    }
}
