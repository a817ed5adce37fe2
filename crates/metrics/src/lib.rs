//! Internal to dsgseg: scores for segmentations, and the statistics that compare two models.
//!
//! [`Counts`] holds a document's errors and windows, and adds up over a corpus to give Pk, WindowDiff
//! and F1. [`best_threshold`] finds the cut-off with the least Pk. A [`Comparison`] gives the bootstrap
//! interval and the permutation test of a difference, and a [`Summary`] the mean over seeds.
//!
//! The tests hold these to segeval and SciPy. This crate knows no model.

mod bootstrap;
mod comparison;
mod counts;
mod permutation;
mod summary;
mod threshold;

pub use comparison::{Comparison, Difference, Paired, RESAMPLES};
pub use counts::{Counts, Error, MAX_SENTENCES, Scores, window_size};
pub use summary::Summary;
pub use threshold::{best_threshold, cut_above, threshold_curve};
