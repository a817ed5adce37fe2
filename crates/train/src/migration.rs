//! Bringing what earlier releases stored up to date, as it is read.

use std::collections::BTreeMap;

use dsgseg_io::Fingerprint;
use dsgseg_models::container::Reader;
use dsgseg_models::layers::weights_of;
use dsgseg_models::{AugmentConfig, Keys, Network};
use serde::Deserialize;

use crate::description::Description;
use crate::error::Result;
use crate::job::TrainingJob;
use crate::job_key::{JobKey, is_location};
use crate::optimizer::Counts;
use crate::training::Epoch;

/// Versions 1 and 2 kept a second copy of the checkpoint in this file.
pub(crate) const SPARE_FILE: &str = "checkpoint-spare.safetensors";

/// What versions 1 and 2 of a checkpoint have in place of a [`JobKey`].
#[derive(Deserialize)]
struct Digests {
    job: String,
    /// Absent before topic heads.
    headings: Option<String>,
}

/// Fills in what a checkpoint of version 1 or 2 lacks. It gets `key` if its digest is that job's.
pub(crate) fn migrate_checkpoint(
    stored: &mut Description,
    reader: &Reader<'_>,
    job: &TrainingJob<'_>,
    key: &JobKey,
) -> Result<()> {
    let digests: Digests = reader.about()?;
    let resumed = key.clone().for_resuming(&job.settings.train);
    // The digest covered any `segment.*` setting that was not at its first default.
    let mut with_segment: Keys = job.settings.effective();
    with_segment.retain(|key, _| key.starts_with("segment."));
    with_segment.extend(resumed.settings.clone());
    let candidates = [digest(&resumed.settings, key), digest(&with_segment, key)];
    if candidates.contains(&digests.job) {
        let headings = digests.headings.or(key.headings.clone());
        stored.key = Some(JobKey { headings, ..key.clone() });
    }

    if job.settings.train.augment != AugmentConfig::new() {
        migrate_augmented_epochs(&mut stored.epochs);
    }
    if let Some(epoch) = &mut stored.unfinished
        && epoch.losses.is_empty()
    {
        epoch.batches_without_losses = epoch.batches;
    }
    Ok(())
}

/// Version 1 has one count of steps for all parameters.
pub(crate) fn counts_of_version_1(network: &Network, steps: usize) -> BTreeMap<String, Counts> {
    let counts = Counts::from([("steps".to_owned(), steps as u64)]);
    weights_of(network).into_keys().map(|name| (name, counts.clone())).collect()
}

/// The first release put the Pk with augmented documents in `dev_pk`, and did not measure Pk on the
/// real documents alone. These must be the epochs of a run with augmentation.
pub fn migrate_augmented_epochs(epochs: &mut [Epoch]) {
    for epoch in epochs {
        if epoch.augmented_dev_pk.is_none() {
            epoch.augmented_dev_pk = epoch.dev_pk.take();
        }
    }
}

fn digest(settings: &Keys, key: &JobKey) -> String {
    let mut digest = Fingerprint::new();
    for (name, value) in settings {
        match value.as_str() {
            Some(files) if is_location(name) => digest.add(files),
            _ => digest.add(name).add(value.to_string()),
        };
    }
    digest.add(key.seed.to_le_bytes()).add(&key.train).add(&key.dev);
    if let Some(init) = &key.init {
        digest.add(init);
    }
    digest.hex()
}
