//! Whether one model's Pk really differs from another's.

use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::{Counts, bootstrap, permutation};

/// How many times the bootstrap and the permutation test draw.
pub const RESAMPLES: usize = 10_000;

/// Two models' results on one corpus, as `[seed][document]`.
///
/// Both list the same documents in the same order. A model has at least one seed, and the same
/// seeds in the same order on every corpus.
#[derive(Clone, Debug)]
pub struct Paired<'a> {
    /// The first model's counts.
    pub first: Vec<&'a [Counts]>,
    /// The second model's counts.
    pub second: Vec<&'a [Counts]>,
}

/// The first model's Pk less the second's, on each corpus and on average.
#[derive(Clone, Debug, PartialEq)]
pub struct Comparison {
    /// One difference a corpus, with `p` corrected for their number by Holm's method.
    pub corpora: Vec<Difference>,
    /// The difference in the unweighted mean over the corpora. It is one test, so `p` is as it is.
    pub mean: Difference,
}

/// A difference in Pk, in points. Below zero, the first model is the better.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Difference {
    /// The difference between the two means over seeds.
    pub estimate: f64,
    /// The 95% percentile bootstrap interval, over documents and seeds.
    pub interval: (f64, f64),
    /// Two-sided, from a paired permutation test over documents. It takes the seeds as fixed.
    pub p: f64,
}

impl Comparison {
    /// Compares two models on one or more corpora. The same input gives the same output.
    pub fn of(corpora: &[Paired]) -> Self {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
        let (intervals, mean_interval) = bootstrap::intervals(corpora, &mut random);
        let shares: Vec<_> = corpora.iter().map(Paired::document_shares).collect();
        let mut difference = |shares: &[f64], interval| Difference {
            estimate: shares.iter().sum(),
            interval,
            p: permutation::sign_flip_test(shares, &mut random),
        };
        let shares_of_mean: Vec<_> =
            (shares.iter().flatten()).map(|share| share / corpora.len() as f64).collect();
        let mean = difference(&shares_of_mean, mean_interval);
        let mut corpora: Vec<_> = (shares.iter().zip(intervals))
            .map(|(shares, interval)| difference(shares, interval))
            .collect();
        permutation::holm(corpora.iter_mut().map(|each| &mut each.p).collect());
        Self { corpora, mean }
    }
}

impl Paired<'_> {
    pub(crate) fn documents(&self) -> &[Counts] {
        self.first.first().copied().unwrap_or_default()
    }

    /// What each document adds to the difference. Swapping the two models on one document
    /// changes the sign of its share and nothing else, since windows depend on the reference alone.
    fn document_shares(&self) -> Vec<f64> {
        let windows: usize = self.documents().iter().map(Counts::windows).sum();
        let mean_errors = |seeds: &[&[Counts]], document: usize| {
            let errors: usize = seeds.iter().map(|seed| seed[document].pk_errors()).sum();
            errors as f64 / seeds.len() as f64
        };
        (0..self.documents().len())
            .map(|at| mean_errors(&self.first, at) - mean_errors(&self.second, at))
            .map(|errors| 100.0 * errors / windows.max(1) as f64)
            .collect()
    }
}
