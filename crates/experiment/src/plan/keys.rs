//! The keys that identify a row's runs, and what may keep the runs from starting.

use std::collections::BTreeMap;

use super::Plan;
use crate::config::{LOCATIONS, Row};
use crate::pretrained::{Asset, State};
use crate::records::{Id, Record, RunKey};
use crate::{Downloads, Error, Result};

pub(super) const VECTOR_SOURCE: &str = "vectors.source";

#[derive(Clone)]
pub(super) enum Obstacle {
    /// These vectors or BERTs must be downloaded first. Empty if only the training corpus must be.
    Download(Vec<String>),
    /// The row's BERT is unavailable, for this reason.
    Unavailable(String),
}

impl Plan {
    /// The key of one run of `row`, if its data is known.
    pub(super) fn key(
        &mut self,
        row: &Row,
        seed: Option<u64>,
        fold: Option<usize>,
    ) -> Option<RunKey> {
        let mut key = RunKey::default();
        if let Some(external) = &row.external {
            // The key has no seed, because each seed has its own file and the file's content is
            // hashed.
            let identity = external.identity(external.file(seed)?).into_iter();
            key.settings.extend(identity.map(|(name, value)| (name.to_owned(), value.into())));
        } else {
            (key.settings, key.seed) = (row.settings.identity(), seed);
            // The key has a hash of these files in place of their paths.
            key.settings.retain(|name, _| !LOCATIONS.contains(&name.as_str()));
        }
        if row.settings.is_trained() {
            let data = self.corpora.training_of(row, fold)?;
            (key.train, key.dev) = (Some(data.train.source()), Some(data.dev.source()));
            if row.settings.reads_headings() {
                key.settings.insert("headings".into(), data.train.headings().into());
            }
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

    /// A row that trains under cross-validation has a run for each fold.
    pub(super) fn folds(&self, row: &Row) -> Vec<Option<usize>> {
        match self.experiment.data.folds {
            Some(count) if row.settings.is_trained() => (0..count).map(Some).collect(),
            _ => vec![None],
        }
    }

    /// Fetches what `row` needs, if that is allowed. An unavailable BERT blocks only the rows that
    /// read it. Unavailable vectors stop the experiment, because they are part of the protocol.
    pub(super) fn obstacle(&mut self, row: &Row, downloads: Downloads) -> Result<Option<Obstacle>> {
        let mut awaited = Vec::new();
        for asset in assets(row) {
            match (self.pretrained.state(&asset, downloads), &asset) {
                (State::Ready(_), _) => {}
                (State::Remote(download), _) => awaited.push(download),
                (State::Lost(reason), Asset::Vectors(source)) => {
                    return Err(lost_vectors(source, &reason));
                }
                (State::Lost(reason), Asset::Bert(model)) => {
                    let reason = reason.replace(&*self.setup.cache.to_string_lossy(), "CACHE");
                    return Ok(Some(Obstacle::Unavailable(
                        reason.replace(model, &crate::names::portable(model)),
                    )));
                }
            }
        }
        let awaits_corpus =
            row.settings.is_trained() && self.corpora.training_of(row, None).is_none();
        Ok((awaits_corpus || !awaited.is_empty()).then_some(Obstacle::Download(awaited)))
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
pub(super) fn assets(row: &Row) -> Vec<Asset> {
    match &row.external {
        Some(external) => external.files.iter().flat_map(|it| it.local_assets.clone()).collect(),
        None => Asset::all_of(&row.settings),
    }
}

pub(super) fn assets_of_run(row: &Row, seed: Option<u64>) -> Vec<Asset> {
    match row.external.as_ref().and_then(|external| external.file(seed)) {
        Some(file) => file.local_assets.clone(),
        None => assets(row),
    }
}

/// One run serves every seed of a model that draws no random numbers. A row that is only scored has
/// the seeds of its files, whatever the experiment's are.
pub(super) fn seeds(row: &Row, seeds: &[u64]) -> Vec<Option<u64>> {
    match &row.external {
        Some(external) => external.seeds(),
        None if row.settings.depends_on_seed() => seeds.iter().copied().map(Some).collect(),
        None => vec![None],
    }
}

pub(super) fn lost_vectors(source: &str, reason: &str) -> Error {
    Error::Data(format!("the vectors `{source}` cannot be had: {reason}"))
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::records::{Manifest, Store};
    use crate::{Experiment, Selection};

    /// The data's digests come from the record, since the corpora are not in the checkout.
    #[test]
    fn each_committed_run_is_found_by_the_settings_of_its_row() {
        let checkout = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
        let mut checked = 0;
        for folder in checkout.join("results").read_dir().unwrap() {
            let folder = folder.unwrap().path();
            let Some(manifest) = Manifest::read(&folder).unwrap() else { continue };
            let file = checkout.join(format!("experiments/{}.toml", manifest.experiment));
            let selection = Selection { omits_external: true, ..Selection::default() };
            for row in Experiment::load(&file, &selection).unwrap().rows {
                let listed = manifest.rows.iter().filter(|listed| listed.label == row.label);
                for run in listed.flat_map(|listed| &listed.runs) {
                    let Some(record) = Store::new(&folder).record(&run.id).unwrap() else {
                        continue;
                    };
                    let mut key =
                        RunKey { settings: row.settings.identity(), ..record.key.clone() };
                    key.settings.retain(|name, _| !LOCATIONS.contains(&name.as_str()));
                    for from_data in ["headings", "init", "words"] {
                        if let Some(value) = record.key.settings.get(from_data) {
                            key.settings.entry(from_data.to_owned()).or_insert(value.clone());
                        }
                    }
                    let key = by_current_id(&[record]).remove(&key.id()).unwrap_or(key);
                    assert_eq!(key.id(), run.id, "{} of {}", row.label, manifest.experiment);
                    checked += 1;
                }
            }
        }
        assert!(checked > 150, "only {checked} runs were checked");
    }
}
