//! The bytes of an unfinished download, kept so that a later call can continue from them.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::fetch::Result;

/// Which file the bytes are the start of. If it cannot be read, the download starts again.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Label {
    pub(crate) url: String,
    pub(crate) size: Option<u64>,
    pub(crate) version: Option<String>,
}

/// Two hidden files beside the download's target: the bytes so far, and their [`Label`].
pub(crate) struct Partial {
    pub(crate) bytes: PathBuf,
    label: PathBuf,
}

impl Partial {
    pub(crate) fn of(target: &Path) -> Self {
        let name = target.file_name().unwrap_or_default().to_string_lossy();
        let beside =
            |end| target.with_file_name(format!(".{}.{end}", name.trim_start_matches('.')));
        Self { bytes: beside("part"), label: beside("part.toml") }
    }

    /// The label and the number of bytes, if these came from `url`.
    pub(crate) fn received_from(&self, url: &str) -> Option<(Label, u64)> {
        let label: Label = toml::from_str(&fs::read_to_string(&self.label).ok()?).ok()?;
        Some((label, self.bytes.metadata().ok()?.len())).filter(|(label, _)| label.url == url)
    }

    /// Forgets any bytes, and opens the file for the start of another download.
    pub(crate) fn restart(&self, label: &Label) -> Result<File> {
        // In this order, no interruption leaves old bytes under the new label.
        self.remove();
        let text = toml::to_string(label).expect("a label is plain data");
        crate::write(&self.label, text.as_bytes())?;
        File::create(&self.bytes).map_err(|cause| self.unwritable(cause))
    }

    pub(crate) fn append(&self) -> Result<File> {
        File::options().append(true).open(&self.bytes).map_err(|cause| self.unwritable(cause))
    }

    pub(crate) fn move_to(&self, target: &Path) -> Result<()> {
        let moved = self.append()?.sync_all().and_then(|()| fs::rename(&self.bytes, target));
        moved.map_err(|cause| self.unwritable(cause))?;
        self.remove();
        Ok(())
    }

    pub(crate) fn remove(&self) {
        for path in [&self.bytes, &self.label] {
            // Usually there is nothing to remove.
            let _ = fs::remove_file(path);
        }
    }

    pub(crate) fn unwritable(&self, cause: io::Error) -> crate::fetch::Error {
        crate::Error::Write { path: self.bytes.clone(), cause }.into()
    }
}
