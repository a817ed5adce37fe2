//! The inner loops of the matrix product, with instructions chosen at run time.

#![allow(unsafe_code)]

use pulp::{Arch, Simd, WithSimd};

use super::view::ViewMut;

/// The height of a tile.
pub(super) const TILE_ROWS: usize = 6;

/// Floats in a cache line.
pub(crate) const LINE: usize = 16;

/// Asks the processor to cache `count` floats from `start` on. They may lie outside `values`.
#[inline(always)]
pub(crate) fn prefetch(values: &[f32], start: usize, count: usize) {
    #[cfg(target_arch = "x86_64")]
    for line in 0..count.div_ceil(LINE) {
        use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        // SAFETY: every x86-64 processor has this hint, and it never faults.
        unsafe {
            _mm_prefetch(values.as_ptr().wrapping_add(start + line * LINE).cast(), _MM_HINT_T1)
        };
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = (values, start, count);
}

/// The left factor for one slab of the inner dimension.
#[derive(Clone, Copy)]
pub(super) enum Left<'a> {
    /// Entry `(row, k)` is at `row * stride + k`.
    Rows { values: &'a [f32], stride: usize },
    /// Entry `(row, k)` is at `[row / TILE_ROWS][k][row % TILE_ROWS]`.
    Tiles(&'a [f32]),
}

/// `out = left × panels`, or `out += left × panels`, over `depth` steps of the inner dimension.
pub(super) struct Slab<'a> {
    pub(super) left: Left<'a>,
    /// `[panel][depth][panel_width()]`.
    pub(super) panels: &'a [f32],
    pub(super) depth: usize,
    pub(super) out: ViewMut<'a>,
    pub(super) accumulate: bool,
}

/// How many columns a tile covers on this processor.
pub(super) fn panel_width() -> usize {
    struct Width;
    impl WithSimd for Width {
        type Output = usize;
        fn with_simd<S: Simd>(self, _: S) -> usize {
            S::F32_LANES * if has_many_registers::<S>() { 4 } else { 2 }
        }
    }
    Arch::new().dispatch(Width)
}

/// A tile's sums must stay in registers. It is 4 vectors wide with 32 registers, and 2 with 16.
const fn has_many_registers<S: Simd>() -> bool {
    S::REGISTER_COUNT >= 32
}

impl WithSimd for Slab<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        if const { has_many_registers::<S>() } {
            self.multiply::<S, 4>(
                simd,
                #[inline(always)]
                |a, b, sum| simd.mul_add_e_f32s(a, b, sum),
            );
        } else {
            self.multiply::<S, 2>(
                simd,
                #[inline(always)]
                |a, b, sum| simd.mul_add_e_f32s(a, b, sum),
            );
        }
    }
}

/// `left × right + sum`, for each lane of three vectors.
pub(super) trait MulAdd<S: Simd>: Fn(S::f32s, S::f32s, S::f32s) -> S::f32s + Copy {}
impl<S: Simd, F: Fn(S::f32s, S::f32s, S::f32s) -> S::f32s + Copy> MulAdd<S> for F {}

impl Slab<'_> {
    /// Computes the slab from panels that are `PANEL` vectors wide.
    #[inline(always)]
    pub(super) fn multiply<S: Simd, const PANEL: usize>(
        mut self,
        simd: S,
        mul_add: impl MulAdd<S>,
    ) {
        let width = self.out.width();
        for column in (0..width).step_by(PANEL * S::F32_LANES) {
            // The last panel may end in vectors that are all padding, which are skipped.
            match (width - column).div_ceil(S::F32_LANES) {
                1 => self.multiply_panel::<S, PANEL, 1>(simd, mul_add, column),
                2 if PANEL > 2 => self.multiply_panel::<S, PANEL, 2>(simd, mul_add, column),
                3 if PANEL > 3 => self.multiply_panel::<S, PANEL, 3>(simd, mul_add, column),
                _ => self.multiply_panel::<S, PANEL, PANEL>(simd, mul_add, column),
            }
        }
    }

    /// Computes every row for the first `VECTORS` vectors of the panel that starts at `column`.
    #[inline(always)]
    fn multiply_panel<S: Simd, const PANEL: usize, const VECTORS: usize>(
        &mut self,
        simd: S,
        mul_add: impl MulAdd<S>,
        column: usize,
    ) {
        let (height, depth, panel_width) = (self.out.height(), self.depth, PANEL * S::F32_LANES);
        let panel = S::as_simd_f32s(&self.panels[column * depth..][..panel_width * depth]).0;
        let panel = panel.as_chunks::<PANEL>().0;
        let mut row = 0;
        while row < height {
            let rest = height - row;
            let (rows, left, strides) = match self.left {
                // The last rows go in two equal tiles. A tile of one or two rows has too few
                // independent sums to keep the processor busy.
                Left::Rows { values, stride } if (7..=10).contains(&rest) => {
                    (rest.div_ceil(2), &values[row * stride..], (stride, 1))
                }
                Left::Rows { values, stride } => {
                    (rest.min(TILE_ROWS), &values[row * stride..], (stride, 1))
                }
                Left::Tiles(values) => {
                    (rest.min(TILE_ROWS), &values[row * depth..], (1, TILE_ROWS))
                }
            };
            // While this tile is summed, its outputs and a part of the next panel are fetched. That
            // part has a cache line for each step, because fetching it all at once would stall.
            for row in row..row + rows {
                prefetch(self.out.values, row * self.out.stride + column, panel_width + 1);
            }
            let part = row.div_ceil(TILE_ROWS) * LINE % panel_width;
            let next = self.panels.get((column + panel_width + part) * depth..).unwrap_or(left);
            let (tile, at) = (Tile { simd, left, strides, panel, next }, (row, column));
            match rows {
                1 => self.store(simd, at, tile.sums::<1, VECTORS>(mul_add)),
                2 => self.store(simd, at, tile.sums::<2, VECTORS>(mul_add)),
                3 => self.store(simd, at, tile.sums::<3, VECTORS>(mul_add)),
                4 => self.store(simd, at, tile.sums::<4, VECTORS>(mul_add)),
                5 => self.store(simd, at, tile.sums::<5, VECTORS>(mul_add)),
                _ => self.store(simd, at, tile.sums::<6, VECTORS>(mul_add)),
            }
            row += rows;
        }
    }

    #[inline(always)]
    #[allow(clippy::needless_range_loop, reason = "fixed bounds let the compiler unroll the loops")]
    fn store<S: Simd, const ROWS: usize, const VECTORS: usize>(
        &mut self,
        simd: S,
        (row, column): (usize, usize),
        sums: [[S::f32s; VECTORS]; ROWS],
    ) {
        let (accumulate, stride) = (self.accumulate, self.out.stride);
        let width = (self.out.width() - column).min(VECTORS * S::F32_LANES);
        let corner = &mut self.out.values[row * stride + column..];
        for row in 0..ROWS {
            let line = &mut corner[row * stride..][..width];
            for vector in 0..VECTORS {
                let (sum, rest) = (sums[row][vector], &mut line[vector * S::F32_LANES..]);
                match S::as_mut_simd_f32s(rest).0.first_mut() {
                    Some(old) if accumulate => *old = simd.add_f32s(*old, sum),
                    Some(old) => *old = sum,
                    None if accumulate => {
                        let sum = simd.add_f32s(simd.partial_load_f32s(rest), sum);
                        simd.partial_store_f32s(rest, sum);
                    }
                    None => simd.partial_store_f32s(rest, sum),
                }
            }
        }
    }
}

/// The factors of one tile.
struct Tile<'a, S: Simd, const PANEL: usize> {
    simd: S,
    left: &'a [f32],
    /// The distances in `left` from one row to the next, and from one step to the next.
    strides: (usize, usize),
    panel: &'a [[S::f32s; PANEL]],
    /// Values that a later tile will need.
    next: &'a [f32],
}

impl<S: Simd, const PANEL: usize> Tile<'_, S, PANEL> {
    /// Every sum runs over the steps in order, so it does not depend on the shape of its tile.
    #[inline(always)]
    fn sums<const ROWS: usize, const VECTORS: usize>(
        self,
        mul_add: impl MulAdd<S>,
    ) -> [[S::f32s; VECTORS]; ROWS] {
        let Self { simd, left, strides: (row_stride, step), panel, next } = self;
        assert!((ROWS - 1) * row_stride + panel.len().saturating_sub(1) * step < left.len());
        let mut sums = [[simd.splat_f32s(0.0); VECTORS]; ROWS];
        for (k, &right) in panel.iter().enumerate() {
            prefetch(next, k * LINE, 1);
            for (row, sums) in sums.iter_mut().enumerate() {
                // SAFETY: the index is at most the one that the assertion checked.
                let factor =
                    simd.splat_f32s(unsafe { *left.get_unchecked(row * row_stride + k * step) });
                for (sum, right) in sums.iter_mut().zip(right) {
                    *sum = mul_add(factor, right, *sum);
                }
            }
        }
        sums
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The tile shapes of other processors, which dispatch would never choose on this one.
    fn check<const VECTORS: usize>() {
        let (height, depth, width) = (7, 3, 5);
        let left: Vec<f32> = (0..height * depth).map(|i| i as f32).collect();
        let right = |k: usize, column: usize| (k + 2 * column) as f32;
        let panels: Vec<f32> = (0..8 * depth)
            .map(|i| right(i / VECTORS % depth, i / (VECTORS * depth) * VECTORS + i % VECTORS))
            .collect();
        let mut out = vec![1.0; height * width];
        let slab = Slab {
            left: Left::Rows { values: &left, stride: depth },
            panels: &panels,
            depth,
            out: ViewMut::new(&mut out, height, width),
            accumulate: true,
        };
        slab.multiply::<_, VECTORS>(pulp::Scalar, |a, b, sum| a * b + sum);
        for (i, value) in out.into_iter().enumerate() {
            let sum: f32 =
                (0..depth).map(|k| left[i / width * depth + k] * right(k, i % width)).sum();
            assert_eq!(value, 1.0 + sum);
        }
    }

    #[test]
    fn the_portable_tiles_multiply() {
        check::<2>();
        check::<4>();
    }
}
