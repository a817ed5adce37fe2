//! The folders and the backend that an experiment runs with.

use std::path::PathBuf;

use dsgseg_corpus::datasets::Library;
use dsgseg_models::Backend;
use serde::{Deserialize, Serialize};

/// Where an experiment runs. None of this enters a run's name.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Setup {
    /// The folder for the tables and the records behind them.
    pub out: PathBuf,
    /// The run store.
    pub store: PathBuf,
    /// Where downloads are kept.
    pub cache: PathBuf,
    /// A folder of corpus archives.
    pub mirror: Option<PathBuf>,
    /// The tensor backend.
    pub backend: Backend,
    /// The source revision, for the records.
    pub commit: Option<String>,
}

impl Setup {
    pub(crate) fn library(&self, level: Option<u32>) -> Library {
        let level = level.unwrap_or(dsgseg_corpus::DEFAULT_LEVEL);
        Library::new(self.cache.clone(), self.mirror.clone()).with_level(level)
    }
}
