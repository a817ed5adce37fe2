//! The bootstrap over documents and seeds.

use rand::{Rng, RngExt};

use crate::comparison::Ratios;
use crate::metric::{Ratio, sum};
use crate::summary::quantile;
use crate::{Metric, RESAMPLES};

type Interval = (f64, f64);

/// The 95% interval of the difference on each corpus, and of its mean over the corpora.
///
/// Documents are drawn once for both models, since both scored the same ones. Seeds are drawn for
/// each model apart, since seed 0 of one has nothing in common with seed 0 of another, but once
/// for all corpora, since one trained model scored them all.
pub(crate) fn intervals(
    corpora: &[Ratios],
    metric: Metric,
    random: &mut impl Rng,
) -> (Vec<Interval>, Interval) {
    let (first_seeds, second_seeds) =
        corpora.first().map_or((0, 0), |corpus| (corpus[0].len(), corpus[1].len()));
    let mut differences = vec![Vec::with_capacity(RESAMPLES); corpora.len()];
    let mut means = Vec::with_capacity(RESAMPLES);
    for _ in 0..RESAMPLES {
        let first = draw(first_seeds, random);
        let second = draw(second_seeds, random);
        let mut total = 0.0;
        for (corpus, differences) in corpora.iter().zip(&mut differences) {
            let documents = draw(corpus[0][0].len(), random);
            let difference = mean(metric, &corpus[0], &first, &documents)
                - mean(metric, &corpus[1], &second, &documents);
            differences.push(difference);
            total += difference;
        }
        means.push(total / corpora.len().max(1) as f64);
    }
    let each = differences.into_iter().map(central_95).collect();
    (each, central_95(means))
}

/// `count` positions below `count`, with replacement.
fn draw(count: usize, random: &mut impl Rng) -> Vec<usize> {
    (0..count).map(|_| random.random_range(0..count)).collect()
}

fn mean(metric: Metric, ratios: &[Vec<Ratio>], seeds: &[usize], documents: &[usize]) -> f64 {
    let score = |&seed: &usize| metric.percent(sum(documents.iter().map(|&at| ratios[seed][at])));
    seeds.iter().map(score).sum::<f64>() / seeds.len() as f64
}

fn central_95(mut values: Vec<f64>) -> Interval {
    values.sort_by(f64::total_cmp);
    (quantile(&values, 0.025), quantile(&values, 0.975))
}
