//! Multi-head attention within each of many sentences.

mod head;

use std::ops::Range;

use burn::tensor::{Device, Tensor, activation};
use dsgseg_graph::Csr;
use rayon::prelude::*;

use self::head::AttentionHead;
use super::dropout::{Dropout, dropout};
use super::sparse::sparse_product;
use crate::backend::upload;
use crate::cpu::{Matrix, View, ViewMut};
use crate::op::{Backward, Op};
use crate::precision::Precision;

/// `softmax(query × keyᵀ / √head width) × value` for each head and sentence, with the weights
/// dropped out at `dropout`'s rate and seed.
///
/// `key` and `value` have a row for each token of the sentences, whose `lengths` are all positive.
/// `query` has the same rows, or just one for each sentence; the result has `query`'s shape.
pub fn attention(
    [query, key, value]: [Tensor<2>; 3],
    lengths: &[usize],
    heads: usize,
    dropout: Option<(f32, u64)>,
    precision: Precision,
) -> Tensor<2> {
    Attention::new(query.dims()[0], lengths, heads, dropout, precision).apply([query, key, value])
}

struct Attention {
    /// Each sentence's rows of the queries.
    queries: Vec<Range<usize>>,
    /// Each sentence's rows of the keys and values.
    keys: Vec<Range<usize>>,
    heads: usize,
    /// The tokens in the longest sentence.
    longest: usize,
    dropout: Option<(f32, u64)>,
    precision: Precision,
}

impl Attention {
    fn new(
        query_rows: usize,
        lengths: &[usize],
        heads: usize,
        dropout: Option<(f32, u64)>,
        precision: Precision,
    ) -> Self {
        let mut end = 0;
        let next = |length| {
            end += length;
            end - length..end
        };
        let keys: Vec<_> = lengths.iter().map(next).collect();
        let queries = match query_rows == lengths.len() {
            true => (0..query_rows).map(|row| row..row + 1).collect(),
            false => keys.clone(),
        };
        Self { longest: longest(&keys), queries, keys, heads, dropout, precision }
    }

    /// What dropout multiplies each attention weight by, `[queries, heads × longest]`.
    fn keep(&self, device: &Device) -> Option<Tensor<2>> {
        let (rate, seed) = self.dropout?;
        let shape = [self.queries.last()?.end, self.heads * self.longest];
        Some(dropout(Tensor::ones(shape, device), rate, seed))
    }

    /// A sentence's heads, each with its columns.
    fn heads_of<'a>(
        &'a self,
        sentence: usize,
        [query, key, value]: [View<'a>; 3],
    ) -> impl Iterator<Item = (Range<usize>, AttentionHead<'a>)> {
        let (queries, keys) = (&self.queries[sentence], &self.keys[sentence]);
        let width = key.width() / self.heads;
        (0..self.heads).map(move |head| {
            let columns = head * width..(head + 1) * width;
            let part =
                |all: View<'a>, rows: &Range<_>| all.rows(rows.clone()).columns(columns.clone());
            let head = AttentionHead {
                query: part(query, queries),
                key: part(key, keys),
                value: part(value, keys),
                dropout: self.dropout.map(|(rate, seed)| Dropout { rate, seed }),
                mask_corner: [queries.start, head * self.longest],
                precision: self.precision,
            };
            (columns, head)
        })
    }

    /// Pads packed rows with zeros, to `[sentences, heads, longest, width / heads]`.
    fn pad(&self, rows: Tensor<2>, sentences: &[Range<usize>]) -> Tensor<4> {
        let ([height, width], longest) = (rows.dims(), longest(sentences));
        let slots =
            sentences.iter().flat_map(|rows| (0..longest).map(|place| rows.clone().nth(place)));
        let padded = sparse_product(Csr::groups(height, slots), rows);
        padded.reshape([sentences.len(), longest, self.heads, width / self.heads]).swap_dims(1, 2)
    }
}

impl Op<3> for Attention {
    type Saved = ();

    fn forward(&self, inputs: [View<'_>; 3], _: bool) -> (Matrix, ()) {
        let mut output = Matrix::scratch(inputs[0].height(), inputs[0].width());
        split(&mut output, &self.queries).enumerate().for_each(|(sentence, mut output)| {
            for (columns, head) in self.heads_of(sentence, inputs) {
                head.forward(output.reborrow().columns(columns));
            }
        });
        (output, ())
    }

    fn backward(&self, pass: Backward<'_, 3>, (): ()) -> [Option<Matrix>; 3] {
        let mut pulled = pass.inputs.map(|input| Matrix::scratch(input.height(), input.width()));
        let [query, key, value] = &mut pulled;
        let parts = (split(query, &self.queries), split(key, &self.keys), split(value, &self.keys));
        parts.into_par_iter().enumerate().for_each(|(sentence, parts)| {
            let mut parts = <[_; 3]>::from(parts);
            let gradient = pass.gradient.rows(self.queries[sentence].clone());
            for (columns, head) in self.heads_of(sentence, pass.inputs) {
                let parts = parts.each_mut().map(|part| part.reborrow().columns(columns.clone()));
                head.backward(gradient.columns(columns), parts);
            }
        });
        pulled.map(Some)
    }

    fn plain(&self, [query, key, value]: [Tensor<2>; 3]) -> Tensor<2> {
        let (sentences, width, device) = (self.keys.len(), query.dims()[1], query.device());
        let mask = Matrix::from_rows(sentences, self.longest, |sentence, line| {
            line.fill(-1e9);
            line[..self.keys[sentence].len()].fill(0.0);
        });
        let mask = upload(mask, &device).reshape([sentences, 1, 1, self.longest]);
        let query = self.pad(query / ((width / self.heads) as f32).sqrt(), &self.queries);
        let scores = self.precision.matmul(query, self.pad(key, &self.keys).swap_dims(2, 3));
        let mut weights = activation::softmax(scores + mask, 3);
        if let Some(keep) = self.keep(&device) {
            weights = weights * self.pad(keep, &self.queries);
        }

        let (padded, longest) =
            (self.precision.matmul(weights, self.pad(value, &self.keys)), longest(&self.queries));
        let starts = (0..).step_by(longest);
        let real = starts.zip(&self.queries).flat_map(|(start, rows)| start..start + rows.len());
        let padded = padded.swap_dims(1, 2).reshape([sentences * longest, width]);
        sparse_product(Csr::selection(sentences * longest, real), padded)
    }
}

fn longest(sentences: &[Range<usize>]) -> usize {
    sentences.iter().map(Range::len).max().unwrap_or(0)
}

/// Splits a matrix into each sentence's rows, so that the sentences can be computed in parallel.
fn split<'a>(
    matrix: &'a mut Matrix,
    sentences: &[Range<usize>],
) -> rayon::vec::IntoIter<ViewMut<'a>> {
    let [_, width] = matrix.shape();
    let mut rest = matrix.values_mut();
    let parts = sentences.iter().map(|rows| {
        let values = rest.split_off_mut(..rows.len() * width).expect("a row for each token");
        ViewMut::new(values, rows.len(), width)
    });
    parts.collect::<Vec<_>>().into_par_iter()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::oracle::check_products;

    #[test]
    fn matches_the_plain_version_for_every_token_or_one_a_sentence() {
        let lengths = [7, 1, 35, 2, 15];
        for rows in [60, lengths.len()] {
            for dropout in [None, Some((0.3, 5))] {
                let shapes = [[rows, 21], [60, 21], [60, 21]];
                check_products(
                    |precision| Attention::new(rows, &lengths, 3, dropout, precision),
                    shapes,
                );
            }
        }
    }
}
