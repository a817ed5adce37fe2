//! Internal to dsgseg: scores, statistics, and choosing cuts from probabilities.
//!
//! - **Takes in** each gap's probability, or segmentations with their references.
//! - **Gives out** cuts, scores, and the interval and p value of a difference between two systems.
//! - **Must not know** any model, or burn.
//!
//! [`Counts`] holds a document's errors and windows, and adds up over a corpus to give each
//! [`Metric`]: Pk, WindowDiff, Boundary Similarity and F1. [`classify_cuts`] tells missed, false
//! and near cuts apart, and [`best_threshold`] finds the best cut-off on a dev set.
//! [`AveragePrecision`] needs none. A [`Difference`] compares two systems, and a [`Summary`] is the
//! mean over seeds. The tests check these against segeval, scikit-learn and SciPy.
//!
//! [`decode`] turns probabilities into cuts, and [`cuts`] reads files of cuts that other systems made.

mod average_precision;
mod comparison;
mod counts;
pub mod cuts;
pub mod decode;
mod edits;
mod metric;
mod summary;
mod threshold;

pub use average_precision::AveragePrecision;
pub use comparison::{Difference, Estimate, Paired, Uncertainty};
pub use counts::{Counts, Error, MAX_SENTENCES, Scores, window_size};
pub use edits::{CutKind, classify_cuts};
pub use metric::Metric;
pub use summary::Summary;
pub use threshold::{best_threshold, cut_above, threshold_curve};
