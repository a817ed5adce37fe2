//! The inner loops of the matrix product, with instructions chosen at run time.

#![allow(unsafe_code)]

use pulp::{Arch, Simd, WithSimd};

use super::ViewMut;

/// The height of a tile.
pub(super) const TILE_ROWS: usize = 6;

/// Floats in a cache line.
pub(super) const LINE: usize = 16;

/// Asks for the `count` floats from `start` on to be brought into the cache. They need not exist.
#[inline(always)]
pub(super) fn prefetch(values: &[f32], start: usize, count: usize) {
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

/// A tile's sums must stay in registers: 6 × 2 of 16, or 6 × 4 of 32.
const fn has_many_registers<S: Simd>() -> bool {
    S::REGISTER_COUNT >= 32
}

impl WithSimd for Slab<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        match has_many_registers::<S>() {
            true => self.multiply::<S, 4>(simd),
            false => self.multiply::<S, 2>(simd),
        }
    }
}

impl Slab<'_> {
    #[inline(always)]
    fn multiply<S: Simd, const VECTORS: usize>(mut self, simd: S) {
        let (height, width, depth) = (self.out.height(), self.out.width(), self.depth);
        let panel_width = VECTORS * S::F32_LANES;
        for column in (0..width).step_by(panel_width) {
            let panel = S::as_simd_f32s(&self.panels[column * depth..][..panel_width * depth]).0;
            let panel = panel.as_chunks::<VECTORS>().0;
            let mut row = 0;
            while row < height {
                let rest = height - row;
                let (rows, values, strides) = match self.left {
                    // Two middling tiles beat a full one and a thin one, which waits on its sums.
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
                // While this tile is summed, its outputs and a share of the next panel are fetched.
                for row in row..row + rows {
                    prefetch(self.out.values, row * self.out.stride + column, panel_width + 1);
                }
                let next = (column + panel_width) * depth + 3 * row * panel_width;
                prefetch(self.panels, next, 3 * TILE_ROWS * panel_width);
                let at = (row, column);
                match rows {
                    1 => self.store(simd, at, tile::<S, 1, VECTORS>(simd, values, strides, panel)),
                    2 => self.store(simd, at, tile::<S, 2, VECTORS>(simd, values, strides, panel)),
                    3 => self.store(simd, at, tile::<S, 3, VECTORS>(simd, values, strides, panel)),
                    4 => self.store(simd, at, tile::<S, 4, VECTORS>(simd, values, strides, panel)),
                    5 => self.store(simd, at, tile::<S, 5, VECTORS>(simd, values, strides, panel)),
                    _ => self.store(simd, at, tile::<S, 6, VECTORS>(simd, values, strides, panel)),
                }
                row += rows;
            }
        }
    }

    #[inline(always)]
    fn store<S: Simd, const ROWS: usize, const VECTORS: usize>(
        &mut self,
        simd: S,
        (row, column): (usize, usize),
        sums: [[S::f32s; VECTORS]; ROWS],
    ) {
        let accumulate = self.accumulate;
        for (offset, sums) in sums.into_iter().enumerate() {
            let line = &mut self.out.row_mut(row + offset)[column..];
            if let Some(line) = S::as_mut_simd_f32s(line).0.first_chunk_mut::<VECTORS>() {
                for (old, sum) in line.iter_mut().zip(sums) {
                    *old = if accumulate { simd.add_f32s(*old, sum) } else { sum };
                }
                continue;
            }
            for (old, &sum) in line.iter_mut().zip(pulp::bytemuck::cast_slice::<_, f32>(&sums)) {
                *old = if accumulate { *old + sum } else { sum };
            }
        }
    }
}

/// Every sum runs over `k` in order, so a result does not depend on the tile that holds it.
#[inline(always)]
fn tile<S: Simd, const ROWS: usize, const VECTORS: usize>(
    simd: S,
    left: &[f32],
    (row_stride, step): (usize, usize),
    panel: &[[S::f32s; VECTORS]],
) -> [[S::f32s; VECTORS]; ROWS] {
    assert!((ROWS - 1) * row_stride + panel.len().saturating_sub(1) * step < left.len());
    let mut sums = [[simd.splat_f32s(0.0); VECTORS]; ROWS];
    for (k, &right) in panel.iter().enumerate() {
        for (row, sums) in sums.iter_mut().enumerate() {
            // SAFETY: the index is at most the one that the assertion checked.
            let factor =
                simd.splat_f32s(unsafe { *left.get_unchecked(row * row_stride + k * step) });
            for (sum, right) in sums.iter_mut().zip(right) {
                *sum = simd.mul_add_e_f32s(factor, right, *sum);
            }
        }
    }
    sums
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
        slab.multiply::<_, VECTORS>(pulp::Scalar);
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
