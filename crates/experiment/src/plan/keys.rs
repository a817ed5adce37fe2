//! The keys that identify a row's runs.

use std::collections::BTreeMap;

use dsgseg_corpus::DEFAULT_LEVEL;

use super::Plan;
use crate::config::{LOCATIONS, RowConfig};
use crate::pretrained::Asset;
use crate::records::{Id, Record, RunKey};

impl Plan {
    /// The key of one run of `row`, if its data is known.
    pub(super) fn key(
        &mut self,
        row: &RowConfig,
        seed: Option<u64>,
        fold: Option<usize>,
    ) -> Option<RunKey> {
        let mut key = RunKey::default();
        if let Some(external) = &row.external {
            // The key has no seed, because each seed has its own file and the file's content is
            // hashed.
            let identity = external.identity(external.file(seed)?, fold).into_iter();
            key.settings.extend(identity.map(|(name, value)| (name.to_owned(), value)));
        } else {
            (key.settings, key.seed) = (row.settings.identity(), seed);
            // The key has a hash of these files in place of their paths.
            key.settings.retain(|name, _| !LOCATIONS.contains(&name.as_str()));
        }
        if row.needs_dev() {
            key.dev = Some(self.corpora.training_of(row, fold)?.dev.source());
        }
        if row.settings.is_trained() {
            let data = self.corpora.training_of(row, fold)?;
            key.train = Some(data.train.source());
            if row.settings.reads_headings() {
                key.settings.insert("headings".into(), data.train.headings().into());
            }
            if row.settings.reads_outline() {
                key.settings.insert("outline".into(), data.train.outline().into());
            }
        }
        // The level chooses a model's head, even for a test set that has no subsections.
        if let Some(level) = self.experiment.data.level.filter(|&level| level > DEFAULT_LEVEL) {
            key.settings.insert("level".into(), level.into());
        }
        if let Some(init) = &row.init {
            key.settings.insert("init".into(), init.fingerprint.as_str().into());
        }
        let assets = assets_of_run(row, seed);
        if !assets.is_empty() {
            key.vectors = Some(self.pretrained.source(&assets)?);
        }
        Some(self.earlier_keys.get(&key.id()).cloned().unwrap_or(key))
    }

    /// Under cross-validation, a row that trains or gives probabilities has a run for each fold.
    pub(super) fn folds(&self, row: &RowConfig) -> Vec<Option<usize>> {
        match self.experiment.data.folds {
            Some(count) if row.settings.is_trained() || row.outside_decoder().is_some() => {
                (0..count).map(Some).collect()
            }
            _ => vec![None],
        }
    }
}

/// The keys of runs from when `segment.*` was still part of a run's name, by the id that each would
/// get today. Such a run keeps its folder, and is not trained again.
pub(super) fn by_current_id(records: &[Record]) -> BTreeMap<Id, RunKey> {
    let mut keys = BTreeMap::new();
    for record in records {
        let mut current = record.key.clone();
        current.settings.retain(|name, _| !name.starts_with("segment."));
        if current != record.key {
            keys.insert(current.id(), record.key.clone());
        }
    }
    keys
}

/// The vectors and BERTs that any run of `row` reads.
pub(super) fn assets(row: &RowConfig) -> Vec<Asset> {
    match &row.external {
        Some(external) => {
            external.files.iter().flat_map(|file| file.local_assets.clone()).collect()
        }
        None => Asset::all_of(&row.settings),
    }
}

pub(super) fn assets_of_run(row: &RowConfig, seed: Option<u64>) -> Vec<Asset> {
    match row.external.as_ref().and_then(|external| external.file(seed)) {
        Some(file) => file.local_assets.clone(),
        None => assets(row),
    }
}

/// One run serves every seed of a model that draws no random numbers. A row that is only scored has
/// the seeds of its files, whatever the experiment's are.
pub(super) fn seeds(row: &RowConfig, seeds: &[u64]) -> Vec<Option<u64>> {
    match &row.external {
        Some(external) => external.seeds(),
        None if row.settings.depends_on_seed() => seeds.iter().copied().map(Some).collect(),
        None => vec![None],
    }
}
