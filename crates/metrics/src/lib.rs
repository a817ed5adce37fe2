//! Scores for segmentations, and the statistics that compare two models' scores.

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
