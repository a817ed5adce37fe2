//! Sliding-window attention, whose time and memory grow in proportion to a sequence's length.

use std::ops::Range;

use burn::tensor::Tensor;

use super::blocks::{Blocks, MASKED};
use crate::cpu::{Matrix, View, add_scaled, dot, exp, vectorised};
use crate::op::{Backward, Op};
use crate::sequences::Sequences;

/// `softmax(query × keyᵀ / √head width) × value` for each head, where a row attends only to the rows
/// of its own sequence that are at most `reach` away.
///
/// It computes in its inputs' number format.
pub fn local_attention(
    [query, key, value]: [Tensor<2>; 3],
    sequences: &Sequences,
    heads: usize,
    reach: usize,
) -> Tensor<2> {
    LocalAttention::new(sequences, heads, reach).apply([query, key, value])
}

/// Attention weights are stored as `[rows, heads × band]`. A row's weights for one head start with
/// that of its first neighbour.
struct LocalAttention {
    #[cfg(feature = "tch")]
    sequences: Sequences,
    /// The rows that each row attends to. These are also the rows that attend to it.
    neighbours: Vec<Range<usize>>,
    heads: usize,
    /// The most neighbours that any row has.
    band: usize,
}

impl LocalAttention {
    fn new(sequences: &Sequences, heads: usize, reach: usize) -> Self {
        let mut neighbours = Vec::new();
        for Range { start, end } in sequences.rows() {
            for row in start..end {
                neighbours.push(row.saturating_sub(reach).max(start)..end.min(row + reach + 1));
            }
        }
        let band = neighbours.iter().map(Range::len).max().unwrap_or(1);
        Self {
            #[cfg(feature = "tch")]
            sequences: sequences.clone(),
            neighbours,
            heads,
            band,
        }
    }

    /// For each row and head, the products of its `own` vector with its neighbours' vectors in
    /// `others`. `finish` is then given the row, where the products lie in it, and the products.
    fn products(
        &self,
        [own, others]: [View<'_>; 2],
        finish: impl Fn(usize, Range<usize>, &mut [f32]) + Sync,
    ) -> Matrix {
        let width = own.width() / self.heads;
        Matrix::from_rows(own.height(), self.heads * self.band, |row, line| {
            line.fill(0.0);
            let neighbours = &self.neighbours[row];
            for head in 0..self.heads {
                let places = head * self.band..head * self.band + neighbours.len();
                let products = &mut line[places.clone()];
                let vector = &own.row(row)[head * width..][..width];
                vectorised(
                    #[inline(always)]
                    || {
                        for (product, other) in products.iter_mut().zip(neighbours.clone()) {
                            *product = dot(vector, &others.row(other)[head * width..][..width]);
                        }
                    },
                );
                finish(row, places, products);
            }
        })
    }

    /// For each row and head, the sum of its neighbours' `values`, each times the weight that the row
    /// gives that neighbour. If `transposed`, it is the weight that the neighbour gives the row.
    fn mix(&self, weights: &Matrix, values: View<'_>, transposed: bool) -> Matrix {
        let width = values.width() / self.heads;
        Matrix::from_rows(values.height(), values.width(), |row, sums| {
            sums.fill(0.0);
            vectorised(
                #[inline(always)]
                || {
                    for other in self.neighbours[row].clone() {
                        let (from, to) = if transposed { (other, row) } else { (row, other) };
                        let weights = &weights.row(from)[to - self.neighbours[from].start..];
                        let heads = sums.chunks_mut(width).zip(values.row(other).chunks(width));
                        for (head, (sum, value)) in heads.enumerate() {
                            add_scaled(sum, weights[head * self.band], value);
                        }
                    }
                },
            );
        })
    }

    /// The furthest that any row attends.
    fn reach(&self) -> usize {
        let reaches = self.neighbours.iter().enumerate().map(|(row, others)| row - others.start);
        reaches.max().unwrap_or(0)
    }

    /// The queries are cut into blocks. Each block attends to the keys of three blocks, its own and the
    /// two beside it, with a mask on those that are no neighbours.
    fn blocks(&self) -> Blocks {
        let (last, size) = (self.neighbours.len() - 1, self.reach().max(1));
        let count = last / size + 1;
        let mut keys = Vec::new();
        for block in 0..count {
            let rows = (0..3 * size).map(|slot| (block * size + slot).saturating_sub(size));
            keys.extend(rows.map(|row| row.min(last) as i64));
        }
        let mask = Matrix::from_rows(count * size, 3 * size, |slot, line| {
            line.fill(MASKED);
            for other in self.neighbours[slot.min(last)].clone() {
                line[other + size - slot / size * size] = 0.0;
            }
        });
        let queries = (0..count * size).map(|slot| slot.min(last) as i64).collect();
        Blocks { count, queries, keys, results: (0..=last as i64).collect(), mask }
    }

    fn scale(&self, width: usize) -> f32 {
        ((width / self.heads) as f32).sqrt().recip()
    }
}

impl Op<3> for LocalAttention {
    /// The attention weights.
    type Saved = Matrix;

    fn forward(&self, [query, key, value]: [View<'_>; 3], _: bool) -> (Matrix, Matrix) {
        let scale = self.scale(query.width());
        let weights = self.products([query, key], |_, _, scores| {
            let most = scores.iter().copied().fold(f32::NEG_INFINITY, f32::max);
            for score in scores.iter_mut() {
                *score = exp((*score - most) * scale);
            }
            let sum: f32 = scores.iter().sum();
            for score in scores {
                *score /= sum;
            }
        });
        (self.mix(&weights, value, false), weights)
    }

    fn backward(&self, pass: Backward<'_, 3>, weights: Matrix) -> [Option<Matrix>; 3] {
        let [query, key, value] = pass.inputs;
        let scale = self.scale(query.width());
        let d_scores = self.products([pass.gradient, value], |row, places, d_weights| {
            // Back through the softmax.
            let weights = &weights.row(row)[places];
            let mean = dot(d_weights, weights);
            for (gradient, weight) in d_weights.iter_mut().zip(weights) {
                *gradient = (*gradient - mean) * weight * scale;
            }
        });
        let d_query = self.mix(&d_scores, key, false);
        let d_key = self.mix(&d_scores, query, true);
        [d_query, d_key, self.mix(&weights, pass.gradient, true)].map(Some)
    }

    fn plain(&self, inputs: [Tensor<2>; 3]) -> Tensor<2> {
        self.blocks().attend(inputs, self.heads, None)
    }

    #[cfg(feature = "tch")]
    fn on_torch(&self, inputs: [Tensor<2>; 3]) -> Tensor<2> {
        let name = format!("attention within {} rows", self.reach());
        let padding = self.sequences.derive(name, || self.blocks().upload(&inputs[0].device()));
        padding.attend(inputs, self.heads, 0.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_the_plain_version_for_a_short_and_a_long_reach() {
        for reach in [3, 99] {
            let op = || LocalAttention::new(&Sequences::new(&[7, 1, 35, 2, 16]), 3, reach);
            crate::oracle::check(op, [[61, 21]; 3]);
        }
    }
}
