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
    /// The saved model's Pk on the dev set, in percent. Older records lack it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dev_pk: Option<f64>,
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
    /// Pk on the dev set, in percent. It is absent only after [`Self::rename_augmented`].
    pub dev_pk: Option<f64>,
    /// With augmentation: Pk on the dev set together with documents made up from it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub augmented_dev_pk: Option<f64>,
    /// The dev score that `train.select` names, if that is not Pk. It counts any augmented dev
    /// documents too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub selected_score: Option<f64>,
    /// The best threshold on the dev set; `None` when decoding for least expected Pk.
    pub threshold: Option<f32>,
    /// Time of the training pass alone.
    pub seconds: f64,
}

impl Training {
    /// The epoch whose weights were kept.
    pub fn kept(&self) -> Option<&Epoch> {
        self.epochs.iter().find(|epoch| epoch.epoch == self.best_epoch)
    }
}

impl Epoch {
    /// The names of [`Self::figures`].
    pub const FIGURES: [&str; 5] = ["loss", "dev_pk", "augmented_dev_pk", "threshold", "seconds"];

    /// What was measured.
    pub fn figures(&self) -> [Option<f64>; 5] {
        let threshold = self.threshold.map(f64::from);
        [Some(self.loss), self.dev_pk, self.augmented_dev_pk, threshold, Some(self.seconds)]
    }

    /// Its number and then its figures, with an empty field for any that it lacks.
    pub fn csv_fields(&self) -> Vec<String> {
        let field = |value: Option<f64>| value.map(|it| format!("{it:.6}")).unwrap_or_default();
        [self.epoch.to_string()].into_iter().chain(self.figures().map(field)).collect()
    }

    /// The Pk that chooses the epoch to keep, unless `train.select` names another score.
    pub fn deciding_pk(&self) -> f64 {
        self.augmented_dev_pk.or(self.dev_pk).unwrap_or(f64::INFINITY)
    }

    /// For an epoch of a run with augmentation. The first release stored the augmented Pk as
    /// `dev_pk`, and did not measure the other.
    pub fn rename_augmented(&mut self) {
        if self.augmented_dev_pk.is_none() {
            self.augmented_dev_pk = self.dev_pk.take();
        }
    }
}

/// What filling the cache of frozen states cost, whichever run filled it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StateCache {
    /// Size on disk.
    pub bytes: u64,
    /// Time spent computing the states.
    pub fill_seconds: f64,
}
