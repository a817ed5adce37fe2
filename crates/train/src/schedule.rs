//! The `train.*` settings, and when they say to stop.

use dsgseg_records::Epoch;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Schedule {
    /// Only this many of the training documents, from the first, are used; 0 uses all.
    pub(crate) documents: usize,
    pub(crate) batch_size: usize,
    pub(crate) rate: f64,
    pub(crate) epochs: usize,
    /// Training stops after this many epochs without a gain on dev.
    pub(crate) patience: usize,
    /// Whether to evaluate and keep a moving average of the weights, over about an epoch.
    pub(crate) average: bool,
}

impl Default for Schedule {
    fn default() -> Self {
        Self { documents: 0, batch_size: 8, rate: 0.001, epochs: 100, patience: 5, average: false }
    }
}

impl Schedule {
    /// Whether training stops after these epochs.
    pub(crate) fn is_over(&self, epochs: &[Epoch]) -> bool {
        let stale = best_epoch(epochs).map_or(0, |best| epochs.len().saturating_sub(best.epoch));
        epochs.len() >= self.epochs || stale >= self.patience
    }
}

/// The first of the epochs with the lowest dev Pk.
pub(crate) fn best_epoch(epochs: &[Epoch]) -> Option<&Epoch> {
    epochs.iter().min_by(|a, b| a.dev_pk.total_cmp(&b.dev_pk))
}
