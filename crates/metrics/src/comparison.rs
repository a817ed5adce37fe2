//! Whether one system's score really differs from another's.
//!
//! A difference between two means over seeds is uncertain for three independent reasons: the first
//! system's seeds, the second's, and the choice of test documents. Their variances are added, as in
//! Welch's t-test. The interval and the p value come from that one t distribution, so they agree.

use special::Beta;

use crate::Summary;

/// One seed's score on a corpus, and how it depends on the choice of documents.
#[derive(Clone, Debug, PartialEq)]
pub struct Estimate {
    /// The score, in percent.
    pub value: f64,
    /// For each of the n documents, n − 1 times the fall in the score when it is left out. These
    /// are the jackknife's pseudo-values less the score, so they vary as documents' own scores
    /// would if the score were their mean.
    pub influence: Vec<f64>,
}

/// Two systems' results on one corpus, with an [`Estimate`] for each seed.
///
/// Both list the same documents in the same order. A system has at least one seed, and the same
/// seeds in the same order on every corpus.
#[derive(Clone, Debug)]
pub struct Paired {
    /// The first system's seeds.
    pub first: Vec<Estimate>,
    /// The second system's seeds.
    pub second: Vec<Estimate>,
}

/// The first system's score minus the second's, in percentage points.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Difference {
    /// The difference between the two means over seeds.
    pub estimate: f64,
    /// `None` if a variance cannot be estimated, because a system that depends on its seed has only
    /// one, or a corpus has only one document.
    pub uncertainty: Option<Uncertainty>,
}

/// How far a [`Difference`] may be from the true one, which unlimited seeds and documents would give.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Uncertainty {
    /// The 95% confidence interval.
    pub interval: (f64, f64),
    /// Two-sided. It is below 0.05 exactly when the interval excludes zero.
    pub p: f64,
}

/// One term of the variance of a difference, with its degrees of freedom.
struct Variance {
    value: f64,
    freedom: f64,
}

impl Difference {
    /// The difference in the unweighted mean over `corpora`. `are_deterministic` says of each
    /// system whether its result is the same for every seed.
    pub fn of(corpora: &[Paired], are_deterministic: [bool; 2]) -> Self {
        let first = score_of_each_seed(corpora, |corpus| &corpus.first);
        let second = score_of_each_seed(corpora, |corpus| &corpus.second);
        let estimate = mean(&first) - mean(&second);

        let mut variances = Vec::new();
        for (scores, is_deterministic) in [&first, &second].into_iter().zip(are_deterministic) {
            if !is_deterministic {
                variances.push(variance_of_mean(scores));
            }
        }
        // Each corpus's documents are an independent sample, and it has an equal share of the mean.
        let share = 1.0 / corpora.len() as f64;
        variances.extend(corpora.iter().map(|corpus| variance_over_documents(corpus, share)));
        let variances: Option<Vec<Variance>> = variances.into_iter().collect();
        Self { estimate, uncertainty: variances.map(|all| Uncertainty::of(estimate, &all)) }
    }
}

impl Uncertainty {
    fn of(estimate: f64, variances: &[Variance]) -> Self {
        /// Anything smaller is floating-point noise.
        const NEGLIGIBLE: f64 = 1e-9;
        let total: f64 = variances.iter().map(|variance| variance.value).sum();
        let error = total.sqrt();
        if error < NEGLIGIBLE {
            let estimate = if estimate.abs() < NEGLIGIBLE { 0.0 } else { estimate };
            return Self { interval: (estimate, estimate), p: f64::from(estimate == 0.0) };
        }
        // Satterthwaite's approximation.
        let freedom = total.powi(2)
            / variances.iter().map(|term| term.value.powi(2) / term.freedom).sum::<f64>();
        // The two tails of Student's t beyond ±t hold I(freedom / (freedom + t²); freedom / 2, 1 / 2),
        // where I is the regularised incomplete beta function.
        let (a, b) = (freedom / 2.0, 0.5);
        let ln_beta = a.ln_beta(b);
        let critical_t = (freedom / 0.05_f64.inv_inc_beta(a, b, ln_beta) - freedom).sqrt();
        let (margin, t) = (critical_t * error, estimate / error);
        Self {
            interval: (estimate - margin, estimate + margin),
            p: (freedom / (freedom + t * t)).inc_beta(a, b, ln_beta),
        }
    }
}

/// Each seed's mean score over the corpora.
fn score_of_each_seed(corpora: &[Paired], system: fn(&Paired) -> &[Estimate]) -> Vec<f64> {
    let seeds = corpora.first().map_or(0, |corpus| system(corpus).len());
    let mut means = Vec::new();
    for seed in 0..seeds {
        let scores: Vec<f64> = corpora.iter().map(|corpus| system(corpus)[seed].value).collect();
        means.push(mean(&scores));
    }
    means
}

fn variance_of_mean(scores: &[f64]) -> Option<Variance> {
    let (deviation, count) = (Summary::of(scores.iter().copied())?.deviation?, scores.len() as f64);
    Some(Variance { value: deviation.powi(2) / count, freedom: count - 1.0 })
}

/// The jackknife variance of `share` times the difference: each document is left out in turn, for
/// both systems and all seeds at once. It estimates what a bootstrap over documents does, with no
/// random draws.
fn variance_over_documents(corpus: &Paired, share: f64) -> Option<Variance> {
    let mut influence = vec![0.0; corpus.first[0].influence.len()];
    for (seeds, sign) in [(&corpus.first, 1.0), (&corpus.second, -1.0)] {
        for seed in seeds {
            for (on_difference, on_seed) in influence.iter_mut().zip(&seed.influence) {
                *on_difference += sign * share * on_seed / seeds.len() as f64;
            }
        }
    }
    variance_of_mean(&influence)
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}
