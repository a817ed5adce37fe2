//! The bfloat16 instructions of AVX-512, which Zen 4 and later processors have.
//!
//! `vdpbf16ps` reads each 32-bit word as two bfloat16 values, and adds both of their products to a
//! float32 sum. Such a word is called a pair here. Pairs are stored in `f32` slices, so that they
//! share the buffers, the layout and the loops of the float32 product.

#![allow(unsafe_code)]

use std::arch::x86_64::{
    __m512, __m512bh, __m512i, _mm512_castsi512_ps, _mm512_cvtne2ps_pbh, _mm512_dpbf16_ps,
    _mm512_mask_storeu_ps, _mm512_maskz_loadu_ps, _mm512_permutexvar_epi16,
};
use std::mem::transmute;

use pulp::bytemuck::cast;
use pulp::f32x16;
use pulp::x86::V4;

use super::tile::Slab;

/// Floats in a vector.
pub(crate) const LANES: usize = 16;

/// A value of this type proves that the processor has the instructions.
#[derive(Clone, Copy, Debug)]
pub(super) struct Avx512Bf16(V4);

impl Avx512Bf16 {
    pub(super) fn detect() -> Option<Self> {
        V4::try_new().filter(|_| is_x86_feature_detected!("avx512bf16")).map(Self)
    }

    /// Pair `i` is `values[2i]` and `values[2i + 1]`. A missing value counts as zero.
    pub(super) fn pair_neighbours(self, values: &[f32], pairs: &mut [f32]) {
        // SAFETY: `self` proves that the processor has the instructions.
        unsafe { pair_neighbours(values, pairs) }
    }

    /// Pair `i` is `first[i]` and `second[i]`. A missing value counts as zero.
    pub(super) fn pair_rows(self, first: &[f32], second: &[f32], pairs: &mut [f32]) {
        // SAFETY: as above.
        unsafe { pair_rows(first, second, pairs) }
    }

    /// Computes a slab whose factors both hold pairs.
    pub(super) fn multiply(self, slab: Slab<'_>) {
        // SAFETY: as above.
        unsafe { multiply(self.0, slab) }
    }
}

#[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl,avx512bf16")]
fn multiply(simd: V4, slab: Slab<'_>) {
    // SAFETY: both types are 512 bits, and any bits are valid in either.
    let pairs = |words| unsafe { transmute::<f32x16, __m512bh>(words) };
    slab.multiply::<V4, 4>(simd, |left, right, sums| {
        cast(_mm512_dpbf16_ps(cast(sums), pairs(left), pairs(right)))
    });
}

#[target_feature(enable = "avx512f,avx512bw,avx512bf16")]
fn pair_neighbours(values: &[f32], pairs: &mut [f32]) {
    for (index, pairs) in pairs.chunks_mut(LANES).enumerate() {
        let start = 2 * index * LANES;
        store(pairs, round(load(values, start), load(values, start + LANES)));
    }
}

#[target_feature(enable = "avx512f,avx512bw,avx512bf16")]
fn pair_rows(first: &[f32], second: &[f32], pairs: &mut [f32]) {
    let alternating: [u16; 2 * LANES] = std::array::from_fn(|i| (i / 2 + i % 2 * LANES) as u16);
    for (index, pairs) in pairs.chunks_mut(LANES).enumerate() {
        let rounded = round(load(first, index * LANES), load(second, index * LANES));
        store(pairs, _mm512_permutexvar_epi16(cast(alternating), rounded));
    }
}

/// The 16 values of `first` and then the 16 of `second`, in bfloat16.
#[inline]
#[target_feature(enable = "avx512f,avx512bf16")]
fn round(first: __m512, second: __m512) -> __m512i {
    // SAFETY: both types are 512 bits, and any bits are valid in either.
    unsafe { transmute::<__m512bh, __m512i>(_mm512_cvtne2ps_pbh(second, first)) }
}

/// The 16 values from `start` on, with zeros past the end of the slice.
#[inline]
#[target_feature(enable = "avx512f")]
pub(crate) fn load(values: &[f32], start: usize) -> __m512 {
    let rest = values.get(start..).unwrap_or_default();
    match rest.first_chunk::<LANES>() {
        Some(whole) => cast(*whole),
        // SAFETY: the mask covers only lanes inside the slice, and the others are not read.
        None => unsafe { _mm512_maskz_loadu_ps((1 << rest.len()) - 1, rest.as_ptr()) },
    }
}

/// Writes as many of the 16 words as `pairs` has room for.
#[inline]
#[target_feature(enable = "avx512f")]
fn store(pairs: &mut [f32], words: __m512i) {
    match pairs.first_chunk_mut::<LANES>() {
        Some(whole) => *whole = cast(words),
        None => {
            let mask = (1 << pairs.len()) - 1;
            // SAFETY: the mask covers only lanes inside the slice, and the others are not written.
            unsafe { _mm512_mask_storeu_ps(pairs.as_mut_ptr(), mask, _mm512_castsi512_ps(words)) }
        }
    }
}
