//! A run's history as files beside its model: CSV, and events for TensorBoard.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use crate::error::Result;
use crate::tensorboard;
use crate::training::Epoch;

pub(crate) const HISTORY_FILE: &str = "history.csv";
/// TensorBoard reads any file with `tfevents` in its name.
const EVENTS_FILE: &str = "events.out.tfevents.dsgseg";

/// Brings both files up to date with these epochs.
pub(crate) fn write(folder: &Path, epochs: &[Epoch]) -> Result<()> {
    let columns = Epoch::columns(epochs);
    let mut rows = vec![[&["epoch".to_owned()], &columns[..]].concat()];
    rows.extend(epochs.iter().map(|epoch| epoch.csv_fields(&columns)));
    dsgseg_io::write(&folder.join(HISTORY_FILE), &dsgseg_io::to_csv(rows))?;

    let (path, events) = (folder.join(EVENTS_FILE), tensorboard::events(epochs));
    if extend_to(&path, &events).is_none() {
        dsgseg_io::write(&path, &events)?;
    }
    Ok(())
}

/// Appends the rest of `content` to a file that holds its start. A running TensorBoard follows the
/// file that it has open, and would miss a replacement.
fn extend_to(path: &Path, content: &[u8]) -> Option<()> {
    let rest = content.strip_prefix(&fs::read(path).ok()?[..])?;
    File::options().append(true).open(path).ok()?.write_all(rest).ok()
}
