//! How the factors of a product are stored while they are multiplied.
//!
//! The product's loops work on 32-bit words, and one *step* along the inner dimension is one word.
//! A word holds one value, or two bfloat16 values on a processor that can multiply such pairs.

use std::ops::Range;

#[cfg(target_arch = "x86_64")]
use super::avx512_bf16::Avx512Bf16;
use super::math::vectorised;
use super::tile::{Slab, prefetch};
use super::view::View;
use crate::precision::Precision;

/// How many rows ahead to prefetch. The processor does not foresee the jump from row to row.
const ROWS_AHEAD: usize = 8;

#[derive(Clone, Copy, Debug)]
pub(super) enum Encoding {
    /// The float32 value as it is.
    Exact,
    /// A float32 that is rounded to bfloat16. It is no faster than `Exact`, but it gives the
    /// setting the same meaning on processors that lack bfloat16 instructions.
    Rounded,
    /// Two bfloat16 values that are neighbours along the inner dimension.
    #[cfg(target_arch = "x86_64")]
    Pairs(Avx512Bf16),
}

/// Whether this processor has an instruction that multiplies bfloat16 values.
pub(crate) fn multiplies_bf16() -> bool {
    !matches!(Encoding::of(Precision::Bf16), Encoding::Rounded)
}

impl Encoding {
    /// The fastest encoding that this processor has for `precision`.
    pub(super) fn of(precision: Precision) -> Self {
        if precision == Precision::F32 {
            return Self::Exact;
        }
        #[cfg(target_arch = "x86_64")]
        if let Some(instructions) = Avx512Bf16::detect() {
            return Self::Pairs(instructions);
        }
        Self::Rounded
    }

    /// The number of steps in an inner dimension of `depth` values.
    pub(super) fn steps(self, depth: usize) -> usize {
        depth.div_ceil(self.values_a_step())
    }

    /// The values that `steps` cover, in an inner dimension of `depth` values.
    pub(super) fn values_of(self, steps: &Range<usize>, depth: usize) -> Range<usize> {
        steps.start * self.values_a_step()..depth.min(steps.end * self.values_a_step())
    }

    /// The words for a run of values along the inner dimension. They are written to the start of
    /// `buffer`, unless the values can serve as they are.
    #[inline(always)]
    pub(super) fn along<'a>(self, values: &'a [f32], buffer: &'a mut [f32]) -> &'a [f32] {
        let words = &mut buffer[..self.steps(values.len())];
        match self {
            Self::Exact => return values,
            Self::Rounded => round_all(values, words),
            #[cfg(target_arch = "x86_64")]
            Self::Pairs(instructions) => instructions.pair_neighbours(values, words),
        }
        words
    }

    /// Each column's word at one step, for a factor whose inner dimension runs down its rows.
    /// `buffer` is used as in [`Self::along`].
    #[inline(always)]
    pub(super) fn across<'a>(
        self,
        factor: View<'a>,
        step: usize,
        buffer: &'a mut [f32],
    ) -> &'a [f32] {
        let (row, words) = (step * self.values_a_step(), &mut buffer[..factor.width()]);
        for later in row + ROWS_AHEAD..row + ROWS_AHEAD + self.values_a_step() {
            // One more value, because a row need not start on a cache line.
            prefetch(factor.values, later * factor.stride, factor.width() + 1);
        }
        match self {
            Self::Exact => return factor.row(row),
            Self::Rounded => round_all(factor.row(row), words),
            #[cfg(target_arch = "x86_64")]
            Self::Pairs(instructions) => {
                let next = if row + 1 < factor.height() { factor.row(row + 1) } else { &[] };
                instructions.pair_rows(factor.row(row), next, words);
            }
        }
        words
    }

    /// Computes a slab whose factors are in this encoding.
    pub(super) fn multiply(self, slab: Slab<'_>) {
        match self {
            Self::Exact | Self::Rounded => pulp::Arch::new().dispatch(slab),
            #[cfg(target_arch = "x86_64")]
            Self::Pairs(instructions) => instructions.multiply(slab),
        }
    }

    #[inline(always)]
    fn values_a_step(self) -> usize {
        match self {
            Self::Exact | Self::Rounded => 1,
            #[cfg(target_arch = "x86_64")]
            Self::Pairs(_) => 2,
        }
    }
}

fn round_all(values: &[f32], rounded: &mut [f32]) {
    vectorised(
        #[inline(always)]
        || {
            for (rounded, &value) in rounded.iter_mut().zip(values) {
                *rounded = round(value);
            }
        },
    );
}

/// The nearest bfloat16, as AVX-512 rounds: a tie goes to the even neighbour, and a subnormal
/// becomes zero.
#[inline(always)]
pub(super) fn round(value: f32) -> f32 {
    let bits = value.to_bits();
    let nearest = bits.wrapping_add(0x7fff + ((bits >> 16) & 1)) & 0xffff_0000;
    if value.is_nan() {
        value
    } else if value.abs() < f32::MIN_POSITIVE {
        0.0
    } else {
        f32::from_bits(nearest)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_of_bfloat16_rounds_alike() {
        // Between 256 and 512, the bfloat16 values are the even numbers.
        let cases = [
            (256.9, 256.0),
            (257.0, 256.0),
            (257.1, 258.0),
            (-259.0, -260.0),
            (1e-39, 0.0),
            (f32::MAX, f32::INFINITY),
            (f32::NEG_INFINITY, f32::NEG_INFINITY),
            (f32::from_bits(0x7f80_0001), f32::NAN),
            (f32::from_bits(u32::MAX), f32::NAN),
        ];
        for encoding in [Encoding::Rounded, Encoding::of(Precision::Bf16)] {
            for (value, expected) in cases {
                // The second value of a pair lies in the word's high half, as a float32's does.
                let values = [0.0, value];
                let found = *encoding.along(&values, &mut [0.0; 2]).last().unwrap();
                let is_right = found == expected || found.is_nan() && expected.is_nan();
                assert!(is_right, "{encoding:?} rounds {value} to {found}");
            }
        }
    }
}
