//! Copying an experiment's small records from the store to its output folder.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use dsgseg_io::Lock;

use crate::records::record::Failure;
use crate::records::{Error, Id, Manifest, Record, Result, Store, TestSet, json};

/// The sole right to publish from a store, until it is dropped.
///
/// Take it before reading the manifest that is to be replaced, and hold it while writing the tables.
/// Otherwise another process's additions may be lost.
#[derive(Debug)]
pub struct Publisher<'a> {
    _lock: Lock,
    store: &'a Store,
}

impl Store {
    /// Takes the right to publish, waiting for whoever has it.
    pub fn publisher(&self) -> Result<Publisher<'_>> {
        let lock = Lock::wait_for(&self.root.join("publish.lock"), || {})?;
        Ok(Publisher { _lock: lock, store: self })
    }

    /// Copies the text of the manifest's test sets to an output folder, whose page then quotes it.
    pub fn copy_text(&self, manifest: &Manifest, folder: &Path) -> Result<()> {
        // Keeps the text out of git even if the folder is copied into a repository.
        dsgseg_io::write(&folder.join("text/.gitignore"), b"*\n")?;
        for id in manifest.test_sets() {
            if let Some(text) = self.text(id)? {
                json::write(&Store::new(folder).text_file(id), &text)?;
            }
        }
        Ok(())
    }
}

impl Publisher<'_> {
    /// Makes `folder` self-contained for `manifest`, from the runs that have ended so far.
    ///
    /// A record or an evaluation that is in the folder but not in the store, as in a fresh clone,
    /// is kept.
    pub fn publish(&self, manifest: &Manifest, folder: &Path) -> Result<()> {
        fs::create_dir_all(folder)
            .map_err(|cause| dsgseg_io::Error::Write { path: folder.into(), cause })?;
        if folder.canonicalize().ok() == self.store.root.canonicalize().ok() {
            let cause = "this is the run store; give the output a folder of its own";
            return Err(Error::invalid(folder, cause));
        }
        let previous = Manifest::read(folder)?.unwrap_or_default();
        let output = Store::new(folder);
        let runs = manifest.runs().map(|run| output.folder(&run.id));
        for part in runs.chain(["", "test-sets", "text"].map(|name| folder.join(name))) {
            dsgseg_io::remove_abandoned_writes(&part);
        }
        for id in manifest.test_sets() {
            let (original, copy) = (self.store.test_set_file(id), output.test_set_file(id));
            if original.is_file() || !copy.is_file() {
                json::write(&copy, &json::read::<TestSet>(&original)?)?;
            }
        }
        for run in manifest.runs() {
            self.publish_run(&run.id, &manifest.test_sets_of(run), &output)?;
        }
        self.remove_finished_checkpoints(manifest, &output);
        // Written after the files that it names, so that an interruption leaves a readable folder.
        json::write(&output.manifest_file(), manifest)?;
        self.prune(&previous, manifest, &output)
    }

    fn publish_run(&self, run: &Id, test_sets: &[&Id], output: &Store) -> Result<()> {
        if let Some(stored) = self.store.record(run)? {
            let published = output.record(run)?;
            let merged = merge(stored, published.clone(), test_sets);
            if published.as_ref() != Some(&merged) {
                json::write(&output.record_file(run), &merged)?;
            }
        }
        match self.store.failure(run)? {
            Some(message) => json::write(&output.failure_file(run), &Failure { message }),
            None if self.store.folder(run).is_dir() => json::remove(&output.failure_file(run)),
            None => Ok(()),
        }
    }

    /// Removes the checkpoints of runs that have ended well. A leftover checkpoint only takes up
    /// space, so failing to remove one is not an error.
    fn remove_finished_checkpoints(&self, manifest: &Manifest, output: &Store) {
        let mut is_idle = true;
        for run in manifest.runs().map(|run| &run.id) {
            if self.store.record_file(run).is_file() && !self.store.is_running(run) {
                let _ = fs::remove_dir_all(output.checkpoints().join(run.to_string()));
            } else if self.store.folder(run).is_dir() {
                // It has begun, perhaps on a machine whose locks we cannot see.
                is_idle = false;
            }
        }
        // Keep `checkpoints/` while a job may run, since it may be about to make its folder there.
        if is_idle {
            let _ = fs::remove_dir(output.checkpoints());
        }
    }

    /// Removes the copies that only the previous manifest needed, if the store has the originals.
    fn prune(&self, previous: &Manifest, current: &Manifest, output: &Store) -> Result<()> {
        let runs: BTreeSet<_> = current.runs().map(|run| &run.id).collect();
        for run in previous.runs().map(|run| &run.id).filter(|run| !runs.contains(run)) {
            json::remove(&output.failure_file(run))?;
            if self.store.record_file(run).is_file() {
                json::remove(&output.record_file(run))?;
            }
            // This fails, as it should, while anything is left in the folder.
            let _ = fs::remove_dir(output.folder(run));
        }
        let test_sets: BTreeSet<_> = current.test_sets().collect();
        for id in previous.test_sets().filter(|id| !test_sets.contains(id)) {
            if self.store.test_set_file(id).is_file() {
                json::remove(&output.test_set_file(id))?;
                json::remove(&output.text_file(id))?;
            }
        }
        Ok(())
    }
}

/// The record to publish. The one that the folder holds stays, with its commit and its machine,
/// unless the store's is more complete.
fn merge(mut stored: Record, published: Option<Record>, test_sets: &[&Id]) -> Record {
    let mut unneeded: Vec<Id> = stored.evaluations.keys().cloned().collect();
    unneeded.retain(|id| !test_sets.contains(&id));
    stored.evaluations.retain(|id, _| test_sets.contains(&id));
    let Some(mut published) = published else { return stored };

    let is_same_training = published.training == stored.training;
    if is_same_training {
        // The store keeps these.
        published.evaluations.retain(|id, _| !unneeded.contains(id));
    }
    let completeness = |record: &Record| {
        [false, true].map(|needs_ap| record.is_finished(test_sets.iter().copied(), needs_ap))
    };
    let is_stored_better = completeness(&stored) > completeness(&published);
    let (mut kept, other) =
        if is_stored_better { (stored, published) } else { (published, stored) };
    // The scores of two different trainings must not be mixed.
    if is_same_training {
        for (id, evaluation) in other.evaluations {
            kept.evaluations.entry(id).or_insert(evaluation);
        }
    }
    kept
}
