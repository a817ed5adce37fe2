//! The documents of one forward pass, and their words as tensors.

use burn::tensor::{Device, Tensor};
use dsgseg_graph::Csr;
use dsgseg_kernels::{Matrix, Sparse, group_max, sparse_product, upload};

use super::lexicon::{DocumentWords, Lexicon};

/// Nothing in a batch is padded: sentences lie end to end, one document after another.
pub(crate) struct Batch<'a> {
    pub(crate) documents: Vec<&'a DocumentWords>,
    pub(crate) lexicon: &'a Lexicon,
    /// Where tensors go. During training it has autodiff turned on.
    pub(crate) device: Device,
}

/// The words of a batch's sentences.
pub(crate) struct WordVectors {
    /// `[words, width]`
    pub(crate) vectors: Tensor<2>,
    /// Each sentence's number of rows there.
    pub(crate) lengths: Vec<usize>,
}

impl Batch<'_> {
    /// Each sentence's document and its words, which are numbered within that document.
    pub(crate) fn sentences(&self) -> impl Iterator<Item = (&DocumentWords, &[u32])> {
        (self.documents.iter())
            .flat_map(|&text| text.words.sentences().map(move |words| (text, words)))
    }

    /// The vectors of each sentence's first `limit` words.
    pub(crate) fn word_vectors(&self, limit: usize) -> WordVectors {
        let lengths = self.sentences().map(|(_, words)| words.len().min(limit)).collect();
        let entries = self.sentences().flat_map(|(text, words)| text.entries_of(words).take(limit));
        WordVectors { vectors: self.vectors_of(entries), lengths }
    }

    /// The vectors of these entries of the lexicon, as `[entries, width]`.
    pub(crate) fn vectors_of(&self, entries: impl Iterator<Item = u32>) -> Tensor<2> {
        let lexicon = self.lexicon;
        if let Some(table) = lexicon.table(&self.device) {
            let rows = Csr::selection(lexicon.entries(), entries.map(|entry| entry as usize));
            return self.adopt(sparse_product(rows, table));
        }
        let entries: Vec<u32> = entries.collect();
        self.constant(Matrix::from_rows(entries.len(), lexicon.width(), |row, line| {
            line.copy_from_slice(lexicon.vector(entries[row]));
        }))
    }

    /// A row for each sentence with the element-wise maximum of its words' vectors, and below those the
    /// vectors of these entries.
    pub(crate) fn maxima_and_vectors(&self, entries: &[u32]) -> Tensor<2> {
        let lexicon = self.lexicon;
        let mut sentences = Csr::new(lexicon.entries());
        for (text, words) in self.sentences() {
            sentences.push_row(text.entries_of(words).map(|entry| (entry, 1.0)));
        }
        if let Some(table) = lexicon.table(&self.device) {
            let mut parts = vec![self.adopt(group_max(sentences, table))];
            if !entries.is_empty() {
                parts.push(self.vectors_of(entries.iter().copied()));
            }
            return Tensor::cat(parts, 0);
        }
        let rows = sentences.rows() + entries.len();
        self.constant(Matrix::from_rows(rows, lexicon.width(), |row, line| {
            if row >= sentences.rows() {
                return line.copy_from_slice(lexicon.vector(entries[row - sentences.rows()]));
            }
            line.fill(f32::NEG_INFINITY);
            for (entry, _) in sentences.row(row) {
                for (most, &value) in line.iter_mut().zip(lexicon.vector(entry)) {
                    *most = if *most > value { *most } else { value };
                }
            }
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
        self.adopt(upload(matrix, &self.device))
    }

    /// The matrix, on the device.
    pub(crate) fn sparse(&self, matrix: Csr) -> Sparse {
        Sparse::upload(matrix, &self.device)
    }

    pub(crate) fn is_training(&self) -> bool {
        self.device.is_autodiff()
    }

    /// Stock layers such as `nn::Dropout` tell training from scoring by their input's device.
    pub(crate) fn adopt(&self, constant: Tensor<2>) -> Tensor<2> {
        if self.is_training() { constant.autodiff() } else { constant }
    }
}
