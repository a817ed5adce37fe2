//! A run's history as files beside its model: CSV, and events for TensorBoard.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use crate::{Epoch, Result, tensorboard};

/// TensorBoard reads any file with `tfevents` in its name.
const EVENTS_FILE: &str = "events.out.tfevents.dsgseg";

/// Brings both files up to date with these epochs.
pub(crate) fn write(folder: &Path, epochs: &[Epoch]) -> Result<()> {
    let header = ["epoch"].into_iter().chain(Epoch::FIGURES).map(String::from).collect();
    let rows = [header].into_iter().chain(epochs.iter().map(Epoch::csv_fields));
    dsgseg_io::write(&folder.join("history.csv"), &dsgseg_io::to_csv(rows))?;

    let (path, events) = (folder.join(EVENTS_FILE), tensorboard::events(epochs));
    // A running TensorBoard follows the file that it has open, and would miss a replacement.
    let append = || {
        let written = fs::read(&path).ok()?;
        let rest = events.strip_prefix(&written[..])?;
        File::options().append(true).open(&path).ok()?.write_all(rest).ok()
    };
    Ok(append().map_or_else(|| dsgseg_io::write(&path, &events), Ok)?)
}
