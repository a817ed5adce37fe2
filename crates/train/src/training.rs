//! The history of one model's training.

use std::collections::{BTreeMap, BTreeSet};

use dsgseg_models::{Select, StateCache};
use serde::{Deserialize, Serialize};

/// How a model was trained, and which epoch was kept.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Training {
    /// Trainable parameters.
    pub parameters: usize,
    /// Training documents.
    pub documents: usize,
    /// The number of documents in a batch.
    pub batch_size: usize,
    /// Every epoch that ran, in order.
    pub epochs: Vec<Epoch>,
    /// The [`Epoch::epoch`] whose weights were kept, or 0 for the starting weights.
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
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Epoch {
    /// The epoch's number.
    pub epoch: usize,
    /// Mean training loss.
    pub loss: f64,
    /// For a model with several heads, each head's weighted part of that loss. Older records lack it.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub losses: BTreeMap<String, f64>,
    /// Pk on the dev set, in percent. The first release did not measure it with augmentation.
    pub dev_pk: Option<f64>,
    /// Average precision on the dev set, in percent. Older records lack it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dev_ap: Option<f64>,
    /// With augmentation: Pk on the dev set together with documents made from it.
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
    /// The epoch whose weights were kept, unless the starting weights were.
    pub fn kept(&self) -> Option<&Epoch> {
        self.epochs.iter().find(|epoch| epoch.epoch == self.best_epoch)
    }
}

impl Epoch {
    /// The columns of a history of these epochs: the figures that every epoch has, and then
    /// `NAME_loss` for each loss that any of them names.
    pub fn columns<'a>(epochs: impl IntoIterator<Item = &'a Self>) -> Vec<String> {
        let names: BTreeSet<&String> =
            epochs.into_iter().flat_map(|epoch| epoch.losses.keys()).collect();
        let common = ["loss", "dev_pk", "augmented_dev_pk", "threshold", "seconds", "dev_ap"];
        let losses = names.into_iter().map(|name| format!("{name}_loss"));
        common.map(String::from).into_iter().chain(losses).collect()
    }

    /// The figure in one of those columns, if this epoch has it.
    pub fn figure(&self, column: &str) -> Option<f64> {
        match column {
            "loss" => Some(self.loss),
            "dev_pk" => self.dev_pk,
            "dev_ap" => self.dev_ap,
            "augmented_dev_pk" => self.augmented_dev_pk,
            "threshold" => self.threshold.map(f64::from),
            "seconds" => Some(self.seconds),
            _ => self.losses.get(column.strip_suffix("_loss")?).copied(),
        }
    }

    /// The epoch's number and then its figure in each column, or an empty field if it has none.
    pub fn csv_fields(&self, columns: &[String]) -> Vec<String> {
        let mut fields = vec![self.epoch.to_string()];
        for column in columns {
            fields
                .push(self.figure(column).map(|figure| format!("{figure:.6}")).unwrap_or_default());
        }
        fields
    }

    /// The Pk that chooses the epoch to keep, unless `train.select` names another score.
    pub fn deciding_pk(&self) -> f64 {
        self.augmented_dev_pk.or(self.dev_pk).unwrap_or(f64::INFINITY)
    }

    /// The line that the log shows after the epoch.
    pub(crate) fn summary(&self, select: Select) -> String {
        let mut line = format!("epoch {}: loss {:.4}", self.epoch, self.loss);
        if !self.losses.is_empty() {
            let parts: Vec<String> =
                self.losses.iter().map(|(name, loss)| format!("{name} {loss:.4}")).collect();
            line += &format!(" ({})", parts.join(" + "));
        }
        format!("{line}, {}, {:.1} s", self.dev_summary(select), self.seconds)
    }

    /// The dev scores of an epoch that has just been scored.
    pub(crate) fn dev_summary(&self, select: Select) -> String {
        let mut line = format!("dev Pk {:.2}", self.dev_pk.unwrap_or(f64::NAN));
        if let Some(threshold) = self.threshold {
            line += &format!(" at threshold {threshold:.2}");
        }
        if let Some(ap) = self.dev_ap {
            line += &format!(", AP {ap:.2}");
        }
        if let Some(pk) = self.augmented_dev_pk {
            line += &format!(", augmented Pk {pk:.2}");
        }
        if let Some(score) = self.selected_score {
            line += &format!(", dev {select:?} {score:.4}");
        }
        line
    }
}
