//! The history of one model's training.

use serde::{Deserialize, Serialize};

/// How a model was trained, and which epoch was kept.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Training {
    /// Trainable parameters.
    pub parameters: usize,
    /// Training documents.
    pub documents: usize,
    /// Documents a batch.
    pub batch_size: usize,
    /// Every epoch that ran, in order.
    pub epochs: Vec<Epoch>,
    /// The [`Epoch::epoch`] whose weights were kept.
    pub best_epoch: usize,
    /// The threshold applied to every test set; `None` when decoding for least expected Pk.
    pub threshold: Option<f32>,
    /// Present when a frozen encoder's states came from a cache.
    pub state_cache: Option<StateCache>,
}

/// One pass over the training documents, and the dev score after it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Epoch {
    /// The epoch's number.
    pub epoch: usize,
    /// Mean training loss.
    pub loss: f64,
    /// Pk on the dev set, in percent.
    pub dev_pk: f64,
    /// The best threshold on the dev set; `None` when decoding for least expected Pk.
    pub threshold: Option<f32>,
    /// Time of the training pass alone.
    pub seconds: f64,
}

/// What filling the cache of frozen states cost, whichever run filled it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StateCache {
    /// Size on disk.
    pub bytes: u64,
    /// Time spent computing the states.
    pub fill_seconds: f64,
}
