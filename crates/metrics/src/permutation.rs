//! The paired permutation test, and the correction for making several.

use rand::{Rng, RngExt};

use crate::comparison::Ratios;
use crate::metric::{Ratio, sum};
use crate::{Metric, RESAMPLES};

/// Up to this many documents on which the models differ, every way of swapping them is tried.
const MAX_EXACT: usize = 16;

/// One corpus, with each model's seeds pooled.
struct Pooled {
    totals: [Ratio; 2],
    /// The first model's ratio less the second's, for each document where they differ.
    differences: Vec<Ratio>,
}

/// The two-sided chance of a mean difference this far from zero, if a coin toss decided for each
/// document which of its two results was the first model's.
pub(crate) fn swap_test(corpora: &[Ratios], metric: Metric, random: &mut impl Rng) -> f64 {
    let corpora = Vec::from_iter(corpora.iter().map(Pooled::of));
    let documents: usize = corpora.iter().map(|corpus| corpus.differences.len()).sum();
    // Bit i of `swaps` says whether the i-th differing document is swapped.
    let distance = |swaps: &[u64]| {
        let (mut place, mut total) = (0, 0.0);
        for Pooled { totals: [first, second], differences } in &corpora {
            let moved = sum(differences.iter().zip(place..).map(|(difference, at)| {
                let is_swapped = (swaps[at / 64] >> (at % 64) & 1) as f64;
                difference.map(|part| part * is_swapped)
            }));
            place += differences.len();
            total += metric.percent([first[0] - moved[0], first[1] - moved[1]])
                - metric.percent([second[0] + moved[0], second[1] + moved[1]]);
        }
        total.abs()
    };
    let mut swaps = vec![0; documents.div_ceil(64)];
    // Distances that are equal but for rounding must count as ties.
    let observed = distance(&swaps) - 1e-9;
    if documents <= MAX_EXACT {
        let ways = 1_u64 << documents;
        return (0..ways).filter(|&way| distance(&[way]) >= observed).count() as f64 / ways as f64;
    }
    let is_extreme = |_: &usize| {
        swaps.fill_with(|| random.random());
        distance(&swaps) >= observed
    };
    // What was observed counts too, so that a sampled p is never zero.
    ((0..RESAMPLES).filter(is_extreme).count() + 1) as f64 / (RESAMPLES + 1) as f64
}

impl Pooled {
    fn of(corpus: &Ratios) -> Self {
        let [first, second] = corpus.each_ref().map(|seeds| {
            let mean = |at| sum(seeds.iter().map(|seed: &Vec<Ratio>| seed[at]));
            let documents = (0..seeds[0].len()).map(mean);
            Vec::from_iter(documents.map(|ratio| ratio.map(|part| part / seeds.len() as f64)))
        });
        let differences = first.iter().zip(&second).map(|(a, b)| [a[0] - b[0], a[1] - b[1]]);
        Self {
            differences: differences.filter(|difference| *difference != [0.0; 2]).collect(),
            totals: [&first, &second].map(|ratios| sum(ratios.iter().copied())),
        }
    }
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
