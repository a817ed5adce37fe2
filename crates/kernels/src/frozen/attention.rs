//! Attention in float32 over short sequences, with nothing to pack.
//!
//! Each lane of a vector holds another query. A softmax then runs from vector to vector, and needs no
//! mask and no sum across lanes.

use std::array::from_fn;

use pulp::bytemuck::{cast_slice, cast_slice_mut};
use pulp::{Arch, Simd, WithSimd};

use crate::cpu::{View, ViewMut, exp};

/// So many independent sums keep the processor busy.
const SUMS: usize = 8;

/// `softmax(query × keyᵀ / √head width) × value` for each head of one sequence. A row of `joined` is
/// a token's query, key and value.
pub(super) fn attend(joined: View<'_>, heads: usize, out: ViewMut<'_>) {
    Arch::new().dispatch(Attention { joined, heads, out });
}

struct Attention<'a> {
    joined: View<'a>,
    heads: usize,
    out: ViewMut<'a>,
}

impl WithSimd for Attention<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { joined, heads, mut out } = self;
        let (tokens, hidden, lanes) = (out.height(), out.width(), S::F32_LANES);
        let (width, zero) = (hidden / heads, simd.splat_f32s(0.0));
        let mut queries = vec![zero; width];
        let mut scores = vec![zero; tokens.next_multiple_of(SUMS)];
        for column in (0..hidden).step_by(width) {
            let [query, key, value] = from_fn(|part| {
                joined.columns(part * hidden + column..part * hidden + column + width)
            });
            for first in (0..tokens).step_by(lanes) {
                let count = lanes.min(tokens - first);
                for lane in 0..count {
                    for (vector, &x) in queries.iter_mut().zip(query.row(first + lane)) {
                        cast_slice_mut(std::slice::from_mut(vector))[lane] = x;
                    }
                }
                score(simd, &queries, key, &mut scores);
                softmax(simd, &mut scores[..tokens], (width as f32).sqrt().recip());
                let out = out.reborrow().rows(first..first + count).columns(column..column + width);
                mix(simd, &scores[..tokens], value, out);
            }
        }
    }
}

/// Each key's products with the queries, which have a vector for each of their columns.
#[inline(always)]
fn score<S: Simd>(simd: S, queries: &[S::f32s], keys: View<'_>, scores: &mut [S::f32s]) {
    for (block, scores) in scores.as_chunks_mut::<SUMS>().0.iter_mut().enumerate() {
        let mut rows = [&[][..]; SUMS];
        for (place, row) in rows.iter_mut().enumerate() {
            // The last block repeats the last key, if it lacks some.
            *row = &keys.row((block * SUMS + place).min(keys.height() - 1))[..queries.len()];
        }
        let mut sums = [simd.splat_f32s(0.0); SUMS];
        for (column, &query) in queries.iter().enumerate() {
            for (sum, key) in sums.iter_mut().zip(rows) {
                *sum = simd.mul_add_e_f32s(simd.splat_f32s(key[column]), query, *sum);
            }
        }
        *scores = sums;
    }
}

/// The softmax of `scale × scores` in each lane.
#[inline(always)]
fn softmax<S: Simd>(simd: S, scores: &mut [S::f32s], scale: f32) {
    let (mut most, mut total) = (scores[0], simd.splat_f32s(0.0));
    for &score in &*scores {
        most = simd.max_f32s(most, score);
    }
    for score in &mut *scores {
        *score = simd.sub_f32s(*score, most);
    }
    for score in cast_slice_mut::<_, f32>(scores) {
        *score = exp(*score * scale);
    }
    for &score in &*scores {
        total = simd.add_f32s(total, score);
    }
    let inverse = simd.div_f32s(simd.splat_f32s(1.0), total);
    for score in scores {
        *score = simd.mul_f32s(*score, inverse);
    }
}

/// Row `i` of `out` is the sum of the `values`, each by lane `i` of its weight.
#[inline(always)]
fn mix<S: Simd>(simd: S, weights: &[S::f32s], values: View<'_>, mut out: ViewMut<'_>) {
    let lanes = S::F32_LANES;
    for first in (0..out.height()).step_by(SUMS) {
        for column in (0..out.width()).step_by(lanes) {
            let mut sums = [simd.splat_f32s(0.0); SUMS];
            for (key, weights) in cast_slice::<_, f32>(weights).chunks_exact(lanes).enumerate() {
                let rest = &values.row(key)[column..];
                let value = match S::as_simd_f32s(rest).0.first() {
                    Some(&whole) => whole,
                    None => simd.partial_load_f32s(rest),
                };
                for (row, sum) in sums.iter_mut().enumerate() {
                    let weight = simd.splat_f32s(weights[(first / SUMS * SUMS + row) % lanes]);
                    *sum = simd.mul_add_e_f32s(weight, value, *sum);
                }
            }
            for (row, sum) in (first..out.height()).zip(sums) {
                let rest = &mut out.row_mut(row)[column..];
                match S::as_mut_simd_f32s(rest).0.first_mut() {
                    Some(whole) => *whole = sum,
                    None => simd.partial_store_f32s(rest, sum),
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::frozen::noise;
    use crate::{Backend, Matrix, Precision, Sequences, attention, download, upload};

    #[test]
    fn matches_the_fused_operation_with_and_without_vector_instructions() {
        let device = Backend::Ndarray.device().unwrap();
        for (tokens, heads, width) in [(1, 1, 1), (7, 3, 21), (16, 2, 64), (35, 2, 40)] {
            let joined = noise(tokens, 3 * width, 2.0);
            let parts = from_fn(|part| {
                let copy = |row, line: &mut [f32]| {
                    line.copy_from_slice(&joined.row(row)[part * width..][..width]);
                };
                upload(Matrix::from_rows(tokens, width, copy), &device)
            });
            let sequences = Sequences::new(&[tokens]);
            let expected = download(attention(parts, &sequences, heads, None, Precision::F32));
            for arch in [Arch::new(), Arch::Scalar] {
                let mut found = Matrix::zeros(tokens, width);
                arch.dispatch(Attention { joined: joined.view(), heads, out: found.view_mut() });
                let mut pairs = found.values().iter().zip(expected.values());
                assert!(pairs.all(|(a, b)| (a - b).abs() < 1e-5), "{tokens} tokens, {arch:?}");
            }
        }
    }
}
