//! The paired permutation test, and the correction for making several.

use rand::{Rng, RngExt};

use crate::RESAMPLES;

/// Up to this many differences, every assignment of signs is tried.
const MAX_EXACT: usize = 16;

/// The two-sided chance of a sum this far from zero if each difference's sign were a coin toss.
pub(crate) fn sign_flip_test(differences: &[f64], random: &mut impl Rng) -> f64 {
    let differences: Vec<f64> =
        (differences.iter().copied()).filter(|&difference| difference != 0.0).collect();
    // Sums that are equal but for rounding must count as ties.
    let rounding = 1e-12 * differences.iter().map(|each| each.abs()).sum::<f64>();
    let observed = differences.iter().sum::<f64>().abs() - rounding;
    if differences.len() <= MAX_EXACT {
        let assignments = 1_u64 << differences.len();
        let extreme = (0..assignments)
            .filter(|&signs| signed_sum(&differences, signs).abs() >= observed)
            .count();
        return extreme as f64 / assignments as f64;
    }
    let mut random_sum = || -> f64 {
        (differences.chunks(u64::BITS as usize))
            .map(|chunk| signed_sum(chunk, random.random()))
            .sum()
    };
    let extreme = (0..RESAMPLES).filter(|_| random_sum().abs() >= observed).count();
    // The observed assignment counts too, so that a sampled p is never zero.
    (extreme + 1) as f64 / (RESAMPLES + 1) as f64
}

/// The sum of up to 64 values, negating those whose bit is set in `signs`.
fn signed_sum(values: &[f64], signs: u64) -> f64 {
    (values.iter().enumerate())
        .map(|(bit, value)| value * (1.0 - 2.0 * ((signs >> bit) & 1) as f64))
        .sum()
}

/// Holm's correction, in place: the chance of any false finding among all the tests stays below
/// the level that each corrected p is held to.
pub(crate) fn holm(mut p_values: Vec<&mut f64>) {
    p_values.sort_by(|a, b| a.total_cmp(b));
    let tests = p_values.len();
    let mut floor = 0.0_f64;
    for (rank, p) in p_values.into_iter().enumerate() {
        floor = floor.max(*p * (tests - rank) as f64).min(1.0);
        *p = floor;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn holm_scales_by_rank_keeps_the_order_and_stops_at_one() {
        let mut p_values = [0.75, 0.125, 0.03125, 0.140625, 0.625];
        holm(p_values.iter_mut().collect());
        assert_eq!(p_values, [1.0, 0.5, 0.15625, 0.5, 1.0]);
    }
}
