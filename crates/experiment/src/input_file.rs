//! A saved model or a file of answers that an experiment names, and the check that it stays the same.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use dsgseg_corpus::Sketch;
use dsgseg_io::Fingerprint;
use dsgseg_metrics::cuts::Probabilities;
use dsgseg_models::{MODEL_FILE, SavedModel, Shipped};
use serde::{Deserialize, Serialize};

use crate::names::portable;
use crate::pretrained::Asset;
use crate::{Error, Result};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct InputFile {
    /// What the tables call it.
    pub(crate) name: String,
    /// Absolute, or else the name of a shipped model.
    pub(crate) path: PathBuf,
    /// A hash of its content, which is part of the run's id.
    pub(crate) fingerprint: String,
    /// Which seed this is, in a file of probabilities that has several.
    pub(crate) part: usize,
    /// The vectors or BERT that the model reads from a local path, whose content could change.
    pub(crate) local_assets: Vec<Asset>,
    /// For a model, a sketch of its training documents, to warn of overlap with a test set.
    #[serde(skip)]
    pub(crate) trained_on: Arc<Sketch>,
}

impl InputFile {
    pub(crate) fn cuts(name: &str) -> Result<Self> {
        Ok(Self::read(name, absolute(name))?.0)
    }

    /// One for each seed in the file.
    pub(crate) fn probabilities(name: &str) -> Result<Vec<Self>> {
        let (file, _) = Self::read(name, absolute(name))?;
        let seeds = Probabilities::read(Path::new(name))?.len();
        Ok((0..seeds).map(|part| Self { part, ..file.clone() }).collect())
    }

    /// A saved model's file or folder, or else a shipped model by name.
    pub(crate) fn model(name: &str) -> Result<(Self, SavedModel)> {
        let path = absolute(name);
        let path = if path.is_dir() { path.join(MODEL_FILE) } else { path };
        let is_shipped = !path.exists() && Shipped::named(Path::new(name)).is_some();
        let (mut file, bytes) = Self::read(name, if is_shipped { name.into() } else { path })?;
        let saved = SavedModel::open(bytes, &file.path)?;
        file.trained_on = Arc::new(saved.trained_on().clone());
        file.local_assets = Asset::all_of(&saved.settings);
        file.local_assets.retain(|asset| Path::new(asset.source()).is_absolute());
        Ok((file, saved))
    }

    fn read(name: &str, path: PathBuf) -> Result<(Self, Vec<u8>)> {
        let bytes = content(&path)?;
        let file = Self {
            name: portable(name),
            path,
            fingerprint: Fingerprint::new().add(&bytes).hex(),
            part: 0,
            local_assets: Vec::new(),
            trained_on: Arc::default(),
        };
        Ok((file, bytes))
    }

    /// The file's content. Fails if it has changed since the run's id was computed.
    pub(crate) fn unchanged(&self) -> Result<Vec<u8>> {
        let bytes = content(&self.path)?;
        if Fingerprint::new().add(&bytes).hex() != self.fingerprint {
            return Err(Error::changed(&self.name));
        }
        Ok(bytes)
    }

    pub(crate) fn open_probabilities(&self) -> Result<Probabilities> {
        let mut seeds = Probabilities::read(&self.path)?;
        self.unchanged()?;
        Ok(seeds.swap_remove(self.part))
    }

    pub(crate) fn open_model(&self) -> Result<SavedModel> {
        Ok(SavedModel::open(self.unchanged()?, &self.path)?)
    }
}

fn absolute(name: &str) -> PathBuf {
    std::path::absolute(name).unwrap_or_else(|_| name.into())
}

fn content(path: &Path) -> Result<Vec<u8>> {
    match Shipped::named(path) {
        Some(shipped) => Ok(shipped.bytes.to_vec()),
        None => Ok(dsgseg_io::read(path)?),
    }
}
