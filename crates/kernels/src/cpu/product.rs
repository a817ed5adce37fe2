//! Matrix products with a right factor that is packed once and used many times.
//!
//! General routines pack their factors on every call. That is most of the work in an LSTM step of
//! a few rows, and it rules out running a whole gated step on one cached block of rows.

use std::ops::Range;

use rayon::prelude::*;

use super::tile::{LINE, Left, Slab, TILE_ROWS, panel_width, prefetch};
use super::{Matrix, View, ViewMut, add_scaled, vectorised};

/// The most steps of the inner dimension at a time, so that a panel stays in the L1 cache.
const MOST_DEPTH: usize = 320;
/// How many rows ahead packing asks for, since the processor does not foresee its jumps.
const AHEAD: usize = 8;
/// Panels that are packed together, so that each row is read in long runs.
const PANEL_GROUP: usize = 8;

/// A right factor `[depth, width]`, laid out as `[slab][panel][step][column]`.
pub(crate) struct Packed {
    buffer: Matrix,
    /// Where the first panel starts, so that panels are aligned to cache lines.
    offset: usize,
    depth: usize,
    width: usize,
}

impl Packed {
    /// Packs `right`.
    pub(crate) fn new(right: View<'_>) -> Self {
        Self::fill(right.height(), right.width(), |steps, columns, panels, panel_width| {
            let depth = steps.len();
            for (place, step) in steps.enumerate() {
                prefetch(
                    right.values,
                    (step + AHEAD) * right.stride + columns.start,
                    columns.len(),
                );
                for (panel, source) in
                    right.row(step)[columns.clone()].chunks(panel_width).enumerate()
                {
                    let line = &mut panels[(panel * depth + place) * panel_width..][..source.len()];
                    // A copy of a known size is inlined, and a call costs more than the copy.
                    match (line.as_mut_array::<LINE>(), source.as_array()) {
                        (Some(line), Some(source)) => *line = *source,
                        _ => line.copy_from_slice(source),
                    }
                }
            }
        })
    }

    /// Packs the transpose of `right`.
    pub(crate) fn transposed(right: View<'_>) -> Self {
        Self::fill(right.width(), right.height(), |steps, columns, panels, panel_width| {
            for (place, column) in columns.enumerate() {
                let panel = &mut panels[place / panel_width * steps.len() * panel_width..];
                let source = &right.row(column)[steps.clone()];
                prefetch(source, right.stride, source.len());
                for (line, &value) in panel.chunks_exact_mut(panel_width).zip(source) {
                    line[place % panel_width] = value;
                }
            }
        })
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
        for steps in slabs(self.depth) {
            let part = left.columns(steps.clone());
            let part = Left::Rows { values: part.values, stride: part.stride };
            self.apply_slab(part, steps, out.reborrow(), accumulate);
        }
    }

    fn apply_slab(&self, left: Left<'_>, steps: Range<usize>, out: ViewMut<'_>, accumulate: bool) {
        assert_eq!(out.width(), self.width);
        let padded = self.width.next_multiple_of(panel_width());
        pulp::Arch::new().dispatch(Slab {
            left,
            panels: &self.buffer.values()[self.offset + steps.start * padded..],
            depth: steps.len(),
            out,
            accumulate: accumulate || steps.start > 0,
        });
    }

    fn fill(
        depth: usize,
        width: usize,
        copy: impl Fn(Range<usize>, Range<usize>, &mut [f32], usize) + Sync,
    ) -> Self {
        let panel_width = panel_width();
        let padded = width.next_multiple_of(panel_width);
        let mut buffer = Matrix::scratch(1, depth * padded + LINE);
        let offset = buffer.values().as_ptr().align_offset(LINE * size_of::<f32>()) % LINE;
        let values = &mut buffer.values_mut()[offset..][..depth * padded];
        let slabs: Vec<_> =
            slabs(depth).zip(values.chunks_mut(slab_depth(depth) * padded)).collect();
        slabs.into_par_iter().for_each(|(steps, slab)| {
            let (panel_size, group_width) = (steps.len() * panel_width, PANEL_GROUP * panel_width);
            slab.par_chunks_mut(PANEL_GROUP * panel_size).enumerate().for_each(
                |(group, panels)| {
                    let columns = group * group_width..width.min((group + 1) * group_width);
                    // Stale values in the padding of the last panel could be slow subnormals.
                    panels[columns.len() / panel_width * panel_size..].fill(0.0);
                    copy(steps.clone(), columns, panels, panel_width);
                },
            );
        });
        Self { buffer, offset, depth, width }
    }
}

/// `out = leftᵀ × right` on all threads: the gradient of a weight, from its inputs and the gradient
/// of its outputs. Threads share out the result, not the sums, so their number changes no bit.
pub(crate) fn transposed_product(left: View<'_>, right: &Packed, mut out: ViewMut<'_>) {
    assert_eq!([left.height(), left.width()], [right.depth, out.height()]);
    if right.depth == 0 {
        return out.fill_rows(&vec![0.0; right.width]);
    }
    out.blocks().for_each(|(rows, mut out)| {
        let mut tiles = Matrix::scratch(rows.len().next_multiple_of(TILE_ROWS), MOST_DEPTH);
        for steps in slabs(right.depth) {
            let (tiles, depth) = (tiles.values_mut().as_chunks_mut::<TILE_ROWS>().0, steps.len());
            for (place, step) in steps.clone().enumerate() {
                prefetch(left.values, (step + AHEAD) * left.stride + rows.start, rows.len() + 1);
                let (whole, rest) = left.row(step)[rows.clone()].as_chunks();
                for (tile, values) in whole.iter().enumerate() {
                    tiles[tile * depth + place] = *values;
                }
                if !rest.is_empty() {
                    tiles[whole.len() * depth + place][..rest.len()].copy_from_slice(rest);
                }
            }
            right.apply_slab(Left::Tiles(tiles.as_flattened()), steps, out.reborrow(), false);
        }
    });
}

/// The sum of the rows, `[1, width]`: the gradient of a bias.
pub(crate) fn column_sums(values: View<'_>) -> Matrix {
    // A fixed size, so that the order of the additions does not depend on the threads.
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

fn slab_depth(depth: usize) -> usize {
    depth.div_ceil(depth.div_ceil(MOST_DEPTH).max(1)).max(1)
}

fn slabs(depth: usize) -> impl Iterator<Item = Range<usize>> {
    let size = slab_depth(depth);
    (0..depth).step_by(size).map(move |start| start..depth.min(start + size))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Small integers, so that every sum is exact in any order.
    fn integers(rows: usize, columns: usize, salt: usize) -> Matrix {
        let values = (0..rows * columns).map(|i| ((i * 7 + i / 5 + salt) % 9) as f32 - 4.0);
        Matrix::new(rows, columns, values.collect())
    }

    fn transpose(matrix: &Matrix) -> Matrix {
        let [rows, columns] = matrix.shape();
        let values = (0..rows * columns).map(|i| matrix.row(i % rows)[i / rows]);
        Matrix::new(columns, rows, values.collect())
    }

    #[test]
    fn every_form_of_the_product_is_exact_at_awkward_sizes() {
        for (height, depth, width) in [(1, 1, 1), (7, 5, 17), (10, 321, 33), (157, 700, 70)] {
            let (left, right) = (integers(height, depth, 0), integers(depth, width, 3));
            let expected = Matrix::from_rows(height, width, |row, line| {
                for (column, value) in line.iter_mut().enumerate() {
                    *value = (0..depth).map(|k| left.row(row)[k] * right.row(k)[column]).sum();
                }
            });
            let packed = Packed::new(right.view());
            let mut outs = [1, 2, 3].map(|salt| integers(height, width, salt));
            packed.multiply(left.view(), outs[0].view_mut());
            Packed::transposed(transpose(&right).view()).multiply(left.view(), outs[1].view_mut());
            transposed_product(transpose(&left).view(), &packed, outs[2].view_mut());
            assert!(outs.iter().all(|out| *out == expected), "{height} × {depth} × {width}");
        }
    }
}
