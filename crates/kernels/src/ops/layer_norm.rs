//! Layer normalisation, alone or of a sum. In BERT, every layer norm follows an addition.

use burn::tensor::Tensor;
use rayon::prelude::*;

use crate::cpu::{Matrix, View, column_sums, dot, vectorised};
use crate::op::{Backward, Op};

/// Gives each row mean 0 and variance 1, then applies the `[1, width]` scale and shift. `epsilon` is
/// added to the variance.
pub fn layer_norm(rows: Tensor<2>, [scale, shift]: [Tensor<2>; 2], epsilon: f32) -> Tensor<2> {
    LayerNorm { epsilon }.apply([rows, scale, shift])
}

/// [`layer_norm`] of `change + residual`, in one pass over memory. `change` may be in bfloat16.
pub fn add_layer_norm(
    [change, residual]: [Tensor<2>; 2],
    [scale, shift]: [Tensor<2>; 2],
    epsilon: f32,
) -> Tensor<2> {
    LayerNorm { epsilon }.apply([change, residual, scale, shift])
}

pub(crate) struct LayerNorm {
    pub(crate) epsilon: f32,
}

impl LayerNorm {
    /// Writes a row of the terms' normalised sum, and returns 1 / its standard deviation. Every value of `average` is
    /// 1 / width: the mean is taken as a dot product, because `dot` vectorises and a plain sum does not.
    #[inline(always)]
    fn normalise(&self, terms: &[View<'_>], row: usize, average: &[f32], line: &mut [f32]) -> f32 {
        if let [left, right] = terms {
            for (out, (left, right)) in
                line.iter_mut().zip(left.row(row).iter().zip(right.row(row)))
            {
                *out = left + right;
            }
        } else {
            line.copy_from_slice(terms[0].row(row));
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

    /// Writes a row of the result. `average` is as in [`Self::normalise`].
    pub(crate) fn write_row(
        &self,
        terms: &[View<'_>],
        row: usize,
        [average, scale, shift]: [&[f32]; 3],
        line: &mut [f32],
    ) {
        vectorised(
            #[inline(always)]
            || {
                self.normalise(terms, row, average, line);
                for (value, (scale, shift)) in line.iter_mut().zip(scale.iter().zip(shift)) {
                    *value = *value * scale + shift;
                }
            },
        );
    }

    fn run(&self, terms: &[View<'_>], scale: View<'_>, shift: View<'_>) -> Matrix {
        let width = scale.width();
        let average = vec![1.0 / width as f32; width];
        Matrix::from_rows(terms[0].height(), width, |row, line| {
            self.write_row(terms, row, [&average, scale.row(0), shift.row(0)], line);
        })
    }

    /// The gradients of the sum, the scale and the shift.
    ///
    /// With n the normalised row and g the gradient times the scale, the sum's gradient is
    /// (g − mean(g) − n·mean(g ⊙ n)) / deviation.
    fn pull_back(&self, terms: &[View<'_>], scale: View<'_>, gradients: View<'_>) -> [Matrix; 3] {
        let (scale, width) = (scale.row(0), scale.width());
        let average = vec![1.0 / width as f32; width];
        let mut results = [(); 2].map(|()| Matrix::scratch(gradients.height(), width));
        let [sums, scales] = results.each_mut().map(|m| m.values_mut().par_chunks_mut(width));
        sums.zip(scales).enumerate().with_min_len(16).for_each(|(row, (d_sum, d_scale))| {
            let gradient = gradients.row(row);
            vectorised(
                #[inline(always)]
                || {
                    let inverse = self.normalise(terms, row, &average, d_sum);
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
        [d_sum, column_sums(d_scale.view()), column_sums(gradients)]
    }
}

impl Op<3> for LayerNorm {
    type Saved = ();

    fn forward(&self, [rows, scale, shift]: [View<'_>; 3], _: bool) -> (Matrix, ()) {
        (self.run(&[rows], scale, shift), ())
    }

    fn backward(&self, pass: Backward<'_, 3>, (): ()) -> [Option<Matrix>; 3] {
        let [rows, scale, _] = pass.inputs;
        self.pull_back(&[rows], scale, pass.gradient).map(Some)
    }

    fn plain(&self, [rows, scale, shift]: [Tensor<2>; 3]) -> Tensor<2> {
        let centred = rows.clone() - rows.mean_dim(1);
        let variance = (centred.clone() * centred.clone()).mean_dim(1);
        centred / (variance + self.epsilon).sqrt() * scale + shift
    }

    #[cfg(feature = "tch")]
    fn on_torch(&self, inputs: [Tensor<2>; 3]) -> Tensor<2> {
        crate::torch::layer_norm(inputs, self.epsilon.into())
    }
}

impl Op<4> for LayerNorm {
    type Saved = ();

    fn forward(&self, [change, residual, scale, shift]: [View<'_>; 4], _: bool) -> (Matrix, ()) {
        (self.run(&[change, residual], scale, shift), ())
    }

    fn backward(&self, pass: Backward<'_, 4>, (): ()) -> [Option<Matrix>; 4] {
        let [change, residual, scale, _] = pass.inputs;
        let [d_sum, d_scale, d_shift] = self.pull_back(&[change, residual], scale, pass.gradient);
        let copy = |row, line: &mut [f32]| line.copy_from_slice(d_sum.row(row));
        let d_change = Matrix::from_rows(change.height(), change.width(), copy);
        [d_change, d_sum, d_scale, d_shift].map(Some)
    }

    fn plain(&self, [change, residual, scale, shift]: [Tensor<2>; 4]) -> Tensor<2> {
        self.plain([change + residual, scale, shift])
    }

    fn on_torch(&self, [change, residual, scale, shift]: [Tensor<2>; 4]) -> Tensor<2> {
        self.on_torch([change.cast(residual.dtype()) + residual, scale, shift])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::oracle::check;

    #[test]
    fn matches_the_plain_version_with_and_without_a_residual() {
        check(|| LayerNorm { epsilon: 1e-2 }, [[301, 37], [301, 37], [1, 37], [1, 37]]);
        check(|| LayerNorm { epsilon: 1e-2 }, [[301, 37], [1, 37], [1, 37]]);
    }
}
