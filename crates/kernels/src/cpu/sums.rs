//! The sums of a matrix's columns.

use rayon::prelude::*;

use super::math::{add_scaled, vectorised};
use super::matrix::Matrix;
use super::view::View;

/// Each column's sum, as `[1, width]`. This is how the gradient of a bias is computed.
pub(crate) fn column_sums(values: View<'_>) -> Matrix {
    // Rows are summed in groups of a fixed size, so that the order of the additions does not depend
    // on the number of threads.
    const ROWS: usize = 256;
    let sum = |values: View<'_>, sums: &mut [f32]| {
        sums.fill(0.0);
        vectorised(
            #[inline(always)]
            || {
                (0..values.height()).for_each(
                    #[inline(always)]
                    |row| add_scaled(sums, 1.0, values.row(row)),
                )
            },
        );
    };
    let mut parts = Matrix::scratch(values.height().div_ceil(ROWS), values.width());
    parts.values_mut().par_chunks_mut(values.width()).enumerate().for_each(|(part, sums)| {
        sum(values.rows(part * ROWS..values.height().min((part + 1) * ROWS)), sums);
    });
    let mut sums = Matrix::scratch(1, values.width());
    sum(parts.view(), sums.values_mut());
    sums
}
