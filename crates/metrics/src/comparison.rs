//! Whether one model's score really differs from another's.

use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::metric::{Ratio, sum};
use crate::{Counts, Metric, bootstrap, permutation};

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

/// The first model's score less the second's, on each corpus and on average.
#[derive(Clone, Debug, PartialEq)]
pub struct Comparison {
    /// One difference a corpus, with `p` corrected for their number by Holm's method.
    pub corpora: Vec<Difference>,
    /// The difference in the unweighted mean over the corpora. It is one test, so `p` is as it is.
    pub mean: Difference,
}

/// A difference in points.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Difference {
    /// The difference between the two means over seeds.
    pub estimate: f64,
    /// The 95% percentile bootstrap interval, over documents and seeds.
    pub interval: (f64, f64),
    /// Two-sided, from a paired permutation test over documents. It takes the seeds as fixed.
    pub p: f64,
}

/// A [`Paired`] under one metric, as `[model][seed][document]`.
pub(crate) type Ratios = [Vec<Vec<Ratio>>; 2];

impl Comparison {
    /// Compares two models on one or more corpora. The same input gives the same output.
    pub fn of(corpora: &[Paired], metric: Metric) -> Self {
        let ratios = |paired: &Paired| -> Ratios {
            let of_seed = |seed: &&[Counts]| seed.iter().map(|it| it.ratio(metric)).collect();
            [&paired.first, &paired.second].map(|seeds| seeds.iter().map(of_seed).collect())
        };
        let corpora = Vec::from_iter(corpora.iter().map(ratios));
        let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
        let (intervals, mean_interval) = bootstrap::intervals(&corpora, metric, &mut random);
        let mut difference = |corpora: &[Ratios], interval| Difference {
            estimate: corpora.iter().map(|corpus| estimate(corpus, metric)).sum::<f64>()
                / corpora.len() as f64,
            interval,
            p: permutation::swap_test(corpora, metric, &mut random),
        };
        let mean = difference(&corpora, mean_interval);
        let mut corpora: Vec<_> = (corpora.chunks(1).zip(intervals))
            .map(|(corpus, interval)| difference(corpus, interval))
            .collect();
        permutation::holm(corpora.iter_mut().map(|each| &mut each.p).collect());
        Self { corpora, mean }
    }
}

fn estimate(corpus: &Ratios, metric: Metric) -> f64 {
    let [first, second] = corpus.each_ref().map(|seeds| {
        let scores = seeds.iter().map(|seed| metric.percent(sum(seed.iter().copied())));
        scores.sum::<f64>() / seeds.len() as f64
    });
    first - second
}
