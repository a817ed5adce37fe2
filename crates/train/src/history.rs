//! A run's history as files beside its model: CSV, and events for TensorBoard.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use crate::error::{Error, Result};
use crate::tensorboard;
use crate::training::Epoch;

/// TensorBoard reads any file with `tfevents` in its name.
const EVENTS_FILE: &str = "events.out.tfevents.dsgseg";

const CSV_FILE: &str = "history.csv";

/// Refuses a folder whose `history.csv` is not one of ours, since training would replace it.
pub(crate) fn refuse_foreign(folder: &Path) -> Result<()> {
    let path = folder.join(CSV_FILE);
    if path.is_file() && !dsgseg_io::read(&path)?.starts_with(b"epoch,loss,dev_pk,") {
        return Err(Error::Foreign(path));
    }
    Ok(())
}

/// Brings both files up to date with these epochs.
pub(crate) fn write(folder: &Path, epochs: &[Epoch]) -> Result<()> {
    let columns = Epoch::columns(epochs);
    let mut rows = vec![[&["epoch".to_owned()], &columns[..]].concat()];
    rows.extend(epochs.iter().map(|epoch| epoch.csv_fields(&columns)));
    dsgseg_io::write(&folder.join(CSV_FILE), &dsgseg_io::to_csv(rows))?;

    let (path, events) = (folder.join(EVENTS_FILE), tensorboard::events(epochs));
    // A running TensorBoard follows the file that it has open, and would miss a replacement.
    let append = || {
        let written = fs::read(&path).ok()?;
        let rest = events.strip_prefix(&written[..])?;
        File::options().append(true).open(&path).ok()?.write_all(rest).ok()
    };
    Ok(append().map_or_else(|| dsgseg_io::write(&path, &events), Ok)?)
}
