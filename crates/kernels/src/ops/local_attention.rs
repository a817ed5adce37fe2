//! Sliding-window attention, whose time and memory grow in proportion to a sequence's length.

use std::ops::Range;

use burn::tensor::{Tensor, activation};
use dsgseg_graph::Csr;

use super::sparse::sparse_product;
use crate::backend::upload;
use crate::cpu::{Matrix, View, add_scaled, dot, exp, vectorised};
use crate::op::{Backward, Op};

/// `softmax(query × keyᵀ / √head width) × value` for each head, where a row attends only to the rows
/// of its own sequence that are at most `reach` away. The rows are sequences of these `lengths`.
///
/// It always computes in float32.
pub fn local_attention(
    [query, key, value]: [Tensor<2>; 3],
    lengths: &[usize],
    heads: usize,
    reach: usize,
) -> Tensor<2> {
    LocalAttention::new(lengths, heads, reach).apply([query, key, value])
}

/// Attention weights are stored as `[rows, heads × band]`. A row's weights for one head start with
/// that of its first neighbour.
struct LocalAttention {
    /// The rows that each row attends to. These are also the rows that attend to it.
    neighbours: Vec<Range<usize>>,
    heads: usize,
    /// The most neighbours that any row has.
    band: usize,
}

impl LocalAttention {
    fn new(lengths: &[usize], heads: usize, reach: usize) -> Self {
        let mut neighbours = Vec::new();
        for length in lengths {
            let (start, end) = (neighbours.len(), neighbours.len() + length);
            for row in start..end {
                neighbours.push(row.saturating_sub(reach).max(start)..end.min(row + reach + 1));
            }
        }
        let band = neighbours.iter().map(Range::len).max().unwrap_or(1);
        Self { neighbours, heads, band }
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

    /// The queries are cut into blocks. Each block attends to the keys of three blocks, its own and the
    /// two beside it, with a mask on those that are no neighbours.
    fn plain(&self, [query, key, value]: [Tensor<2>; 3]) -> Tensor<2> {
        let ([rows, width], device) = (query.dims(), query.device());
        let reaches = self.neighbours.iter().enumerate().map(|(row, others)| row - others.start);
        let size = reaches.max().unwrap_or(0).max(1);
        let blocks = rows.div_ceil(size);
        // `[blocks, heads, slots, head width]`. A block's slots start `before` rows ahead of the block,
        // and are zero where there is no such row.
        let gather = |all: Tensor<2>, before: usize| {
            let slots = size + 2 * before;
            let chosen = (0..blocks * slots).map(|slot| {
                (slot / slots * size + slot % slots).checked_sub(before).filter(|&row| row < rows)
            });
            let gathered = sparse_product(Csr::groups(rows, chosen), all);
            gathered.reshape([blocks, slots, self.heads, width / self.heads]).swap_dims(1, 2)
        };
        let mask = Matrix::from_rows(blocks * size, 3 * size, |row, line| {
            line.fill(-1e9);
            for other in self.neighbours.get(row).cloned().unwrap_or_default() {
                line[other + size - row / size * size] = 0.0;
            }
        });
        let mask = upload(mask, &device).reshape([blocks, 1, size, 3 * size]);
        let scores = gather(query * self.scale(width), 0).matmul(gather(key, size).swap_dims(2, 3));
        let padded = activation::softmax(scores + mask, 3).matmul(gather(value, size));
        let padded = padded.swap_dims(1, 2).reshape([blocks * size, width]);
        sparse_product(Csr::selection(blocks * size, 0..rows), padded)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_the_plain_version_for_a_short_and_a_long_reach() {
        for reach in [3, 99] {
            let op = || LocalAttention::new(&[7, 1, 35, 2, 16], 3, reach);
            crate::oracle::check(op, [[61, 21]; 3]);
        }
    }
}
