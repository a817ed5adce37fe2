use dsgseg_metrics::{Metric, best_threshold, cut_above, threshold_curve};

use crate::lengths;

#[test]
fn a_gap_at_the_threshold_is_not_cut() {
    assert_eq!(cut_above(&[0.5, 0.51, 0.0], 0.5), lengths(&[2, 2]));
    assert_eq!(cut_above(&[], 0.5), lengths(&[1]));
}

#[test]
fn the_search_takes_the_lowest_of_the_best_thresholds() {
    let reference = lengths(&[3, 3]);
    let probabilities = [vec![0.12, 0.33, 0.62, 0.2, 0.01]];
    let curve = threshold_curve(&[&reference], &probabilities, Metric::Pk);
    assert_eq!(curve.len(), 20);
    assert_eq!([curve[0], curve[19]], [(0.0, 50.0), (0.95, 50.0)]);
    assert_eq!(best_threshold(&[&reference], &probabilities, Metric::Pk), (0.35, 0.0));
}

#[test]
#[should_panic(expected = "one probability a gap")]
fn a_lost_gap_is_not_scored() {
    threshold_curve(&[&lengths(&[3, 3])], &[vec![0.5; 4]], Metric::Pk);
}
