//! The one matrix decomposition, behind both the PCA of word pieces and the SVD of counts.

use faer::{Mat, Side};

/// The `count` largest eigenvalues of a symmetric matrix, largest first, with their unit vectors.
///
/// # Panics
/// If the matrix holds a number that is not finite.
pub(crate) fn leading(matrix: &Mat<f64>, count: usize) -> Vec<(f64, Vec<f64>)> {
    let eigen = matrix
        .self_adjoint_eigen(Side::Lower)
        .expect("a finite symmetric matrix has an eigendecomposition");
    let pair = |i| (eigen.S()[i], eigen.U().col(i).iter().copied().collect());
    (0..matrix.nrows()).rev().take(count).map(pair).collect()
}

/// Settles a component's arbitrary sign: its largest entry becomes positive.
///
/// Entries within a millionth of the largest are treated as tied, and the first of them decides, so
/// that rounding error cannot flip the sign.
pub(crate) fn fix_sign(component: &mut [f64]) {
    let largest = component.iter().fold(0.0, |most, x| x.abs().max(most));
    let decider = component.iter().find(|x| x.abs() >= largest * (1.0 - 1e-6));
    if decider.is_some_and(|&x| x < 0.0) {
        component.iter_mut().for_each(|x| *x = -*x);
    }
}
