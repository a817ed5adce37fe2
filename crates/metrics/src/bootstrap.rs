//! The bootstrap over documents and seeds.

use rand::{Rng, RngExt};

use crate::summary::quantile;
use crate::{Counts, Paired, RESAMPLES};

type Interval = (f64, f64);

/// The 95% interval of the difference in Pk on each corpus, and of its mean over the corpora.
///
/// Documents are drawn once for both models, since both scored the same ones. Seeds are drawn for
/// each model apart, since seed 0 of one has nothing in common with seed 0 of another, but once
/// for all corpora, since one trained model scored them all.
pub(crate) fn intervals(corpora: &[Paired], random: &mut impl Rng) -> (Vec<Interval>, Interval) {
    let (first_seeds, second_seeds) =
        corpora.first().map_or((0, 0), |corpus| (corpus.first.len(), corpus.second.len()));
    let mut differences = vec![Vec::with_capacity(RESAMPLES); corpora.len()];
    let mut means = Vec::with_capacity(RESAMPLES);
    for _ in 0..RESAMPLES {
        let first = draw(first_seeds, random);
        let second = draw(second_seeds, random);
        let mut total = 0.0;
        for (corpus, differences) in corpora.iter().zip(&mut differences) {
            let documents = draw(corpus.documents().len(), random);
            let difference = mean_pk(&corpus.first, &first, &documents)
                - mean_pk(&corpus.second, &second, &documents);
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

fn mean_pk(counts: &[&[Counts]], seeds: &[usize], documents: &[usize]) -> f64 {
    // Every seed has the same windows, so pooling the seeds averages their Pk.
    (seeds.iter())
        .flat_map(|&seed| documents.iter().map(move |&at| counts[seed][at]))
        .sum::<Counts>()
        .pk()
}

fn central_95(mut values: Vec<f64>) -> Interval {
    values.sort_by(f64::total_cmp);
    (quantile(&values, 0.025), quantile(&values, 0.975))
}
