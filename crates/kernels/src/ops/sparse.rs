//! A sparse matrix times a dense one.

use burn::tensor::Tensor;
use dsgseg_graph::Csr;

use crate::backend::upload;
use crate::cpu::{Matrix, View, add_scaled, vectorised};
use crate::op::{Backward, Op};

/// `sparse × dense`. With the right `sparse` this also picks, sums or averages rows.
pub fn sparse_product(sparse: Csr, dense: Tensor<2>) -> Tensor<2> {
    SparseProduct(sparse).apply([dense])
}

/// `sum += sparse[row] × dense`.
pub(super) fn add_row_product(sparse: &Csr, row: usize, dense: View<'_>, sum: &mut [f32]) {
    vectorised(
        #[inline(always)]
        || {
            for (column, weight) in sparse.row(row) {
                add_scaled(sum, weight, dense.row(column as usize));
            }
        },
    );
}

fn densify(sparse: &Csr) -> Matrix {
    Matrix::from_rows(sparse.rows(), sparse.width(), |row, line| {
        line.fill(0.0);
        sparse.row(row).for_each(|(column, weight)| line[column as usize] += weight);
    })
}

pub(super) fn multiply(sparse: &Csr, dense: View<'_>) -> Matrix {
    assert_eq!(sparse.width(), dense.height());
    Matrix::from_rows(sparse.rows(), dense.width(), |row, line| {
        line.fill(0.0);
        add_row_product(sparse, row, dense, line);
    })
}

struct SparseProduct(Csr);

impl Op<1> for SparseProduct {
    type Saved = ();

    fn forward(&self, [dense]: [View<'_>; 1], _: bool) -> (Matrix, ()) {
        (multiply(&self.0, dense), ())
    }

    fn backward(&self, pass: Backward<'_, 1>, (): ()) -> [Option<Matrix>; 1] {
        [Some(multiply(&self.0.transposed(), pass.gradient))]
    }

    fn plain(&self, [dense]: [Tensor<2>; 1]) -> Tensor<2> {
        upload(densify(&self.0), &dense.device()).matmul(dense)
    }

    #[cfg(feature = "tch")]
    fn on_torch(&self, [dense]: [Tensor<2>; 1]) -> Tensor<2> {
        crate::torch::sparse_product(&self.0, dense)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::oracle::{check, sparse};

    #[test]
    fn matches_the_plain_version() {
        check(|| SparseProduct(sparse(9, 14)), [[14, 21]]);
    }
}
