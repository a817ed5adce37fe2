//! From documents to the probability of a boundary at each gap, and to cuts.

mod baselines;
mod model;
mod scores;

pub use baselines::Baseline;
pub use model::{Model, Prediction, sentences_of};
pub use scores::{GapLogits, GapScores, score_batches};
