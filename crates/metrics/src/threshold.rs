//! From gap probabilities to cuts, and the search for the best threshold.

use dsgseg_corpus::Segmentation;

use crate::{Counts, Metric};

/// Thresholds are the multiples of 1 / `STEPS` below 1.
const STEPS: u8 = 20;

/// Cuts each gap whose probability is strictly above `threshold`.
pub fn cut_above(probabilities: &[f32], threshold: f32) -> Segmentation {
    Segmentation::from_gaps(probabilities.iter().map(|&gap| gap > threshold))
}

/// The corpus's score, in percent, at each of the thresholds 0, 0.05, … 0.95.
///
/// # Panics
///
/// If there is not exactly one probability for each gap of each reference. A model that loses a gap
/// has a bug, which a score must not hide. Also for average precision, which has no threshold.
pub fn threshold_curve(
    references: &[&Segmentation],
    probabilities: &[Vec<f32>],
    metric: Metric,
) -> Vec<(f32, f64)> {
    assert_eq!(references.len(), probabilities.len(), "documents scored");
    let score_at = |threshold| {
        let counts = (references.iter().zip(probabilities))
            .filter(|(reference, _)| reference.sentences() > 0)
            .map(|(reference, gaps)| Counts::of(reference, &cut_above(gaps, threshold)));
        let counts = counts.collect::<Result<Vec<_>, _>>().expect("one probability a gap");
        metric.of(&counts).expect("a measure of cuts")
    };
    (0..STEPS)
        .map(|step| f32::from(step) / f32::from(STEPS))
        .map(|threshold| (threshold, score_at(threshold)))
        .collect()
}

/// The best point of [`threshold_curve`]. A tie goes to the lowest threshold, which is the furthest
/// from never cutting.
pub fn best_threshold(
    references: &[&Segmentation],
    probabilities: &[Vec<f32>],
    metric: Metric,
) -> (f32, f64) {
    threshold_curve(references, probabilities, metric)
        .into_iter()
        .min_by(|a, b| metric.as_cost(a.1).total_cmp(&metric.as_cost(b.1)))
        .expect("the curve has points")
}
