//! The part of a checkpoint that is stored as JSON.

use std::collections::BTreeMap;

use dsgseg_models::layers::Generator;
use serde::{Deserialize, Serialize};

use crate::job_key::JobKey;
use crate::optimizer::Counts;
use crate::training::Epoch;

/// The part of an epoch that has run. The order of its batches follows from the seed.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct UnfinishedEpoch {
    pub(crate) batches: usize,
    /// The sum of those batches' losses.
    pub(crate) loss: f32,
    /// The same for each head, if there are several.
    #[serde(default)]
    pub(crate) losses: BTreeMap<String, f32>,
    /// How many of the batches are missing from `losses`.
    #[serde(default)]
    pub(crate) batches_without_losses: usize,
    pub(crate) seconds: f64,
    /// The state of the generator of dropout masks after those batches.
    pub(crate) dropout: Generator,
}

/// All that a checkpoint holds apart from its tensors.
#[derive(Serialize, Deserialize)]
pub(crate) struct Description {
    /// Absent from an older checkpoint of another job, which has only a digest.
    pub(crate) key: Option<JobKey>,
    pub(crate) steps: usize,
    pub(crate) epochs: Vec<Epoch>,
    pub(crate) unfinished: Option<UnfinishedEpoch>,
    /// The optimiser's counts for each parameter.
    #[serde(default)]
    pub(crate) counts: BTreeMap<String, Counts>,
}
