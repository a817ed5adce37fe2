//! One attention head over one sentence, on one thread.

use crate::cpu::{Matrix, Packed, View, ViewMut, dot, exp, maximum, vectorised};
use crate::ops::dropout::Dropout;
use crate::precision::Precision;

pub(super) struct AttentionHead<'a> {
    pub(super) query: View<'a>,
    pub(super) key: View<'a>,
    pub(super) value: View<'a>,
    pub(super) dropout: Option<Dropout>,
    /// All heads and sentences share one mask. This head's part starts at this row and column.
    pub(super) mask_corner: [usize; 2],
    pub(super) precision: Precision,
}

impl AttentionHead<'_> {
    pub(super) fn forward(&self, output: ViewMut<'_>) {
        let mut weights = self.weights();
        self.drop_out(&mut weights);
        Packed::new(self.value, self.precision).multiply(weights.view(), output);
    }

    /// The attention weights are computed again, which costs less than keeping them for every head.
    pub(super) fn backward(&self, gradient: View<'_>, [d_query, d_key, d_value]: [ViewMut<'_>; 3]) {
        let mut weights = self.weights();
        let mut d_scores = Matrix::scratch(self.query.height(), self.key.height());
        Packed::transposed(self.value, self.precision).multiply(gradient, d_scores.view_mut());
        self.drop_out(&mut d_scores);
        let scale = self.scale();
        for row in 0..self.query.height() {
            let (line, weights) = (d_scores.row_mut(row), weights.row(row));
            let mean = dot(line, weights);
            for (value, weight) in line.iter_mut().zip(weights) {
                *value = (*value - mean) * weight * scale;
            }
        }
        self.drop_out(&mut weights);
        Packed::new(self.key, self.precision).multiply(d_scores.view(), d_query);
        Packed::new(self.query, self.precision).multiply(transpose(&d_scores).view(), d_key);
        Packed::new(gradient, self.precision).multiply(transpose(&weights).view(), d_value);
    }

    fn scale(&self) -> f32 {
        (self.key.width() as f32).sqrt().recip()
    }

    /// `softmax(query × keyᵀ / √width)`, `[queries, keys]`.
    fn weights(&self) -> Matrix {
        let mut weights = Matrix::scratch(self.query.height(), self.key.height());
        Packed::transposed(self.key, self.precision).multiply(self.query, weights.view_mut());
        let (scale, keys) = (self.scale(), self.key.height());
        vectorised(
            #[inline(always)]
            || {
                for line in weights.values_mut().chunks_exact_mut(keys) {
                    let most = maximum(line);
                    for score in line {
                        *score = (*score - most) * scale;
                    }
                }
                // One loop covers all the rows, because a single row is too short to vectorise well.
                for score in weights.values_mut() {
                    *score = exp(*score);
                }
                for line in weights.values_mut().chunks_exact_mut(keys) {
                    let inverse = line.iter().sum::<f32>().recip();
                    for weight in line {
                        *weight *= inverse;
                    }
                }
            },
        );
        weights
    }

    fn drop_out(&self, weights: &mut Matrix) {
        let Some(dropout) = self.dropout else { return };
        let [first_row, column] = self.mask_corner;
        for row in 0..self.query.height() {
            dropout.mask_in_place([first_row + row, column], weights.row_mut(row));
        }
    }
}

fn transpose(matrix: &Matrix) -> Matrix {
    let [rows, columns] = matrix.shape();
    Matrix::from_rows(columns, rows, |column, line| {
        for (row, value) in line.iter_mut().enumerate() {
            *value = matrix.row(row)[column];
        }
    })
}
