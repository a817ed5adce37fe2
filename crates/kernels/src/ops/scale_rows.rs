//! Multiplies each row of a matrix by its own factor.

use burn::tensor::Tensor;

use crate::cpu::{Matrix, View, dot};
use crate::op::{Backward, Op};

/// Multiplies each row of `values` by its entry of `factors`, which is `[rows, 1]`.
pub fn scale_rows(values: Tensor<2>, factors: Tensor<2>) -> Tensor<2> {
    ScaleRows.apply([values, factors])
}

fn scaled(values: View<'_>, factors: View<'_>) -> Matrix {
    Matrix::from_rows(values.height(), values.width(), |row, line| {
        let factor = factors.row(row)[0];
        line.iter_mut().zip(values.row(row)).for_each(|(out, value)| *out = factor * value);
    })
}

struct ScaleRows;

impl Op<2> for ScaleRows {
    type Saved = ();

    fn forward(&self, [values, factors]: [View<'_>; 2], _: bool) -> (Matrix, ()) {
        (scaled(values, factors), ())
    }

    fn backward(&self, pass: Backward<'_, 2>, (): ()) -> [Option<Matrix>; 2] {
        let [values, factors] = pass.inputs;
        let d_factors = Matrix::from_rows(values.height(), 1, |row, line| {
            line[0] = dot(values.row(row), pass.gradient.row(row));
        });
        [pass.wanted[0].then(|| scaled(pass.gradient, factors)), Some(d_factors)]
    }

    fn plain(&self, [values, factors]: [Tensor<2>; 2]) -> Tensor<2> {
        values * factors
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn matches_the_plain_version() {
        crate::oracle::check(|| super::ScaleRows, [[5, 37], [5, 1]]);
    }
}
