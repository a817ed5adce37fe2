//! A sparse matrix times a dense one.

use std::sync::Arc;

use burn::tensor::{Device, Tensor};
use dsgseg_graph::Csr;

use crate::autodiff::is_torch;
use crate::backend::upload;
use crate::cpu::{Matrix, View, add_scaled, vectorised};
use crate::op::{Backward, Op};
#[cfg(feature = "tch")]
use crate::torch::Bags;

/// A sparse matrix for operations to share. One that is made from a [`Csr`] is uploaded by each use.
#[derive(Clone)]
pub struct Sparse {
    /// What ndarray reads.
    pub(super) matrix: Arc<Csr>,
    /// What libtorch reads in its place.
    #[cfg(feature = "tch")]
    uploaded: Option<Bags>,
}

impl From<Csr> for Sparse {
    fn from(matrix: Csr) -> Self {
        Self {
            matrix: Arc::new(matrix),
            #[cfg(feature = "tch")]
            uploaded: None,
        }
    }
}

impl Sparse {
    /// Puts the matrix on the device once, for all its uses.
    pub fn upload(matrix: Csr, device: &Device) -> Self {
        #[cfg(feature = "tch")]
        if is_torch(device) {
            return Self { uploaded: Some(Bags::upload(&matrix, device)), ..matrix.into() };
        }
        debug_assert!(!is_torch(device));
        matrix.into()
    }

    /// The first `rows` rows, with dropout on their entries. On the host each entry is multiplied by
    /// the next `factor()`. A matrix that is on a libtorch device draws its own mask there, at `rate`.
    #[cfg_attr(not(feature = "tch"), allow(unused_variables))]
    pub fn thinned(&self, rows: usize, rate: f64, factor: impl FnMut() -> f32) -> Self {
        #[cfg(feature = "tch")]
        if let Some(bags) = &self.uploaded {
            let (starts, ..) = self.matrix.parts();
            let uploaded = Some(bags.thinned(rows, starts[rows] as usize, rate));
            return Self { uploaded, matrix: Arc::clone(&self.matrix) };
        }
        self.matrix.thinned(rows, factor).into()
    }

    #[cfg(feature = "tch")]
    pub(super) fn bags(&self, device: &Device) -> Bags {
        self.uploaded.clone().unwrap_or_else(|| Bags::upload(&self.matrix, device))
    }
}

/// `sparse × dense`. With the right `sparse` this also picks, sums or averages rows.
pub fn sparse_product(sparse: impl Into<Sparse>, dense: Tensor<2>) -> Tensor<2> {
    SparseProduct(sparse.into()).apply([dense])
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

struct SparseProduct(Sparse);

impl Op<1> for SparseProduct {
    type Saved = ();

    fn forward(&self, [dense]: [View<'_>; 1], _: bool) -> (Matrix, ()) {
        (multiply(&self.0.matrix, dense), ())
    }

    fn backward(&self, pass: Backward<'_, 1>, (): ()) -> [Option<Matrix>; 1] {
        [Some(multiply(&self.0.matrix.transposed(), pass.gradient))]
    }

    fn plain(&self, [dense]: [Tensor<2>; 1]) -> Tensor<2> {
        upload(densify(&self.0.matrix), &dense.device()).matmul(dense)
    }

    #[cfg(feature = "tch")]
    fn on_torch(&self, [dense]: [Tensor<2>; 1]) -> Tensor<2> {
        self.0.bags(&dense.device()).product(dense)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::oracle::{check, sparse};

    #[test]
    fn matches_the_plain_version() {
        check(|| SparseProduct(sparse(9, 14).into()), [[14, 21]]);
    }
}
