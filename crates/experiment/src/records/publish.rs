//! Copying an experiment's small records from the store to its output folder.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use dsgseg_io::Lock;

use crate::records::paths::{CHECKPOINTS, Paths};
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
        let lock = Lock::wait_for(&self.paths.root.join("publish.lock"), || {})?;
        Ok(Publisher { _lock: lock, store: self })
    }
}

impl Publisher<'_> {
    /// Makes `folder` self-contained for `manifest`, from the runs that have ended so far.
    ///
    /// A record or an evaluation that is in the folder but not in the store, as in a fresh clone,
    /// is kept.
    pub fn publish(&self, manifest: &Manifest, folder: &Path) -> Result<()> {
        fs::create_dir_all(folder).map_err(Error::io(folder))?;
        if folder.canonicalize().ok() == self.store.paths.root.canonicalize().ok() {
            let cause = "this is the run store; give the output a folder of its own";
            return Err(Error::invalid(folder, cause));
        }
        let previous = Manifest::read(folder)?;
        let output = Paths::new(folder);
        let runs = manifest.runs().map(|run| output.run(&run.id));
        for part in runs.chain(["", "test-sets", "text"].map(|name| folder.join(name))) {
            dsgseg_io::remove_abandoned_writes(&part);
        }
        for test_set in manifest.test_sets() {
            self.publish_test_set(test_set, &output)?;
        }
        for run in manifest.runs() {
            self.publish_run(&run.id, &manifest.test_sets_of(run), &output)?;
        }
        self.remove_finished_checkpoints(manifest, &output);
        // Written after the files that it names, so that an interruption leaves a readable folder.
        json::write(&output.manifest(), manifest)?;
        if let Some(previous) = previous {
            self.prune(&previous, manifest, &output)?;
        }
        Ok(())
    }

    fn publish_test_set(&self, id: &Id, output: &Paths) -> Result<()> {
        if !output.test_set(id).is_file() || self.store.paths.test_set(id).is_file() {
            let test_set: TestSet = json::read(&self.store.paths.test_set(id))?;
            json::write(&output.test_set(id), &test_set)?;
        }
        for path in [Paths::text, Paths::whole_text].iter().filter(|_| output.may_hold_text()) {
            let (from, to) = (path(&self.store.paths, id), path(output, id));
            let size = |path: &Path| path.metadata().map(|file| file.len()).ok();
            // The name is a hash of the text, so a copy of the right size is up to date.
            if from.is_file() && size(&from) != size(&to) {
                // Keeps the text out of git even if the folder is copied into a repository.
                dsgseg_io::write(&to.with_file_name(".gitignore"), b"*\n")?;
                dsgseg_io::write(&to, &dsgseg_io::read(&from)?)?;
            }
        }
        Ok(())
    }

    fn publish_run(&self, run: &Id, test_sets: &[&Id], output: &Paths) -> Result<()> {
        if let Some(stored) = self.store.record(run)? {
            let published = json::read_if_intact(&output.record(run))?;
            json::write(&output.record(run), &merge(stored, published, test_sets))?;
        }
        match self.store.failure(run)? {
            Some(message) => json::write(&output.failure(run), &Failure { message }),
            None if self.store.folder(run).is_dir() => json::remove(&output.failure(run)),
            None => Ok(()),
        }
    }

    /// Removes the checkpoints of runs that have a record. A leftover checkpoint only takes up
    /// space, so failing to remove one is not an error.
    fn remove_finished_checkpoints(&self, manifest: &Manifest, output: &Paths) {
        let mut is_idle = true;
        for run in manifest.runs().map(|run| &run.id) {
            if self.store.is_running(run) {
                is_idle = false;
            } else if self.store.paths.record(run).is_file() {
                let _ = fs::remove_dir_all(output.portable_checkpoint(run));
            }
        }
        // Keep `checkpoints/` while a job runs, since it may be about to make its folder there.
        if is_idle {
            let _ = fs::remove_dir(output.root.join(CHECKPOINTS));
        }
    }

    /// Removes the copies that only the previous manifest needed, if the store has the originals.
    fn prune(&self, previous: &Manifest, current: &Manifest, output: &Paths) -> Result<()> {
        let runs: BTreeSet<_> = current.runs().map(|run| &run.id).collect();
        for run in previous.runs().map(|run| &run.id).filter(|run| !runs.contains(run)) {
            json::remove(&output.failure(run))?;
            if self.store.paths.record(run).is_file() {
                json::remove(&output.record(run))?;
            }
            // This fails, as it should, while anything is left in the folder.
            let _ = fs::remove_dir(output.run(run));
        }
        let test_sets: BTreeSet<_> = current.test_sets().collect();
        for id in previous.test_sets().filter(|id| !test_sets.contains(id)) {
            if self.store.paths.test_set(id).is_file() {
                json::remove(&output.test_set(id))?;
                json::remove(&output.text(id))?;
                json::remove(&output.whole_text(id))?;
            }
        }
        Ok(())
    }
}

/// The record to publish, given the store's and the one that the folder holds.
fn merge(mut stored: Record, published: Option<Record>, test_sets: &[&Id]) -> Record {
    let published = published.filter(|published| !stored.covers(published.evaluations.keys()));
    let in_store: BTreeSet<Id> = stored.evaluations.keys().cloned().collect();
    stored.evaluations.retain(|id, _| test_sets.contains(&id));
    let is_complete = |record: &Record| record.covers(test_sets.iter().copied());
    match published {
        Some(mut published) if published.training == stored.training => {
            published.evaluations.retain(|id, _| !in_store.contains(id));
            stored.evaluations.append(&mut published.evaluations);
            stored
        }
        // The records are of two different trainings, whose scores must not be mixed. Keep the
        // published one, unless only the store's is complete.
        Some(published) if is_complete(&published) || !is_complete(&stored) => published,
        _ => stored,
    }
}
