//! Borrowed rectangles of a matrix.

use std::ops::Range;

use rayon::prelude::*;

/// Row `r` is `values[r * stride..][..columns]`. The constructors check that every row is there.
#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    pub(super) values: &'a [f32],
    pub(super) stride: usize,
    shape: [usize; 2],
}

/// A [`View`] that can be written to.
pub(crate) struct ViewMut<'a> {
    pub(super) values: &'a mut [f32],
    pub(super) stride: usize,
    shape: [usize; 2],
}

/// For a rectangle inside a matrix: the range from its first value to its last, and its shape.
fn locate(
    [height, width]: [usize; 2],
    stride: usize,
    rows: Range<usize>,
    columns: Range<usize>,
) -> (Range<usize>, [usize; 2]) {
    assert!(rows.end <= height && columns.end <= width, "a part lies inside its matrix");
    let span = match rows.is_empty() {
        true => 0..0,
        false => rows.start * stride + columns.start..(rows.end - 1) * stride + columns.end,
    };
    (span, [rows.len(), columns.len()])
}

impl<'a> View<'a> {
    pub(crate) fn new(values: &'a [f32], rows: usize, columns: usize) -> Self {
        Self { values: &values[..rows * columns], stride: columns, shape: [rows, columns] }
    }

    #[inline(always)]
    pub(crate) fn height(self) -> usize {
        self.shape[0]
    }

    #[inline(always)]
    pub(crate) fn width(self) -> usize {
        self.shape[1]
    }

    #[inline(always)]
    pub(crate) fn row(self, row: usize) -> &'a [f32] {
        &self.values[row * self.stride..][..self.width()]
    }

    pub(crate) fn rows(self, rows: Range<usize>) -> Self {
        self.part(rows, 0..self.width())
    }

    pub(crate) fn columns(self, columns: Range<usize>) -> Self {
        self.part(0..self.height(), columns)
    }

    fn part(self, rows: Range<usize>, columns: Range<usize>) -> Self {
        let (span, shape) = locate(self.shape, self.stride, rows, columns);
        Self { values: &self.values[span], stride: self.stride, shape }
    }
}

impl<'a> ViewMut<'a> {
    pub(crate) fn new(values: &'a mut [f32], rows: usize, columns: usize) -> Self {
        Self { values: &mut values[..rows * columns], stride: columns, shape: [rows, columns] }
    }

    #[inline(always)]
    pub(crate) fn height(&self) -> usize {
        self.shape[0]
    }

    #[inline(always)]
    pub(crate) fn width(&self) -> usize {
        self.shape[1]
    }

    #[inline(always)]
    pub(crate) fn row_mut(&mut self, row: usize) -> &mut [f32] {
        &mut self.values[row * self.stride..][..self.shape[1]]
    }

    pub(crate) fn view(&self) -> View<'_> {
        View { values: self.values, stride: self.stride, shape: self.shape }
    }

    /// The same rectangle, lent for a shorter time.
    pub(crate) fn reborrow(&mut self) -> ViewMut<'_> {
        ViewMut { values: self.values, stride: self.stride, shape: self.shape }
    }

    pub(crate) fn rows(self, rows: Range<usize>) -> Self {
        let columns = 0..self.width();
        self.part(rows, columns)
    }

    pub(crate) fn columns(self, columns: Range<usize>) -> Self {
        let rows = 0..self.height();
        self.part(rows, columns)
    }

    /// Copies `values` into every row.
    pub(crate) fn fill_rows(&mut self, values: &[f32]) {
        (0..self.height()).for_each(|row| self.row_mut(row).copy_from_slice(values));
    }

    /// Cuts the rows into blocks to compute in parallel. Each block comes with its range of rows.
    /// Views of equal height are cut alike, so their blocks can be zipped.
    pub(crate) fn blocks(self) -> impl IndexedParallelIterator<Item = (Range<usize>, ViewMut<'a>)> {
        /// The most rows in a block. A block must fit in the L2 cache, but each block reads all
        /// the weights, so it should not be much smaller.
        const MOST: usize = 144;
        /// The height of a tile of the matrix product.
        const STEP: usize = 6;
        let ([height, width], stride) = (self.shape, self.stride);
        let count = height.div_ceil(MOST).next_multiple_of(rayon::current_num_threads()).max(1);
        let size = height.div_ceil(count).next_multiple_of(STEP).max(2 * STEP);
        let blocks = self.values.par_chunks_mut((size * stride).max(1)).enumerate();
        blocks.with_max_len(1).map(move |(block, values)| {
            let rows = block * size..height.min((block + 1) * size);
            let shape = [rows.len(), width];
            (rows, ViewMut { values, stride, shape })
        })
    }

    fn part(self, rows: Range<usize>, columns: Range<usize>) -> Self {
        let (span, shape) = locate(self.shape, self.stride, rows, columns);
        Self { values: &mut self.values[span], stride: self.stride, shape }
    }
}
