//! Arithmetic without branches or calls, which the compiler turns into vector instructions.

use std::f32::consts::LOG2_E;

/// Runs `work` compiled for the widest instructions that this processor has. Only code that is
/// inlined into it gains, so the closure must be marked `#[inline(always)]`.
#[inline(always)]
pub fn vectorised<R>(work: impl FnOnce() -> R) -> R {
    pulp::Arch::new().dispatch(work)
}

/// eˣ, with a relative error of about 2e-7. x is clamped to ±60, so that products of the result do
/// not become subnormals, which are slow.
#[inline(always)]
pub fn exp(x: f32) -> f32 {
    // Adding 1.5 × 2²³ rounds to an integer and leaves that integer in the low bits.
    const ROUNDER: f32 = 12_582_912.0;
    // ln 2 is split in two. The first part has so few bits that its multiples are exact.
    const LN_2_HIGH: f32 = 355.0 / 512.0;
    const LN_2_LOW: f32 = -2.121_944_4e-4;
    let x = x.clamp(-60.0, 60.0);
    let shifted = x * LOG2_E + ROUNDER;
    let power = shifted - ROUNDER;
    let rest = x - power * LN_2_HIGH - power * LN_2_LOW;
    let square = rest * rest;
    let high = (1.0 / 24.0 + rest * (1.0 / 120.0)) + square * (1.0 / 720.0);
    let series = (1.0 + rest) + square * ((0.5 + rest * (1.0 / 6.0)) + square * high);
    series * f32::from_bits(shifted.to_bits().wrapping_add(127) << 23)
}

#[inline(always)]
pub(crate) fn sigmoid(x: f32) -> f32 {
    1.0 / (1.0 + exp(-x))
}

#[inline(always)]
pub(crate) fn tanh(x: f32) -> f32 {
    1.0 - 2.0 / (1.0 + exp(2.0 * x))
}

/// `sum += scale × values`.
#[inline(always)]
pub fn add_scaled(sum: &mut [f32], scale: f32, values: &[f32]) {
    for (sum, value) in sum.iter_mut().zip(values) {
        *sum += scale * value;
    }
}

/// The sum of the products.
#[inline(always)]
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    // The compiler may not reorder a single float sum, so it could not vectorise one. It can
    // vectorise sixteen separate sums.
    let mut sums = [0.0f32; 16];
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<16>(), b.as_chunks::<16>());
    for (a, b) in a.iter().zip(b) {
        for lane in 0..16 {
            sums[lane] += a[lane] * b[lane];
        }
    }
    sums.iter().sum::<f32>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f32>()
}

/// The largest value.
#[inline(always)]
pub fn maximum(values: &[f32]) -> f32 {
    // As in `dot`, sixteen separate results let the compiler use vector instructions.
    let larger = |a: f32, b: f32| if a > b { a } else { b };
    let mut most = [f32::NEG_INFINITY; 16];
    let (chunks, rest) = values.as_chunks::<16>();
    for chunk in chunks {
        for lane in 0..16 {
            most[lane] = larger(most[lane], chunk[lane]);
        }
    }
    most.iter().chain(rest).copied().fold(f32::NEG_INFINITY, larger)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gates_match_the_standard_library() {
        for x in (-5000..5000).map(|step| step as f32 / 100.0) {
            assert!((exp(x) / x.exp() - 1.0).abs() < 5e-7, "exp({x})");
            assert!((tanh(x) - x.tanh()).abs() < 3e-7, "tanh({x})");
        }
        assert_eq!((sigmoid(f32::INFINITY), tanh(-1e30)), (1.0, -1.0));
    }

    #[test]
    fn the_maximum_is_found_in_any_place() {
        for place in 0..37 {
            let mut values = [-3.0; 37];
            values[place] = -1.0;
            assert_eq!(maximum(&values), -1.0);
        }
    }

    #[test]
    fn a_nan_is_not_hidden() {
        assert!(sigmoid(f32::NAN).is_nan() && tanh(f32::NAN).is_nan());
    }
}
