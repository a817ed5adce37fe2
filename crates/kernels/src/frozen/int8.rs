//! Products of 8-bit integers, with the VNNI instructions of AVX-512.
//!
//! `vpdpbusd` multiplies the four unsigned bytes of a word by the four signed bytes of another, and
//! adds the products to a 32-bit sum. Each row of the input, and each output's weights, have a scale of
//! their own.
//!
//! A few of BERT's channels are far larger than the rest, and would leave the rest few of the 255
//! levels. So both factors first go through a Hadamard transform, which spreads each channel over
//! eight and leaves the product as it is. For MiniLM that halves the squared error.

#![allow(unsafe_code)]

use std::arch::x86_64::{
    __m512, __m512i, _MM_HINT_T1, _mm_prefetch, _mm512_abs_ps, _mm512_add_ps, _mm512_cvtepi32_epi8,
    _mm512_cvtepi32_ps, _mm512_cvtps_epi32, _mm512_cvttps_epi32, _mm512_dpbusd_epi32,
    _mm512_fmadd_ps, _mm512_max_ps, _mm512_min_ps, _mm512_mul_ps, _mm512_permutex2var_ps,
    _mm512_reduce_max_ps, _mm512_set1_epi32, _mm512_set1_ps, _mm512_setzero_ps,
    _mm512_setzero_si512, _mm512_sub_ps,
};
use std::array::from_fn;
use std::sync::LazyLock;

use pulp::bytemuck::{cast, cast_slice, cast_slice_mut};
use pulp::x86::V4;

use crate::cpu::avx512_bf16::{LANES, load};
use crate::cpu::{View, ViewMut};
use crate::ops::gelu_in_place;

/// The vectors that one Hadamard transform mixes, lane by lane.
const MIXED: usize = 8;
/// A row is padded with zeros to a multiple of this many values.
const GROUP: usize = MIXED * LANES;
/// A tile's sums fill 24 of the 32 registers.
const TILE_ROWS: usize = 6;
const TILE_VECTORS: usize = 4;
/// The outputs in a panel of the weights.
const PANEL: usize = TILE_VECTORS * LANES;
/// This is added to the input's integers, which the instruction takes unsigned.
const ZERO_POINT: u8 = 128;

/// A value of this type proves that the processor has the instructions.
#[derive(Clone, Copy, Debug)]
pub(super) struct Vnni(());

impl Vnni {
    pub(super) fn detect() -> Option<Self> {
        (V4::is_available() && is_x86_feature_detected!("avx512vnni")).then_some(Self(()))
    }
}

/// A word for each output of a panel.
type Line = [__m512i; TILE_VECTORS];

/// A linear layer's weight in 8 bits. It can be made only on a processor that has the instructions.
pub(super) struct Quantised {
    /// `[panel][step]`, where a step is four inputs.
    lines: Vec<Line>,
    steps: usize,
    /// Where each output's sum starts, so that the input's zero point cancels.
    starts: Vec<Line>,
    scales: Vec<f32>,
}

impl Quantised {
    /// `weight` is `[outputs, inputs]`.
    pub(super) fn new(_: Vnni, weight: View<'_>) -> Self {
        // SAFETY: the first argument proves that the processor has the instructions.
        unsafe { Self::pack(weight) }
    }

    /// `out = input × weightᵀ + bias`, or its GELU.
    pub(super) fn multiply<const GELU: bool>(
        &self,
        input: View<'_>,
        bias: &[f32],
        out: ViewMut<'_>,
    ) {
        // SAFETY: `new` has seen the proof.
        unsafe { self.multiply_tiles::<GELU>(input, bias, out) }
    }

    #[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl,avx512vnni")]
    fn pack(weight: View<'_>) -> Self {
        let Rows { words, steps, mut scales } = Rows::quantise(weight, 0);
        let (panels, zeros) =
            (scales.len().div_ceil(PANEL), [_mm512_setzero_si512(); TILE_VECTORS]);
        let (mut lines, mut starts) = (vec![zeros; panels * steps], vec![zeros; panels]);
        for (output, row) in words.chunks_exact(steps).enumerate() {
            let panel = &mut lines[output / PANEL * steps..];
            for (line, &word) in panel.iter_mut().zip(row) {
                cast_slice_mut(line)[output % PANEL] = word;
            }
            let sum: i32 = cast_slice::<_, i8>(row).iter().map(|&byte| i32::from(byte)).sum();
            cast_slice_mut(&mut starts)[output] = sum.wrapping_mul(-i32::from(ZERO_POINT));
        }
        // The two transforms together multiply the product by the number of values that they mix.
        scales.iter_mut().for_each(|scale| *scale /= MIXED as f32);
        Self { lines, steps, starts, scales }
    }

    #[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl,avx512vnni")]
    fn multiply_tiles<const GELU: bool>(
        &self,
        input: View<'_>,
        bias: &[f32],
        mut out: ViewMut<'_>,
    ) {
        let (left, height, gelu) = (Rows::quantise(input, ZERO_POINT), input.height(), &*PARABOLAS);
        assert_eq!([left.steps, height], [self.steps, out.height()]);
        for (index, panel) in self.lines.chunks_exact(self.steps).enumerate() {
            let column = index * PANEL;
            let part = |values| from_fn(|vector| load(values, column + vector * LANES));
            let [scales, bias]: [[__m512; TILE_VECTORS]; 2] = [part(&self.scales), part(bias)];
            for (tile, first) in (0..height).step_by(TILE_ROWS).enumerate() {
                // The last tile repeats the last row, if it lacks some.
                let rows: [usize; TILE_ROWS] = from_fn(|row| (first + row).min(height - 1));
                // The first tiles each fetch a part of the next panel.
                let later = panel.as_ptr_range().end.cast::<__m512i>();
                let later = later.wrapping_add(tile.min(TILE_VECTORS - 1) * self.steps);
                let sums = sums(rows.map(|row| left.row(row)), panel, self.starts[index], later);
                for (sums, row) in sums.into_iter().zip(rows) {
                    let mut values = [_mm512_set1_ps(left.scales[row]); TILE_VECTORS];
                    for (vector, value) in values.iter_mut().enumerate() {
                        let sum = _mm512_mul_ps(_mm512_cvtepi32_ps(sums[vector]), *value);
                        let sum = _mm512_fmadd_ps(sum, scales[vector], bias[vector]);
                        *value = if GELU { gelu.at(sum) } else { sum };
                    }
                    let line = &mut out.row_mut(row)[column..];
                    match line.first_chunk_mut::<PANEL>() {
                        Some(whole) => *whole = cast(values),
                        None => {
                            line.copy_from_slice(&cast::<_, [f32; PANEL]>(values)[..line.len()])
                        }
                    }
                }
            }
        }
    }
}

/// One tile's sums. Meanwhile it asks for a cache line a step, from `later` on.
#[inline]
#[target_feature(enable = "avx512f,avx512vnni")]
fn sums(
    rows: [&[i32]; TILE_ROWS],
    panel: &[Line],
    start: Line,
    later: *const __m512i,
) -> [Line; TILE_ROWS] {
    assert!(rows.iter().all(|row| row.len() == panel.len()));
    let mut sums = [start; TILE_ROWS];
    for (step, line) in panel.iter().enumerate() {
        _mm_prefetch(later.wrapping_add(step).cast(), _MM_HINT_T1);
        for (sums, row) in sums.iter_mut().zip(rows) {
            // SAFETY: the assertion checked that the row has a word for each step.
            let word = _mm512_set1_epi32(unsafe { *row.get_unchecked(step) });
            for (sum, &weights) in sums.iter_mut().zip(line) {
                *sum = _mm512_dpbusd_epi32(*sum, word, weights);
            }
        }
    }
    sums
}

/// Rows of bytes, four to a word, each with the scale that turns it back into floats.
struct Rows {
    words: Vec<i32>,
    steps: usize,
    scales: Vec<f32>,
}

impl Rows {
    /// Transforms each row, scales it to ±127, rounds it, and adds `zero_point`.
    #[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl")]
    fn quantise(values: View<'_>, zero_point: u8) -> Self {
        let groups = values.width().div_ceil(GROUP);
        let steps = groups * GROUP / size_of::<i32>();
        let (mut words, mut scales) = (vec![0; values.height() * steps], Vec::new());
        let mut mixed = vec![[_mm512_setzero_ps(); MIXED]; groups];
        for (row, words) in words.chunks_exact_mut(steps).enumerate() {
            let (row, mut most) = (values.row(row), _mm512_set1_ps(1e-20));
            for (group, values) in mixed.iter_mut().zip(row.chunks(GROUP)) {
                *group = hadamard(match values.first_chunk::<GROUP>() {
                    Some(whole) => cast(*whole),
                    None => from_fn(|vector| load(values, vector * LANES)),
                });
                for &vector in &*group {
                    most = _mm512_max_ps(most, _mm512_abs_ps(vector));
                }
            }
            let most = _mm512_reduce_max_ps(most);
            let (factor, shift) = (_mm512_set1_ps(127.0 / most), _mm512_set1_ps(zero_point.into()));
            for (bytes, &vector) in
                words.as_chunks_mut::<4>().0.iter_mut().zip(mixed.as_flattened())
            {
                let integers = _mm512_cvtps_epi32(_mm512_fmadd_ps(vector, factor, shift));
                *bytes = cast(_mm512_cvtepi32_epi8(integers));
            }
            scales.push(most / 127.0);
        }
        Self { words, steps, scales }
    }

    #[inline(always)]
    fn row(&self, row: usize) -> &[i32] {
        &self.words[row * self.steps..][..self.steps]
    }
}

#[inline]
#[target_feature(enable = "avx512f")]
fn hadamard(mut vectors: [__m512; MIXED]) -> [__m512; MIXED] {
    for _ in 0..MIXED.ilog2() {
        let old = vectors;
        for pair in 0..MIXED / 2 {
            vectors[pair] = _mm512_add_ps(old[2 * pair], old[2 * pair + 1]);
            vectors[pair + MIXED / 2] = _mm512_sub_ps(old[2 * pair], old[2 * pair + 1]);
        }
    }
    vectors
}

/// GELU as a parabola for each of 32 intervals, which takes a quarter of the exact one's instructions.
/// Its error is under 4e-4, far less than that of the rounding to 8 bits.
struct Parabolas {
    /// The coefficients of 1, x and x², each for every interval.
    coefficients: [[__m512; 2]; 3],
}

static PARABOLAS: LazyLock<Parabolas> = LazyLock::new(Parabolas::fit);

impl Parabolas {
    const COUNT: usize = 2 * LANES;
    const WIDTH: f32 = 0.25;

    /// Each parabola meets GELU at its interval's ends and middle.
    fn fit() -> Self {
        let mut all: [[f32; 3]; Self::COUNT] = from_fn(|interval| {
            let half = Self::WIDTH / 2.0;
            let middle = (interval as f32 - LANES as f32) * Self::WIDTH + half;
            let mut values = [middle - half, middle, middle + half];
            gelu_in_place(&mut values);
            let square = (values[0] - 2.0 * values[1] + values[2]) / (2.0 * half * half);
            let slope = (values[2] - values[0]) / Self::WIDTH - 2.0 * square * middle;
            [values[1] - (slope + square * middle) * middle, slope, square]
        });
        // The outer intervals have no end, and there GELU is 0 and x.
        (all[0], all[Self::COUNT - 1]) = ([0.0; 3], [0.0, 1.0, 0.0]);
        Self { coefficients: from_fn(|power| cast(all.map(|parabola| parabola[power]))) }
    }

    #[inline]
    #[target_feature(enable = "avx512f")]
    fn at(&self, x: __m512) -> __m512 {
        let place =
            _mm512_fmadd_ps(x, _mm512_set1_ps(1.0 / Self::WIDTH), _mm512_set1_ps(LANES as f32));
        let place = _mm512_min_ps(place, _mm512_set1_ps((Self::COUNT - 1) as f32));
        let interval = _mm512_cvttps_epi32(_mm512_max_ps(place, _mm512_setzero_ps()));
        let of = |[low, high]: [__m512; 2]| _mm512_permutex2var_ps(low, interval, high);
        let [constant, slope, square] = self.coefficients;
        _mm512_fmadd_ps(_mm512_fmadd_ps(of(square), x, of(slope)), x, of(constant))
    }
}
