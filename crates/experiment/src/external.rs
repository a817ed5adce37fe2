//! Rows that an experiment only scores: a saved model, or another system's cuts.

use std::path::{Path, PathBuf};

use dsgseg_io::Fingerprint;
use dsgseg_models::MODEL_FILE;
use serde::{Deserialize, Serialize};

/// The keys of `[model.NAME]` that make such a row.
pub(crate) const SAVED: &str = "saved";
pub(crate) const CUTS: &str = "cuts";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct External {
    /// [`SAVED`] or [`CUTS`].
    pub(crate) kind: String,
    pub(crate) file: PathBuf,
    /// Of the file, which names the run.
    pub(crate) fingerprint: String,
    /// For the note under the tables.
    pub(crate) description: String,
}

impl External {
    pub(crate) fn open(kind: &str, name: &str) -> Result<Self, dsgseg_io::Error> {
        let path = std::path::absolute(name).unwrap_or_else(|_| name.into());
        let file = if kind == SAVED && path.is_dir() { path.join(MODEL_FILE) } else { path };
        let what = if kind == SAVED { "the saved model" } else { "the cuts in" };
        Ok(Self {
            kind: kind.to_owned(),
            fingerprint: fingerprint(&file)?,
            description: format!("{what} {}", crate::portable(name)),
            file,
        })
    }

    /// The file, unless it is no longer the one that the run was named after.
    pub(crate) fn unchanged(&self) -> crate::Result<&Path> {
        match fingerprint(&self.file)? == self.fingerprint {
            true => Ok(&self.file),
            false => Err(crate::Error::Data(format!(
                "{} has changed since the runs were planned",
                self.description
            ))),
        }
    }
}

fn fingerprint(file: &Path) -> Result<String, dsgseg_io::Error> {
    Ok(Fingerprint::new().add(dsgseg_io::read(file)?).hex())
}
