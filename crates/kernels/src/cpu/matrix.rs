//! A matrix on the host.

use std::mem;

use burn_ndarray::NdArrayTensor;
use ndarray::{ArrayD, IxDyn};
use rayon::prelude::*;

use super::pool;
use super::view::{View, ViewMut};

/// A matrix of floats, stored row by row. When it is dropped, its buffer is kept for reuse.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Matrix {
    values: Vec<f32>,
    rows: usize,
    columns: usize,
}

impl Matrix {
    /// Wraps `rows × columns` values, given row by row.
    pub fn new(rows: usize, columns: usize, values: Vec<f32>) -> Self {
        assert_eq!(values.len(), rows * columns, "a matrix's values fill its shape");
        Self { values, rows, columns }
    }

    /// All zeros.
    pub fn zeros(rows: usize, columns: usize) -> Self {
        let mut matrix = Self::scratch(rows, columns);
        matrix.values.fill(0.0);
        matrix
    }

    /// Calls `fill` for each row in parallel. It must write the whole row.
    pub fn from_rows(rows: usize, columns: usize, fill: impl Fn(usize, &mut [f32]) + Sync) -> Self {
        let mut matrix = Self::scratch(rows, columns);
        // Smaller pieces of work cost more to hand to another thread than to do.
        let least = (8192 / columns.max(1)).max(1);
        let lines = matrix.values.par_chunks_mut(columns.max(1)).enumerate();
        lines.with_min_len(least).for_each(|(row, line)| fill(row, line));
        matrix
    }

    /// A matrix that may hold old values, so the caller must overwrite them all.
    pub(crate) fn scratch(rows: usize, columns: usize) -> Self {
        Self::new(rows, columns, pool::take(rows * columns))
    }

    /// Rows and columns.
    pub fn shape(&self) -> [usize; 2] {
        [self.rows, self.columns]
    }

    /// Every value, row by row.
    pub fn values(&self) -> &[f32] {
        &self.values
    }

    /// One row.
    #[inline(always)]
    pub fn row(&self, row: usize) -> &[f32] {
        &self.values[row * self.columns..][..self.columns]
    }

    #[inline(always)]
    pub(crate) fn row_mut(&mut self, row: usize) -> &mut [f32] {
        &mut self.values[row * self.columns..][..self.columns]
    }

    pub(crate) fn values_mut(&mut self) -> &mut [f32] {
        &mut self.values
    }

    pub(crate) fn view(&self) -> View<'_> {
        View::new(&self.values, self.rows, self.columns)
    }

    pub(crate) fn view_mut(&mut self) -> ViewMut<'_> {
        ViewMut::new(&mut self.values, self.rows, self.columns)
    }

    pub(crate) fn into_primitive(mut self) -> NdArrayTensor {
        let shape = IxDyn(&self.shape());
        let array = ArrayD::from_shape_vec(shape, mem::take(&mut self.values));
        array.expect("a matrix's values fill its shape").into_shared().into()
    }
}

impl Drop for Matrix {
    fn drop(&mut self) {
        pool::give_back(mem::take(&mut self.values));
    }
}
