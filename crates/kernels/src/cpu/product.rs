//! Matrix products with a right factor that is packed once and used many times.
//!
//! General routines pack their factors on every call. That is most of the work in an LSTM step of
//! a few rows, and it rules out running a whole gated step on one cached block of rows.
//!
//! The inner dimension is cut into *slabs*, and the right factor's columns into *panels*. A *tile*
//! is the part of the result for a few rows and one panel, whose sums are held in registers.

use std::ops::Range;

use rayon::prelude::*;

use super::encoding::Encoding;
use super::matrix::Matrix;
use super::tile::{LINE, Left, Slab, TILE_ROWS, panel_width, prefetch};
use super::view::{View, ViewMut};
use crate::precision::Precision;

/// The most steps in a slab, so that a panel stays in the cache while every row passes over it.
const SLAB_STEPS: usize = 320;
/// Columns that are packed together, so that each row is read in long runs. Every panel width
/// divides it.
const GROUP_COLUMNS: usize = 512;

/// A right factor `[depth, width]`, laid out as `[slab][panel][step][column]`.
pub(crate) struct Packed {
    buffer: Matrix,
    /// Where the first panel starts, so that panels are aligned to cache lines.
    offset: usize,
    depth: usize,
    width: usize,
    /// The left factor is given the same encoding when it is multiplied.
    encoding: Encoding,
}

impl Packed {
    /// Packs `right` for products of this precision.
    pub(crate) fn new(right: View<'_>, precision: Precision) -> Self {
        Self::by_rows(right, Encoding::of(precision))
    }

    /// Packs the transpose of `right`.
    pub(crate) fn transposed(right: View<'_>, precision: Precision) -> Self {
        Self::by_columns(right, Encoding::of(precision))
    }

    /// `out = left × self`, on this thread.
    pub(crate) fn multiply(&self, left: View<'_>, out: ViewMut<'_>) {
        self.apply(left, out, false);
    }

    /// `out += left × self`, on this thread.
    pub(crate) fn multiply_add(&self, left: View<'_>, out: ViewMut<'_>) {
        self.apply(left, out, true);
    }

    fn apply(&self, left: View<'_>, mut out: ViewMut<'_>, accumulate: bool) {
        assert_eq!([left.height(), left.width()], [out.height(), self.depth]);
        for steps in self.slabs() {
            let mut part = left.columns(self.encoding.values_of(&steps, self.depth));
            let mut encoded;
            if !matches!(self.encoding, Encoding::Exact) {
                encoded = Matrix::scratch(part.height(), steps.len());
                for row in 0..part.height() {
                    prefetch(part.values, (row + 2) * part.stride, part.width());
                    self.encoding.along(part.row(row), encoded.row_mut(row));
                }
                part = encoded.view();
            }
            let part = Left::Rows { values: part.values, stride: part.stride };
            self.apply_slab(part, steps, out.reborrow(), accumulate);
        }
    }

    fn apply_slab(&self, left: Left<'_>, steps: Range<usize>, out: ViewMut<'_>, accumulate: bool) {
        assert_eq!(out.width(), self.width);
        let padded = self.width.next_multiple_of(panel_width());
        self.encoding.multiply(Slab {
            left,
            panels: &self.buffer.values()[self.offset + steps.start * padded..],
            depth: steps.len(),
            out,
            accumulate: accumulate || steps.start > 0,
        });
    }

    fn slabs(&self) -> impl Iterator<Item = Range<usize>> {
        slabs(self.encoding.steps(self.depth))
    }

    fn by_rows(right: View<'_>, encoding: Encoding) -> Self {
        let shape = [right.height(), right.width()];
        Self::fill(shape, encoding, |steps, columns, panels, panel_width| {
            let (depth, part, mut buffer) =
                (steps.len(), right.columns(columns), [0.0; GROUP_COLUMNS]);
            for (place, step) in steps.enumerate() {
                let words = encoding.across(part, step, &mut buffer);
                for (panel, source) in words.chunks(panel_width).enumerate() {
                    let line = &mut panels[(panel * depth + place) * panel_width..][..source.len()];
                    // Copies of a known size are inlined. A call would cost more than the copy.
                    let ((lines, rest), (sources, source_rest)) =
                        (line.as_chunks_mut::<LINE>(), source.as_chunks::<LINE>());
                    match (lines, sources) {
                        ([a], [w]) => *a = *w,
                        ([a, b, c, d], [w, x, y, z]) => (*a, *b, *c, *d) = (*w, *x, *y, *z),
                        (lines, sources) => lines.copy_from_slice(sources),
                    }
                    if !rest.is_empty() {
                        rest.copy_from_slice(source_rest);
                    }
                }
            }
        })
    }

    fn by_columns(right: View<'_>, encoding: Encoding) -> Self {
        let shape = [right.width(), right.height()];
        Self::fill(shape, encoding, |steps, columns, panels, panel_width| {
            let part = right.columns(encoding.values_of(&steps, right.width()));
            let mut buffer = [0.0; SLAB_STEPS];
            for (place, column) in columns.enumerate() {
                let panel = &mut panels[place / panel_width * steps.len() * panel_width..];
                prefetch(part.row(column), part.stride, part.width());
                let words = encoding.along(part.row(column), &mut buffer);
                for (line, &word) in panel.chunks_exact_mut(panel_width).zip(words) {
                    line[place % panel_width] = word;
                }
            }
        })
    }

    /// Calls `copy` in parallel with each slab's steps, a group of columns, the panels to write them
    /// to, and the width of a panel.
    fn fill(
        [depth, width]: [usize; 2],
        encoding: Encoding,
        copy: impl Fn(Range<usize>, Range<usize>, &mut [f32], usize) + Sync,
    ) -> Self {
        let (steps, panel_width) = (encoding.steps(depth), panel_width());
        let padded = width.next_multiple_of(panel_width);
        let mut buffer = Matrix::scratch(1, steps * padded + LINE);
        let offset = buffer.values().as_ptr().align_offset(LINE * size_of::<f32>()) % LINE;
        let values = &mut buffer.values_mut()[offset..][..steps * padded];
        let slabs: Vec<_> =
            slabs(steps).zip(values.chunks_mut(slab_steps(steps) * padded)).collect();
        slabs.into_par_iter().for_each(|(steps, slab)| {
            let groups = slab.par_chunks_mut(GROUP_COLUMNS * steps.len()).enumerate();
            groups.for_each(|(group, panels)| {
                let columns = group * GROUP_COLUMNS..width.min((group + 1) * GROUP_COLUMNS);
                // The last panel's padding is zeroed, because old values there could be subnormals,
                // which are slow to multiply.
                panels[columns.len() / panel_width * panel_width * steps.len()..].fill(0.0);
                copy(steps.clone(), columns, panels, panel_width);
            });
        });
        Self { buffer, offset, depth, width, encoding }
    }
}

/// `out = leftᵀ × right`, on all threads. This is how a weight's gradient is computed from its
/// inputs and the gradient of its outputs. Each thread computes whole rows of the result, so the
/// number of threads changes no bit.
pub(crate) fn transposed_product(left: View<'_>, right: &Packed, mut out: ViewMut<'_>) {
    assert_eq!([left.height(), left.width()], [right.depth, out.height()]);
    if right.depth == 0 {
        return out.fill_rows(&vec![0.0; right.width]);
    }
    out.blocks().for_each(|(rows, mut out)| {
        let mut tiles = Matrix::scratch(rows.len().next_multiple_of(TILE_ROWS), SLAB_STEPS);
        let (mut buffer, part) = (vec![0.0; rows.len()], left.columns(rows));
        for steps in right.slabs() {
            let (tiles, depth) = (tiles.values_mut().as_chunks_mut::<TILE_ROWS>().0, steps.len());
            for (place, step) in steps.clone().enumerate() {
                let (whole, rest) = right.encoding.across(part, step, &mut buffer).as_chunks();
                for (tile, words) in whole.iter().enumerate() {
                    tiles[tile * depth + place] = *words;
                }
                if !rest.is_empty() {
                    tiles[whole.len() * depth + place][..rest.len()].copy_from_slice(rest);
                }
            }
            right.apply_slab(Left::Tiles(tiles.as_flattened()), steps, out.reborrow(), false);
        }
    });
}

/// The steps in each slab but the last, when `steps` are cut into nearly equal slabs.
fn slab_steps(steps: usize) -> usize {
    steps.div_ceil(steps.div_ceil(SLAB_STEPS).max(1)).max(1)
}

fn slabs(steps: usize) -> impl Iterator<Item = Range<usize>> {
    let size = slab_steps(steps);
    (0..steps).step_by(size).map(move |start| start..steps.min(start + size))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cpu::encoding::round;

    /// Integers that are small enough for every sum to be exact in any order. With `large`, many
    /// have more bits than bfloat16 keeps.
    fn integers(rows: usize, columns: usize, large: bool) -> Matrix {
        let count = if large { 1201 } else { 9 };
        let values =
            (0..rows * columns).map(|i| ((i * 37 + i / 5) % count) as f32 - (count / 2) as f32);
        Matrix::new(rows, columns, values.collect())
    }

    fn transpose(matrix: &Matrix) -> Matrix {
        let [rows, columns] = matrix.shape();
        let values = (0..rows * columns).map(|i| matrix.row(i % rows)[i / rows]);
        Matrix::new(columns, rows, values.collect())
    }

    fn check(left: &Matrix, right: &Matrix, encoding: Encoding) {
        let ([height, depth], [_, width]) = (left.shape(), right.shape());
        let factor = |value| if matches!(encoding, Encoding::Exact) { value } else { round(value) };
        let expected = Matrix::from_rows(height, width, |row, line| {
            for (column, value) in line.iter_mut().enumerate() {
                let term = |k| factor(left.row(row)[k]) * factor(right.row(k)[column]);
                *value = (0..depth).map(term).sum();
            }
        });
        let packed = Packed::by_rows(right.view(), encoding);
        let mut outs = [(); 3].map(|()| integers(height, width, false));
        packed.multiply(left.view(), outs[0].view_mut());
        Packed::by_columns(transpose(right).view(), encoding)
            .multiply(left.view(), outs[1].view_mut());
        transposed_product(transpose(left).view(), &packed, outs[2].view_mut());
        assert!(
            outs.iter().all(|out| *out == expected),
            "{height} × {depth} × {width}, {encoding:?}"
        );
    }

    #[test]
    fn every_form_of_the_product_is_exact_at_awkward_sizes() {
        let sizes = [(1, 1, 1), (7, 5, 17), (10, 321, 33), (157, 700, 70), (3, 1283, 575)];
        for encoding in [Encoding::Exact, Encoding::Rounded, Encoding::of(Precision::Bf16)] {
            for (height, depth, width) in sizes {
                for large in [false, true] {
                    check(
                        &integers(height, depth, large),
                        &integers(depth, width, !large),
                        encoding,
                    );
                }
            }
        }
    }
}
