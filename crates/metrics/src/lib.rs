//! Internal to dsgseg: scores for segmentations, and the statistics that compare two models.
//!
//! [`Counts`] holds a document's errors and windows, and adds up over a corpus to give each [`Metric`]:
//! Pk, WindowDiff, Boundary Similarity and F1. [`classify_cuts`] tells missed, false and near cuts
//! apart, and [`best_threshold`] finds the cut-off with the least Pk. A [`Comparison`] gives the
//! bootstrap interval and the permutation test of a difference, and a [`Summary`] the mean over seeds.
//!
//! The tests hold these to segeval and SciPy. This crate knows no model.

mod bootstrap;
mod comparison;
mod counts;
mod edits;
mod metric;
mod permutation;
mod summary;
mod threshold;

pub use comparison::{Comparison, Difference, Paired, RESAMPLES};
pub use counts::{Counts, Error, MAX_SENTENCES, Scores, window_size};
pub use edits::{CutKind, classify_cuts};
pub use metric::Metric;
pub use summary::Summary;
pub use threshold::{best_threshold, cut_above, threshold_curve};
