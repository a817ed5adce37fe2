//! A linear layer with a low-rank adapter (LoRA).

use burn::tensor::Tensor;
use rayon::prelude::*;

use crate::cpu::{Matrix, Packed, View, column_sums, transposed_product};
use crate::op::{Backward, Op};
use crate::precision::Precision;

/// `input × weight + input × down × up + bias`, where `down` is `[in, rank]` and `up` is `[rank, out]`.
///
/// If `weight` is a constant, its gradient is not computed, which saves one large product in three.
pub fn adapted_linear(
    input: Tensor<2>,
    [weight, bias]: [Tensor<2>; 2],
    [down, up]: [Tensor<2>; 2],
    precision: Precision,
) -> Tensor<2> {
    AdaptedLinear(precision).apply([input, weight, bias, down, up])
}

struct AdaptedLinear(Precision);

impl AdaptedLinear {
    /// `leftᵀ × right`
    fn weight_gradient(&self, left: View<'_>, right: View<'_>) -> Matrix {
        let mut gradient = Matrix::scratch(left.width(), right.width());
        transposed_product(left, &Packed::new(right, self.0), gradient.view_mut());
        gradient
    }
}

/// `left × right`, which has `width` columns.
fn product(left: View<'_>, right: &Packed, width: usize) -> Matrix {
    let mut output = Matrix::scratch(left.height(), width);
    output.view_mut().blocks().for_each(|(rows, block)| right.multiply(left.rows(rows), block));
    output
}

impl Op<5> for AdaptedLinear {
    /// `input × down`
    type Saved = Matrix;

    fn forward(&self, [input, weight, bias, down, up]: [View<'_>; 5], _: bool) -> (Matrix, Matrix) {
        let narrow = product(input, &Packed::new(down, self.0), down.width());
        let mut output = Matrix::scratch(input.height(), weight.width());
        let [weight, up] = [weight, up].map(|matrix| Packed::new(matrix, self.0));
        output.view_mut().blocks().for_each(|(rows, mut block)| {
            block.fill_rows(bias.row(0));
            weight.multiply_add(input.rows(rows.clone()), block.reborrow());
            up.multiply_add(narrow.view().rows(rows), block);
        });
        (output, narrow)
    }

    fn backward(&self, pass: Backward<'_, 5>, narrow: Matrix) -> [Option<Matrix>; 5] {
        let ([input, weight, _, down, up], gradient) = (pass.inputs, pass.gradient);
        let d_narrow = product(gradient, &Packed::transposed(up, self.0), up.height());
        let d_input = pass.wanted[0].then(|| {
            let [weight, down] = [weight, down].map(|matrix| Packed::transposed(matrix, self.0));
            let mut d_input = Matrix::scratch(input.height(), input.width());
            d_input.view_mut().blocks().for_each(|(rows, mut block)| {
                weight.multiply(gradient.rows(rows.clone()), block.reborrow());
                down.multiply_add(d_narrow.view().rows(rows), block);
            });
            d_input
        });
        [
            d_input,
            pass.wanted[1].then(|| self.weight_gradient(input, gradient)),
            Some(column_sums(gradient)),
            Some(self.weight_gradient(input, d_narrow.view())),
            Some(self.weight_gradient(narrow.view(), gradient)),
        ]
    }

    fn plain(&self, [input, weight, bias, down, up]: [Tensor<2>; 5]) -> Tensor<2> {
        input.clone().matmul(weight) + input.matmul(down).matmul(up) + bias
    }

    #[cfg(feature = "tch")]
    fn on_torch(&self, inputs: [Tensor<2>; 5]) -> Tensor<2> {
        crate::torch::adapted_linear(inputs, self.0)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn matches_the_plain_version() {
        let shapes = [[301, 19], [19, 21], [1, 21], [19, 4], [4, 21]];
        crate::oracle::check_products(super::AdaptedLinear, shapes);
    }
}
