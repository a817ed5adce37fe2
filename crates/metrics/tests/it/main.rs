//! The metrics against segeval and scikit-learn, and the statistics against SciPy.
//!
//! `reference/metric_fixtures.py` writes the fixtures.

mod average_precision;
mod coverage;
mod cuts;
mod probabilities;
mod scipy;
mod segeval;
mod thresholds;

use dsgseg_corpus::Segmentation;

fn lengths(lengths: &[usize]) -> Segmentation {
    Segmentation::from_lengths(lengths.to_vec()).unwrap()
}

#[track_caller]
fn assert_close(found: f64, expected: f64, tolerance: f64) {
    assert!(
        (found - expected).abs() <= tolerance,
        "{found} is not within {tolerance} of {expected}"
    );
}
