//! Layer normalisation of a sum. In BERT, every layer norm follows an addition.

use burn::tensor::Tensor;
use rayon::prelude::*;

use crate::cpu::{Matrix, View, column_sums, dot, vectorised};
use crate::op::{Backward, Op};

/// Gives each row of `left + right` mean 0 and variance 1, then applies the `[1, width]` scale and
/// shift. `epsilon` is added to the variance.
pub fn add_layer_norm(
    [left, right]: [Tensor<2>; 2],
    [scale, shift]: [Tensor<2>; 2],
    epsilon: f32,
) -> Tensor<2> {
    AddLayerNorm { epsilon }.apply([left, right, scale, shift])
}

struct AddLayerNorm {
    epsilon: f32,
}

impl AddLayerNorm {
    /// Writes the normalised sum, and returns 1 / its standard deviation. Every value of `average` is
    /// 1 / width: the mean is taken as a dot product, because `dot` vectorises and a plain sum does not.
    #[inline(always)]
    fn normalise(&self, [left, right]: [&[f32]; 2], average: &[f32], line: &mut [f32]) -> f32 {
        for (out, (left, right)) in line.iter_mut().zip(left.iter().zip(right)) {
            *out = left + right;
        }
        let mean = dot(line, average);
        for value in line.iter_mut() {
            *value -= mean;
        }
        let inverse = 1.0 / (dot(line, line) / line.len() as f32 + self.epsilon).sqrt();
        for value in line {
            *value *= inverse;
        }
        inverse
    }
}

impl Op<4> for AddLayerNorm {
    type Saved = ();

    fn forward(&self, [left, right, scale, shift]: [View<'_>; 4], _: bool) -> (Matrix, ()) {
        let average = vec![1.0 / left.width() as f32; left.width()];
        let output = Matrix::from_rows(left.height(), left.width(), |row, line| {
            vectorised(
                #[inline(always)]
                || {
                    self.normalise([left.row(row), right.row(row)], &average, line);
                    let weights = scale.row(0).iter().zip(shift.row(0));
                    for (value, (scale, shift)) in line.iter_mut().zip(weights) {
                        *value = *value * scale + shift;
                    }
                },
            );
        });
        (output, ())
    }

    /// With n the normalised row and g the gradient times the scale, the sum's gradient is
    /// (g − mean(g) − n·mean(g ⊙ n)) / deviation.
    fn backward(&self, pass: Backward<'_, 4>, (): ()) -> [Option<Matrix>; 4] {
        let [left, right, scale, _] = pass.inputs;
        let (scale, width) = (scale.row(0), left.width());
        let average = vec![1.0 / width as f32; width];
        let mut results = [(); 2].map(|()| Matrix::scratch(left.height(), width));
        let [sums, scales] = results.each_mut().map(|m| m.values_mut().par_chunks_mut(width));
        sums.zip(scales).enumerate().with_min_len(16).for_each(|(row, (d_sum, d_scale))| {
            let gradient = pass.gradient.row(row);
            vectorised(
                #[inline(always)]
                || {
                    let inverse = self.normalise([left.row(row), right.row(row)], &average, d_sum);
                    for (out, (n, g)) in d_scale.iter_mut().zip(d_sum.iter().zip(gradient)) {
                        *out = n * g;
                    }
                    let mean = dot(gradient, scale) / width as f32;
                    let along = dot(d_scale, scale) / width as f32;
                    for (n, (g, scale)) in d_sum.iter_mut().zip(gradient.iter().zip(scale)) {
                        *n = (g * scale - mean - *n * along) * inverse;
                    }
                },
            );
        });
        let [d_sum, d_scale] = results;
        let copy = |row, line: &mut [f32]| line.copy_from_slice(d_sum.row(row));
        let d_left = Matrix::from_rows(left.height(), width, copy);
        [d_left, d_sum, column_sums(d_scale.view()), column_sums(pass.gradient)].map(Some)
    }

    fn plain(&self, [left, right, scale, shift]: [Tensor<2>; 4]) -> Tensor<2> {
        let sum = left + right;
        let centred = sum.clone() - sum.mean_dim(1);
        let variance = (centred.clone() * centred.clone()).mean_dim(1);
        centred / (variance + self.epsilon).sqrt() * scale + shift
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_the_plain_version() {
        let shapes = [[301, 37], [301, 37], [1, 37], [1, 37]];
        crate::oracle::check(|| AddLayerNorm { epsilon: 1e-2 }, shapes);
    }
}
