//! The small, committed part of a finished run.

use std::collections::BTreeMap;
use std::path::Path;

use dsgseg_corpus::Segmentation;
use dsgseg_io::Fingerprint;
use dsgseg_metrics::AveragePrecision;
use dsgseg_train::{Training, migrate_augmented_epochs};
use serde::{Deserialize, Serialize};

use crate::records::{Id, Result, json};

/// A finished run: what was asked, where it ran, and what it predicted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    /// The preset that the settings started from, such as `dsg-seg`.
    pub model: String,
    /// Everything that decides the result.
    pub key: RunKey,
    /// The source revision that ran, when it was known.
    pub commit: Option<String>,
    /// Where it ran.
    pub machine: Machine,
    /// The most memory that the process held, when the platform tells.
    pub peak_memory_mb: Option<f64>,
    /// Processor time over elapsed time during training. Older and very short runs lack it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cores_used: Option<f64>,
    /// Whether the run was begun on one kind of machine and finished on another.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub changed_machine: bool,
    /// `None` for a model that needs no training.
    pub training: Option<Training>,
    /// Predictions by test set. Test sets are no part of the key, so another one can be added
    /// to a finished run without training it again.
    pub evaluations: BTreeMap<Id, Evaluation>,
}

impl Record {
    /// Whether training averaged under 0.9 of a core, which means that other work slowed it and its
    /// times say little about the model.
    pub fn was_held_up(&self) -> bool {
        self.cores_used.is_some_and(|cores| cores < 0.9)
    }

    /// The machine that all of its epochs ran on, if there is one.
    pub fn only_machine(&self) -> Option<&Machine> {
        (!self.changed_machine).then_some(&self.machine)
    }

    /// The run's Pk on its dev set, if it was trained and that was measured.
    pub fn dev_pk(&self) -> Option<f64> {
        let training = self.training.as_ref()?;
        training.dev_pk.or_else(|| training.kept()?.dev_pk)
    }

    /// Reads a record of any release, if the file exists.
    pub(super) fn read(path: &Path) -> Result<Option<Self>> {
        let Some(mut record) = json::read_if_present::<Self>(path)? else { return Ok(None) };
        // The first release gave another meaning to the dev figures of a run with augmented data.
        let is_on = |key: &str| record.key.settings.get(key).is_some_and(|share| *share != 0.0);
        if (is_on("augment.mixtures") || is_on("augment.paragraphs"))
            && let Some(training) = &mut record.training
        {
            migrate_augmented_epochs(&mut training.epochs);
        }
        Ok(Some(record))
    }

    /// As [`Self::covers`], with `ap` for each if `needs_ap`. Older records lack it, and cuts never
    /// have it.
    pub(crate) fn is_finished<'a>(
        &self,
        test_sets: impl IntoIterator<Item = &'a Id>,
        needs_ap: bool,
    ) -> bool {
        let needs_ap = needs_ap && !self.key.settings.contains_key("cuts");
        let is_whole = |evaluation: &Evaluation| !needs_ap || evaluation.ap.is_some();
        test_sets.into_iter().all(|id| self.evaluations.get(id).is_some_and(is_whole))
    }

    /// Whether the run has predictions for each of these test sets.
    pub fn covers<'a>(&self, test_sets: impl IntoIterator<Item = &'a Id>) -> bool {
        self.is_finished(test_sets, false)
    }
}

/// Everything that decides a run's result, and so its name in the store.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RunKey {
    /// The resolved settings that this model uses. They include the digests of its `init` model, of
    /// the `headings` that it learns from, and of a `saved`, `cuts` or `probabilities` file.
    pub settings: BTreeMap<String, serde_json::Value>,
    /// `None` for a model that draws no random numbers, so that one run serves every seed.
    pub seed: Option<u64>,
    /// The training documents; `None` for a model that needs no training.
    pub train: Option<DataSource>,
    /// The documents that choose the epoch and the threshold.
    pub dev: Option<DataSource>,
    /// The word vectors or the pretrained encoder, if the model uses either.
    pub vectors: Option<DataSource>,
}

impl RunKey {
    /// The run's name: a hash of the settings, the seed and the content of the data.
    pub fn id(&self) -> Id {
        let mut hash = Fingerprint::new();
        for (key, value) in &self.settings {
            hash.add(key).add(value.to_string());
        }
        hash.add(self.seed.map(|seed| seed.to_string()).unwrap_or_default());
        for source in [&self.train, &self.dev, &self.vectors] {
            hash.add(source.as_ref().map_or("", |source| &source.fingerprint));
        }
        Id::of_hash(&hash.hex())
    }
}

/// Data that a run read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DataSource {
    /// What people call it, such as `wiki-standin/train`. It does not enter the run's name.
    pub name: String,
    /// A hash of its content.
    pub fingerprint: String,
}

/// Where a run ran. Times are comparable only between equal machines.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Machine {
    /// The tensor backend, such as `ndarray`.
    pub backend: String,
    /// The processor's name and generation, and the GPU's name if one was used.
    pub hardware: String,
    /// CPU threads that the run was given.
    pub threads: usize,
}

/// One run's predictions for one test set. [`crate::records::Claim::evaluate`] makes it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Evaluation {
    /// Pk in percent at each threshold from 0 to 0.95.
    pub threshold_curve: Vec<(f32, f64)>,
    /// The predicted segment lengths of each document, in the test set's order.
    pub predicted: Vec<Segmentation>,
    /// `None` in older records, and for another system's cuts, which come with no probabilities.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ap: Option<AveragePrecision>,
    /// With `invalid = "never-cut"`, how many documents another system gave no valid answer for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub invalid: Option<usize>,
}

/// Why a run stopped without a record.
#[derive(Serialize, Deserialize)]
pub(crate) struct Failure {
    pub(crate) message: String,
}
