//! Joins two matrices side by side. ndarray's own version stores its result column by column, which
//! the next operation would have to copy.

use burn::tensor::Tensor;

use crate::cpu::{Matrix, View};
use crate::op::{Backward, Op};

/// Each row of `left` followed by the same row of `right`.
pub fn concat_columns(left: Tensor<2>, right: Tensor<2>) -> Tensor<2> {
    Concat.apply([left, right])
}

struct Concat;

impl Op<2> for Concat {
    type Saved = ();

    fn forward(&self, [left, right]: [View<'_>; 2], _: bool) -> (Matrix, ()) {
        let output = Matrix::from_rows(left.height(), left.width() + right.width(), |row, line| {
            line[..left.width()].copy_from_slice(left.row(row));
            line[left.width()..].copy_from_slice(right.row(row));
        });
        (output, ())
    }

    fn backward(&self, pass: Backward<'_, 2>, (): ()) -> [Option<Matrix>; 2] {
        let middle = pass.inputs[0].width();
        [0..middle, middle..pass.gradient.width()].map(|columns| {
            let part = pass.gradient.columns(columns);
            let copy = |row: usize, line: &mut [f32]| line.copy_from_slice(part.row(row));
            Some(Matrix::from_rows(part.height(), part.width(), copy))
        })
    }

    fn plain(&self, inputs: [Tensor<2>; 2]) -> Tensor<2> {
        Tensor::cat(inputs.into(), 1)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn matches_the_plain_version() {
        crate::oracle::check(|| super::Concat, [[4, 3], [4, 5]]);
    }
}
